/* What the search has done lately, and whether that is healthy. Times are on chirp_clock_s. */
#ifndef CHIRP_SERVICE_MONITOR_H
#define CHIRP_SERVICE_MONITOR_H

#include "chirp/observer.h"

#include <jansson.h>

enum { CHIRP_HISTORY_POINTS = 720, CHIRP_HISTORY_STEP_S = 5, CHIRP_LATENCY_BUCKETS = 9 };

typedef struct {
    int64_t gps_s;                        /* a multiple of the step */
    float latency_s;                      /* the worst in the step */
    float range_mpc[CHIRP_MAX_DETECTORS]; /* the last */
} chirp_history_point;

/* Start from all zeros, and set the first. One thread at a time may use it. */
typedef struct {
    double stall_timeout_s;

    bool looping, stopping;
    int spans_in_hand;
    double strain_in_hand_s;
    double moved_s;    /* when the loop last finished a span, or had none to finish */
    double analysed_s; /* when it last analysed strain, or else began */
    bool has_analysed;

    chirp_progress latest; /* without the detectors' names, which need not last */
    struct {
        char name[3];
        double analysed_s, skipped_s;
        size_t triggers, gates;
    } detectors[CHIRP_MAX_DETECTORS];
    size_t spans, within_latency[CHIRP_LATENCY_BUCKETS];
    double latency_sum_s;
    chirp_history_point history[CHIRP_HISTORY_POINTS]; /* a ring */
    size_t points;
} chirp_monitor;

/* As chirp_observer gives them. */
void chirp_monitor_feed(chirp_monitor *monitor, double strain_s, double now_s);
void chirp_monitor_span(chirp_monitor *monitor, const chirp_progress *progress, double now_s);

typedef struct {
    const char *state; /* one of chirp_health_states */
    bool healthy;      /* current strain is being searched */
    bool is_fault;     /* it is neither healthy, starting nor stopping */
    bool alive;        /* the loop is turning, so that a restart would not help */
    chirp_error detail;
} chirp_health;

extern const char *const chirp_health_states[]; /* ending in NULL */

/* `alert_problem` is empty if there is none. */
chirp_health chirp_monitor_health(const chirp_monitor *monitor, const char *alert_problem,
                                  double now_s);

/* The search's part of /status, and /history. The caller frees each; NULL if memory ran out. */
json_t *chirp_monitor_status(const chirp_monitor *monitor, double now_s);
json_t *chirp_monitor_history(const chirp_monitor *monitor);

#endif
