#include "core/threads.h"

#include <string.h>

chirp_status chirp_thread_start(pthread_t *out, void *(*work)(void *), void *context,
                                chirp_error *err)
{
    const int cause = pthread_create(out, NULL, work, context);
    return cause == 0
               ? CHIRP_OK
               : chirp_fail(err, CHIRP_ERR_MEMORY, "cannot start a thread: %s", strerror(cause));
}

void chirp_keep_failure(chirp_status outcome, const chirp_error *own, chirp_status *status,
                        chirp_error *err)
{
    if (outcome == CHIRP_OK)
        return;
#pragma omp critical(chirp_failure)
    if (*status == CHIRP_OK)
        *status = chirp_fail(err, outcome, "%s", own->message);
}
