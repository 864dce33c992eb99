#include "coinc/coinc.h"

#include "coinc/estimate.h"
#include "coinc/foreground.h"
#include "h5/stored.h"

#include <stdlib.h>

struct chirp_coinc {
    chirp_coinc_options options;
    chirp_ranker ranker;
    chirp_shelves store;
    chirp_clusters *clusters;
    /* Of the chunks so far, of those not yet pooled, and of one; see estimate.h. */
    chirp_background *pooled, *ended, *latest;
    double foreground_s, ended_foreground_s;

    /* The chunk in hand. */
    chirp_segment held;                        /* the time added; empty if there is none */
    chirp_segments live[CHIRP_MAX_DETECTORS];  /* analysed time, from the look-back onward */
    chirp_segments noise[CHIRP_MAX_DETECTORS]; /* the part in the chunk, less the injections */
    chirp_events events;
};

static chirp_status restart_clusters(chirp_coinc *coinc, chirp_error *err)
{
    chirp_clusters *fresh;
    CHIRP_TRY(chirp_clusters_create((chirp_gps)(coinc->options.cluster_window_s * CHIRP_SECOND),
                                    &fresh, err));
    chirp_clusters_free(coinc->clusters);
    coinc->clusters = fresh;
    return CHIRP_OK;
}

static chirp_status create_parts(chirp_coinc *coinc, chirp_error *err)
{
    const chirp_coinc_options *options = &coinc->options;
    CHIRP_TRY(chirp_ranker_init(&coinc->ranker, options, err));
    CHIRP_TRY(
        chirp_shelves_init(&coinc->store, options->template_count, options->detector_count, err));
    coinc->pooled = calloc(options->detector_count + 1, sizeof *coinc->pooled);
    coinc->latest = calloc(options->detector_count + 1, sizeof *coinc->latest);
    coinc->ended = calloc(options->detector_count + 1, sizeof *coinc->ended);
    if (!coinc->pooled || !coinc->ended || !coinc->latest)
        return chirp_fail_memory(err, "the background");
    return restart_clusters(coinc, err);
}

chirp_status chirp_coinc_create(const chirp_coinc_options *options, chirp_coinc **out,
                                chirp_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return chirp_fail_memory(err, "coincidence");
    (*out)->options = *options;
    const chirp_status status = create_parts(*out, err);
    if (status != CHIRP_OK) {
        chirp_coinc_free(*out);
        *out = NULL;
    }
    return status;
}

void chirp_coinc_free(chirp_coinc *coinc)
{
    if (!coinc)
        return;
    chirp_ranker_free(&coinc->ranker);
    chirp_shelves_free(&coinc->store);
    chirp_clusters_free(coinc->clusters);
    free(coinc->pooled);
    free(coinc->ended);
    free(coinc->latest);
    for (int d = 0; d < coinc->options.detector_count; d++) {
        chirp_segments_free(&coinc->live[d]);
        chirp_segments_free(&coinc->noise[d]);
    }
    chirp_events_free(&coinc->events);
    free(coinc);
}

static chirp_status weigh(chirp_coinc *coinc, chirp_error *err)
{
    double live_s[CHIRP_MAX_DETECTORS];
    for (int d = 0; d < coinc->options.detector_count; d++) {
        CHIRP_TRY(
            chirp_noise_time(&coinc->options, &coinc->live[d], coinc->held, &coinc->noise[d], err));
        live_s[d] = chirp_gps_seconds(chirp_segments_length(&coinc->noise[d], coinc->held));
    }
    return chirp_ranker_weigh(&coinc->ranker, &coinc->store, live_s, err);
}

static chirp_status find_events(chirp_coinc *coinc, chirp_segment span, chirp_error *err)
{
    chirp_rings rings = {0};
    chirp_status status = chirp_rings_make(coinc->live, coinc->options.detector_count, &rings, err);
    if (status == CHIRP_OK)
        status = chirp_foreground_find(&coinc->ranker, &coinc->store, &rings,
                                       chirp_ranker_reach(&coinc->ranker, span.start),
                                       coinc->clusters, err);
    coinc->ended_foreground_s +=
        chirp_coincident_s(coinc->live, coinc->options.detector_count, span);
    chirp_rings_free(&rings);
    return status;
}

/* Turns the hits into events. */
static chirp_status rank(chirp_coinc *coinc, chirp_events *out, chirp_error *err)
{
    const chirp_segment span = coinc->held;
    const size_t first = out->count;
    CHIRP_TRY(weigh(coinc, err));
    CHIRP_TRY(chirp_clusters_advance(coinc->clusters,
                                     chirp_ranker_reach(&coinc->ranker, span.start), out, err));
    CHIRP_TRY(find_events(coinc, span, err));
    CHIRP_TRY(chirp_clusters_advance(coinc->clusters, chirp_ranker_reach(&coinc->ranker, span.end),
                                     out, err));
    for (size_t i = first; i < out->count; i++)
        CHIRP_TRY(chirp_events_append(&coinc->events, &out->items[i], err));
    return chirp_clusters_peek(coinc->clusters, &coinc->events, err);
}

static chirp_status slide(chirp_coinc *coinc, chirp_error *err)
{
    const chirp_chunk chunk = {&coinc->ranker, &coinc->store, coinc->noise, &coinc->events};
    return chirp_estimate(&chunk, coinc->latest, err);
}

static chirp_status end_chunk(chirp_coinc *coinc, chirp_events *out, chirp_error *err)
{
    const chirp_gps end = coinc->held.end;
    if (coinc->held.start == end)
        return CHIRP_OK;
    CHIRP_TRY(rank(coinc, out, err));
    CHIRP_TRY(slide(coinc, err));
    for (int i = 0; i <= coinc->options.detector_count; i++) {
        chirp_background_pool(&coinc->ended[i], &coinc->latest[i]);
        chirp_background_clear(&coinc->latest[i]);
    }
    coinc->held.start = end;
    coinc->events.count = 0;
    chirp_ranker_restart(&coinc->ranker, 0);
    return CHIRP_OK;
}

/* Keeps the hits that may have partners in the new chunk, which weighs them by its own fits. */
static chirp_status begin_chunk(chirp_coinc *coinc, chirp_gps start, chirp_error *err)
{
    coinc->held.start = start;
    chirp_shelves_forget(&coinc->store, chirp_ranker_reach(&coinc->ranker, start));
    const chirp_segment past = {INT64_MIN, start - CHIRP_LOOK_BACK};
    for (int d = 0; d < coinc->options.detector_count; d++)
        CHIRP_TRY(chirp_segments_remove(&coinc->live[d], past, err));
    return CHIRP_OK;
}

/* Takes the part of a span that lies in one chunk, with the triggers from `earliest` on. */
static chirp_status add_part(chirp_coinc *coinc, chirp_segment part, chirp_gps earliest,
                             const chirp_singles *singles, chirp_events *out, chirp_error *err)
{
    if (part.start / CHIRP_CHUNK != coinc->held.start / CHIRP_CHUNK)
        CHIRP_TRY(end_chunk(coinc, out, err));
    if (coinc->held.start == coinc->held.end)
        CHIRP_TRY(begin_chunk(coinc, part.start, err));
    coinc->held.end = part.end;
    for (int d = 0; d < coinc->options.detector_count; d++) {
        const chirp_segments *analysed = singles[d].analysed;
        for (size_t i = 0; i < analysed->count; i++)
            CHIRP_TRY(chirp_segments_add(&coinc->live[d],
                                         chirp_segment_overlap(analysed->items[i], part), err));
        CHIRP_TRY(chirp_shelves_add(&coinc->store, d, &singles[d],
                                    (chirp_segment){earliest, part.end}, err));
    }
    return CHIRP_OK;
}

chirp_status chirp_coinc_add(chirp_coinc *coinc, chirp_segment span, const chirp_singles *singles,
                             chirp_events *out, chirp_error *err)
{
    CHIRP_TRY(chirp_ranker_prepare(&coinc->ranker, err));
    for (chirp_gps start = span.start, end; start < span.end; start = end) {
        end = CHIRP_MIN((start / CHIRP_CHUNK + 1) * CHIRP_CHUNK, span.end);
        const chirp_gps earliest = start == span.start ? start - CHIRP_LOOK_BACK : start;
        CHIRP_TRY(add_part(coinc, (chirp_segment){start, end}, earliest, singles, out, err));
    }
    return CHIRP_OK;
}

chirp_status chirp_coinc_cut(chirp_coinc *coinc, chirp_events *out, chirp_error *err)
{
    CHIRP_TRY(end_chunk(coinc, out, err));
    CHIRP_TRY(chirp_clusters_take(coinc->clusters, out, err));
    return restart_clusters(coinc, err);
}

void chirp_coinc_drop(chirp_coinc *coinc)
{
    for (int i = 0; i <= coinc->options.detector_count; i++)
        chirp_background_clear(&coinc->ended[i]);
    coinc->ended_foreground_s = 0;
}

void chirp_coinc_pool(chirp_coinc *coinc)
{
    for (int i = 0; i <= coinc->options.detector_count; i++)
        chirp_background_pool(&coinc->pooled[i], &coinc->ended[i]);
    coinc->foreground_s += coinc->ended_foreground_s;
    chirp_coinc_drop(coinc);
}

static chirp_h5_name group_of(const chirp_coinc *coinc, int kind)
{
    const chirp_coinc_options *options = &coinc->options;
    return chirp_h5_member("background", kind < options->detector_count ? options->detectors[kind]
                                                                        : "coincident");
}

chirp_status chirp_coinc_save(const chirp_coinc *coinc, chirp_h5 *file, chirp_error *err)
{
    chirp_h5_write_attribute(file, "/", "foreground_s", CHIRP_H5_F64, &coinc->ended_foreground_s);
    for (int i = 0; i <= coinc->options.detector_count; i++)
        CHIRP_TRY(chirp_background_save(&coinc->ended[i], file, group_of(coinc, i).text, err));
    return CHIRP_OK;
}

chirp_status chirp_coinc_load(chirp_coinc *coinc, chirp_h5 *file, chirp_error *err)
{
    double foreground_s;
    CHIRP_TRY(chirp_h5_read_attribute(file, "/", "foreground_s", CHIRP_H5_F64, &foreground_s, err));
    coinc->foreground_s += foreground_s;
    for (int i = 0; i <= coinc->options.detector_count; i++)
        CHIRP_TRY(chirp_background_load(&coinc->pooled[i], file, group_of(coinc, i).text, err));
    return CHIRP_OK;
}

chirp_far chirp_coinc_far(const chirp_coinc *coinc, const chirp_event *event)
{
    return chirp_far_of(coinc->pooled, &coinc->options, INT64_MAX, event);
}

double chirp_coinc_foreground_s(const chirp_coinc *coinc)
{
    return coinc->foreground_s;
}

double chirp_coinc_background_s(const chirp_coinc *coinc)
{
    return coinc->pooled[coinc->options.detector_count].live_s;
}
