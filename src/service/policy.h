/* Which candidates are alerts, and what the command is told of each. */
#ifndef CHIRP_SERVICE_POLICY_H
#define CHIRP_SERVICE_POLICY_H

#include "service/outbox.h"

typedef struct {
    json_t *command; /* an array of strings; NULL for none */
    double far_hz;   /* a rate, or a limit on it, under this makes an alert */
    double snr;      /* unless 0, so does this network SNR at any rate */
    double timeout_s;
    int retries;
} chirp_alert_policy;

/* Lets go of the command of *to, and takes a share in that of *from. */
void chirp_policy_copy(chirp_alert_policy *to, const chirp_alert_policy *from);

bool chirp_policy_selects(const chirp_alert_policy *policy, const json_t *line);

/* Starts the command for the alert, whose line this is, and may change that. `folder` is the
 * output folder, as an absolute path. */
chirp_status chirp_policy_run(const chirp_alert_policy *policy, const char *folder, json_t *line,
                              chirp_alert *alert, chirp_error *err);

#endif
