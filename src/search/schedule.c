#include "search/schedule.h"

#include "coinc/singles.h"
#include "core/hd.h"

int64_t chirp_schedule_stride_s(int asked_s, double longest_s)
{
    if (asked_s > CHIRP_CHUNK_S)
        return chirp_ceil_div(asked_s, CHIRP_CHUNK_S) * CHIRP_CHUNK_S;
    if (asked_s > 0)
        return asked_s;
    /* At least half of each block is then new strain. */
    int64_t stride_s = CHIRP_USUAL_STRIDE_S;
    while ((double)stride_s < longest_s)
        stride_s *= 2;
    return stride_s;
}

static int64_t round_down(int64_t time_s, int64_t step_s)
{
    return chirp_floor_div(time_s, step_s) * step_s;
}

/* The edges on either side of a time, were `count` strides joined from there. */
static chirp_segment strides_at(int64_t time_s, int64_t stride_s, int64_t count)
{
    const int64_t start_s = round_down(time_s, stride_s);
    const int64_t chunk_s = CHIRP_MAX(stride_s, CHIRP_CHUNK_S);
    const int64_t chunk_start_s = round_down(time_s, chunk_s);
    return chirp_segment_overlap((chirp_segment){start_s, start_s + count * stride_s},
                                 (chirp_segment){chunk_start_s, chunk_start_s + chunk_s});
}

chirp_segment chirp_schedule_span(int64_t stride_s, int64_t time_s)
{
    return strides_at(time_s, stride_s, 1);
}

bool chirp_schedule_next(chirp_schedule *schedule, const chirp_segments *data, int64_t ready_s,
                         bool live, chirp_segment *span_s)
{
    const size_t index = chirp_segments_find(data, schedule->position_s * CHIRP_SECOND);
    if (index == data->count)
        return false;
    const int64_t stride_s = schedule->stride_s;
    const int64_t time_s =
        CHIRP_MAX(schedule->position_s, chirp_floor_div(data->items[index].start, CHIRP_SECOND));
    *span_s = chirp_schedule_span(stride_s, time_s);
    if (span_s->end > ready_s)
        return false;
    for (int64_t count = 2; live && count * stride_s <= CHIRP_USUAL_STRIDE_S; count *= 2) {
        const chirp_segment longer = strides_at(time_s, stride_s, count);
        if (longer.end <= ready_s)
            *span_s = longer;
    }
    if (live)
        span_s->start =
            schedule->position_s ? CHIRP_MAX(span_s->start, schedule->position_s) : time_s;
    schedule->position_s = span_s->end;
    return true;
}
