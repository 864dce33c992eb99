/* The signals that subcommands make up. */
#ifndef CHIRP_CLI_SIGNALS_H
#define CHIRP_CLI_SIGNALS_H

#include "chirp/source.h"

#include <stdio.h>

double cli_network_snr(const chirp_simulation *noise, double f_low_hz,
                       const chirp_injection *signal);

/* Completes a signal that has its binary and time. It stands face-on over North America, where both
 * LIGO detectors hear it well, at the distance that gives this network SNR. */
chirp_status cli_place_signal(const chirp_simulation *noise, double f_low_hz, double snr,
                              chirp_injection *signal, chirp_error *err);

/* A text table that injections.file reads. Neither function ends the line. */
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
