#include "service/monitor.h"

#include "core/hd.h"
#include "core/utc.h"
#include "sink/json.h"

#include <math.h>
#include <stdio.h>

static const double latency_bounds_s[CHIRP_LATENCY_BUCKETS] = {0.5, 1, 1.5, 2, 3, 5, 10, 30, 60};

enum { STARTING, SEARCHING, BEHIND, NO_STRAIN, STUCK, ALERTS_FAILING, STOPPING };
const char *const chirp_health_states[] = {
    [STARTING] = "starting", [SEARCHING] = "searching",
    [BEHIND] = "behind",     [NO_STRAIN] = "no_strain",
    [STUCK] = "stuck",       [ALERTS_FAILING] = "alerts_failing",
    [STOPPING] = "stopping", NULL};

void chirp_monitor_feed(chirp_monitor *monitor, double strain_s, double now_s)
{
    if (!monitor->looping)
        monitor->analysed_s = now_s;
    monitor->looping = true;
    if (monitor->spans_in_hand == 0) {
        monitor->moved_s = now_s;
        monitor->strain_in_hand_s = 0;
    }
    monitor->spans_in_hand += strain_s > 0;
    monitor->strain_in_hand_s += strain_s;
}

static void add_to_history(chirp_monitor *monitor, const chirp_progress *progress)
{
    const int64_t gps_s =
        progress->span.end / (CHIRP_HISTORY_STEP_S * CHIRP_SECOND) * CHIRP_HISTORY_STEP_S;
    chirp_history_point *point =
        &monitor->history[(monitor->points + CHIRP_HISTORY_POINTS - 1) % CHIRP_HISTORY_POINTS];
    if (monitor->points == 0 || point->gps_s != gps_s) {
        point = &monitor->history[monitor->points++ % CHIRP_HISTORY_POINTS];
        *point = (chirp_history_point){.gps_s = gps_s};
    }
    point->latency_s = fmaxf(point->latency_s, (float)progress->latency_s);
    for (int d = 0; d < progress->detector_count; d++)
        point->range_mpc[d] = (float)progress->detectors[d].range_mpc;
}

void chirp_monitor_span(chirp_monitor *monitor, const chirp_progress *progress, double now_s)
{
    const double strain_s = chirp_gps_seconds(progress->span.end - progress->span.start);
    /* Spans step over time for which no detector has files. */
    const double passed_s = monitor->spans > 0
                                ? chirp_gps_seconds(progress->span.end - monitor->latest.span.end)
                                : strain_s;
    monitor->spans_in_hand--;
    monitor->strain_in_hand_s -= strain_s;
    monitor->moved_s = now_s;
    monitor->latest = *progress;
    for (int d = 0; d < progress->detector_count; d++) {
        const chirp_detector_progress *own = &progress->detectors[d];
        snprintf(monitor->detectors[d].name, sizeof monitor->detectors[d].name, "%s", own->name);
        monitor->latest.detectors[d].name = NULL;
        monitor->detectors[d].analysed_s += own->analysed_s;
        monitor->detectors[d].skipped_s += fmax(0, passed_s - own->analysed_s);
        monitor->detectors[d].triggers += own->triggers;
        monitor->detectors[d].gates += own->gates;
        if (own->analysed_s > 0) {
            monitor->analysed_s = now_s;
            monitor->has_analysed = true;
        }
    }
    monitor->spans++;
    monitor->latency_sum_s += progress->latency_s;
    for (int i = 0; i < CHIRP_LATENCY_BUCKETS; i++)
        monitor->within_latency[i] += progress->latency_s <= latency_bounds_s[i];
    add_to_history(monitor, progress);
}

/* A long stride may take as long as its strain lasts. */
static bool is_overdue(const chirp_monitor *monitor, double since_s, double now_s)
{
    return monitor->looping &&
           now_s - since_s > monitor->stall_timeout_s + monitor->strain_in_hand_s;
}

static int diagnose(const chirp_monitor *m, const char *alert_problem, double now_s,
                    chirp_error *detail)
{
    if (m->stopping)
        return chirp_fail(detail, STOPPING, "completing its files");
    if (is_overdue(m, m->moved_s, now_s))
        return chirp_fail(detail, STUCK, "the search has not moved for %.0f s", now_s - m->moved_s);
    if (is_overdue(m, m->analysed_s, now_s))
        return chirp_fail(detail, NO_STRAIN, "no strain has been searched for %.0f s",
                          now_s - m->analysed_s);
    if (!m->has_analysed)
        return chirp_fail(detail, STARTING, "%s",
                          m->looping ? "waiting for enough strain" : "preparing the bank");
    if (m->latest.backlog_s > m->stall_timeout_s)
        return chirp_fail(detail, BEHIND, "%.0f s of strain are waiting", m->latest.backlog_s);
    if (*alert_problem)
        return chirp_fail(detail, ALERTS_FAILING, "%s", alert_problem);
    return chirp_fail(detail, SEARCHING, "%s",
                      m->latest.catching_up ? "catching up" : "up to date");
}

chirp_health chirp_monitor_health(const chirp_monitor *monitor, const char *alert_problem,
                                  double now_s)
{
    chirp_health health = {.alive = !is_overdue(monitor, monitor->moved_s, now_s)};
    const int state = diagnose(monitor, alert_problem, now_s, &health.detail);
    health.state = chirp_health_states[state];
    health.healthy = state == SEARCHING;
    health.is_fault = !health.healthy && state != STARTING && state != STOPPING;
    return health;
}

static json_t *measured(bool is_known, double value)
{
    return is_known && isfinite(value) ? json_real(round(1000 * value) / 1000) : json_null();
}

/* The last span says nothing of the present once the search has gone quiet. */
static const char *detector_state(const chirp_monitor *m, int d, double now_s)
{
    const chirp_skip_reason reason = m->latest.detectors[d].reason;
    if (reason != CHIRP_SKIP_NONE)
        return chirp_skip_reason_text(reason);
    if (is_overdue(m, m->moved_s, now_s))
        return "search stuck";
    return is_overdue(m, m->analysed_s, now_s) ? chirp_skip_reason_text(CHIRP_SKIP_NO_DATA) : NULL;
}

static json_t *detectors_json(const chirp_monitor *m, double now_s)
{
    json_t *all = json_object();
    for (int d = 0; d < m->latest.detector_count; d++) {
        const char *reason = detector_state(m, d, now_s);
        /* clang-format off */
        json_object_set_new(all, m->detectors[d].name, json_pack("{sb ss? so so so sI sI}",
            "searched", !reason,
            "reason", reason,
            "range_mpc", measured(!reason, m->latest.detectors[d].range_mpc),
            "analysed_s", measured(true, m->detectors[d].analysed_s),
            "skipped_s", measured(true, m->detectors[d].skipped_s),
            "triggers", (json_int_t)m->detectors[d].triggers,
            "gates", (json_int_t)m->detectors[d].gates));
        /* clang-format on */
    }
    return all;
}

static json_t *latencies_json(const chirp_monitor *m)
{
    json_t *within = json_object();
    for (int i = 0; i < CHIRP_LATENCY_BUCKETS; i++) {
        char bound[16];
        snprintf(bound, sizeof bound, "%g", latency_bounds_s[i]);
        json_object_set_new(within, bound, json_integer((json_int_t)m->within_latency[i]));
    }
    return json_pack("{sI so so}", "count", (json_int_t)m->spans, "sum_s",
                     measured(true, m->latency_sum_s), "within_s", within);
}

json_t *chirp_monitor_status(const chirp_monitor *monitor, double now_s)
{
    const chirp_progress *latest = &monitor->latest;
    const bool any = monitor->spans > 0;
    /* clang-format off */
    return json_pack("{ss? so so so so so so sb so so so}",
        "engine", latest->engine,
        "templates", any ? json_integer((json_int_t)latest->templates) : json_null(),
        "gps", measured(any, chirp_gps_seconds(latest->span.end)),
        "utc", any ? json_string(chirp_utc_text(latest->span.end).text) : json_null(),
        "latency_s", measured(any, latest->latency_s),
        "idle_s", measured(monitor->looping, now_s - monitor->analysed_s),
        "backlog_s", measured(any, latest->backlog_s),
        "catching_up", latest->catching_up,
        "background_s", measured(any, latest->background_s),
        "detectors", detectors_json(monitor, now_s),
        "latencies", latencies_json(monitor));
    /* clang-format on */
}

json_t *chirp_monitor_history(const chirp_monitor *monitor)
{
    json_t *points = json_array();
    for (size_t i = monitor->points - CHIRP_MIN(monitor->points, (size_t)CHIRP_HISTORY_POINTS);
         i < monitor->points; i++) {
        const chirp_history_point *point = &monitor->history[i % CHIRP_HISTORY_POINTS];
        json_t *ranges = json_object();
        for (int d = 0; d < monitor->latest.detector_count; d++)
            json_object_set_new(ranges, monitor->detectors[d].name,
                                measured(point->range_mpc[d] > 0, point->range_mpc[d]));
        points = chirp_json_appended(
            points, json_pack("{sI so so}", "gps", (json_int_t)point->gps_s, "latency_s",
                              measured(true, point->latency_s), "range_mpc", ranges));
    }
    return points;
}
