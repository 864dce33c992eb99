/* Runs the chirpd binary: $CHIRPD, or else build/chirpd. */
#ifndef CHIRP_TESTS_PROGRAM_H
#define CHIRP_TESTS_PROGRAM_H

#include "support/support.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;
    int number;
    int status;            /* the exit code, or 128 plus the signal that ended it */
    const char *out, *err; /* all of stdout and stderr; they last until the test program exits */
} test_process;

/* Each takes chirpd's arguments as strings: test_run("config", "-s", "filter.f_low=30").
 * test_run waits for the end, and test_run_ok also fails the test unless the exit code is 0.
 * test_start returns at once: follow it with test_finish. */
#define test_start(...) test_start_list((const char *const[]){__VA_ARGS__, NULL})
#define test_run(...) test_finish(test_start(__VA_ARGS__), 0)
#define test_run_ok(...) test_succeeded(test_run(__VA_ARGS__))

test_process test_start_list(const char *const *arguments);
/* Sends the signal unless it is 0, and waits for the end. */
test_process test_finish(test_process process, int signal_number);
test_process test_succeeded(test_process process);
/* The file that its stderr goes to. */
test_path test_log_path(test_process process);

/* Fails unless the exit code is `status` and stderr ends with an error line that holds `text`. */
void assert_refused(test_process process, int status, const char *text);
void assert_contains(const char *text, const char *part);

/* A whole file, which lasts until the test program exits. */
const char *test_read_text(const char *path);
/* Writes a file in the scratch folder, and gives its path. */
test_path test_write_text(const char *name, const char *text);

#endif
