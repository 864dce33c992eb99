/* What the daemon keeps of one span: each detector's accounts, and the triggers for its files. */
#ifndef CHIRP_SINK_SPAN_RECORD_H
#define CHIRP_SINK_SPAN_RECORD_H

#include "coinc/singles.h"
#include "sink/ledger.h"

typedef struct {
    chirp_segment span;
    double threshold; /* the least reweighted SNR of its triggers */
    int detector_count;
    chirp_ledger ledgers[CHIRP_MAX_DETECTORS];
    chirp_singles singles[CHIRP_MAX_DETECTORS]; /* their `analysed` is not set */
} chirp_span_record;

/* Set a span record's first three members, and leave the rest zero. This fills in the rest, but
 * leaves out what lies before `from` if that is within the span. */
chirp_status chirp_span_record_fill(chirp_span_record *record, const chirp_conditioned *blocks,
                                    const chirp_singles *singles, chirp_gps from, chirp_error *err);
void chirp_span_record_free(chirp_span_record *record); /* its parts */

#endif
