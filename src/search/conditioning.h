/* The stream's first stage. Teams take the spans in turn; each has a conditioner and a thread for
 * each detector. A block depends only on its span, so the number of teams changes no result. */
#ifndef CHIRP_SEARCH_CONDITIONING_H
#define CHIRP_SEARCH_CONDITIONING_H

#include "condition/accounts.h"
#include "search/run.h"

typedef struct {
    const chirp_run *run;
    int teams;
    chirp_conditioner **conditioners; /* for each lane of each team; made when first needed */
    chirp_gps lookahead;              /* the most that any of them needs */
    chirp_accounts_memory logs[CHIRP_MAX_DETECTORS];
} chirp_conditioning;

/* The caller frees *out, even on failure. */
chirp_status chirp_conditioning_create(const chirp_run *run, chirp_conditioning *out,
                                       chirp_error *err);
void chirp_conditioning_free(chirp_conditioning *stage); /* accepts all zeros */

/* Fills the one of `blocks`, which has an entry for each detector, that is this lane's. */
chirp_status chirp_conditioning_run(chirp_conditioning *stage, int lane, chirp_segment span,
                                    chirp_conditioned *blocks, chirp_error *err);

/* Logs a block's gaps and gates. Call it for each detector's blocks in order. */
void chirp_conditioning_log(chirp_conditioning *stage, int detector, chirp_segment span,
                            const chirp_conditioned *block);

/* How many spans to work on at once, for the cores and within a bound on memory. */
int chirp_conditioning_teams(const chirp_run *run);

#endif
