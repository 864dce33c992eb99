/* The end of the stream: coincidence, and everything that a run writes. */
#ifndef CHIRP_SEARCH_FILES_RESULTS_H
#define CHIRP_SEARCH_FILES_RESULTS_H

#include "coinc/singles.h"
#include "search/run.h"

typedef struct chirp_results chirp_results;

/* Writes the files that a run starts with. The run must outlive *out, which the caller frees. On
 * failure *out is NULL, and nothing is left behind. */
chirp_status chirp_results_create(const chirp_run *run, chirp_results **out, chirp_error *err);
void chirp_results_free(chirp_results *results); /* accepts NULL */

/* Takes each span in turn, with a block and its triggers for each detector. */
chirp_status chirp_results_add(chirp_results *results, chirp_segment span,
                               const chirp_conditioned *blocks, const chirp_singles *singles,
                               chirp_error *err);

/* Completes the files of a run whose loop ended with `outcome`, which `err` explains if it is a
 * failure. Gives the outcome of the whole run. */
chirp_status chirp_results_finish(chirp_results *results, chirp_status outcome, chirp_error *err);

#endif
