/* The files in followup/: each holds what the detectors saw around one candidate. */
#ifndef CHIRP_SINK_SERIES_H
#define CHIRP_SINK_SERIES_H

#include "chirp/candidate.h"

/* Evenly spaced values, over GPS seconds or over Hz. */
typedef struct {
    double start, step;
    size_t count;
    double *values;
} chirp_curve;

/* What follows `phase` is kept only for notable candidates, and is otherwise zeros. */
typedef struct {
    char name[3];           /* empty if the rest is not in use */
    chirp_curve snr, phase; /* modulus and argument of the filter's output */
    chirp_curve whitened;   /* strain, in units of the noise's standard deviation */
    chirp_curve psd;        /* one-sided, in 1/Hz: that of the moment, over the searched band */
    double f_start_hz;      /* where the template's track enters both the band and the data */
    uint32_t chisq_bins;
} chirp_detector_series;

/* Start from all zeros. */
typedef struct {
    chirp_detector_series detectors[CHIRP_MAX_DETECTORS];
    chirp_model model; /* the template's; zeros in files from version 0.1 */
    int order;
} chirp_series;

/* Gives the curve room for `count` values. */
chirp_status chirp_curve_create(double start, double step, size_t count, chirp_curve *out,
                                chirp_error *err);
void chirp_series_free(chirp_series *series);

/* NULL if the detector had no data. */
const chirp_detector_series *chirp_series_find(const chirp_series *series, const char *detector);

/* Gives the candidate the file's name. */
chirp_status chirp_series_write(const char *folder, chirp_candidate *candidate,
                                const chirp_series *series, chirp_error *err);

/* The detectors come in alphabetical order. The caller frees *out, even on failure. */
chirp_status chirp_series_read(const char *folder, const char *name, chirp_series *out,
                               chirp_error *err);

#endif
