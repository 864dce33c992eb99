/* The events of candidates.jsonl: a few numbers for each, and the whole lines of the best. */
#ifndef CHIRP_REPORT_EVENTS_H
#define CHIRP_REPORT_EVENTS_H

#include "chirp/error.h"

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

enum { CHIRP_REPORT_ROWS = 20 };

typedef struct {
    double gps_s, stat, far_hz; /* the rate is 0 if it is unknown */
    bool far_is_limit, is_coincident, is_early_warning;
    char id[32];  /* empty offline */
    off_t offset; /* of its line */
} chirp_listed_event;

typedef struct {
    chirp_listed_event *items; /* by falling rank, each as last updated */
    size_t count, capacity;
    json_t *best[CHIRP_REPORT_ROWS];
    size_t best_count;
} chirp_event_list;

/* A file that is not there has none, and a last line that is still being written is left out. The
 * caller frees *out, even on failure. */
chirp_status chirp_event_list_read(const char *path, chirp_event_list *out, chirp_error *err);
void chirp_event_list_free(chirp_event_list *list);

#endif
