#include "service/metrics.h"

#include "core/hd.h"
#include "service/monitor.h"

#include <string.h>

/* A name that ends in _total is a counter's. The value is a member of the status or of a group in
 * it; the group "detectors" gives one for each. */
static const struct metric {
    const char *name, *group, *member, *help;
} metrics[] = {
    {"healthy", NULL, "healthy", "1 while /health answers 200"},
    {"uptime_seconds", NULL, "uptime_s", "Time since the daemon started"},
    {"templates", NULL, "templates", "Templates in the bank"},
    {"position_gps_seconds", NULL, "gps", "GPS time that the search has reached"},
    {"idle_seconds", NULL, "idle_s", "Time since strain was last searched"},
    {"backlog_seconds", NULL, "backlog_s", "Strain that has landed and waits to be searched"},
    {"catching_up", NULL, "catching_up", "1 while the search takes longer strides"},
    {"background_seconds", NULL, "background_s", "Time in the background of time slides"},
    {"detector_searched", "detectors", "searched", "1 while the detector's strain is searched"},
    {"range_megaparsecs", "detectors", "range_mpc", "Binary neutron-star range"},
    {"analysed_seconds_total", "detectors", "analysed_s", "Strain searched"},
    {"skipped_seconds_total", "detectors", "skipped_s", "Time not searched"},
    {"triggers_total", "detectors", "triggers", "Single-detector triggers"},
    {"gates_total", "detectors", "gates", "Glitches gated"},
    {"events_total", "candidates", "events", "Candidates that began an event"},
    {"updates_total", "candidates", "updates", "Candidates that updated an event"},
    {"early_warnings_total", "candidates", "early_warnings", "Candidates from before the merger"},
    {"alerts_sent_total", "alerts", "sent", "Alerts whose command succeeded"},
    {"alert_failures_total", "alerts", "failed_tries", "Tries of the command that failed"},
    {"alerts_abandoned_total", "alerts", "abandoned", "Alerts given up on after the last try"},
    {"alerts_pending", "alerts", "pending", "Alerts being sent or waiting"},
    {"reloads_total", "settings", "reloads", "Reloads of the settings that succeeded"},
    {"reloads_refused_total", "settings", "refused", "Reloads that were refused"},
};

static void print_heading(const char *name, const char *type, const char *help, FILE *to)
{
    fprintf(to, "# HELP chirpd_%s %s.\n# TYPE chirpd_%s %s\n", name, help, name, type);
}

/* An unknown value has no sample. */
static void print_sample(const char *name, const char *label, const char *label_value,
                         const json_t *value, FILE *to)
{
    if (!json_is_number(value) && !json_is_boolean(value))
        return;
    fprintf(to, "chirpd_%s", name);
    if (label)
        fprintf(to, "{%s=\"%s\"}", label, label_value);
    fprintf(to, " %.15g\n", json_is_true(value) ? 1 : json_number_value(value));
}

static void print_metric(const struct metric *m, json_t *status, FILE *to)
{
    print_heading(m->name, strstr(m->name, "_total") ? "counter" : "gauge", m->help, to);
    json_t *group = m->group ? json_object_get(status, m->group) : status;
    if (group != json_object_get(status, "detectors")) {
        print_sample(m->name, NULL, NULL, json_object_get(group, m->member), to);
        return;
    }
    const char *name;
    json_t *detector;
    json_object_foreach(group, name, detector)
        print_sample(m->name, "detector", name, json_object_get(detector, m->member), to);
}

static void print_latencies(json_t *latencies, FILE *to)
{
    print_heading("latency_seconds", "histogram",
                  "Time from the last sample of a stride to its results", to);
    const char *bound;
    json_t *within, *count = json_object_get(latencies, "count");
    json_object_foreach(json_object_get(latencies, "within_s"), bound, within)
        print_sample("latency_seconds_bucket", "le", bound, within, to);
    print_sample("latency_seconds_bucket", "le", "+Inf", count, to);
    print_sample("latency_seconds_sum", NULL, NULL, json_object_get(latencies, "sum_s"), to);
    print_sample("latency_seconds_count", NULL, NULL, count, to);
}

void chirp_metrics_print(json_t *status, FILE *to)
{
    print_heading("build_info", "gauge", "The version of chirpd", to);
    print_sample("build_info", "version", CHIRP_VERSION, json_true(), to);
    print_heading("state", "gauge", "1 for the state that /health names", to);
    const char *now = json_string_value(json_object_get(status, "state"));
    for (const char *const *state = chirp_health_states; *state; state++)
        print_sample("state", "state", *state, json_boolean(strcmp(*state, now) == 0), to);
    for (size_t i = 0; i < CHIRP_COUNT(metrics); i++)
        print_metric(&metrics[i], status, to);
    print_latencies(json_object_get(status, "latencies"), to);
}
