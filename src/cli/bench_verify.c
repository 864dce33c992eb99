/* The fast engine against the direct one, on Gaussian noise or on the user's strain. */
#include "cli/bench.h"

#include "bench/compare.h"
#include "bench/noise_block.h"
#include "chirp/condition.h"
#include "core/hd.h"

#include <stdlib.h>

typedef struct {
    const cli_bench_setup *setup;
    chirp_comparer *comparer;
    chirp_comparison sums;
} check;

static chirp_status check_noise(check *c, chirp_error *err)
{
    const cli_bench_setup *setup = c->setup;
    const int stride_s = (int)CHIRP_MIN(setup->stride_s, setup->duration_s);
    chirp_noise_block noise;
    chirp_status status = chirp_noise_block_create_strided(
        setup->engine.sample_rate_hz, setup->longest_s, stride_s, &setup->psd, &noise, err);
    for (int64_t done_s = 0; done_s < setup->duration_s && status == CHIRP_OK; done_s += stride_s) {
        chirp_noise_block_fill(&noise, (uint64_t)done_s);
        status = chirp_comparer_add(c->comparer, &noise.block, &c->sums, err);
    }
    free(noise.samples);
    return status;
}

static chirp_status check_segments(check *c, chirp_conditioner *conditioner,
                                   const chirp_segments *segments, chirp_error *err)
{
    const int64_t stride_s = c->setup->stride_s;
    chirp_conditioned strain = {0};
    chirp_status status = CHIRP_OK;
    int64_t start_s = INT64_MIN;
    for (size_t i = 0; i < segments->count; i++) {
        const chirp_segment segment = segments->items[i];
        start_s =
            CHIRP_MAX(start_s, chirp_floor_div(segment.start, stride_s * CHIRP_SECOND) * stride_s);
        for (; start_s * CHIRP_SECOND < segment.end && status == CHIRP_OK; start_s += stride_s) {
            status = chirp_condition(conditioner, start_s, start_s + stride_s, &strain, err);
            if (status == CHIRP_OK && strain.block.length)
                status = chirp_comparer_add(c->comparer, &strain.block, &c->sums, err);
        }
    }
    chirp_conditioned_free(&strain);
    return status;
}

static chirp_status check_detector(check *c, chirp_source *source, int detector,
                                   const chirp_injections *injections, chirp_error *err)
{
    const chirp_config *config = &c->setup->args->config;
    chirp_psd psd;
    CHIRP_TRY(chirp_config_psd(config, chirp_source_detector_name(source, detector),
                               config->engine.sample_rate_hz / 2.0, &psd, err));
    const chirp_condition_options options = {.sample_rate_hz = config->engine.sample_rate_hz,
                                             .f_low_hz = config->engine.f_low_hz,
                                             .gate_threshold = config->gate_threshold,
                                             .history_s = c->setup->longest_s,
                                             .margin_s = config->engine.cluster_window_s,
                                             .drift_window_s = config->drift_window_s,
                                             .psd = psd.count ? &psd : NULL,
                                             .injections = injections->count ? injections : NULL};
    chirp_conditioner *conditioner;
    chirp_segments segments = {0};
    chirp_status status = chirp_conditioner_create(&options, source, detector, &conditioner, err);
    if (status == CHIRP_OK)
        status = chirp_source_segments(source, detector, &segments, err);
    if (status == CHIRP_OK)
        status = check_segments(c, conditioner, &segments, err);
    chirp_segments_free(&segments);
    chirp_conditioner_free(conditioner);
    chirp_psd_free(&psd);
    return status;
}

static chirp_status check_strain(check *c, chirp_error *err)
{
    const cli_args *args = c->setup->args;
    chirp_source *source;
    const chirp_source_options reading = chirp_config_source_options(&args->config);
    CHIRP_TRY(chirp_source_open(&reading, (const char *const *)args->operands, args->operand_count,
                                &source, err));
    chirp_injections injections;
    chirp_status status = chirp_config_injections(&args->config, &injections, err);
    for (int d = 0; d < chirp_source_detector_count(source) && status == CHIRP_OK; d++)
        status = check_detector(c, source, d, &injections, err);
    chirp_injections_free(&injections);
    chirp_source_free(source);
    return status;
}

chirp_status cli_bench_verify(const cli_bench_setup *setup, json_t *report, chirp_error *err)
{
    check c = {.setup = setup};
    CHIRP_TRY(chirp_comparer_create(&setup->engine, chirp_bank_templates(setup->bank),
                                    chirp_bank_count(setup->bank), &c.comparer, err));
    const chirp_status status =
        setup->args->operand_count ? check_strain(&c, err) : check_noise(&c, err);
    chirp_comparer_free(c.comparer);
    const chirp_comparison *sums = &c.sums;
    if (status != CHIRP_OK)
        return status;
    if (sums->template_blocks == 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "the input holds no strain that can be searched");
    json_object_update_new(
        report, json_pack("{sI sI sI sI sI sI sf sf sf sf sf sb}", "direct_triggers",
                          (json_int_t)sums->direct, "sure_triggers", (json_int_t)sums->sure,
                          "matched", (json_int_t)sums->matched, "ties", (json_int_t)sums->ties,
                          "missed", (json_int_t)sums->missed, "extra", (json_int_t)sums->extra,
                          "snr_error_rms", chirp_comparison_rms(sums, sums->snr_squares),
                          "snr_error_over_tolerance", sums->snr_worst, "reweighted_error_rms",
                          chirp_comparison_rms(sums, sums->reweighted_squares),
                          "reweighted_error_worst", sums->reweighted_worst, "share_on_direct_path",
                          (double)sums->direct_template_blocks / (double)sums->template_blocks,
                          "passed", chirp_comparison_passes(sums)));
    return CHIRP_OK;
}
