/* checkpoint.h5: all that the daemon needs to go on, but for what its journal holds. */
#ifndef CHIRP_SEARCH_DAEMON_CHECKPOINT_H
#define CHIRP_SEARCH_DAEMON_CHECKPOINT_H

#include "coinc/live.h"
#include "search/run.h"
#include "sink/ledger.h"

#include <jansson.h>

/* One of the daemon's searches: that of the whole bank, or one for early warning. */
typedef struct {
    double cutoff_hz; /* 0 for the whole bank's */
    chirp_live *live;
} chirp_live_search;

/* Set the first three, and leave the rest zero. */
typedef struct {
    const chirp_run *run;
    const chirp_live_search *searches;
    size_t search_count;

    json_t *identity;
    chirp_gps position; /* where the last span ended; 0 before the first */
    double wall_s, foreground_s;
    int64_t history_count; /* of the files in history/ */
    chirp_ledger ledgers[CHIRP_MAX_DETECTORS];
    chirp_dated_psd psds[CHIRP_MAX_DETECTORS];
} chirp_checkpoint;

/* Gives a run the spectra of the one before it in its folder, and its bank if it has none. */
chirp_status chirp_checkpoint_recall(chirp_run *run, chirp_error *err);

/* Loads the folder's checkpoint if it has one, and refuses that of a different search. The caller
 * frees it, even on failure. */
chirp_status chirp_checkpoint_open(chirp_checkpoint *checkpoint, chirp_error *err);
void chirp_checkpoint_free(chirp_checkpoint *checkpoint);

/* Replaces the file, whole or not at all. */
chirp_status chirp_checkpoint_save(const chirp_checkpoint *checkpoint, chirp_error *err);

/* Makes `to` a copy of a spectrum. */
chirp_status chirp_dated_psd_set(chirp_dated_psd *to, const chirp_psd *psd, int64_t time_s,
                                 chirp_error *err);

#endif
