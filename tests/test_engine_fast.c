/* The fast engine against the direct one, and the scheduler that both run on. */
#include "support/filtering.h"

#include "bench/compare.h"
#include "chirp/sim.h"
#include "core/hd.h"
#include "engine/job.h"
#include "engine/profile.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { CLUMP = 13, SECONDS = 64, RATE = 2048 };

static const chirp_template centres[] = {
    {2.1, 1.7, 0, 0, 0, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_2PN},
    {2.3, 1.6, 0.03, 0, 0, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_35PN},
    {9, 1.4, 0.6, 0, 0, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
    {12, 8, -0.3, 0.3, 0, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
    {60, 40, 0.8, 0.5, 0, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
};
enum { COUNT = CLUMP * CHIRP_COUNT(centres) };

typedef struct {
    chirp_template items[COUNT];
} bank;

/* Around each centre, templates whose durations differ by as much as a group allows. */
static bank make_bank(double f_low_hz)
{
    bank made;
    float scatter[2 * COUNT];
    chirp_gaussian_fill(11, 0, 0, 2 * COUNT, scatter);
    for (size_t i = 0; i < COUNT; i++) {
        chirp_template *t = &made.items[i];
        *t = centres[i / CLUMP];
        const double spread = fmin(0.1 / chirp_template_duration_s(t, f_low_hz), 0.15);
        t->mass1 *= 1 + spread * scatter[2 * i];
        t->mass2 *= 1 + spread * scatter[2 * i + 1];
    }
    return made;
}

static chirp_comparison compare(const chirp_engine_options *options, const bank *templates,
                                test_block *block)
{
    chirp_error err;
    chirp_comparer *comparer;
    chirp_comparison sums = {0};
    assert_ok(chirp_comparer_create(options, templates->items, COUNT, &comparer, &err), err);
    assert_ok(chirp_comparer_add(comparer, &block->block, &sums, &err), err);
    chirp_comparer_free(comparer);
    test_block_free(block);
    if (!chirp_comparison_passes(&sums) || sums.matched < 20 || sums.ties > sums.matched / 10)
        fail_msg("%zu matched, %zu ties, %zu missed, %zu extra; SNR rms %.4f, worst %.2f of the "
                 "tolerance; reweighted rms %.4f, worst %.4f",
                 sums.matched, sums.ties, sums.missed, sums.extra,
                 chirp_comparison_rms(&sums, sums.snr_squares), sums.snr_worst,
                 chirp_comparison_rms(&sums, sums.reweighted_squares), sums.reweighted_worst);
    return sums;
}

/* Also fails if the fast engine agreed only by leaving the work to the direct path. */
static void assert_agrees(const chirp_engine_options *options, test_block *block)
{
    const bank templates = make_bank(options->f_low_hz);
    assert_in_range(compare(options, &templates, block).direct_template_blocks, 0, COUNT / 4);
}

static test_block *block_with_signals(int rate_hz, uint64_t seed, double snr)
{
    test_block *block = test_block_create(SECONDS, rate_hz, seed);
    for (size_t i = 0; i < CHIRP_COUNT(centres); i++)
        test_block_add_signal(block, centres[i], 24, snr, 7.3 + 11.1 * (double)i);
    return block;
}

/* The SNR expected is the signal's own below the cut, and the time is the 2PN chirp time's. */
static void with_templates_cut_for_early_warning(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    options.cut_hz = 49;
    options.chisq_bins = 4;
    const chirp_template binary = centres[0];
    const double lead_s = chirp_template_duration_s(&binary, options.cut_hz);
    test_block *block = test_block_create(SECONDS, RATE, 0);
    test_block_add_signal(block, binary, 24, 30, 60);
    double below = 0, whole = 0;
    for (int k = 24 * 64; k < RATE / 2 * 64; k++) {
        const double f_hz = k / 64.0;
        const double power = pow(f_hz, -7.0 / 3) / chirp_psd_at(&block->psd, f_hz);
        whole += power;
        below += f_hz < 0.98 * options.cut_hz ? power : 0;
    }
    test_block_cut(block, 60 - lead_s + 0.25, SECONDS);
    chirp_triggers found = test_filter(&options, &binary, 1, &block->block);
    assert_near(test_loudest(&found).snr / (30 * sqrt(below / whole)), 1, 0.02);
    assert_near(test_loudest(&found).sample / (double)RATE, 60 - lead_s, 0.1);
    chirp_triggers_free(&found);
    test_block_free(block);

    const bank templates = make_bank(options.f_low_hz);
    compare(&options, &templates, block_with_signals(RATE, 5, 25));
}

/* 30 s of strain, and templates that last 310 s: a block of 160 s must give what one of 384 s does.
 */
static void with_templates_longer_than_the_block(void **state)
{
    const chirp_model models[] = {CHIRP_MODEL_TAYLORF2, CHIRP_MODEL_TAYLORF2, CHIRP_MODEL_TAYLORT3};
    for (size_t i = 0; i < CHIRP_COUNT(models); i++) {
        const chirp_engine_options options =
            test_engine_options(state, i ? CHIRP_ENGINE_DIRECT : CHIRP_ENGINE_FAST);
        chirp_template binary = {0.7, 0.7, 0, 0, 0, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_2PN};
        test_block *block = test_block_create(384, RATE, 8);
        test_block_add_signal(block, binary, 24, 13, 375);
        test_block_cut(block, 0, 350);
        test_block_cut(block, 380, 384);
        block->block.first = 350 * RATE;
        block->block.end = 380 * RATE;
        const size_t dropped = 224 * RATE;
        chirp_block shorter = block->block;
        shorter.whitened += dropped;
        shorter.coverage += dropped / CHIRP_CELL;
        shorter.length -= dropped, shorter.first -= dropped, shorter.end -= dropped;
        shorter.history_s = 76;

        binary.model = models[i];
        chirp_triggers whole = test_filter(&options, &binary, 1, &block->block);
        chirp_triggers cut = test_filter(&options, &binary, 1, &shorter);
        const chirp_trigger want = test_loudest(&whole), got = test_loudest(&cut);
        assert_true(want.snr > 6);
        assert_int_equal(got.sample + dropped, want.sample);
        assert_near(got.snr, want.snr, 0.02);
        assert_near(got.sigmasq / want.sigmasq, 1, 0.005);
        assert_near(got.chisq / want.chisq, 1, 0.1);
        chirp_triggers_free(&whole);
        chirp_triggers_free(&cut);
        test_block_free(block);
    }
}

static void on_noise(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    options.snr_threshold = 4;
    assert_agrees(&options, test_block_create(SECONDS, RATE, 1));
}

/* Each threshold has a screen with another band. */
static void at_every_threshold_and_sample_rate(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    const struct {
        double threshold;
        int rate_hz;
    } cases[] = {{4.5, 512}, {5.5, 4096}, {6, 2048}, {8, 1024}};
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++) {
        options.snr_threshold = cases[i].threshold;
        options.sample_rate_hz = cases[i].rate_hz;
        assert_agrees(&options,
                      block_with_signals(cases[i].rate_hz, 2 + i, 2.5 * cases[i].threshold));
    }
}

static void on_signals_up_to_snr_1000(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    const bank templates = make_bank(24);
    assert_agrees(&options, block_with_signals(RATE, 6, 30));
    compare(&options, &templates, block_with_signals(RATE, 7, 150));
    compare(&options, &templates, block_with_signals(RATE, 8, 1000));
}

/* The faint triggers in its sidelobes have chi-squared bands that ring with it. */
static void just_after_a_loud_signal(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    for (int snr = 150; snr <= 600; snr *= 2) {
        test_block *block = test_block_create(SECONDS, RATE, 19);
        test_block_add_glitch(block, 60, 0.002, snr, 2);
        test_block_add_signal(block, centres[3], 24, snr, 12);
        block->block.first = 15 * RATE;
        const bank templates = make_bank(24);
        compare(&options, &templates, block);
    }
}

static void on_glitches_in_and_above_the_screens_band(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    const struct {
        double threshold, f_hz, width_s, snr;
    } cases[] = {{4.5, 40, 0.1, 25},    {6, 100, 0.003, 30}, {6, 300, 0.001, 25},
                 {5.5, 800, 0.002, 80}, {6, 700, 0.002, 60}, {4.5, 1000, 0.01, 300}};
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++) {
        options.snr_threshold = cases[i].threshold;
        test_block *block = block_with_signals(RATE, 20 + i, 14);
        test_block_add_glitch(block, cases[i].f_hz, cases[i].width_s, cases[i].snr, 2);
        assert_agrees(&options, block);
    }
}

/* Every sample of every template is above the threshold for seconds on end. */
static void on_a_glitch_that_rings_the_whole_bank(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    const bank templates = make_bank(24);
    test_block *block = test_block_create(SECONDS, RATE, 10);
    test_block_add_glitch(block, 60, 0.002, 250, 5);
    assert_true(compare(&options, &templates, block).direct_template_blocks > 0);
}

static void beside_starts_gaps_gates_and_block_edges(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    for (int threshold = 4; threshold <= 6; threshold += 2) {
        options.snr_threshold = threshold;
        test_block *block = block_with_signals(RATE, 11, 18);
        test_block_cut(block, 0, 5);
        test_block_cut(block, 17.5, 17.8);
        test_block_cut(block, 22, 28);
        test_block_cut(block, 40.7, 41);
        block->block.first = (size_t)(7.3 * RATE);
        block->block.end = (size_t)(51.7 * RATE) + 2;
        assert_agrees(&options, block);
    }
}

static void with_strong_lines(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    test_block *block = test_block_create(SECONDS, RATE, 12);
    for (size_t k = 0; k < block->psd.count; k++)
        block->psd.values[k] *= fmod((double)k * block->psd.df_hz, 30) < 0.7 ? 1e6 : 1;
    test_block_add_signal(block, centres[2], 24, 11, 30);
    assert_agrees(&options, block);
}

static void from_10_hz(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    options.f_low_hz = 10;
    test_block *block = test_block_create(SECONDS, RATE, 13);
    for (size_t k = 1; k < block->psd.count; k++) /* as sensitive at 10 Hz as at 100 */
        block->psd.values[k] = 1e-47 * (1 + pow(12 / ((double)k * block->psd.df_hz), 4));
    options.snr_threshold = 4;
    assert_agrees(&options, block);
}

static void with_cut_offs_of_their_own(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    options.snr_threshold = 4;
    bank templates = make_bank(24);
    for (size_t i = 0; i < COUNT; i++) {
        templates.items[i].f_lower_hz = 24 + (double)(i % 7);
        if (i / CLUMP == 3)
            templates.items[i].model = CHIRP_MODEL_TAYLORF2; /* ends at about 220 Hz */
    }
    assert_true(
        compare(&options, &templates, test_block_create(SECONDS, RATE, 14)).direct_template_blocks <
        COUNT / 2);
}

static void workers_and_batch_sizes_change_nothing(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    bank templates = make_bank(24);
    templates.items[0].model = CHIRP_MODEL_TAYLORT3;
    test_block *block = block_with_signals(RATE, 15, 14);
    const int threads = omp_get_max_threads();
    for (options.kind = CHIRP_ENGINE_FAST; options.kind <= CHIRP_ENGINE_DIRECT; options.kind++) {
        chirp_engine_options many = options;
        many.devices.gpu_count *= 2;
        many.device_memory_max = 24 << 20;
        omp_set_num_threads(1);
        chirp_triggers one = test_filter(&options, templates.items, COUNT, &block->block);
        omp_set_num_threads(3);
        chirp_triggers several = test_filter(&many, templates.items, COUNT, &block->block);
        assert_true(one.count > COUNT);
        assert_int_equal(several.count, one.count);
        assert_memory_equal(several.items, one.items, one.count * sizeof *one.items);
        chirp_triggers_free(&one);
        chirp_triggers_free(&several);
    }
    omp_set_num_threads(threads);
    test_block_free(block);
}

/* The template's trigger within a cluster window of `want`. */
static chirp_trigger counterpart(const chirp_triggers *list, const chirp_trigger *want)
{
    for (const chirp_trigger *got = list->items; got < list->items + list->count; got++)
        if (got->template_id == want->template_id &&
            labs((long)got->sample - (long)want->sample) <= RATE)
            return *got;
    return (chirp_trigger){0};
}

/* The two screens cut hits differently, so of two peaks that tie, each may choose another. */
static void the_gpu_agrees_with_the_cpu(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    const bank templates = make_bank(24);
    test_block *block = block_with_signals(RATE, 18, 14);
    test_block_cut(block, 0, 5);
    chirp_triggers gpu = test_filter(&options, templates.items, COUNT, &block->block);
    options.devices.gpu_count = 0;
    chirp_triggers cpu = test_filter(&options, templates.items, COUNT, &block->block);
    size_t same = 0, ties = 0;
    for (const chirp_trigger *want = cpu.items; want < cpu.items + cpu.count; want++) {
        if (want->snr < 4.6)
            continue;
        const chirp_trigger got = counterpart(&gpu, want);
        const int is_same = got.sample == want->sample;
        assert_near(got.snr, want->snr, is_same ? 1e-3 : 0.1);
        same += is_same, ties += !is_same;
    }
    assert_true(same > COUNT && ties <= same / 50);
    chirp_triggers_free(&gpu);
    chirp_triggers_free(&cpu);
    test_block_free(block);
}

static void too_little_memory_is_named(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    const bank templates = make_bank(24);
    test_block *block = test_block_create(SECONDS, RATE, 16);
    for (options.device_memory_max = 1 << 10; options.device_memory_max < 5 << 20;
         options.device_memory_max *= 4) {
        chirp_error err;
        chirp_engine *engine;
        chirp_triggers triggers = {0};
        assert_ok(chirp_engine_create(&options, templates.items, COUNT, &engine, &err), err);
        assert_int_equal(chirp_engine_filter(engine, &block->block, &triggers, &err),
                         CHIRP_ERR_MEMORY);
        assert_non_null(strstr(err.message, "too little memory"));
        chirp_engine_free(engine);
        chirp_triggers_free(&triggers);
    }
    test_block_free(block);
}

/* After the first block has put the bank there, the strain and its noise tables go up, and little
 * but triggers comes down. */
static void only_strain_and_triggers_cross_the_bus(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    const bank templates = make_bank(24);
    test_block *block = test_block_create(SECONDS, RATE, 17);
    for (options.kind = CHIRP_ENGINE_FAST; options.kind <= CHIRP_ENGINE_DIRECT; options.kind++) {
        chirp_error err;
        chirp_engine *engine;
        chirp_triggers triggers = {0};
        chirp_profile profile;
        assert_ok(chirp_engine_create(&options, templates.items, COUNT, &engine, &err), err);
        for (int i = 0; i < 2; i++) {
            assert_ok(chirp_engine_filter(engine, &block->block, &triggers, &err), err);
            profile = chirp_engine_profile(engine, (chirp_profile_options){0});
        }
        const size_t tables = 12 * block->psd.count + CHIRP_INTERVALS * sizeof(chirp_interval);
        assert_in_range(profile.bytes_up - block->block.length * sizeof(float), 0, tables + 1024);
        assert_true(profile.bytes_down < triggers.count * sizeof(chirp_trigger) + 256);
        chirp_engine_free(engine);
        chirp_triggers_free(&triggers);
    }
    test_block_free(block);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(on_noise),
        ON_BOTH(with_templates_longer_than_the_block),
        ON_BOTH(with_templates_cut_for_early_warning),
        ON_BOTH(at_every_threshold_and_sample_rate),
        ON_BOTH(on_signals_up_to_snr_1000),
        ON_BOTH(just_after_a_loud_signal),
        ON_BOTH(on_glitches_in_and_above_the_screens_band),
        ON_BOTH(on_a_glitch_that_rings_the_whole_bank),
        ON_BOTH(beside_starts_gaps_gates_and_block_edges),
        ON_BOTH(with_strong_lines),
        ON_BOTH(from_10_hz),
        ON_BOTH(with_cut_offs_of_their_own),
        ON_BOTH(workers_and_batch_sizes_change_nothing),
        ON_GPU(the_gpu_agrees_with_the_cpu),
        ON_BOTH(too_little_memory_is_named),
        ON_GPU(only_strain_and_triggers_cross_the_bus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
