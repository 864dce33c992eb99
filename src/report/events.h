/* The events of candidates.jsonl: a few numbers for each, and the whole lines of the best. */
#ifndef CHIRP_REPORT_EVENTS_H
#define CHIRP_REPORT_EVENTS_H

#include "chirp/error.h"
#include "chirp/segments.h"

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

enum {
    CHIRP_REPORT_ROWS = 20,
    CHIRP_REPORT_INJECTED_ROWS = 10 /* so that injections do not crowd out the rest */
};

typedef struct {
    double gps_s, stat, far_hz; /* the rate is 0 if it is unknown */
    bool far_is_limit, is_coincident, is_early_warning, is_injected;
    char id[32];  /* empty offline */
    off_t offset; /* of its line */
} chirp_listed_event;

typedef struct {
    size_t index; /* among the items */
    json_t *line;
} chirp_shown_event;

typedef struct {
    chirp_listed_event *items; /* by falling rank, each as last updated */
    size_t count, capacity;
    chirp_shown_event best[CHIRP_REPORT_ROWS];
    size_t best_count;
} chirp_event_list;

/* A file that is not there has none, and a last line that is still being written is left out.
 * `injected` is the time near injections. The caller frees *out, even on failure. */
chirp_status chirp_event_list_read(const char *path, const chirp_segments *injected,
                                   chirp_event_list *out, chirp_error *err);
void chirp_event_list_free(chirp_event_list *list);

#endif
