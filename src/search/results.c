#include "search/results.h"

#include "core/clock.h"
#include "search/outputs.h"
#include "search/reporter.h"

#include <stdlib.h>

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

static chirp_status create_parts(chirp_results *results, chirp_error *err)
{
    const chirp_run *run = results->run;
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_outputs_trigger_writer(run, d, &results->writers[d], err));
    results->noise = chirp_outputs_noise_log(run);
    return chirp_reporter_create(run, &results->reporter, err);
}

static chirp_status write_first_files(chirp_results *results, chirp_error *err)
{
    CHIRP_TRY(chirp_outputs_begin(results->run, err));
    return write_summary(results, err);
}

chirp_status chirp_results_create(const chirp_run *run, chirp_results **out, chirp_error *err)
{
    *out = NULL;
    chirp_results *results = calloc(1, sizeof *results);
    if (!results)
        return chirp_fail_memory(err, "results");
    results->run = run;
    results->summary = chirp_outputs_summary(run, results->ledgers);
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
    CHIRP_TRY(chirp_reporter_add(results->reporter, span, singles, err));
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_ledger_add(&results->ledgers[d], &blocks[d], err));
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_trigger_writer_add(results->writers[d], &singles[d], err));
    CHIRP_TRY(chirp_noise_log_add(&results->noise, span, blocks, err));
    if (elapsed_s(results) > results->summary.wall_s + SUMMARY_PERIOD_S)
        return write_summary(results, err);
    return CHIRP_OK;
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
    const bool stopped = chirp_run_stopping(run) && outcome != CHIRP_OK;
    results->summary.state = stopped ? "stopped" : outcome == CHIRP_OK ? "done" : "failed";
    CHIRP_TRY(chirp_outputs_close_ledgers(run, results->ledgers, stopped, err));
    return write_summary(results, err);
}

chirp_status chirp_results_finish(chirp_results *results, chirp_status outcome, chirp_error *err)
{
    const chirp_run *run = results->run;
    double analysed_s = 0;
    for (int d = 0; d < run->detector_count; d++)
        analysed_s += chirp_ledger_analysed_s(&results->ledgers[d]);
    if (analysed_s == 0 && outcome == CHIRP_OK)
        outcome = chirp_fail(err, CHIRP_ERR_INPUT, "none of the input can be searched (%s: %s)",
                             run->detectors[0], chirp_ledger_main_reason(&results->ledgers[0]));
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
    return chirp_outputs_conclude(run, results->ledgers, analysed_s, outcome, err);
}
