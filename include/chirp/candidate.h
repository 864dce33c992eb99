/* A candidate: an event as a search reports it. docs/outputs.md defines the fields. */
#ifndef CHIRP_CANDIDATE_H
#define CHIRP_CANDIDATE_H

#include "chirp/gps.h"
#include "chirp/source.h"
#include "chirp/template.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { CHIRP_STATISTIC_LIKELIHOOD, CHIRP_STATISTIC_QUADRATURE } chirp_statistic;

/* A false-alarm rate. */
typedef struct {
    double hz;     /* 0 if there is no background to tell it from */
    bool is_limit; /* nothing in the background is as loud */
} chirp_far;

/* A limit, or a rate that is unknown, may be under any other. */
static inline bool chirp_far_may_be_under(chirp_far far, double far_hz)
{
    return far.hz < far_hz || far.is_limit;
}

/* An event is a candidate if its rate is under this, a limit, or unknown. */
#define CHIRP_REPORTED_FAR_HZ 0.01

typedef struct {
    char detector[3];
    chirp_gps time;
    double snr, phase_rad, chisq_reduced, sigmasq;
} chirp_candidate_trigger;

typedef struct {
    chirp_gps time;
    double network_snr, stat;
    chirp_far far;
    uint32_t template_id;
    chirp_template tmpl;
    int trigger_count;
    chirp_candidate_trigger triggers[CHIRP_MAX_DETECTORS];
    unsigned hardware_injections; /* a bit for each chirp_hardware_kind flagged near it */

    /* From the follow-up, for each of the search's detectors; zeros where there is none. */
    chirp_candidate_trigger exact[CHIRP_MAX_DETECTORS];
    char series_file[40]; /* its name in followup/ */
    char coinc_file[40];  /* its name in coinc/, if it is significant */

    /* Only for a search that follows folders; otherwise zeros. */
    char event_id[24];
    bool is_update;   /* it replaces an earlier candidate, which has the same event_id */
    double cutoff_hz; /* for an early warning, where its template ends */
    double latency_s;
} chirp_candidate;

#ifdef __cplusplus
}
#endif
#endif
