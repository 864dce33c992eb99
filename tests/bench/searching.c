/* Conditioning, placement, the engines and whole searches. */
#include "time_calls.h"

#include <stdlib.h>

enum { BLOCK_S = 256, HISTORY_S = 100 };

void time_conditioning(size_t duration_s)
{
    const chirp_simulation network = make_network(duration_s);
    const chirp_condition_options one = {.sample_rate_hz = RATE_HZ,
                                         .f_low_hz = F_LOW_HZ,
                                         .gate_threshold = 25,
                                         .history_s = HISTORY_S,
                                         .margin_s = 1};
    chirp_source *source;
    must(chirp_source_simulate(&network, &source, &err));
    chirp_conditioned block = {0};
    for (int small = 0; small < 2; small++) {
        const int64_t span_s = small ? 16 : BLOCK_S;
        TIMED (small ? "condition, spans of 16 s" : "condition, spans of 256 s", duration_s,
               "second") {
            chirp_conditioner *conditioner;
            must(chirp_conditioner_create(&one, source, 0, &conditioner, &err));
            for (int64_t s = START_S; s < START_S + network.duration_s; s += span_s)
                must(chirp_condition(conditioner, s, s + span_s, &block, &err));
            chirp_conditioner_free(conditioner);
        }
    }
    TIMED ("condition_typical_psd", 2, "detector") {
        chirp_psd psd;
        must(
            chirp_condition_typical_psd((chirp_condition_options[]){one, one}, source, &psd, &err));
        chirp_psd_free(&psd);
    }
    chirp_conditioned_free(&block);
    chirp_source_free(source);
}

static void time_space(const char *label, chirp_place_options space, size_t signals)
{
    chirp_bank *bank = NULL;
    TIMED (label, 1, "template") {
        chirp_bank_free(bank);
        must(chirp_place(&space, &design, &bank, &err));
        watch.units = (double)chirp_bank_count(bank);
    }
    chirp_fit *fits = allocate(signals, sizeof *fits);
    TIMED ("verify, on that bank", signals, "signal")
        must(chirp_verify(&space, &design, bank, fits, signals, &err));
    TIMED ("fits_sort and _worst_region", signals, "signal") {
        chirp_fits_sort(fits, signals);
        chirp_fits_worst_region(fits, signals, space.min_match);
    }
    free(fits);
    chirp_bank_free(bank);
}

void time_placement(size_t extent)
{
    const double size = (double)extent;
    time_space("place, neutron stars", make_space(1.3, 1.3 + 0.001 * size * size, 0.05),
               extent * extent);
    time_space("place, spinning black holes", make_space(50 / (1 + 0.25 * size), 50, 0.9),
               extent * extent);
}

static chirp_engine_options engine_options(chirp_engine_kind kind)
{
    return (chirp_engine_options){.kind = kind,
                                  .devices = devices,
                                  .sample_rate_hz = RATE_HZ,
                                  .f_low_hz = F_LOW_HZ,
                                  .snr_threshold = 4.5,
                                  .cluster_window_s = 1,
                                  .chisq_bins = 16};
}

static void time_series(chirp_engine *engine, const chirp_block *block, size_t count)
{
    chirp_triggers series = {0};
    size_t id = 0;
    TIMED ("engine_load", BLOCK_S, "second")
        must(chirp_engine_load(engine, block, &err));
    for (int chisq = 0; chisq < 2; chisq++) {
        const size_t samples = chisq ? 1 : 256;
        TIMED (chisq ? "engine_sample, with chi-squared" : "engine_sample", samples, "sample")
            must(chirp_engine_sample(
                engine, id++ % count,
                (chirp_samples){block->first, block->first + samples, 1, chisq}, &series, &err));
    }
    chirp_block part = *block;
    part.end = part.first + 256;
    TIMED ("engine_series", 256, "sample")
        must(chirp_engine_series(engine, &part, 0, 1, &series, &err));
    chirp_triggers_free(&series);
}

static void time_engine(chirp_engine_kind kind, size_t count)
{
    const chirp_engine_options options = engine_options(kind);
    chirp_template *templates = make_templates(count, 1.1, 2);
    chirp_engine *engine = NULL;
    TIMED ("engine_create", count, "template") {
        chirp_engine_free(engine);
        must(chirp_engine_create(&options, templates, count, &engine, &err));
    }
    TIMED ("engine_twin", count, "template") {
        chirp_engine *twin;
        must(chirp_engine_twin(engine, &twin, &err));
        chirp_engine_free(twin);
    }
    const size_t length = chirp_engine_block_length((size_t)BLOCK_S * RATE_HZ, RATE_HZ);
    float *whitened = allocate(length, sizeof *whitened);
    chirp_gaussian_fill(1, 0, 0, length, whitened);
    const chirp_block block = {.whitened = whitened,
                               .length = length,
                               .psd = &design,
                               .first = (size_t)HISTORY_S * RATE_HZ,
                               .end = length - (size_t)8 * RATE_HZ};
    chirp_triggers triggers = {0};
    must(chirp_engine_filter(engine, &block, &triggers, &err));
    TIMED ("engine_filter, 256 s", count, "template")
        must(chirp_engine_filter(engine, &block, &triggers, &err));
    TIMED ("triggers_sort", triggers.count, "trigger")
        must(chirp_triggers_sort(&triggers, &err));
    time_series(engine, &block, count);
    chirp_engine_free(engine);
    TIMED ("engine_create, _filter and _free", 1, "template") {
        must(chirp_engine_create(&options, templates, 1, &engine, &err));
        must(chirp_engine_filter(engine, &block, &triggers, &err));
        chirp_engine_free(engine);
    }
    chirp_triggers_free(&triggers);
    free(whitened);
    free(templates);
}

void time_fast_engine(size_t count)
{
    time_engine(CHIRP_ENGINE_FAST, count);
}

void time_direct_engine(size_t count)
{
    time_engine(CHIRP_ENGINE_DIRECT, count);
}

static void time_campaign(const char *folder, const chirp_injections *injections)
{
    chirp_campaign campaign = {0};
    TIMED ("campaign_load", injections->count, "signal") {
        chirp_campaign_free(&campaign);
        must(chirp_campaign_load(folder, injections, CHIRP_CAMPAIGN_WINDOW_S, &campaign, &err));
    }
    TIMED ("campaign_sensitivity", campaign.count, "signal")
        chirp_campaign_sensitivity(&campaign, 1e-3);
    chirp_campaign_free(&campaign);
}

/* One template for every 64 s, and a signal for every 30. */
void time_search(size_t duration_s)
{
    const chirp_simulation network = make_network(duration_s);
    chirp_injections injections = make_injections(duration_s / 30, 20, 40);
    chirp_template *templates = make_templates(duration_s / 64, 20, 40);
    chirp_config defaults;
    chirp_bank *bank;
    must(chirp_config_init(&defaults, &err));
    must(chirp_bank_create(templates, duration_s / 64, &bank, &err));
    char folder[32];
    chirp_search_options options = {.injections = &injections,
                                    .gate_threshold = defaults.gate_threshold,
                                    .drift_window_s = defaults.drift_window_s,
                                    .bank = bank,
                                    .engine = engine_options(CHIRP_ENGINE_FAST),
                                    .coinc_pad_s = defaults.coinc_pad_s,
                                    .coinc_cluster_window_s = defaults.coinc_cluster_window_s,
                                    .followup_far_hz = defaults.followup_far_hz,
                                    .coinc_far_hz = defaults.coinc_far_hz,
                                    .trigger_threshold = defaults.trigger_threshold,
                                    .folder = folder,
                                    .settings = ""};
    must(chirp_source_simulate(&network, &options.source, &err));
    TIMED ("search, two simulated detectors", duration_s, "second") {
        snprintf(folder, sizeof folder, "out-%ld", watch.calls);
        must(chirp_search(&options, &err));
    }
    time_campaign(folder, &injections);
    chirp_source_free(options.source);
    chirp_bank_free(bank);
    chirp_config_free(&defaults);
    chirp_injections_free(&injections);
    free(templates);
}
