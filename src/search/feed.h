/* The head of the stream: spans of time, each given out once its strain is there. */
#ifndef CHIRP_SEARCH_FEED_H
#define CHIRP_SEARCH_FEED_H

#include "search/pipeline.h"
#include "search/run.h"
#include "search/schedule.h"

/* Set the first three, and leave the rest zero. */
typedef struct {
    const chirp_run *run;
    chirp_gps lookahead; /* strain that must have landed past a span's end; 0 for files */
    chirp_schedule schedule;

    chirp_segments data;    /* the time for which any detector has files */
    chirp_segments scratch; /* one detector's */
    bool idle, behind, ended;
} chirp_feeder;

void chirp_feeder_free(chirp_feeder *feeder);

/* Gives the next span, and the share of a list of files that is done at its end. When following,
 * spans lie the look-ahead before the schedule's whole seconds, so each needs no later frame. */
chirp_status chirp_feeder_next(chirp_feeder *feeder, chirp_segment *span, double *share,
                               chirp_feed_state *state, chirp_error *err);

#endif
