/* The triggers of the chunk in hand. They lie on shelves of a few templates each: a shelf fits in a
 * core's cache, and is the unit of parallel work. */
#ifndef CHIRP_COINC_SHELVES_H
#define CHIRP_COINC_SHELVES_H

#include "chirp/source.h"
#include "coinc/hits.h"

/* One detector's hits on a shelf. Those of one template are in time order. */
typedef struct {
    chirp_hit *items;
    size_t count, capacity;
} chirp_hits;

typedef struct {
    size_t shelf_count;
    int detector_count;
    chirp_hits *lists; /* by shelf, then detector */
} chirp_shelves;

/* The caller frees the store, even on failure. */
chirp_status chirp_shelves_init(chirp_shelves *store, size_t template_count, int detector_count,
                                chirp_error *err);
void chirp_shelves_free(chirp_shelves *store);

static inline chirp_hits *chirp_shelves_list(const chirp_shelves *store, size_t shelf, int detector)
{
    return &store->lists[shelf * store->detector_count + detector];
}

/* Adds the triggers that fall `within`. They are as chirp_seam_join leaves them. */
chirp_status chirp_shelves_add(chirp_shelves *store, int detector, const chirp_singles *singles,
                               chirp_segment within, chirp_error *err);

chirp_status chirp_shelves_add_list(chirp_shelves *store, int detector, const chirp_hit_list *hits,
                                    chirp_error *err);

/* Drops the hits before a time. Those that stay are to be weighed again. */
void chirp_shelves_forget(chirp_shelves *store, chirp_gps time);

/* Runs a job on shelves first, first + stride and so on, in parallel. `thread` is less than
 * omp_get_max_threads(). */
typedef chirp_status chirp_shelf_job(void *context, size_t shelf, int thread, chirp_error *err);
chirp_status chirp_shelves_each(const chirp_shelves *store, size_t first, size_t stride,
                                chirp_shelf_job *job, void *context, chirp_error *err);

#endif
