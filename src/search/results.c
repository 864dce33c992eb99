#include "search/results.h"

#include "chirp/log.h"
#include "core/clock.h"
#include "search/reporter.h"
#include "search/schedule.h"
#include "sink/noise.h"
#include "sink/summary.h"
#include "sink/triggers.h"

#include <stdlib.h>
#include <string.h>

/* How stale summary.json may grow while a list of files is searched. */
static const double SUMMARY_PERIOD_S = 30;

struct chirp_results {
    const chirp_run *run;
    chirp_reporter *reporter;
    chirp_trigger_writer *writers[CHIRP_MAX_DETECTORS];
    chirp_ledger ledgers[CHIRP_MAX_DETECTORS];
    chirp_noise_log noise;
    chirp_summary summary;
};

static const char *path_of(const chirp_results *results, chirp_output output)
{
    return chirp_folder_path(results->run->folder, output);
}

static double elapsed_s(const chirp_results *results)
{
    return chirp_clock_s() - results->run->started_s;
}

static chirp_status write_summary(chirp_results *results, chirp_error *err)
{
    results->summary.wall_s = elapsed_s(results);
    results->summary.significance = chirp_reporter_significance(results->reporter);
    return chirp_summary_write(&results->summary, path_of(results, CHIRP_OUTPUT_SUMMARY), err);
}

static void describe_run(chirp_results *results)
{
    const chirp_run *run = results->run;
    chirp_summary *summary = &results->summary;
    const int gpu_count = run->options->engine.devices.gpu_count;
    *summary = (chirp_summary){.state = "running",
                               .engine = chirp_engine_name(run->engine),
                               .device_count = gpu_count > 0 ? gpu_count : 1,
                               .templates = chirp_bank_count(run->bank),
                               .detector_count = run->detector_count,
                               .detectors = run->detectors,
                               .ledgers = results->ledgers};
    for (int i = 0; i < summary->device_count; i++)
        summary->devices[i] = chirp_engine_worker_name(run->engine, i);
}

static chirp_status create_parts(chirp_results *results, chirp_error *err)
{
    const chirp_run *run = results->run;
    for (int d = 0; d < run->detector_count; d++) {
        const chirp_trigger_writer_options writer = {
            .folder = path_of(results, CHIRP_OUTPUT_TRIGGERS),
            .detector = run->detectors[d],
            .hashes = chirp_bank_hashes(run->bank),
            .durations_s = run->durations_s,
            .threshold = run->options->trigger_threshold,
            .period_s = run->online ? CHIRP_USUAL_STRIDE_S : CHIRP_CHUNK_S};
        CHIRP_TRY(chirp_trigger_writer_create(&writer, &results->writers[d], err));
    }
    results->noise =
        (chirp_noise_log){.folder = path_of(results, CHIRP_OUTPUT_NOISE),
                          .detectors = run->detectors,
                          .detector_count = run->detector_count,
                          .f_low_hz = run->options->engine.f_low_hz,
                          .period_s = run->online ? CHIRP_USUAL_STRIDE_S : CHIRP_CHUNK_S};
    return chirp_reporter_create(run, &results->reporter, err);
}

static chirp_status write_first_files(chirp_results *results, chirp_error *err)
{
    const char *settings = results->run->options->settings;
    CHIRP_TRY(chirp_make_folders(path_of(results, CHIRP_OUTPUT_TRIGGERS), err));
    CHIRP_TRY(
        chirp_file_write(path_of(results, CHIRP_OUTPUT_SETTINGS), settings, strlen(settings), err));
    CHIRP_TRY(chirp_bank_save(results->run->bank, path_of(results, CHIRP_OUTPUT_BANK), err));
    return write_summary(results, err);
}

chirp_status chirp_results_create(const chirp_run *run, chirp_results **out, chirp_error *err)
{
    *out = NULL;
    chirp_results *results = calloc(1, sizeof *results);
    if (!results)
        return chirp_fail_memory(err, "results");
    results->run = run;
    describe_run(results);
    chirp_status status = create_parts(results, err);
    if (status == CHIRP_OK) {
        status = write_first_files(results, err);
        if (status != CHIRP_OK)
            chirp_folder_discard(run->folder);
    }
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
    chirp_reporter_free(results->reporter);
    for (int d = 0; d < results->run->detector_count; d++) {
        chirp_trigger_writer_free(results->writers[d]);
        chirp_ledger_free(&results->ledgers[d]);
    }
    free(results);
}

chirp_status chirp_results_add(chirp_results *results, chirp_segment span,
                               const chirp_conditioned *blocks, const chirp_singles *singles,
                               chirp_error *err)
{
    const chirp_run *run = results->run;
    CHIRP_TRY(chirp_reporter_add(results->reporter, span, blocks, singles, err));
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_ledger_add(&results->ledgers[d], &blocks[d], err));
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_trigger_writer_add(results->writers[d], &singles[d], err));
    CHIRP_TRY(chirp_noise_log_add(&results->noise, span, blocks, err));
    if (run->online || elapsed_s(results) > results->summary.wall_s + SUMMARY_PERIOD_S)
        return write_summary(results, err);
    return CHIRP_OK;
}

double chirp_results_background_s(const chirp_results *results)
{
    return chirp_reporter_significance(results->reporter).background_s;
}

static chirp_status flush(chirp_results *results, chirp_error *err)
{
    CHIRP_TRY(chirp_reporter_finish(results->reporter, err));
    for (int d = 0; d < results->run->detector_count; d++)
        CHIRP_TRY(chirp_trigger_writer_flush(results->writers[d], err));
    return chirp_noise_log_flush(&results->noise, err);
}

static chirp_status close_accounts(chirp_results *results, chirp_status outcome, chirp_error *err)
{
    const chirp_run *run = results->run;
    const bool stopped = chirp_run_stopping(run) && (outcome == CHIRP_OK) == run->online;
    results->summary.state = stopped ? "stopped" : outcome == CHIRP_OK ? "done" : "failed";
    const char *reason = stopped ? "the run was stopped" : "the run failed";
    chirp_segments input = {0};
    chirp_status status = CHIRP_OK;
    for (int d = 0; d < run->detector_count && status == CHIRP_OK; d++) {
        status = chirp_source_segments(run->options->source, d, &input, err);
        if (status == CHIRP_OK)
            status = chirp_ledger_close(&results->ledgers[d], &input, reason, err);
    }
    chirp_segments_free(&input);
    return status == CHIRP_OK ? write_summary(results, err) : status;
}

/* Why most of a detector's input was skipped, if all of it was. */
static const char *main_reason(const chirp_ledger *ledger)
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

static void log_totals(const chirp_results *results, double analysed_s)
{
    const chirp_run *run = results->run;
    for (int d = 0; d < run->detector_count; d++)
        if (chirp_ledger_analysed_s(&results->ledgers[d]) == 0)
            chirp_log_warn("nothing of %s was searched: %s", run->detectors[d],
                           main_reason(&results->ledgers[d]));
    const chirp_summary *summary = &results->summary;
    chirp_log_info("searched %.0f detector-seconds in %.2f s (%.3g templates in real time); the "
                   "results are in %s",
                   analysed_s, summary->wall_s,
                   (double)summary->templates * analysed_s / summary->wall_s, run->options->folder);
}

chirp_status chirp_results_finish(chirp_results *results, chirp_status outcome, chirp_error *err)
{
    const chirp_run *run = results->run;
    double analysed_s = 0;
    for (int d = 0; d < run->detector_count; d++)
        analysed_s += chirp_ledger_analysed_s(&results->ledgers[d]);
    if (analysed_s == 0 && outcome == CHIRP_OK && !run->online)
        outcome = chirp_fail(err, CHIRP_ERR_INPUT, "none of the input can be searched (%s: %s)",
                             run->detectors[0], main_reason(&results->ledgers[0]));
    if (analysed_s == 0 && outcome != CHIRP_OK) {
        chirp_folder_discard(run->folder);
        return outcome;
    }
    /* Each step is tried whatever came before, and the first failure is the one reported. */
    chirp_error later;
    const chirp_status flushed = flush(results, outcome == CHIRP_OK ? err : &later);
    outcome = outcome == CHIRP_OK ? flushed : outcome;
    const chirp_status closed =
        close_accounts(results, outcome, outcome == CHIRP_OK ? err : &later);
    outcome = outcome == CHIRP_OK ? closed : outcome;
    if (outcome == CHIRP_OK) {
        log_totals(results, analysed_s);
        return CHIRP_OK;
    }
    /* Even bad input is by now a failure while running, not a refusal. */
    const bool refusal = outcome == CHIRP_ERR_CONFIG || outcome == CHIRP_ERR_INPUT;
    return chirp_fail(err, refusal ? CHIRP_ERR_IO : outcome, "%s; the results so far are in %s",
                      err->message, run->options->folder);
}
