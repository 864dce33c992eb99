/* Tells systemd how the daemon is. Outside a unit of Type=notify, this does nothing. */
#ifndef CHIRP_SERVICE_SYSTEMD_H
#define CHIRP_SERVICE_SYSTEMD_H

#include "service/monitor.h"

/* Start from all zeros. One thread at a time may use it. */
typedef struct {
    double watchdog_s; /* 0 if there is none */
    double told_s;
    bool ready, stopping;
} chirp_systemd;

/* Warns if systemd waits for word that this build cannot give. */
void chirp_systemd_open(chirp_systemd *systemd);

/* Call it often. It feeds the watchdog only while the search is alive. */
void chirp_systemd_update(chirp_systemd *systemd, bool looping, bool stopping,
                          const chirp_health *health);

/* The next update ends the reload. */
void chirp_systemd_reloading(chirp_systemd *systemd);

#endif
