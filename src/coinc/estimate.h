/* The backgrounds of one chunk. */
#ifndef CHIRP_COINC_ESTIMATE_H
#define CHIRP_COINC_ESTIMATE_H

#include "coinc/background.h"
#include "coinc/event.h"
#include "coinc/rank.h"

typedef struct {
    const chirp_ranker *ranker;
    const chirp_shelves *store;     /* all weighed */
    const chirp_segments *noise;    /* each detector's analysed time, less the injections */
    const chirp_events *foreground; /* clustered */
} chirp_chunk;

/* Replaces out[d] with the background of detector d alone, and out[detector count] with that of
 * coincidences. Signals that the chunk's own slides show to be confident are left out of them. */
chirp_status chirp_estimate(const chirp_chunk *chunk, chirp_background *out, chirp_error *err);

/* An event's rate against such backgrounds, which cover the time before `slid_end`. */
chirp_far chirp_far_of(const chirp_background *backgrounds, const chirp_coinc_options *options,
                       chirp_gps slid_end, const chirp_event *event);

/* Replaces `out` with the analysed time `within` a span, less the injections. */
chirp_status chirp_noise_time(const chirp_coinc_options *options, const chirp_segments *analysed,
                              chirp_segment within, chirp_segments *out, chirp_error *err);

#endif
