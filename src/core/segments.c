#include "chirp/segments.h"

#include "core/array.h"
#include "core/hd.h"

#include <stdlib.h>
#include <string.h>

chirp_segment chirp_segment_overlap(chirp_segment a, chirp_segment b)
{
    return (chirp_segment){CHIRP_MAX(a.start, b.start), CHIRP_MIN(a.end, b.end)};
}

size_t chirp_segments_find(const chirp_segments *set, int64_t time)
{
    size_t i = 0;
    CHIRP_BISECT(i, set->count, set->items[i].end <= time);
    return i;
}

/* Puts `count` segments in place of items first <= i < end. */
static chirp_status replace(chirp_segments *set, size_t first, size_t end,
                            const chirp_segment *with, size_t count, chirp_error *err)
{
    const size_t total = set->count - (end - first) + count;
    CHIRP_TRY(chirp_reserve(&set->items, &set->capacity, total, sizeof *set->items, err));
    memmove(set->items + first + count, set->items + end, (set->count - end) * sizeof *with);
    memcpy(set->items + first, with, count * sizeof *with);
    set->count = total;
    return CHIRP_OK;
}

chirp_status chirp_segments_add(chirp_segments *set, chirp_segment segment, chirp_error *err)
{
    if (segment.end <= segment.start)
        return CHIRP_OK;
    size_t first = chirp_segments_find(set, segment.start);
    if (first > 0 && set->items[first - 1].end == segment.start)
        first--;
    size_t end = first;
    for (; end < set->count && set->items[end].start <= segment.end; end++) {
        segment.start = CHIRP_MIN(segment.start, set->items[end].start);
        segment.end = CHIRP_MAX(segment.end, set->items[end].end);
    }
    return replace(set, first, end, &segment, 1, err);
}

static int by_start(const void *first, const void *second)
{
    const chirp_segment *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

chirp_status chirp_segments_add_all(chirp_segments *set, const chirp_segment *segments,
                                    size_t count, chirp_error *err)
{
    if (count == 0)
        return CHIRP_OK;
    CHIRP_TRY(replace(set, set->count, set->count, segments, count, err));
    qsort(set->items, set->count, sizeof *set->items, by_start);
    const size_t total = set->count;
    set->count = 0;
    for (size_t i = 0; i < total; i++) /* each lands at or before its own place */
        CHIRP_TRY(chirp_segments_add(set, set->items[i], err));
    return CHIRP_OK;
}

chirp_status chirp_segments_remove(chirp_segments *set, chirp_segment segment, chirp_error *err)
{
    const size_t first = chirp_segments_find(set, segment.start);
    size_t end = first;
    while (end < set->count && set->items[end].start < segment.end)
        end++;
    if (end == first || segment.end <= segment.start)
        return CHIRP_OK;
    chirp_segment kept[2];
    size_t count = 0;
    if (set->items[first].start < segment.start)
        kept[count++] = (chirp_segment){set->items[first].start, segment.start};
    if (set->items[end - 1].end > segment.end)
        kept[count++] = (chirp_segment){segment.end, set->items[end - 1].end};
    return replace(set, first, end, kept, count, err);
}

chirp_status chirp_segments_clip(const chirp_segments *set, chirp_segment within,
                                 chirp_segments *out, chirp_error *err)
{
    out->count = 0;
    for (size_t i = chirp_segments_find(set, within.start);
         i < set->count && set->items[i].start < within.end; i++)
        CHIRP_TRY(chirp_segments_add(out, chirp_segment_overlap(set->items[i], within), err));
    return CHIRP_OK;
}

bool chirp_segments_hold(const chirp_segments *set, int64_t time)
{
    return chirp_segments_hold_start(set, &(chirp_segment){time, time});
}

bool chirp_segments_hold_start(const chirp_segments *set, chirp_segment *span)
{
    const size_t i = chirp_segments_find(set, span->start);
    if (i == set->count)
        return false;
    const bool holds = set->items[i].start <= span->start;
    span->end = CHIRP_MIN(span->end, holds ? set->items[i].end : set->items[i].start);
    return holds;
}

int64_t chirp_segments_length(const chirp_segments *set, chirp_segment within)
{
    int64_t length = 0;
    for (size_t i = chirp_segments_find(set, within.start);
         i < set->count && set->items[i].start < within.end; i++) {
        const chirp_segment part = chirp_segment_overlap(set->items[i], within);
        length += CHIRP_MAX(0, part.end - part.start);
    }
    return length;
}

void chirp_segments_free(chirp_segments *set)
{
    free(set->items);
    *set = (chirp_segments){0};
}
