/* All that a daemon shows and tells the outside: HTTP, alerts and systemd. */
#ifndef CHIRP_SERVICE_SERVICE_H
#define CHIRP_SERVICE_SERVICE_H

#include "service/monitor.h"
#include "service/policy.h"

typedef struct {
    const char *listen;      /* HOST:PORT; NULL for none */
    bool listen_is_required; /* see chirp_http_start */
    double stall_timeout_s;
    chirp_alert_policy alert;
} chirp_service_options;

typedef struct chirp_service chirp_service;

/* One thread at a time may call these. */

/* It leaves the output folder alone until the search's loop has begun. The folder's name must
 * outlive it. The caller frees *out; on failure *out is NULL. */
chirp_status chirp_service_create(const char *folder, const chirp_service_options *options,
                                  chirp_service **out, chirp_error *err);
void chirp_service_free(chirp_service *service); /* waits for running alerts; accepts NULL */

/* Call it every CHIRP_SERVICE_TICK_S. */
void chirp_service_tick(chirp_service *service, bool stopping);
#define CHIRP_SERVICE_TICK_S 0.1

/* A reload: it begins, perhaps changes the options, all or none, and ends. `refusal` is NULL if it
 * succeeded, and `waiting` is then an array of the settings that need a new run. */
void chirp_service_begin_reload(chirp_service *service);
chirp_status chirp_service_change(chirp_service *service, const chirp_service_options *options,
                                  chirp_error *err);
void chirp_service_end_reload(chirp_service *service, const chirp_error *refusal, json_t *waiting);

/* Any thread may call these. None waits for the disk or the network. */

/* As chirp_observer and chirp_search_options give them. */
void chirp_service_on_feed(chirp_service *service, double strain_s);
void chirp_service_on_span(chirp_service *service, const chirp_progress *progress);
void chirp_service_on_candidate(chirp_service *service);

bool chirp_service_has_span_in_hand(chirp_service *service);
chirp_health chirp_service_health(chirp_service *service);
/* The caller frees each; NULL if memory ran out. */
json_t *chirp_service_status(chirp_service *service);
json_t *chirp_service_history(chirp_service *service);

#endif
