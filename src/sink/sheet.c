#include "sink/sheet.h"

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

chirp_status chirp_sheet_fill(chirp_sheet *sheet, const chirp_conditioned *blocks,
                              const chirp_singles *singles, chirp_gps from, chirp_error *err)
{
    const chirp_gps earliest = from > sheet->span.start ? from : INT64_MIN;
    sheet->span.start = CHIRP_MAX(sheet->span.start, from);
    for (int d = 0; d < sheet->detector_count; d++) {
        CHIRP_TRY(copy_accounts(&blocks[d], earliest, &sheet->ledgers[d], err));
        CHIRP_TRY(
            choose_triggers(&singles[d], sheet->threshold, earliest, &sheet->singles[d], err));
    }
    return CHIRP_OK;
}

void chirp_sheet_free(chirp_sheet *sheet)
{
    for (int d = 0; d < sheet->detector_count; d++) {
        chirp_ledger_free(&sheet->ledgers[d]);
        chirp_triggers_free(&sheet->singles[d].triggers);
    }
}
