/* What is settled before a search's loop starts. Nothing in it changes afterwards. */
#ifndef CHIRP_SEARCH_RUN_H
#define CHIRP_SEARCH_RUN_H

#include "chirp/condition.h"
#include "chirp/search.h"
#include "search/files/portion.h"
#include "search/files/shards.h"
#include "sink/folder.h"

typedef struct {
    chirp_psd psd; /* all zeros until there is one */
    int64_t time_s;
} chirp_dated_psd;

typedef struct {
    const chirp_search_options *options;
    double started_s; /* on chirp_clock_s */
    bool online;
    int detector_count;
    const char *detectors[CHIRP_MAX_DETECTORS];
    chirp_folder *folder;
    chirp_dated_psd earlier_psds[CHIRP_MAX_DETECTORS]; /* of a daemon that resumes */

    const chirp_bank *bank;
    chirp_bank *placed; /* the bank, if it is the run's own */
    float *durations_s; /* of each template */
    double longest_s;
    int64_t stride_s;
    chirp_engine *engine; /* NULL in a merge, and if there is nothing to do */

    /* Only for a list of files. */
    chirp_portion portion;
    json_t *identity;
    chirp_record earlier; /* the folder's; all zeros if it has none */
    chirp_shards shards;  /* those to merge */
} chirp_run;

/* Holds the output folder, and gets a bank and an engine. To place a bank on followed folders it
 * waits for strain; if it is stopped meanwhile, it succeeds with no engine. The caller frees the
 * run, even on failure. */
chirp_status chirp_run_prepare(const chirp_search_options *options, chirp_run *run,
                               chirp_error *err);
void chirp_run_free(chirp_run *run);

bool chirp_run_stopping(const chirp_run *run);
/* How a search conditions a detector's strain, for templates up to this long; and how a run does.
 */
chirp_condition_options chirp_search_condition_options(const chirp_search_options *options,
                                                       int detector, double longest_s);
chirp_condition_options chirp_run_condition_options(const chirp_run *run, int detector);

/* How long to wait for files between looks at whether to stop. */
#define CHIRP_POLL_S 0.2

#endif
