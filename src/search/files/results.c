#include "search/files/results.h"

#include "chirp/log.h"
#include "core/clock.h"
#include "core/hd.h"
#include "search/candidate.h"
#include "search/files/fingerprints.h"
#include "search/files/pool.h"
#include "search/files/resume.h"
#include "search/outputs.h"
#include "sink/shard_inputs.h"

#include <stdlib.h>

/* How stale summary.json may grow. */
static const double SUMMARY_PERIOD_S = 30;

struct chirp_results {
    const chirp_run *run;
    chirp_record record;
    chirp_summary summary;
    chirp_segments injected;
    chirp_trigger_writer *writers[CHIRP_MAX_DETECTORS];
    chirp_noise_log noise;
    chirp_ledger ledgers[CHIRP_MAX_DETECTORS];
    chirp_totals totals;
    double stored_s; /* analysed before this run */
    size_t observed[CHIRP_FAR_LEVELS];

    size_t next;         /* the chunk in hand, or to come */
    chirp_events events; /* its own */
    bool leading_in;     /* what coincidence holds is from before the first chunk */
};

static const char *path_of(const chirp_results *results, chirp_output output)
{
    return chirp_folder_path(results->run->folder, output);
}

/* With that of the earlier runs, or of the shards. */
static double elapsed_s(const chirp_results *results)
{
    const chirp_run *run = results->run;
    return chirp_clock_s() - run->started_s +
           CHIRP_MAX(run->earlier.wall_s, run->shards.record.wall_s);
}

static double analysed_s(const chirp_results *results)
{
    double total_s = 0;
    for (int d = 0; d < results->run->detector_count; d++)
        total_s += chirp_ledger_analysed_s(&results->ledgers[d]);
    return total_s;
}

static chirp_status write_summary(chirp_results *results, chirp_error *err)
{
    chirp_summary *summary = &results->summary;
    summary->wall_s = results->record.wall_s = elapsed_s(results);
    summary->significance.foreground_s = chirp_coinc_foreground_s(results->totals.coinc);
    summary->significance.background_s = chirp_coinc_background_s(results->totals.coinc);
    return chirp_summary_write(summary, path_of(results, CHIRP_OUTPUT_SUMMARY), err);
}

static chirp_status write_record(const chirp_results *results, chirp_error *err)
{
    return chirp_record_write(&results->record, results->run->options->folder, err);
}

/* A merge names what filtered its shards. */
static void describe_run(chirp_results *results)
{
    const chirp_run *run = results->run;
    const chirp_record *merged = &run->shards.record;
    chirp_summary *summary = &results->summary;
    *summary = chirp_outputs_summary(run, results->ledgers);
    summary->significance.observed = results->observed;
    if (!run->engine) {
        summary->engine = json_string_value(merged->engine);
        summary->device_count = (int)CHIRP_MIN(json_array_size(merged->devices), CHIRP_MAX_DEVICES);
        for (int i = 0; i < summary->device_count; i++)
            summary->devices[i] = json_string_value(json_array_get(merged->devices, i));
    }
    results->record = (chirp_record){.shard_index = run->options->shard.index,
                                     .shard_count = run->options->shard.count,
                                     .placed_bank = !run->options->bank,
                                     .wall_s = elapsed_s(results),
                                     .engine = json_string(summary->engine),
                                     .devices = chirp_summary_devices(summary),
                                     .identity = json_incref(run->identity)};
}

static chirp_status create_parts(chirp_results *results, chirp_error *err)
{
    const chirp_run *run = results->run;
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_outputs_trigger_writer(run, d, &results->writers[d], err));
    results->noise = chirp_outputs_noise_log(run);
    results->totals = (chirp_totals){.detectors = run->detectors,
                                     .detector_count = run->detector_count,
                                     .template_count = chirp_bank_count(run->bank),
                                     .ledgers = results->ledgers};
    chirp_coinc_options coinc;
    CHIRP_TRY(chirp_outputs_coinc_options(run, &results->injected, &coinc, err));
    return chirp_coinc_create(&coinc, &results->totals.coinc, err);
}

static chirp_status pool_stored(chirp_results *results, chirp_error *err)
{
    const chirp_run *run = results->run;
    const chirp_portion *portion = &run->portion;
    CHIRP_TRY(
        chirp_outputs_skip(run, results->ledgers, portion->range.start, CHIRP_OUT_OF_RANGE, err));
    CHIRP_TRY(
        chirp_outputs_skip(run, results->ledgers, portion->own.start, CHIRP_OTHER_SHARD, err));
    for (results->next = portion->first; results->next < portion->next; results->next++)
        CHIRP_TRY(
            chirp_chunk_file_pool(chirp_resume_chunk(run, results->next), &results->totals, err));
    results->stored_s = analysed_s(results);
    return CHIRP_OK;
}

/* The record comes first, since a folder that has other files without it is refused. */
static chirp_status write_first_files(chirp_results *results, chirp_error *err)
{
    const chirp_run *run = results->run;
    const chirp_search_options *options = run->options;
    CHIRP_TRY(chirp_resume_clear(run, err));
    CHIRP_TRY(write_record(results, err));
    CHIRP_TRY(chirp_make_folders(path_of(results, CHIRP_OUTPUT_CHUNKS), err));
    if (options->shard.count > 0)
        CHIRP_TRY(
            chirp_shard_inputs_write(options->inputs, options->input_count, options->folder, err));
    CHIRP_TRY(chirp_outputs_begin(run, err));
    CHIRP_TRY(write_summary(results, err));
    return chirp_shards_share_files(&run->shards, options->folder, err);
}

/* Takes back the files of a search that has analysed nothing. */
static void discard(const chirp_run *run)
{
    chirp_remove_tree(chirp_folder_path(run->folder, CHIRP_OUTPUT_CHUNKS));
    chirp_folder_discard(run->folder);
}

static chirp_status begin(chirp_results *results, chirp_error *err)
{
    describe_run(results);
    CHIRP_TRY(create_parts(results, err));
    CHIRP_TRY(pool_stored(results, err));
    const chirp_status status = write_first_files(results, err);
    if (status != CHIRP_OK && results->stored_s == 0)
        discard(results->run);
    return status;
}

chirp_status chirp_results_create(const chirp_run *run, chirp_results **out, chirp_error *err)
{
    *out = NULL;
    chirp_results *results = calloc(1, sizeof *results);
    if (!results)
        return chirp_fail_memory(err, "results");
    results->run = run;
    const chirp_status status = begin(results, err);
    if (status == CHIRP_OK)
        *out = results;
    else
        chirp_results_free(results);
    return status;
}

void chirp_results_free(chirp_results *results)
{
    if (!results)
        return;
    chirp_record_free(&results->record);
    chirp_coinc_free(results->totals.coinc);
    chirp_segments_free(&results->injected);
    chirp_events_free(&results->events);
    for (int d = 0; d < results->run->detector_count; d++) {
        chirp_trigger_writer_free(results->writers[d]);
        chirp_ledger_free(&results->ledgers[d]);
    }
    free(results);
}

static chirp_status end_lead_in(chirp_results *results, chirp_error *err)
{
    if (!results->leading_in)
        return CHIRP_OK;
    results->leading_in = false;
    const chirp_status status = chirp_coinc_cut(results->totals.coinc, &results->events, err);
    chirp_coinc_drop(results->totals.coinc);
    results->events.count = 0;
    return status;
}

/* The flags are known only for strain that has been read, so they are stored with the events. */
static chirp_status end_events(chirp_results *results, chirp_error *err)
{
    CHIRP_TRY(chirp_coinc_cut(results->totals.coinc, &results->events, err));
    for (size_t i = 0; i < results->events.count; i++)
        results->events.items[i].hardware =
            chirp_hardware_near(results->run, results->events.items[i].time);
    return CHIRP_OK;
}

static chirp_status flush(chirp_results *results, chirp_error *err)
{
    for (int d = 0; d < results->run->detector_count; d++)
        CHIRP_TRY(chirp_trigger_writer_flush(results->writers[d], err));
    return chirp_noise_log_flush(&results->noise, err);
}

/* A chunk is done once its file is there, so that comes after its other files. */
static chirp_status store_chunk(chirp_results *results, chirp_error *err)
{
    const chirp_chunk_file chunk = chirp_resume_chunk(results->run, results->next);
    chirp_fingerprint fingerprints[CHIRP_MAX_DETECTORS];
    CHIRP_TRY(flush(results, err));
    CHIRP_TRY(end_events(results, err));
    CHIRP_TRY(
        chirp_fingerprints_take(results->run, results->ledgers, chunk.span, fingerprints, err));
    CHIRP_TRY(chirp_chunk_file_write(chunk, &results->totals, &results->events, fingerprints, err));
    chirp_coinc_pool(results->totals.coinc);
    results->events.count = 0;
    results->next++;
    return CHIRP_OK;
}

chirp_status chirp_results_add(chirp_results *results, chirp_segment span,
                               const chirp_conditioned *blocks, const chirp_singles *singles,
                               chirp_error *err)
{
    const chirp_run *run = results->run;
    const chirp_segment chunk = run->portion.chunks[results->next];
    if (span.end <= chunk.start)
        results->leading_in = true;
    else
        CHIRP_TRY(end_lead_in(results, err));
    CHIRP_TRY(chirp_coinc_add(results->totals.coinc, span, singles, &results->events, err));
    if (results->leading_in)
        return CHIRP_OK;
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_ledger_add(&results->ledgers[d], &blocks[d], err));
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_trigger_writer_add(results->writers[d], &singles[d], err));
    CHIRP_TRY(chirp_noise_log_add(&results->noise, span, blocks, err));
    if (span.end >= chunk.end ||
        chirp_segments_length(&run->portion.data, (chirp_segment){span.end, chunk.end}) == 0)
        CHIRP_TRY(store_chunk(results, err));
    if (elapsed_s(results) < results->summary.wall_s + SUMMARY_PERIOD_S)
        return CHIRP_OK;
    CHIRP_TRY(write_summary(results, err));
    return write_record(results, err);
}

/* A chunk that was cut short counts towards these candidates, but is not stored. */
static chirp_status write_candidates(chirp_results *results, chirp_status outcome, chirp_error *err)
{
    const chirp_run *run = results->run;
    CHIRP_TRY(end_lead_in(results, err));
    CHIRP_TRY(end_events(results, err));
    chirp_coinc_pool(results->totals.coinc);
    const chirp_pooling pooling = {.run = run,
                                   .totals = &results->totals,
                                   .end = results->next,
                                   .rest = &results->events,
                                   .follow_up =
                                       outcome == CHIRP_OK && run->options->shard.count == 0};
    CHIRP_TRY(chirp_pool_candidates(&pooling, results->observed, err));
    return flush(results, err);
}

static chirp_status close_accounts(chirp_results *results, chirp_status outcome, chirp_error *err)
{
    const chirp_run *run = results->run;
    const chirp_portion *portion = &run->portion;
    const bool stopped = chirp_run_stopping(run) && outcome != CHIRP_OK;
    results->summary.state = stopped ? "stopped" : outcome == CHIRP_OK ? "done" : "failed";
    CHIRP_TRY(chirp_outputs_close_ledgers(run, results->ledgers, stopped, err));
    CHIRP_TRY(
        chirp_outputs_skip(run, results->ledgers, portion->range.end, CHIRP_OTHER_SHARD, err));
    CHIRP_TRY(chirp_outputs_skip(run, results->ledgers, INT64_MAX, CHIRP_OUT_OF_RANGE, err));
    CHIRP_TRY(write_summary(results, err));
    results->record.is_finished = outcome == CHIRP_OK;
    CHIRP_TRY(write_record(results, err));
    if (results->record.is_finished && run->options->shard.count == 0)
        chirp_remove_tree(path_of(results, CHIRP_OUTPUT_CHUNKS));
    return CHIRP_OK;
}

/* A view of the entries in the run's own time. */
static chirp_ledger own_part(const chirp_results *results, int detector)
{
    const chirp_segment own = results->run->portion.own;
    chirp_ledger part = results->ledgers[detector];
    while (part.count > 0 && part.entries[part.count - 1].span.start >= own.end)
        part.count--;
    for (; part.count > 0 && part.entries[0].span.end <= own.start; part.count--)
        part.entries++;
    return part;
}

static chirp_status conclude(const chirp_results *results, chirp_status outcome, chirp_error *err)
{
    const chirp_run *run = results->run;
    if (outcome == CHIRP_OK && run->portion.next == run->portion.end) {
        chirp_log_info("pooled %zu chunks; the results are in %s",
                       run->portion.end - run->portion.first, run->options->folder);
        return CHIRP_OK;
    }
    chirp_ledger parts[CHIRP_MAX_DETECTORS];
    for (int d = 0; d < run->detector_count; d++)
        parts[d] = own_part(results, d);
    return chirp_outputs_conclude(run, parts, analysed_s(results) - results->stored_s, outcome,
                                  err);
}

chirp_status chirp_results_finish(chirp_results *results, chirp_status outcome, chirp_error *err)
{
    const chirp_run *run = results->run;
    const bool is_empty = analysed_s(results) == 0;
    if (is_empty && outcome == CHIRP_OK && run->options->shard.count == 0) {
        const chirp_ledger part = own_part(results, 0);
        outcome = chirp_fail(err, CHIRP_ERR_INPUT, "none of the input can be searched (%s: %s)",
                             run->detectors[0], chirp_ledger_main_reason(&part));
    }
    if (is_empty && outcome != CHIRP_OK) {
        discard(run);
        return outcome;
    }
    /* Each step is tried whatever came before, and the first failure is the one reported. */
    chirp_error later;
    const chirp_status written =
        write_candidates(results, outcome, outcome == CHIRP_OK ? err : &later);
    outcome = outcome == CHIRP_OK ? written : outcome;
    const chirp_status closed =
        close_accounts(results, outcome, outcome == CHIRP_OK ? err : &later);
    return conclude(results, outcome == CHIRP_OK ? closed : outcome, err);
}
