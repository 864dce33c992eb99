/* A user's command, run with no shell. It gets nothing of the daemon's but its environment and
 * its log, and neither it nor what it starts outlives its turn or the daemon. */
#ifndef CHIRP_SERVICE_CHILD_H
#define CHIRP_SERVICE_CHILD_H

#include "chirp/error.h"

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

/* Start from all zeros. */
typedef struct {
    pid_t pid; /* 0 unless it is running */
    int lifeline[2];
    double started_s, timeout_s;
} chirp_child;

/* Refuses a program that is neither an executable file nor one on the PATH. */
chirp_status chirp_child_check(const char *program, chirp_error *err);

/* `words` and `variables` are arrays of strings; the latter, as NAME=VALUE, join the environment.
 * `input` is the whole of its stdin. */
chirp_status chirp_child_start(chirp_child *child, const json_t *words, const json_t *variables,
                               const char *input, double timeout_s, chirp_error *err);

/* Never waits. Kills a child whose time is up. Once it has ended, gives true and its outcome. */
bool chirp_child_ended(chirp_child *child, chirp_status *outcome, chirp_error *err);

#endif
