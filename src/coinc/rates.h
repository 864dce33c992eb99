/* How often one detector's noise rings each kind of template, and how loudly. */
#ifndef CHIRP_COINC_RATES_H
#define CHIRP_COINC_RATES_H

#include "chirp/error.h"
#include "chirp/gps.h"

#include <stddef.h>

/* Templates of about the same duration are one family, and share a fit. */
enum { CHIRP_FAMILIES = 40 };
int chirp_family_of(double duration_s);

typedef struct chirp_rates chirp_rates;

/* `templates` counts each family. The caller frees *out; on failure *out is NULL. */
chirp_status chirp_rates_create(const size_t templates[CHIRP_FAMILIES], double snr_threshold,
                                chirp_rates **out, chirp_error *err);
void chirp_rates_free(chirp_rates *rates); /* accepts NULL */

/* One thread's count of ordinary triggers. Start from all zeros. */
typedef struct {
    size_t counts[CHIRP_FAMILIES];
} chirp_tally;

/* Counts a trigger of the chunk in hand, and hands in a tally. Threads may do these at once. */
void chirp_rates_count(chirp_rates *rates, chirp_tally *tally, int family, chirp_gps time,
                       float reweighted_snr);
void chirp_rates_add_tally(chirp_rates *rates, const chirp_tally *tally);

/* Fits what has been counted, which came from this much of the chunk. */
void chirp_rates_fit(chirp_rates *rates, double live_s);

/* Starts a new chunk, in whose fits all that came before has the weight `memory`. */
void chirp_rates_restart(chirp_rates *rates, double memory);

/* What a family's fit rests on. */
typedef struct {
    double exposure_s; /* templates times time */
    double count, loud_count, loud_excess;
} chirp_rate_totals;

/* Gives those of the latest fit; and makes such totals all that came before the chunk in hand. */
void chirp_rates_totals(const chirp_rates *rates, chirp_rate_totals out[CHIRP_FAMILIES]);
void chirp_rates_recall(chirp_rates *rates, const chirp_rate_totals past[CHIRP_FAMILIES]);

/* -ln of one template's fitted triggers a second for each unit of reweighted SNR. It rises with
 * the SNR. */
float chirp_rates_rarity(const chirp_rates *rates, int family, float reweighted_snr);

#endif
