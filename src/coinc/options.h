/* What coincidence needs to know of a search. */
#ifndef CHIRP_COINC_OPTIONS_H
#define CHIRP_COINC_OPTIONS_H

#include "chirp/candidate.h"
#include "chirp/segments.h"

/* Strain this near to a signal is no sample of the noise. */
#define CHIRP_SIGNAL_REACH CHIRP_SECOND

typedef struct {
    const char *const *detectors; /* names */
    int detector_count;
    double pad_s; /* added to the light travel time */
    double cluster_window_s;
    chirp_statistic statistic;

    const chirp_template *templates;
    const float *durations_s;
    size_t template_count;
    double f_low_hz, snr_threshold;

    chirp_segments injected; /* time that is kept out of the noise fits and the background */
} chirp_coinc_options;

#endif
