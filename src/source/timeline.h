/* One detector's files in order of time. */
#ifndef CHIRP_SOURCE_TIMELINE_H
#define CHIRP_SOURCE_TIMELINE_H

#include "source/names.h"

typedef struct {
    char *path;
    chirp_segment span;
    int rate_hz; /* 0 for a file that is known only to be unreadable */
    double written_unix_s;
    double seen_s; /* by chirp_clock_s */
} chirp_entry;

/* Ordered by start, then sample rate, then path: where files overlap, the first is preferred. */
typedef struct {
    chirp_ifo ifo;
    chirp_entry *frames;
    size_t count, capacity;
    chirp_gps longest;
} chirp_timeline;

/* Copies the frame and its path. It replaces one that has the same place in the order. */
chirp_status chirp_timeline_add(chirp_timeline *line, const chirp_entry *frame, chirp_error *err);

/* The index of the first frame that ends after `time`, or the count. */
size_t chirp_timeline_find(const chirp_timeline *line, chirp_gps time);

/* Removes the frames for which `drop` is true. */
void chirp_timeline_drop(chirp_timeline *line, bool (*drop)(const chirp_entry *, const void *),
                         const void *context);

void chirp_timeline_free(chirp_timeline *line);

#endif
