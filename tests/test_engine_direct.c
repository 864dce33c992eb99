/* The direct engine on signals and noise whose answers are known. */
#include "support/filtering.h"

#include "dsp/fft.h"
#include "waveform/taylort3.h"
#include "waveform/wave.h"

#include <stdlib.h>
#include <string.h>

static const chirp_template light = {1.4, 1.4, 0, 0, 0, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_35PN};
static const chirp_template mixed[] = {
    {4, 3, 0, 0, 0, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_2PN},
    {4, 3, 0, 0, 0, CHIRP_MODEL_TAYLORT3, CHIRP_ORDER_2PN},
    {9, 1.4, 0.7, 0.02, 30, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
    {40, 25, -0.5, 0.9, 0, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
};

static double mean_power(chirp_engine_options options, const chirp_template *tmpl,
                         chirp_block block, size_t first, size_t end)
{
    options.chisq_bins = 0;
    block.first = first;
    block.end = end;
    chirp_triggers series = test_snr_series(&options, tmpl, &block, 16);
    double mean = 0;
    for (size_t i = 0; i < series.count; i++)
        mean += pow(series.items[i].snr, 2) / (double)series.count;
    chirp_triggers_free(&series);
    return mean;
}

static void noise_has_mean_power_2_and_reduced_chisq_1(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    test_block *noise = test_block_create(320, 2048, 1);
    for (size_t i = 0; i < CHIRP_COUNT(mixed); i++) {
        assert_near(mean_power(options, &mixed[i], noise->block, 0, noise->block.length), 2, 0.04);
        chirp_triggers series = test_snr_series(&options, &mixed[i], &noise->block, 400);
        double sum = 0;
        for (size_t j = 0; j < series.count; j++)
            sum += chirp_trigger_reduced_chisq(&series.items[j]);
        assert_near(sum / (double)series.count, 1, 0.02);
        chirp_triggers_free(&series);
    }
    test_block_free(noise);
}

/* A few samples are summed band by band, and many come from an inverse FFT. */
static void a_short_series_is_part_of_a_long_one(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    options.chisq_bins = 0;
    test_block *noise = test_block_create(192, 2048, 2);
    test_block_cut(noise, 140, 141);
    for (size_t i = 0; i < CHIRP_COUNT(mixed); i++) {
        chirp_block block = noise->block;
        block.first = 300001, block.end = 310001;
        chirp_triggers all = test_snr_series(&options, &mixed[i], &block, 1);
        block.end = block.first + (i % 2 ? 512 : 7);
        chirp_triggers few = test_snr_series(&options, &mixed[i], &block, 1);
        assert_int_equal(few.count, block.end - block.first);
        for (size_t j = 0; j < few.count; j++) {
            const chirp_trigger got = few.items[j], want = all.items[j];
            assert_int_equal(got.sample, want.sample);
            assert_near(got.snr * cos((double)got.phase_rad - want.phase_rad), want.snr, 5e-4);
            assert_near(got.snr * sin((double)got.phase_rad - want.phase_rad), 0, 5e-4);
        }
        chirp_triggers_free(&all);
        chirp_triggers_free(&few);
    }
    test_block_free(noise);
}

/* With a stride of 2 the series comes from an inverse FFT. */
static void a_sample_gets_its_chisq_afterwards(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    test_block *noise = test_block_create(192, 2048, 2);
    chirp_engine *engine;
    chirp_error err;
    chirp_triggers all = {0}, one = {0};
    assert_int_equal(chirp_engine_create(&options, mixed, CHIRP_COUNT(mixed), &engine, &err),
                     CHIRP_OK);
    for (size_t i = 0; i < 2 * CHIRP_COUNT(mixed); i++) {
        chirp_samples samples = {300001, 300041, 1 + (int)(i % 2), true};
        assert_int_equal(chirp_engine_load(engine, &noise->block, &err), CHIRP_OK);
        assert_int_equal(chirp_engine_chisq(engine, 0, &one, &err), CHIRP_ERR_CONFIG);
        assert_int_equal(chirp_engine_sample(engine, i / 2, samples, &all, &err), CHIRP_OK);
        samples.with_chisq = false;
        assert_int_equal(chirp_engine_sample(engine, i / 2, samples, &one, &err), CHIRP_OK);
        for (size_t j = 0; j < all.count; j += 13) {
            assert_int_equal(chirp_engine_chisq(engine, j, &one, &err), CHIRP_OK);
            assert_true(one.count == 1 && one.items->chisq > 0);
            assert_memory_equal(one.items, &all.items[j], sizeof *one.items);
        }
        assert_int_equal(chirp_engine_chisq(engine, all.count, &one, &err), CHIRP_ERR_CONFIG);
    }
    chirp_triggers_free(&all);
    chirp_triggers_free(&one);
    chirp_engine_free(engine);
    test_block_free(noise);
}

/* TaylorT3 is left out: test signals are made in the frequency domain. */
static void a_clean_signal_gives_its_snr_and_time(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    for (size_t i = 0; i < CHIRP_COUNT(mixed); i++) {
        if (mixed[i].model == CHIRP_MODEL_TAYLORT3)
            continue;
        test_block *block = test_block_create(64, 2048, 0);
        test_block_add_signal(block, mixed[i], fmax(24, mixed[i].f_lower_hz), 20, 50.25);
        chirp_triggers triggers = test_filter(&options, &mixed[i], 1, &block->block);
        assert_int_equal(triggers.count, 1);
        assert_int_equal(triggers.items[0].sample, 50.25 * 2048);
        assert_near(triggers.items[0].snr, 20, 0.005);
        assert_near(triggers.items[0].phase_rad, 0, 1e-3);
        assert_near(triggers.items[0].chisq, 0, 0.05);
        chirp_triggers_free(&triggers);
        test_block_free(block);
    }
}

/* The signal is summed sample by sample here, and whitened by a transform of the test's own. */
static void a_taylort3_signal_gives_its_snr_time_and_norm(void **state)
{
    enum { RATE = 2048, LENGTH = 64 * RATE, MERGER = 50 * RATE + 77 };
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    test_block *block = test_block_create(LENGTH / RATE, RATE, 0);
    chirp_t3 t3;
    chirp_wave wave;
    chirp_t3_init(&mixed[1], 24, RATE / 2.0, &t3);
    chirp_wave_init(&mixed[1], &wave);
    double *strain = fftw_alloc_real(LENGTH), squares = 0;
    for (int i = 0; i < LENGTH; i++)
        strain[i] = wave.amplitude * chirp_t3_sample(&t3, (double)(MERGER - i) / RATE) / 400;
    test_block_whiten(block, strain, 24);
    for (int i = 0; i < LENGTH; i++)
        squares += block->samples[i] * block->samples[i];
    chirp_triggers triggers = test_filter(&options, &mixed[1], 1, &block->block);
    const chirp_trigger got = test_loudest(&triggers);
    assert_int_equal(got.sample, MERGER);
    assert_near(got.snr / sqrt(squares), 1, 0.002);
    assert_near(got.phase_rad, 0, 0.002);
    assert_near(sqrtf(got.sigmasq) / got.snr, 400, 0.4); /* Mpc */
    assert_near(got.chisq, 0, 0.05);
    chirp_triggers_free(&triggers);
    fftw_free(strain);
    test_block_free(block);
}

static void a_trigger_is_the_largest_sample_in_its_window(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    options.snr_threshold = 2.5;
    options.cluster_window_s = 0.13;
    options.chisq_bins = 0;
    const size_t window = 266;
    test_block *noise = test_block_create(96, 2048, 3);
    chirp_triggers series = test_snr_series(&options, &mixed[3], &noise->block, 1);
    noise->block.first = 1001;
    noise->block.end -= 1001;
    chirp_triggers triggers = test_filter(&options, &mixed[3], 1, &noise->block);
    size_t found = 0;
    for (size_t i = noise->block.first; i < noise->block.end; i++) {
        int largest = series.items[i].snr > 2.5;
        for (size_t j = i - window; largest && j <= i + window; j++)
            largest = series.items[j].snr <= series.items[i].snr;
        if (largest) {
            assert_true(found < triggers.count);
            assert_int_equal(triggers.items[found++].sample, i);
        }
    }
    assert_true(found > 100 && found == triggers.count);
    chirp_triggers_free(&series);
    chirp_triggers_free(&triggers);
    test_block_free(noise);
}

/* The template lasts 99 s from 24 Hz, and there are 14 s of data before its merger, with a gate. */
static void a_template_longer_than_the_data_is_normed_by_what_is_there(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    test_block *block = test_block_create(128, 2048, 0);
    test_block_add_signal(block, light, 24, 30, 114);
    chirp_triggers whole = test_filter(&options, &light, 1, &block->block);
    test_block_cut(block, 0, 100);
    test_block_cut(block, 112.8, 113.1);
    double squares = 0;
    for (size_t i = 0; i < block->block.length; i++)
        squares += block->samples[i] * block->samples[i];
    chirp_triggers part = test_filter(&options, &light, 1, &block->block);
    const chirp_trigger got = test_loudest(&part);
    assert_int_equal(got.sample, 114 * 2048);
    assert_true(squares < 0.75 * 30 * 30);
    assert_near(got.snr / sqrt(squares), 1, 0.025);
    assert_near(got.sigmasq / test_loudest(&whole).sigmasq, squares / (30 * 30), 0.01);
    assert_true(chirp_trigger_reduced_chisq(&got) < 0.2);
    chirp_triggers_free(&whole);
    chirp_triggers_free(&part);
    test_block_free(block);
}

static void noise_after_a_start_keeps_its_mean_power(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    enum { STARTS = 12, RATE = 2048 };
    double mean = 0;
    for (int seed = 1; seed <= STARTS; seed++) {
        test_block *noise = test_block_create(128, RATE, seed);
        test_block_cut(noise, 0, 110);

        assert_near(mean_power(options, &light, noise->block, 105 * RATE, 110 * RATE), 0, 0);
        mean += mean_power(options, &light, noise->block, 111 * RATE, 127 * RATE) / STARTS;

        test_block_free(noise);
    }
    assert_near(mean, 2, 0.04);
}

/* Seconds from the start of the strain until the template has an SNR. */
static double silent_s(chirp_engine_options options, chirp_template tmpl, const chirp_block *block)
{
    options.chisq_bins = 0;
    chirp_triggers series = test_snr_series(&options, &tmpl, block, CHIRP_CELL);
    size_t silent = 0;
    while (silent < series.count && series.items[silent].snr == 0)
        silent++;
    chirp_triggers_free(&series);
    return (double)silent * CHIRP_CELL / options.sample_rate_hz;
}

/* The template lasts 40 minutes, and half of its power lies before the block. */
static void the_least_share_is_of_the_whole_template(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    test_block *noise = test_block_create(160, 2048, 9);
    test_block_cut(noise, 0, 126);
    noise->block.first = (size_t)126 * 2048;
    noise->block.history_s = 76;
    chirp_template tmpl = {0.2, 0.2, 0, 0, 0, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_2PN};
    const double want_s = silent_s(options, tmpl, &noise->block);
    assert_true(want_s > 2 && want_s < 30);
    tmpl.model = CHIRP_MODEL_TAYLORT3;
    assert_near(silent_s(options, tmpl, &noise->block) / want_s, 1, 0.1);
    test_block_free(noise);
}

/* A short template's power spreads further in time than its track does. */
static void noise_beside_a_gate_is_not_made_louder(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    options.chisq_bins = 0;
    enum { GATES = 320, STRIDE = 32, PERIOD = 2 * 2048 / STRIDE };
    const chirp_template heavy[] = {
        mixed[3],
        {100, 100, -0.9, -0.9, 0, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
        {60, 2, -0.9, 0, 0, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
        {50, 40, 0, 0, 0, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_2PN}};
    test_block *noise = test_block_create(2 * GATES, 2048, 8);
    for (int gate = 0; gate < GATES; gate++)
        test_block_cut(noise, 2 * gate + 0.5, 2 * gate + 1.01);
    for (size_t i = 0; i < CHIRP_COUNT(heavy); i++) {
        chirp_triggers series = test_snr_series(&options, &heavy[i], &noise->block, STRIDE);
        for (int place = 0; place < PERIOD; place++) {
            double mean = 0;
            for (int gate = 0; gate < GATES; gate++)
                mean += pow(series.items[gate * PERIOD + place].snr, 2) / GATES;
            assert_true(mean < 2.5); /* 4.5 standard errors */
        }
        chirp_triggers_free(&series);
    }
    test_block_free(noise);
}

static void a_template_with_few_bins_gets_fewer_bands(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    options.snr_threshold = 0.1;
    const chirp_template heavy[] = {{80, 80, 0, 0, 0, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_2PN},
                                    {99, 99, 0, 0, 0, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_2PN}};
    test_block *noise = test_block_create(8, 2048, 4);
    chirp_triggers triggers = test_filter(&options, heavy, 2, &noise->block);
    assert_true(triggers.count > 0);
    for (size_t i = 0; i < triggers.count; i++) {
        assert_int_equal(triggers.items[i].template_id, 0); /* the other ends at 22 Hz */
        assert_in_range(triggers.items[i].chisq_bins, 2, 15);
        assert_true(isfinite(triggers.items[i].chisq));
    }
    chirp_triggers_free(&triggers);
    test_block_free(noise);
}

static void assert_same_triggers(const chirp_triggers *got, const chirp_triggers *want,
                                 double within)
{
    assert_true(want->count > 20);
    assert_int_equal(got->count, want->count);
    for (size_t i = 0; i < got->count; i++) {
        assert_int_equal(got->items[i].template_id, want->items[i].template_id);
        assert_int_equal(got->items[i].sample, want->items[i].sample);
        assert_near(got->items[i].snr, want->items[i].snr, within);
        assert_near(got->items[i].sigmasq / want->items[i].sigmasq, 1, within);
        assert_near(got->items[i].chisq / want->items[i].chisq, 1, 30 * within);
    }
}

static void nothing_is_left_over_from_another_block(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    options.snr_threshold = 3.8;
    test_block *before = test_block_create(80, 2048, 5), *after = test_block_create(64, 2048, 6);
    test_block_cut(before, 10, 20);
    for (size_t k = 0; k < before->psd.count; k++)
        before->psd.values[k] *= 1 + (double)k / 100;
    chirp_error err;
    chirp_engine *engine;
    chirp_triggers again = {0},
                   fresh = test_filter(&options, mixed, CHIRP_COUNT(mixed), &after->block);
    assert_ok(chirp_engine_create(&options, mixed, CHIRP_COUNT(mixed), &engine, &err), err);
    assert_ok(chirp_engine_filter(engine, &before->block, &again, &err), err);
    assert_ok(chirp_engine_filter(engine, &after->block, &again, &err), err);
    assert_ok(chirp_triggers_sort(&again, &err), err);
    assert_same_triggers(&again, &fresh, 0);
    chirp_engine_free(engine);
    chirp_triggers_free(&again);
    chirp_triggers_free(&fresh);
    test_block_free(before);
    test_block_free(after);
}

static void the_gpu_agrees_with_the_cpu(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    options.snr_threshold = 3.8;
    test_block *block = test_block_create(80, 2048, 7);
    test_block_add_signal(block, mixed[0], 24, 25, 60);
    test_block_cut(block, 0, 20);
    chirp_triggers gpu = test_filter(&options, mixed, CHIRP_COUNT(mixed), &block->block);
    options.devices.gpu_count = 0;
    chirp_triggers cpu = test_filter(&options, mixed, CHIRP_COUNT(mixed), &block->block);
    assert_same_triggers(&gpu, &cpu, 1e-3);
    chirp_triggers_free(&gpu);
    chirp_triggers_free(&cpu);
    test_block_free(block);
}

static void bad_options_and_blocks_are_refused(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    test_block *block = test_block_create(8, 2048, 0);
    chirp_error err;
    chirp_engine *engine;
    chirp_triggers triggers = {0};
    assert_ok(chirp_engine_create(&options, &light, 1, &engine, &err), err);
    block->psd.values[lround(60 / block->psd.df_hz)] = 0;
    assert_int_equal(chirp_engine_filter(engine, &block->block, &triggers, &err), CHIRP_ERR_INPUT);
    assert_non_null(strstr(err.message, "0 at 60 Hz"));
    block->block.length -= 1;
    assert_int_equal(chirp_engine_filter(engine, &block->block, &triggers, &err), CHIRP_ERR_CONFIG);
    chirp_engine_free(engine);
    options.sample_rate_hz = 3000;
    assert_int_equal(chirp_engine_create(&options, &light, 1, &engine, &err), CHIRP_ERR_CONFIG);
    assert_int_equal(chirp_devices_parse("63", &options.devices, &err), CHIRP_ERR_CONFIG);
    assert_non_null(strstr(err.message, "GPU 63 is not there"));
    assert_int_equal(chirp_devices_parse("gpu", &options.devices, &err), CHIRP_ERR_CONFIG);
    test_block_free(block);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_BOTH(noise_has_mean_power_2_and_reduced_chisq_1),
        ON_BOTH(a_short_series_is_part_of_a_long_one),
        ON_BOTH(a_sample_gets_its_chisq_afterwards),
        ON_BOTH(a_clean_signal_gives_its_snr_and_time),
        ON_BOTH(a_taylort3_signal_gives_its_snr_time_and_norm),
        ON_BOTH(a_trigger_is_the_largest_sample_in_its_window),
        ON_BOTH(a_template_longer_than_the_data_is_normed_by_what_is_there),
        ON_BOTH(noise_after_a_start_keeps_its_mean_power),
        ON_BOTH(the_least_share_is_of_the_whole_template),
        ON_BOTH(noise_beside_a_gate_is_not_made_louder),
        ON_BOTH(a_template_with_few_bins_gets_fewer_bands),
        ON_BOTH(nothing_is_left_over_from_another_block),
        ON_GPU(the_gpu_agrees_with_the_cpu),
        ON_CPU(bad_options_and_blocks_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
