/* Coincidence as strain comes in. A span's events are found at once, in time that goes with its
 * triggers alone, and not with the bank or the run. */
#ifndef CHIRP_COINC_LIVE_H
#define CHIRP_COINC_LIVE_H

#include "coinc/running.h"

typedef struct chirp_live chirp_live; /* one thread at a time may use it, and any other save it */

/* What the options point to must outlive *out, which the caller frees even on failure. */
chirp_status chirp_live_create(const chirp_coinc_options *options, chirp_live **out,
                               chirp_error *err);
void chirp_live_free(chirp_live *live); /* accepts NULL */

/* Takes the next span, as chirp_coinc_add does, and appends the events that are now the best so far
 * within the cluster window. */
chirp_status chirp_live_add(chirp_live *live, chirp_segment span, const chirp_singles *singles,
                            chirp_events *out, chirp_error *err);

/* Hands the span to the background. Call it once after each add. */
chirp_status chirp_live_learn(chirp_live *live, chirp_error *err);

chirp_running *chirp_live_background(const chirp_live *live);

/* The noise fits and the background, as a group. Load before the first span. */
chirp_status chirp_live_save(chirp_live *live, chirp_h5 *file, const char *group, chirp_error *err);
chirp_status chirp_live_load(chirp_live *live, chirp_h5 *file, const char *group, chirp_error *err);

#endif
