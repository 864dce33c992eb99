/* Frequency-domain waveforms, evaluated inline on the host and the device.
 *
 *   h(f) = amplitude f^(-7/6) relative_amplitude(f) exp(-2 pi i cycles(f))
 *
 * is h+ face-on at 1 Mpc, with LAL's time origin. TaylorF2 has LAL's constant phase; IMRPhenomD has
 * phase 0 at the template's own cut-off, or at 20 Hz if it has none. No cut-off is applied: both
 * functions continue smoothly past f_end_hz. Frequencies must be positive. */
#ifndef CHIRP_WAVEFORM_WAVE_H
#define CHIRP_WAVEFORM_WAVE_H

#include "chirp/template.h"
#include "core/hd.h"

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What every template needs of a frequency. */
typedef struct {
    double f, cbrt, inverse_cbrt, log;
} chirp_freq;

/* Bands within which one formula holds, in order of frequency. A Taylor model has only the first,
 * or only the second once it is shifted in time. For IMRPhenomD the first is empty. */
enum {
    CHIRP_REGION_TAYLOR,
    CHIRP_REGION_INSPIRAL,
    CHIRP_REGION_LATE_INSPIRAL, /* the inspiral's phase with the intermediate amplitude */
    CHIRP_REGION_INTERMEDIATE,
    CHIRP_REGION_MERGER, /* the ringdown's phase with the intermediate amplitude */
    CHIRP_REGION_RINGDOWN,
    CHIRP_WAVE_REGIONS
};

/* Coefficients for f in Hz and phase in cycles. Only terms of a few cycles are held in float. */
typedef struct {
    double f_lower_hz, f_end_hz, amplitude;
    double region_end_hz[CHIRP_WAVE_REGIONS];
    chirp_model model; /* never CHIRP_MODEL_AUTO */
    struct {
        double falling[4]; /* of f^(-1/3), f^(-2/3), f^(-1), f^(-5/3) */
        double rising[7];  /* of f^(k/3) */
        double log[2];     /* of f^(k/3) ln f */
    } inspiral;
    struct {
        double constant, linear, log, inverse_cube;
    } intermediate;
    struct {
        double constant, linear;
        float inverse, three_quarters, arctangent, centre_hz, per_width_hz;
    } merger;
    float inspiral_amplitude[8]; /* of f^(k/3), k = 2 to 9 */
    struct {
        float centre_hz, powers[5]; /* of f - centre_hz */
    } intermediate_amplitude;
    struct {
        float height, decay, centre_hz, per_width_hz;
    } ringdown_amplitude;
} chirp_wave;

/* A TaylorT3 template gives the 2PN TaylorF2 of the same masses, and keeps its model. */
void chirp_wave_init(const chirp_template *tmpl, chirp_wave *wave);

/* Time from the moment the signal passes f_hz to t = 0, by the slope of the phase. It can be
 * negative near the end, and need not fall steadily there. */
double chirp_wave_delay_s(const chirp_wave *wave, double f_hz);

/* Moves t = 0 to the moment that the signal passes f_hz. A TaylorT3 wave becomes a TaylorF2. */
void chirp_wave_time_from(chirp_wave *wave, double f_hz);

CHIRP_HD chirp_freq chirp_freq_at(double f_hz)
{
    const double root = cbrt(f_hz);
    const chirp_freq at = {f_hz, root, 1 / root, log(f_hz)};
    return at;
}

/* A region holds the frequencies from the end of the one before up to, but not including, this. */
CHIRP_HD double chirp_wave_region_end_hz(const chirp_wave *wave, int region)
{
    return wave->region_end_hz[region];
}

CHIRP_HD int chirp_wave_region(const chirp_wave *wave, double f_hz)
{
    int region = 0;
    for (int i = 0; i < CHIRP_WAVE_REGIONS - 1; i++)
        region += f_hz >= wave->region_end_hz[i];
    return region;
}

/* To 2e-7: Abramowitz and Stegun 4.4.49, about an angle of pi/4. */
CHIRP_HD float chirp_wave_atan(float x)
{
    const float t = (fabsf(x) - 1) / (fabsf(x) + 1), s = t * t;
    const float tail =
        -0.07528964f + s * (0.0429096138f + s * (-0.0161657367f + s * 0.0028662257f));
    const float series =
        -0.3333314528f +
        s * (0.1999355085f + s * (-0.1420889944f + s * (0.1065626393f + s * tail)));
    return copysignf((float)(CHIRP_PI / 4) + t * (1 + s * series), x);
}

/* exp(x) to 1e-5 for -2 < x < 8, by squaring. It is held below 1e17, so that neither it nor its
 * inverse leaves float's range. */
CHIRP_HD float chirp_wave_exp(float x)
{
    const float t = CHIRP_MIN(x, 38.f) * (1.f / 32);
    float e = 1 + t * (1 + t * (1.f / 2 + t * (1.f / 6 + t * (1.f / 24 + t * (1.f / 120)))));
    e *= e, e *= e, e *= e, e *= e;
    return e * e;
}

/* `quadratic` is the coefficient of f^(2/3), with all higher powers folded into it. */
CHIRP_HD double chirp_wave_series_cycles(const chirp_wave *wave, chirp_freq at, double quadratic)
{
    const double u = at.cbrt, w = at.inverse_cbrt;
    const double *down = wave->inspiral.falling, *up = wave->inspiral.rising;
    const double *logs = wave->inspiral.log;
    const double rising = up[0] + at.log * logs[0] + u * (up[1] + at.log * logs[1] + u * quadratic);
    return rising + w * (down[0] + w * (down[1] + w * (down[2] + w * w * down[3])));
}

/* Khan et al. 2016, arXiv:1508.07253, Eq. (28). */
CHIRP_HD double chirp_wave_inspiral_cycles(const chirp_wave *wave, chirp_freq at)
{
    const double u = at.cbrt, *up = wave->inspiral.rising;
    return chirp_wave_series_cycles(wave, at,
                                    up[2] + u * (up[3] + u * (up[4] + u * (up[5] + u * up[6]))));
}

/* Eq. (16). */
CHIRP_HD double chirp_wave_intermediate_cycles(const chirp_wave *wave, chirp_freq at)
{
    const double inverse = at.inverse_cbrt * at.inverse_cbrt * at.inverse_cbrt;
    return wave->intermediate.constant + wave->intermediate.linear * at.f +
           wave->intermediate.log * at.log +
           wave->intermediate.inverse_cube * (inverse * inverse * inverse);
}

/* Eq. (14). */
CHIRP_HD double chirp_wave_merger_cycles(const chirp_wave *wave, chirp_freq at)
{
    const float f = (float)at.f, w = (float)at.inverse_cbrt;
    const float offset = (f - wave->merger.centre_hz) * wave->merger.per_width_hz;
    const float curved = wave->merger.inverse * (w * w * w) +
                         wave->merger.three_quarters * sqrtf(f * sqrtf(f)) +
                         wave->merger.arctangent * chirp_wave_atan(offset);
    return wave->merger.constant + wave->merger.linear * at.f + curved;
}

/* Eq. (30). */
CHIRP_HD float chirp_wave_inspiral_amplitude(const chirp_wave *wave, chirp_freq at)
{
    const float u = (float)at.cbrt, *a = wave->inspiral_amplitude;
    const float tail = a[4] + u * (a[5] + u * (a[6] + u * a[7]));
    return 1 + u * u * (a[0] + u * (a[1] + u * (a[2] + u * (a[3] + u * tail))));
}

/* Eq. (21). */
CHIRP_HD float chirp_wave_intermediate_amplitude(const chirp_wave *wave, chirp_freq at)
{
    const float x = (float)at.f - wave->intermediate_amplitude.centre_hz;
    const float *a = wave->intermediate_amplitude.powers;
    return a[0] + x * (a[1] + x * (a[2] + x * (a[3] + x * a[4])));
}

/* Eq. (19). */
CHIRP_HD float chirp_wave_ringdown_amplitude(const chirp_wave *wave, chirp_freq at)
{
    const float x =
        ((float)at.f - wave->ringdown_amplitude.centre_hz) * wave->ringdown_amplitude.per_width_hz;
    return wave->ringdown_amplitude.height /
           ((1 + x * x) * chirp_wave_exp(wave->ringdown_amplitude.decay * x));
}

/* With a constant region, this and the next have no branch and no library call. */
CHIRP_HD double chirp_wave_cycles_in(const chirp_wave *wave, int region, chirp_freq at)
{
    if (region == CHIRP_REGION_TAYLOR)
        return chirp_wave_series_cycles(wave, at, wave->inspiral.rising[2]);
    if (region <= CHIRP_REGION_LATE_INSPIRAL)
        return chirp_wave_inspiral_cycles(wave, at);
    if (region == CHIRP_REGION_INTERMEDIATE)
        return chirp_wave_intermediate_cycles(wave, at);
    return chirp_wave_merger_cycles(wave, at);
}

CHIRP_HD float chirp_wave_relative_amplitude_in(const chirp_wave *wave, int region, chirp_freq at)
{
    if (region == CHIRP_REGION_TAYLOR)
        return 1;
    if (region == CHIRP_REGION_INSPIRAL)
        return chirp_wave_inspiral_amplitude(wave, at);
    if (region <= CHIRP_REGION_MERGER)
        return chirp_wave_intermediate_amplitude(wave, at);
    return chirp_wave_ringdown_amplitude(wave, at);
}

CHIRP_HD double chirp_wave_cycles(const chirp_wave *wave, chirp_freq at)
{
    return chirp_wave_cycles_in(wave, chirp_wave_region(wave, at.f), at);
}

CHIRP_HD float chirp_wave_relative_amplitude(const chirp_wave *wave, chirp_freq at)
{
    return chirp_wave_relative_amplitude_in(wave, chirp_wave_region(wave, at.f), at);
}

#ifdef __cplusplus
}
#endif
#endif
