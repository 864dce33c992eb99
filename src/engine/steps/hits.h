/* How either device's screen lists its hits. */
#ifndef CHIRP_ENGINE_STEPS_HITS_H
#define CHIRP_ENGINE_STEPS_HITS_H

#include "engine/steps/limits.h"

/* The screen looks at the gap between two samples if either is above its limit. Gaps that pass,
 * taken in order, gather into hits. Start with `span` at 0, and close the last hit. */
typedef struct {
    int *count; /* the member's hits so far */
    int span, sample;
    float power;
} chirp_hit_maker;

CHIRP_TEAM void chirp_close_hit(const chirp_job *job, int slot, chirp_hit_maker *maker)
{
    if (maker->span == 0)
        return;
    const int index = chirp_take(maker->count, 1);
    const chirp_hit hit = {maker->sample, sqrtf(maker->power), 0, (short)maker->span, 0, 0};
    if (index < job->fast.hit_room)
        chirp_hits_of(job, slot)[index] = hit;
    maker->span = 0;
}

/* Adds the gap that starts at `sample`, in which the screen's largest |z|^2 is `power`. */
CHIRP_TEAM void chirp_add_gap(const chirp_job *job, int slot, int sample, float power,
                              chirp_hit_maker *maker)
{
    if (sample + job->fast.step > maker->sample + CHIRP_HIT_SPAN)
        chirp_close_hit(job, slot, maker);
    if (maker->span == 0) {
        maker->sample = sample;
        maker->power = 0;
    }
    maker->span = sample + job->fast.step - maker->sample;
    maker->power = fmaxf(maker->power, power);
}

/* A GPU's screen lists a block's hits in no set order. This puts them in time order, by Batcher's
 * bitonic network in the form whose comparisons all rise, which suits any count. */
CHIRP_TEAM void chirp_sort_hits(chirp_hit *hits, int count)
{
    float falls = 0;
    CHIRP_SHARE(i, 1, count)
    {
        falls += hits[i].sample < hits[i - 1].sample;
    }
    if (chirp_team_sum(falls) == 0)
        return;
    for (int half = 1; half < count; half *= 2)
        for (int reach = half; reach > 0; reach /= 2) {
            chirp_team_sync();
            CHIRP_SHARE(i, 0, count)
            {
                const int j = i ^ (reach == half ? 2 * half - 1 : reach);
                if (j > i && j < count && hits[j].sample < hits[i].sample) {
                    const chirp_hit later = hits[i];
                    hits[i] = hits[j];
                    hits[j] = later;
                }
            }
        }
}

/* Of sorted hits, none beyond one that is this far from another comes within a cluster window of
 * it, even once they are refined. */
CHIRP_HD int chirp_hit_horizon(const chirp_job *job)
{
    return job->window + 2 * CHIRP_HIT_SPAN;
}

/* Readies a member's hit to be refined over `span` samples about its own. Refinement is most
 * accurate in the middle. */
CHIRP_HD void chirp_start_refined(const chirp_job *job, int slot, int index, int span,
                                  chirp_refined *out)
{
    const chirp_hit hit = chirp_hits_of(job, slot)[index];
    out->peak.slot = slot;
    out->index = index;
    out->first = hit.sample - (span - hit.span) / 2;
    out->end = out->first + span;
}

#endif
