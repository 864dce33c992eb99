#include "sink/ledger.h"

#include "core/array.h"
#include "core/hd.h"

#include <stdlib.h>
#include <string.h>

void chirp_ledger_free(chirp_ledger *ledger)
{
    free(ledger->entries);
    free(ledger->gates);
    *ledger = (chirp_ledger){0};
}

static bool same(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* `entry` starts where the last one ends. */
static chirp_status append(chirp_ledger *ledger, chirp_account entry, chirp_error *err)
{
    if (entry.span.end <= entry.span.start)
        return CHIRP_OK;
    if (ledger->count > 0 && same(ledger->entries[ledger->count - 1].reason, entry.reason)) {
        ledger->entries[ledger->count - 1].span.end = entry.span.end;
        return CHIRP_OK;
    }
    CHIRP_TRY(
        chirp_reserve(&ledger->entries, &ledger->capacity, ledger->count + 1, sizeof entry, err));
    ledger->entries[ledger->count++] = entry;
    return CHIRP_OK;
}

chirp_status chirp_ledger_enter(chirp_ledger *ledger, chirp_segment span, const char *reason,
                                chirp_error *err)
{
    if (ledger->count > 0) {
        const chirp_gps end = ledger->entries[ledger->count - 1].span.end;
        const chirp_account hole = {{end, span.start}, chirp_skip_reason_text(CHIRP_SKIP_NO_DATA)};
        CHIRP_TRY(append(ledger, hole, err));
        span.start = CHIRP_MAX(span.start, end);
    }
    return append(ledger, (chirp_account){span, reason}, err);
}

chirp_status chirp_ledger_add_gates(chirp_ledger *ledger, const chirp_gate *gates, size_t count,
                                    chirp_error *err)
{
    CHIRP_TRY(chirp_reserve(&ledger->gates, &ledger->gate_capacity, ledger->gate_count + count,
                            sizeof *gates, err));
    for (size_t i = 0; i < count; i++)
        ledger->gates[ledger->gate_count++] = gates[i];
    return CHIRP_OK;
}

chirp_status chirp_ledger_add(chirp_ledger *ledger, const chirp_conditioned *block,
                              chirp_error *err)
{
    const chirp_segments *analysed = &block->analysed;
    for (size_t a = 0, s = 0; a < analysed->count || s < block->skipped_count;) {
        if (s == block->skipped_count ||
            (a < analysed->count && analysed->items[a].start < block->skipped[s].span.start)) {
            CHIRP_TRY(chirp_ledger_enter(ledger, analysed->items[a++], NULL, err));
        } else {
            const chirp_skip *skip = &block->skipped[s++];
            CHIRP_TRY(
                chirp_ledger_enter(ledger, skip->span, chirp_skip_reason_text(skip->reason), err));
        }
    }
    return chirp_ledger_add_gates(ledger, block->gates, block->gate_count, err);
}

chirp_status chirp_ledger_join(chirp_ledger *ledger, const chirp_ledger *more, chirp_gps from,
                               chirp_error *err)
{
    for (size_t i = 0; i < more->count; i++) {
        const chirp_segment span = more->entries[i].span;
        if (span.end > from)
            CHIRP_TRY(chirp_ledger_enter(ledger,
                                         (chirp_segment){CHIRP_MAX(span.start, from), span.end},
                                         more->entries[i].reason, err));
    }
    for (size_t i = 0; i < more->gate_count; i++)
        if (more->gates[i].peak >= from)
            CHIRP_TRY(chirp_ledger_add_gates(ledger, &more->gates[i], 1, err));
    return CHIRP_OK;
}

chirp_status chirp_ledger_close(chirp_ledger *ledger, const chirp_segments *input,
                                const char *reason, chirp_error *err)
{
    for (size_t i = 0; i < input->count; i++)
        CHIRP_TRY(chirp_ledger_enter(ledger, input->items[i], reason, err));
    return CHIRP_OK;
}

double chirp_ledger_analysed_s(const chirp_ledger *ledger)
{
    chirp_gps total = 0;
    for (size_t i = 0; i < ledger->count; i++)
        if (!ledger->entries[i].reason)
            total += ledger->entries[i].span.end - ledger->entries[i].span.start;
    return chirp_gps_seconds(total);
}

const char *chirp_ledger_main_reason(const chirp_ledger *ledger)
{
    const char *no_data = chirp_skip_reason_text(CHIRP_SKIP_NO_DATA);
    chirp_account longest = {.reason = no_data};
    for (size_t i = 0; i < ledger->count; i++) {
        const chirp_account entry = ledger->entries[i];
        if (entry.reason != no_data &&
            entry.span.end - entry.span.start > longest.span.end - longest.span.start)
            longest = entry;
    }
    return longest.reason;
}
