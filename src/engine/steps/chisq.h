/* The power chi-squared (Allen 2005, gr-qc/0405045): p sum |z_j|^2 - |z|^2 over p bands of equal
 * power. The last band, which is by far the widest, is z less the others. */
#ifndef CHIRP_ENGINE_STEPS_CHISQ_H
#define CHIRP_ENGINE_STEPS_CHISQ_H

#include "engine/steps/coverage.h"
#include "engine/steps/product.h"

/* The share of the whole template's power below the point that has `share` of the kept power. */
CHIRP_HD float chirp_share_of_whole(const chirp_job *job, const chirp_shape *shape,
                                    const chirp_peak *peak, float share)
{
    const int cell = peak->sample / CHIRP_CELL;
    const double time = cell + 0.5;
    float left = share * chirp_kept_between(job, shape, time, time) * CHIRP_QUANTILES;
    for (int q = 0; q < CHIRP_QUANTILES; q++) {
        const float kept = 1 - chirp_quantile_missing(job, shape, q, time, time);
        if (left < kept)
            return (q + left / kept) / CHIRP_QUANTILES;
        left -= kept;
    }
    return 1;
}

/* Fills the frequency at which each band starts, and gives the number of bands: fewer than asked
 * for if the template has too few bins, and 0 for no chi-squared. */
CHIRP_TEAM int chirp_fill_bands(const chirp_job *job, const chirp_peak *peak, double *starts_hz)
{
    enum { LEAST_BINS_IN_BAND = 4 };
    const chirp_shape *shape = &job->shapes[peak->slot];
    const int bands =
        CHIRP_MIN(job->chisq_bins, (shape->k_high - shape->k_first) / LEAST_BINS_IN_BAND);
    if (bands < 2)
        return 0;
    chirp_team_sync();
    CHIRP_SHARE(j, 0, bands)
    {
        float share = (float)j / bands;
        if (peak->kept < 1)
            share = chirp_share_of_whole(job, shape, peak, share);
        const int k = j ? chirp_nearest_bin(job, chirp_shape_divide(job, shape, share)) : 0;
        starts_hz[j] = chirp_bin_edge_hz(job, CHIRP_MAX(k, shape->k_first));
    }
    chirp_team_sync();
    return bands;
}

/* The bands so far. */
typedef struct {
    chirp_complex z;
    float power;
} chirp_band_sums;

CHIRP_HD void chirp_add_band(chirp_band_sums *sums, chirp_complex z)
{
    sums->z = chirp_cadd(sums->z, z);
    sums->power += chirp_cpower(z);
}

/* Lists the trigger, given all its bands but the last. */
CHIRP_TEAM void chirp_emit(const chirp_job *job, const chirp_peak *peak, int bands,
                           chirp_band_sums sums)
{
    if (CHIRP_LANE != 0)
        return;
    const chirp_shape *shape = &job->shapes[peak->slot];
    const float gain = chirp_gain(shape, peak->kept), power = chirp_cpower(peak->z);
    chirp_add_band(&sums, chirp_csub(peak->z, sums.z));
    const chirp_trigger trigger = {job->ids[peak->slot],
                                   (uint32_t)peak->sample,
                                   sqrtf(power * gain),
                                   atan2f(peak->z.im, peak->z.re),
                                   shape->sigmasq * peak->kept,
                                   fmaxf((bands * sums.power - power) * gain, 0),
                                   (uint32_t)bands};
    job->triggers[chirp_take(&job->counts->triggers, 1)] = trigger;
}

/* From 0 at x = -1 to 1 at x = 1. */
CHIRP_HD float chirp_smooth_rise(float x)
{
    return 0.5f + x * (0.75f - 0.25f * x * x);
}

/* The same, and level beyond. */
CHIRP_HD float chirp_smooth_step(float x)
{
    return chirp_smooth_rise(0.5f * (fabsf(x + 1) - fabsf(x - 1))); /* clamped, with no branch */
}

/* A band's edge, which lies just below bin k. */
typedef struct {
    int k;
    float per_bin; /* the inverse of its smooth form's reach */
} chirp_edge;

/* With an edge, each bin counts for what lies below the sharp one less what lies below the smooth.
 */
CHIRP_TEAM chirp_complex chirp_sum_region(const chirp_job *job, const chirp_wave *wave, int region,
                                          int first, int end, double cycles_a_bin,
                                          const chirp_edge *edge)
{
    float re = 0, im = 0;
    CHIRP_SIMD(reduction(+ : re, im))
    CHIRP_SHARE(k, first, end)
    {
        const chirp_complex term =
            chirp_product(wave, region, job->freqs[k], job->data[k], k * cycles_a_bin);
        const float x = edge ? ((float)(k - edge->k) + 0.5f) * edge->per_bin : 0;
        const float share = edge ? chirp_smooth_step(x) - 0.5f - copysignf(0.5f, x) : 1;
        re += share * term.re;
        im += share * term.im;
    }
    return chirp_cmake(re, im);
}

CHIRP_TEAM chirp_complex chirp_sum_t3(const chirp_job *job, int slot, int first, int end,
                                      double cycles_a_bin)
{
    const chirp_complex *spectrum = chirp_t3_spectrum(job, slot);
    float re = 0, im = 0;
    CHIRP_SIMD(reduction(+ : re, im))
    CHIRP_SHARE(k, first, end)
    {
        const chirp_complex term =
            chirp_cmul(chirp_t3_product(job, k, spectrum[k]), chirp_turn(k * cycles_a_bin));
        re += term.re;
        im += term.im;
    }
    return chirp_cmake(re, im);
}

/* The part of a peak's z that the bins from `first` to `end` give. */
CHIRP_TEAM chirp_complex chirp_exact_band(const chirp_job *job, const chirp_peak *peak, int first,
                                          int end)
{
    const chirp_wave *wave = &job->waves[job->ids[peak->slot]];
    const double cycles_a_bin = (double)peak->sample / job->length;
    chirp_complex z = {0, 0};
    if (job->t3)
        z = chirp_sum_t3(job, peak->slot, first, end, cycles_a_bin);
    else
        CHIRP_BY_REGION(
            job, wave, first, end,
            z = chirp_cadd(z, chirp_sum_region(job, wave, region, from, to, cycles_a_bin, NULL)));
    return chirp_team_csum(z.re, z.im);
}

/* The first bin of a band that starts at this edge between two. */
CHIRP_HD int chirp_bin_above(const chirp_job *job, double edge_hz)
{
    return (int)(edge_hz * job->duration_s + 1);
}

/* What the part of a peak's z below an edge gains, if a smooth step that reaches this far either
 * side is made sharp. For a frequency-domain template. */
CHIRP_TEAM chirp_complex chirp_sharpening(const chirp_job *job, const chirp_peak *peak,
                                          double edge_hz, double reach_hz)
{
    const chirp_wave *wave = &job->waves[job->ids[peak->slot]];
    const chirp_shape *shape = &job->shapes[peak->slot];
    const chirp_edge edge = {chirp_bin_above(job, edge_hz), (float)(job->df_hz / reach_hz)};
    const int reach = chirp_nearest_bin(job, reach_hz);
    const int first = CHIRP_MAX(edge.k - reach, shape->k_first);
    const int end = CHIRP_MIN(edge.k + reach, shape->k_high);
    const double cycles_a_bin = (double)peak->sample / job->length;
    chirp_complex z = {0, 0};
    CHIRP_BY_REGION(
        job, wave, first, end,
        z = chirp_cadd(z, chirp_sum_region(job, wave, region, from, to, cycles_a_bin, &edge)));
    return chirp_team_csum(z.re, z.im);
}

/* Step, for each of the exact peaks. */
CHIRP_TEAM void chirp_step_exact_chisq(const chirp_job *job, int item)
{
    CHIRP_TEAM_SHARED double starts_hz[CHIRP_MAX_CHISQ_BINS];
    const chirp_peak peak = job->exact_peaks[item];
    const int bands = chirp_fill_bands(job, &peak, starts_hz);
    chirp_band_sums sums = {{0, 0}, 0};
    for (int j = 0; j + 1 < bands; j++)
        chirp_add_band(&sums, chirp_exact_band(job, &peak, chirp_bin_above(job, starts_hz[j]),
                                               chirp_bin_above(job, starts_hz[j + 1])));
    chirp_emit(job, &peak, bands, sums);
}

#endif
