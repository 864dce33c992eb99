#include "coinc/injected.h"

#include "coinc/options.h"

chirp_status chirp_injected_time(const chirp_injections *injections, chirp_segments *set,
                                 chirp_error *err)
{
    for (size_t i = 0; injections && i < injections->count; i++) {
        const chirp_gps time = (chirp_gps)(injections->items[i].gps_s * CHIRP_SECOND);
        const chirp_segment near = {time - CHIRP_SIGNAL_REACH, time + CHIRP_SIGNAL_REACH};
        CHIRP_TRY(chirp_segments_add(set, near, err));
    }
    return CHIRP_OK;
}
