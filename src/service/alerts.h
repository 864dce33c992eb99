/* Sends the alerts of an output folder, on a thread of its own. Its queue is candidates.jsonl
 * itself, so nothing that the search does waits for it. */
#ifndef CHIRP_SERVICE_ALERTS_H
#define CHIRP_SERVICE_ALERTS_H

#include "service/policy.h"

typedef struct chirp_alerts chirp_alerts; /* any thread may use it */

/* It touches nothing in the folder until it is first woken. The folder's name must outlive it. The
 * caller frees *out; on failure *out is NULL. */
chirp_status chirp_alerts_create(const char *folder, chirp_alerts **out, chirp_error *err);
/* Gives each new alert one try, and waits for the commands, which their time-out bounds. Accepts
 * NULL. */
void chirp_alerts_free(chirp_alerts *alerts);

/* At first there is no command. Lines that it has already passed over stay so. */
void chirp_alerts_set_policy(chirp_alerts *alerts, const chirp_alert_policy *policy);

/* The folder is this process's own, and may hold new lines. */
void chirp_alerts_wake(chirp_alerts *alerts);

typedef struct {
    size_t sent, failed_tries, abandoned, pending;
    chirp_error problem; /* why alerts are not getting out; empty if they are */
} chirp_alert_counts;

chirp_alert_counts chirp_alerts_counts(chirp_alerts *alerts);

#endif
