/* The time in a chunk when one set of detectors is analysed, joined end to end and into a circle.
 * Slide k turns the set's i-th detector by i k steps, so every slide is as long as the foreground
 * and has the same detectors. */
#ifndef CHIRP_COINC_RING_H
#define CHIRP_COINC_RING_H

#include "chirp/segments.h"
#include "chirp/source.h"

#include <stdbool.h>

#define CHIRP_SLIDE_STEP (CHIRP_SECOND / 10)

typedef struct {
    uint32_t detectors; /* bit d is set for detector d */
    chirp_segments time;
    chirp_gps *places; /* where on the ring each segment starts */
    chirp_gps length;  /* of all of them */
    int steps; /* round the circle: at least the length, and such that no slide aligns a pair */
} chirp_ring;

/* Start from all zeros. */
typedef struct {
    chirp_ring *items;
    size_t count, capacity;
} chirp_rings;

/* Fills an empty list with a ring for each set of detectors that is ever the one live. */
chirp_status chirp_rings_make(const chirp_segments *live, int detector_count, chirp_rings *out,
                              chirp_error *err);
void chirp_rings_free(chirp_rings *rings);

/* The time `within` a span in which two or more detectors are live. */
double chirp_coincident_s(const chirp_segments *live, int detector_count, chirp_segment within);

/* Where a time falls on the ring, or -1 if it does not. */
chirp_gps chirp_ring_place(const chirp_ring *ring, chirp_gps time);

/* How far a slide turns a detector, and a place brought back onto the circle. */
chirp_gps chirp_ring_turn(const chirp_ring *ring, int detector, int slide);
chirp_gps chirp_ring_wrap(const chirp_ring *ring, chirp_gps place);

/* The place in detector `to` that a slide sets beside a place in `from`, an earlier detector. */
chirp_gps chirp_ring_across(const chirp_ring *ring, chirp_gps place, int from, int to, int slide);

/* The slide that turns the second detector one step further than the first. */
int chirp_ring_unit_slide(const chirp_ring *ring, int first, int second);

#endif
