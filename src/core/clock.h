/* Elapsed time. */
#ifndef CHIRP_CORE_CLOCK_H
#define CHIRP_CORE_CLOCK_H

#include <time.h>

static inline double chirp_timespec_s(struct timespec time)
{
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline double chirp_read_clock_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return chirp_timespec_s(now);
}

/* Seconds since an arbitrary origin; never steps back. */
static inline double chirp_clock_s(void)
{
    return chirp_read_clock_s(CLOCK_MONOTONIC);
}

#endif
