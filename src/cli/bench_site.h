/* A temporary folder in which `chirpd bench` runs other chirpd processes, as a user would. */
#ifndef CHIRP_CLI_BENCH_SITE_H
#define CHIRP_CLI_BENCH_SITE_H

#include "cli/bench.h"
#include "core/file.h"

#include <sys/resource.h>
#include <sys/types.h>

enum { CLI_BENCH_POLL_US = 1000 };

typedef struct {
    const cli_bench_setup *setup;
    chirp_path root, settings, bank; /* the two files are written */
    chirp_path frames, results;      /* these folders are not yet made */
} cli_bench_site;

typedef chirp_status cli_bench_task(const cli_bench_site *site, json_t *report, chirp_error *err);

/* Makes a site under $TMPDIR, runs the task in it, and removes it, also after SIGINT or SIGTERM. */
chirp_status cli_bench_on_site(const cli_bench_setup *setup, cli_bench_task *task, json_t *report,
                               chirp_error *err);

/* Starts this program with its stdout discarded. The arguments end in NULL. */
chirp_status cli_bench_start(const char *const *arguments, pid_t *child, chirp_error *err);
/* Whether it has ended, or this process has been asked to stop. */
bool cli_bench_is_over(pid_t child);
/* Waits for it to end, or passes on a request to stop. Only an unasked exit with 0 is a success.
 * `usage` may be NULL. */
chirp_status cli_bench_await(pid_t child, const char *command, struct rusage *usage,
                             chirp_error *err);
/* Starts it and waits. */
chirp_status cli_bench_run(const char *const *arguments, struct rusage *usage, chirp_error *err);

/* The results' summary.json, which the caller releases. */
chirp_status cli_bench_summary(const cli_bench_site *site, json_t **out, chirp_error *err);
/* The time that it shows as analysed, over all detectors. */
double cli_bench_analysed_s(json_t *summary);
/* Adds what ran, on what, over how much strain and in how much memory. */
void cli_bench_describe(json_t *summary, const struct rusage *usage, json_t *report);

#endif
