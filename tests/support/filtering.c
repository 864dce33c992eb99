#include "support/filtering.h"

#include "chirp/sim.h"
#include "dsp/fft.h"

#include <stdlib.h>

chirp_engine_options test_engine_options(void **state, chirp_engine_kind kind)
{
    chirp_engine_options options = {.kind = kind,
                                    .sample_rate_hz = 2048,
                                    .f_low_hz = 24,
                                    .snr_threshold = 4.5,
                                    .cluster_window_s = 1,
                                    .chisq_bins = 16};
    chirp_error err;
    if (chirp_devices_parse(*state, &options.devices, &err) != CHIRP_OK)
        skip();
    return options;
}

test_block *test_block_create(int seconds, int rate_hz, uint64_t seed)
{
    const size_t length = (size_t)seconds * rate_hz;
    test_block *b = calloc(1, sizeof *b);
    chirp_error err;
    b->rate_hz = rate_hz;
    b->samples = calloc(length, sizeof *b->samples);
    b->coverage = calloc(length / CHIRP_CELL, sizeof *b->coverage);
    for (size_t cell = 0; cell < length / CHIRP_CELL; cell++)
        b->coverage[cell] = 1;
    if (seed)
        chirp_gaussian_fill(seed, 0, 0, length, b->samples);
    b->block = (chirp_block){b->samples, length, &b->psd, b->coverage, 0, length, 0};
    assert_ok(chirp_psd_design(rate_hz / 2.0, &b->psd, &err), err);
    return b;
}

void test_block_free(test_block *block)
{
    chirp_psd_free(&block->psd);
    free(block->samples);
    free(block->coverage);
    free(block);
}

void test_block_whiten(test_block *block, double *strain, double f_low_hz)
{
    const size_t length = block->block.length;
    fftw_complex *spectrum = fftw_alloc_complex(length / 2 + 1);
    chirp_fft_r2c(length, strain, spectrum);
    for (size_t k = 0; k <= length / 2; k++) {
        const double f_hz = (double)k * block->rate_hz / (double)length;
        const double psd = f_hz >= f_low_hz ? chirp_psd_at(&block->psd, f_hz) : INFINITY;
        spectrum[k][0] *= sqrt(2 / (block->rate_hz * psd)) / (double)length;
        spectrum[k][1] *= sqrt(2 / (block->rate_hz * psd)) / (double)length;
    }
    chirp_fft_c2r(length, spectrum, strain);
    for (size_t i = 0; i < length; i++)
        block->samples[i] = (float)strain[i];
    fftw_free(spectrum);
}

/* In whitened noise, a signal's SNR is the root of the sum of its squares. */
static void add_at_snr(test_block *block, const double *signal, double snr)
{
    double squares = 0;
    for (size_t i = 0; i < block->block.length; i++)
        squares += signal[i] * signal[i];
    for (size_t i = 0; i < block->block.length; i++)
        block->samples[i] += (float)(signal[i] * snr / sqrt(squares));
}

void test_block_add_signal(test_block *block, chirp_template binary, double f_low_hz, double snr,
                           double time_s)
{
    const size_t length = block->block.length, bins = length / 2 + 1;
    double *f_hz = calloc(3 * bins, sizeof *f_hz), *amplitude = f_hz + bins,
           *phase = amplitude + bins;
    for (size_t k = 0; k < bins; k++)
        f_hz[k] = fmax((double)k * block->rate_hz / (double)length, 1);
    chirp_template_spectrum(&binary, f_hz, bins, amplitude, phase);
    fftw_complex *spectrum = fftw_alloc_complex(bins);
    const double f_end_hz = chirp_template_f_end_hz(&binary);
    for (size_t k = 0; k < bins; k++) {
        const int in_band = f_hz[k] >= f_low_hz && f_hz[k] <= f_end_hz && k + 1 < bins;
        const double size = in_band ? amplitude[k] / sqrt(chirp_psd_at(&block->psd, f_hz[k])) : 0;
        spectrum[k][0] = size * cos(phase[k] - 2 * CHIRP_PI * f_hz[k] * time_s);
        spectrum[k][1] = size * sin(phase[k] - 2 * CHIRP_PI * f_hz[k] * time_s);
    }
    double *signal = fftw_alloc_real(length);
    chirp_fft_c2r(length, spectrum, signal);
    add_at_snr(block, signal, snr);
    fftw_free(signal);
    fftw_free(spectrum);
    free(f_hz);
}

void test_block_add_glitch(test_block *block, double f_hz, double width_s, double snr,
                           double time_s)
{
    double *signal = calloc(block->block.length, sizeof *signal);
    for (size_t i = 0; i < block->block.length; i++) {
        const double t = (double)i / block->rate_hz - time_s;
        if (fabs(t) < 6 * width_s)
            signal[i] = exp(-pow(t / width_s, 2) / 2) * cos(2 * CHIRP_PI * f_hz * t);
    }
    add_at_snr(block, signal, snr);
    free(signal);
}

void test_block_cut(test_block *block, double start_s, double end_s)
{
    const double taper_s = 0.125;
    const double cells_a_second = (double)block->rate_hz / CHIRP_CELL;
    const size_t end = (size_t)fmin((end_s + taper_s) * cells_a_second + 1,
                                    (double)block->block.length / CHIRP_CELL);
    for (size_t cell = (size_t)(fmax(start_s - taper_s, 0) * cells_a_second); cell < end; cell++) {
        double squares = 0;
        for (size_t i = cell * CHIRP_CELL; i < (cell + 1) * CHIRP_CELL; i++) {
            const double t = (double)i / block->rate_hz;
            const double rise = fmin(fmax(fmax(start_s - t, t - end_s), 0) / taper_s, 1);
            const double window = rise < 1 ? pow(sin(CHIRP_PI / 2 * rise), 2) : 1;
            block->samples[i] *= (float)window;
            squares += window * window;
        }
        block->coverage[cell] *= (float)(squares / CHIRP_CELL);
    }
}

chirp_triggers test_filter(const chirp_engine_options *options, const chirp_template *templates,
                           size_t count, const chirp_block *block)
{
    chirp_error err;
    chirp_engine *engine;
    chirp_triggers triggers = {0};
    assert_ok(chirp_engine_create(options, templates, count, &engine, &err), err);
    assert_ok(chirp_engine_filter(engine, block, &triggers, &err), err);
    assert_ok(chirp_triggers_sort(&triggers, &err), err);
    chirp_engine_free(engine);
    return triggers;
}

chirp_triggers test_snr_series(const chirp_engine_options *options, const chirp_template *tmpl,
                               const chirp_block *block, int stride)
{
    chirp_error err;
    chirp_engine *engine;
    chirp_triggers series = {0};
    assert_ok(chirp_engine_create(options, tmpl, 1, &engine, &err), err);
    assert_ok(chirp_engine_series(engine, block, 0, stride, &series, &err), err);
    chirp_engine_free(engine);
    return series;
}

chirp_trigger test_loudest(const chirp_triggers *triggers)
{
    chirp_trigger loudest = {0};
    assert_true(triggers->count > 0);
    for (size_t i = 0; i < triggers->count; i++)
        if (triggers->items[i].snr > loudest.snr)
            loudest = triggers->items[i];
    return loudest;
}
