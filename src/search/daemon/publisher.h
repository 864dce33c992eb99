/* The daemon's candidates.jsonl. Each candidate is on the disk before anyone hears of it, none is
 * written twice even across restarts, and those of one event share an identifier. */
#ifndef CHIRP_SEARCH_DAEMON_PUBLISHER_H
#define CHIRP_SEARCH_DAEMON_PUBLISHER_H

#include "search/run.h"

typedef struct chirp_publisher chirp_publisher; /* one thread at a time may use it */

/* Opens or creates the file, and recalls its lines that bear on candidates after `from`. The run
 * must outlive *out, which the caller frees even on failure. */
chirp_status chirp_publisher_create(const chirp_run *run, chirp_gps from, chirp_publisher **out,
                                    chirp_error *err);
void chirp_publisher_free(chirp_publisher *publisher); /* accepts NULL */

/* Gives the candidate its identifier and writes it, unless its rate is too high, its triggers were
 * `found` before `from`, or the file has one as good. */
chirp_status chirp_publisher_publish(chirp_publisher *publisher, chirp_gps found,
                                     chirp_candidate *candidate, chirp_error *err);

/* Ends a span. Another thread follows up its candidates, and writes each again with the results
 * unless a better one has come by then. Gives the failure of any earlier follow-up. */
chirp_status chirp_publisher_end_span(chirp_publisher *publisher, chirp_segment span,
                                      const chirp_conditioned *blocks, chirp_error *err);

/* Waits for the follow-ups. */
chirp_status chirp_publisher_finish(chirp_publisher *publisher, chirp_error *err);

/* Gives its thread's failure, if there is one. Any thread may ask. */
chirp_status chirp_publisher_check(const chirp_publisher *publisher, chirp_error *err);

#endif
