/* Peak finding and clustering on the direct path. */
#ifndef CHIRP_ENGINE_STEPS_PEAKS_H
#define CHIRP_ENGINE_STEPS_PEAKS_H

#include "engine/steps/coverage.h"
#include "engine/steps/team.h"

#include <stdlib.h>

/* The samples that matter: those reported, and a cluster window either side. */
CHIRP_HD int chirp_searched_first(const chirp_job *job)
{
    return CHIRP_MAX(job->first - job->window, 0);
}

CHIRP_HD int chirp_searched_end(const chirp_job *job)
{
    return CHIRP_MIN(job->end + job->window, job->length);
}

CHIRP_HD int chirp_cell_is_searched(const chirp_job *job, int cell)
{
    return (cell + 1) * CHIRP_CELL > chirp_searched_first(job) &&
           cell * CHIRP_CELL < chirp_searched_end(job);
}

/* Whether a cell whose largest raw |z|^2 is `power` could be above the threshold. */
CHIRP_HD int chirp_may_ring(const chirp_job *job, const chirp_shape *shape, float power)
{
    const float kept = job->missing ? CHIRP_LEAST_KEPT : 1;
    return power > job->threshold * job->threshold * shape->power * kept * 0.999f;
}

/* Normalises a cell's largest raw |z|^2. */
CHIRP_HD chirp_cell_peak chirp_weigh_cell(const chirp_job *job, const chirp_shape *shape,
                                          float power, int sample)
{
    chirp_cell_peak peak = {0, 0, sample};
    if (chirp_may_ring(job, shape, power))
        peak.gain = chirp_gain(shape, chirp_kept_at(job, shape, sample));
    if (power * peak.gain > job->threshold * job->threshold)
        peak.snr2 = power * peak.gain;
    return peak;
}

/* Of two equal peaks, the earlier wins. */
CHIRP_HD int chirp_outshines(float snr2, int sample, float other_snr2, int other_sample)
{
    return snr2 > other_snr2 || (snr2 == other_snr2 && sample < other_sample);
}

CHIRP_HD chirp_complex chirp_z_at(const chirp_job *job, int slot, int sample)
{
    return job->z[(size_t)slot * job->length + sample % job->rows * (job->length / job->rows) +
                  sample / job->rows];
}

/* Whether any sample of `cell` that is within the window of `own` outshines it. */
CHIRP_HD int chirp_cell_outshines(const chirp_job *job, int slot, int cell, chirp_cell_peak own)
{
    const chirp_cell_peak other = job->cells[(size_t)slot * (job->length / CHIRP_CELL) + cell];
    if (!chirp_outshines(other.snr2, other.sample, own.snr2, own.sample))
        return 0;
    if (abs(other.sample - own.sample) <= job->window)
        return 1;
    const int first = CHIRP_MAX(cell * CHIRP_CELL, own.sample - job->window);
    const int last = CHIRP_MIN((cell + 1) * CHIRP_CELL - 1, own.sample + job->window);
    for (int sample = first; sample <= last; sample++)
        if (chirp_cpower(chirp_z_at(job, slot, sample)) * other.gain > own.snr2)
            return 1;
    return 0;
}

CHIRP_HD int chirp_is_trigger(const chirp_job *job, int slot, chirp_cell_peak own)
{
    if (own.snr2 == 0 || own.sample < job->first || own.sample >= job->end)
        return 0;
    const int first = CHIRP_MAX(own.sample - job->window, 0) / CHIRP_CELL;
    const int last = CHIRP_MIN(own.sample + job->window, job->length - 1) / CHIRP_CELL;
    for (int cell = first; cell <= last; cell++)
        if (chirp_cell_outshines(job, slot, cell, own))
            return 0;
    return 1;
}

CHIRP_HD chirp_peak chirp_peak_at(const chirp_job *job, int slot, int sample)
{
    const chirp_peak peak = {slot, sample, chirp_z_at(job, slot, sample),
                             chirp_kept_at(job, &job->shapes[slot], sample)};
    return peak;
}

CHIRP_HD int chirp_series_length(const chirp_job *job)
{
    return (job->end - job->first + job->series_stride - 1) / job->series_stride;
}

/* Step, for each chunk of the first slot's series: lists its samples as if they were triggers. */
CHIRP_TEAM void chirp_step_series(const chirp_job *job, int item)
{
    const chirp_chunk chunk = chirp_chunk_at(item, chirp_series_length(job));
    CHIRP_SHARE(i, chunk.first, chunk.end)
    {
        job->exact_peaks[i] = chirp_peak_at(job, 0, job->first + i * job->series_stride);
    }
}

/* Step, for each chunk of each slot's cells: lists the triggers. */
CHIRP_TEAM void chirp_step_cluster(const chirp_job *job, int item)
{
    const int cells = job->length / CHIRP_CELL;
    const chirp_chunk chunk = chirp_chunk_at(item, cells);
    CHIRP_SHARE(cell, chunk.first, chunk.end)
    {
        const chirp_cell_peak own = job->cells[(size_t)chunk.row * cells + cell];
        if (chirp_is_trigger(job, chunk.row, own))
            job->exact_peaks[chirp_take(&job->counts->exact_peaks, 1)] =
                chirp_peak_at(job, chunk.row, own.sample);
    }
}

#endif
