/* Coloured noise: independent pieces, fixed in GPS time and drawn frequency by frequency, that fade
 * into each other at constant power. A frequency's amplitude does not depend on the sample rate. */
#include "chirp/gps.h"
#include "chirp/sim.h"
#include "dsp/fft.h"

#include "sim/glitch.h"

#include <stdlib.h>
#include <string.h>

enum { PIECE_S = 32, FADE_S = 8, STEP_S = PIECE_S - FADE_S };

/* Random numbers set aside for a piece: enough for the highest sample rate. */
static const int64_t DRAWS_PER_PIECE = INT64_C(1) << 24;

struct chirp_noise {
    uint64_t seed, stream;
    size_t length, fade; /* samples in a piece, and in a fade */
    int64_t held;        /* the piece whose step `samples` starts with */
    float *white;
    double *samples, *tail, *gain, *rise;
    fftw_complex *spectrum;
    chirp_glitcher glitcher;
};

/* FNV-1a. */
static uint64_t hash(const char *text)
{
    uint64_t sum = 0xcbf29ce484222325u;
    for (; *text; text++)
        sum = (sum ^ (unsigned char)*text) * 0x100000001b3u;
    return sum;
}

static void design(chirp_noise *noise, const chirp_psd *psd)
{
    for (size_t k = 0; k < noise->length / 2; k++) {
        const double power = chirp_psd_at(psd, (double)k / PIECE_S);
        noise->gain[k] = k > 0 && isfinite(power) ? sqrt(power / (4 * PIECE_S)) : 0;
    }
    /* Smooth to rounding at both ends, or a seismic wall of 1e15 in power would leak into the band.
     */
    for (size_t i = 0; i <= noise->fade; i++)
        noise->rise[i] = sin(CHIRP_PI / 4 * erfc(11 * (0.5 - (double)i / (double)noise->fade)));
}

chirp_status chirp_noise_create(const chirp_psd *psd, int sample_rate_hz, uint64_t seed,
                                const char *detector, chirp_noise **out, chirp_error *err)
{
    const size_t n = (size_t)PIECE_S * sample_rate_hz, fade = (size_t)FADE_S * sample_rate_hz;
    chirp_noise *noise = malloc(sizeof *noise);
    *out = NULL;
    if (noise)
        *noise = (chirp_noise){.seed = seed,
                               .stream = hash(detector),
                               .length = n,
                               .fade = fade,
                               .held = INT64_MIN,
                               .white = malloc(n * sizeof(float)),
                               .samples = fftw_alloc_real(n),
                               .tail = fftw_alloc_real(fade),
                               .gain = fftw_alloc_real(n / 2),
                               .rise = fftw_alloc_real(fade + 1),
                               .spectrum = fftw_alloc_complex(n / 2 + 1)};
    if (!noise || !noise->white || !noise->samples || !noise->tail || !noise->gain ||
        !noise->rise || !noise->spectrum) {
        chirp_noise_free(noise);
        return chirp_fail_memory(err, "simulated noise");
    }
    design(noise, psd);
    *out = noise;
    return CHIRP_OK;
}

chirp_status chirp_noise_set_glitches(chirp_noise *noise, const chirp_psd *psd, double rate_hz,
                                      chirp_error *err)
{
    noise->held = INT64_MIN;
    chirp_glitcher_free(&noise->glitcher);
    return chirp_glitcher_create(psd, (int)(noise->length / PIECE_S), noise->seed, ~noise->stream,
                                 rate_hz, &noise->glitcher, err);
}

void chirp_noise_free(chirp_noise *noise)
{
    if (!noise)
        return;
    free(noise->white);
    fftw_free(noise->samples);
    fftw_free(noise->tail);
    fftw_free(noise->gain);
    fftw_free(noise->rise);
    fftw_free(noise->spectrum);
    chirp_glitcher_free(&noise->glitcher);
    free(noise);
}

static void draw_piece(chirp_noise *noise, int64_t piece)
{
    const size_t n = noise->length;
    chirp_gaussian_fill(noise->seed, noise->stream, piece * DRAWS_PER_PIECE, n, noise->white);
    for (size_t k = 0; k < n / 2; k++) {
        noise->spectrum[k][0] = noise->gain[k] * noise->white[2 * k];
        noise->spectrum[k][1] = noise->gain[k] * noise->white[2 * k + 1];
    }
    noise->spectrum[n / 2][0] = noise->spectrum[n / 2][1] = 0;
    chirp_fft_c2r(n, noise->spectrum, noise->samples);
}

static void hold_piece(chirp_noise *noise, int64_t piece)
{
    const size_t fade = noise->fade;
    if (noise->held != piece - 1)
        draw_piece(noise, piece - 1);
    memcpy(noise->tail, noise->samples + noise->length - fade, fade * sizeof(double));
    draw_piece(noise, piece);
    for (size_t i = 0; i < fade; i++)
        noise->samples[i] =
            noise->rise[i] * noise->samples[i] + noise->rise[fade - i] * noise->tail[i];
    chirp_glitcher_add(&noise->glitcher, (chirp_segment){piece * STEP_S, (piece + 1) * STEP_S},
                       noise->samples);
    noise->held = piece;
}

void chirp_noise_fill(chirp_noise *noise, int64_t first, size_t count, double *strain)
{
    const int64_t step = (int64_t)(noise->length - noise->fade);
    for (size_t done = 0; done < count;) {
        const int64_t sample = first + (int64_t)done, piece = chirp_floor_div(sample, step);
        if (piece != noise->held)
            hold_piece(noise, piece);
        const int64_t skip = sample - piece * step;
        const size_t take = CHIRP_MIN((size_t)(step - skip), count - done);
        memcpy(strain + done, noise->samples + skip, take * sizeof *strain);
        done += take;
    }
}
