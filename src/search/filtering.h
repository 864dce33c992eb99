/* The stream's middle stages: blocks are filtered, and their triggers joined to those before. */
#ifndef CHIRP_SEARCH_FILTERING_H
#define CHIRP_SEARCH_FILTERING_H

#include "coinc/seam.h"
#include "search/daemon/early.h"

/* The whole bank's search is the first, and those of early warning follow. */
enum { CHIRP_MAX_SEARCHES = 1 + CHIRP_MAX_EARLY_CUTS };

/* A span's triggers. Start from all zeros; it can be filled again and again. */
typedef struct {
    chirp_singles of[CHIRP_MAX_SEARCHES][CHIRP_MAX_DETECTORS];
} chirp_found;

void chirp_found_free(chirp_found *found);

typedef struct {
    const chirp_run *run;
    chirp_early early;
    int teams;          /* which take the spans in turn */
    chirp_engine *twin; /* the second team's */
    chirp_seam *seams[CHIRP_MAX_SEARCHES][CHIRP_MAX_DETECTORS];
} chirp_filtering;

/* The caller frees *out, even on failure. */
chirp_status chirp_filtering_create(const chirp_run *run, chirp_filtering *out, chirp_error *err);
void chirp_filtering_free(chirp_filtering *stage); /* accepts all zeros */

/* `blocks` has an entry for each detector. */
chirp_status chirp_filtering_run(chirp_filtering *stage, int team, const chirp_conditioned *blocks,
                                 chirp_found *found, chirp_error *err);

/* Call it for each detector's blocks in order. */
chirp_status chirp_filtering_join(chirp_filtering *stage, int detector,
                                  const chirp_conditioned *block, chirp_found *found,
                                  chirp_error *err);

#endif
