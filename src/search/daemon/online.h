/* The end of the daemon's stream. A span's candidates are written at once; slides, follow-up and
 * all other files are left to other threads. */
#ifndef CHIRP_SEARCH_DAEMON_ONLINE_H
#define CHIRP_SEARCH_DAEMON_ONLINE_H

#include "coinc/singles.h"
#include "search/run.h"

/* A search with templates that end before their mergers. */
typedef struct {
    double cutoff_hz; /* where they end; positive, and not that of another */
    size_t count;
    const chirp_template *templates;
    const float *durations_s; /* up to the cut-off */
    const uint32_t *ids;      /* each template's row in the bank */
    const float *leads_s;     /* from each one's end to its merger */
} chirp_early_search;

typedef struct chirp_online chirp_online; /* one thread at a time may use it */

/* Starts the output folder, or resumes the run that is in it. The run, and what `early` points to,
 * must outlive *out, which the caller frees. On failure *out is NULL. */
chirp_status chirp_online_create(const chirp_run *run, const chirp_early_search *early,
                                 size_t early_count, chirp_online **out, chirp_error *err);
void chirp_online_free(chirp_online *online); /* accepts NULL */

/* Where the schedule starts: 0, or a little before the last run ended, so that what straddles that
 * moment is found. Whatever this repeats is dropped. */
int64_t chirp_online_resume_s(const chirp_online *online);

/* For each span in turn: the triggers of each early search, and then those of the whole bank. */
chirp_status chirp_online_warn(chirp_online *online, size_t early, chirp_segment span,
                               const chirp_singles *singles, chirp_error *err);
chirp_status chirp_online_add(chirp_online *online, chirp_segment span,
                              const chirp_conditioned *blocks, const chirp_singles *singles,
                              chirp_error *err);

/* Gives any failure to write a file. Any thread may ask, so that it is seen while no spans come. */
chirp_status chirp_online_check(const chirp_online *online, chirp_error *err);

double chirp_online_background_s(const chirp_online *online);

/* Completes the files of a run whose loop ended with `outcome`, which `err` explains if it is a
 * failure. Gives the outcome of the whole run. */
chirp_status chirp_online_finish(chirp_online *online, chirp_status outcome, chirp_error *err);

#endif
