/* The method of stationary phase undoes the Fourier transform: each moment has one frequency. */
#include "sim/inspiral.h"

#include "core/complex.h"
#include "core/hd.h"

double chirp_inspiral_hz(const chirp_wave *wave, double before_s)
{
    enum { ROUNDS = 8 }; /* each gains a digit or more, as the delay goes nearly as f^(-8/3) */
    double f_hz = wave->f_lower_hz;
    for (int i = 0; i < ROUNDS; i++)
        f_hz *= pow(chirp_wave_delay_s(wave, f_hz) / before_s, 3.0 / 8);
    return f_hz;
}

chirp_moment chirp_inspiral_moment(const chirp_wave *wave, double before_s)
{
    const chirp_freq at = chirp_freq_at(chirp_inspiral_hz(wave, before_s));
    const double step_hz = 1e-4 * at.f;
    const double hz_a_second =
        2 * step_hz /
        (chirp_wave_delay_s(wave, at.f - step_hz) - chirp_wave_delay_s(wave, at.f + step_hz));
    return (chirp_moment){.f_hz = at.f,
                          .amplitude = 2 * sqrt(hz_a_second) * wave->amplitude *
                                       chirp_wave_relative_amplitude(wave, at) /
                                       (at.f * sqrt(at.cbrt)),
                          .cycles = -at.f * before_s - chirp_wave_cycles(wave, at) - 1.0 / 8};
}

/* The phase is the cubic that has both moments' phases and frequencies. */
CHIRP_VECTORISED static void add_second(chirp_moment from, chirp_moment to, double sample_s,
                                        int first, int end, double *strain)
{
    const double turned = to.cycles - from.cycles;
    const double square = 3 * turned - 2 * from.f_hz - to.f_hz;
    const double cube = from.f_hz + to.f_hz - 2 * turned;
    for (int i = first; i < end; i++) {
        const double t = i * sample_s;
        const double cycles = from.cycles + t * (from.f_hz + t * (square + t * cube));
        strain[i - first] +=
            (from.amplitude + t * (to.amplitude - from.amplitude)) * chirp_turn(cycles).re;
    }
}

void chirp_inspiral_add(chirp_moment from, chirp_moment to, int sample_rate_hz, int first, int end,
                        double *strain)
{
    add_second(from, to, 1.0 / sample_rate_hz, first, end, strain);
}
