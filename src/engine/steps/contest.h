/* Finds the triggers among a member's refined hits. */
#ifndef CHIRP_ENGINE_STEPS_CONTEST_H
#define CHIRP_ENGINE_STEPS_CONTEST_H

#include "engine/steps/fine_chisq.h"
#include "engine/steps/refine.h"

/* Whether any sample of the other hit within the window of this one's peak outshines it. Hits may
 * overlap, so one peak may be chosen twice: then its loudest reading stands for it. */
CHIRP_HD int chirp_hit_outshines(const chirp_job *job, const chirp_refined *other,
                                 const chirp_refined *own)
{
    if (other->peak.sample == own->peak.sample)
        return chirp_outshines(other->peak_snr2, other->first, own->peak_snr2,
                               own->first + (other->index < own->index));
    if (abs(other->peak.sample - own->peak.sample) <= job->window)
        return chirp_outshines(other->peak_snr2, other->peak.sample, own->peak_snr2,
                               own->peak.sample);
    const int last = CHIRP_MIN(other->end - 1, own->peak.sample + job->window);
    for (int sample = CHIRP_MAX(other->first, own->peak.sample - job->window); sample <= last;
         sample++)
        if (other->snr2[sample - other->first] > own->peak_snr2)
            return 1;
    return 0;
}

CHIRP_HD int chirp_is_refined_trigger(const chirp_job *job, const chirp_refined *hits, int count,
                                      int i)
{
    const chirp_refined *own = &hits[i];
    if (!(own->peak_snr2 > job->threshold * job->threshold) || own->peak.sample < job->first ||
        own->peak.sample >= job->end)
        return 0;
    int j = i;
    while (j > 0 && own->first - hits[j - 1].first <= chirp_hit_horizon(job))
        j--;
    for (; j < count && hits[j].first - own->first <= chirp_hit_horizon(job); j++)
        if (j != i && chirp_hit_outshines(job, &hits[j], own))
            return 0;
    return 1;
}

/* A hit that was not chosen holds no trigger, but may still outshine one. It is known to be
 * outshone itself only where the screen read it. */
CHIRP_TEAM int chirp_is_beaten(const chirp_job *job, const chirp_refined *own)
{
    const int slot = own->peak.slot, sample = own->peak.sample,
              count = job->fast.ratios[slot].hit_count;
    const chirp_hit *hits = chirp_hits_of(job, slot);
    int j = own->index;
    while (j > 0 && own->first - hits[j - 1].sample <= chirp_hit_horizon(job))
        j--;
    for (; j < count && hits[j].sample - own->first <= chirp_hit_horizon(job); j++) {
        const chirp_hit hit = hits[j];
        if (hit.is_chosen || hit.high * hit.high <= own->peak_snr2 ||
            hit.sample > sample + job->window || hit.sample + hit.span <= sample - job->window)
            continue;
        chirp_refined other;
        chirp_refine_own_span(job, slot, j, &other);
        const int beats =
            CHIRP_LANE == 0 && other.peak.sample != sample && chirp_hit_outshines(job, &other, own);
        if (chirp_team_sum((float)beats) > 0)
            return 1;
    }
    return 0;
}

/* A hit's series is least accurate far from its middle, where a loud or broad peak may fall. Such a
 * peak is refined again about itself. Only the first lane's may change. */
CHIRP_TEAM void chirp_polish(const chirp_job *job, const chirp_refined *hit, chirp_peak *peak)
{
    enum { NEAR = 2 };
    const int middle = hit->first + CHIRP_HIT_SPAN / 2, sample = peak->sample;
    if (abs(sample - middle) <= NEAR &&
        chirp_fine_block(job, peak->slot, sample) == chirp_fine_block(job, peak->slot, middle))
        return;
    chirp_refined again;
    again.peak = *peak;
    again.first = sample - CHIRP_HIT_SPAN / 2;
    chirp_refine_hit(job, CHIRP_MAX(sample - NEAR, job->first),
                     CHIRP_MIN(sample + NEAR + 1, job->end), &again);
    if (CHIRP_LANE == 0 && again.peak_snr2 > job->threshold * job->threshold)
        *peak = again.peak;
}

/* Step, for each slot: lists the triggers among the refined hits. */
CHIRP_TEAM void chirp_step_cluster_refined(const chirp_job *job, int slot)
{
    const chirp_ratio *ratio = &job->fast.ratios[slot];
    if (ratio->peak_count == 0)
        return;
    chirp_refined *hits = job->fast.refined + ratio->first_peak;
    CHIRP_SHARE(i, 0, ratio->peak_count)
    {
        hits[i].is_trigger = chirp_is_refined_trigger(job, hits, ratio->peak_count, i);
    }
    chirp_team_sync();
    for (const chirp_refined *hit = hits; hit < hits + ratio->peak_count; hit++) {
        if (!hit->is_trigger || chirp_is_beaten(job, hit))
            continue;
        chirp_peak peak = hit->peak;
        chirp_polish(job, hit, &peak);
        chirp_list_peak(job, &hit->peak, hit->peak_snr2, peak);
    }
}

#endif
