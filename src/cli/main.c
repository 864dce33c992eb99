#include "cli/exhaustion.h"
#include "cli/manual.h"
#include "config/value.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static const cli_command *const commands[] = {
    &cli_search, &cli_merge,       &cli_jobs, &cli_serve, &cli_report, &cli_simulate, &cli_replay,
    &cli_inject, &cli_sensitivity, &cli_bank, &cli_bench, &cli_config, NULL,
};

static void print_overview(FILE *to)
{
    fputs("chirpd " CLI_PURPOSE ".\n\n"
          "Usage: chirpd COMMAND [options]\n\n",
          to);
    for (size_t i = 0; commands[i]; i++)
        fprintf(to, "  %-12s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n'chirpd COMMAND --help' lists a command's options and settings.\n"
          "'chirpd --manual' prints the man page, and 'chirpd --completion' Bash's completion.\n"
          "Exit status: " CLI_EXIT_STATUS ".\n",
          to);
}

static chirp_status find_command(const char *name, const cli_command **out, chirp_error *err)
{
    chirp_nearest nearest = {.word = name};
    for (size_t i = 0; commands[i]; i++) {
        *out = commands[i];
        if (strcmp(commands[i]->name, name) == 0)
            return CHIRP_OK;
        chirp_nearest_offer(&nearest, commands[i]->name);
    }
    return chirp_fail(err, CHIRP_ERR_CONFIG,
                      "unknown command '%s'; did you mean '%s'? (see 'chirpd --help')", name,
                      nearest.best);
}

/* argv[0] is the subcommand's name. */
static chirp_status run_command(int argc, char **argv, chirp_error *err)
{
    const cli_command *command;
    CHIRP_TRY(find_command(argv[0], &command, err));
    cli_args args;
    bool wants_help;
    chirp_status status = cli_parse(command, argc, argv, &args, &wants_help, err);
    if (status == CHIRP_OK && wants_help)
        cli_print_help(&args, stdout);
    else if (status == CHIRP_OK)
        status = command->run(&args, err);
    chirp_config_free(&args.config);
    return status;
}

static chirp_status run(int argc, char **argv, chirp_error *err)
{
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
        strcmp(argv[0], "help") == 0)
        print_overview(stdout);
    else if (strcmp(argv[0], "--version") == 0)
        puts("chirpd " CHIRP_VERSION);
    else if (strcmp(argv[0], "--manual") == 0)
        cli_print_manual(commands, stdout);
    else if (strcmp(argv[0], "--completion") == 0)
        cli_print_completion(commands, stdout);
    else
        CHIRP_TRY(run_command(argc, argv, err));
    if (fflush(stdout) != 0 || ferror(stdout))
        return chirp_fail(err, CHIRP_ERR_IO, "cannot write to stdout: %s", strerror(errno));
    return CHIRP_OK;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return 2;
    }
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a failed write like any other */
    cli_catch_exhaustion();
    chirp_error err;
    const chirp_status status = run(argc - 1, argv + 1, &err);
    if (status == CHIRP_OK)
        return 0;
    fprintf(stderr, "chirpd: error: %s\n", err.message);
    return status == CHIRP_ERR_CONFIG || status == CHIRP_ERR_INPUT ? 2 : 1;
}
