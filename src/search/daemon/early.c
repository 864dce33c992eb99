#include "search/daemon/early.h"

#include "chirp/log.h"
#include "core/hd.h"
#include "search/schedule.h"

#include <math.h>
#include <stdlib.h>

/* So narrow a band has room for few chi-squared bins, and so small a bank needs little of a GPU. */
enum { MOST_CHISQ_BINS = 4, LEAST_GPU_BYTES = 1 << 29, GPU_BYTES_A_SAMPLE = 256 };

static chirp_status copy_templates(const chirp_run *run, chirp_early *early, size_t i,
                                   chirp_error *err)
{
    const chirp_thinned *thinned = &early->thinned[i];
    early->templates[i] = calloc(thinned->count, sizeof(chirp_template));
    early->durations_s[i] = calloc(thinned->count, sizeof(float));
    if (!early->templates[i] || !early->durations_s[i])
        return chirp_fail_memory(err, "the early-warning templates");
    for (size_t k = 0; k < thinned->count; k++) {
        early->templates[i][k] = chirp_bank_templates(run->bank)[thinned->rows[k]];
        early->durations_s[i][k] = run->durations_s[thinned->rows[k]] - thinned->leads_s[k];
    }
    return CHIRP_OK;
}

static chirp_status add_search(const chirp_run *run, chirp_early *early, size_t i, chirp_error *err)
{
    chirp_engine_options engine = run->options->engine;
    engine.cut_hz = run->options->early_cuts.hz[i];
    engine.chisq_bins = CHIRP_MIN(engine.chisq_bins, MOST_CHISQ_BINS);
    const double samples = (run->longest_s + CHIRP_USUAL_STRIDE_S) * engine.sample_rate_hz;
    if (engine.devices.gpu_count > 0 && engine.device_memory_max == 0)
        engine.device_memory_max = (size_t)fmax(LEAST_GPU_BYTES, GPU_BYTES_A_SAMPLE * samples);
    const chirp_thinned *thinned = &early->thinned[i];
    CHIRP_TRY(chirp_thin_bank(run->bank, engine.f_low_hz, engine.cut_hz, &early->thinned[i], err));
    if (thinned->count == 0)
        return chirp_fail(
            err, CHIRP_ERR_CONFIG,
            "early_warning.frequencies: no template of the bank passes %g Hz at least "
            "%g s before its merger",
            engine.cut_hz, CHIRP_LEAST_LEAD_S);
    CHIRP_TRY(copy_templates(run, early, i, err));
    early->searches[i] = (chirp_early_search){.cutoff_hz = engine.cut_hz,
                                              .count = thinned->count,
                                              .templates = early->templates[i],
                                              .durations_s = early->durations_s[i],
                                              .ids = thinned->rows,
                                              .leads_s = thinned->leads_s};
    CHIRP_TRY(
        chirp_engine_create(&engine, early->templates[i], thinned->count, &early->engines[i], err));
    chirp_log_info("early warning at %g Hz (templates: %zu)", engine.cut_hz, thinned->count);
    return CHIRP_OK;
}

chirp_status chirp_early_create(const chirp_run *run, chirp_early *out, chirp_error *err)
{
    *out = (chirp_early){.count = run->online ? run->options->early_cuts.count : 0};
    for (size_t i = 0; i < out->count; i++)
        CHIRP_TRY(add_search(run, out, i, err));
    return CHIRP_OK;
}

void chirp_early_free(chirp_early *early)
{
    for (size_t i = 0; i < early->count; i++) {
        chirp_engine_free(early->engines[i]);
        chirp_thinned_free(&early->thinned[i]);
        free(early->templates[i]);
        free(early->durations_s[i]);
    }
}
