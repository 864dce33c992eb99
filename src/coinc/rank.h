/* The ranking statistic, which docs/significance.md defines. Each hit has a weight of its own, and
 * a group's rank is the sum of those plus a bounded term for how well they agree. */
#ifndef CHIRP_COINC_RANK_H
#define CHIRP_COINC_RANK_H

#include "coinc/agreement.h"
#include "coinc/options.h"
#include "coinc/rates.h"

typedef struct {
    const chirp_coinc_options *options;
    chirp_agreement *agreements; /* for each pair of detectors */
    chirp_gps widest;            /* of their windows */
    chirp_rates *rates[CHIRP_MAX_DETECTORS];
    uint8_t *families;                /* of each template */
    float log_priors[CHIRP_FAMILIES]; /* of one template of each */
    float *design_sigmasq;            /* the same; NULL until the first hits are counted */
} chirp_ranker;

/* The options must outlive the ranker, which the caller frees even on failure. */
chirp_status chirp_ranker_init(chirp_ranker *ranker, const chirp_coinc_options *options,
                               chirp_error *err);
void chirp_ranker_free(chirp_ranker *ranker);

/* For detectors first < second. */
static inline chirp_agreement *chirp_ranker_pair(const chirp_ranker *ranker, int first, int second)
{
    return &ranker->agreements[second * (second - 1) / 2 + first];
}

/* Measures the templates, the first time. It is slow for a large bank, so it is left until the
 * filter is busy. */
chirp_status chirp_ranker_prepare(chirp_ranker *ranker, chirp_error *err);

/* Adds the hits to the noise fits, and weighs them. `live_s` is the time that each detector's
 * fit then covers. */
chirp_status chirp_ranker_weigh(chirp_ranker *ranker, chirp_shelves *store, const double *live_s,
                                chirp_error *err);
void chirp_ranker_weigh_list(chirp_ranker *ranker, int detector, chirp_hit_list *hits,
                             double live_s);

/* Starts the fits of a new chunk, in which all that came before has the weight `memory`. */
void chirp_ranker_restart(chirp_ranker *ranker, double memory);

/* The earliest trigger that can be in an event with one of a span that starts at `edge`. */
static inline chirp_gps chirp_ranker_reach(const chirp_ranker *ranker, chirp_gps edge)
{
    return edge - CHIRP_LOOK_BACK - ranker->widest;
}

/* Weighed hits of one template, in order of detector. */
typedef struct {
    uint32_t template_id;
    int count;
    struct {
        const chirp_hit *hit;
        chirp_gps delay; /* after the first, once slid */
        int detector;
    } members[CHIRP_MAX_DETECTORS];
} chirp_group;

float chirp_rank(const chirp_ranker *ranker, const chirp_group *group);

/* Two hits whose weights sum to less than this rank below `stat`. */
float chirp_rank_least_weight(const chirp_ranker *ranker, int first, int second, float stat);

#endif
