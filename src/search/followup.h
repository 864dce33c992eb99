/* Exact follow-up: which candidates get it, and the files that it gives. */
#ifndef CHIRP_SEARCH_FOLLOWUP_H
#define CHIRP_SEARCH_FOLLOWUP_H

#include "search/run.h"

/* Follows up those of the candidates, which are in time order, whose rates the run's options
 * choose. Writes their files in followup/ and coinc/, and fills in `exact` and the files' names.
 * `blocks` holds each detector's strain around them all, or is NULL to condition it again. */
chirp_status chirp_follow_up(const chirp_run *run, const chirp_conditioned *blocks,
                             chirp_candidate *candidates, size_t count, chirp_error *err);

#endif
