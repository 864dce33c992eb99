/* The fast engine's chi-squared. Most triggers get it from their fine block. */
#ifndef CHIRP_ENGINE_STEPS_FINE_CHISQ_H
#define CHIRP_ENGINE_STEPS_FINE_CHISQ_H

#include "engine/steps/chisq.h"
#include "engine/steps/fine.h"

/* Above this SNR it comes from the whole block. */
#define CHIRP_EXACT_CHISQ_SNR 12.0f
/* In glare, a band's edge is a smooth step over this many bins of a fine block either side. */
#define CHIRP_SOFT_BINS 4.0f

/* A chi-squared band's sharp edges ring with a loud signal for many seconds, falling as 1 / time,
 * and a fine block cuts that off. The reference may smear the signal over many blocks, yet it rings
 * an edge as loudly as ever. So this asks for a loud whole, of which something is near. */
CHIRP_TEAM int chirp_is_in_glare(const chirp_job *job, const chirp_peak *peak)
{
    const chirp_cut cut = job->fast.screen;
    const float loud_snr = 55, near_snr = 5, near_s = 3, dt_s = 1.0f / job->rate_hz;
    const float *loudness = chirp_loudness_of(job, chirp_group_of(job, peak->slot));
    const int from_first = peak->sample - chirp_screen_start(job, peak->slot, 0) - cut.length / 2;

    float whole = 0, near = 0;
    CHIRP_SIMD(reduction(+ : whole, near))
    CHIRP_SHARE(block, -CHIRP_OUTER_BLOCKS, cut.count + CHIRP_OUTER_BLOCKS)
    {
        const float gap_s = (abs(from_first - block * cut.hop) - cut.length * 0.5f) * dt_s;
        const float share = loudness[block] * near_s / CHIRP_MAX(gap_s, near_s);
        whole += loudness[block] * loudness[block];
        near += share * share;
    }
    const float power = job->shapes[peak->slot].power;
    whole = chirp_team_sum(whole), near = chirp_team_sum(near);
    return whole > loud_snr * loud_snr * power && near > near_snr * near_snr * power;
}

/* Those in glare fill the list of peaks from its far end. */
CHIRP_HD chirp_peak *chirp_glare_peak(const chirp_job *job, int item)
{
    return &job->fast.peaks[job->counts->refined - 1 - item];
}

/* Lists a trigger for the step that can give its chi-squared. Only the first lane's `polished`
 * counts. */
CHIRP_TEAM void chirp_list_peak(const chirp_job *job, const chirp_peak *peak, float snr2,
                                chirp_peak polished)
{
    const int is_loud = job->chisq_bins && snr2 > CHIRP_EXACT_CHISQ_SNR * CHIRP_EXACT_CHISQ_SNR;
    const int is_in_glare = job->chisq_bins && !is_loud && chirp_is_in_glare(job, peak);
    if (CHIRP_LANE != 0)
        return;
    if (is_loud)
        job->exact_peaks[chirp_take(&job->counts->exact_peaks, 1)] = polished;
    else if (is_in_glare)
        *chirp_glare_peak(job, chirp_take(&job->counts->glare_peaks, 1)) = polished;
    else
        job->fast.peaks[chirp_take(&job->counts->peaks, 1)] = polished;
}

/* The part of z between two edges, which are smooth steps if `soft`. An edge at the start of the
 * view's band is sharp. */
CHIRP_TEAM chirp_complex chirp_fine_band(const chirp_job *job, const chirp_fine_view *view,
                                         float low, float high, int soft)
{
    const float reach = soft ? CHIRP_SOFT_BINS : 0;
    const int first = chirp_run_below(CHIRP_MAX(low - reach, view->low));
    const int end = chirp_run_above(job, high + reach);
    const float soft_low = low > view->low ? low : -CHIRP_SOFT_BINS;
    float re = 0, im = 0;
    CHIRP_SIMD(reduction(+ : re, im))
    CHIRP_SHARE(k, first, end)
    {
        const float share = soft ? (chirp_smooth_step((k - soft_low) * (1 / CHIRP_SOFT_BINS)) -
                                    chirp_smooth_step((k - high) * (1 / CHIRP_SOFT_BINS))) *
                                       chirp_bin_share(k, view->low, view->high)
                                 : chirp_bin_share(k, low, high);
        const chirp_complex term = chirp_fine_term(
            job, view, k, chirp_delay_cycles(k, view->offset, job->fast.fine.length), share);
        re += term.re;
        im += term.im;
    }
    return chirp_team_csum(re, im);
}

/* A smooth edge rings only briefly, so a fine block gives it truly. What a sharp edge adds to it is
 * narrow, so the whole block gives that cheaply. */
CHIRP_TEAM void chirp_fine_chisq(const chirp_job *job, chirp_peak peak, int soft)
{
    CHIRP_TEAM_SHARED double starts_hz[CHIRP_MAX_CHISQ_BINS];
    const int bands = chirp_fill_bands(job, &peak, starts_hz);
    const chirp_fine_view view = chirp_view_at(job, peak.slot, peak.sample);
    const double reach_hz = (double)CHIRP_SOFT_BINS * job->rate_hz / job->fast.fine.length;
    chirp_band_sums sums = {{0, 0}, 0};
    chirp_complex below = {0, 0};
    for (int j = 0; j + 1 < bands; j++) {
        chirp_complex z =
            chirp_fine_band(job, &view, j ? chirp_fine_bins(job, starts_hz[j]) : view.low,
                            chirp_fine_bins(job, starts_hz[j + 1]), soft);
        if (soft) {
            const chirp_complex above = chirp_sharpening(job, &peak, starts_hz[j + 1], reach_hz);
            z = chirp_cadd(z, chirp_csub(above, below));
            below = above;
        }
        chirp_add_band(&sums, z);
    }
    chirp_emit(job, &peak, bands, sums);
}

/* Step, for each of the fast peaks. */
CHIRP_TEAM void chirp_step_fine_chisq(const chirp_job *job, int item)
{
    chirp_fine_chisq(job, job->fast.peaks[item], 0);
}

/* Step, for each of the peaks in glare. */
CHIRP_TEAM void chirp_step_glare_chisq(const chirp_job *job, int item)
{
    chirp_fine_chisq(job, *chirp_glare_peak(job, item), 1);
}

#endif
