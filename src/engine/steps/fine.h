/* A member's z at one time, as a sum over the bins of the fine block that has that time in its
 * middle half. */
#ifndef CHIRP_ENGINE_STEPS_FINE_H
#define CHIRP_ENGINE_STEPS_FINE_H

#include "engine/steps/limits.h"

#ifdef __CUDACC__

CHIRP_TEAM void chirp_prepare_fine_ratio(const chirp_job *, int)
{
}

CHIRP_TEAM chirp_polar chirp_fine_ratio(const chirp_job *job, int slot, int k)
{
    return chirp_ratio_at(&job->fast.ratios[slot], job->fast.fine_positions[k]);
}

#else
#include "engine/cpu/spread.h"

CHIRP_TEAM void chirp_prepare_fine_ratio(const chirp_job *job, int slot)
{
    const chirp_ratio_cache *cache = &job->fast.cache;
    if (*cache->slot == slot)
        return;
    *cache->slot = slot;
    const chirp_ratio *ratio = &job->fast.ratios[slot];
    const float *positions = job->fast.fine_positions;
    const int bins = job->fast.fine.length / 2;
    chirp_cpu_spread_ratio(ratio, positions, bins, cache->cycles, cache->amplitude);
    if (ratio->is_brief)
        chirp_cpu_spread_ratio(ratio, positions + bins, job->fast.brief.length / 2,
                               cache->cycles + bins, cache->amplitude + bins);
}

CHIRP_TEAM chirp_polar chirp_fine_ratio(const chirp_job *job, int slot, int k)
{
    (void)slot;
    const chirp_polar value = {job->fast.cache.cycles[k], job->fast.cache.amplitude[k]};
    return value;
}

#endif

/* One member at one time. Frequencies here are in bins of the block. */
typedef struct {
    const chirp_complex *spectrum;
    int length, first_position; /* of the block; see fine_positions */
    int slot, offset;           /* the time, in samples from the block's start */
    float low, high;            /* the member's band */
} chirp_fine_view;

CHIRP_HD float chirp_fine_bins(const chirp_job *job, double f_hz)
{
    return (float)(f_hz * job->fast.fine.length / job->rate_hz);
}

/* The block that has this sample of the reference's series in its middle half. */
CHIRP_HD int chirp_middle_block(chirp_cut cut, int sample)
{
    return (sample - cut.origin - cut.length / 4) / cut.hop;
}

CHIRP_HD int chirp_fine_block(const chirp_job *job, int slot, int sample)
{
    return chirp_middle_block(job->fast.fine, sample - job->fast.members[slot].shift);
}

/* A view of one of `spectra`, with no band yet. */
CHIRP_HD chirp_fine_view chirp_view_in(const chirp_job *job, const chirp_complex *spectra,
                                       chirp_cut cut, int block, int slot, int sample)
{
    const size_t index = (size_t)chirp_group_of(job, slot) * cut.count + block;
    const chirp_fine_view view = {spectra + index * (cut.length / 2),    cut.length, 0, slot,
                                  sample - cut.origin - block * cut.hop, 0,          0};
    return view;
}

CHIRP_TEAM chirp_fine_view chirp_view_at(const chirp_job *job, int slot, int sample)
{
    const chirp_shape *shape = &job->shapes[slot];
    chirp_fine_view view = chirp_view_in(job, job->fast.fine_spectra, job->fast.fine,
                                         chirp_fine_block(job, slot, sample), slot, sample);
    /* Where the edge is the reference's, the block has blurred it, and all the blur counts. */
    const int own_low = chirp_starts_late(job, shape);
    view.low =
        chirp_fine_bins(job, own_low ? chirp_bin_edge_hz(job, shape->k_low) : job->f_low_hz / 2);
    view.high = chirp_fine_bins(job, chirp_bin_edge_hz(job, shape->k_high));
    chirp_prepare_fine_ratio(job, slot);
    return view;
}

/* The same member at the same time, in a brief block. At high frequencies it has no delay. */
CHIRP_HD chirp_fine_view chirp_brief_view(const chirp_job *job, const chirp_fine_view *fine,
                                          int sample)
{
    const chirp_cut cut = job->fast.brief;
    chirp_fine_view view = chirp_view_in(job, job->fast.brief_spectra, cut,
                                         chirp_middle_block(cut, sample), fine->slot, sample);
    const float scale = (float)cut.length / fine->length;
    view.first_position = fine->length / 2;
    view.low = fine->low * scale;
    view.high = fine->high * scale;
    return view;
}

/* Bin k's part of z, given its turn for the view's time and the share of it that counts. */
CHIRP_TEAM chirp_complex chirp_fine_term(const chirp_job *job, const chirp_fine_view *view, int k,
                                         float cycles, float share)
{
    const chirp_polar ratio = chirp_fine_ratio(job, view->slot, view->first_position + k);
    return chirp_cmul(chirp_cscale(view->spectrum[k], ratio.amplitude * share),
                      chirp_turnf(ratio.cycles + cycles));
}

/* The share of bin k that lies between `low` and `high`. */
CHIRP_HD float chirp_bin_share(int k, float low, float high)
{
    const float inside = CHIRP_MIN(k + 0.5f, high) - CHIRP_MAX(k - 0.5f, low);
    return CHIRP_MAX(inside, 0.0f);
}

/* Bins are taken in whole runs, which suit both vectors and warps. */
enum { CHIRP_FINE_RUN = 32 };

CHIRP_HD int chirp_run_below(float bins)
{
    return (int)(bins + 0.5f) / CHIRP_FINE_RUN * CHIRP_FINE_RUN;
}

CHIRP_HD int chirp_run_above(const chirp_job *job, float bins)
{
    return CHIRP_MIN(chirp_run_below(bins) + CHIRP_FINE_RUN, job->fast.fine.length / 2);
}

#endif
