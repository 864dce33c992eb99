/* What `search`, `merge` and `serve` share. */
#ifndef CHIRP_CLI_STREAM_H
#define CHIRP_CLI_STREAM_H

#include "chirp/search.h"
#include "cli/cli.h"

/* Stands in for chirp_search in a daemon. It may replace `qualities`, which are the options'. */
typedef chirp_status cli_daemon(const cli_args *args, const chirp_search_options *options,
                                chirp_quality *qualities, chirp_error *err);

/* All zeros is a whole search of files. */
typedef struct {
    cli_daemon *daemon; /* the operands are folders to follow */
    chirp_shard shard;
    const char *const *merged; /* folders of shards to join */
    size_t merged_count;
} cli_task;

/* Searches the operands and prints the best candidates. */
chirp_status cli_stream(const cli_args *args, const cli_task *task, chirp_error *err);

/* What `search` and `jobs` both take. */
/* clang-format off */
#define CLI_INPUT_OPTIONS                                                                          \
    CLI_RANGE_OPTIONS,                                                                             \
    {"simulate", "S", "search this many seconds of simulated noise, in place of files"},           \
    CLI_NOISE_OPTIONS
/* clang-format on */
#define CLI_SEARCH_GROUPS                                                                          \
    "waveform bank filter channel state_channel state_mask psd asd gate veto segments injections " \
    "coinc output search"

/* Refuses what a search would refuse on reading its settings and operands. */
chirp_status cli_check_inputs(const cli_args *args, chirp_error *err);

#endif
