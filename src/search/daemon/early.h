/* Early warning: for each cut-off, a search with templates that end there. */
#ifndef CHIRP_SEARCH_DAEMON_EARLY_H
#define CHIRP_SEARCH_DAEMON_EARLY_H

#include "place/thin.h"
#include "search/daemon/online.h"

typedef struct {
    size_t count;
    chirp_early_search searches[CHIRP_MAX_EARLY_CUTS];
    chirp_engine *engines[CHIRP_MAX_EARLY_CUTS];

    /* What the searches point to. */
    chirp_thinned thinned[CHIRP_MAX_EARLY_CUTS];
    chirp_template *templates[CHIRP_MAX_EARLY_CUTS];
    float *durations_s[CHIRP_MAX_EARLY_CUTS];
} chirp_early;

/* There are none unless the run is online. The caller frees *out, even on failure. */
chirp_status chirp_early_create(const chirp_run *run, chirp_early *out, chirp_error *err);
void chirp_early_free(chirp_early *early); /* accepts all zeros */

#endif
