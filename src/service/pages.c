#include "service/pages.h"

#include "service/metrics.h"
#include "service/service.h"

#include <string.h>

enum { FOUND = 200, NOT_FOUND = 404, BROKEN = 500, UNAVAILABLE = 503 };

static const unsigned char live_page[] = {
#include "service/page.html.inc"
};

static int write_health(chirp_service *service, FILE *body)
{
    const chirp_health health = chirp_service_health(service);
    fprintf(body, "%s: %s\n", health.state, health.detail.message);
    return health.healthy ? FOUND : UNAVAILABLE;
}

static int write_json(json_t *value, size_t flags, FILE *body, const char **type)
{
    *type = "application/json";
    const bool written = value && json_dumpf(value, body, flags | JSON_REAL_PRECISION(15)) == 0;
    json_decref(value);
    fputc('\n', body);
    return written ? FOUND : BROKEN;
}

static int write_metrics(json_t *status, FILE *body, const char **type)
{
    if (!status)
        return BROKEN;
    *type = "text/plain; version=0.0.4; charset=utf-8";
    chirp_metrics_print(status, body);
    json_decref(status);
    return FOUND;
}

int chirp_pages_answer(void *service, const char *path, FILE *body, const char **type)
{
    if (strcmp(path, "/health") == 0)
        return write_health(service, body);
    if (strcmp(path, "/status") == 0)
        return write_json(chirp_service_status(service), JSON_INDENT(1), body, type);
    if (strcmp(path, "/history") == 0)
        return write_json(chirp_service_history(service), JSON_COMPACT, body, type);
    if (strcmp(path, "/metrics") == 0)
        return write_metrics(chirp_service_status(service), body, type);
    if (strcmp(path, "/") == 0) {
        *type = "text/html; charset=utf-8";
        fwrite(live_page, 1, sizeof live_page, body);
        return FOUND;
    }
    fputs("The paths are /, /health, /status, /history and /metrics.\n", body);
    return NOT_FOUND;
}
