#include "search/books.h"

#include "coinc/ring.h"
#include "core/clock.h"
#include "search/outputs.h"
#include "sink/retention.h"

#include <malloc.h>

#define PERIOD (CHIRP_DAEMON_PERIOD_S * CHIRP_SECOND)

/* Of all detectors together. Past either, they move from summary.json to history/. */
enum { MOST_GATES = 2000, MOST_ENTRIES = 20000 };

static const char *path_of(const chirp_books *books, chirp_output output)
{
    return chirp_folder_path(books->checkpoint.run->folder, output);
}

static void note_wall_time(chirp_books *books)
{
    books->checkpoint.wall_s =
        books->earlier_wall_s + chirp_clock_s() - books->checkpoint.run->started_s;
}

chirp_status chirp_books_save_checkpoint(chirp_books *books, chirp_error *err)
{
    note_wall_time(books);
    return chirp_checkpoint_save(&books->checkpoint, err);
}

static chirp_summary summarise(chirp_books *books, const char *state, const chirp_ledger *ledgers)
{
    const chirp_checkpoint *c = &books->checkpoint;
    note_wall_time(books);
    chirp_summary summary = chirp_outputs_summary(c->run, ledgers);
    summary.state = state;
    summary.wall_s = c->wall_s;
    summary.history_count = c->history_count;
    summary.significance.foreground_s = c->foreground_s;
    summary.significance.background_s =
        chirp_running_background_s(chirp_live_background(c->searches[0].live));
    return summary;
}

chirp_status chirp_books_write_summary(chirp_books *books, const char *state, chirp_error *err)
{
    const chirp_summary summary = summarise(books, state, books->checkpoint.ledgers);
    return chirp_summary_write(&summary, path_of(books, CHIRP_OUTPUT_SUMMARY), err);
}

/* Each detector keeps its last entry, which may yet grow. */
static chirp_status move_to_history(chirp_books *books, bool entries_too, chirp_error *err)
{
    chirp_checkpoint *c = &books->checkpoint;
    chirp_ledger moved[CHIRP_MAX_DETECTORS];
    for (int d = 0; d < c->run->detector_count; d++) {
        moved[d] = c->ledgers[d];
        moved[d].count = entries_too && moved[d].count > 0 ? moved[d].count - 1 : 0;
    }
    const char *folder = path_of(books, CHIRP_OUTPUT_HISTORY);
    const chirp_summary summary = summarise(books, "running", moved);
    chirp_path path;
    CHIRP_TRY(chirp_make_folders(folder, err));
    CHIRP_TRY(chirp_path_format(&path, err, CHIRP_HISTORY_PATH, folder, c->history_count + 1));
    CHIRP_TRY(chirp_summary_write(&summary, path.text, err));
    c->history_count++;
    for (int d = 0; d < c->run->detector_count; d++) {
        chirp_ledger *ledger = &c->ledgers[d];
        ledger->gate_count = 0;
        if (moved[d].count > 0) {
            ledger->entries[0] = ledger->entries[moved[d].count];
            ledger->count = 1;
        }
    }
    CHIRP_TRY(chirp_books_save_checkpoint(books, err));
    return chirp_books_write_summary(books, "running", err);
}

/* It follows a checkpoint, so one that is cut short is done again in just the same way. */
static chirp_status limit_ledgers(chirp_books *books, chirp_error *err)
{
    size_t gates = 0, entries = 0;
    for (int d = 0; d < books->checkpoint.run->detector_count; d++) {
        gates += books->checkpoint.ledgers[d].gate_count;
        entries += books->checkpoint.ledgers[d].count;
    }
    if (gates <= MOST_GATES && entries <= MOST_ENTRIES)
        return CHIRP_OK;
    return move_to_history(books, entries > MOST_ENTRIES, err);
}

chirp_status chirp_books_settle(chirp_books *books, chirp_error *err)
{
    if (books->retention_s > 0)
        chirp_delete_old_triggers(path_of(books, CHIRP_OUTPUT_TRIGGERS), books->retention_s);
    for (int d = 0; d < books->checkpoint.run->detector_count; d++)
        CHIRP_TRY(chirp_trigger_writer_flush(books->writers[d], err));
    CHIRP_TRY(chirp_books_save_checkpoint(books, err));
    CHIRP_TRY(chirp_sheet_journal_clear(&books->journal, err));
    malloc_trim(0); /* or each thread would keep the most memory that it ever needed */
    return limit_ledgers(books, err);
}

static chirp_status list_analysed(const chirp_ledger *ledger, chirp_segments *out, chirp_error *err)
{
    out->count = 0;
    for (size_t i = 0; i < ledger->count; i++)
        if (!ledger->entries[i].reason)
            CHIRP_TRY(chirp_segments_add(out, ledger->entries[i].span, err));
    return CHIRP_OK;
}

/* A sheet that the checkpoint has passed is still news to the trigger files. */
static chirp_status enter(chirp_books *books, const chirp_sheet *sheet, chirp_error *err)
{
    chirp_checkpoint *c = &books->checkpoint;
    for (int d = 0; d < sheet->detector_count; d++)
        CHIRP_TRY(list_analysed(&sheet->ledgers[d], &books->analysed[d], err));
    if (sheet->span.end > c->position) {
        for (int d = 0; d < sheet->detector_count; d++)
            CHIRP_TRY(chirp_ledger_join(&c->ledgers[d], &sheet->ledgers[d], INT64_MIN, err));
        c->foreground_s += chirp_coincident_s(books->analysed, sheet->detector_count, sheet->span);
        c->position = sheet->span.end;
    }
    for (int d = 0; d < sheet->detector_count; d++) {
        chirp_singles singles = sheet->singles[d];
        singles.analysed = &books->analysed[d];
        CHIRP_TRY(chirp_trigger_writer_set_threshold(books->writers[d], sheet->threshold, err));
        CHIRP_TRY(chirp_trigger_writer_add(books->writers[d], &singles, err));
    }
    return CHIRP_OK;
}

chirp_status chirp_books_add(chirp_books *books, const chirp_sheet *sheet, chirp_error *err)
{
    const chirp_gps position = books->checkpoint.position;
    const chirp_gps start = position > 0 ? position : sheet->span.start;
    CHIRP_TRY(chirp_sheet_journal_append(&books->journal, sheet, err));
    CHIRP_TRY(enter(books, sheet, err));
    return sheet->span.end / PERIOD > start / PERIOD ? chirp_books_settle(books, err) : CHIRP_OK;
}

static chirp_status replay_journal(chirp_books *books, chirp_error *err)
{
    const chirp_run *run = books->checkpoint.run;
    chirp_status status = CHIRP_OK;
    for (bool more = true; more && status == CHIRP_OK;) {
        chirp_sheet sheet = {.detector_count = run->detector_count};
        status =
            chirp_sheet_journal_read(&books->journal, chirp_bank_count(run->bank), &sheet, err);
        more = sheet.span.end > sheet.span.start;
        if (more && status == CHIRP_OK)
            status = enter(books, &sheet, err);
        chirp_sheet_free(&sheet);
    }
    return status;
}

chirp_status chirp_books_open(chirp_books *books, chirp_error *err)
{
    const chirp_run *run = books->checkpoint.run;
    CHIRP_TRY(chirp_checkpoint_open(&books->checkpoint, err));
    books->earlier_wall_s = books->checkpoint.wall_s;
    /* The checkpoint comes first, since a folder that has other files without it is refused. */
    if (!chirp_folder_has(run->folder, CHIRP_OUTPUT_BANK))
        CHIRP_TRY(chirp_books_save_checkpoint(books, err));
    CHIRP_TRY(chirp_sheet_journal_open(path_of(books, CHIRP_OUTPUT_JOURNAL), &books->journal, err));
    chirp_folder_sweep(run->folder);
    if (books->retention_s > 0) /* which may be what frees a full disk */
        chirp_delete_old_triggers(path_of(books, CHIRP_OUTPUT_TRIGGERS), books->retention_s);
    CHIRP_TRY(chirp_outputs_begin(run, err));
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_outputs_trigger_writer(run, d, &books->writers[d], err));
    CHIRP_TRY(replay_journal(books, err));
    return chirp_books_settle(books, err);
}

void chirp_books_free(chirp_books *books)
{
    chirp_checkpoint_free(&books->checkpoint);
    chirp_sheet_journal_close(&books->journal);
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++) {
        chirp_trigger_writer_free(books->writers[d]);
        chirp_segments_free(&books->analysed[d]);
    }
}
