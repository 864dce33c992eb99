/* The density of triggers in reweighted SNR x is that of Gaussian noise, exp(-x^2 / 2), plus an
 * exponential tail of glitches. The triggers above the threshold set the height of the first. Those
 * above a knee, where Gaussian noise has all but run out, set the height and slope of the second.
 * Counts are integers, so that their sum does not depend on the threads. */
#include "coinc/rates.h"

#include "coinc/singles.h"
#include "core/hd.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOMENT_S = 4, MOMENTS = CHIRP_CHUNK_S / MOMENT_S };
enum { TABLE_REACH = 8, TABLE_STEPS = 16, TABLE_SIZE = 2 * TABLE_REACH * TABLE_STEPS + 1 };
enum { EXCESS_STEPS = 256 };

static const double KNEE_DEPTH = 8; /* Gaussian noise is rarer at the knee by exp of this */
static const float MAX_EXCESS = 4;  /* over the knee; louder triggers count as this loud */

/* What is assumed until the data say otherwise, and how many triggers each belief is worth. */
static const double USUAL_RATE_HZ = 0.01, USUAL_THRESHOLD = 4.5, RATE_BELIEF = 3;
static const double USUAL_SLOPE = 3, SLOPE_BELIEF = 5;
static const double LEAST_TAIL = 0.05; /* of the Gaussian rate above the knee */
static const double LEAST_SLOPE = 1;
static const double NEIGHBOUR_WEIGHT = 0.3; /* of the families either side */

/* Far past the knee the fits are guesses, and would give a loud signal to a template that matches
 * it badly but has few glitches. This line, the same for all, then overtakes them. */
static const float COMMON_SLOPE = 6, COMMON_START = 2.5f;

typedef struct {
    uint64_t count, excess; /* of triggers above the knee; the second in EXCESS_STEPS */
} loud_sum;

typedef chirp_rate_totals totals;

struct chirp_rates {
    float threshold, knee;
    size_t templates[CHIRP_FAMILIES];
    chirp_tally tally;
    loud_sum loud[CHIRP_FAMILIES][MOMENTS];
    totals past[CHIRP_FAMILIES], fitted[CHIRP_FAMILIES];
    float rarity[CHIRP_FAMILIES][TABLE_SIZE];
};

int chirp_family_of(double duration_s)
{
    const double shortest_s = 0.05;
    return (int)fmin(2 * log2(1 + duration_s / shortest_s), CHIRP_FAMILIES - 1);
}

chirp_status chirp_rates_create(const size_t templates[CHIRP_FAMILIES], double snr_threshold,
                                chirp_rates **out, chirp_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return chirp_fail_memory(err, "the noise fits");
    (*out)->threshold = (float)snr_threshold;
    (*out)->knee = (float)sqrt(snr_threshold * snr_threshold + 2 * KNEE_DEPTH);
    memcpy((*out)->templates, templates, sizeof(*out)->templates);
    return CHIRP_OK;
}

void chirp_rates_free(chirp_rates *rates)
{
    free(rates);
}

void chirp_rates_count(chirp_rates *rates, chirp_tally *tally, int family, chirp_gps time,
                       float reweighted_snr)
{
    tally->counts[family] += reweighted_snr >= rates->threshold;
    if (reweighted_snr < rates->knee)
        return;
    loud_sum *sum = &rates->loud[family][(uint64_t)time / (MOMENT_S * CHIRP_SECOND) % MOMENTS];
    const float excess = fminf(reweighted_snr - rates->knee, MAX_EXCESS);
#pragma omp atomic
    sum->count++;
#pragma omp atomic
    sum->excess += (uint64_t)(excess * EXCESS_STEPS);
}

void chirp_rates_add_tally(chirp_rates *rates, const chirp_tally *tally)
{
    for (int f = 0; f < CHIRP_FAMILIES; f++)
        if (tally->counts[f] > 0) {
#pragma omp atomic
            rates->tally.counts[f] += tally->counts[f];
        }
}

static void add_totals(totals *to, totals more, double weight)
{
    to->exposure_s += weight * more.exposure_s;
    to->count += weight * more.count;
    to->loud_count += weight * more.loud_count;
    to->loud_excess += weight * more.loud_excess;
}

/* The family's loudest moment and those beside it count only as a copy of the next loudest, so that
 * a signal does not pass for a population of glitches. The choice ignores other detectors, and so
 * favours no time slide. */
static totals chunk_totals(const chirp_rates *rates, int family, double live_s)
{
    const loud_sum *loud = rates->loud[family];
    int loudest = 0;
    for (int m = 0; m < MOMENTS; m++)
        if (loud[m].excess > loud[loudest].excess)
            loudest = m;
    totals sum = {.exposure_s = live_s * (double)rates->templates[family],
                  .count = (double)rates->tally.counts[family]};
    loud_sum others = {0}, next = {0};
    for (int m = 0; m < MOMENTS; m++) {
        sum.count -= (double)loud[m].count;
        if (abs(m - loudest) <= 1)
            continue;
        others.count += loud[m].count;
        others.excess += loud[m].excess;
        if (loud[m].excess > next.excess)
            next = loud[m];
    }
    sum.loud_count = (double)(others.count + next.count);
    sum.loud_excess = (double)(others.excess + next.excess) / EXCESS_STEPS;
    return sum;
}

static double log_sum_exp(double a, double b)
{
    return fmax(a, b) + log1p(exp(-fabs(a - b)));
}

static void tabulate(const chirp_rates *rates, totals t, float *rarity)
{
    const double threshold = rates->threshold;
    const double depth = (threshold * threshold - USUAL_THRESHOLD * USUAL_THRESHOLD) / 2;
    const double usual_hz = fmax(USUAL_RATE_HZ * exp(-depth), 1e-6);
    const double exposure_s = t.exposure_s + RATE_BELIEF / usual_hz;
    const double count = t.count + RATE_BELIEF, gaussian_loud = count * exp(-KNEE_DEPTH);

    /* Templates ring together, so chance excesses are larger than Poisson's. */
    const double glitches = fmax(t.loud_count - 2 * gaussian_loud, 0);
    const double glitch_excess = glitches > 0 ? t.loud_excess * glitches / t.loud_count : 0;
    const double slope =
        fmax((glitches + SLOPE_BELIEF) / (glitch_excess + SLOPE_BELIEF / USUAL_SLOPE), LEAST_SLOPE);

    const double log_core = log(threshold * count / exposure_s);
    const double log_tail = log(slope * (glitches + LEAST_TAIL * gaussian_loud) / exposure_s);
    for (int i = 0; i < TABLE_SIZE; i++) {
        const double x = threshold - TABLE_REACH + (double)i / TABLE_STEPS;
        rarity[i] = (float)-log_sum_exp(log_core - (x * x - threshold * threshold) / 2,
                                        log_tail - slope * (x - rates->knee));
    }
}

void chirp_rates_fit(chirp_rates *rates, double live_s)
{
    for (int f = 0; f < CHIRP_FAMILIES; f++) {
        rates->fitted[f] = rates->past[f];
        if (rates->templates[f] > 0)
            add_totals(&rates->fitted[f], chunk_totals(rates, f, live_s), 1);
    }
    for (int f = 0; f < CHIRP_FAMILIES; f++) {
        if (rates->templates[f] == 0)
            continue;
        totals pooled = {0};
        for (int other = CHIRP_MAX(f - 1, 0); other < CHIRP_MIN(f + 2, CHIRP_FAMILIES); other++)
            add_totals(&pooled, rates->fitted[other], other == f ? 1 : NEIGHBOUR_WEIGHT);
        tabulate(rates, pooled, rates->rarity[f]);
    }
}

void chirp_rates_restart(chirp_rates *rates, double memory)
{
    for (int f = 0; f < CHIRP_FAMILIES; f++) {
        rates->past[f] = (totals){0};
        add_totals(&rates->past[f], rates->fitted[f], memory);
    }
    rates->tally = (chirp_tally){0};
    memset(rates->loud, 0, sizeof rates->loud);
}

void chirp_rates_totals(const chirp_rates *rates, chirp_rate_totals out[CHIRP_FAMILIES])
{
    memcpy(out, rates->fitted, sizeof rates->fitted);
}

void chirp_rates_recall(chirp_rates *rates, const chirp_rate_totals past[CHIRP_FAMILIES])
{
    memcpy(rates->past, past, sizeof rates->past);
    memcpy(rates->fitted, past, sizeof rates->fitted);
}

float chirp_rates_rarity(const chirp_rates *rates, int family, float reweighted_snr)
{
    const float position = (reweighted_snr - rates->threshold + TABLE_REACH) * TABLE_STEPS;
    const float inside = CHIRP_MIN(position, TABLE_SIZE - 2);
    const int i = inside > 0 ? (int)inside : 0;
    const float *rarity = rates->rarity[family];
    const float fitted = rarity[i] + (position - (float)i) * (rarity[i + 1] - rarity[i]);
    const float common = COMMON_SLOPE * (reweighted_snr - rates->knee - COMMON_START);
    return CHIRP_MAX(fitted, common);
}
