#include "coinc/shelves.h"

#include "core/array.h"
#include "core/threads.h"

#include <omp.h>
#include <stdlib.h>

enum { FIRST_SPANS = 10 }; /* that a list first has room for; a chunk is 8 as a rule */

chirp_status chirp_shelves_init(chirp_shelves *store, size_t template_count, int detector_count,
                                chirp_error *err)
{
    const size_t shelves = chirp_ceil_div((int64_t)template_count, CHIRP_SHELF_TEMPLATES);
    *store = (chirp_shelves){.detector_count = detector_count,
                             .lists = calloc(shelves * detector_count, sizeof(chirp_hits))};
    if (!store->lists)
        return chirp_fail_memory(err, "a chunk's triggers");
    store->shelf_count = shelves;
    return CHIRP_OK;
}

static size_t list_count(const chirp_shelves *store)
{
    return store->shelf_count * store->detector_count;
}

void chirp_shelves_free(chirp_shelves *store)
{
    for (size_t i = 0; i < list_count(store); i++)
        free(store->lists[i].items);
    free(store->lists);
}

chirp_status chirp_shelves_each(const chirp_shelves *store, size_t first, size_t stride,
                                chirp_shelf_job *job, void *context, chirp_error *err)
{
    chirp_status status = CHIRP_OK;
#pragma omp parallel for schedule(dynamic) if (first + stride < store->shelf_count)
    for (size_t shelf = first; shelf < store->shelf_count; shelf += stride) {
        chirp_error own;
        chirp_keep_failure(job(context, shelf, omp_get_thread_num(), &own), &own, &status, err);
    }
    return status;
}

/* The number of triggers whose template lies on an earlier shelf. */
static size_t shelf_start(const chirp_triggers *triggers, size_t shelf)
{
    size_t i = 0;
    CHIRP_BISECT(i, triggers->count,
                 triggers->items[i].template_id / CHIRP_SHELF_TEMPLATES < shelf);
    return i;
}

typedef struct {
    chirp_shelves *store;
    int detector;
    const chirp_singles *singles;
    chirp_segment within;
} delivery;

static chirp_status add_to_shelf(void *context, size_t shelf, int thread, chirp_error *err)
{
    (void)thread;
    const delivery *d = context;
    const chirp_triggers *triggers = &d->singles->triggers;
    const size_t first = shelf_start(triggers, shelf), end = shelf_start(triggers, shelf + 1);
    chirp_hits *list = chirp_shelves_list(d->store, shelf, d->detector);
    size_t count = list->count;
    /* Room that is never touched costs nothing, whereas growing a list copies it. */
    const size_t needed = list->capacity == 0 ? FIRST_SPANS * (end - first) : count + end - first;
    CHIRP_TRY(chirp_reserve(&list->items, &list->capacity, needed, sizeof(chirp_hit), err));
    for (size_t i = first; i < end; i++) {
        const chirp_trigger *t = &triggers->items[i];
        const chirp_gps time = chirp_singles_time(d->singles, t);
        if (time >= d->within.start && time < d->within.end)
            list->items[count++] = chirp_hit_of(t, time);
    }
    list->count = count;
    return CHIRP_OK;
}

chirp_status chirp_shelves_add(chirp_shelves *store, int detector, const chirp_singles *singles,
                               chirp_segment within, chirp_error *err)
{
    delivery d = {store, detector, singles, within};
    return chirp_shelves_each(store, 0, 1, add_to_shelf, &d, err);
}

chirp_status chirp_shelves_add_list(chirp_shelves *store, int detector, const chirp_hit_list *hits,
                                    chirp_error *err)
{
    for (size_t i = 0; i < hits->count; i++) {
        chirp_hits *list =
            chirp_shelves_list(store, hits->ids[i] / CHIRP_SHELF_TEMPLATES, detector);
        CHIRP_TRY(
            chirp_reserve(&list->items, &list->capacity, list->count + 1, sizeof(chirp_hit), err));
        list->items[list->count++] = hits->items[i];
    }
    return CHIRP_OK;
}

static chirp_hit unweighed(chirp_hit hit)
{
    hit.weight = chirp_trigger_reweighted_snr(
        &(chirp_trigger){.snr = hit.snr, .chisq = hit.chisq, .chisq_bins = hit.chisq_bins});
    return hit;
}

void chirp_shelves_forget(chirp_shelves *store, chirp_gps time)
{
#pragma omp parallel for schedule(dynamic, 16) if (store->shelf_count > 16)
    for (size_t i = 0; i < list_count(store); i++) {
        chirp_hits *list = &store->lists[i];
        size_t kept = 0;
        for (size_t j = 0; j < list->count; j++)
            if (list->items[j].time >= time)
                list->items[kept++] = unweighed(list->items[j]);
        list->count = kept;
    }
}
