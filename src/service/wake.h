/* Sleep that another thread, or a signal handler, can end with sem_post. */
#ifndef CHIRP_SERVICE_WAKE_H
#define CHIRP_SERVICE_WAKE_H

#include "core/clock.h"

#include <math.h>
#include <semaphore.h>

static inline void chirp_sleep_until_woken(sem_t *wake, double most_s)
{
    const double until_s = chirp_clock_s() + most_s;
    const struct timespec until = {(time_t)until_s, (long)(1e9 * (until_s - floor(until_s)))};
    sem_clockwait(wake, CLOCK_MONOTONIC, &until);
}

#endif
