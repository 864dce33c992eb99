/* The fast engine against the direct one, on Gaussian noise or on the user's strain. */
#include "cli/bench.h"

#include "bench/compare.h"
#include "bench/noise_block.h"
#include "cli/strain.h"
#include "core/hd.h"
#include "search/run.h"
#include "search/schedule.h"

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

/* The blocks are those that a search would filter. */
static chirp_status check_blocks(check *c, const chirp_portion *portion,
                                 chirp_conditioner *conditioner, chirp_conditioned *strain,
                                 chirp_error *err)
{
    chirp_schedule schedule = {.stride_s = c->setup->stride_s};
    for (chirp_segment span_s;
         chirp_schedule_next(&schedule, &portion->data, INT64_MAX, false, &span_s);) {
        CHIRP_TRY(chirp_condition(conditioner, span_s.start, span_s.end, strain, err));
        CHIRP_TRY(chirp_portion_trim(portion, strain, err));
        if (strain->block.length > 0)
            CHIRP_TRY(chirp_comparer_add(c->comparer, &strain->block, &c->sums, err));
    }
    return CHIRP_OK;
}

static chirp_status check_detector(check *c, const chirp_search_options *search,
                                   const chirp_portion *portion, int detector, chirp_error *err)
{
    const chirp_condition_options options =
        chirp_search_condition_options(search, detector, c->setup->longest_s);
    chirp_conditioner *conditioner;
    CHIRP_TRY(chirp_conditioner_create(&options, search->source, detector, &conditioner, err));
    chirp_conditioned strain = {0};
    const chirp_status status = check_blocks(c, portion, conditioner, &strain, err);
    chirp_conditioned_free(&strain);
    chirp_conditioner_free(conditioner);
    return status;
}

static chirp_status check_search(check *c, const cli_strain *strain, chirp_error *err)
{
    const chirp_search_options search = cli_search_options(&c->setup->args->config, strain);
    chirp_portion portion;
    chirp_status status = chirp_portion_make(&search, c->setup->stride_s, &portion, err);
    for (int d = 0; d < chirp_source_detector_count(search.source) && status == CHIRP_OK; d++)
        status = check_detector(c, &search, &portion, d, err);
    chirp_portion_free(&portion);
    return status;
}

static chirp_status check_strain(check *c, chirp_error *err)
{
    const cli_args *args = c->setup->args;
    cli_strain strain = {0};
    chirp_status status = cli_strain_open(&args->config, args->operands, args->operand_count,
                                          CLI_READ_RANGE, &strain, err);
    if (status == CHIRP_OK)
        status = check_search(c, &strain, err);
    cli_strain_free(&strain);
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
