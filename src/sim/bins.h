/* A waveform at evenly spaced frequencies. */
#ifndef CHIRP_SIM_BINS_H
#define CHIRP_SIM_BINS_H

#include "dsp/fft.h"
#include "waveform/wave.h"

/* Sets bins[k], for 0 < first <= k < end, to h(k df_hz) delayed by delay_s. */
void chirp_bins_fill(const chirp_wave *wave, double df_hz, double delay_s, size_t first, size_t end,
                     fftw_complex *bins);

#endif
