/* Noise spectra. */
#ifndef CHIRP_PSD_H
#define CHIRP_PSD_H

#include "chirp/error.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A one-sided PSD in 1/Hz at the frequencies k * df_hz, k < count. A frequency about which
 * nothing is known holds INFINITY, which gives it no weight. */
typedef struct {
    double df_hz;
    size_t count;
    double *values;
} chirp_psd;

/* The caller frees each PSD made below; on failure it is all zeros. */

/* Every value is INFINITY. */
chirp_status chirp_psd_create(double df_hz, double f_high_hz, chirp_psd *out, chirp_error *err);
void chirp_psd_free(chirp_psd *psd); /* accepts all zeros */

/* Replaces *to, which is all zeros or another PSD, and is left as it is on failure. */
chirp_status chirp_psd_copy(const chirp_psd *from, chirp_psd *to, chirp_error *err);

/* Interpolated linearly. INFINITY beside an unknown value and past the end. */
double chirp_psd_at(const chirp_psd *psd, double f_hz);

/* Advanced LIGO's zero-detuned, high-power design sensitivity, from 9 Hz to f_high_hz. */
chirp_status chirp_psd_design(double f_high_hz, chirp_psd *out, chirp_error *err);

/* A detector's ASD, where it is least, lies between these. It is near 1e-23, and its PSD 1e-46. */
#define CHIRP_ASD_MIN 1e-32
#define CHIRP_ASD_MAX 1e-16

typedef enum { CHIRP_PSD_POWER, CHIRP_PSD_AMPLITUDE } chirp_psd_kind;

/* Reads a table of frequency and PSD or ASD, at any spacing, as a PSD up to f_high_hz. Values that
 * are of the other kind are an error. So is one that is not positive, for f_low_hz <= f <
 * f_high_hz; elsewhere it is unknown, as is all that lies beyond the table's ends. */
chirp_status chirp_psd_read(const char *path, chirp_psd_kind kind, double f_low_hz,
                            double f_high_hz, chirp_psd *out, chirp_error *err);

#ifdef __cplusplus
}
#endif
#endif
