#include "coinc/live.h"

#include "coinc/estimate.h"
#include "coinc/foreground.h"
#include "h5/stored.h"

#include <pthread.h>
#include <stdlib.h>

static const double FIT_MEMORY = 0.5; /* the weight of earlier chunks in the noise fits */

enum { FIT_VALUES = 4 * CHIRP_FAMILIES };
_Static_assert(sizeof(chirp_rate_totals) == 4 * sizeof(double), "totals are stored as doubles");

struct chirp_live {
    chirp_coinc_options options;
    chirp_ranker ranker;
    chirp_clusters *clusters;
    chirp_running *background;

    chirp_sample *sample;                         /* of the span in hand */
    chirp_hit_list recent[CHIRP_MAX_DETECTORS];   /* earlier hits that a new one can meet */
    chirp_hit_list joined[CHIRP_MAX_DETECTORS];   /* those and the span's */
    chirp_segments analysed[CHIRP_MAX_DETECTORS]; /* from the look-back onward */

    pthread_mutex_t fit_lock; /* for the ranker's rates, and what follows */
    int64_t chunk;
    double fitted_s[CHIRP_MAX_DETECTORS]; /* of the chunk */
};

chirp_status chirp_live_create(const chirp_coinc_options *options, chirp_live **out,
                               chirp_error *err)
{
    chirp_live *live = *out = calloc(1, sizeof *live);
    if (!live)
        return chirp_fail_memory(err, "coincidence");
    live->options = *options;
    pthread_mutex_init(&live->fit_lock, NULL);
    CHIRP_TRY(chirp_ranker_init(&live->ranker, &live->options, err));
    CHIRP_TRY(chirp_ranker_prepare(&live->ranker, err));
    CHIRP_TRY(chirp_clusters_create((chirp_gps)(options->cluster_window_s * CHIRP_SECOND),
                                    &live->clusters, err));
    return chirp_running_create(&live->ranker, &live->background, err);
}

void chirp_live_free(chirp_live *live)
{
    if (!live)
        return;
    chirp_running_free(live->background);
    chirp_ranker_free(&live->ranker);
    chirp_clusters_free(live->clusters);
    chirp_sample_free(live->sample);
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++) {
        chirp_hit_list_free(&live->recent[d]);
        chirp_hit_list_free(&live->joined[d]);
        chirp_segments_free(&live->analysed[d]);
    }
    free(live);
}

static chirp_status take_in(chirp_live *live, int d, const chirp_singles *singles, chirp_error *err)
{
    chirp_sample *sample = live->sample;
    const chirp_segment span = sample->span, past = {INT64_MIN, span.start - CHIRP_LOOK_BACK};
    CHIRP_TRY(chirp_segments_remove(&live->analysed[d], past, err));
    for (size_t i = 0; i < singles->analysed->count; i++)
        CHIRP_TRY(chirp_segments_add(&live->analysed[d], singles->analysed->items[i], err));
    CHIRP_TRY(chirp_noise_time(&live->options, singles->analysed, span, &sample->noise[d], err));
    return chirp_hit_list_fill(&sample->hits[d], singles, (chirp_segment){past.end, span.end}, err);
}

static void weigh(chirp_live *live)
{
    chirp_sample *sample = live->sample;
    const int64_t chunk = sample->span.start / CHIRP_CHUNK;
    const bool restart = live->chunk != 0 && chunk != live->chunk;
    pthread_mutex_lock(&live->fit_lock);
    live->chunk = chunk;
    if (restart)
        chirp_ranker_restart(&live->ranker, FIT_MEMORY);
    for (int d = 0; d < live->options.detector_count; d++) {
        live->fitted_s[d] =
            (restart ? 0 : live->fitted_s[d]) +
            chirp_gps_seconds(chirp_segments_length(&sample->noise[d], sample->span));
        chirp_ranker_weigh_list(&live->ranker, d, &sample->hits[d], live->fitted_s[d]);
    }
    pthread_mutex_unlock(&live->fit_lock);
}

static chirp_status find_lone_events(chirp_live *live, chirp_error *err)
{
    chirp_rings rings = {0};
    chirp_status status =
        chirp_rings_make(live->analysed, live->options.detector_count, &rings, err);
    if (status == CHIRP_OK)
        status =
            chirp_foreground_lone(&live->ranker, live->sample->hits, &rings, live->clusters, err);
    chirp_rings_free(&rings);
    return status;
}

static chirp_status find_events(chirp_live *live, chirp_error *err)
{
    chirp_sample *sample = live->sample;
    const chirp_gps earliest = chirp_ranker_reach(&live->ranker, sample->span.start);
    const chirp_gps next = chirp_ranker_reach(&live->ranker, sample->span.end);
    CHIRP_TRY(chirp_clusters_advance(live->clusters, earliest, &sample->events, err));
    CHIRP_TRY(find_lone_events(live, err));
    for (int d = 0; d < live->options.detector_count; d++) {
        CHIRP_TRY(chirp_hit_list_merge(&live->recent[d], &sample->hits[d], earliest,
                                       &live->joined[d], err));
        CHIRP_TRY(chirp_hit_list_merge(&live->joined[d], &(chirp_hit_list){0}, next,
                                       &live->recent[d], err));
    }
    CHIRP_TRY(chirp_foreground_meet(&live->ranker, live->joined, earliest, live->clusters, err));
    return chirp_clusters_take(live->clusters, &sample->events, err);
}

chirp_status chirp_live_add(chirp_live *live, chirp_segment span, const chirp_singles *singles,
                            chirp_events *out, chirp_error *err)
{
    chirp_sample_free(live->sample);
    chirp_sample *sample = live->sample = calloc(1, sizeof *sample);
    if (!sample)
        return chirp_fail_memory(err, "coincidence");
    sample->span = span;
    for (int d = 0; d < live->options.detector_count; d++)
        CHIRP_TRY(take_in(live, d, &singles[d], err));
    weigh(live);
    CHIRP_TRY(find_events(live, err));
    for (size_t i = 0; i < sample->events.count; i++)
        CHIRP_TRY(chirp_events_append(out, &sample->events.items[i], err));
    return chirp_running_keep_up(live->background, err);
}

chirp_status chirp_live_learn(chirp_live *live, chirp_error *err)
{
    chirp_sample *sample = live->sample;
    live->sample = NULL;
    return chirp_running_add(live->background, sample, err);
}

chirp_running *chirp_live_background(const chirp_live *live)
{
    return live->background;
}

static chirp_h5_name fit_name(const chirp_live *live, const char *group, int detector)
{
    return chirp_h5_member(chirp_h5_member(group, "fits").text, live->options.detectors[detector]);
}

chirp_status chirp_live_save(chirp_live *live, chirp_h5 *file, const char *group, chirp_error *err)
{
    for (int d = 0; d < live->options.detector_count; d++) {
        chirp_rate_totals totals[CHIRP_FAMILIES];
        pthread_mutex_lock(&live->fit_lock);
        chirp_rates_totals(live->ranker.rates[d], totals);
        pthread_mutex_unlock(&live->fit_lock);
        chirp_h5_write(file, fit_name(live, group, d).text, CHIRP_H5_F64, totals, FIT_VALUES);
    }
    return chirp_running_save(live->background, file, chirp_h5_member(group, "background").text,
                              err);
}

chirp_status chirp_live_load(chirp_live *live, chirp_h5 *file, const char *group, chirp_error *err)
{
    for (int d = 0; d < live->options.detector_count; d++) {
        chirp_rate_totals totals[CHIRP_FAMILIES];
        CHIRP_TRY(chirp_h5_read(file, fit_name(live, group, d).text, CHIRP_H5_F64, 0, FIT_VALUES,
                                totals, err));
        chirp_rates_recall(live->ranker.rates[d], totals);
    }
    return chirp_running_load(live->background, file, chirp_h5_member(group, "background").text,
                              err);
}
