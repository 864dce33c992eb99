#include "search/surroundings.h"

#include "condition/band.h"
#include "core/array.h"
#include "core/hd.h"

#include <math.h>

static const double MOST_TRACK_S = 16, BEFORE_TRACK_S = 2, AFTER_S = 1;
static const double PSD_STEP_HZ = 0.25;

static bool is_covered(const chirp_block *block, size_t sample)
{
    return !block->coverage || block->coverage[sample / CHIRP_CELL] > 0;
}

/* The first sample that holds strain, at most `reach` before `sample`. */
static size_t first_covered(const chirp_block *block, size_t sample, double reach)
{
    size_t first = sample - (size_t)fmin(reach, (double)sample);
    while (first < sample && !is_covered(block, first))
        first = CHIRP_MIN((first / CHIRP_CELL + 1) * CHIRP_CELL, sample);
    return first;
}

static chirp_status copy_strain(const chirp_conditioned *strain, double rate_hz, size_t sample,
                                double before_s, chirp_curve *out, chirp_error *err)
{
    const chirp_block *block = &strain->block;
    const size_t first = first_covered(block, sample, before_s * rate_hz);
    size_t end = CHIRP_MIN(sample + (size_t)(AFTER_S * rate_hz), block->length);
    while (end > sample + 1 && !is_covered(block, end - 1))
        end--;
    CHIRP_TRY(chirp_curve_create((double)strain->epoch_s + (double)first / rate_hz, 1 / rate_hz,
                                 end - first, out, err));
    for (size_t i = first; i < end; i++)
        out->values[i - first] = block->whitened[i];
    return CHIRP_OK;
}

static double power_at(const chirp_psd *psd, size_t k)
{
    return chirp_psd_at(psd, (double)k * PSD_STEP_HZ);
}

/* A given PSD may be known over less than the band. Within it, whitening removes strong lines
 * altogether; readers need finite values, so those get the largest that there is. */
static chirp_status copy_psd(const chirp_psd *psd, const chirp_band *band, double variance,
                             chirp_curve *out, chirp_error *err)
{
    size_t first = (size_t)ceil(band->f_low_hz / PSD_STEP_HZ);
    size_t end = (size_t)(band->f_high_hz / PSD_STEP_HZ) + 1;
    while (first < end && !isfinite(power_at(psd, first)))
        first++;
    while (end > first && !isfinite(power_at(psd, end - 1)))
        end--;
    double largest = 0;
    for (size_t k = first; k < end; k++)
        if (isfinite(power_at(psd, k)))
            largest = fmax(largest, power_at(psd, k));
    CHIRP_TRY(chirp_curve_create((double)first * PSD_STEP_HZ, PSD_STEP_HZ, end - first, out, err));
    for (size_t k = first; k < end; k++)
        out->values[k - first] = variance * fmin(power_at(psd, k), largest);
    return CHIRP_OK;
}

static double track_start_hz(const chirp_block *block, const chirp_band *band,
                             const chirp_template *tmpl, size_t sample)
{
    const double whole = ceil(chirp_template_duration_s(tmpl, band->f_low_hz) * band->rate_hz);
    const double covered_s = (double)(sample - first_covered(block, sample, whole)) / band->rate_hz;
    size_t k = (size_t)ceil(fmax(band->f_low_hz, tmpl->f_lower_hz) / PSD_STEP_HZ);
    CHIRP_BISECT(k, (size_t)(band->f_high_hz / PSD_STEP_HZ),
                 chirp_template_duration_s(tmpl, (double)k * PSD_STEP_HZ) > covered_s);
    return (double)k * PSD_STEP_HZ;
}

chirp_status chirp_surroundings(const chirp_engine_options *options,
                                const chirp_conditioned *strain, const chirp_template *tmpl,
                                size_t sample, double variance, chirp_detector_series *out,
                                chirp_error *err)
{
    chirp_band band;
    CHIRP_TRY(chirp_band_choose(options->sample_rate_hz, options->f_low_hz, &band, err));
    out->f_start_hz = track_start_hz(&strain->block, &band, tmpl, sample);
    const double track_s = fmin(chirp_template_duration_s(tmpl, band.f_low_hz), MOST_TRACK_S);
    CHIRP_TRY(
        copy_strain(strain, band.rate_hz, sample, track_s + BEFORE_TRACK_S, &out->whitened, err));
    return copy_psd(strain->block.psd, &band, variance, &out->psd, err);
}
