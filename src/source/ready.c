/* How far each followed detector's strain has arrived, and when a hole stops being waited for. */
#include "chirp/log.h"
#include "core/hd.h"
#include "source/internal.h"

/* Frames this close are one run, and the stream may be this far ahead of the clock. */
static const chirp_gps SLACK = 4 * CHIRP_SECOND;
/* A lone file of the first length counts as a run. A run of the second is never wild. */
static const chirp_gps LONG_FILE = 12 * CHIRP_SECOND, LONG_RUN = 64 * CHIRP_SECOND;

typedef struct {
    chirp_source *source;
    double now_s, stale_s; /* what was seen before the second has been waited for long enough */
} moment;

typedef struct {
    size_t end; /* in the timeline */
    chirp_segment span;
    int readable;
    double written_unix_s; /* the latest */
} frame_run;

/* No more of a run is taken than is needed to believe it. */
static frame_run run_from(const chirp_timeline *line, size_t first)
{
    frame_run run = {first, {line->frames[first].span.start, line->frames[first].span.start}, 0, 0};
    for (; run.end < line->count && run.span.end - run.span.start < LONG_RUN; run.end++) {
        const chirp_entry *frame = &line->frames[run.end];
        if (frame->span.start > run.span.end + SLACK)
            break;
        run.readable += frame->rate_hz > 0 && frame->span.end > run.span.end;
        run.span.end = CHIRP_MAX(run.span.end, frame->span.end);
        if (frame->written_unix_s > run.written_unix_s)
            run.written_unix_s = frame->written_unix_s;
    }
    return run;
}

static bool is_lone(const frame_run *run)
{
    return run->readable < (run->span.end - run->span.start >= LONG_FILE ? 1 : 2);
}

/* When any detector's frames last moved the stream. */
static double moved_s(const chirp_source *source)
{
    double latest_s = 0;
    for (int d = 0; d < source->count; d++)
        latest_s = CHIRP_MAX(latest_s, source->feeds[d].moved_s);
    return latest_s;
}

/* The stream is believed to have gone on, from the furthest detector, at the pace of the clock. */
static void update_belief(const moment *m)
{
    chirp_source *source = m->source;
    chirp_gps front = 0;
    for (int d = 0; d < source->count; d++)
        front = CHIRP_MAX(front, source->feeds[d].ready);
    if (front > 0)
        source->believed.end =
            front + SLACK + chirp_gps_from_seconds(CHIRP_MAX(0, m->now_s - moved_s(source)));
}

/* A jump beyond belief needs the old stream to have stopped in every detector, and a run of frames
 * that it did not outlast. */
static bool is_jump(const moment *m, const frame_run *run)
{
    return moved_s(m->source) <= m->stale_s && !is_lone(run) &&
           (run->written_unix_s >= m->source->moved_unix_s ||
            run->span.end - run->span.start >= LONG_RUN);
}

static bool may_resume_at(const moment *m, const chirp_feed *feed, const frame_run *run)
{
    const chirp_segment believed = m->source->believed;
    if (believed.end == 0)
        return !is_lone(run);
    if (run->span.start > believed.end)
        return is_jump(m, run);
    return feed->ready > 0 || run->span.end > believed.start || !is_lone(run);
}

/* The first frame from this one on at which the feed may start, or go on after a hole. */
static size_t resume_index(const moment *m, const chirp_feed *feed, size_t index)
{
    while (index < feed->line.count) {
        const frame_run run = run_from(&feed->line, index);
        if (may_resume_at(m, feed, &run))
            break;
        index = run.end;
    }
    return index;
}

static void take_frame(const moment *m, chirp_feed *feed, const chirp_entry *frame)
{
    chirp_source *source = m->source;
    if (source->believed.end == 0 || frame->span.start - SLACK < source->believed.start)
        source->believed.start = frame->span.start - SLACK;
    if (source->believed.end > 0 && frame->span.start > source->believed.end + LONG_RUN)
        chirp_log_info("%s: GPS time jumps to %.0f", feed->line.ifo.text,
                       chirp_gps_seconds(frame->span.start));
    source->moved_unix_s = CHIRP_MAX(source->moved_unix_s, frame->written_unix_s);
    feed->ready = frame->span.end;
    feed->moved_s = CHIRP_MAX(feed->moved_s, frame->seen_s);
    chirp_source_rejoin(source, feed, frame);
    update_belief(m);
}

/* Moves over frames that join on, and over holes whose two sides have been waited for. */
static void cross_frames(const moment *m, chirp_feed *feed)
{
    const chirp_timeline *line = &feed->line;
    for (size_t i = chirp_timeline_find(line, feed->ready); i < line->count; i++) {
        if (line->frames[i].span.start > feed->ready || feed->ready == 0) {
            i = resume_index(m, feed, i);
            if (i == line->count ||
                (feed->ready > 0 && CHIRP_MAX(feed->moved_s, line->frames[i].seen_s) > m->stale_s))
                return;
        }
        if (line->frames[i].span.end > feed->ready)
            take_frame(m, feed, &line->frames[i]);
    }
}

/* The end of the latest ready frame, of any detector, that has been waited for; or `after`. */
static chirp_gps stale_end(const moment *m, chirp_gps after)
{
    const chirp_source *source = m->source;
    for (const chirp_feed *feed = source->feeds; feed < source->feeds + source->count; feed++)
        for (size_t i = chirp_timeline_find(&feed->line, CHIRP_MAX(after, source->believed.start));
             i < feed->line.count && feed->line.frames[i].span.end <= feed->ready; i++)
            if (feed->line.frames[i].seen_s <= m->stale_s)
                after = CHIRP_MAX(after, feed->line.frames[i].span.end);
    return after;
}

/* A detector that lags the others by the time-out loses that time. If it has nothing later to
 * show, it is down. */
static void time_out(const moment *m, chirp_feed *feed)
{
    const chirp_gps time = stale_end(m, feed->ready);
    if (time == feed->ready || feed->is_down)
        return;
    const size_t next = chirp_timeline_find(&feed->line, time - 1);
    feed->is_down =
        next == feed->line.count || feed->line.frames[next].span.start > m->source->believed.end;
    if (feed->is_down)
        chirp_log_warn("%s: its frames lag by over serve.timeout, so they are no longer waited for",
                       feed->line.ifo.text);
    feed->ready = time;
    cross_frames(m, feed);
}

void chirp_source_rejoin(const chirp_source *source, chirp_feed *feed, const chirp_entry *frame)
{
    if (!feed->is_down || frame->rate_hz == 0 || frame->span.start > source->believed.end ||
        frame->span.end < feed->ready - chirp_gps_from_seconds(source->options.timeout_s))
        return;
    feed->is_down = false;
    chirp_log_info("%s: its frames are back at GPS %.0f", feed->line.ifo.text,
                   chirp_gps_seconds(frame->span.start));
}

/* Detectors that are down keep up with the slowest of the rest. */
static void carry_down_feeds(const moment *m)
{
    chirp_source *source = m->source;
    chirp_gps slowest = INT64_MAX;
    for (int d = 0; d < source->count; d++)
        if (!source->feeds[d].is_down)
            slowest = CHIRP_MIN(slowest, source->feeds[d].ready);
    for (chirp_feed *feed = source->feeds; feed < source->feeds + source->count; feed++)
        if (feed->is_down && slowest < INT64_MAX && slowest > feed->ready) {
            feed->ready = slowest;
            cross_frames(m, feed);
        }
}

bool chirp_source_advance(chirp_source *source, double now_s)
{
    const moment m = {source, now_s, now_s - source->options.timeout_s};
    chirp_gps before[CHIRP_MAX_DETECTORS] = {0};
    pthread_mutex_lock(&source->lock);
    for (int d = 0; d < source->count; d++)
        before[d] = source->feeds[d].ready;
    update_belief(&m);
    for (int round = 0; round < 2; round++) /* one detector's frames may vouch for another's */
        for (int d = 0; d < source->count; d++)
            cross_frames(&m, &source->feeds[d]);
    for (int d = 0; d < source->count; d++)
        time_out(&m, &source->feeds[d]);
    carry_down_feeds(&m);
    bool moved = false;
    for (int d = 0; d < source->count; d++)
        moved |= source->feeds[d].ready != before[d];
    pthread_mutex_unlock(&source->lock);
    return moved;
}
