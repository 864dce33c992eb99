/* Each glitch is shaped as it looks in whitened strain, and then coloured like the noise. */
#include "sim/glitch.h"

#include "chirp/sim.h"
#include "dsp/fir.h"

#include <stdbool.h>

enum { LENGTH_S = 8, LEAD_S = 4 }; /* a glitch's samples start LEAD_S before its second */
enum { FADE_S = 2 };
enum { HAPPENS, KIND, TIME, SNR, FREQUENCY, WIDTH, PHASE, DRAWS };

static const double SNR_INDEX = 1.5; /* the number louder than x falls as x^-SNR_INDEX */
static const double SNR_MAX = 1e4;

typedef struct {
    double share, snr_min;
    double f_hz[2];
    double width[2]; /* of ln f; for an arch, its duration in seconds */
    bool is_arch;
} kind;

static const kind kinds[] = {
    {0.40, 6, {60, 250}, {0.4, 0.8}, false},   /* blips */
    {0.15, 6, {30, 60}, {0.3, 0.6}, false},    /* low blips, or tomtes */
    {0.15, 6, {40, 400}, {0.03, 0.15}, false}, /* narrow-band bursts */
    {0.25, 6, {25, 50}, {1, 3}, true},         /* scattered light */
    {0.05, 150, {60, 200}, {0.6, 1}, false},   /* loud ones */
};

typedef struct {
    double time_s; /* after the first sample */
    double snr, f_hz, width, cycles;
    bool is_arch;
} glitch;

chirp_status chirp_glitcher_create(const chirp_psd *psd, int sample_rate_hz, uint64_t seed,
                                   uint64_t stream, double rate_hz, chirp_glitcher *out,
                                   chirp_error *err)
{
    const size_t n = (size_t)LENGTH_S * sample_rate_hz, fade = (size_t)FADE_S * sample_rate_hz;
    *out = (chirp_glitcher){.seed = seed,
                            .stream = stream,
                            .sample_rate_hz = sample_rate_hz,
                            .asd = fftw_alloc_real(n / 2 + 1),
                            .rise = fftw_alloc_real(fade),
                            .samples = fftw_alloc_real(n),
                            .spectrum = fftw_alloc_complex(n / 2 + 1)};
    if (!out->asd || !out->rise || !out->samples || !out->spectrum)
        return chirp_fail_memory(err, "simulated glitches");
    for (size_t k = 0; k <= n / 2; k++) {
        const double power = chirp_psd_at(psd, (double)k / LENGTH_S);
        out->asd[k] = k > 0 && k < n / 2 && isfinite(power) ? sqrt(power) : 0;
    }
    for (size_t i = 0; i < fade; i++)
        out->rise[i] = chirp_ramp((double)i / (double)fade);
    out->rate_hz = rate_hz;
    return CHIRP_OK;
}

void chirp_glitcher_free(chirp_glitcher *glitcher)
{
    fftw_free(glitcher->asd);
    fftw_free(glitcher->rise);
    fftw_free(glitcher->samples);
    fftw_free(glitcher->spectrum);
    *glitcher = (chirp_glitcher){0};
}

static double log_uniform(const double range[2], double draw)
{
    return range[0] * pow(range[1] / range[0], draw);
}

static glitch choose(const double draws[DRAWS])
{
    const kind *k = kinds;
    for (double left = draws[KIND]; left > k->share && k + 1 < kinds + CHIRP_COUNT(kinds); k++)
        left -= k->share;
    return (glitch){.time_s = LEAD_S + draws[TIME],
                    .snr = fmin(SNR_MAX, k->snr_min * pow(draws[SNR], -1 / SNR_INDEX)),
                    .f_hz = log_uniform(k->f_hz, draws[FREQUENCY]),
                    .width = log_uniform(k->width, draws[WIDTH]),
                    .cycles = draws[PHASE],
                    .is_arch = k->is_arch};
}

static double bin_hz(int k)
{
    return (double)CHIRP_MAX(k, 1) / LENGTH_S;
}

/* A Gaussian in ln f, all of it arriving at once. Gives its energy at every frequency, so that a
 * low sample rate cuts the glitch off and does not rescale it. */
static double shape_burst(chirp_glitcher *g, const glitch *burst, int last)
{
    /* A loop for each step lets the processor overlap the calls. */
    double *sizes = g->samples;
    for (int k = 0; k <= last; k++)
        sizes[k] = log(bin_hz(k) / burst->f_hz);
    for (int k = 0; k <= last; k++) {
        const double away = sizes[k] / burst->width;
        sizes[k] = away * away / 2 < 50 ? exp(-away * away / 2) : exp(-50);
    }
    for (int k = 0; k <= last; k++) {
        const chirp_complex turn = chirp_turn(burst->cycles - bin_hz(k) * burst->time_s);
        g->spectrum[k][0] = sizes[k] * turn.re;
        g->spectrum[k][1] = sizes[k] * turn.im;
    }
    return sqrt(CHIRP_PI) * burst->f_hz * burst->width * exp(burst->width * burst->width / 4);
}

/* A tone that rises to f_hz and falls again, as light does off a swinging surface. */
static double shape_arch(chirp_glitcher *g, const glitch *arch, size_t n)
{
    const double swing_s = 1.5 * arch->width;
    double energy = 0;
    for (size_t i = 0; i < n; i++) {
        const double t = (double)i / g->sample_rate_hz - arch->time_s;
        const double size = chirp_ramp(1 - 2 * fabs(t) / arch->width);
        g->samples[i] = 0;
        if (size == 0)
            continue;
        const double cycles = arch->f_hz * swing_s / CHIRP_PI * sin(CHIRP_PI * t / swing_s);
        g->samples[i] = size * chirp_turn(arch->cycles + cycles).re;
        energy += g->samples[i] * g->samples[i];
    }
    chirp_fft_r2c(n, g->samples, g->spectrum);
    return energy * g->sample_rate_hz / 2;
}

static void render(chirp_glitcher *g, const glitch *one)
{
    const size_t rate = (size_t)g->sample_rate_hz, n = LENGTH_S * rate;
    const double energy = one->is_arch ? shape_arch(g, one, n) : shape_burst(g, one, (int)(n / 2));
    const double scale = one->snr / sqrt(4 * energy) / LENGTH_S;
    for (size_t k = 0; k <= n / 2; k++) {
        g->spectrum[k][0] *= scale * g->asd[k];
        g->spectrum[k][1] *= scale * g->asd[k];
    }
    chirp_fft_c2r(n, g->spectrum, g->samples);
    for (size_t i = 0; i < FADE_S * rate; i++) {
        g->samples[i] *= g->rise[i];
        g->samples[n - 1 - i] *= g->rise[i];
    }
}

void chirp_glitcher_add(chirp_glitcher *glitcher, chirp_segment seconds, double *strain)
{
    const int64_t rate = glitcher->sample_rate_hz;
    if (glitcher->rate_hz == 0)
        return;
    for (int64_t start_s = seconds.start - LENGTH_S + 1; start_s < seconds.end; start_s++) {
        double draws[DRAWS];
        chirp_uniform_fill(glitcher->seed, glitcher->stream, (uint64_t)(start_s + LEAD_S), DRAWS,
                           draws);
        if (draws[HAPPENS] >= glitcher->rate_hz)
            continue;
        const glitch one = choose(draws);
        render(glitcher, &one);
        const chirp_segment shared =
            chirp_segment_overlap(seconds, (chirp_segment){start_s, start_s + LENGTH_S});
        for (int64_t i = shared.start * rate; i < shared.end * rate; i++)
            strain[i - seconds.start * rate] += glitcher->samples[i - start_s * rate];
    }
}
