/* Coincidence among the hits of one template, the same for the foreground and for time slides. */
#ifndef CHIRP_COINC_MATCH_H
#define CHIRP_COINC_MATCH_H

#include "coinc/rank.h"
#include "coinc/ring.h"

typedef struct {
    chirp_gps time; /* its place on the ring, if there is one */
    const chirp_hit *hit;
} chirp_entry;

/* One detector's hits on a shelf, by template and then time. */
typedef struct {
    chirp_entry *items;
    size_t capacity;
    size_t starts[CHIRP_SHELF_TEMPLATES + 1]; /* of each template */
} chirp_row;

/* One thread's view of a shelf. Set the first three, and leave the rest zero. A matcher that
 * is shown lists needs no store. */
typedef struct {
    const chirp_ranker *ranker;
    const chirp_shelves *store;
    const chirp_ring *ring; /* NULL for the hits at their own times */
    size_t shelf;
    chirp_row rows[CHIRP_MAX_DETECTORS];
} chirp_matcher;

void chirp_matcher_free(chirp_matcher *matcher);
chirp_status chirp_matcher_load(chirp_matcher *matcher, size_t shelf, chirp_error *err);

/* Shows it only these hits of a detector, which are of one template. */
chirp_status chirp_matcher_show(chirp_matcher *matcher, int detector, uint32_t template_id,
                                const chirp_hit *hits, size_t count, chirp_error *err);

/* Two entries that a slide puts within their window. */
typedef struct {
    int detectors[2]; /* in order */
    const chirp_entry *entries[2];
    chirp_gps delay; /* of the second */
    int slide;       /* 0 with no ring */
} chirp_seed;

typedef struct {
    chirp_group group;
    chirp_gps time; /* the mean over its members, once slid */
    uint32_t detectors;
    float stat;
} chirp_match;

/* The seed, joined by a hit of each later detector that is within every window and raises the
 * rank. */
void chirp_match_grow(const chirp_matcher *matcher, const chirp_seed *seed, chirp_match *out);

/* What one hit makes by itself. */
void chirp_match_alone(const chirp_ranker *ranker, size_t shelf, int detector, const chirp_hit *hit,
                       chirp_match *out);

#endif
