/* Refinement: a member's z over the whole band, in float, at every sample of a hit. */
#ifndef CHIRP_ENGINE_STEPS_REFINE_H
#define CHIRP_ENGINE_STEPS_REFINE_H

#include "engine/steps/chisq.h"
#include "engine/steps/fine.h"
#include "engine/steps/hits.h"
#include "engine/steps/moments.h"

/* A squad holds its sum for each sample of a hit, and each of its lanes this many. */
enum { CHIRP_LANE_SAMPLES = CHIRP_HIT_SPAN / CHIRP_SQUAD_LANES };

CHIRP_TEAM int chirp_lane_sample(int i)
{
    return i * CHIRP_SQUAD_LANES + CHIRP_SQUAD_LANE;
}

/* What a band's bins are weighted by, each quicker than the next. The last has both weights. */
typedef enum { CHIRP_BAND_WHOLE, CHIRP_BAND_FADED, CHIRP_BAND_CLIPPED } chirp_band_form;

CHIRP_HD int chirp_narrow_width(const chirp_fine_view *view)
{
    return view->length / (2 * CHIRP_NARROW_BANDS);
}

CHIRP_HD int chirp_narrow_band_at(const chirp_fine_view *view, float bins)
{
    return (int)(bins + 0.5f) / chirp_narrow_width(view);
}

/* Adds a narrow band's part of z at each sample of a hit, whose middle is the view's time. Across
 * the band and the hit the phase turns by under 0.4 rad, so three terms of its series do.
 * Unless its `form` is whole, the band fades in if `fade` is 1, and out if it is -1. */
CHIRP_TEAM void chirp_add_narrow_band(const chirp_job *job, const chirp_fine_view *view, int first,
                                      int end, chirp_band_form form, int fade, chirp_complex *z)
{
    const int length = view->length, width = chirp_narrow_width(view);
    const int middle = first + width / 2;
    const float fade_a_bin = fade * (2.0f / width), fade_middle = fade ? 0 : 1;
    const float turn = chirp_delay_cycles(middle, view->offset, length),
                turn_a_bin = (float)view->offset / length;
    chirp_moments sums;
    CHIRP_SUM_MOMENTS(
        sums, CHIRP_SQUAD_LANES, first, end, middle,
        chirp_fine_term(
            job, view, k, turn + x * turn_a_bin,
            (form == CHIRP_BAND_WHOLE ? 1 : chirp_smooth_rise(fade_middle + x * fade_a_bin)) *
                (form == CHIRP_BAND_CLIPPED ? chirp_bin_share(k, view->low, view->high) : 1)));
    CHIRP_SIMD()
    for (int i = 0; i < CHIRP_LANE_SAMPLES; i++) {
        const int delay = chirp_lane_sample(i) - CHIRP_HIT_SPAN / 2;
        const chirp_complex series = chirp_moments_at(sums.plain, sums.linear, sums.square,
                                                      (float)(2 * CHIRP_PI) / length * delay);
        z[i] = chirp_cadd(
            z[i], chirp_cmul(series, chirp_turnf(chirp_delay_cycles(middle, delay, length))));
    }
}

/* Adds those of the narrow bands from `first` to `end` that hold some of the member. The one that
 * is shared with a block of another length fades as `fade` says. Each squad takes one band at a
 * time, and all go the same way. */
CHIRP_TEAM void chirp_add_narrow_bands(const chirp_job *job, const chirp_fine_view *view, int first,
                                       int end, int fade, chirp_complex *z)
{
    const int width = chirp_narrow_width(view), faded = fade ? job->fast.brief_band : -1;
    end = CHIRP_MIN(end, chirp_narrow_band_at(view, view->high) + 1);
    for (int from = CHIRP_MAX(first, chirp_narrow_band_at(view, view->low)); from < end;
         from += CHIRP_SQUADS) {
        const int to = CHIRP_MIN(from + CHIRP_SQUADS, end), band = from + CHIRP_SQUAD;
        const int k = band * width, k_end = band < to ? k + width : k;
        const int own_fade = band == faded ? fade : 0;
        chirp_team_prefetch(view->spectrum, to * width, CHIRP_MIN(to + CHIRP_SQUADS, end) * width);
        if (from * width - 0.5f < view->low || to * width - 0.5f > view->high)
            chirp_add_narrow_band(job, view, k, k_end, CHIRP_BAND_CLIPPED, own_fade, z);
        else if (faded >= from && faded < to)
            chirp_add_narrow_band(job, view, k, k_end, CHIRP_BAND_FADED, own_fade, z);
        else
            chirp_add_narrow_band(job, view, k, k_end, CHIRP_BAND_WHOLE, 0, z);
    }
}

/* Normalises a hit's samples from `first` to `end`, and finds the largest. */
CHIRP_HD void chirp_weigh_hit(const chirp_job *job, const chirp_complex *z, int first, int end,
                              chirp_refined *hit)
{
    const chirp_shape *shape = &job->shapes[hit->peak.slot];
    chirp_peak peak = {hit->peak.slot, hit->first, {0, 0}, 0};
    float kept = 0, gain = 0, most = 0;
    for (int i = 0, sample = hit->first; i < CHIRP_HIT_SPAN; i++, sample++) {
        if (sample == first || (sample > first && sample % CHIRP_CELL == 0)) {
            kept = chirp_kept_at(job, shape, sample);
            gain = chirp_gain(shape, kept);
        }
        const float snr2 = hit->snr2[i] = sample < end ? chirp_cpower(z[i]) * gain : 0;
        if (snr2 > most) {
            most = snr2;
            peak.sample = sample;
            peak.z = z[i];
            peak.kept = kept;
        }
    }
    hit->peak = peak;
    hit->peak_snr2 = most;
}

/* Fills in a hit, over its samples from `first` to `end`. Only the first lane has the result. */
CHIRP_TEAM void chirp_refine_hit(const chirp_job *job, int first, int end, chirp_refined *hit)
{
    CHIRP_TEAM_SHARED chirp_complex z[CHIRP_HIT_SPAN];
    chirp_fine_view view = chirp_view_at(job, hit->peak.slot, hit->first + CHIRP_HIT_SPAN / 2);
    /* There is next to nothing below the reference's edge, so its band needs no clipping. */
    if (!chirp_starts_late(job, &job->shapes[view.slot]))
        view.low =
            (float)(chirp_narrow_band_at(&view, view.low) * chirp_narrow_width(&view)) - 0.5f;
    chirp_complex own[CHIRP_LANE_SAMPLES] = {{0, 0}};
    const int is_brief = job->fast.ratios[view.slot].is_brief, band = job->fast.brief_band;
    chirp_add_narrow_bands(job, &view, 0, is_brief ? band + 1 : (int)CHIRP_NARROW_BANDS, -is_brief,
                           own);
    if (is_brief) {
        const chirp_fine_view brief = chirp_brief_view(job, &view, hit->first + CHIRP_HIT_SPAN / 2);
        chirp_add_narrow_bands(job, &brief, band, CHIRP_NARROW_BANDS, 1, own);
    }
    chirp_team_sync();
    CHIRP_SIMD()
    for (int i = 0; i < CHIRP_LANE_SAMPLES; i++) {
        const chirp_complex sum =
            chirp_lanes_csum(own[i].re, own[i].im, CHIRP_SQUAD_LANES, CHIRP_WARP_LANES);
        if (CHIRP_SQUAD == 0)
            z[chirp_lane_sample(i)] = sum;
    }
    chirp_team_sync();
    if (CHIRP_LANE == 0)
        chirp_weigh_hit(job, z, first, end, hit);
}

/* The same over all of it that is searched. */
CHIRP_TEAM void chirp_refine_whole(const chirp_job *job, chirp_refined *hit)
{
    chirp_refine_hit(job, CHIRP_MAX(hit->first, chirp_searched_first(job)),
                     CHIRP_MIN(hit->end, chirp_searched_end(job)), hit);
}

/* One of a member's hits, over only the samples that the screen's reading holds for. */
CHIRP_TEAM void chirp_refine_own_span(const chirp_job *job, int slot, int index, chirp_refined *out)
{
    chirp_start_refined(job, slot, index, chirp_hits_of(job, slot)[index].span, out);
    chirp_refine_whole(job, out);
}

/* Step, for each hit chosen. */
CHIRP_TEAM void chirp_step_refine(const chirp_job *job, int item)
{
    chirp_refine_whole(job, &job->fast.refined[item]);
}

#endif
