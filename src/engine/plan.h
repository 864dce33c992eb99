/* What an engine works out once from its bank: which path each template takes, and the shape of
 * the fast engine's blocks. It does not depend on the data or on the devices. */
#ifndef CHIRP_ENGINE_PLAN_H
#define CHIRP_ENGINE_PLAN_H

#include "engine/groups.h"

typedef struct {
    size_t count;
    uint32_t *ids;
    chirp_t3 *t3; /* for each id, in a list of time-domain templates; else NULL */
} chirp_direct_list;

typedef struct {
    chirp_engine_options options; /* with f_low_hz raised to where the first template starts */
    size_t count;
    chirp_wave *waves;
    double longest_s;                /* from the start of any template to its t = 0 */
    chirp_direct_list direct, timed; /* frequency-domain and time-domain */

    chirp_groups groups;
    int step, fine_length, brief_length; /* in samples */
    int brief_band;
    int edge_rows;
    double treble_hz;
    int treble_reach;
    chirp_screen_tables screen;
    float *fine_positions;
} chirp_plan;

/* `plan` starts as all zeros; free it even on failure. */
chirp_status chirp_plan_make(const chirp_engine_options *options, const chirp_template *templates,
                             size_t count, chirp_plan *plan, chirp_error *err);
void chirp_plan_free(chirp_plan *plan);

#endif
