/* What `search` and `serve` share. */
#ifndef CHIRP_CLI_STREAM_H
#define CHIRP_CLI_STREAM_H

#include "cli/cli.h"

/* Searches the operands, as files or as folders to follow, and prints the best candidates. */
chirp_status cli_stream(const cli_args *args, bool follow, chirp_error *err);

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
