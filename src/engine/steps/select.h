/* Chooses the hits worth refining. A loud signal leaves thousands, of which few can be triggers. */
#ifndef CHIRP_ENGINE_STEPS_SELECT_H
#define CHIRP_ENGINE_STEPS_SELECT_H

#include "engine/steps/refine.h"

/* Turns the screen's reading into bounds on the hit's largest SNR. */
CHIRP_HD void chirp_bound_hit(const chirp_job *job, int slot, chirp_hit *hit)
{
    const int first = CHIRP_MAX(hit->sample, chirp_searched_first(job));
    const int last = CHIRP_MIN(hit->sample + CHIRP_HIT_SPAN, chirp_searched_end(job)) - 1;
    const float value = hit->low;
    hit->low = hit->high = 0;
    if (first > last)
        return;
    const chirp_shape *shape = &job->shapes[slot];
    const float early = chirp_kept_at(job, shape, first);
    const float late =
        last / CHIRP_CELL == first / CHIRP_CELL ? early : chirp_kept_at(job, shape, last);
    const float least = fminf(early, late), most = fmaxf(early, late);
    if (most < CHIRP_LEAST_KEPT)
        return;
    const int block = (hit->sample + job->fast.step - chirp_screen_start(job, slot, 0) -
                       job->fast.edge_rows * CHIRP_SCREEN_ROW * job->fast.step) /
                      job->fast.screen.hop;
    const chirp_ratio *ratio = &job->fast.ratios[slot];
    const chirp_reading reading =
        chirp_reading_of(ratio->interpolated, CHIRP_INTERPOLATED_SIGMAS,
                         fmaxf(least, CHIRP_LEAST_KEPT), chirp_unrest_at(job, first),
                         chirp_loudness(job, slot, CHIRP_MIN(block, job->fast.screen.count - 1)));
    hit->high = (value + reading.margin) / reading.scale;
    /* The screen's point may be nearer to the peak than any sample is. */
    if (least >= CHIRP_LEAST_KEPT && last - first == CHIRP_HIT_SPAN - 1)
        hit->low = ((1 - ratio->sampled.loss / 2) * value - reading.margin) / sqrtf(most);
}

/* Whether a hit within the window is surely louder than hit i. */
CHIRP_HD int chirp_is_outshone(const chirp_job *job, const chirp_hit *hits, int count, int i)
{
    for (int way = -1; way <= 1; way += 2)
        for (int j = i + way; j >= 0 && j < count; j += way) {
            const int distance = abs(hits[j].sample - hits[i].sample);
            if (distance > chirp_hit_horizon(job))
                break;
            if (distance <= job->window - CHIRP_HIT_SPAN && hits[j].low > hits[i].high)
                return 1;
        }
    return 0;
}

enum { CHIRP_LEAST_RIVALS = 8 }; /* which Gaussian noise hardly ever gives */

/* Whether hit i reads higher than all the chosen hits within its window, and they are many. */
CHIRP_HD int chirp_leads_crowd(const chirp_job *job, const chirp_hit *hits, int count, int i)
{
    int rivals = 0;
    for (int way = -1; way <= 1; way += 2)
        for (int j = i + way; j >= 0 && j < count; j += way) {
            const int distance = abs(hits[j].sample - hits[i].sample);
            if (distance > chirp_hit_horizon(job))
                break;
            if (distance > job->window || !hits[j].is_chosen)
                continue;
            if (hits[j].high > hits[i].high)
                return 0;
            rivals++;
        }
    return rivals >= CHIRP_LEAST_RIVALS;
}

/* Beside a glitch many hits read alike. The true SNR of the highest outshines most of them, where
 * its lower bound does not. Gives whether any bound has risen. */
CHIRP_TEAM int chirp_scout_hits(const chirp_job *job, int slot, chirp_hit *hits, int count)
{
    float leaders = 0;
    CHIRP_SHARE(i, 0, count)
    {
        hits[i].leads = (char)(hits[i].is_chosen && chirp_leads_crowd(job, hits, count, i));
        leaders += (float)hits[i].leads;
    }
    if (chirp_team_sum(leaders) == 0)
        return 0;
    chirp_team_sync();
    for (int i = 0; i < count; i++)
        if (hits[i].leads) {
            chirp_refined exact;
            chirp_refine_own_span(job, slot, i, &exact);
            if (CHIRP_LANE == 0)
                hits[i].low = fmaxf(hits[i].low, sqrtf(exact.peak_snr2));
        }
    return 1;
}

/* Passes over the chosen hits that are outshone, and gives the number left. */
CHIRP_TEAM int chirp_thin_hits(const chirp_job *job, chirp_hit *hits, int count)
{
    chirp_team_sync();
    float chosen = 0;
    CHIRP_SHARE(i, 0, count)
    {
        hits[i].is_chosen = (char)(hits[i].is_chosen && !chirp_is_outshone(job, hits, count, i));
        chosen += (float)hits[i].is_chosen;
    }
    chirp_team_sync();
    return (int)chirp_team_sum(chosen);
}

/* Marks the hits that may hold a trigger, and gives their number. */
CHIRP_TEAM int chirp_choose_hits(const chirp_job *job, int slot, chirp_hit *hits, int count)
{
    chirp_sort_hits(hits, count);
    chirp_team_sync();
    CHIRP_SHARE(i, 0, count)
    {
        chirp_bound_hit(job, slot, &hits[i]);
        hits[i].is_chosen = (char)(hits[i].high > job->threshold + CHIRP_SURE_MARGIN);
    }
    const int chosen = chirp_thin_hits(job, hits, count);
    if (chosen > CHIRP_LEAST_RIVALS && chirp_scout_hits(job, slot, hits, count))
        return chirp_thin_hits(job, hits, count);
    return chosen;
}

/* Step, for each slot: takes room for the member's hits to refine. A member with more hits than
 * there is room for goes to the direct path, so nothing is ever dropped. */
CHIRP_TEAM void chirp_step_select(const chirp_job *job, int slot)
{
    const chirp_fast_job *fast = &job->fast;
    chirp_ratio *ratio = &fast->ratios[slot];
    chirp_hit *hits = chirp_hits_of(job, slot);
    const int count = ratio->hit_count;
    if (count == 0)
        return;
    const int chosen = count <= fast->hit_room ? chirp_choose_hits(job, slot, hits, count) : count;
    if (CHIRP_LANE != 0)
        return;
    if (chosen > fast->refined_room)
        chirp_reject(job, slot);
    else
        ratio->first_peak = chirp_take(&job->counts->refined, chosen);
}

/* Step, for each slot: lists the member's hits to refine, side by side and in their order. For a
 * team of one warp. */
CHIRP_TEAM void chirp_step_list_chosen(const chirp_job *job, int slot)
{
    chirp_ratio *ratio = &job->fast.ratios[slot];
    const chirp_hit *hits = chirp_hits_of(job, slot);
    const int count = ratio->skipped ? 0 : ratio->hit_count;
    int listed = 0;
    for (int i = CHIRP_LANE; i - CHIRP_LANE < count; i += CHIRP_LANES) {
        const int is_chosen = i < count && hits[i].is_chosen;
        const int place = listed + (int)chirp_team_prefix((float)is_chosen) - 1;
        if (is_chosen)
            chirp_start_refined(job, slot, i, CHIRP_HIT_SPAN,
                                &job->fast.refined[ratio->first_peak + place]);
        listed += (int)chirp_team_sum((float)is_chosen);
    }
    if (CHIRP_LANE == 0)
        ratio->peak_count = listed;
}

#endif
