#include "search/outputs.h"

#include "chirp/log.h"
#include "coinc/injected.h"
#include "core/clock.h"

#include <string.h>

chirp_status chirp_outputs_coinc_options(const chirp_run *run, chirp_segments *injected,
                                         chirp_coinc_options *out, chirp_error *err)
{
    const chirp_search_options *options = run->options;
    CHIRP_TRY(chirp_injected_time(options->injections, injected, err));
    *out = (chirp_coinc_options){.detectors = run->detectors,
                                 .detector_count = run->detector_count,
                                 .pad_s = options->coinc_pad_s,
                                 .cluster_window_s = options->coinc_cluster_window_s,
                                 .statistic = options->statistic,
                                 .templates = chirp_bank_templates(run->bank),
                                 .durations_s = run->durations_s,
                                 .template_count = chirp_bank_count(run->bank),
                                 .f_low_hz = options->engine.f_low_hz,
                                 .snr_threshold = options->engine.snr_threshold,
                                 .injected = *injected};
    return CHIRP_OK;
}

static int period_s(const chirp_run *run)
{
    return run->online ? CHIRP_DAEMON_PERIOD_S : CHIRP_CHUNK_S;
}

chirp_status chirp_outputs_trigger_writer(const chirp_run *run, int detector,
                                          chirp_trigger_writer **out, chirp_error *err)
{
    const chirp_trigger_writer_options options = {
        .folder = chirp_folder_path(run->folder, CHIRP_OUTPUT_TRIGGERS),
        .detector = run->detectors[detector],
        .hashes = chirp_bank_hashes(run->bank),
        .durations_s = run->durations_s,
        .threshold = run->options->trigger_threshold,
        .period_s = period_s(run)};
    return chirp_trigger_writer_create(&options, out, err);
}

chirp_noise_log chirp_outputs_noise_log(const chirp_run *run)
{
    return (chirp_noise_log){.folder = chirp_folder_path(run->folder, CHIRP_OUTPUT_NOISE),
                             .detectors = run->detectors,
                             .detector_count = run->detector_count,
                             .f_low_hz = run->options->engine.f_low_hz,
                             .period_s = period_s(run)};
}

chirp_summary chirp_outputs_summary(const chirp_run *run, const chirp_ledger *ledgers)
{
    const int gpu_count = run->options->engine.devices.gpu_count;
    chirp_summary summary = {.state = "running",
                             .templates = chirp_bank_count(run->bank),
                             .detector_count = run->detector_count,
                             .detectors = run->detectors,
                             .ledgers = ledgers};
    if (!run->engine)
        return summary;
    summary.engine = chirp_engine_name(run->engine);
    summary.device_count = gpu_count > 0 ? gpu_count : 1;
    for (int i = 0; i < summary.device_count; i++)
        summary.devices[i] = chirp_engine_worker_name(run->engine, i);
    return summary;
}

chirp_status chirp_outputs_begin(const chirp_run *run, chirp_error *err)
{
    const char *settings = run->options->settings;
    CHIRP_TRY(chirp_make_folders(chirp_folder_path(run->folder, CHIRP_OUTPUT_TRIGGERS), err));
    CHIRP_TRY(chirp_file_write(chirp_folder_path(run->folder, CHIRP_OUTPUT_SETTINGS), settings,
                               strlen(settings), err));
    if (chirp_folder_has(run->folder, CHIRP_OUTPUT_BANK))
        return CHIRP_OK;
    return chirp_bank_save(run->bank, chirp_folder_path(run->folder, CHIRP_OUTPUT_BANK), err);
}

chirp_status chirp_outputs_skip(const chirp_run *run, chirp_ledger *ledgers, chirp_gps until,
                                const char *reason, chirp_error *err)
{
    chirp_segments input = {0};
    chirp_status status = CHIRP_OK;
    for (int d = 0; d < run->detector_count && status == CHIRP_OK; d++) {
        status = chirp_source_segments(run->options->source, d, &input, err);
        if (status == CHIRP_OK)
            status = chirp_segments_remove(&input, (chirp_segment){until, INT64_MAX}, err);
        if (status == CHIRP_OK)
            status = chirp_ledger_close(&ledgers[d], &input, reason, err);
    }
    chirp_segments_free(&input);
    return status;
}

chirp_status chirp_outputs_close_ledgers(const chirp_run *run, chirp_ledger *ledgers, bool stopped,
                                         chirp_error *err)
{
    return chirp_outputs_skip(run, ledgers, run->online ? INT64_MAX : run->portion.own.end,
                              stopped ? "the run was stopped" : "the run failed", err);
}

chirp_status chirp_outputs_conclude(const chirp_run *run, const chirp_ledger *ledgers,
                                    double analysed_s, chirp_status outcome, chirp_error *err)
{
    /* Even bad input is by now a failure while running, not a refusal. */
    const bool refusal = outcome == CHIRP_ERR_CONFIG || outcome == CHIRP_ERR_INPUT;
    if (outcome != CHIRP_OK)
        return chirp_fail(err, refusal ? CHIRP_ERR_IO : outcome, "%s; the results so far are in %s",
                          err->message, run->options->folder);
    for (int d = 0; d < run->detector_count; d++)
        if (chirp_ledger_analysed_s(&ledgers[d]) == 0)
            chirp_log_warn("nothing of %s was searched: %s", run->detectors[d],
                           chirp_ledger_main_reason(&ledgers[d]));
    const double wall_s = chirp_clock_s() - run->started_s;
    chirp_log_info("searched %.0f detector-seconds in %.2f s (%.3g templates in real time); the "
                   "results are in %s",
                   analysed_s, wall_s, (double)chirp_bank_count(run->bank) * analysed_s / wall_s,
                   run->options->folder);
    return CHIRP_OK;
}
