/* Time is cut into bins one window wide, so only the best event of a bin can win. An event with a
 * better one on each side of it in its own bin cannot even decide a contest, since whatever is
 * near it is near one of those too. A bin therefore keeps only a ridge that rises to its peak and
 * falls again: about 2 ln n of n events. */
#include "coinc/cluster.h"

#include "core/array.h"
#include "core/hd.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    chirp_events ridge; /* in time order */
    size_t peak;
    bool peak_taken;
} bin;

struct chirp_clusters {
    chirp_gps window;
    chirp_gps origin; /* where bins[0] starts */
    bin *bins;
    size_t count, capacity;
};

chirp_status chirp_clusters_create(chirp_gps window, chirp_clusters **out, chirp_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return chirp_fail_memory(err, "clustering");
    (*out)->window = window;
    return CHIRP_OK;
}

static void drop_bins(chirp_clusters *clusters, size_t count)
{
    for (size_t i = 0; i < count; i++)
        chirp_events_free(&clusters->bins[i].ridge);
    clusters->count -= count;
    if (clusters->count > 0)
        memmove(clusters->bins, clusters->bins + count, clusters->count * sizeof(bin));
}

void chirp_clusters_free(chirp_clusters *clusters)
{
    if (!clusters)
        return;
    drop_bins(clusters, clusters->count);
    free(clusters->bins);
    free(clusters);
}

static bool outranks(const chirp_event *a, const chirp_event *b)
{
    if (a->stat != b->stat)
        return a->stat > b->stat;
    if (a->time != b->time)
        return a->time < b->time;
    if (a->template_id != b->template_id)
        return a->template_id < b->template_id;
    return a->detectors < b->detectors;
}

/* The number of events on the ridge that are earlier than `time`. */
static size_t position(const chirp_events *ridge, chirp_gps time)
{
    size_t i = 0;
    CHIRP_BISECT(i, ridge->count, ridge->items[i].time < time);
    return i;
}

/* Removes the events that have a better one on each side. */
static void prune(bin *b)
{
    chirp_event *items = b->ridge.items;
    size_t kept = 0;
    for (size_t i = 0; i < b->ridge.count; i++) {
        while (kept >= 2 && outranks(&items[kept - 2], &items[kept - 1]) &&
               outranks(&items[i], &items[kept - 1]))
            kept--;
        if (kept != i)
            items[kept] = items[i];
        kept++;
    }
    b->ridge.count = kept;
    b->peak = 0;
    while (b->peak + 1 < kept && outranks(&items[b->peak + 1], &items[b->peak]))
        b->peak++;
}

static chirp_status add_to_bin(bin *b, const chirp_event *event, chirp_error *err)
{
    chirp_events *ridge = &b->ridge;
    const size_t at = position(ridge, event->time);
    const bool same_time = at < ridge->count && ridge->items[at].time == event->time;
    if (at < ridge->count && !outranks(event, &ridge->items[at]) &&
        (same_time || (at > 0 && !outranks(event, &ridge->items[at - 1]))))
        return CHIRP_OK;
    if (ridge->count > 0 && outranks(event, &ridge->items[b->peak]))
        b->peak_taken = false;
    if (!same_time) {
        CHIRP_TRY(
            chirp_reserve(&ridge->items, &ridge->capacity, ridge->count + 1, sizeof *event, err));
        memmove(ridge->items + at + 1, ridge->items + at, (ridge->count++ - at) * sizeof *event);
    }
    ridge->items[at] = *event;
    prune(b);
    return CHIRP_OK;
}

chirp_status chirp_clusters_add(chirp_clusters *clusters, const chirp_event *event,
                                chirp_error *err)
{
    const size_t index = (event->time - clusters->origin) / clusters->window;
    if (index >= clusters->count) {
        CHIRP_TRY(chirp_reserve(&clusters->bins, &clusters->capacity, index + 1, sizeof(bin), err));
        while (clusters->count <= index)
            clusters->bins[clusters->count++] = (bin){0};
    }
    return add_to_bin(&clusters->bins[index], event, err);
}

chirp_status chirp_clusters_fork(const chirp_clusters *clusters, chirp_clusters **out,
                                 chirp_error *err)
{
    CHIRP_TRY(chirp_clusters_create(clusters->window, out, err));
    (*out)->origin = clusters->origin;
    return CHIRP_OK;
}

chirp_status chirp_clusters_merge(chirp_clusters *clusters, const chirp_clusters *fork,
                                  chirp_error *err)
{
    for (size_t i = 0; i < fork->count; i++)
        for (size_t j = 0; j < fork->bins[i].ridge.count; j++)
            CHIRP_TRY(chirp_clusters_add(clusters, &fork->bins[i].ridge.items[j], err));
    return CHIRP_OK;
}

static bool wins(const chirp_clusters *clusters, size_t index, const chirp_event *peak)
{
    const size_t end = CHIRP_MIN(index + 2, clusters->count);
    for (size_t i = index > 0 ? index - 1 : 0; i < end; i++) {
        const chirp_events *ridge = &clusters->bins[i].ridge;
        for (size_t j = 0; j < ridge->count; j++)
            if (llabs(ridge->items[j].time - peak->time) <= clusters->window &&
                outranks(&ridge->items[j], peak))
                return false;
    }
    return true;
}

static chirp_status take_before(chirp_clusters *clusters, chirp_gps time, chirp_events *out,
                                chirp_error *err)
{
    for (size_t i = 0; i < clusters->count; i++) {
        bin *b = &clusters->bins[i];
        if (b->ridge.count == 0 || b->peak_taken || b->ridge.items[b->peak].time >= time)
            continue;
        /* A loser is done with too: what beat it may soon be forgotten. */
        b->peak_taken = true;
        if (wins(clusters, i, &b->ridge.items[b->peak]))
            CHIRP_TRY(chirp_events_append(out, &b->ridge.items[b->peak], err));
    }
    return CHIRP_OK;
}

chirp_status chirp_clusters_take(chirp_clusters *clusters, chirp_events *out, chirp_error *err)
{
    return take_before(clusters, INT64_MAX, out, err);
}

chirp_status chirp_clusters_peek(const chirp_clusters *clusters, chirp_events *out,
                                 chirp_error *err)
{
    for (size_t i = 0; i < clusters->count; i++) {
        const bin *b = &clusters->bins[i];
        if (b->ridge.count > 0 && !b->peak_taken && wins(clusters, i, &b->ridge.items[b->peak]))
            CHIRP_TRY(chirp_events_append(out, &b->ridge.items[b->peak], err));
    }
    return CHIRP_OK;
}

chirp_status chirp_clusters_advance(chirp_clusters *clusters, chirp_gps horizon, chirp_events *out,
                                    chirp_error *err)
{
    CHIRP_TRY(take_before(clusters, horizon - clusters->window, out, err));
    const chirp_gps needed = horizon - 2 * clusters->window;
    const size_t stale = CHIRP_MAX(needed - clusters->origin, 0) / clusters->window;
    drop_bins(clusters, CHIRP_MIN(stale, clusters->count));
    clusters->origin =
        clusters->count > 0 ? clusters->origin + (int64_t)stale * clusters->window : needed;
    return CHIRP_OK;
}
