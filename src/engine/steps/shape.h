/* Normalisation: how a template's power is spread over frequency and along its track. */
#ifndef CHIRP_ENGINE_STEPS_SHAPE_H
#define CHIRP_ENGINE_STEPS_SHAPE_H

#include "engine/steps/noise.h"

/* The bin that holds a frequency; one that falls on a bin but for rounding gets that bin. */
CHIRP_HD int chirp_bin_of(const chirp_job *job, double f_hz)
{
    return (int)fmin(f_hz * job->duration_s + 1e-6, job->length / 2.0);
}

CHIRP_HD int chirp_band_low(const chirp_job *job, const chirp_wave *wave)
{
    return chirp_bin_of(job, fmax(job->f_low_hz, wave->f_lower_hz));
}

CHIRP_HD int chirp_band_high(const chirp_job *job, const chirp_wave *wave)
{
    const int end = CHIRP_MIN(chirp_bin_of(job, wave->f_end_hz) + 1, job->length / 2);
    return CHIRP_MAX(end, chirp_band_low(job, wave));
}

/* Bin k stands for the frequencies from k - 1/2 to k + 1/2. */
CHIRP_HD double chirp_bin_edge_hz(const chirp_job *job, int k)
{
    return (k - 0.5) * job->df_hz;
}

CHIRP_HD int chirp_nearest_bin(const chirp_job *job, double f_hz)
{
    return (int)(f_hz * job->duration_s + 0.5);
}

/* Where interval j starts, once it is clipped to the bins from k_low to k_high. */
CHIRP_HD double chirp_interval_start_hz(const chirp_job *job, int k_low, int k_high, int j)
{
    const double low = chirp_bin_edge_hz(job, k_low), high = chirp_bin_edge_hz(job, k_high);
    const double node = CHIRP_MAX(job->noise.nodes[j].f, low);
    return j == 0 ? low : CHIRP_MIN(node, high);
}

/* The interval in which the cumulative power passes `share`. */
CHIRP_HD int chirp_interval_of(const float *cumulative, float share)
{
    int j = 0;
    for (int stride = CHIRP_INTERVALS / 2; stride > 0; stride /= 2)
        if (cumulative[j + stride] <= share)
            j += stride;
    return j;
}

CHIRP_HD float chirp_part_of_interval(const float *cumulative, int j, float share)
{
    const float width = cumulative[j + 1] - cumulative[j];
    return width > 0 ? chirp_clampf((share - cumulative[j]) / width, 0, 1) : 0;
}

/* The frequency that has `share` of the template's power below it. */
CHIRP_HD double chirp_shape_divide(const chirp_job *job, const chirp_shape *shape, float share)
{
    const int j = chirp_interval_of(shape->cumulative, share);
    const float part = chirp_part_of_interval(shape->cumulative, j, share);
    const float a = shape->amplitude[j] * shape->amplitude[j];
    const float b = shape->amplitude[j + 1] * shape->amplitude[j + 1];
    const float slope = a + b > 0 ? (b - a) / (a + b) : 0;
    return chirp_noise_divide(&job->noise,
                              chirp_interval_start_hz(job, shape->k_low, shape->k_high, j),
                              chirp_interval_start_hz(job, shape->k_low, shape->k_high, j + 1),
                              part + slope * part * (1 - part));
}

CHIRP_TEAM void chirp_sample_nodes(const chirp_job *job, const chirp_wave *wave, float *amplitude,
                                   double *cycles)
{
    CHIRP_SHARE(j, 0, CHIRP_INTERVALS + 1)
    {
        const chirp_freq node = job->noise.nodes[j];
        const int region = chirp_wave_region(wave, node.f);
        amplitude[j] = chirp_wave_relative_amplitude_in(wave, region, node);
        cycles[j] = chirp_wave_cycles_in(wave, region, node);
    }
    chirp_team_sync();
}

CHIRP_HD float chirp_interval_power(const chirp_job *job, const chirp_shape *shape, int j)
{
    const chirp_interval interval = job->noise.intervals[j];
    const float a = shape->amplitude[j], b = shape->amplitude[j + 1], df_hz = (float)job->df_hz;
    float power = interval.power;
    if (interval.low_hz < (shape->k_low + 1) * df_hz ||
        interval.high_hz > (shape->k_high - 2) * df_hz) {
        const double from = chirp_interval_start_hz(job, shape->k_low, shape->k_high, j);
        const double to = chirp_interval_start_hz(job, shape->k_low, shape->k_high, j + 1);
        power =
            from < to
                ? (float)(chirp_noise_below(&job->noise, to) - chirp_noise_below(&job->noise, from))
                : 0;
    }
    return power * ((1 - interval.centroid) * a * a + interval.centroid * b * b);
}

/* Turns each interval's power, in cumulative[j + 1], into shares below each node. */
CHIRP_TEAM float chirp_accumulate(float *cumulative)
{
    float before = 0;
    CHIRP_SHARE(j, 1, CHIRP_INTERVALS + 1)
    {
        const float own = cumulative[j];
        cumulative[j] = before + chirp_team_prefix(own);
        before += chirp_team_sum(own);
    }
    chirp_team_sync();
    const float total = cumulative[CHIRP_INTERVALS];
    chirp_team_sync();
    CHIRP_SHARE(j, 0, CHIRP_INTERVALS + 1)
    {
        cumulative[j] = j > 0 && total > 0 ? cumulative[j] / total : 0;
    }
    chirp_team_sync();
    return total;
}

/* Seconds from the middle of interval j to t = 0, by stationary phase. */
CHIRP_HD float chirp_interval_delay_s(const chirp_job *job, const double *cycles, int j)
{
    return (float)(cycles[j] - cycles[j + 1]) /
           (float)(job->noise.nodes[j + 1].f - job->noise.nodes[j].f);
}

/* How many intervals lie before the block's history, given a template's phase at each node. */
CHIRP_HD int chirp_early_intervals(const chirp_job *job, const double *cycles)
{
    int j = 0;
    while (job->history_s > 0 && j < CHIRP_INTERVALS - 1 &&
           chirp_interval_delay_s(job, cycles, j) > job->history_s)
        j++;
    return j;
}

/* The first bin that the block has room for. */
CHIRP_HD int chirp_first_bin(const chirp_job *job, const double *cycles)
{
    const int j = chirp_early_intervals(job, cycles);
    return chirp_bin_of(job, j ? job->noise.nodes[j + 1].f : job->f_low_hz);
}

CHIRP_TEAM void chirp_fill_track(const chirp_job *job, const double *cycles, chirp_shape *shape)
{
    CHIRP_SHARE(q, 0, CHIRP_QUANTILES + 1)
    {
        /* The track's ends leave out a thousandth of the power, which may trail for long. */
        const float share = chirp_clampf((float)q / CHIRP_QUANTILES, 1e-3f, 1 - 1e-3f);
        const int j = chirp_interval_of(shape->cumulative, share);
        const float place = j + chirp_part_of_interval(shape->cumulative, j, share) - 0.5f;
        const int i = CHIRP_MIN(CHIRP_MAX((int)place, 0), CHIRP_INTERVALS - 2);
        const float early = chirp_interval_delay_s(job, cycles, i);
        const float late = chirp_interval_delay_s(job, cycles, i + 1);
        shape->track[q] = (early + (place - i) * (late - early)) * job->rate_hz / CHIRP_CELL;
    }
}

/* Fills a template's shape, and `cycles` with its phase at each node. For a team of one warp.
 * A time-domain template comes with each interval's power `measured`. That misses what the block
 * has no room for, so there stationary phase stands in. */
CHIRP_TEAM void chirp_fill_shape(const chirp_job *job, const chirp_wave *wave, int measured,
                                 chirp_shape *shape, double *cycles)
{
    if (CHIRP_LANE == 0) {
        shape->k_low = chirp_band_low(job, wave);
        shape->k_high = chirp_band_high(job, wave);
    }
    chirp_sample_nodes(job, wave, shape->amplitude, cycles);
    const int unmeasured = measured ? chirp_early_intervals(job, cycles) : (int)CHIRP_INTERVALS;
    CHIRP_SHARE(j, 0, unmeasured)
    {
        shape->cumulative[j + 1] = chirp_interval_power(job, shape, j);
    }
    chirp_team_sync();
    const float power = chirp_accumulate(shape->cumulative);
    if (CHIRP_LANE == 0) {
        shape->k_first =
            CHIRP_MIN(CHIRP_MAX(shape->k_low, chirp_first_bin(job, cycles)), shape->k_high);
        shape->power = power;
        shape->sigmasq = (float)(job->noise.sigmasq * wave->amplitude * wave->amplitude * power);
    }
    if (job->missing)
        chirp_fill_track(job, cycles, shape);
    chirp_team_sync();
}

/* Step, for each slot of the direct path. */
CHIRP_TEAM void chirp_step_shape(const chirp_job *job, int slot)
{
    CHIRP_TEAM_SHARED double cycles[CHIRP_INTERVALS + 1];
    chirp_fill_shape(job, &job->waves[job->ids[slot]], job->t3 != NULL, &job->shapes[slot], cycles);
}

#endif
