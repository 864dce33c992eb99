/* Which lines of candidates.jsonl still need their alert: alerts.json, and its form in memory. */
#ifndef CHIRP_SERVICE_OUTBOX_H
#define CHIRP_SERVICE_OUTBOX_H

#include "service/child.h"

#include <stdint.h>

enum { CHIRP_OUTBOX_SIZE = 256, CHIRP_OUTBOX_EVENTS = 16, CHIRP_EVENT_ID_SIZE = 32 };

typedef struct {
    int64_t offset; /* of its line */
    char event_id[CHIRP_EVENT_ID_SIZE];
    bool is_update; /* an earlier line of the event was an alert too */

    /* Not stored. */
    int tries;
    double due_s; /* on chirp_clock_s */
    chirp_child child;
} chirp_alert;

/* Start from all zeros. */
typedef struct {
    int64_t cursor; /* every line before it is pending, done with, or no alert */
    chirp_alert pending[CHIRP_OUTBOX_SIZE]; /* oldest first */
    size_t count;
    char events[CHIRP_OUTBOX_EVENTS]
               [CHIRP_EVENT_ID_SIZE]; /* the latest with alerts, newest first */
    bool changed;                     /* since it was saved */
} chirp_outbox;

/* With no file, it is empty and its cursor is 0. */
chirp_status chirp_outbox_load(const char *folder, chirp_outbox *out, chirp_error *err);
chirp_status chirp_outbox_save(chirp_outbox *outbox, const char *folder, chirp_error *err);

void chirp_outbox_add(chirp_outbox *outbox, int64_t offset, const char *event_id); /* if not full */
void chirp_outbox_remove(chirp_outbox *outbox, const chirp_alert *alert);

#endif
