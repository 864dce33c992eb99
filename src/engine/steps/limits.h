/* How low the screen must look so that it misses no trigger, and what a hit says of the SNR. */
#ifndef CHIRP_ENGINE_STEPS_LIMITS_H
#define CHIRP_ENGINE_STEPS_LIMITS_H

#include "engine/steps/peaks.h"
#include "engine/steps/ratio.h"

/* A trigger this far above the threshold has the whole of a margin; one at the threshold has all
 * but two standard deviations of it. */
#define CHIRP_SURE_MARGIN 0.1f
/* Margins in standard deviations. The first can be smaller because its slack is that of a peak
 * midway between samples, and ignores that the larger of the two exceeds their mean. */
#define CHIRP_SAMPLED_SIGMAS 4.0f
#define CHIRP_INTERPOLATED_SIGMAS 5.0f
/* The share of a loud signal's SNR that can wrap round into the valid part of a screen block. */
#define CHIRP_WRAP_ERROR 0.005f
/* Beside a louder signal than this, the blocks' errors matter to faint triggers. */
#define CHIRP_MOST_LOUDNESS 400.0f

/* The sample of a member's series at which a screen block starts. */
CHIRP_HD int chirp_screen_start(const chirp_job *job, int slot, int block)
{
    return job->fast.screen.origin + block * job->fast.screen.hop + job->fast.members[slot].shift;
}

CHIRP_HD float chirp_loudness(const chirp_job *job, int slot, int block)
{
    return chirp_loudness_of(job, chirp_group_of(job, slot))[block] /
           sqrtf(job->shapes[slot].power);
}

CHIRP_HD float chirp_unrest_at(const chirp_job *job, int sample)
{
    return job->fast.unrest[CHIRP_MIN(CHIRP_MAX(sample, 0), job->length - 1) / CHIRP_CELL];
}

/* The screen reads an SNR of r as r * scale, give or take `margin`. All that the screen misses may
 * lie in the part of the template that is kept. */
typedef struct {
    float scale, margin;
} chirp_reading;

CHIRP_HD chirp_reading chirp_reading_of(chirp_slack slack, float sigmas, float kept, float unrest,
                                        float loudness)
{
    const float scale = sqrtf(kept) * fmaxf(1 - slack.loss / kept, 0.01f);
    const float for_threshold = fmaxf(CHIRP_SURE_MARGIN * scale - 2 * slack.spread, 0);
    const chirp_reading reading = {scale, sigmas * slack.spread + for_threshold +
                                              unrest * slack.treble + CHIRP_WRAP_ERROR * loudness};
    return reading;
}

CHIRP_HD float chirp_limit_of(const chirp_job *job, chirp_reading reading)
{
    const float limit = (job->threshold + CHIRP_SURE_MARGIN) * reading.scale - reading.margin;
    return limit > 0 ? limit * limit : 0;
}

CHIRP_HD chirp_limits chirp_limits_of(const chirp_job *job, const chirp_ratio *ratio, float kept,
                                      float unrest, float loudness)
{
    const chirp_limits limits = {
        chirp_limit_of(
            job, chirp_reading_of(ratio->sampled, CHIRP_SAMPLED_SIGMAS, kept, unrest, loudness)),
        chirp_limit_of(job, chirp_reading_of(ratio->interpolated, CHIRP_INTERPOLATED_SIGMAS, kept,
                                             unrest, loudness))};
    return limits;
}

/* Whether the member misses no data in any row that is searched. */
CHIRP_HD int chirp_is_covered(const chirp_job *job, int slot)
{
    const int beyond = (CHIRP_SCREEN_ROW + 1) * job->fast.step + CHIRP_CELL;
    return !job->missing ||
           !chirp_cover_of(job, &job->shapes[slot], 0, CHIRP_QUANTILES,
                           (double)(chirp_searched_first(job) - beyond) / CHIRP_CELL,
                           (double)(chirp_searched_end(job) + beyond) / CHIRP_CELL);
}

/* What holds for all of a member's rows. */
typedef struct {
    int slot, start, covered;
    const float *loudness; /* its reference's */
    chirp_limits steady;   /* for Gaussian noise with nothing missing */
} chirp_limited;

CHIRP_HD chirp_limits chirp_row_limits(const chirp_job *job, chirp_limited member, int block,
                                       int row)
{
    const chirp_limits never = {INFINITY, INFINITY};
    const int span = CHIRP_SCREEN_ROW * job->fast.step;
    const int first = member.start + block * job->fast.screen.hop + row * span;
    if (row < job->fast.edge_rows || row >= CHIRP_SCREEN_ROWS - job->fast.edge_rows ||
        first + span < chirp_searched_first(job) ||
        first - job->fast.step >= chirp_searched_end(job))
        return never;
    const float unrest = chirp_unrest_at(job, first + span / 2);
    const float kept = member.covered ? 1
                                      : chirp_kept_between(job, &job->shapes[member.slot],
                                                           (double)first / CHIRP_CELL - 1,
                                                           (double)(first + span) / CHIRP_CELL + 1);
    if (kept == 1 && unrest == 0 && member.loudness[block] == 0)
        return member.steady;
    return chirp_limits_of(job, &job->fast.ratios[member.slot], fmaxf(kept, CHIRP_LEAST_KEPT),
                           unrest, chirp_loudness(job, member.slot, block));
}

/* Step, for each slot: the limits of every row. */
CHIRP_TEAM void chirp_step_limits(const chirp_job *job, int slot)
{
    const chirp_limits never = {INFINITY, INFINITY};
    const int blocks = job->fast.screen.count, rows = blocks * CHIRP_SCREEN_ROWS;
    const chirp_ratio *ratio = &job->fast.ratios[slot];
    float too_loud = 0;
    CHIRP_SHARE(block, 0, ratio->skipped ? 0 : blocks)
    {
        too_loud += !(chirp_loudness(job, slot, block) < CHIRP_MOST_LOUDNESS);
    }
    too_loud = chirp_team_sum(too_loud);
    if (too_loud > 0 && CHIRP_LANE == 0)
        chirp_reject(job, slot);
    chirp_team_sync();

    chirp_limits *limits = chirp_limits_at(job, slot, 0);
    const int skipped = ratio->skipped;
    const chirp_limited member = {
        slot, chirp_screen_start(job, slot, 0), chirp_is_covered(job, slot),
        chirp_loudness_of(job, chirp_group_of(job, slot)), chirp_limits_of(job, ratio, 1, 0, 0)};
    CHIRP_SHARE(i, 0, rows)
    {
        limits[i] = skipped ? never
                            : chirp_row_limits(job, member, (int)((unsigned)i / CHIRP_SCREEN_ROWS),
                                               (int)((unsigned)i % CHIRP_SCREEN_ROWS));
    }
}

#endif
