/* Symmetric Toeplitz systems, in time that grows as n log^2 n. */
#ifndef CHIRP_DSP_TOEPLITZ_H
#define CHIRP_DSP_TOEPLITZ_H

#include "chirp/error.h"

#include <stddef.h>

/* Solves sum over j of correlation[|i - j|] out[j] = right[i], for a positive definite system of
 * `count` equations, which is at least 1. */
chirp_status chirp_toeplitz_solve(const double *correlation, const double *right, size_t count,
                                  double *out, chirp_error *err);

#endif
