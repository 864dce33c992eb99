/* The chunk is slid, and slid again without the signals that this reveals, until it reveals no
 * more. Only the chunk's own slides decide, so its backgrounds are the same in any run. */
#include "coinc/estimate.h"

#include "coinc/slides.h"
#include "core/array.h"

#include <stdlib.h>

/* A signal is confident if fewer than this share of the chunk's slides have a louder event, and if
 * noise would make one that loud in fewer than the second share of such chunks. */
static const double CONFIDENT_SHARE = 1e-3, CONFIDENT_CHANCE = 1e-2;

typedef struct {
    const chirp_chunk *chunk;
    int detector_count;
    chirp_segments noise[CHIRP_MAX_DETECTORS]; /* less the signals so far */
    chirp_rings rings;
    chirp_slides *slides; /* of each ring */
    chirp_events signals; /* those that the latest slides revealed */

    struct echo {
        float stat, signal_stat;
    } * echoes; /* slid events that hold a trigger of a signal, and are about as loud or louder */
    size_t echo_count, echo_capacity;
} estimate;

static void drop_slides(estimate *e)
{
    for (size_t i = 0; e->slides && i < e->rings.count; i++)
        chirp_grid_free(e->slides[i].grid);
    free(e->slides);
    e->slides = NULL;
    chirp_rings_free(&e->rings);
}

static void add_winners(chirp_background *to, const chirp_slides *slides)
{
    chirp_slid_event event;
    const size_t cells = chirp_grid_cells(slides->grid);
    for (size_t cell = 0; cell < cells; cell++)
        if (chirp_grid_winner(slides->grid, cell, &event))
            chirp_background_add(to, event.stat);
    to->live_s += slides->live_s;
}

/* Gives the time that was slid. */
static chirp_status slide(estimate *e, chirp_background *out, double *live_s, chirp_error *err)
{
    drop_slides(e);
    chirp_background_clear(out);
    CHIRP_TRY(chirp_rings_make(e->noise, e->detector_count, &e->rings, err));
    e->slides = calloc(e->rings.count + 1, sizeof *e->slides);
    if (!e->slides)
        return chirp_fail_memory(err, "time slides");
    *live_s = 0;
    for (size_t i = 0; i < e->rings.count; i++) {
        const chirp_ring *ring = &e->rings.items[i];
        if (__builtin_popcount(ring->detectors) == 1)
            continue;
        CHIRP_TRY(chirp_slides_find(e->chunk->ranker, e->chunk->store, ring, &e->slides[i], err));
        add_winners(out, &e->slides[i]);
        *live_s += chirp_gps_seconds(ring->length);
    }
    return CHIRP_OK;
}

static chirp_status find_signals(estimate *e, const chirp_background *background, double live_s,
                                 chirp_error *err)
{
    const chirp_events *events = e->chunk->foreground;
    e->signals.count = 0;
    if (live_s >= CONFIDENT_CHANCE * background->live_s)
        return CHIRP_OK;
    for (size_t i = 0; i < events->count; i++) {
        const chirp_event *event = &events->items[i];
        if (__builtin_popcount(event->detectors) > 1 &&
            chirp_segments_hold(&e->noise[__builtin_ctz(event->detectors)], event->time) &&
            (double)chirp_background_louder(background, event->stat) * live_s <
                CONFIDENT_SHARE * background->live_s)
            CHIRP_TRY(chirp_events_append(&e->signals, event, err));
    }
    return CHIRP_OK;
}

static bool holds_signal(const chirp_ring *ring, const chirp_slid_event *event, chirp_gps signal)
{
    const chirp_gps place = chirp_ring_place(ring, signal);
    for (int d = 0; place >= 0 && d < CHIRP_MAX_DETECTORS; d++)
        if (event->detectors >> d & 1 &&
            chirp_ring_wrap(ring, event->time - chirp_ring_turn(ring, d, event->slide) - place +
                                      CHIRP_SIGNAL_REACH) < 2 * CHIRP_SIGNAL_REACH)
            return true;
    return false;
}

/* A signal leaves the background of quieter candidates only: were it noise after all, what it makes
 * in the slides would be just what shows that. */
static chirp_status keep_echoes(estimate *e, const chirp_ring *ring, const chirp_grid *grid,
                                chirp_error *err)
{
    float quietest = INFINITY;
    for (size_t i = 0; i < e->signals.count; i++)
        quietest = fminf(quietest, e->signals.items[i].stat);
    chirp_slid_event event;
    for (size_t cell = 0, cells = chirp_grid_cells(grid); cell < cells; cell++) {
        if (!chirp_grid_winner(grid, cell, &event) || event.stat < quietest - 1)
            continue;
        struct echo echo = {event.stat, -INFINITY};
        for (size_t i = 0; i < e->signals.count; i++)
            if (holds_signal(ring, &event, e->signals.items[i].time))
                echo.signal_stat = fmaxf(echo.signal_stat, e->signals.items[i].stat);
        if (echo.signal_stat == -INFINITY)
            continue;
        CHIRP_TRY(
            chirp_reserve(&e->echoes, &e->echo_capacity, e->echo_count + 1, sizeof echo, err));
        e->echoes[e->echo_count++] = echo;
    }
    return CHIRP_OK;
}

static chirp_status remove_signals(estimate *e, chirp_error *err)
{
    for (size_t i = 0; i < e->rings.count; i++)
        if (e->slides[i].grid)
            CHIRP_TRY(keep_echoes(e, &e->rings.items[i], e->slides[i].grid, err));
    for (size_t i = 0; i < e->signals.count; i++) {
        const chirp_gps time = e->signals.items[i].time;
        const chirp_segment near = {time - CHIRP_SIGNAL_REACH, time + CHIRP_SIGNAL_REACH};
        for (int d = 0; d < e->detector_count; d++)
            CHIRP_TRY(chirp_segments_remove(&e->noise[d], near, err));
    }
    return CHIRP_OK;
}

static chirp_status estimate_coincident(estimate *e, chirp_background *out, chirp_error *err)
{
    for (;;) {
        double live_s;
        CHIRP_TRY(slide(e, out, &live_s, err));
        CHIRP_TRY(find_signals(e, out, live_s, err));
        if (e->signals.count == 0)
            break;
        CHIRP_TRY(remove_signals(e, err));
    }
    for (size_t i = 0; i < e->echo_count; i++)
        chirp_background_add_above(out, e->echoes[i].stat, e->echoes[i].signal_stat);
    return CHIRP_OK;
}

/* From all of the detector's time, whether or not others were analysed. */
static chirp_status estimate_alone(estimate *e, int detector, chirp_background *out,
                                   chirp_error *err)
{
    drop_slides(e);
    chirp_background_clear(out);
    CHIRP_TRY(chirp_rings_make(&e->noise[detector], 1, &e->rings, err));
    if (e->rings.count == 0)
        return CHIRP_OK;
    e->rings.items[0].detectors = 1u << detector;
    chirp_slides slides = {0};
    const chirp_status status =
        chirp_slides_find(e->chunk->ranker, e->chunk->store, &e->rings.items[0], &slides, err);
    if (status == CHIRP_OK)
        add_winners(out, &slides);
    chirp_grid_free(slides.grid);
    return status;
}

static chirp_status estimate_all(estimate *e, chirp_background *out, chirp_error *err)
{
    const chirp_segment always = {INT64_MIN, INT64_MAX};
    for (int d = 0; d < e->detector_count; d++)
        CHIRP_TRY(chirp_segments_clip(&e->chunk->noise[d], always, &e->noise[d], err));
    CHIRP_TRY(estimate_coincident(e, &out[e->detector_count], err));
    for (int d = 0; d < e->detector_count; d++)
        CHIRP_TRY(estimate_alone(e, d, &out[d], err));
    return CHIRP_OK;
}

chirp_status chirp_estimate(const chirp_chunk *chunk, chirp_background *out, chirp_error *err)
{
    estimate e = {.chunk = chunk, .detector_count = chunk->store->detector_count};
    const chirp_status status = estimate_all(&e, out, err);
    drop_slides(&e);
    for (int d = 0; d < e.detector_count; d++)
        chirp_segments_free(&e.noise[d]);
    chirp_events_free(&e.signals);
    free(e.echoes);
    return status;
}

chirp_far chirp_far_of(const chirp_background *backgrounds, const chirp_coinc_options *options,
                       chirp_gps slid_end, const chirp_event *event)
{
    const bool is_lone = __builtin_popcount(event->detectors) == 1;
    const chirp_background *own =
        &backgrounds[is_lone ? __builtin_ctz(event->detectors) : options->detector_count];
    if (own->live_s == 0)
        return (chirp_far){0};
    int64_t louder = chirp_background_louder(own, event->stat);
    /* A lone trigger whose time has been slid is itself among its detector's. */
    if (is_lone && louder > 0 && event->time < slid_end &&
        !chirp_segments_hold(&options->injected, event->time))
        louder--;
    return (chirp_far){.hz = (double)(1 + louder) / own->live_s, .is_limit = louder == 0};
}

chirp_status chirp_noise_time(const chirp_coinc_options *options, const chirp_segments *analysed,
                              chirp_segment within, chirp_segments *out, chirp_error *err)
{
    const chirp_segments *injected = &options->injected;
    CHIRP_TRY(chirp_segments_clip(analysed, within, out, err));
    for (size_t i = chirp_segments_find(injected, within.start);
         i < injected->count && injected->items[i].start < within.end; i++)
        CHIRP_TRY(chirp_segments_remove(out, injected->items[i], err));
    return CHIRP_OK;
}
