/* The filter that turns a reference's SNR series into a member's, and what the screen misses. */
#ifndef CHIRP_ENGINE_STEPS_RATIO_H
#define CHIRP_ENGINE_STEPS_RATIO_H

#include "engine/steps/places.h"
#include "engine/steps/shape.h"

/* The share of the screen's band that it passes and interpolates faithfully. */
#define CHIRP_SCREEN_CLEAN 0.92f

typedef struct {
    float cycles, amplitude;
} chirp_polar;

/* `position` counts pieces from the low cut-off. Below that it is negative and linear in frequency,
 * and so is the ratio, which keeps the filter's response short. */
CHIRP_HD chirp_polar chirp_ratio_in(chirp_ratio_piece piece, float x)
{
    const float inside = CHIRP_MAX(x, 0.0f);
    const chirp_polar value = {piece.cycles[0] + x * (piece.cycles[1] + inside * piece.cycles[2]),
                               piece.amplitude[0] +
                                   x * (piece.amplitude[1] + inside * piece.amplitude[2])};
    return value;
}

CHIRP_HD int chirp_piece_of(float position)
{
    return (int)CHIRP_MAX(position, 0.0f);
}

CHIRP_HD chirp_polar chirp_ratio_at(const chirp_ratio *ratio, float position)
{
    const int piece = chirp_piece_of(position);
    return chirp_ratio_in(ratio->pieces[piece], position - piece);
}

/* Bin k's turn for a delay of `samples`, in a block of `length` samples, which is a power of two.
 */
CHIRP_HD float chirp_delay_cycles(int k, int samples, int length)
{
    return (float)(int)((unsigned)k * (unsigned)samples & (unsigned)(length - 1)) * (1.0f / length);
}

/* Whether the template starts above its reference, and so must be cut off by the ratio. */
CHIRP_HD int chirp_starts_late(const chirp_job *job, const chirp_shape *shape)
{
    return shape->k_low > chirp_bin_of(job, job->f_low_hz);
}

/* A member's band and the delay of its series, in terms of a screen block's bins. */
typedef struct {
    float low, high, cycles_a_bin, scale;
} chirp_screen_view;

CHIRP_HD chirp_screen_view chirp_screen_view_of(const chirp_job *job, int slot)
{
    const chirp_shape *shape = &job->shapes[slot];
    const float length = (float)job->fast.screen.length, bin = length / job->length;
    const chirp_screen_view view = {chirp_starts_late(job, shape) ? shape->k_low * bin : -1,
                                    shape->k_high * bin, job->fast.members[slot].shift / length,
                                    shape->power > 0 ? 1 / sqrtf(shape->power) : 0};
    return view;
}

/* What the screen multiplies bin k of a reference's block by, given the ratio and the window there.
 * It is normalised, so that the screen reads the SNR of a template that misses no data. */
CHIRP_HD chirp_complex chirp_screen_filter(chirp_screen_view view, int k, chirp_polar ratio,
                                           float window)
{
    const float inside = chirp_clampf(CHIRP_MIN(k - view.low, view.high - k) + 0.5f, 0, 1);
    return chirp_cscale(chirp_turnf(ratio.cycles + k * view.cycles_a_bin),
                        ratio.amplitude * inside * window * view.scale);
}

CHIRP_HD void chirp_fit_quadratic(float start, float middle, float end, float *coefficients)
{
    coefficients[0] = start;
    coefficients[1] = 4 * (middle - start) - (end - start);
    coefficients[2] = 2 * (end - start) - 4 * (middle - start);
}

CHIRP_HD float chirp_interval_middle_hz(const chirp_job *job, int j)
{
    const chirp_interval interval = job->noise.intervals[j];
    return (interval.low_hz + interval.high_hz) / 2;
}

/* The share of power in a hertz at the template's own sharp cut-offs, where they are not the
 * reference's too. A sharp edge rings for ever, and so spoils any finite block a little. */
CHIRP_HD float chirp_edge_density(const chirp_job *job, const chirp_wave *wave,
                                  const chirp_shape *shape)
{
    const int own[2] = {chirp_starts_late(job, shape), shape->k_high < job->length / 2};
    float density = 0;
    for (int side = 0; side < 2; side++) {
        if (!own[side])
            continue;
        const double f_hz = (side ? shape->k_high : shape->k_low) * job->df_hz;
        const float amplitude = chirp_wave_relative_amplitude(wave, chirp_freq_at(f_hz));
        density += amplitude * amplitude * chirp_noise_density(&job->noise, f_hz);
    }
    return shape->power > 0 ? density / shape->power : 0;
}

/* The larger of two points is at least their mean once the carrier is turned out. For points half
 * of `spacing_s` either side of a peak, that mean is the peak's z filtered by a cosine.
 * No interval in the template's band counts for less than `least` of a Newtonian template's. */
CHIRP_TEAM chirp_slack chirp_slack_of(const chirp_job *job, const chirp_shape *shape,
                                      float carrier_hz, float spacing_s, float least,
                                      float variance)
{
    const float clean_hz = CHIRP_SCREEN_CLEAN * job->rate_hz / job->fast.step;
    const float treble_hz = job->fast.k_treble * (float)job->df_hz;
    const float end_hz = shape->k_high * (float)job->df_hz;
    float loss = 0, square = 0, treble = 0;
    CHIRP_SIMD(reduction(+ : loss, square, treble))
    CHIRP_SHARE(j, 0, CHIRP_INTERVALS)
    {
        const float f_hz = chirp_interval_middle_hz(job, j);
        const float passed =
            f_hz < clean_hz ? chirp_turnf((f_hz - carrier_hz) * spacing_s / 2).re : 0;
        const float own = shape->cumulative[j + 1] - shape->cumulative[j];
        const float newtonian = f_hz < end_hz ? least * job->noise.intervals[j].power : 0;
        const float share = CHIRP_MAX(own, newtonian);
        loss += share * (1 - passed);
        square += share * (1 - passed) * (1 - passed);
        treble += f_hz > treble_hz ? share * (1 - passed) * (1 - passed) : 0;
    }
    const chirp_slack slack = {chirp_team_sum(loss),
                               sqrtf(fmaxf(chirp_team_sum(square), 0) + variance),
                               sqrtf(fmaxf(chirp_team_sum(treble), 0))};
    return slack;
}

CHIRP_TEAM float chirp_carrier_hz(const chirp_job *job, const chirp_shape *shape)
{
    const float band_hz = (float)job->rate_hz / job->fast.step;
    float mean_hz = 0;
    CHIRP_SIMD(reduction(+ : mean_hz))
    CHIRP_SHARE(j, 0, CHIRP_INTERVALS)
    {
        const float f_hz = chirp_interval_middle_hz(job, j);
        mean_hz += (shape->cumulative[j + 1] - shape->cumulative[j]) * CHIRP_MIN(f_hz, band_hz / 2);
    }
    return chirp_team_sum(mean_hz);
}

CHIRP_TEAM void chirp_fill_pieces(const chirp_job *job, int slot, const double *cycles)
{
    const double *reference = chirp_reference_cycles_of(job, chirp_group_of(job, slot));
    const float *amplitude = job->shapes[slot].amplitude;
    CHIRP_SHARE(i, 0, CHIRP_INTERVALS / 2)
    {
        const int j = 2 * i;
        const double whole = rint(cycles[j] - reference[j]);
        chirp_ratio_piece piece;
        chirp_fit_quadratic((float)(cycles[j] - reference[j] - whole),
                            (float)(cycles[j + 1] - reference[j + 1] - whole),
                            (float)(cycles[j + 2] - reference[j + 2] - whole), piece.cycles);
        chirp_fit_quadratic(amplitude[j], amplitude[j + 1], amplitude[j + 2], piece.amplitude);
        job->fast.ratios[slot].pieces[i] = piece;
    }
}

/* Whether a sharp edge of this density, over 4 pi^2, would spoil z too much in tapered blocks of
 * this length. At worst, a peak is 3/16 and 11/16 of a block from the middles of its tapers. */
CHIRP_HD int chirp_edge_spoils(const chirp_job *job, float edge, int length)
{
    const float most_variance = 1.5e-4f;
    return edge * (16.f / 3 + 16.f / 11) * job->rate_hz > most_variance * length;
}

/* A peak is an eighth of a brief block clear of its tapers, and half of that is left for ringing.
 */
CHIRP_TEAM int chirp_suits_brief(const chirp_job *job, int slot, float edge)
{
    const chirp_fast_job *fast = &job->fast;
    if (fast->brief.count == 0 || chirp_edge_spoils(job, edge, fast->brief.length))
        return 0;
    const float from_hz = (float)(fast->brief_band * job->rate_hz) / (2 * CHIRP_NARROW_BANDS);
    const float end_hz = job->shapes[slot].k_high * (float)job->df_hz;
    const float most_s = fast->brief.length / (16.0f * job->rate_hz);
    float too_long = 0;
    CHIRP_SHARE(i, 0, CHIRP_INTERVALS / 2)
    {
        const float *cycles = fast->ratios[slot].pieces[i].cycles;
        const float low_hz = job->noise.intervals[2 * i].low_hz;
        const float high_hz = job->noise.intervals[2 * i + 1].high_hz;
        too_long += high_hz > from_hz && low_hz < end_hz &&
                    fabsf(cycles[1] + cycles[2]) > most_s * (high_hz - low_hz);
    }
    return chirp_team_sum(too_long) == 0;
}

/* Hands a member to the direct path, for this block. One lane calls it. */
CHIRP_TEAM void chirp_reject(const chirp_job *job, int slot)
{
    job->fast.ratios[slot].skipped = 1;
    job->fast.rejected[chirp_take(&job->counts->rejected, 1)] = job->ids[slot];
}

/* Step, for each slot: the member's shape, its ratio and its slack. */
CHIRP_TEAM void chirp_step_ratio(const chirp_job *job, int slot)
{
    /* An edge of density p, T seconds from where a block ends, leaves an error of variance
     * p / (4 pi^2 T) in z. A screen block wraps round instead, which doubles that. */
    const float screen_guard_s = 0.05f, rounding = 0.015f;
    CHIRP_TEAM_SHARED double cycles[CHIRP_INTERVALS + 1];
    const chirp_wave *wave = &job->waves[job->ids[slot]];
    chirp_shape *shape = &job->shapes[slot];
    chirp_fill_shape(job, wave, 0, shape, cycles);
    chirp_fill_pieces(job, slot, cycles);

    const float edge = chirp_edge_density(job, wave, shape) / (float)(4 * CHIRP_PI * CHIRP_PI);
    const float variance = rounding * rounding + 2 * edge / screen_guard_s;
    const float carrier_hz = chirp_carrier_hz(job, shape);
    const float spacing_s = (float)job->fast.step / job->rate_hz;
    /* A glitch can make a narrow template's peak sharper than noise ever does. */
    const chirp_slack sampled = chirp_slack_of(job, shape, carrier_hz, spacing_s, 0.5f, variance);
    const chirp_slack interpolated =
        chirp_slack_of(job, shape, carrier_hz, spacing_s / CHIRP_SCREEN_OFFSETS, 0, variance);
    const int is_brief = chirp_suits_brief(job, slot, edge);
    if (CHIRP_LANE == 0) {
        chirp_ratio *ratio = &job->fast.ratios[slot];
        ratio->is_brief = is_brief;
        ratio->sampled = sampled;
        ratio->interpolated = interpolated;
        ratio->hit_count = ratio->peak_count = 0;
        ratio->skipped = job->fast.members[slot].filler || !(shape->power > 0);
        if (!ratio->skipped && chirp_edge_spoils(job, edge, job->fast.fine.length))
            chirp_reject(job, slot);
    }
}

#endif
