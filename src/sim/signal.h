/* One injection as one detector records it. */
#ifndef CHIRP_SIM_SIGNAL_H
#define CHIRP_SIM_SIGNAL_H

#include "chirp/segments.h"
#include "chirp/sim.h"

/* The GPS seconds outside which the signal is zero, in every detector. */
chirp_segment chirp_signal_span_s(const chirp_injection *injection);

/* A signal is the sum of two parts. Its last few minutes are made whole, over this span. */
chirp_segment chirp_signal_late_span_s(const chirp_injection *injection);

/* The samples of that span. The caller frees *out with fftw_free; on failure it is NULL. */
chirp_status chirp_signal_render(const chirp_injection *injection, const chirp_detector *detector,
                                 int sample_rate_hz, double **out, chirp_error *err);

/* Adds the rest of it, if there is any, to the strain of these samples. */
void chirp_signal_add_early(const chirp_injection *injection, const chirp_detector *detector,
                            int sample_rate_hz, chirp_segment samples, double *strain);

/* The square of its amplitude, against that of the binary face-on and overhead. */
double chirp_signal_power(chirp_response response, double cos_inclination);

#endif
