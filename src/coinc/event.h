/* Events: triggers of one template, in one or more detectors, that may be one signal. */
#ifndef CHIRP_COINC_EVENT_H
#define CHIRP_COINC_EVENT_H

#include "chirp/engine.h"
#include "chirp/source.h"

typedef struct {
    chirp_gps time; /* the mean over its triggers */
    float stat;     /* its rank */
    uint32_t template_id;
    uint32_t detectors; /* bit d is set if parts[d] is */
    uint32_t hardware;  /* the kinds of hardware injection near it, once it is to be stored */
    struct {
        chirp_gps time;
        chirp_trigger trigger;
    } parts[CHIRP_MAX_DETECTORS];
} chirp_event;

/* Start from all zeros; setting count to 0 empties it. */
typedef struct {
    chirp_event *items;
    size_t count, capacity;
} chirp_events;

chirp_status chirp_events_append(chirp_events *events, const chirp_event *event, chirp_error *err);
void chirp_events_free(chirp_events *events);

#endif
