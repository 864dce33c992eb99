/* What code that runs on several threads shares. */
#ifndef CHIRP_CORE_THREADS_H
#define CHIRP_CORE_THREADS_H

#include "chirp/error.h"

#include <pthread.h>

chirp_status chirp_thread_start(pthread_t *out, void *(*work)(void *), void *context,
                                chirp_error *err);

/* For each step of a parallel loop: makes its outcome, which `own` explains, that of the loop, if
 * it is the first to fail. */
void chirp_keep_failure(chirp_status outcome, const chirp_error *own, chirp_status *status,
                        chirp_error *err);

#endif
