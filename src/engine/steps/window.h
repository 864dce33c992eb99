/* One template's SNR over a few samples, with no inverse FFT. The spectrum is summed in narrow
 * bands, across each of which and the samples the phase turns by under 0.1 rad. */
#ifndef CHIRP_ENGINE_STEPS_WINDOW_H
#define CHIRP_ENGINE_STEPS_WINDOW_H

#include "engine/steps/coverage.h"
#include "engine/steps/moments.h"
#include "engine/steps/product.h"

CHIRP_HD int chirp_window_middle(const chirp_job *job)
{
    return job->first + (job->end - job->first) / 2;
}

/* Bins in a band. */
CHIRP_HD int chirp_window_width(const chirp_job *job)
{
    return CHIRP_MIN(job->length / 16 / CHIRP_MAX(job->end - job->first, 1), (int)CHIRP_CHUNK);
}

CHIRP_HD int chirp_window_bands(const chirp_job *job)
{
    return (job->length / 2 - 1) / chirp_window_width(job) + 1;
}

CHIRP_TEAM void chirp_add_moments(const chirp_job *job, const chirp_wave *wave, int region,
                                  int first, int end, int middle, chirp_moments *sums)
{
    const double cycles_a_bin = (double)chirp_window_middle(job) / job->length;
    chirp_moments more;
    CHIRP_SUM_MOMENTS(more, CHIRP_WARP_LANES, first, end, middle,
                      chirp_product(wave, region, job->freqs[k], job->data[k], k * cycles_a_bin));
    sums->plain = chirp_cadd(sums->plain, more.plain);
    sums->linear = chirp_cadd(sums->linear, more.linear);
    sums->square = chirp_cadd(sums->square, more.square);
}

/* Step, for each band of the first slot. */
CHIRP_TEAM void chirp_step_window_moments(const chirp_job *job, int band)
{
    const chirp_wave *wave = &job->waves[job->ids[0]];
    const int width = chirp_window_width(job), middle = band * width + width / 2;
    const int first = CHIRP_MAX(band * width, job->shapes->k_first);
    const int end = CHIRP_MIN((band + 1) * width, job->shapes->k_high);
    chirp_moments sums = {{0, 0}, {0, 0}, {0, 0}};
    CHIRP_BY_REGION(job, wave, first, end,
                    chirp_add_moments(job, wave, region, from, to, middle, &sums));
    const int bands = chirp_window_bands(job);
    if (CHIRP_LANE == 0) {
        job->moments[band] = sums.plain;
        job->moments[bands + band] = sums.linear;
        job->moments[2 * bands + band] = sums.square;
    }
}

/* Step, for each sample: lists it as if it were a trigger. */
CHIRP_TEAM void chirp_step_window(const chirp_job *job, int item)
{
    const int sample = job->first + item, delay = sample - chirp_window_middle(job);
    const int width = chirp_window_width(job), half = width / 2, bands = chirp_window_bands(job);
    const double cycles_a_bin = (double)delay / job->length;
    const float radians_a_bin = (float)(2 * CHIRP_PI * cycles_a_bin);
    const chirp_complex *plain = job->moments, *linear = plain + bands, *square = linear + bands;
    float re = 0, im = 0;
    CHIRP_SIMD(reduction(+ : re, im))
    CHIRP_SHARE(band, 0, bands)
    {
        const chirp_complex z =
            chirp_cmul(chirp_moments_at(plain[band], linear[band], square[band], radians_a_bin),
                       chirp_turn((band * width + half) * cycles_a_bin));
        re += z.re;
        im += z.im;
    }
    const chirp_peak peak = {0, sample, chirp_team_csum(re, im),
                             chirp_kept_at(job, job->shapes, sample)};
    if (CHIRP_LANE == 0)
        job->exact_peaks[item] = peak;
}

#endif
