/* The slow start of a long signal, made directly in time, so that any stretch of it can be had
 * without the rest. */
#ifndef CHIRP_SIM_INSPIRAL_H
#define CHIRP_SIM_INSPIRAL_H

#include "waveform/wave.h"

/* The frequency that the wave has this long before t = 0, which is a minute or more. */
double chirp_inspiral_hz(const chirp_wave *wave, double before_s);

/* The face-on wave at 1 Mpc is the real part of amplitude * exp(2 pi i cycles). */
typedef struct {
    double f_hz, amplitude, cycles;
} chirp_moment;

chirp_moment chirp_inspiral_moment(const chirp_wave *wave, double before_s);

/* Adds samples first <= i < end of the second between two moments, to strain[0] onward. */
void chirp_inspiral_add(chirp_moment from, chirp_moment to, int sample_rate_hz, int first, int end,
                        double *strain);

#endif
