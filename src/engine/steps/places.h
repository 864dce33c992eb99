/* Where a member's and a group's things lie in the fast engine's arrays. Groups count from the
 * first of those in hand. */
#ifndef CHIRP_ENGINE_STEPS_PLACES_H
#define CHIRP_ENGINE_STEPS_PLACES_H

#include "engine/job.h"

CHIRP_HD int chirp_group_of(const chirp_job *job, int slot)
{
    return job->fast.members[slot].group - job->fast.first_group;
}

CHIRP_HD const chirp_wave *chirp_reference_of(const chirp_job *job, int group)
{
    return &job->waves[job->fast.reference_ids[job->fast.first_group + group]];
}

/* The reference's phase at each node. */
CHIRP_HD double *chirp_reference_cycles_of(const chirp_job *job, int group)
{
    return job->fast.reference_cycles + (size_t)group * (CHIRP_INTERVALS + 1);
}

CHIRP_HD chirp_complex *chirp_series_of(const chirp_job *job, int group)
{
    return job->fast.series + (size_t)group * (job->length / 2);
}

/* For blocks from -CHIRP_OUTER_BLOCKS to as many past the last. */
CHIRP_HD float *chirp_loudness_of(const chirp_job *job, int group)
{
    return job->fast.loudness + group * (job->fast.screen.count + 2 * CHIRP_OUTER_BLOCKS) +
           CHIRP_OUTER_BLOCKS;
}

/* For each row of this screen block and the later ones. */
CHIRP_HD chirp_limits *chirp_limits_at(const chirp_job *job, int slot, int block)
{
    return job->fast.limits + ((size_t)slot * job->fast.screen.count + block) * CHIRP_SCREEN_ROWS;
}

CHIRP_HD chirp_hit *chirp_hits_of(const chirp_job *job, int slot)
{
    return job->fast.hits + (size_t)slot * job->fast.hit_room;
}

#endif
