#include "source/batch.h"

#include "core/array.h"
#include "core/hd.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_S = 16 };

/* From here on, preparing a piece costs little beside unpacking it, which then needs no lock. */
enum { MANY_SAMPLES = 16384 };

static void close_file(chirp_batch *b)
{
    chirp_container_close(b->file);
    b->file = NULL;
}

void chirp_batch_close(chirp_batch *b)
{
    close_file(b);
    b->held = (chirp_segment){0};
}

void chirp_batch_free(chirp_batch *b)
{
    close_file(b);
    free(b->samples);
    free(b->bits);
    free(b->reasons);
}

/* The file may have been listed by its name alone. What lies beyond that would go unsearched. */
static chirp_status open_file(chirp_batch *b, const chirp_batch_origin *origin,
                              const chirp_entry *frame, chirp_error *err)
{
    const chirp_source *source = origin->source;
    chirp_channels channels;
    CHIRP_TRY(chirp_container_open(frame->path, &b->file, err));
    CHIRP_TRY(chirp_layout_probe(b->file, &source->options,
                                 source->feeds[origin->detector].line.ifo, &channels, err));
    if (channels.count == 0)
        return CHIRP_ERR_INPUT;
    b->channel = channels.items[0];
    const chirp_segment span = b->channel.span;
    if (span.start < frame->span.start || span.end > frame->span.end)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: holds GPS %.13g to %.13g, but was listed as %.13g to %.13g, by its "
                          "name or before it changed",
                          frame->path, chirp_gps_seconds(span.start), chirp_gps_seconds(span.end),
                          chirp_gps_seconds(frame->span.start), chirp_gps_seconds(frame->span.end));
    return CHIRP_OK;
}

static void mark(chirp_batch *b, chirp_segment samples, chirp_skip_reason reason)
{
    memset(b->reasons + (samples.start - b->held.start), reason,
           (size_t)(samples.end - samples.start));
}

/* Values so large that their squares could overflow count as infinite. */
CHIRP_VECTORISED static void mark_not_finite(const double *restrict samples, size_t count,
                                             unsigned char *restrict reasons)
{
    for (size_t i = 0; i < count; i++)
        reasons[i] = fabs(samples[i]) < 1e100 ? CHIRP_SKIP_NONE : CHIRP_SKIP_NOT_FINITE;
}

static void mark_zeros(chirp_batch *b)
{
    const int rate = b->channel.rate_hz;
    for (chirp_segment second = {.end = b->held.start}; second.end < b->held.end;) {
        second =
            (chirp_segment){second.end, CHIRP_MIN((second.end / rate + 1) * rate, b->held.end)};
        int64_t i = second.start;
        while (i < second.end && b->samples[i - b->held.start] == 0)
            i++;
        if (i == second.end)
            mark(b, second, CHIRP_SKIP_ZERO);
    }
}

/* What is done with a value of a series of bits, for the strain samples that it covers. Where the
 * series is missing, or holds a float that is not a number of 32 bits, no bit is set. */
typedef chirp_status (*bits_action)(chirp_batch *, const chirp_batch_origin *,
                                    chirp_segment samples, uint32_t bits, chirp_error *);

static chirp_status judge_state(chirp_batch *b, const chirp_batch_origin *origin,
                                chirp_segment samples, uint32_t bits, chirp_error *err)
{
    (void)origin, (void)err;
    if (~bits & b->channel.data_bit)
        mark(b, samples, CHIRP_SKIP_NO_DATA);
    else if (~bits & b->channel.mask)
        mark(b, samples, CHIRP_SKIP_QUALITY);
    return CHIRP_OK;
}

/* A clear bit marks an injection, but means nothing where there is no strain. */
static chirp_status note_injections(chirp_batch *b, const chirp_batch_origin *origin,
                                    chirp_segment samples, uint32_t bits, chirp_error *err)
{
    const int rate = b->channel.rate_hz;
    const unsigned kinds = ~bits >> b->channel.injection_shift & ((1u << CHIRP_HARDWARE_KINDS) - 1);
    const bool has_strain = b->channel.injections == b->channel.state
                                ? bits & 1
                                : b->reasons[samples.start - b->held.start] != CHIRP_SKIP_NO_DATA;
    if (!kinds || !has_strain)
        return CHIRP_OK;
    const chirp_segment span = {chirp_gps_of_sample(samples.start, rate),
                                chirp_gps_of_sample(samples.end, rate)};
    return chirp_source_note_hardware(origin->source, origin->detector, span, kinds, err);
}

static uint32_t bits_of(double value)
{
    return value >= INT32_MIN && value <= UINT32_MAX ? (uint32_t)(int64_t)value : 0;
}

static chirp_status act_on_piece(chirp_batch *b, const chirp_batch_origin *origin,
                                 const chirp_piece *piece, chirp_segment samples, bits_action act,
                                 chirp_error *err)
{
    const int64_t step = b->channel.rate_hz / piece->rate_hz;
    const int64_t zero = chirp_piece_samples(piece, b->channel.rate_hz).start;
    const int64_t first = (samples.start - zero) / step;
    const int64_t count = chirp_ceil_div(samples.end - zero, step) - first;
    CHIRP_TRY(chirp_reserve(&b->bits, &b->bits_room, (size_t)count, sizeof *b->bits, err));
    CHIRP_TRY(chirp_container_read(b->file, piece, (size_t)first, (size_t)count, b->bits, err));
    for (int64_t i = 0; i < count; i++) {
        const chirp_segment own = {zero + (first + i) * step, zero + (first + i + 1) * step};
        CHIRP_TRY(act(b, origin, chirp_segment_overlap(own, samples), bits_of(b->bits[i]), err));
    }
    return CHIRP_OK;
}

static chirp_status act_on_bits(chirp_batch *b, const chirp_batch_origin *origin, int member,
                                bits_action act, chirp_error *err)
{
    const int rate = b->channel.rate_hz;
    for (chirp_segment left = b->held; member >= 0 && left.start < left.end;) {
        chirp_piece piece;
        CHIRP_TRY(chirp_container_piece_from(b->file, member, left.start, rate, &piece, err));
        const chirp_segment own =
            piece.rate_hz ? chirp_piece_samples(&piece, rate) : (chirp_segment){left.end, left.end};
        const bool is_missing = own.start > left.start;
        const chirp_segment part = {left.start,
                                    CHIRP_MIN(is_missing ? own.start : own.end, left.end)};
        CHIRP_TRY(is_missing ? act(b, origin, part, 0, err)
                             : act_on_piece(b, origin, &piece, part, act, err));
        left.start = part.end;
    }
    return CHIRP_OK;
}

static chirp_status hold(chirp_batch *b, chirp_segment samples, chirp_error *err)
{
    const size_t count = (size_t)(samples.end - samples.start);
    b->held = (chirp_segment){0};
    b->is_hole = false;
    CHIRP_TRY(chirp_reserve(&b->samples, &b->samples_room, count, sizeof *b->samples, err));
    CHIRP_TRY(chirp_reserve(&b->reasons, &b->reasons_room, count, 1, err));
    b->held = samples;
    return CHIRP_OK;
}

bool chirp_batch_copy(const chirp_batch *from, chirp_batch *to)
{
    const size_t count = (size_t)(from->held.end - from->held.start);
    chirp_error ignored;
    if (hold(to, from->held, &ignored) != CHIRP_OK)
        return false;
    to->channel = from->channel;
    memcpy(to->samples, from->samples, count * sizeof *to->samples);
    memcpy(to->reasons, from->reasons, count);
    return true;
}

/* Holds whole GPS seconds from the sample's own, as far as they are `there`. */
static chirp_status make_room(chirp_batch *b, int64_t sample, chirp_segment there, chirp_error *err)
{
    const int64_t rate = b->channel.rate_hz, start = sample / rate * rate;
    return hold(b, chirp_segment_overlap((chirp_segment){start, start + BATCH_S * rate}, there),
                err);
}

static void check_samples(chirp_batch *b, const chirp_batch_origin *origin)
{
    mark_not_finite(b->samples, (size_t)(b->held.end - b->held.start), b->reasons);
    if (origin->zeros_are_gaps)
        mark_zeros(b);
}

static chirp_status make_noise(chirp_batch *b, const chirp_batch_origin *origin,
                               const chirp_entry *frame, chirp_gps time, chirp_error *err)
{
    const int rate = b->channel.rate_hz = frame->rate_hz;
    const chirp_segment there = {chirp_gps_to_sample(frame->span.start, rate),
                                 chirp_gps_to_sample(frame->span.end, rate)};
    CHIRP_TRY(make_room(b, CHIRP_MIN(chirp_gps_to_sample(time, rate), there.end - 1), there, err));
    chirp_noise_fill(origin->noise, b->held.start, (size_t)(b->held.end - b->held.start),
                     b->samples);
    check_samples(b, origin);
    return CHIRP_OK;
}

static chirp_status read_piece(chirp_batch *b, const chirp_batch_origin *origin,
                               const chirp_piece *piece, int64_t sample, chirp_error *err)
{
    const int rate = b->channel.rate_hz;
    if (piece->rate_hz != rate)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s changes its sample rate",
                          chirp_container_path(b->file),
                          chirp_container_name(b->file, piece->member));
    const chirp_segment there = chirp_piece_samples(piece, rate);
    CHIRP_TRY(make_room(b, sample, there, err));
    if (b->held.end < there.end || piece->count >= MANY_SAMPLES)
        chirp_container_prepare(b->file, piece);
    CHIRP_TRY(chirp_container_read(b->file, piece, (size_t)(b->held.start - there.start),
                                   (size_t)(b->held.end - b->held.start), b->samples, err));
    check_samples(b, origin);
    CHIRP_TRY(act_on_bits(b, origin, b->channel.state, judge_state, err));
    return act_on_bits(b, origin, b->channel.injections, note_injections, err);
}

static chirp_status read_file(chirp_batch *b, const chirp_batch_origin *origin,
                              const chirp_entry *frame, chirp_gps time, chirp_error *err)
{
    if (!b->file)
        CHIRP_TRY(open_file(b, origin, frame, err));
    const int rate = b->channel.rate_hz;
    const int64_t sample = chirp_gps_to_sample(time, rate);
    chirp_piece piece;
    CHIRP_TRY(chirp_container_piece_from(b->file, b->channel.strain, sample, rate, &piece, err));
    const int64_t resumes = piece.rate_hz ? chirp_piece_samples(&piece, rate).start
                                          : chirp_gps_to_sample(frame->span.end, rate) + 1;
    if (piece.rate_hz && resumes <= sample)
        return read_piece(b, origin, &piece, sample, err);
    b->held = (chirp_segment){sample, resumes};
    b->is_hole = true;
    return CHIRP_OK;
}

static chirp_status fill(chirp_batch *b, const chirp_batch_origin *origin, const chirp_entry *frame,
                         chirp_gps time, chirp_error *err)
{
    const chirp_status status = origin->noise ? make_noise(b, origin, frame, time, err)
                                              : read_file(b, origin, frame, time, err);
    if (status != CHIRP_OK)
        chirp_batch_close(b);
    else if (chirp_gps_of_sample(b->held.end, b->channel.rate_hz) >= b->channel.span.end)
        close_file(b);
    return status;
}

chirp_status chirp_batch_fill(chirp_batch *b, const chirp_batch_origin *origin,
                              const chirp_entry *frame, chirp_gps time, chirp_error *err)
{
    if (origin->noise || b->file || frame->span.end - frame->span.start > BATCH_S * CHIRP_SECOND)
        return fill(b, origin, frame, time, err);
    const chirp_file_format format = chirp_container_begin_visit(frame->path);
    const chirp_status status = fill(b, origin, frame, time, err);
    chirp_container_end_visit(format);
    return status;
}
