/* Two hits meet in some slide if their times agree modulo the step, so one pass over a template's
 * pairs serves every slide. Shelves are taken in rounds that double in size. After each the grid
 * raises its floor, and pairs whose weights cannot reach that are passed over, unless a third
 * detector may join them. The rounds are fixed, so the threads change nothing. */
#include "coinc/slides.h"

#include <omp.h>
#include <stdlib.h>

enum { FIRST_ROUND = 16, STEP = CHIRP_SLIDE_STEP, LANES = 64 };

typedef struct {
    const chirp_ranker *ranker;
    const chirp_shelves *store;
    const chirp_ring *ring;
    chirp_matcher *matchers; /* one for each thread */
    uint16_t *nearby;        /* [thread][step of the ring]; see mark_nearby */
    chirp_grid *grid;
    int slide_count;
    float floor;
} sliding;

/* Two detectors of the ring, and what their pairs need. */
typedef struct {
    const sliding *sliding;
    int thread;
    int first, second;
    int32_t window;
    int unit_slide;
    float least_weight; /* with which the two reach the floor by themselves */
    uint32_t later;     /* the detectors that may join them */
} pairing;

/* Up to LANES entries of the second detector. */
typedef struct {
    const chirp_entry *entries;
    int32_t rests[LANES]; /* of the time, modulo the step */
    int32_t steps[LANES];
    float weights[LANES];
} lanes;

/* A bit for each lane that some slide puts in the window, and that has the weight. */
CHIRP_VECTORISED static uint64_t meeting(const lanes *l, int32_t rest, int32_t window, float weight)
{
    uint32_t halves[2] = {0};
    for (int half = 0; half < 2; half++) {
        uint32_t bits = 0;
        for (int i = 0; i < LANES / 2; i++) {
            const int32_t apart = abs(l->rests[half * LANES / 2 + i] - rest);
            const uint32_t near = (apart <= window) | (apart >= STEP - window);
            bits |= (near & (l->weights[half * LANES / 2 + i] >= weight)) << i;
        }
        halves[half] = bits;
    }
    return halves[0] | (uint64_t)halves[1] << LANES / 2;
}

static chirp_status add_match(const sliding *s, int thread, int slide, const chirp_match *match,
                              chirp_error *err)
{
    if (!(match->stat >= s->floor))
        return CHIRP_OK;
    const chirp_slid_event event = {match->time, slide, match->detectors, match->stat};
    return chirp_grid_add(s->grid, thread, &event, err);
}

static uint16_t *nearby_of(const sliding *s, int thread)
{
    return s->nearby + (size_t)thread * s->ring->steps;
}

/* Gives each step of the ring a bit for each detector whose hits of the template come within the
 * widest window of it; or clears those again. */
static void mark_nearby(const sliding *s, int thread, int slot, bool marks)
{
    _Static_assert(CHIRP_MAX_DETECTORS <= 16, "a step has 16 bits");
    uint16_t *nearby = nearby_of(s, thread);
    const chirp_gps widest = s->ranker->widest;
    for (int d = 2; d < s->store->detector_count; d++) {
        const chirp_row *row = &s->matchers[thread].rows[d];
        for (size_t i = row->starts[slot]; i < row->starts[slot + 1]; i++) {
            const chirp_gps time = row->items[i].time;
            const int64_t last = CHIRP_MIN((time + widest) / STEP, s->ring->steps - 1);
            for (int64_t step = CHIRP_MAX(time - widest, 0) / STEP; step <= last; step++)
                nearby[step] = marks ? nearby[step] | 1u << d : 0;
        }
    }
}

/* False only if the slide brings no hit of a later detector near the entry. */
static bool may_grow(const pairing *p, const chirp_entry *x, int slide)
{
    const chirp_ring *ring = p->sliding->ring;
    const uint16_t *nearby = nearby_of(p->sliding, p->thread);
    for (uint32_t later = p->later; later; later &= later - 1) {
        const int d = __builtin_ctz(later);
        if (nearby[chirp_ring_across(ring, x->time, p->first, d, slide) / STEP] >> d & 1)
            return true;
    }
    return false;
}

/* The second entry is `delay` after the first once it is turned on by so many steps. */
static chirp_status add_pair(const pairing *p, const chirp_entry *x, const chirp_entry *y,
                             int steps, int32_t delay, chirp_error *err)
{
    const sliding *s = p->sliding;
    const unsigned circle = s->ring->steps;
    const int slide = (int)((steps + circle) * p->unit_slide % circle);
    if (slide == 0 || slide >= s->slide_count ||
        (y->hit->weight < p->least_weight - x->hit->weight && !may_grow(p, x, slide)))
        return CHIRP_OK;
    chirp_match match;
    chirp_match_grow(&s->matchers[p->thread],
                     &(chirp_seed){{p->first, p->second}, {x, y}, delay, slide}, &match);
    return add_match(s, p->thread, slide, &match, err);
}

static chirp_status meet_lanes(const pairing *p, const chirp_entry *x, const lanes *l,
                               chirp_error *err)
{
    const int32_t rest = (int32_t)(x->time % STEP), steps = (int32_t)(x->time / STEP);
    const float weight = p->later ? -INFINITY : p->least_weight - x->hit->weight;
    for (uint64_t bits = meeting(l, rest, p->window, weight); bits; bits &= bits - 1) {
        const int i = __builtin_ctzll(bits);
        const int32_t apart = l->rests[i] - rest;
        /* A window of over half a step may hold the pair in two slides. */
        int more = (apart + STEP <= p->window) - (apart > p->window);
        for (; apart + more * STEP >= -p->window; more--)
            CHIRP_TRY(add_pair(p, x, &l->entries[i], steps - l->steps[i] + more,
                               apart + more * STEP, err));
    }
    return CHIRP_OK;
}

static chirp_status pair_template(const pairing *p, int slot, chirp_error *err)
{
    const chirp_matcher *matcher = &p->sliding->matchers[p->thread];
    const chirp_row *first = &matcher->rows[p->first], *second = &matcher->rows[p->second];
    const size_t end = second->starts[slot + 1];
    for (size_t from = second->starts[slot]; from < end; from += LANES) {
        lanes l = {.entries = &second->items[from]};
        const size_t count = CHIRP_MIN(end - from, LANES);
        for (size_t i = 0; i < count; i++) {
            l.rests[i] = (int32_t)(l.entries[i].time % STEP);
            l.steps[i] = (int32_t)(l.entries[i].time / STEP);
            l.weights[i] = l.entries[i].hit->weight;
        }
        for (size_t i = count; i < LANES; i++)
            l.weights[i] = NAN;
        for (size_t i = first->starts[slot]; i < first->starts[slot + 1]; i++)
            CHIRP_TRY(meet_lanes(p, &first->items[i], &l, err));
    }
    return CHIRP_OK;
}

static pairing pairing_of(const sliding *s, int thread, int a, int b)
{
    return (pairing){.sliding = s,
                     .thread = thread,
                     .first = a,
                     .second = b,
                     .window = (int32_t)chirp_ranker_pair(s->ranker, a, b)->window,
                     .unit_slide = chirp_ring_unit_slide(s->ring, a, b),
                     .least_weight = chirp_rank_least_weight(s->ranker, a, b, s->floor),
                     .later = s->ring->detectors >> (b + 1) << (b + 1)};
}

static chirp_status slide_shelf(void *context, size_t shelf, int thread, chirp_error *err)
{
    const sliding *s = context;
    CHIRP_TRY(chirp_matcher_load(&s->matchers[thread], shelf, err));
    pairing pairings[CHIRP_MAX_DETECTORS * (CHIRP_MAX_DETECTORS - 1) / 2];
    int count = 0;
    for (int b = 1; b < s->store->detector_count; b++)
        for (int a = 0; a < b; a++)
            if (s->ring->detectors >> a & s->ring->detectors >> b & 1)
                pairings[count++] = pairing_of(s, thread, a, b);
    for (int slot = 0; slot < CHIRP_SHELF_TEMPLATES; slot++) {
        mark_nearby(s, thread, slot, true);
        for (int i = 0; i < count; i++)
            CHIRP_TRY(pair_template(&pairings[i], slot, err));
        mark_nearby(s, thread, slot, false);
    }
    return CHIRP_OK;
}

static chirp_status list_shelf(void *context, size_t shelf, int thread, chirp_error *err)
{
    const sliding *s = context;
    const int detector = __builtin_ctz(s->ring->detectors);
    const chirp_hits *list = chirp_shelves_list(s->store, shelf, detector);
    for (size_t i = 0; i < list->count; i++) {
        chirp_match match;
        chirp_match_alone(s->ranker, shelf, detector, &list->items[i], &match);
        if (match.stat >= s->floor && (match.time = chirp_ring_place(s->ring, match.time)) >= 0)
            CHIRP_TRY(add_match(s, thread, 0, &match, err));
    }
    return CHIRP_OK;
}

static chirp_status run_rounds(sliding *s, chirp_shelf_job *job, chirp_error *err)
{
    size_t stride = 1;
    while (2 * stride * FIRST_ROUND <= s->store->shelf_count)
        stride *= 2;
    CHIRP_TRY(chirp_shelves_each(s->store, 0, stride, job, s, err));
    for (; stride > 1; stride /= 2) {
        s->floor = chirp_grid_raise_floor(s->grid);
        CHIRP_TRY(chirp_shelves_each(s->store, stride / 2, stride, job, s, err));
    }
    chirp_grid_finish(s->grid);
    return CHIRP_OK;
}

/* Two stretches of length T overlap for T^2 / step over all the slides, and T of it is slide 0. */
static double slid_s(const chirp_ring *ring, int slide_count)
{
    const double length_s = chirp_gps_seconds(ring->length);
    const double all_s = length_s * fmax((double)ring->length / STEP - 1, 0);
    return slide_count < ring->steps ? all_s * (slide_count - 1) / (ring->steps - 1) : all_s;
}

chirp_status chirp_slides_find(const chirp_ranker *ranker, const chirp_shelves *store,
                               const chirp_ring *ring, chirp_slides *out, chirp_error *err)
{
    const bool alone = __builtin_popcount(ring->detectors) == 1;
    const chirp_gps window = (chirp_gps)(ranker->options->cluster_window_s * CHIRP_SECOND);
    const chirp_gps circle = ring->steps * CHIRP_SLIDE_STEP;
    const int limit = chirp_grid_slide_limit(circle, window);
    const int slide_count = alone ? 1 : CHIRP_MIN(ring->steps, limit);
    out->live_s = alone ? chirp_gps_seconds(ring->length) : slid_s(ring, slide_count);
    CHIRP_TRY(chirp_grid_create(slide_count, circle, window, &out->grid, err));

    const int threads = omp_get_max_threads();
    sliding s = {.ranker = ranker,
                 .store = store,
                 .ring = ring,
                 .matchers = calloc(threads, sizeof(chirp_matcher)),
                 .nearby = calloc((size_t)threads * ring->steps, sizeof(uint16_t)),
                 .grid = out->grid,
                 .slide_count = slide_count,
                 .floor = -INFINITY};
    chirp_status status;
    if (s.matchers && s.nearby) {
        for (int i = 0; i < threads; i++)
            s.matchers[i] = (chirp_matcher){.ranker = ranker, .store = store, .ring = ring};
        status = run_rounds(&s, alone ? list_shelf : slide_shelf, err);
        for (int i = 0; i < threads; i++)
            chirp_matcher_free(&s.matchers[i]);
    } else {
        status = chirp_fail_memory(err, "time slides");
    }
    free(s.matchers);
    free(s.nearby);
    return status;
}
