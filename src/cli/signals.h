/* Signals as a text table that injections.file reads. Neither function ends the line. */
#ifndef CHIRP_CLI_SIGNALS_H
#define CHIRP_CLI_SIGNALS_H

#include "chirp/sim.h"

#include <stdio.h>

void cli_print_signal_header(FILE *to);
void cli_print_signal(const chirp_injection *signal, FILE *to);

chirp_status cli_save_signals(const chirp_injections *signals, const char *path, chirp_error *err);

/* The signals of the run in an output folder, if it had any: those of `file` unless that is NULL,
 * else those that the folder keeps, else those that its settings name. The caller frees *out. */
chirp_status cli_run_signals(const char *folder, const char *file, chirp_injections *out,
                             chirp_error *err);

/* Keeps them in the folder, which then needs no other file. It replaces nothing. */
chirp_status cli_keep_run_signals(const char *folder, const chirp_injections *signals,
                                  chirp_error *err);

#endif
