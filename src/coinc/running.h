/* The daemon's running background. A thread of its own gathers spans into stretches and slides
 * those, so that no candidate waits for it. */
#ifndef CHIRP_COINC_RUNNING_H
#define CHIRP_COINC_RUNNING_H

#include "coinc/event.h"
#include "coinc/rank.h"
#include "h5/h5.h"

/* All that a span adds to a background. */
typedef struct {
    chirp_segment span;
    chirp_hit_list hits[CHIRP_MAX_DETECTORS];  /* weighed */
    chirp_segments noise[CHIRP_MAX_DETECTORS]; /* analysed time, less the injections */
    chirp_events events;
} chirp_sample;

void chirp_sample_free(chirp_sample *sample); /* and its parts; accepts NULL */

typedef struct chirp_running chirp_running;

/* The ranker is prepared, and must outlive *out, which the caller frees even on failure. */
chirp_status chirp_running_create(const chirp_ranker *ranker, chirp_running **out,
                                  chirp_error *err);
void chirp_running_free(chirp_running *running); /* accepts NULL */

/* Takes over each span's sample in turn, even on failure. */
chirp_status chirp_running_add(chirp_running *running, chirp_sample *sample, chirp_error *err);

/* Waits only if spans come faster than real time, and have left the background far behind. */
chirp_status chirp_running_keep_up(chirp_running *running, chirp_error *err);

/* Waits until every span so far is in the background. */
chirp_status chirp_running_complete(chirp_running *running, chirp_error *err);

/* Any thread may call these. The second gives the coincident time over all slides. */
chirp_far chirp_running_far(chirp_running *running, const chirp_event *event);
double chirp_running_background_s(chirp_running *running);
chirp_status chirp_running_save(chirp_running *running, chirp_h5 *file, const char *group,
                                chirp_error *err);

/* Before the first span. Time that the saved background covers is not counted again. */
chirp_status chirp_running_load(chirp_running *running, chirp_h5 *file, const char *group,
                                chirp_error *err);

#endif
