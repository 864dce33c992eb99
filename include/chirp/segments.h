/* Sets of time. */
#ifndef CHIRP_SEGMENTS_H
#define CHIRP_SEGMENTS_H

#include "chirp/error.h"
#include "chirp/gps.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* start <= t < end, as chirp_gps unless its owner says that it counts samples. */
typedef struct {
    int64_t start, end;
} chirp_segment;

/* What two segments share. Its end is not after its start if they share nothing. */
chirp_segment chirp_segment_overlap(chirp_segment a, chirp_segment b);

/* In order; no two touch. Start from all zeros; setting count to 0 empties it. */
typedef struct {
    chirp_segment *items;
    size_t count, capacity;
} chirp_segments;

/* Adds or takes out time anywhere in the set, moving all that is later. Either accepts an empty
 * segment. */
chirp_status chirp_segments_add(chirp_segments *set, chirp_segment segment, chirp_error *err);
chirp_status chirp_segments_remove(chirp_segments *set, chirp_segment segment, chirp_error *err);

/* Adds many, in any order, in the time of one sort. They are not the set's own. On failure the set
 * is as it was. */
chirp_status chirp_segments_add_all(chirp_segments *set, const chirp_segment *segments,
                                    size_t count, chirp_error *err);

/* Replaces `out`, which is not `set`, with the part of `set` inside `within`. */
chirp_status chirp_segments_clip(const chirp_segments *set, chirp_segment within,
                                 chirp_segments *out, chirp_error *err);

/* The index of the first segment that ends after `time`, or the count. */
size_t chirp_segments_find(const chirp_segments *set, int64_t time);

bool chirp_segments_hold(const chirp_segments *set, int64_t time);

/* Whether the set holds the start of *span, which is cut to where that stays so. */
bool chirp_segments_hold_start(const chirp_segments *set, chirp_segment *span);

/* How much of the set lies inside `within`. */
int64_t chirp_segments_length(const chirp_segments *set, chirp_segment within);

void chirp_segments_free(chirp_segments *set);

#ifdef __cplusplus
}
#endif
#endif
