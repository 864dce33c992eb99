#include "search/feed.h"

#include "chirp/log.h"
#include "core/hd.h"

#include <inttypes.h>

/* At most this much of what has landed is searched after the daemon is told to stop. */
enum { LAST_SPAN_S = 32 };

void chirp_feeder_free(chirp_feeder *feeder)
{
    chirp_segments_free(&feeder->data);
    chirp_segments_free(&feeder->scratch);
}

static chirp_status list_data(chirp_feeder *feeder, chirp_error *err)
{
    feeder->data.count = 0;
    for (int d = 0; d < feeder->run->detector_count; d++) {
        CHIRP_TRY(chirp_source_segments(feeder->run->options->source, d, &feeder->scratch, err));
        for (size_t i = 0; i < feeder->scratch.count; i++) {
            const chirp_segment files = feeder->scratch.items[i];
            CHIRP_TRY(chirp_segments_add(
                &feeder->data, (chirp_segment){files.start, files.end + feeder->lookahead}, err));
        }
    }
    return CHIRP_OK;
}

static chirp_status next_listed(chirp_feeder *feeder, chirp_segment *span_s, double *share,
                                chirp_feed_state *state, chirp_error *err)
{
    const chirp_segments *data = &feeder->data;
    if (data->count == 0)
        CHIRP_TRY(chirp_portion_to_filter(&feeder->run->portion,
                                          feeder->run->options->engine.cluster_window_s,
                                          &feeder->data, err));
    *state = CHIRP_FEED_END;
    if (chirp_schedule_next(&feeder->schedule, data, INT64_MAX, false, span_s)) {
        *state = CHIRP_FEED_READY;
        *share =
            (double)chirp_segments_length(data, (chirp_segment){0, span_s->end * CHIRP_SECOND}) /
            (double)chirp_segments_length(data, (chirp_segment){0, INT64_MAX});
    }
    return CHIRP_OK;
}

/* How far the detectors' strain is ready: that of the slowest, and that of the quickest. */
static chirp_segment ready_range_s(const chirp_feeder *feeder)
{
    chirp_segment range = {INT64_MAX, 0};
    for (int d = 0; d < feeder->run->detector_count; d++) {
        const int64_t own_s = chirp_source_ready(feeder->run->options->source, d) / CHIRP_SECOND;
        range = (chirp_segment){CHIRP_MIN(range.start, own_s), CHIRP_MAX(range.end, own_s)};
    }
    return range;
}

static int64_t ready_s(const chirp_feeder *feeder)
{
    return ready_range_s(feeder).start;
}

/* What has landed, though another detector's frames may be on their way. */
static bool last_span(chirp_feeder *feeder, chirp_segment *span_s)
{
    if (!chirp_schedule_next(&feeder->schedule, &feeder->data, INT64_MAX, true, span_s))
        return false;
    span_s->end =
        CHIRP_MIN(span_s->end, CHIRP_MIN(ready_range_s(feeder).end, span_s->start + LAST_SPAN_S));
    return span_s->end > span_s->start;
}

static void log_pace(chirp_feeder *feeder, chirp_segment span_s)
{
    const int64_t backlog_s = ready_s(feeder) - span_s.end, stride_s = feeder->schedule.stride_s;
    if (!feeder->behind && backlog_s >= 4 * stride_s) {
        feeder->behind = true;
        chirp_log_info("%" PRId64 " s behind the strain; catching up in longer strides", backlog_s);
    } else if (feeder->behind && backlog_s < stride_s) {
        feeder->behind = false;
        chirp_log_info("caught up at GPS %" PRId64, span_s.end);
    }
}

static chirp_status next_followed(chirp_feeder *feeder, chirp_segment *span_s,
                                  chirp_feed_state *state, chirp_error *err)
{
    *state = CHIRP_FEED_END;
    if (feeder->ended)
        return CHIRP_OK;
    feeder->ended = chirp_run_stopping(feeder->run);
    const double wait_s = feeder->idle && !feeder->ended ? CHIRP_POLL_S : 0;
    CHIRP_TRY(chirp_source_poll(feeder->run->options->source, wait_s, err));
    CHIRP_TRY(list_data(feeder, err));
    if (feeder->ended) {
        *state = last_span(feeder, span_s) ? CHIRP_FEED_READY : CHIRP_FEED_END;
        return CHIRP_OK;
    }
    feeder->idle =
        !chirp_schedule_next(&feeder->schedule, &feeder->data, ready_s(feeder), true, span_s);
    *state = feeder->idle ? CHIRP_FEED_NOT_YET : CHIRP_FEED_READY;
    if (!feeder->idle)
        log_pace(feeder, *span_s);
    return CHIRP_OK;
}

chirp_status chirp_feeder_next(chirp_feeder *feeder, chirp_segment *span, double *share,
                               chirp_feed_state *state, chirp_error *err)
{
    const int64_t position_s = feeder->schedule.position_s;
    chirp_segment span_s = {0};
    CHIRP_TRY(feeder->run->online ? next_followed(feeder, &span_s, state, err)
                                  : next_listed(feeder, &span_s, share, state, err));
    *span =
        (chirp_segment){span_s.start * CHIRP_SECOND, span_s.end * CHIRP_SECOND - feeder->lookahead};
    /* Unless it follows on from the span before, it starts with the data. */
    if (span_s.start == position_s)
        span->start -= feeder->lookahead;
    if (*state == CHIRP_FEED_READY && span->end <= span->start)
        *state = CHIRP_FEED_NOT_YET;
    return CHIRP_OK;
}
