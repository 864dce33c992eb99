/* How a program watches a search while it runs. */
#ifndef CHIRP_OBSERVER_H
#define CHIRP_OBSERVER_H

#include "chirp/source.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *name;
    chirp_skip_reason reason; /* why the end of the span was skipped, if it was */
    double analysed_s;
    double range_mpc; /* for two neutron stars; 0 if nothing was analysed */
    size_t triggers, gates;
} chirp_detector_progress;

/* One span, once all of its results are out. */
typedef struct {
    chirp_segment span;
    double latency_s; /* since its last second landed */
    double backlog_s; /* strain past it that every detector has ready */
    bool catching_up;
    double background_s;
    const char *engine; /* static text */
    size_t templates;
    int detector_count;
    chirp_detector_progress detectors[CHIRP_MAX_DETECTORS];
} chirp_progress;

/* For a search that follows folders. None of the functions may be NULL. */
typedef struct {
    /* Asked on chirp_search's own thread before each look for strain. No span starts while it says
     * true, and it is asked again at once, so it should wait a little first. If no span is in hand,
     * it may change the options' thresholds for output, their retention time and quality lists, and
     * the source's time-out. */
    bool (*paused)(void *context);
    /* On the same thread after each look: the length of the span now taken in hand, or 0. */
    void (*on_feed)(void *context, double strain_s);
    /* On another thread, for each span in turn, which is then no longer in hand. */
    void (*on_span)(void *context, const chirp_progress *progress);
    void *context;
} chirp_observer;

#ifdef __cplusplus
}
#endif
#endif
