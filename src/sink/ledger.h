/* What became of each second of one detector's input. */
#ifndef CHIRP_SINK_LEDGER_H
#define CHIRP_SINK_LEDGER_H

#include "chirp/condition.h"
#include "h5/h5.h"

typedef struct {
    chirp_segment span;
    const char *reason; /* text that lasts as long as the process; NULL if the time was analysed */
} chirp_account;

/* Start from all zeros. */
typedef struct {
    chirp_account *entries; /* in order, each starting where the last ends */
    size_t count, capacity;
    chirp_gate *gates;
    size_t gate_count, gate_capacity;
} chirp_ledger;

void chirp_ledger_free(chirp_ledger *ledger);

/* Takes each block in turn. Time that the blocks step over is entered as having no data. */
chirp_status chirp_ledger_add(chirp_ledger *ledger, const chirp_conditioned *block,
                              chirp_error *err);

/* Enters, as skipped for `reason`, the part of `input` that follows the last entry. */
chirp_status chirp_ledger_close(chirp_ledger *ledger, const chirp_segments *input,
                                const char *reason, chirp_error *err);

/* Enters a span as skipped for `reason`, or as analysed if that is NULL, but for any part of it
 * that does not follow the last entry. */
chirp_status chirp_ledger_enter(chirp_ledger *ledger, chirp_segment span, const char *reason,
                                chirp_error *err);
/* The same for any text, which is empty if the time was analysed. */
chirp_status chirp_ledger_enter_text(chirp_ledger *ledger, chirp_segment span, const char *text,
                                     chirp_error *err);

/* Enters what another ledger holds from a time on. */
chirp_status chirp_ledger_join(chirp_ledger *ledger, const chirp_ledger *more, chirp_gps from,
                               chirp_error *err);

chirp_status chirp_ledger_add_gates(chirp_ledger *ledger, const chirp_gate *gates, size_t count,
                                    chirp_error *err);

/* Makes a group that holds the part of a ledger `within` a time. Loading enters such a group after
 * the last entry, so parts that are loaded in order join up. */
chirp_status chirp_ledger_save(const chirp_ledger *ledger, chirp_segment within, chirp_h5 *file,
                               const char *group, chirp_error *err);
chirp_status chirp_ledger_load(chirp_ledger *ledger, chirp_h5 *file, const char *group,
                               chirp_error *err);

double chirp_ledger_analysed_s(const chirp_ledger *ledger);

/* Why most of a detector's input was skipped, if all of it was. */
const char *chirp_ledger_main_reason(const chirp_ledger *ledger);

#endif
