/* A Q-transform of whitened strain, whose Q follows a chirp: at each frequency the window is as
 * long as a signal of the chirp mass stays there. Where the energy lies does not depend on that
 * mass. */
#ifndef CHIRP_REPORT_SCAN_H
#define CHIRP_REPORT_SCAN_H

#include "chirp/error.h"

#include <stddef.h>

enum { CHIRP_SCAN_COLUMNS = 512, CHIRP_SCAN_ROWS = 256 };

typedef struct {
    double start_s, span_s; /* the span times the sample rate is a whole number */
    double f_min_hz, f_max_hz;
    double chirp_mass; /* Msun */
} chirp_scan_view;

/* Rows are evenly spaced in the logarithm of frequency, from the lowest. Noise has a mean energy of
 * 1, and a signal that fits one window adds half the square of its SNR. */
typedef struct {
    float energy[CHIRP_SCAN_ROWS][CHIRP_SCAN_COLUMNS];
} chirp_scan;

double chirp_scan_row_hz(const chirp_scan_view *view, int row);

/* The samples have unit variance in noise, and the first is at first_s on the view's clock. Strain
 * outside them counts as zero. */
chirp_status chirp_scan_compute(const chirp_scan_view *view, const double *samples, size_t count,
                                double first_s, double rate_hz, chirp_scan *out, chirp_error *err);

#endif
