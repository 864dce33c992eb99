#include "coinc/injected.h"

#include "coinc/options.h"

#include <stdlib.h>

chirp_status chirp_injected_time(const chirp_injections *injections, chirp_segments *set,
                                 chirp_error *err)
{
    if (!injections || injections->count == 0)
        return CHIRP_OK;
    chirp_segment *near = calloc(injections->count, sizeof *near);
    if (!near)
        return chirp_fail_memory(err, "the injections' times");
    for (size_t i = 0; i < injections->count; i++) {
        const chirp_gps time = (chirp_gps)(injections->items[i].gps_s * CHIRP_SECOND);
        near[i] = (chirp_segment){time - CHIRP_SIGNAL_REACH, time + CHIRP_SIGNAL_REACH};
    }
    const chirp_status status = chirp_segments_add_all(set, near, injections->count, err);
    free(near);
    return status;
}
