/* What the subcommands share. A new one is a cli_command in a file of its own, a declaration
 * here, and a row in main.c. */
#ifndef CHIRP_CLI_CLI_H
#define CHIRP_CLI_CLI_H

#include "chirp/config.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* An option of one subcommand: --name, or --name VALUE. */
typedef struct {
    const char *name;
    const char *value; /* what --help calls its value; NULL if it takes none */
    const char *help;
} cli_option;

/* The options that describe simulated noise. Each is short for a setting: see options.c. */
/* clang-format off */
#define CLI_NOISE_OPTIONS                                                                          \
    {"detectors", "LIST", "the simulated detectors (H1,L1)"},                                      \
    {"start", "GPS", "time of the first simulated sample, in whole seconds (1400000000)"},         \
    {"seed", "N", "seed of the noise (1)"},                                                        \
    {"glitch-rate", "HZ", "glitches in each detector, per second (0; real ones have about 0.02)"}

/* The same for the time to search. */
#define CLI_RANGE_OPTIONS                                                                          \
    {"from", "TIME", "search only from this time on: GPS, or UTC as in \"2017-08-17 12:41\""},     \
    {"to", "TIME", "search only up to this time"}
/* clang-format on */

enum { CLI_MAX_OPTIONS = 24, CLI_MAX_REPEATS = 64 };

typedef struct cli_command cli_command;

typedef struct {
    const cli_command *command;
    chirp_config config; /* the defaults, then the presets, each -c, and each -s in turn */
    const char *output;  /* -o; NULL if not given */
    int argc;
    char **argv;               /* as cli_parse was given them */
    const char *settings_pipe; /* a -c that names a pipe, or NULL */
    char **operands;
    int operand_count;
    const char *values[CLI_MAX_OPTIONS];  /* read these with the functions below */
    const char *repeats[CLI_MAX_REPEATS]; /* every value of the repeatable option, in order */
    int repeat_count;
} cli_args;

struct cli_command {
    const char *name;
    const char *usage;   /* what follows "chirpd NAME " */
    const char *summary; /* one line */
    const char *details; /* more for --help, such as examples; may be NULL */
    const char *output;  /* what -o names; NULL if the subcommand refuses -o */
    bool output_optional;
    const char *operands; /* what they are, such as "strain files"; NULL if it takes none */
    bool operands_optional;
    const char *groups;         /* the settings that --help lists, such as "bank psd"; NULL: all */
    const char *const *presets; /* its own defaults as "KEY=VALUE", ending in NULL; may be NULL */
    /* Further defaults, which depend on its own options; the function may be NULL. */
    const char *const *(*more_presets)(const cli_args *args);
    const cli_option *options; /* ending in {0}; may be NULL */
    const char *repeatable;    /* the name of one of them whose values all count; may be NULL */
    bool simulates;            /* its options such as --seed are short for simulate.* */
    chirp_status (*run)(cli_args *args, chirp_error *err);
};

extern const cli_command cli_search;
extern const cli_command cli_jobs;
extern const cli_command cli_merge;
extern const cli_command cli_serve;
extern const cli_command cli_report;
extern const cli_command cli_simulate;
extern const cli_command cli_replay;
extern const cli_command cli_inject;
extern const cli_command cli_sensitivity;
extern const cli_command cli_bank;
extern const cli_command cli_bench;
extern const cli_command cli_config;

/* Reads the arguments that follow the subcommand's name. When they ask for help, sets *wants_help
 * and reads no settings. The caller frees args->config, even on failure. */
chirp_status cli_parse(const cli_command *command, int argc, char **argv, cli_args *args,
                       bool *wants_help, chirp_error *err);
void cli_print_help(const cli_args *args, FILE *to);

/* Every option that a subcommand takes, for --help, the man page and completion. */
typedef struct {
    cli_option option;
    int letter;     /* 0 if it has none */
    bool is_shared; /* every subcommand has it, with the same meaning */
} cli_flag;

typedef struct {
    cli_flag items[2 * CLI_MAX_OPTIONS];
    int count;
} cli_flags;

typedef struct {
    char text[64];
} cli_flag_text;

cli_flags cli_list_flags(const cli_command *command);
cli_flag_text cli_flag_usage(const cli_flag *flag); /* such as "-c, --config FILE" */

/* The value of one of the subcommand's own options: NULL if it was not given, and "" if it was
 * given and takes no value. */
const char *cli_value(const cli_args *args, const char *name);
/* These leave *value as it is if the option was not given. */
chirp_status cli_number(const cli_args *args, const char *name, double min, double max,
                        double *value, chirp_error *err);
chirp_status cli_integer(const cli_args *args, const char *name, int64_t min, int64_t max,
                         int64_t *value, chirp_error *err);

#endif
