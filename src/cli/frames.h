/* The options of the subcommands that write frames. */
#ifndef CHIRP_CLI_FRAMES_H
#define CHIRP_CLI_FRAMES_H

#include "cli/cli.h"
#include "sim/frame.h"

/* clang-format off */
#define CLI_FRAME_OPTIONS                                                                          \
    {"format", "NAME", "hdf5, in GWOSC's layout, or gwf (hdf5)"},                                  \
    {"compress", NULL, "gzip the strain, as GWOSC does"}
/* clang-format on */

/* What `simulate` puts in its files' names. */
#define CLI_SIMULATED_KIND "SIM"

/* Sets the frame's as_gwf and compressed. */
chirp_status cli_frame_format(const cli_args *args, chirp_frame *frame, chirp_error *err);

#endif
