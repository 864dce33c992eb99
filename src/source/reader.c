/* Cuts a detector's files into stretches of valid and invalid strain. */
#include "chirp/log.h"
#include "core/hd.h"
#include "source/fingerprint.h"
#include "source/shelf.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { READ_TRIES = 3, RETRY_NS = 20000000 };

typedef struct {
    chirp_path path;
    chirp_segment span;
    bool unreadable;
    chirp_batch batch;
} cursor;

struct chirp_reader {
    chirp_batch_origin origin;
    chirp_partial_second partial;
    cursor cursors[2]; /* in the preferred file, and in one that fills its holes */
};

chirp_status chirp_reader_create(chirp_source *source, int detector, bool zeros_are_gaps,
                                 chirp_reader **out, chirp_error *err)
{
    chirp_reader *reader = *out = calloc(1, sizeof *reader);
    if (!reader)
        return chirp_fail_memory(err, "a strain reader");
    reader->origin = (chirp_batch_origin){source, detector, zeros_are_gaps, NULL};
    chirp_shelf_count_reader(&reader->origin, 1);
    if (!source->simulation)
        return CHIRP_OK;
    const chirp_status status =
        chirp_simulation_noise(source->simulation, chirp_source_detector_name(source, detector),
                               &reader->origin.noise, err);
    if (status != CHIRP_OK) {
        chirp_reader_free(reader);
        *out = NULL;
    }
    return status;
}

void chirp_reader_free(chirp_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < CHIRP_COUNT(reader->cursors); i++)
        chirp_batch_free(&reader->cursors[i].batch);
    chirp_shelf_count_reader(&reader->origin, -1);
    chirp_noise_free(reader->origin.noise);
    free(reader);
}

static bool holds(const chirp_batch *b, chirp_gps time)
{
    if (b->held.end == 0)
        return false;
    const int64_t sample = chirp_gps_to_sample(time, b->channel.rate_hz);
    return sample >= b->held.start && sample < b->held.end;
}

static chirp_status fill(const chirp_batch_origin *origin, chirp_batch *batch,
                         const chirp_entry *frame, chirp_gps time, chirp_error *err)
{
    struct stat info;
    const bool is_shared = !batch->file && chirp_shelf_suits(origin, frame, &info);
    if (is_shared && chirp_shelf_take(origin, frame, &info, batch) && holds(batch, time))
        return CHIRP_OK;
    CHIRP_TRY(chirp_batch_fill(batch, origin, frame, time, err));
    if (is_shared)
        chirp_shelf_put(origin, frame, &info, batch);
    return CHIRP_OK;
}

/* A followed file that has changed since it was seen may be in the middle of being written again.
 */
static bool may_mend(const chirp_entry *frame)
{
    struct stat info;
    return stat(frame->path, &info) == 0 && chirp_written_unix_s(&info) != frame->written_unix_s;
}

static chirp_status fill_patiently(const chirp_reader *reader, cursor *c, const chirp_entry *frame,
                                   chirp_gps time, chirp_error *err)
{
    for (int tries = 1;; tries++) {
        const chirp_status status = fill(&reader->origin, &c->batch, frame, time, err);
        if (status == CHIRP_OK || status == CHIRP_ERR_MEMORY ||
            !chirp_source_follows(reader->origin.source))
            return status;
        if (tries == READ_TRIES || !may_mend(frame))
            break;
        nanosleep(&(struct timespec){.tv_nsec = RETRY_NS}, NULL);
    }
    chirp_log_warn("%s; it is left out", err->message);
    c->unreadable = true;
    return CHIRP_OK;
}

static chirp_status seek(const chirp_reader *reader, cursor *c, const chirp_entry *frame,
                         chirp_gps time, chirp_error *err)
{
    if (strcmp(c->path.text, frame->path) != 0 || c->span.start != frame->span.start ||
        c->span.end != frame->span.end) {
        chirp_batch_close(&c->batch);
        c->unreadable = false;
        c->span = frame->span;
        CHIRP_TRY(chirp_path_format(&c->path, err, "%s", frame->path));
    }
    return c->unreadable || holds(&c->batch, time) ? CHIRP_OK
                                                   : fill_patiently(reader, c, frame, time, err);
}

/* How many of the first reasons are alike. Nearly always all are, which memcmp finds quickly. */
static size_t run_length(const unsigned char *reasons, size_t count)
{
    if (memcmp(reasons, reasons + 1, count - 1) == 0)
        return count;
    size_t length = 1;
    while (reasons[length] == reasons[0])
        length++;
    return length;
}

static chirp_strain first_stretch(const chirp_batch *b, chirp_segment span)
{
    const int rate = b->channel.rate_hz;
    const int64_t first = chirp_gps_to_sample(span.start, rate);
    chirp_strain out = {.reason = b->is_hole ? CHIRP_SKIP_NO_DATA : CHIRP_SKIP_EDGE};
    int64_t end = b->is_hole ? b->held.end : first;
    if (!b->is_hole && chirp_gps_of_sample(first, rate) == span.start) {
        const size_t at = (size_t)(first - b->held.start);
        const int64_t limit = CHIRP_MIN(b->held.end, chirp_gps_to_sample(span.end, rate));
        const size_t count = run_length(b->reasons + at, (size_t)(limit - first));
        out = (chirp_strain){span, b->reasons[at], rate, first, count, b->samples + at};
        end += (int64_t)count;
    }
    out.span = (chirp_segment){span.start, CHIRP_MIN(span.end, chirp_gps_of_sample(end, rate))};
    return out;
}

static chirp_status read_frame(const chirp_reader *reader, cursor *c, const chirp_entry *frame,
                               chirp_segment span, chirp_strain *out, chirp_error *err)
{
    span = chirp_segment_overlap(span, frame->span);
    *out = (chirp_strain){.span = span, .reason = CHIRP_SKIP_UNREADABLE};
    if (frame->rate_hz == 0)
        return CHIRP_OK;
    CHIRP_TRY(seek(reader, c, frame, span.start, err));
    if (!c->unreadable)
        *out = first_stretch(&c->batch, span);
    return CHIRP_OK;
}

/* Where files overlap, the first that is valid is used, until a preferred one is valid again. */
chirp_status chirp_reader_read(chirp_reader *reader, chirp_segment span, chirp_strain *out,
                               chirp_error *err)
{
    const chirp_batch_origin *origin = &reader->origin;
    chirp_skip_reason reason = CHIRP_SKIP_NO_DATA;
    chirp_entry frame;
    chirp_path path;
    for (int rank = 0;
         chirp_source_frame_at(origin->source, origin->detector, span.start, rank, &frame, &path);
         rank++) {
        CHIRP_TRY(read_frame(reader, &reader->cursors[rank > 0], &frame, span, out, err));
        if (!out->reason) {
            chirp_source_note_strain(origin->source, origin->detector, out, &reader->partial);
            return CHIRP_OK;
        }
        if (rank == 0)
            reason = out->reason;
        span.end = out->span.end;
    }
    span.end = CHIRP_MIN(span.end, frame.span.start);
    *out = (chirp_strain){.span = span, .reason = reason};
    return CHIRP_OK;
}
