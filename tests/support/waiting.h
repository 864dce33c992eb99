/* Waiting for another thread or process. */
#ifndef CHIRP_TESTS_WAITING_H
#define CHIRP_TESTS_WAITING_H

#include "support/program.h"

#include "core/clock.h"

#include <stdbool.h>
#include <unistd.h>

/* Evaluates the condition until it holds. Only a test that is failing waits long. */
#define assert_eventually(condition)                                                               \
    for (const double until_ = chirp_clock_s() + 120; !(condition); usleep(20000))                 \
        if (chirp_clock_s() > until_)                                                              \
    fail_msg("this never came true: %s", #condition)

/* How often a file holds the text; 0 if there is no such file. */
int test_count_in_file(const char *path, const char *text);

/* Whether the process whose id is in this file has ended. */
bool test_has_ended(const char *pid_file);

#endif
