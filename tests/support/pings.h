/* Made-up triggers, passed through seams and coincidence as a search joins them. */
#ifndef CHIRP_TESTS_PINGS_H
#define CHIRP_TESTS_PINGS_H

#include "support/support.h"

#include "coinc/coinc.h"
#include "coinc/live.h"
#include "coinc/seam.h"

enum { PING_RATE_HZ = 2048, PING_START_S = 600000 * CHIRP_CHUNK_S, PING_MAX_TEMPLATES = 8192 };
enum { H1, L1, V1, PING_DETECTORS };

/* A trigger, timed in samples from PING_START_S. */
typedef struct {
    int detector;
    uint32_t template_id;
    int64_t sample;
    float snr, chisq_reduced;
} ping;

/* Two detectors with a pad of 2 ms, and templates that last 1 s and, from half way, 100 s. */
chirp_coinc_options ping_options(chirp_statistic statistic, size_t templates);

typedef struct {
    int detector_count;
    chirp_seam *seams[PING_DETECTORS];
    chirp_coinc *coinc; /* offline */
    chirp_live *live;   /* online */
    chirp_segments analysed[PING_DETECTORS];
    chirp_singles singles[PING_DETECTORS];
    chirp_events events;
} ping_stream;

void ping_open(ping_stream *s, chirp_coinc_options options);
void ping_open_as(ping_stream *s, chirp_coinc_options options, bool online);

/* Passes on the pings that a block from start_s to end_s sees, for the detectors in `live`. */
void ping_step(ping_stream *s, int64_t start_s, int64_t end_s, unsigned live, const ping *pings,
               size_t count);

/* Completes the background. Online, more steps may follow. */
void ping_finish(ping_stream *s);

chirp_far ping_far(const ping_stream *s, const chirp_event *event);

/* Finishes the stream and frees all but its events, which the caller frees. */
chirp_events ping_close(ping_stream *s);

#endif
