/* Triggers as coincidence holds them. */
#ifndef CHIRP_COINC_HITS_H
#define CHIRP_COINC_HITS_H

#include "coinc/singles.h"

enum { CHIRP_SHELF_TEMPLATES = 64 };

typedef struct {
    chirp_gps time;
    float snr, phase_rad, sigmasq, chisq;
    float weight;  /* its reweighted SNR until it is weighed, and then its own part of a rank */
    uint16_t slot; /* its template, counted from the first on its shelf */
    uint16_t chisq_bins;
} chirp_hit;

static inline chirp_hit chirp_hit_of(const chirp_trigger *trigger, chirp_gps time)
{
    return (chirp_hit){.time = time,
                       .snr = trigger->snr,
                       .phase_rad = trigger->phase_rad,
                       .sigmasq = trigger->sigmasq,
                       .chisq = trigger->chisq,
                       .weight = chirp_trigger_reweighted_snr(trigger),
                       .slot = trigger->template_id % CHIRP_SHELF_TEMPLATES,
                       .chisq_bins = trigger->chisq_bins};
}

/* One detector's hits over a short time, by template and then time. Start from all zeros. */
typedef struct {
    chirp_hit *items;
    uint32_t *ids; /* the template of each */
    size_t count, capacity, id_capacity;
} chirp_hit_list;

void chirp_hit_list_free(chirp_hit_list *list);

/* Replaces its contents with the triggers `within` a time, as chirp_seam_join leaves them. */
chirp_status chirp_hit_list_fill(chirp_hit_list *list, const chirp_singles *singles,
                                 chirp_segment within, chirp_error *err);

/* Replaces `out` with the hits of two other lists from a time on. */
chirp_status chirp_hit_list_merge(const chirp_hit_list *a, const chirp_hit_list *b, chirp_gps from,
                                  chirp_hit_list *out, chirp_error *err);

#endif
