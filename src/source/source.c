/* The catalogue of a source's detectors and frames. */
#include "core/clock.h"
#include "core/hd.h"
#include "source/shelf.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A candidate may be reported long after its frames are forgotten. */
static const chirp_gps FLAGS_KEPT = 86400 * CHIRP_SECOND;

const char *chirp_skip_reason_text(chirp_skip_reason reason)
{
    static const char *const texts[CHIRP_SKIP_REASONS] = {
        [CHIRP_SKIP_NONE] = "none",
        [CHIRP_SKIP_NO_DATA] = "no data",
        [CHIRP_SKIP_UNREADABLE] = "unreadable file",
        [CHIRP_SKIP_NOT_FINITE] = "NaN or infinite strain",
        [CHIRP_SKIP_ZERO] = "strain is all zeros",
        [CHIRP_SKIP_QUALITY] = "data quality flag",
        [CHIRP_SKIP_UNLISTED] = "outside the segment list",
        [CHIRP_SKIP_VETO] = "vetoed",
        [CHIRP_SKIP_EDGE] = "filter settling at an edge of the data",
        [CHIRP_SKIP_NO_PSD] = "too little data to estimate the PSD",
        [CHIRP_SKIP_NOT_STRAIN] = "the noise is too large or too small to be calibrated strain",
        [CHIRP_SKIP_MISFIT] = "the noise is far above the PSD file",
        [CHIRP_SKIP_LOUD] = "strain stays above the gate threshold",
    };
    return texts[reason];
}

chirp_status chirp_source_feed(chirp_source *source, chirp_ifo ifo, chirp_feed **out,
                               chirp_error *err)
{
    chirp_feed *feed = source->feeds, *end = feed + source->count;
    while (feed < end && strcmp(feed->line.ifo.text, ifo.text) < 0)
        feed++;
    *out = feed;
    if (feed < end && strcmp(feed->line.ifo.text, ifo.text) == 0)
        return CHIRP_OK;
    if (source->count == CHIRP_MAX_DETECTORS)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s is past the limit of %d detectors", ifo.text,
                          CHIRP_MAX_DETECTORS);
    memmove(feed + 1, feed, (size_t)(end - feed) * sizeof *feed);
    source->count++;
    *feed = (chirp_feed){.line.ifo = ifo,
                         .ready = source->options.follow ? 0 : INT64_MAX,
                         .moved_s = chirp_clock_s()};
    return CHIRP_OK;
}

double chirp_written_unix_s(const struct stat *info)
{
    return chirp_timespec_s(info->st_mtim);
}

chirp_status chirp_source_add(chirp_source *source, const chirp_channel *channel, const char *path,
                              const struct stat *info, chirp_error *err)
{
    const chirp_entry frame = {(char *)path, channel->span, channel->rate_hz,
                               chirp_written_unix_s(info), chirp_clock_s()};
    chirp_feed *feed;
    pthread_mutex_lock(&source->lock);
    chirp_status status = chirp_source_feed(source, channel->ifo, &feed, err);
    if (status == CHIRP_OK) {
        status = chirp_timeline_add(&feed->line, &frame, err);
        chirp_source_rejoin(source, feed, &frame);
    }
    pthread_mutex_unlock(&source->lock);
    return status;
}

chirp_status chirp_source_create(const chirp_source_options *options, chirp_source **out,
                                 chirp_error *err)
{
    chirp_source *source = *out = calloc(1, sizeof *source);
    if (!source)
        return chirp_fail_memory(err, "the strain source");
    source->options = *options;
    source->believed.end = options->follow ? 0 : INT64_MAX;
    pthread_mutex_init(&source->lock, NULL);
    return CHIRP_OK;
}

chirp_status chirp_source_open(const chirp_source_options *options, const char *const *inputs,
                               size_t count, chirp_source **out, chirp_error *err)
{
    *out = NULL;
    if (count == 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "no strain was given");
    chirp_source *source;
    CHIRP_TRY(chirp_source_create(options, &source, err));
    const chirp_status status = options->follow ? chirp_watch_start(source, inputs, count, err)
                                                : chirp_source_list(source, inputs, count, err);
    if (status == CHIRP_OK)
        *out = source;
    else
        chirp_source_free(source);
    return status;
}

void chirp_source_free(chirp_source *source)
{
    if (!source)
        return;
    chirp_watch_free(source->watch);
    for (int d = 0; d < source->count; d++) {
        chirp_timeline_free(&source->feeds[d].line);
        free(source->feeds[d].digests);
        chirp_shelf_free(&source->feeds[d].shelf);
        for (int kind = 0; kind < CHIRP_HARDWARE_KINDS; kind++)
            chirp_segments_free(&source->feeds[d].injected[kind]);
    }
    pthread_mutex_destroy(&source->lock);
    free(source);
}

int chirp_source_detector_count(const chirp_source *source)
{
    return source->count;
}

const char *chirp_source_detector_name(const chirp_source *source, int detector)
{
    return source->feeds[detector].line.ifo.text;
}

bool chirp_source_follows(const chirp_source *source)
{
    return source->options.follow;
}

void chirp_source_set_timeout(chirp_source *source, double timeout_s)
{
    source->options.timeout_s = timeout_s;
}

chirp_status chirp_source_segments(chirp_source *source, int detector, chirp_segments *out,
                                   chirp_error *err)
{
    const chirp_timeline *line = &source->feeds[detector].line;
    chirp_status status = CHIRP_OK;
    out->count = 0;
    pthread_mutex_lock(&source->lock);
    for (size_t i = 0; i < line->count && status == CHIRP_OK; i++) {
        const chirp_segment span = line->frames[i].span;
        if (span.end > source->believed.start && span.start <= source->believed.end)
            status = chirp_segments_add(out, span, err);
    }
    pthread_mutex_unlock(&source->lock);
    return status;
}

chirp_gps chirp_source_ready(chirp_source *source, int detector)
{
    pthread_mutex_lock(&source->lock);
    const chirp_gps ready = source->feeds[detector].ready;
    pthread_mutex_unlock(&source->lock);
    return ready;
}

static bool ends_before(const chirp_entry *frame, const void *time)
{
    return frame->span.end < *(const chirp_gps *)time;
}

void chirp_source_forget(chirp_source *source, int detector, chirp_gps before)
{
    chirp_feed *feed = &source->feeds[detector];
    pthread_mutex_lock(&source->lock);
    feed->forgotten = CHIRP_MAX(feed->forgotten, before);
    chirp_timeline_drop(&feed->line, ends_before, &before);
    chirp_error ignored; /* taking out the start of a set needs no memory */
    for (int kind = 0; kind < CHIRP_HARDWARE_KINDS; kind++)
        chirp_segments_remove(&feed->injected[kind],
                              (chirp_segment){INT64_MIN, before - FLAGS_KEPT}, &ignored);
    pthread_mutex_unlock(&source->lock);
}

bool chirp_source_frame_at(chirp_source *source, int detector, chirp_gps time, int rank,
                           chirp_entry *frame, chirp_path *path)
{
    const chirp_timeline *line = &source->feeds[detector].line;
    pthread_mutex_lock(&source->lock);
    size_t i = chirp_timeline_find(line, time);
    for (; i < line->count && line->frames[i].span.start <= time; i++)
        if (line->frames[i].span.end > time && rank-- == 0)
            break;
    *frame = i < line->count ? line->frames[i] : (chirp_entry){.span.start = INT64_MAX};
    const bool found = frame->span.start <= time;
    snprintf(path->text, sizeof path->text, "%s", found && frame->path ? frame->path : "");
    frame->path = path->text;
    pthread_mutex_unlock(&source->lock);
    return found;
}

double chirp_source_landed_unix_s(chirp_source *source, int detector, chirp_gps time)
{
    chirp_entry frame;
    chirp_path path;
    return chirp_source_frame_at(source, detector, time, 0, &frame, &path) ? frame.written_unix_s
                                                                           : 0;
}
