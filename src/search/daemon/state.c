#include "search/daemon/state.h"

#include "coinc/ring.h"
#include "core/clock.h"
#include "search/outputs.h"
#include "sink/retention.h"

#include <malloc.h>

#define PERIOD (CHIRP_DAEMON_PERIOD_S * CHIRP_SECOND)

/* Of all detectors together. Past either, they move from summary.json to history/. */
enum { MOST_GATES = 2000, MOST_ENTRIES = 20000 };

static const char *path_of(const chirp_state *state, chirp_output output)
{
    return chirp_folder_path(state->checkpoint.run->folder, output);
}

static void note_wall_time(chirp_state *state)
{
    state->checkpoint.wall_s =
        state->earlier_wall_s + chirp_clock_s() - state->checkpoint.run->started_s;
}

chirp_status chirp_state_save_checkpoint(chirp_state *state, chirp_error *err)
{
    note_wall_time(state);
    return chirp_checkpoint_save(&state->checkpoint, err);
}

static chirp_summary summarise(chirp_state *state, const char *progress,
                               const chirp_ledger *ledgers)
{
    const chirp_checkpoint *c = &state->checkpoint;
    note_wall_time(state);
    chirp_summary summary = chirp_outputs_summary(c->run, ledgers);
    summary.state = progress;
    summary.wall_s = c->wall_s;
    summary.history_count = c->history_count;
    summary.significance.foreground_s = c->foreground_s;
    summary.significance.background_s =
        chirp_running_background_s(chirp_live_background(c->searches[0].live));
    return summary;
}

chirp_status chirp_state_write_summary(chirp_state *state, const char *progress, chirp_error *err)
{
    const chirp_summary summary = summarise(state, progress, state->checkpoint.ledgers);
    return chirp_summary_write(&summary, path_of(state, CHIRP_OUTPUT_SUMMARY), err);
}

/* Each detector keeps its last entry, which may yet grow. */
static chirp_status move_to_history(chirp_state *state, bool entries_too, chirp_error *err)
{
    chirp_checkpoint *c = &state->checkpoint;
    chirp_ledger moved[CHIRP_MAX_DETECTORS];
    for (int d = 0; d < c->run->detector_count; d++) {
        moved[d] = c->ledgers[d];
        moved[d].count = entries_too && moved[d].count > 0 ? moved[d].count - 1 : 0;
    }
    const char *folder = path_of(state, CHIRP_OUTPUT_HISTORY);
    const chirp_summary summary = summarise(state, "running", moved);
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
    CHIRP_TRY(chirp_state_save_checkpoint(state, err));
    return chirp_state_write_summary(state, "running", err);
}

/* It follows a checkpoint, so one that is cut short is done again in just the same way. */
static chirp_status limit_ledgers(chirp_state *state, chirp_error *err)
{
    size_t gates = 0, entries = 0;
    for (int d = 0; d < state->checkpoint.run->detector_count; d++) {
        gates += state->checkpoint.ledgers[d].gate_count;
        entries += state->checkpoint.ledgers[d].count;
    }
    if (gates <= MOST_GATES && entries <= MOST_ENTRIES)
        return CHIRP_OK;
    return move_to_history(state, entries > MOST_ENTRIES, err);
}

chirp_status chirp_state_settle(chirp_state *state, chirp_error *err)
{
    if (state->retention_s > 0)
        chirp_delete_old_triggers(path_of(state, CHIRP_OUTPUT_TRIGGERS), state->retention_s);
    for (int d = 0; d < state->checkpoint.run->detector_count; d++)
        CHIRP_TRY(chirp_trigger_writer_flush(state->writers[d], err));
    CHIRP_TRY(chirp_state_save_checkpoint(state, err));
    CHIRP_TRY(chirp_journal_clear(&state->journal, err));
    malloc_trim(0); /* or each thread would keep the most memory that it ever needed */
    return limit_ledgers(state, err);
}

static chirp_status list_analysed(const chirp_ledger *ledger, chirp_segments *out, chirp_error *err)
{
    out->count = 0;
    for (size_t i = 0; i < ledger->count; i++)
        if (!ledger->entries[i].reason)
            CHIRP_TRY(chirp_segments_add(out, ledger->entries[i].span, err));
    return CHIRP_OK;
}

/* A span record that the checkpoint has passed is still news to the trigger files. */
static chirp_status enter(chirp_state *state, const chirp_span_record *record, chirp_error *err)
{
    chirp_checkpoint *c = &state->checkpoint;
    for (int d = 0; d < record->detector_count; d++)
        CHIRP_TRY(list_analysed(&record->ledgers[d], &state->analysed[d], err));
    if (record->span.end > c->position) {
        for (int d = 0; d < record->detector_count; d++)
            CHIRP_TRY(chirp_ledger_join(&c->ledgers[d], &record->ledgers[d], INT64_MIN, err));
        c->foreground_s +=
            chirp_coincident_s(state->analysed, record->detector_count, record->span);
        c->position = record->span.end;
    }
    for (int d = 0; d < record->detector_count; d++) {
        chirp_singles singles = record->singles[d];
        singles.analysed = &state->analysed[d];
        CHIRP_TRY(chirp_trigger_writer_set_threshold(state->writers[d], record->threshold, err));
        CHIRP_TRY(chirp_trigger_writer_add(state->writers[d], &singles, err));
    }
    return CHIRP_OK;
}

chirp_status chirp_state_add(chirp_state *state, const chirp_span_record *record, chirp_error *err)
{
    const chirp_gps position = state->checkpoint.position;
    const chirp_gps start = position > 0 ? position : record->span.start;
    CHIRP_TRY(chirp_journal_append(&state->journal, record, err));
    CHIRP_TRY(enter(state, record, err));
    return record->span.end / PERIOD > start / PERIOD ? chirp_state_settle(state, err) : CHIRP_OK;
}

static chirp_status replay_journal(chirp_state *state, chirp_error *err)
{
    const chirp_run *run = state->checkpoint.run;
    chirp_status status = CHIRP_OK;
    for (bool more = true; more && status == CHIRP_OK;) {
        chirp_span_record record = {.detector_count = run->detector_count};
        status = chirp_journal_read(&state->journal, chirp_bank_count(run->bank), &record, err);
        more = record.span.end > record.span.start;
        if (more && status == CHIRP_OK)
            status = enter(state, &record, err);
        chirp_span_record_free(&record);
    }
    return status;
}

chirp_status chirp_state_open(chirp_state *state, chirp_error *err)
{
    const chirp_run *run = state->checkpoint.run;
    CHIRP_TRY(chirp_checkpoint_open(&state->checkpoint, err));
    state->earlier_wall_s = state->checkpoint.wall_s;
    /* The checkpoint comes first, since a folder that has other files without it is refused. */
    if (!chirp_folder_has(run->folder, CHIRP_OUTPUT_BANK))
        CHIRP_TRY(chirp_state_save_checkpoint(state, err));
    CHIRP_TRY(chirp_journal_open(path_of(state, CHIRP_OUTPUT_JOURNAL), &state->journal, err));
    chirp_folder_sweep(run->folder);
    if (state->retention_s > 0) /* which may be what frees a full disk */
        chirp_delete_old_triggers(path_of(state, CHIRP_OUTPUT_TRIGGERS), state->retention_s);
    CHIRP_TRY(chirp_outputs_begin(run, err));
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_outputs_trigger_writer(run, d, &state->writers[d], err));
    CHIRP_TRY(replay_journal(state, err));
    return chirp_state_settle(state, err);
}

void chirp_state_free(chirp_state *state)
{
    chirp_checkpoint_free(&state->checkpoint);
    chirp_journal_close(&state->journal);
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++) {
        chirp_trigger_writer_free(state->writers[d]);
        chirp_segments_free(&state->analysed[d]);
    }
}
