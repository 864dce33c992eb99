#include "sim/signal.h"

#include "chirp/gps.h"
#include "dsp/fir.h"
#include "sim/bins.h"
#include "sim/inspiral.h"
#include "sim/snr.h"
#include "waveform/taylort3.h"
#include "waveform/wave.h"

#include <string.h>

enum {
    MARGIN_S = 3, /* holds the ringdown, and the ringing of the band's edges */
    MAX_SAMPLES = 1 << 28
};

/* Before the merger: the late part of a long signal is whole from the first of these, and the early
 * part fades into it between the other two. */
enum { LATE_S = 256, FADE_START_S = 160, FADE_END_S = 128 };

/* The detector records (re + i im) times the face-on h+(f) at 1 Mpc, delayed. */
typedef struct {
    double re, im, delay_s;
} projection;

static projection incline(chirp_response response, double cos_inclination)
{
    return (projection){response.plus * (1 + cos_inclination * cos_inclination) / 2,
                        -response.cross * cos_inclination, response.delay_s};
}

double chirp_signal_power(chirp_response response, double cos_inclination)
{
    const projection onto = incline(response, cos_inclination);
    return onto.re * onto.re + onto.im * onto.im;
}

static projection project(const chirp_injection *injection, const chirp_detector *detector)
{
    const projection near = incline(
        chirp_detector_response(detector, chirp_sidereal_time_rad(injection->gps_s),
                                injection->ra_rad, injection->dec_rad, injection->polarization_rad),
        cos(injection->inclination_rad));
    const double re = near.re / injection->distance_mpc, im = near.im / injection->distance_mpc;
    const double cos_p = cos(2 * injection->coa_phase_rad),
                 sin_p = sin(2 * injection->coa_phase_rad);
    return (projection){re * cos_p - im * sin_p, re * sin_p + im * cos_p, near.delay_s};
}

/* Where the taper begins: three times sqrt(df/dt) below the cut-off, which keeps it smooth. */
static double taper_start_hz(const chirp_template *binary)
{
    const double f_hz = binary->f_lower_hz, duration_s = chirp_template_duration_s(binary, f_hz);
    return f_hz - fmin(f_hz / 4, 3 * sqrt(3 * f_hz / (8 * duration_s)));
}

static double duration_s(const chirp_template *binary)
{
    if (binary->model == CHIRP_MODEL_TAYLORT3) {
        chirp_t3 t3;
        chirp_t3_init(binary, 0, INFINITY, &t3);
        return t3.tau_start_s;
    }
    chirp_template uncut = *binary;
    uncut.f_lower_hz = 0;
    return chirp_template_duration_s(&uncut, taper_start_hz(binary));
}

static chirp_segment span_of(const chirp_template *binary, double merger_s)
{
    return (chirp_segment){(int64_t)floor(merger_s - duration_s(binary)) - MARGIN_S,
                           (int64_t)ceil(merger_s) + MARGIN_S};
}

chirp_segment chirp_signal_span_s(const chirp_injection *injection)
{
    return span_of(&injection->binary, injection->gps_s);
}

static bool has_early_part(const chirp_template *binary)
{
    return binary->model != CHIRP_MODEL_TAYLORT3 &&
           chirp_template_duration_s(binary, binary->f_lower_hz) > LATE_S;
}

/* The binary, with the cut-off of its late part. */
static chirp_template late_part(chirp_template binary)
{
    if (has_early_part(&binary)) {
        chirp_wave wave;
        chirp_wave_init(&binary, &wave);
        binary.f_lower_hz = chirp_inspiral_hz(&wave, LATE_S);
    }
    return binary;
}

chirp_segment chirp_signal_late_span_s(const chirp_injection *injection)
{
    const chirp_template late = late_part(injection->binary);
    return span_of(&late, injection->gps_s);
}

static double late_share(double before_s)
{
    return chirp_ramp((FADE_START_S - before_s) / (FADE_START_S - FADE_END_S));
}

void chirp_signal_add_early(const chirp_injection *injection, const chirp_detector *detector,
                            int sample_rate_hz, chirp_segment samples, double *strain)
{
    const chirp_template *binary = &injection->binary;
    if (!has_early_part(binary))
        return;
    chirp_wave wave;
    chirp_wave_init(binary, &wave);
    const projection onto = project(injection, detector);
    const double f_start_hz = taper_start_hz(binary);
    for (int64_t second = samples.start / sample_rate_hz; second * sample_rate_hz < samples.end;
         second++) {
        const double before_s = injection->gps_s - (double)second + onto.delay_s;
        if (before_s <= FADE_END_S)
            return;
        chirp_moment ends[2];
        for (int i = 0; i < 2; i++) {
            ends[i] = chirp_inspiral_moment(&wave, before_s - i);
            ends[i].cycles += atan2(onto.im, onto.re) / (2 * CHIRP_PI);
            ends[i].amplitude *=
                hypot(onto.re, onto.im) * (1 - late_share(before_s - i)) *
                chirp_ramp((ends[i].f_hz - f_start_hz) / (binary->f_lower_hz - f_start_hz));
        }
        const int64_t first = second * sample_rate_hz;
        const chirp_segment part =
            chirp_segment_overlap((chirp_segment){first, first + sample_rate_hz}, samples);
        chirp_inspiral_add(ends[0], ends[1], sample_rate_hz, (int)(part.start - first),
                           (int)(part.end - first), strain + (part.start - samples.start));
    }
}

/* The transform of n samples, of which t = 0 is merger_s after the first. */
typedef struct {
    size_t n;
    double df_hz, merger_s;
    fftw_complex *bins;
} spectrum;

static void fill_from_frequency(const chirp_template *binary, const spectrum *out)
{
    chirp_wave wave;
    chirp_wave_init(binary, &wave);
    const chirp_template late = late_part(*binary);
    const double f_start_hz = taper_start_hz(&late), width_hz = late.f_lower_hz - f_start_hz;
    const size_t end = (size_t)fmin((double)out->n / 2, ceil(wave.f_end_hz / out->df_hz));
    memset(out->bins, 0, (out->n / 2 + 1) * sizeof *out->bins);
    const size_t first = (size_t)ceil(f_start_hz / out->df_hz);
    chirp_bins_fill(&wave, out->df_hz, out->merger_s, first, end, out->bins);
    for (size_t k = first; k < end && (double)k * out->df_hz < late.f_lower_hz; k++) {
        const double taper = chirp_ramp(((double)k * out->df_hz - f_start_hz) / width_hz);
        out->bins[k][0] *= taper;
        out->bins[k][1] *= taper;
    }
}

static void fill_from_time(const chirp_template *binary, double *scratch, const spectrum *out)
{
    const double rate_hz = (double)out->n * out->df_hz;
    chirp_wave wave;
    chirp_t3 t3;
    chirp_wave_init(binary, &wave);
    chirp_t3_init(binary, 0, rate_hz / 2, &t3);
    for (size_t i = 0; i < out->n; i++)
        scratch[i] =
            wave.amplitude / rate_hz * chirp_t3_sample(&t3, out->merger_s - (double)i / rate_hz);
    chirp_fft_r2c(out->n, scratch, out->bins);
}

static void to_strain(const spectrum *face_on, projection onto, double *samples)
{
    for (size_t k = 0; k <= face_on->n / 2; k++) {
        double *bin = face_on->bins[k];
        const double re = bin[0] * face_on->df_hz, im = bin[1] * face_on->df_hz;
        bin[0] = re * onto.re - im * onto.im;
        bin[1] = re * onto.im + im * onto.re;
    }
    chirp_fft_c2r(face_on->n, face_on->bins, samples);
}

/* Takes the faint ringing in the first and last second smoothly to zero. */
static void taper_ends(double *samples, size_t count, int sample_rate_hz)
{
    for (int i = 0; i < sample_rate_hz; i++) {
        const double window = chirp_ramp((double)i / sample_rate_hz);
        samples[i] *= window;
        samples[count - 1 - i] *= window;
    }
}

/* The share is linear within each second, as is the early part's. */
static void fade_in(double *samples, double merger_s, int sample_rate_hz)
{
    for (int second = 0; merger_s - second > FADE_END_S; second++) {
        const double from = late_share(merger_s - second), to = late_share(merger_s - second - 1);
        for (int i = 0; i < sample_rate_hz; i++)
            *samples++ *= from + (to - from) * i / sample_rate_hz;
    }
}

chirp_status chirp_signal_render(const chirp_injection *injection, const chirp_detector *detector,
                                 int sample_rate_hz, double **out, chirp_error *err)
{
    const chirp_segment span = chirp_signal_late_span_s(injection);
    const int64_t length_s = span.end - span.start;
    *out = NULL;
    if (length_s > MAX_SAMPLES / sample_rate_hz)
        return chirp_fail(
            err, CHIRP_ERR_INPUT,
            "the injection at GPS %.3f lasts %.0f s, over the limit of %d s at %d Hz: "
            "raise its f_lower",
            injection->gps_s, (double)length_s, MAX_SAMPLES / sample_rate_hz, sample_rate_hz);
    const size_t count = (size_t)length_s * sample_rate_hz, n = chirp_fft_size(count);
    const projection onto = project(injection, detector);
    const spectrum face_on = {.n = n,
                              .df_hz = sample_rate_hz / (double)n,
                              .merger_s = injection->gps_s - (double)span.start + onto.delay_s,
                              .bins = fftw_alloc_complex(n / 2 + 1)};
    double *samples = face_on.bins ? fftw_alloc_real(n) : NULL;
    if (samples) {
        if (injection->binary.model == CHIRP_MODEL_TAYLORT3)
            fill_from_time(&injection->binary, samples, &face_on);
        else
            fill_from_frequency(&injection->binary, &face_on);
        to_strain(&face_on, onto, samples);
        taper_ends(samples, count, sample_rate_hz);
        if (has_early_part(&injection->binary))
            fade_in(samples, face_on.merger_s, sample_rate_hz);
    }
    fftw_free(face_on.bins);
    *out = samples;
    return samples ? CHIRP_OK : chirp_fail_memory(err, "an injected signal");
}

double chirp_injection_snr(const chirp_injection *injection, const chirp_detector *detector,
                           const chirp_psd *psd, double f_low_hz)
{
    const projection onto = project(injection, detector);
    return hypot(onto.re, onto.im) * chirp_face_on_snr(&injection->binary, psd, f_low_hz);
}

static chirp_status check_range(const char *name, double value, double min, double max,
                                const char *unit, chirp_error *err)
{
    if (value >= min && value <= max)
        return CHIRP_OK;
    return chirp_fail(err, CHIRP_ERR_INPUT, "%s is %.12g, but must be from %.4g to %.4g %s", name,
                      value, min, max, unit);
}

chirp_status chirp_injection_resolve(chirp_injection *injection, chirp_error *err)
{
    /* The limits on angles catch tables in degrees, and allow for rounding. */
    const double turn = 2.001 * CHIRP_PI;
    chirp_template *binary = &injection->binary;
    CHIRP_TRY(chirp_template_resolve(binary, err));
    CHIRP_TRY(check_range("f_lower", binary->f_lower_hz, 1, 8192, "Hz", err));
    CHIRP_TRY(check_range("tc", injection->gps_s, 0, (double)CHIRP_GPS_MAX_S, "s", err));
    CHIRP_TRY(check_range("distance", injection->distance_mpc, 1e-6, 1e7, "Mpc", err));
    CHIRP_TRY(check_range("inclination", injection->inclination_rad, -turn, turn, "rad", err));
    CHIRP_TRY(check_range("coa_phase", injection->coa_phase_rad, -turn, turn, "rad", err));
    CHIRP_TRY(check_range("ra", injection->ra_rad, -turn, turn, "rad", err));
    CHIRP_TRY(check_range("dec", injection->dec_rad, -turn / 4, turn / 4, "rad", err));
    CHIRP_TRY(check_range("polarization", injection->polarization_rad, -turn, turn, "rad", err));
    CHIRP_TRY(check_range("volume", injection->volume_mpc3, 0, 1e30, "Mpc^3", err));
    if (chirp_template_f_end_hz(binary) <= binary->f_lower_hz)
        return chirp_fail(
            err, CHIRP_ERR_INPUT, "its %s waveform ends at %.3g Hz, below f_lower (%g)",
            chirp_model_name(binary->model), chirp_template_f_end_hz(binary), binary->f_lower_hz);
    return CHIRP_OK;
}
