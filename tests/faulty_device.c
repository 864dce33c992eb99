/* Linked into a copy of chirpd, in place of the engine's wait for a device. The device hangs while
 * the file $CHIRP_TEST_HANG exists, and fails once $CHIRP_TEST_FAIL does. */
#include "engine/worker.h"

#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap sets these names */
__typeof__(chirp_worker_wait) __real_chirp_worker_wait, __wrap_chirp_worker_wait;
/* NOLINTEND(bugprone-reserved-identifier) */

static bool is_asked(const char *variable)
{
    const char *path = getenv(variable);
    return path && access(path, F_OK) == 0;
}

void __wrap_chirp_worker_wait(chirp_worker *worker)
{
    while (is_asked("CHIRP_TEST_HANG"))
        usleep(20000);
    if (is_asked("CHIRP_TEST_FAIL"))
        worker->status = chirp_fail(&worker->error, CHIRP_ERR_GPU, "gpu 0: a simulated fault");
    __real_chirp_worker_wait(worker);
}
