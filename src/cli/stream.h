/* What `search` and `serve` share. */
#ifndef CHIRP_CLI_STREAM_H
#define CHIRP_CLI_STREAM_H

#include "chirp/search.h"
#include "cli/cli.h"

/* Stands in for chirp_search in a daemon. It may replace `qualities`, which are the options'. */
typedef chirp_status cli_daemon(const cli_args *args, const chirp_search_options *options,
                                chirp_quality *qualities, chirp_error *err);

/* Searches the operands and prints the best candidates. They are files if `daemon` is NULL, and
 * otherwise folders to follow. */
chirp_status cli_stream(const cli_args *args, cli_daemon *daemon, chirp_error *err);

/* What `search` and `jobs` both take. */
/* clang-format off */
#define CLI_INPUT_OPTIONS                                                                          \
    CLI_RANGE_OPTIONS,                                                                             \
    {"simulate", "S", "search this many seconds of simulated noise, in place of files"},           \
    CLI_NOISE_OPTIONS
/* clang-format on */
#define CLI_SEARCH_GROUPS                                                                          \
    "waveform bank filter psd asd gate veto segments injections coinc output search"

/* Refuses what a search would refuse on reading its settings and operands. */
chirp_status cli_check_inputs(const cli_args *args, chirp_error *err);

#endif
