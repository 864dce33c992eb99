/* A candidate's template, filtered exactly and on the CPU against each detector's strain. */
#ifndef CHIRP_SEARCH_MEASURE_H
#define CHIRP_SEARCH_MEASURE_H

#include "search/run.h"
#include "sink/series.h"

typedef struct {
    chirp_candidate *candidate;
    bool is_notable; /* enough to keep its surroundings, which are large */
    chirp_series series;
} chirp_subject;

/* Fills each one's series and its candidate's `exact`. They come in time order. `blocks` holds each
 * detector's strain around them all, or is NULL to condition it again. The caller frees the series,
 * even on failure. */
chirp_status chirp_measure_subjects(const chirp_run *run, const chirp_conditioned *blocks,
                                    chirp_subject *items, size_t count, chirp_error *err);

#endif
