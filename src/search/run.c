#include "search/run.h"

#include "bank/durations.h"
#include "chirp/log.h"
#include "coinc/singles.h"
#include "core/clock.h"
#include "search/daemon/checkpoint.h"
#include "search/files/resume.h"
#include "search/schedule.h"

#include <stdlib.h>

bool chirp_run_stopping(const chirp_run *run)
{
    return run->options->stopping && run->options->stopping(run->options->context);
}

chirp_condition_options chirp_search_condition_options(const chirp_search_options *options,
                                                       int detector, double longest_s)
{
    return (chirp_condition_options){
        .sample_rate_hz = options->engine.sample_rate_hz,
        .f_low_hz = options->engine.f_low_hz,
        .gate_threshold = options->gate_threshold,
        .history_s = longest_s + chirp_gps_seconds(CHIRP_LOOK_BACK),
        .margin_s = options->engine.cluster_window_s,
        .psd = options->psds[detector],
        .injections = options->injections,
        .quality = options->qualities ? &options->qualities[detector] : NULL,
        .drift_window_s = options->drift_window_s,
        .lookahead_s = options->lookahead_s,
    };
}

chirp_condition_options chirp_run_condition_options(const chirp_run *run, int detector)
{
    const chirp_dated_psd *earlier = &run->earlier_psds[detector];
    chirp_condition_options options =
        chirp_search_condition_options(run->options, detector, run->longest_s);
    options.earlier_psd = earlier->psd.count > 0 ? &earlier->psd : NULL;
    options.earlier_psd_s = earlier->time_s;
    return options;
}

/* Leaves *psd empty if the run is stopped first. */
static chirp_status await_spectrum(const chirp_run *run, chirp_psd *psd, chirp_error *err)
{
    chirp_source *source = run->options->source;
    chirp_condition_options options[CHIRP_MAX_DETECTORS];
    for (int d = 0; d < run->detector_count; d++)
        options[d] = chirp_run_condition_options(run, d);
    if (run->online)
        chirp_log_info("waiting for enough strain to place a bank on");
    do {
        if (run->online)
            CHIRP_TRY(chirp_source_poll(source, CHIRP_POLL_S, err));
        CHIRP_TRY(chirp_condition_typical_psd(options, source, psd, err));
        if (psd->count == 0 && !run->online)
            return chirp_fail(err, CHIRP_ERR_INPUT,
                              "the input holds too little valid strain to estimate its spectrum");
    } while (psd->count == 0 && !chirp_run_stopping(run));
    return CHIRP_OK;
}

/* Refuses templates too long to condition for, before the work of placing them. */
static chirp_status check_lightest(const chirp_run *run, chirp_error *err)
{
    const chirp_place_options *place = &run->options->place;
    const chirp_template lightest = {.mass1 = place->mass_min, .mass2 = place->mass_min};
    chirp_condition_options options = chirp_run_condition_options(run, 0);
    options.history_s = chirp_template_duration_s(&lightest, options.f_low_hz);
    chirp_conditioner *conditioner;
    CHIRP_TRY(chirp_conditioner_create(&options, run->options->source, 0, &conditioner, err));
    chirp_conditioner_free(conditioner);
    return CHIRP_OK;
}

static chirp_status place_bank(chirp_run *run, chirp_error *err)
{
    CHIRP_TRY(check_lightest(run, err));
    chirp_psd psd = {0};
    chirp_status status = await_spectrum(run, &psd, err);
    if (status == CHIRP_OK && psd.count > 0) {
        chirp_place_options place = run->options->place;
        place.stopping = run->options->stopping;
        place.context = run->options->context;
        chirp_log_info("placing a bank from %g to %g Msun", place.mass_min, place.mass_max);
        status = chirp_place(&place, &psd, &run->placed, err);
        run->bank = run->placed;
    }
    chirp_psd_free(&psd);
    return run->online && chirp_run_stopping(run) ? CHIRP_OK : status;
}

chirp_status chirp_run_prepare(const chirp_search_options *options, chirp_run *run,
                               chirp_error *err)
{
    *run = (chirp_run){.options = options,
                       .started_s = chirp_clock_s() - options->setup_s,
                       .online = chirp_source_follows(options->source),
                       .detector_count = chirp_source_detector_count(options->source),
                       .bank = options->bank};
    for (int d = 0; d < run->detector_count; d++)
        run->detectors[d] = chirp_source_detector_name(options->source, d);
    CHIRP_TRY(chirp_folder_open(options->folder,
                                run->online ? CHIRP_OUTPUT_CHECKPOINT : CHIRP_OUTPUT_RECORD,
                                &run->folder, err));
    CHIRP_TRY(run->online ? chirp_checkpoint_recall(run, err) : chirp_resume_open(run, err));
    if (!run->bank)
        CHIRP_TRY(place_bank(run, err));
    if (!run->bank)
        return CHIRP_OK;
    CHIRP_TRY(chirp_bank_check_band(run->bank, options->engine.f_low_hz, err));
    chirp_durations durations;
    CHIRP_TRY(chirp_bank_durations(run->bank, options->engine.f_low_hz, &durations, err));
    run->durations_s = durations.each_s;
    run->longest_s = durations.longest_s;
    run->stride_s = chirp_schedule_stride_s(options->stride_s, run->longest_s);
    if (!run->online)
        CHIRP_TRY(chirp_resume_check(run, err));
    if (run->earlier.is_finished || run->shards.count > 0)
        return CHIRP_OK;
    return chirp_engine_create(&options->engine, chirp_bank_templates(run->bank),
                               chirp_bank_count(run->bank), &run->engine, err);
}

void chirp_run_free(chirp_run *run)
{
    chirp_engine_free(run->engine);
    chirp_portion_free(&run->portion);
    json_decref(run->identity);
    chirp_record_free(&run->earlier);
    chirp_shards_free(&run->shards);
    free(run->durations_s);
    chirp_bank_free(run->placed);
    for (int d = 0; d < run->detector_count; d++)
        chirp_psd_free(&run->earlier_psds[d].psd);
    chirp_folder_close(run->folder);
}
