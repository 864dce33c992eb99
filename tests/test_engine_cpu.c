/* The CPU's own transforms against FFTW's, and the limits of its fixed-point screen. */
#include "support/filtering.h"

#include "chirp/sim.h"
#include "dsp/fft.h"
#include "engine/cpu/fixed.h"
#include "engine/cpu/memory.h"
#include "engine/cpu/transform.h"
#include "engine/profile.h"

#include <stdlib.h>
#include <string.h>

enum { N = CHIRP_SCREEN_LENGTH };

static chirp_complex *gaussian_points(int count, uint64_t seed)
{
    chirp_complex *points = chirp_cpu_allocate(count * sizeof *points);
    assert_non_null(points);
    chirp_gaussian_fill(seed, 0, 0, 2 * (size_t)count, (float *)points);
    return points;
}

static void check_transform(chirp_cpu_transform **list, chirp_fft_kind kind, int n)
{
    chirp_complex *got = gaussian_points(n, 1), *want = gaussian_points(n, 2);
    if (kind == CHIRP_FFT_REAL)
        chirp_fftf_r2c(n, (float *)got, want);
    else
        chirp_fftf_inverse(n, got, want);
    const chirp_cpu_transform *transform = chirp_cpu_transform_for(list, kind, n);
    assert_non_null(transform);
    chirp_cpu_transform_run(transform, got, got);
    for (int k = 0; k < (kind == CHIRP_FFT_REAL ? n / 2 + 1 : n); k++) {
        const chirp_complex other = want[kind == CHIRP_FFT_FORWARD ? (n - k) % n : k];
        if (!(chirp_cpower(chirp_csub(got[k], other)) < 1e-10 * n))
            fail_msg("kind %d, %d points: bin %d differs", kind, n, k);
    }
    chirp_cpu_release(got);
    chirp_cpu_release(want);
}

static void long_transforms_are_fftws(void **state)
{
    (void)state;
    const int sizes[] = {2048, 4096, 6144, 10240, 16384, 3 << 15, 5 << 15, 1 << 18};
    chirp_cpu_transform *list = NULL;
    for (size_t i = 0; i < CHIRP_COUNT(sizes); i++)
        for (chirp_fft_kind kind = CHIRP_FFT_REAL; kind <= CHIRP_FFT_INVERSE; kind++)
            check_transform(&list, kind, sizes[i]);
    chirp_cpu_transforms_free(list);
}

static chirp_fixed_work work;

static void check_peaks(void)
{
    for (int column = 0; column < CHIRP_FIXED_COLUMNS; column++) {
        double most = 0;
        for (int n = column; n < N; n += CHIRP_FIXED_COLUMNS)
            most = fmax(most, work.re[n] * work.re[n] + work.im[n] * work.im[n]);
        assert_true(fabs(work.peaks[column] - most / CHIRP_FIXED_ONE) <= 1);
    }
}

/* The rms error in each part of z, which is the same with every instruction set. Frees `bins`. */
static double fixed_point_error(chirp_complex *bins, double filter_cycles)
{
    static chirp_fixed_block block;
    static chirp_fixed_bins filter;
    static chirp_fixed_work first;
    chirp_fixed_block_fill(&block, bins);
    for (int k = 0; k < N; k++) {
        const chirp_complex turn = chirp_turn(filter_cycles * k * k / N / N);
        filter.re[k] = (int16_t)(turn.re * 32760), filter.im[k] = (int16_t)(turn.im * 32760);
        bins[k] = chirp_cmul(
            bins[k], chirp_cscale(chirp_cmake(filter.re[k], filter.im[k]), 1.0f / CHIRP_FIXED_ONE));
    }
    chirp_fixed_invert *versions[CHIRP_FIXED_VERSIONS];
    for (int i = 0, count = chirp_fixed_versions(versions); i < count; i++) {
        memset(&work, 0, sizeof work);
        chirp_fixed_work_init(&work);
        versions[i](&block.bins, &filter, &work);
        if (i == 0)
            first = work;
        assert_memory_equal(&work, &first, sizeof work);
    }
    check_peaks();

    chirp_complex *want = gaussian_points(N, 1);
    chirp_fftf_inverse(N, bins, want);
    double squares = 0;
    for (int n = 0; n < N; n++)
        squares += chirp_cpower(
            chirp_csub(want[n], chirp_cscale(chirp_cmake(work.re[n], work.im[n]), block.unit)));
    chirp_cpu_release(want);
    chirp_cpu_release(bins);
    return sqrt(squares / (2 * N));
}

/* Noise whose z has a mean square of 2, with a spectrum that falls as an inspiral's does. */
static chirp_complex *noise_bins(void)
{
    chirp_complex *bins = gaussian_points(N, 3);
    for (int k = 0; k < N; k++)
        bins[k] = chirp_cscale(bins[k], sqrtf(expf((float)-k / 1024) / 1024));
    return bins;
}

static void rounding_in_noise_is_what_the_screen_assumes(void **state)
{
    (void)state;
    assert_true(fixed_point_error(noise_bins(), 100) < 0.0036);
}

/* A perfect match adds up every bin, and a line puts all its size into one. */
static void loud_signals_and_lines_do_not_overflow(void **state)
{
    (void)state;
    const float snr = 400;
    chirp_complex *signal = noise_bins(), *line = noise_bins();
    for (int k = 0; k < N; k++)
        signal[k] = chirp_cadd(signal[k],
                               chirp_cscale(chirp_turn(k * 0.25 - 100.0 * k * k / N / N), snr / N));
    assert_true(fixed_point_error(signal, 100) < 1e-4 * snr);
    line[777].re = 10;
    assert_true(fixed_point_error(line, 100) < 0.04);
}

static void silence_stays_silent(void **state)
{
    (void)state;
    chirp_complex *bins = noise_bins();
    memset(bins, 0, N * sizeof *bins);
    assert_true(fixed_point_error(bins, 100) == 0);
}

static size_t left_to_direct_path(const chirp_engine_options *options, const test_block *block)
{
    const chirp_template heavy = {
        .mass1 = 100, .mass2 = 100, .model = CHIRP_MODEL_IMRPHENOMD, .order = CHIRP_ORDER_35PN};
    const chirp_template bank[] = {heavy, heavy, heavy, heavy};
    chirp_error err;
    chirp_engine *engine;
    chirp_triggers triggers = {0};
    assert_ok(chirp_engine_create(options, bank, CHIRP_COUNT(bank), &engine, &err), err);
    assert_ok(chirp_engine_filter(engine, &block->block, &triggers, &err), err);
    const chirp_profile profile = chirp_engine_profile(engine, (chirp_profile_options){0});
    assert_int_equal(profile.fast_templates, CHIRP_COUNT(bank));
    chirp_triggers_free(&triggers);
    chirp_engine_free(engine);
    return profile.direct_templates;
}

/* Where a template has a sliver of its reference's power, rounding would swamp it. */
static void a_filter_of_too_much_gain_goes_to_the_direct_path(void **state)
{
    const chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    test_block *block = test_block_create(16, options.sample_rate_hz, 1);
    assert_int_equal(left_to_direct_path(&options, block), 0);
    for (size_t k = 0; (double)k * block->psd.df_hz < 150; k++)
        block->psd.values[k] *= 1e4;
    assert_int_equal(left_to_direct_path(&options, block), 4);
    test_block_free(block);
}

/* The memory is never touched, so it costs nothing, except under a sanitizer. */
static void all_engines_share_one_limit_on_memory(void **state)
{
    (void)state;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip();
#endif
    const size_t half = chirp_cpu_machine_bytes() / 2;
    void *first = chirp_cpu_allocate(half);
    if (!first)
        skip(); /* the kernel promises only what it has */
    assert_null(chirp_cpu_allocate(half));
    chirp_cpu_release(first);
    void *second = chirp_cpu_allocate(half);
    assert_non_null(second);
    chirp_cpu_release(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_transforms_are_fftws),
        cmocka_unit_test(rounding_in_noise_is_what_the_screen_assumes),
        cmocka_unit_test(loud_signals_and_lines_do_not_overflow),
        cmocka_unit_test(silence_stays_silent),
        ON_CPU(a_filter_of_too_much_gain_goes_to_the_direct_path),
        cmocka_unit_test(all_engines_share_one_limit_on_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
