#include "service/systemd.h"

#include "chirp/log.h"
#include "core/clock.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef CHIRP_HAVE_SYSTEMD
#include <systemd/sd-daemon.h>

static void tell(const char *message)
{
    sd_notify(0, message);
}

void chirp_systemd_open(chirp_systemd *systemd)
{
    uint64_t period_us;
    if (sd_watchdog_enabled(0, &period_us) > 0)
        systemd->watchdog_s = 1e-6 * (double)period_us;
}
#else
static void tell(const char *message)
{
    (void)message;
}

void chirp_systemd_open(chirp_systemd *systemd)
{
    (void)systemd;
    if (getenv("NOTIFY_SOCKET"))
        chirp_log_warn("this chirpd was built without libsystemd, so its unit needs Type=exec and "
                       "WatchdogSec=0");
}
#endif

static const double STATUS_PERIOD_S = 5;

void chirp_systemd_update(chirp_systemd *systemd, bool looping, bool stopping,
                          const chirp_health *health)
{
    if (looping && !systemd->ready && !stopping) {
        systemd->ready = true;
        tell("READY=1");
    }
    if (stopping && !systemd->stopping) {
        systemd->stopping = true;
        tell("STOPPING=1");
    }
    const bool watched = systemd->watchdog_s > 0;
    const double now_s = chirp_clock_s();
    if (now_s - systemd->told_s <
        fmin(STATUS_PERIOD_S, watched ? systemd->watchdog_s / 4 : INFINITY))
        return;
    systemd->told_s = now_s;
    if (watched && health->alive)
        tell("WATCHDOG=1");
    char message[256];
    snprintf(message, sizeof message, "STATUS=%s: %.*s", health->state,
             (int)fmin(200, (double)strcspn(health->detail.message, "\n")), health->detail.message);
    tell(message);
}

void chirp_systemd_reloading(chirp_systemd *systemd)
{
    if (!systemd->ready || systemd->stopping)
        return;
    systemd->ready = false;
    char message[64];
    snprintf(message, sizeof message, "RELOADING=1\nMONOTONIC_USEC=%.0f", 1e6 * chirp_clock_s());
    tell(message);
}
