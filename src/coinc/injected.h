/* The time that belongs to injections. */
#ifndef CHIRP_COINC_INJECTED_H
#define CHIRP_COINC_INJECTED_H

#include "chirp/segments.h"
#include "chirp/sim.h"

/* Adds the time within CHIRP_SIGNAL_REACH of each. Accepts NULL for none. */
chirp_status chirp_injected_time(const chirp_injections *injections, chirp_segments *set,
                                 chirp_error *err);

#endif
