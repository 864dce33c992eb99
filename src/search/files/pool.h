/* The last step of any search of files, whole, resumed or merged: its chunks' events, clustered
 * across their edges, become candidates with rates from the pooled background. */
#ifndef CHIRP_SEARCH_FILES_POOL_H
#define CHIRP_SEARCH_FILES_POOL_H

#include "search/run.h"
#include "sink/chunk.h"
#include "sink/summary.h"

typedef struct {
    const chirp_run *run;
    const chirp_totals *totals;
    size_t end;               /* the run's chunks before this are stored */
    const chirp_events *rest; /* those of the next, if the run ended within it */
    bool follow_up;
} chirp_pooling;

/* Writes candidates.jsonl and the follow-up, and counts the coincident candidates under each level.
 * A follow-up that fails or is stopped costs no candidate: the call fails once they are written. */
chirp_status chirp_pool_candidates(const chirp_pooling *pooling, size_t observed[CHIRP_FAR_LEVELS],
                                   chirp_error *err);

#endif
