/* The man page and the shell's completion, made from the tables of commands and of settings. */
#ifndef CHIRP_CLI_MANUAL_H
#define CHIRP_CLI_MANUAL_H

#include "cli/cli.h"

#define CLI_PURPOSE "searches gravitational-wave strain for compact binaries, on GPUs or the CPU"
#define CLI_EXIT_STATUS "0 done, 1 failed while running, 2 bad usage, settings or input"

/* The list of commands ends in NULL. */
void cli_print_manual(const cli_command *const *commands, FILE *to);
void cli_print_completion(const cli_command *const *commands, FILE *to);

#endif
