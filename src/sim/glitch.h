/* Seeded glitches: short bursts in one detector, drawn for each GPS second. */
#ifndef CHIRP_SIM_GLITCH_H
#define CHIRP_SIM_GLITCH_H

#include "chirp/psd.h"
#include "chirp/segments.h"
#include "dsp/fft.h"

/* All zeros gives no glitches. */
typedef struct {
    uint64_t seed, stream;
    double rate_hz;
    int sample_rate_hz;
    double *asd, *rise, *samples;
    fftw_complex *spectrum;
} chirp_glitcher;

/* SNRs are against `psd`; rate_hz is at most 1. The caller frees *out, even on failure. */
chirp_status chirp_glitcher_create(const chirp_psd *psd, int sample_rate_hz, uint64_t seed,
                                   uint64_t stream, double rate_hz, chirp_glitcher *out,
                                   chirp_error *err);
void chirp_glitcher_free(chirp_glitcher *glitcher);

/* Adds to the strain of these GPS seconds. */
void chirp_glitcher_add(chirp_glitcher *glitcher, chirp_segment seconds, double *strain);

#endif
