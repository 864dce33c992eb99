#include "coinc/ring.h"

#include "core/array.h"

#include <stdlib.h>

/* The detectors that are live at the start of *span, which is cut to where that stays so. */
static uint32_t live_at(const chirp_segments *live, int detector_count, chirp_segment *span)
{
    uint32_t detectors = 0;
    for (int d = 0; d < detector_count; d++) {
        detectors |= (uint32_t)chirp_segments_hold_start(&live[d], span) << d;
    }
    return detectors;
}

static chirp_status add_time(chirp_rings *rings, uint32_t detectors, chirp_segment time,
                             chirp_error *err)
{
    size_t i = 0;
    while (i < rings->count && rings->items[i].detectors != detectors)
        i++;
    if (i == rings->count) {
        CHIRP_TRY(chirp_reserve(&rings->items, &rings->capacity, i + 1, sizeof(chirp_ring), err));
        rings->items[rings->count++] = (chirp_ring){.detectors = detectors};
    }
    return chirp_segments_add(&rings->items[i].time, time, err);
}

static bool has_factor_below(int number, int limit)
{
    for (int factor = 2; factor < limit; factor++)
        if (number % factor == 0)
            return true;
    return false;
}

static chirp_status join(chirp_ring *ring, chirp_error *err)
{
    ring->places = calloc(ring->time.count, sizeof *ring->places);
    if (!ring->places)
        return chirp_fail_memory(err, "time slides");
    for (size_t i = 0; i < ring->time.count; i++) {
        ring->places[i] = ring->length;
        ring->length += ring->time.items[i].end - ring->time.items[i].start;
    }
    ring->steps = (int)chirp_ceil_div(ring->length, CHIRP_SLIDE_STEP);
    while (has_factor_below(ring->steps, __builtin_popcount(ring->detectors)))
        ring->steps++;
    return CHIRP_OK;
}

chirp_status chirp_rings_make(const chirp_segments *live, int detector_count, chirp_rings *out,
                              chirp_error *err)
{
    for (chirp_segment span = {0, INT64_MAX}; span.start < span.end;
         span = (chirp_segment){span.end, INT64_MAX}) {
        const uint32_t detectors = live_at(live, detector_count, &span);
        if (detectors)
            CHIRP_TRY(add_time(out, detectors, span, err));
    }
    for (size_t i = 0; i < out->count; i++)
        CHIRP_TRY(join(&out->items[i], err));
    return CHIRP_OK;
}

void chirp_rings_free(chirp_rings *rings)
{
    for (size_t i = 0; i < rings->count; i++) {
        chirp_segments_free(&rings->items[i].time);
        free(rings->items[i].places);
    }
    free(rings->items);
    *rings = (chirp_rings){0};
}

double chirp_coincident_s(const chirp_segments *live, int detector_count, chirp_segment within)
{
    chirp_gps total = 0;
    for (chirp_segment span = within; span.start < span.end;
         span = (chirp_segment){span.end, within.end})
        if (__builtin_popcount(live_at(live, detector_count, &span)) > 1)
            total += span.end - span.start;
    return chirp_gps_seconds(total);
}

chirp_gps chirp_ring_place(const chirp_ring *ring, chirp_gps time)
{
    const size_t i = ring->time.count > 1 ? chirp_segments_find(&ring->time, time) : 0;
    if (i == ring->time.count || time < ring->time.items[i].start ||
        time >= ring->time.items[i].end)
        return -1;
    return ring->places[i] + time - ring->time.items[i].start;
}

static int position_of(const chirp_ring *ring, int detector)
{
    return __builtin_popcount(ring->detectors & ((1u << detector) - 1));
}

chirp_gps chirp_ring_turn(const chirp_ring *ring, int detector, int slide)
{
    return position_of(ring, detector) * slide % ring->steps * CHIRP_SLIDE_STEP;
}

chirp_gps chirp_ring_wrap(const chirp_ring *ring, chirp_gps place)
{
    const chirp_gps circle = ring->steps * CHIRP_SLIDE_STEP;
    while (place < 0)
        place += circle;
    while (place >= circle)
        place -= circle;
    return place;
}

chirp_gps chirp_ring_across(const chirp_ring *ring, chirp_gps place, int from, int to, int slide)
{
    const int steps = (position_of(ring, to) - position_of(ring, from)) * slide % ring->steps;
    place -= steps * CHIRP_SLIDE_STEP;
    return place + (place < 0) * ring->steps * CHIRP_SLIDE_STEP;
}

int chirp_ring_unit_slide(const chirp_ring *ring, int first, int second)
{
    const int apart = position_of(ring, second) - position_of(ring, first);
    int turned = 1;
    while (turned % apart != 0)
        turned += ring->steps;
    return turned / apart;
}
