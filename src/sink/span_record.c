#include "sink/span_record.h"

#include "core/array.h"
#include "core/hd.h"

static chirp_status choose_triggers(const chirp_singles *from, double threshold, chirp_gps earliest,
                                    chirp_singles *to, chirp_error *err)
{
    *to = (chirp_singles){.epoch = from->epoch, .sample_ns = from->sample_ns};
    chirp_triggers *kept = &to->triggers;
    for (size_t i = 0; i < from->triggers.count; i++) {
        const chirp_trigger *t = &from->triggers.items[i];
        if (t->snr < threshold || chirp_singles_time(from, t) < earliest ||
            chirp_trigger_reweighted_snr(t) < threshold)
            continue;
        CHIRP_TRY(chirp_reserve(&kept->items, &kept->capacity, kept->count + 1, sizeof *t, err));
        kept->items[kept->count++] = *t;
    }
    return CHIRP_OK;
}

static chirp_status copy_accounts(const chirp_conditioned *block, chirp_gps from, chirp_ledger *to,
                                  chirp_error *err)
{
    chirp_ledger whole = {0};
    chirp_status status = chirp_ledger_add(&whole, block, err);
    if (status == CHIRP_OK)
        status = chirp_ledger_join(to, &whole, from, err);
    chirp_ledger_free(&whole);
    return status;
}

chirp_status chirp_span_record_fill(chirp_span_record *record, const chirp_conditioned *blocks,
                                    const chirp_singles *singles, chirp_gps from, chirp_error *err)
{
    const chirp_gps earliest = from > record->span.start ? from : INT64_MIN;
    record->span.start = CHIRP_MAX(record->span.start, from);
    for (int d = 0; d < record->detector_count; d++) {
        CHIRP_TRY(copy_accounts(&blocks[d], earliest, &record->ledgers[d], err));
        CHIRP_TRY(
            choose_triggers(&singles[d], record->threshold, earliest, &record->singles[d], err));
    }
    return CHIRP_OK;
}

void chirp_span_record_free(chirp_span_record *record)
{
    for (int d = 0; d < record->detector_count; d++) {
        chirp_ledger_free(&record->ledgers[d]);
        chirp_triggers_free(&record->singles[d].triggers);
    }
}
