#include "source/shelf.h"

#include "core/array.h"
#include "core/hd.h"

#include <stdlib.h>
#include <string.h>

/* A place is a GPS second. Each reader has a little more than a search's usual stride of them. */
enum { PLACES_EACH = 288, MOST_READERS = 16, MOST_SAMPLES = 8192 };

/* Fewer have too little in common to be worth the memory. */
enum { LEAST_READERS = 3 };

struct chirp_shelved {
    struct stat file;
    bool zeros_are_gaps;
    chirp_batch batch;
};

static chirp_shelf *shelf_of(const chirp_batch_origin *origin)
{
    return &origin->source->feeds[origin->detector].shelf;
}

void chirp_shelf_count_reader(const chirp_batch_origin *origin, int change)
{
    chirp_shelf *shelf = shelf_of(origin);
    chirp_error ignored;
    pthread_mutex_lock(&origin->source->lock);
    shelf->readers += change;
    const size_t count = (size_t)CHIRP_MIN(shelf->readers, MOST_READERS) * PLACES_EACH;
    const bool is_listed = !origin->source->options.follow && !origin->source->simulation;
    if (is_listed && shelf->readers >= LEAST_READERS && count > shelf->count &&
        chirp_reserve(&shelf->places, &shelf->capacity, count, sizeof *shelf->places, &ignored) ==
            CHIRP_OK)
        while (shelf->count < count)
            shelf->places[shelf->count++] = (struct chirp_shelved){0};
    pthread_mutex_unlock(&origin->source->lock);
}

static chirp_segment samples_of(const chirp_entry *frame)
{
    return (chirp_segment){chirp_gps_to_sample(frame->span.start, frame->rate_hz),
                           chirp_gps_to_sample(frame->span.end, frame->rate_hz)};
}

bool chirp_shelf_suits(const chirp_batch_origin *origin, const chirp_entry *frame,
                       struct stat *info)
{
    pthread_mutex_lock(&origin->source->lock);
    const bool has_places = shelf_of(origin)->count > 0;
    pthread_mutex_unlock(&origin->source->lock);
    const chirp_segment samples = samples_of(frame);
    return has_places && samples.end - samples.start <= MOST_SAMPLES &&
           stat(frame->path, info) == 0;
}

static struct chirp_shelved *place_of(const chirp_batch_origin *origin, const chirp_entry *frame)
{
    const chirp_shelf *shelf = shelf_of(origin);
    return &shelf->places[(size_t)(frame->span.start / CHIRP_SECOND) % shelf->count];
}

static bool holds_all(const chirp_batch *batch, const chirp_entry *frame)
{
    const chirp_segment samples = samples_of(frame);
    return !batch->is_hole && batch->held.start == samples.start && batch->held.end == samples.end;
}

bool chirp_shelf_take(const chirp_batch_origin *origin, const chirp_entry *frame,
                      const struct stat *info, chirp_batch *out)
{
    pthread_mutex_lock(&origin->source->lock);
    const struct chirp_shelved *place = place_of(origin, frame);
    const bool found = holds_all(&place->batch, frame) && chirp_file_is_same(&place->file, info) &&
                       place->zeros_are_gaps == origin->zeros_are_gaps &&
                       chirp_batch_copy(&place->batch, out);
    pthread_mutex_unlock(&origin->source->lock);
    return found;
}

void chirp_shelf_put(const chirp_batch_origin *origin, const chirp_entry *frame,
                     const struct stat *info, const chirp_batch *batch)
{
    if (!holds_all(batch, frame))
        return;
    pthread_mutex_lock(&origin->source->lock);
    struct chirp_shelved *place = place_of(origin, frame);
    place->file = *info;
    place->zeros_are_gaps = origin->zeros_are_gaps;
    chirp_batch_copy(batch, &place->batch);
    pthread_mutex_unlock(&origin->source->lock);
}

void chirp_shelf_free(chirp_shelf *shelf)
{
    for (size_t i = 0; i < shelf->count; i++)
        chirp_batch_free(&shelf->places[i].batch);
    free(shelf->places);
}
