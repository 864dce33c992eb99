#include "coinc/foreground.h"

#include <omp.h>
#include <stdlib.h>

typedef struct {
    chirp_matcher *matchers; /* one for each thread */
    chirp_gps earliest;
    chirp_clusters *clusters;
} finding;

static chirp_status add_event(chirp_clusters *to, const chirp_match *match, chirp_error *err)
{
    chirp_event event; /* not zeroed: it is large, and there may be millions */
    event.time = match->time;
    event.stat = match->stat;
    event.template_id = match->group.template_id;
    event.detectors = match->detectors;
    for (int i = 0; i < match->group.count; i++) {
        const chirp_hit *hit = match->group.members[i].hit;
        const int d = match->group.members[i].detector;
        event.parts[d].time = hit->time;
        event.parts[d].trigger = (chirp_trigger){.template_id = event.template_id,
                                                 .snr = hit->snr,
                                                 .phase_rad = hit->phase_rad,
                                                 .sigmasq = hit->sigmasq,
                                                 .chisq = hit->chisq,
                                                 .chisq_bins = hit->chisq_bins};
    }
    return chirp_clusters_add(to, &event, err);
}

static chirp_status add_seed(const finding *f, const chirp_matcher *matcher, const chirp_seed *seed,
                             chirp_error *err)
{
    chirp_match match;
    chirp_match_grow(matcher, seed, &match);
    chirp_status status = CHIRP_OK;
    if (match.time >= f->earliest) {
#pragma omp critical(chirp_foreground)
        status = add_event(f->clusters, &match, err);
    }
    return status;
}

static chirp_status match_pair(const finding *f, const chirp_matcher *matcher, int slot, int a,
                               int b, chirp_error *err)
{
    const chirp_row *first = &matcher->rows[a], *second = &matcher->rows[b];
    const chirp_gps window = chirp_ranker_pair(matcher->ranker, a, b)->window;
    const size_t end = second->starts[slot + 1];
    for (size_t i = first->starts[slot], from = second->starts[slot]; i < first->starts[slot + 1];
         i++) {
        const chirp_entry *x = &first->items[i];
        while (from < end && second->items[from].time < x->time - window)
            from++;
        for (size_t j = from; j < end && second->items[j].time <= x->time + window; j++) {
            const chirp_entry *y = &second->items[j];
            CHIRP_TRY(
                add_seed(f, matcher, &(chirp_seed){{a, b}, {x, y}, y->time - x->time, 0}, err));
        }
    }
    return CHIRP_OK;
}

static chirp_status match_slot(const finding *f, const chirp_matcher *matcher, int slot,
                               chirp_error *err)
{
    for (int b = 1; b < matcher->ranker->options->detector_count; b++)
        for (int a = 0; a < b; a++)
            CHIRP_TRY(match_pair(f, matcher, slot, a, b, err));
    return CHIRP_OK;
}

/* An event wholly in the chunk before is found a second time, which clustering ignores. */
static chirp_status match_shelf(void *context, size_t shelf, int thread, chirp_error *err)
{
    const finding *f = context;
    chirp_matcher *matcher = &f->matchers[thread];
    CHIRP_TRY(chirp_matcher_load(matcher, shelf, err));
    for (int slot = 0; slot < CHIRP_SHELF_TEMPLATES; slot++)
        CHIRP_TRY(match_slot(f, matcher, slot, err));
    return CHIRP_OK;
}

static chirp_status add_if_lone(const chirp_ranker *ranker, const chirp_ring *ring, size_t shelf,
                                const chirp_hit *hit, chirp_clusters *to, chirp_error *err)
{
    if (chirp_ring_place(ring, hit->time) < 0)
        return CHIRP_OK;
    chirp_match match;
    chirp_match_alone(ranker, shelf, __builtin_ctz(ring->detectors), hit, &match);
    return add_event(to, &match, err);
}

typedef struct {
    const chirp_ranker *ranker;
    const chirp_shelves *store;
    const chirp_ring *ring;
    chirp_clusters **forks; /* for each thread that has had a shelf; the first has the original */
} lone_finding;

static chirp_status add_lone_shelf(void *context, size_t shelf, int thread, chirp_error *err)
{
    const lone_finding *f = context;
    if (!f->forks[thread])
        CHIRP_TRY(chirp_clusters_fork(f->forks[0], &f->forks[thread], err));
    const chirp_hits *list = chirp_shelves_list(f->store, shelf, __builtin_ctz(f->ring->detectors));
    for (size_t i = 0; i < list->count; i++)
        CHIRP_TRY(add_if_lone(f->ranker, f->ring, shelf, &list->items[i], f->forks[thread], err));
    return CHIRP_OK;
}

static chirp_status add_lone_hits(const chirp_ranker *ranker, const chirp_shelves *store,
                                  const chirp_ring *ring, chirp_clusters *to, chirp_error *err)
{
    const int threads = omp_get_max_threads();
    lone_finding f = {ranker, store, ring, (chirp_clusters **)calloc(threads, sizeof(void *))};
    if (!f.forks)
        return chirp_fail_memory(err, "clustering");
    f.forks[0] = to;
    chirp_status status = chirp_shelves_each(store, 0, 1, add_lone_shelf, &f, err);
    for (int i = 1; i < threads; i++) {
        if (status == CHIRP_OK && f.forks[i])
            status = chirp_clusters_merge(to, f.forks[i], err);
        chirp_clusters_free(f.forks[i]);
    }
    free((void *)f.forks);
    return status;
}

chirp_status chirp_foreground_find(const chirp_ranker *ranker, const chirp_shelves *store,
                                   const chirp_rings *rings, chirp_gps earliest, chirp_clusters *to,
                                   chirp_error *err)
{
    for (size_t i = 0; i < rings->count; i++)
        if (__builtin_popcount(rings->items[i].detectors) == 1)
            CHIRP_TRY(add_lone_hits(ranker, store, &rings->items[i], to, err));
    if (store->detector_count == 1)
        return CHIRP_OK;
    const int threads = omp_get_max_threads();
    finding f = {calloc(threads, sizeof(chirp_matcher)), earliest, to};
    if (!f.matchers)
        return chirp_fail_memory(err, "coincidence");
    for (int i = 0; i < threads; i++)
        f.matchers[i] = (chirp_matcher){.ranker = ranker, .store = store};
    const chirp_status status = chirp_shelves_each(store, 0, 1, match_shelf, &f, err);
    for (int i = 0; i < threads; i++)
        chirp_matcher_free(&f.matchers[i]);
    free(f.matchers);
    return status;
}

chirp_status chirp_foreground_lone(const chirp_ranker *ranker, const chirp_hit_list *lists,
                                   const chirp_rings *rings, chirp_clusters *to, chirp_error *err)
{
    for (size_t r = 0; r < rings->count; r++) {
        const chirp_ring *ring = &rings->items[r];
        if (__builtin_popcount(ring->detectors) > 1)
            continue;
        const chirp_hit_list *list = &lists[__builtin_ctz(ring->detectors)];
        for (size_t i = 0; i < list->count; i++)
            CHIRP_TRY(add_if_lone(ranker, ring, list->ids[i] / CHIRP_SHELF_TEMPLATES,
                                  &list->items[i], to, err));
    }
    return CHIRP_OK;
}

static uint32_t id_at(const chirp_hit_list *list, size_t i)
{
    return i < list->count ? list->ids[i] : UINT32_MAX;
}

/* Moves each detector's place in `next` on to the first template that two of them have, and gives
 * that; UINT32_MAX if there is none. */
static uint32_t next_shared(const chirp_hit_list *lists, int detectors, size_t *next)
{
    for (;;) {
        uint32_t least = UINT32_MAX, second = UINT32_MAX;
        int holder = 0;
        for (int d = 0; d < detectors; d++) {
            const uint32_t id = id_at(&lists[d], next[d]), greater = CHIRP_MAX(id, least);
            second = CHIRP_MIN(second, greater);
            holder = id < least ? d : holder;
            least = CHIRP_MIN(least, id);
        }
        if (least == second || second == UINT32_MAX)
            return second;
        next[holder]++;
    }
}

static chirp_status match_lists(const finding *f, const chirp_hit_list *lists, chirp_error *err)
{
    const int detectors = f->matchers->ranker->options->detector_count;
    size_t next[CHIRP_MAX_DETECTORS] = {0};
    for (uint32_t id; (id = next_shared(lists, detectors, next)) != UINT32_MAX;) {
        for (int d = 0; d < detectors; d++) {
            const size_t first = next[d];
            while (id_at(&lists[d], next[d]) == id)
                next[d]++;
            const chirp_hit *hits = next[d] > first ? &lists[d].items[first] : NULL;
            CHIRP_TRY(chirp_matcher_show(f->matchers, d, id, hits, next[d] - first, err));
        }
        CHIRP_TRY(match_slot(f, f->matchers, (int)(id % CHIRP_SHELF_TEMPLATES), err));
    }
    return CHIRP_OK;
}

chirp_status chirp_foreground_meet(const chirp_ranker *ranker, const chirp_hit_list *lists,
                                   chirp_gps earliest, chirp_clusters *to, chirp_error *err)
{
    chirp_matcher matcher = {.ranker = ranker};
    const chirp_status status = match_lists(&(finding){&matcher, earliest, to}, lists, err);
    chirp_matcher_free(&matcher);
    return status;
}
