#include "service/service.h"

#include "chirp/log.h"
#include "core/clock.h"
#include "service/alerts.h"
#include "service/pages.h"
#include "service/recent.h"
#include "service/systemd.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_FORMAT = 1 };

struct chirp_service {
    const char *folder;
    double started_s;
    chirp_alerts *alerts;

    /* For the thread that ticks. */
    chirp_http *http;
    char *listen; /* what `http` was asked for; NULL for none */
    bool listen_is_required;
    chirp_systemd systemd;
    chirp_recent recent;
    const char *logged_state;

    pthread_mutex_t lock; /* for what follows, which only the thread that ticks may read without */
    chirp_alert_policy policy;
    json_t *candidates, *waiting;
    size_t reloads, refusals;
    chirp_error refusal;
    chirp_monitor monitor; /* but this always needs it */
};

static chirp_status start_http(chirp_service *s, const char *listen, bool is_required,
                               chirp_error *err)
{
    chirp_http_free(s->http);
    s->http = NULL;
    return listen ? chirp_http_start(listen, is_required, chirp_pages_answer, s, &s->http, err)
                  : CHIRP_OK;
}

/* The old server goes first, since the new may need its port, and comes back on failure. */
static chirp_status move_http(chirp_service *s, const chirp_service_options *to, chirp_error *err)
{
    if (to->listen && s->listen && s->http && strcmp(to->listen, s->listen) == 0)
        return CHIRP_OK;
    char *listen = to->listen ? strdup(to->listen) : NULL;
    if (to->listen && !listen)
        return chirp_fail_memory(err, "the status server");
    const chirp_status status = start_http(s, listen, to->listen_is_required, err);
    if (status == CHIRP_OK) {
        free(s->listen);
        s->listen = listen;
        s->listen_is_required = to->listen_is_required;
        return status;
    }
    free(listen);
    chirp_error lost;
    if (start_http(s, s->listen, s->listen_is_required, &lost) != CHIRP_OK)
        chirp_log_warn("%s", lost.message);
    return status;
}

static chirp_status check_command(const json_t *command, chirp_error *err)
{
    if (!command ||
        chirp_child_check(json_string_value(json_array_get(command, 0)), err) == CHIRP_OK)
        return CHIRP_OK;
    return chirp_fail(err, CHIRP_ERR_CONFIG, "alert.command: %s", err->message);
}

chirp_status chirp_service_change(chirp_service *service, const chirp_service_options *options,
                                  chirp_error *err)
{
    CHIRP_TRY(check_command(options->alert.command, err));
    CHIRP_TRY(move_http(service, options, err));
    chirp_alerts_set_policy(service->alerts, &options->alert);
    pthread_mutex_lock(&service->lock);
    chirp_policy_copy(&service->policy, &options->alert);
    service->monitor.stall_timeout_s = options->stall_timeout_s;
    pthread_mutex_unlock(&service->lock);
    return CHIRP_OK;
}

chirp_status chirp_service_create(const char *folder, const chirp_service_options *options,
                                  chirp_service **out, chirp_error *err)
{
    chirp_service *s = *out = calloc(1, sizeof *s);
    if (!s)
        return chirp_fail_memory(err, "the service");
    s->folder = folder;
    s->started_s = chirp_clock_s();
    s->candidates = chirp_recent_status(&s->recent);
    s->waiting = json_array();
    pthread_mutex_init(&s->lock, NULL);
    chirp_systemd_open(&s->systemd);
    chirp_status status = chirp_alerts_create(folder, &s->alerts, err);
    if (status == CHIRP_OK)
        status = chirp_service_change(s, options, err);
    if (status != CHIRP_OK) {
        chirp_service_free(s);
        *out = NULL;
    }
    return status;
}

void chirp_service_free(chirp_service *service)
{
    if (!service)
        return;
    chirp_http_free(service->http);
    chirp_alerts_free(service->alerts);
    chirp_recent_free(&service->recent);
    json_decref(service->policy.command);
    json_decref(service->candidates);
    json_decref(service->waiting);
    free(service->listen);
    free(service);
}

static void replace(chirp_service *s, json_t **shown, json_t *value)
{
    pthread_mutex_lock(&s->lock);
    json_decref(*shown);
    *shown = value;
    pthread_mutex_unlock(&s->lock);
}

static void log_health(chirp_service *s, const chirp_health *health)
{
    if (health->is_fault && health->state != s->logged_state)
        chirp_log_warn("unhealthy: %s", health->detail.message);
    else if (health->healthy && s->logged_state)
        chirp_log_info("healthy again");
    if (health->is_fault || health->healthy)
        s->logged_state = health->healthy ? NULL : health->state;
}

void chirp_service_tick(chirp_service *service, bool stopping)
{
    pthread_mutex_lock(&service->lock);
    service->monitor.stopping = stopping;
    const bool looping = service->monitor.looping;
    pthread_mutex_unlock(&service->lock);
    const chirp_health health = chirp_service_health(service);
    log_health(service, &health);
    chirp_systemd_update(&service->systemd, looping, stopping, &health);
    if (looping && chirp_recent_read(&service->recent, service->folder, &service->policy))
        replace(service, &service->candidates, chirp_recent_status(&service->recent));
}

void chirp_service_begin_reload(chirp_service *service)
{
    chirp_systemd_reloading(&service->systemd);
}

void chirp_service_end_reload(chirp_service *service, const chirp_error *refusal, json_t *waiting)
{
    if (!refusal)
        replace(service, &service->waiting, json_deep_copy(waiting));
    pthread_mutex_lock(&service->lock);
    ++*(refusal ? &service->refusals : &service->reloads);
    service->refusal = refusal ? *refusal : (chirp_error){""};
    pthread_mutex_unlock(&service->lock);
}

void chirp_service_on_feed(chirp_service *service, double strain_s)
{
    pthread_mutex_lock(&service->lock);
    const bool first = !service->monitor.looping;
    chirp_monitor_feed(&service->monitor, strain_s, chirp_clock_s());
    pthread_mutex_unlock(&service->lock);
    if (first)
        chirp_alerts_wake(service->alerts);
}

void chirp_service_on_span(chirp_service *service, const chirp_progress *progress)
{
    pthread_mutex_lock(&service->lock);
    chirp_monitor_span(&service->monitor, progress, chirp_clock_s());
    pthread_mutex_unlock(&service->lock);
}

void chirp_service_on_candidate(chirp_service *service)
{
    chirp_alerts_wake(service->alerts);
}

bool chirp_service_has_span_in_hand(chirp_service *service)
{
    pthread_mutex_lock(&service->lock);
    const bool any = service->monitor.spans_in_hand > 0;
    pthread_mutex_unlock(&service->lock);
    return any;
}

chirp_health chirp_service_health(chirp_service *service)
{
    const chirp_alert_counts alerts = chirp_alerts_counts(service->alerts);
    pthread_mutex_lock(&service->lock);
    const chirp_health health =
        chirp_monitor_health(&service->monitor, alerts.problem.message, chirp_clock_s());
    pthread_mutex_unlock(&service->lock);
    return health;
}

/* A message may quote a path that is not UTF-8. */
static json_t *message_json(const chirp_error *message)
{
    json_t *text = *message->message ? json_string(message->message) : json_null();
    return text ? text : json_string("see the log");
}

json_t *chirp_service_status(chirp_service *service)
{
    const chirp_health health = chirp_service_health(service);
    const chirp_alert_counts alerts = chirp_alerts_counts(service->alerts);
    const double now_s = chirp_clock_s();
    pthread_mutex_lock(&service->lock);
    /* clang-format off */
    json_t *status = json_pack("{si ss sb ss so sf}",
        "format_version", STATUS_FORMAT,
        "version", CHIRP_VERSION,
        "healthy", health.healthy,
        "state", health.state,
        "detail", message_json(&health.detail),
        "uptime_s", round(now_s - service->started_s));
    json_t *search = chirp_monitor_status(&service->monitor, now_s);
    json_t *rest = json_pack("{s{sb sf sI sI sI sI so} s{sI sI so so} so}",
        "alerts",
            "enabled", service->policy.command != NULL,
            "far_hz", service->policy.far_hz,
            "sent", (json_int_t)alerts.sent,
            "pending", (json_int_t)alerts.pending,
            "failed_tries", (json_int_t)alerts.failed_tries,
            "abandoned", (json_int_t)alerts.abandoned,
            "problem", message_json(&alerts.problem),
        "settings",
            "reloads", (json_int_t)service->reloads,
            "refused", (json_int_t)service->refusals,
            "problem", message_json(&service->refusal),
            "need_new_run", json_deep_copy(service->waiting),
        "candidates", json_deep_copy(service->candidates));
    /* clang-format on */
    pthread_mutex_unlock(&service->lock);
    const int failures =
        json_object_update_new(status, search) + json_object_update_new(status, rest);
    if (failures == 0)
        return status;
    json_decref(status);
    return NULL;
}

json_t *chirp_service_history(chirp_service *service)
{
    chirp_monitor *copy = malloc(sizeof *copy); /* so that the search does not wait for the JSON */
    if (!copy)
        return NULL;
    pthread_mutex_lock(&service->lock);
    *copy = service->monitor;
    pthread_mutex_unlock(&service->lock);
    json_t *history = chirp_monitor_history(copy);
    free(copy);
    return history;
}
