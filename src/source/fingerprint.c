#include "source/fingerprint.h"

#include "core/hash.h"
#include "core/hd.h"
#include "source/internal.h"

#include <stdlib.h>
#include <string.h>

enum { SECONDS_KEPT = 1 << 15 }; /* more than a search reads ahead of its results */

struct chirp_second_digest {
    int64_t end_s; /* 0 for none */
    uint64_t digest;
};

uint64_t chirp_source_stamp(const chirp_source *source, int detector, chirp_segment span)
{
    const chirp_timeline *line = &source->feeds[detector].line;
    uint64_t stamp = 0;
    for (size_t i = chirp_timeline_find(line, span.start);
         !source->simulation && i < line->count && line->frames[i].span.start < span.end; i++) {
        struct stat info;
        if (stat(line->frames[i].path, &info) != 0)
            continue;
        const uint64_t words[] = {info.st_ino, info.st_size, info.st_ctim.tv_sec,
                                  info.st_ctim.tv_nsec};
        for (size_t k = 0; k < CHIRP_COUNT(words); k++)
            stamp = chirp_hash_mix(stamp, words[k]);
    }
    return stamp;
}

/* Each sample has an odd weight for its place in the second, so the parts of a second add up. */
CHIRP_VECTORISED static uint64_t weighted_sum(const double *samples, uint32_t place, uint32_t count)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float narrow = (float)samples[i];
        uint32_t bits;
        memcpy(&bits, &narrow, sizeof bits);
        sum += (uint64_t)bits * (2 * (place + i) + 1);
    }
    return sum;
}

/* Without the memory for them, seconds are read again when they are asked for. */
static void remember(chirp_source *source, int detector, int64_t second, uint64_t digest)
{
    chirp_feed *feed = &source->feeds[detector];
    pthread_mutex_lock(&source->lock);
    if (!feed->digests)
        feed->digests = calloc(SECONDS_KEPT, sizeof *feed->digests);
    if (feed->digests)
        feed->digests[second % SECONDS_KEPT] = (struct chirp_second_digest){second + 1, digest};
    pthread_mutex_unlock(&source->lock);
}

static bool recall(chirp_source *source, int detector, int64_t second, uint64_t *digest)
{
    const chirp_feed *feed = &source->feeds[detector];
    pthread_mutex_lock(&source->lock);
    const bool known = feed->digests && feed->digests[second % SECONDS_KEPT].end_s == second + 1;
    *digest = known ? feed->digests[second % SECONDS_KEPT].digest : 0;
    pthread_mutex_unlock(&source->lock);
    return known;
}

void chirp_source_note_strain(chirp_source *source, int detector, const chirp_strain *strain,
                              chirp_partial_second *partial)
{
    if (source->simulation || source->options.follow)
        return;
    const int rate = strain->rate_hz;
    for (size_t done = 0, count; done < strain->count; done += count) {
        const int64_t first = strain->first + (int64_t)done, place = first % rate;
        count = CHIRP_MIN(strain->count - done, (size_t)(rate - place));
        if (place == 0)
            partial->sum = 0;
        else if (partial->end != chirp_gps_of_sample(first, rate))
            continue;
        partial->sum += weighted_sum(strain->samples + done, (uint32_t)place, (uint32_t)count);
        partial->end = chirp_gps_of_sample(first + (int64_t)count, rate);
        if (partial->end % CHIRP_SECOND == 0)
            remember(source, detector, first / rate, partial->sum);
    }
}

/* Files may end within it. */
static chirp_status read_second(chirp_reader *reader, int64_t second, uint64_t *digest,
                                chirp_error *err)
{
    chirp_segment left = {second * CHIRP_SECOND, (second + 1) * CHIRP_SECOND};
    *digest = 0;
    for (chirp_strain strain; left.start < left.end; left.start = strain.span.end) {
        CHIRP_TRY(chirp_reader_read(reader, left, &strain, err));
        if (!strain.reason)
            *digest += weighted_sum(strain.samples, (uint32_t)(strain.first % strain.rate_hz),
                                    (uint32_t)strain.count);
    }
    return CHIRP_OK;
}

chirp_status chirp_source_digest(chirp_source *source, int detector, bool zeros_are_gaps,
                                 chirp_segment span, uint64_t *digest, chirp_error *err)
{
    if (source->simulation)
        return CHIRP_OK;
    chirp_reader *reader = NULL; /* made if a second must be read */
    chirp_status status = CHIRP_OK;
    for (int64_t second = chirp_ceil_div(span.start, CHIRP_SECOND);
         second < span.end / CHIRP_SECOND && status == CHIRP_OK; second++) {
        uint64_t own;
        if (!recall(source, detector, second, &own)) {
            if (!reader)
                status = chirp_reader_create(source, detector, zeros_are_gaps, &reader, err);
            if (status == CHIRP_OK)
                status = read_second(reader, second, &own, err);
        }
        *digest = chirp_hash_mix(*digest, own);
    }
    chirp_reader_free(reader);
    return status;
}
