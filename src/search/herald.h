/* The daemon's candidates.jsonl. Each candidate is on the disk before anyone hears of it, none is
 * written twice even across restarts, and those of one event share an identifier. */
#ifndef CHIRP_SEARCH_HERALD_H
#define CHIRP_SEARCH_HERALD_H

#include "search/run.h"

typedef struct chirp_herald chirp_herald; /* one thread at a time may use it */

/* Opens or creates the file, and recalls its lines that bear on candidates after `from`. The run
 * must outlive *out, which the caller frees even on failure. */
chirp_status chirp_herald_create(const chirp_run *run, chirp_gps from, chirp_herald **out,
                                 chirp_error *err);
void chirp_herald_free(chirp_herald *herald); /* accepts NULL */

/* Gives the candidate its identifier and writes it, unless its rate is too high, its triggers were
 * `found` before `from`, or the file has one as good. */
chirp_status chirp_herald_publish(chirp_herald *herald, chirp_gps found, chirp_candidate *candidate,
                                  chirp_error *err);

/* Ends a span. Another thread follows up its candidates, and writes each again with the results
 * unless a better one has come by then. Gives the failure of any earlier follow-up. */
chirp_status chirp_herald_end_span(chirp_herald *herald, chirp_segment span,
                                   const chirp_conditioned *blocks, chirp_error *err);

/* Waits for the follow-ups. */
chirp_status chirp_herald_finish(chirp_herald *herald, chirp_error *err);

/* Gives its thread's failure, if there is one. Any thread may ask. */
chirp_status chirp_herald_check(const chirp_herald *herald, chirp_error *err);

#endif
