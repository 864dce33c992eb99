/* Bins are made in short runs. Within one, the formula is fixed and the powers of the frequency
 * are series about its first bin, so the loop vectorises. */
#include "sim/bins.h"

enum { RUNS_AN_E_FOLD = 32, TERMS = 8 }; /* the first term left out is under 1e-13 */

typedef struct {
    chirp_freq start;
    double df_hz, delay_s;
    int count;
    fftw_complex *bins;
} run;

/* (1 + x)^power, by the binomial series. */
CHIRP_HD double near_one(double x, double power)
{
    double sum = 1;
#pragma GCC unroll 8
    for (int n = TERMS; n > 0; n--)
        sum = 1 + sum * x * ((power - n + 1) / n);
    return sum;
}

CHIRP_HD double log_near_one(double x)
{
    double sum = 0;
#pragma GCC unroll 8
    for (int n = TERMS; n > 0; n--)
        sum = x * (1.0 / n - sum);
    return sum;
}

CHIRP_HD void fill_in(const chirp_wave *wave, int region, run r)
{
    const double step = r.df_hz / r.start.f;
    const double scale = wave->amplitude / (r.start.f * sqrt(r.start.cbrt));
#pragma omp simd
    for (int i = 0; i < r.count; i++) {
        const double x = i * step, f_hz = r.start.f + i * r.df_hz;
        const double root = r.start.cbrt * near_one(x, 1.0 / 3);
        const double inverse = r.start.inverse_cbrt * near_one(x, -1.0 / 3);
        const double log_f = r.start.log + log_near_one(x);
        const double size = scale * near_one(x, -7.0 / 6) *
                            chirp_wave_relative_amplitude_in(
                                wave, region, (chirp_freq){f_hz, root, inverse, log_f});
        const double cycles =
            chirp_wave_cycles_in(wave, region, (chirp_freq){f_hz, root, inverse, log_f});
        const chirp_complex turn = chirp_turn(-cycles - f_hz * r.delay_s);
        r.bins[i][0] = size * turn.re;
        r.bins[i][1] = size * turn.im;
    }
}

CHIRP_VECTORISED static void fill_run(chirp_wave wave, int region, run r)
{
#pragma GCC unroll 6
    for (int constant = 0; constant < CHIRP_WAVE_REGIONS; constant++)
        if (constant == region)
            fill_in(&wave, constant, r);
}

void chirp_bins_fill(const chirp_wave *wave, double df_hz, double delay_s, size_t first, size_t end,
                     fftw_complex *bins)
{
    for (size_t k = first; k < end;) {
        const chirp_freq start = chirp_freq_at((double)k * df_hz);
        const int region = chirp_wave_region(wave, start.f);
        const double in_region = ceil(chirp_wave_region_end_hz(wave, region) / df_hz) - (double)k;
        const size_t most = CHIRP_MIN(1 + k / RUNS_AN_E_FOLD, end - k);
        const int count = (int)fmax(1, fmin(in_region, (double)most));
        fill_run(*wave, region, (run){start, df_hz, delay_s, count, bins + k});
        k += count;
    }
}
