/* From triggers to candidates.jsonl. Candidates are reported at the end, against the background of
 * the whole run. */
#ifndef CHIRP_SEARCH_REPORTER_H
#define CHIRP_SEARCH_REPORTER_H

#include "coinc/singles.h"
#include "search/run.h"
#include "sink/summary.h"

typedef struct chirp_reporter chirp_reporter;

/* Creates the file. The run must outlive *out, which the caller frees even on failure. */
chirp_status chirp_reporter_create(const chirp_run *run, chirp_reporter **out, chirp_error *err);
void chirp_reporter_free(chirp_reporter *reporter); /* accepts NULL */

/* Takes each span in turn, with the triggers for each detector. */
chirp_status chirp_reporter_add(chirp_reporter *reporter, chirp_segment span,
                                const chirp_singles *singles, chirp_error *err);
chirp_status chirp_reporter_finish(chirp_reporter *reporter, chirp_error *err);

chirp_significance chirp_reporter_significance(const chirp_reporter *reporter);

#endif
