#include "coinc/rank.h"

#include "chirp/psd.h"

#include <stdlib.h>

static const double DESIGN_TOP_HZ = 1024;

/* Signals are taken to be shared equally among the families, and within each among its templates.
 * Otherwise the few templates of heavy binaries would pay for the noise of the many light ones. */
static void set_priors(chirp_ranker *ranker, const size_t sizes[CHIRP_FAMILIES])
{
    int used = 0;
    for (int f = 0; f < CHIRP_FAMILIES; f++)
        used += sizes[f] > 0;
    for (int f = 0; f < CHIRP_FAMILIES; f++)
        if (sizes[f] > 0)
            ranker->log_priors[f] =
                logf((float)ranker->options->template_count / (float)(used * sizes[f]));
}

chirp_status chirp_ranker_init(chirp_ranker *ranker, const chirp_coinc_options *options,
                               chirp_error *err)
{
    const int detectors = options->detector_count;
    *ranker = (chirp_ranker){
        .options = options,
        .agreements = calloc(detectors * (detectors - 1) / 2 + 1, sizeof(chirp_agreement)),
        .families = malloc(options->template_count)};
    if (!ranker->agreements || !ranker->families)
        return chirp_fail_memory(err, "the ranking statistic");
    size_t sizes[CHIRP_FAMILIES] = {0};
    for (size_t i = 0; i < options->template_count; i++) {
        ranker->families[i] = chirp_family_of(options->durations_s[i]);
        sizes[ranker->families[i]]++;
    }
    set_priors(ranker, sizes);
    for (int b = 0; b < detectors; b++) {
        CHIRP_TRY(chirp_rates_create(sizes, options->snr_threshold, &ranker->rates[b], err));
        for (int a = 0; a < b; a++) {
            chirp_agreement *pair = chirp_ranker_pair(ranker, a, b);
            chirp_agreement_init(pair, options->detectors[a], options->detectors[b],
                                 options->pad_s);
            if (options->statistic == CHIRP_STATISTIC_LIKELIHOOD)
                chirp_agreement_tabulate(pair, options->detectors[a], options->detectors[b]);
            ranker->widest = CHIRP_MAX(ranker->widest, pair->window);
        }
    }
    return CHIRP_OK;
}

void chirp_ranker_free(chirp_ranker *ranker)
{
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
        chirp_rates_free(ranker->rates[d]);
    free(ranker->agreements);
    free(ranker->families);
    free(ranker->design_sigmasq);
}

/* A yardstick that is the same in every chunk, so a coarse integral will do. The curve is taken to
 * be flat outside the band in which it is defined. */
static float design_sigmasq(const chirp_template *tmpl, double f_low_hz, const chirp_psd *design)
{
    enum { POINTS = 12 };
    const double lowest_hz = 12;
    const double low_hz = fmax(f_low_hz, tmpl->f_lower_hz);
    const double high_hz = fmax(fmin(chirp_template_f_end_hz(tmpl), DESIGN_TOP_HZ), 1.1 * low_hz);
    const double step = log(high_hz / low_hz) / POINTS, factor = exp(step);
    double f_hz[POINTS] = {low_hz * sqrt(factor)}, amplitude[POINTS], phase_rad[POINTS], sum = 0;
    for (int i = 1; i < POINTS; i++)
        f_hz[i] = f_hz[i - 1] * factor;
    chirp_template_spectrum(tmpl, f_hz, POINTS, amplitude, phase_rad);
    for (int i = 0; i < POINTS; i++)
        sum += amplitude[i] * amplitude[i] * f_hz[i] /
               chirp_psd_at(design, fmin(fmax(f_hz[i], lowest_hz), DESIGN_TOP_HZ));
    return (float)fmax(4 * step * sum, 1e-10);
}

chirp_status chirp_ranker_prepare(chirp_ranker *ranker, chirp_error *err)
{
    const chirp_coinc_options *options = ranker->options;
    const size_t count = options->template_count;
    if (ranker->design_sigmasq)
        return CHIRP_OK;
    chirp_psd design;
    CHIRP_TRY(chirp_psd_design(2 * DESIGN_TOP_HZ, &design, err));
    float *values = ranker->design_sigmasq = calloc(count, sizeof *values);
    if (values) {
#pragma omp parallel for schedule(dynamic, 1024) if (count > 1024)
        for (size_t i = 0; i < count; i++)
            values[i] = design_sigmasq(&options->templates[i], options->f_low_hz, &design);
    }
    chirp_psd_free(&design);
    return values ? CHIRP_OK : chirp_fail_memory(err, "the ranking statistic");
}

/* Half of ln of the rate of signals that a template should have, were they all like this hit. */
static float half_signal_rate(const chirp_ranker *ranker, size_t template_id, const chirp_hit *hit)
{
    const float log_volume = 1.5f * logf(hit->sigmasq / ranker->design_sigmasq[template_id]);
    return (log_volume + ranker->log_priors[ranker->families[template_id]]) / 2;
}

typedef struct {
    const chirp_ranker *ranker;
    chirp_shelves *store;
} weighing;

static void count_hit(const chirp_ranker *ranker, int detector, size_t id, const chirp_hit *hit,
                      chirp_tally *tally)
{
    const chirp_segments *injected = &ranker->options->injected;
    if (injected->count == 0 || !chirp_segments_hold(injected, hit->time))
        chirp_rates_count(ranker->rates[detector], tally, ranker->families[id], hit->time,
                          hit->weight);
}

static chirp_status count_shelf(void *context, size_t shelf, int thread, chirp_error *err)
{
    (void)thread, (void)err;
    const weighing *w = context;
    for (int d = 0; d < w->store->detector_count; d++) {
        const chirp_hits *list = chirp_shelves_list(w->store, shelf, d);
        chirp_tally tally = {0};
        for (size_t i = 0; i < list->count; i++) {
            const chirp_hit *hit = &list->items[i];
            count_hit(w->ranker, d, shelf * CHIRP_SHELF_TEMPLATES + hit->slot, hit, &tally);
        }
        chirp_rates_add_tally(w->ranker->rates[d], &tally);
    }
    return CHIRP_OK;
}

static float weight_of(const chirp_ranker *ranker, int detector, size_t id, const chirp_hit *hit)
{
    if (ranker->options->statistic == CHIRP_STATISTIC_QUADRATURE)
        return hit->weight * hit->weight;
    return chirp_rates_rarity(ranker->rates[detector], ranker->families[id], hit->weight) +
           half_signal_rate(ranker, id, hit);
}

static chirp_status weigh_shelf(void *context, size_t shelf, int thread, chirp_error *err)
{
    (void)thread, (void)err;
    const weighing *w = context;
    for (int d = 0; d < w->store->detector_count; d++) {
        const chirp_hits *list = chirp_shelves_list(w->store, shelf, d);
        for (size_t i = 0; i < list->count; i++) {
            chirp_hit *hit = &list->items[i];
            hit->weight = weight_of(w->ranker, d, shelf * CHIRP_SHELF_TEMPLATES + hit->slot, hit);
        }
    }
    return CHIRP_OK;
}

chirp_status chirp_ranker_weigh(chirp_ranker *ranker, chirp_shelves *store, const double *live_s,
                                chirp_error *err)
{
    weighing w = {ranker, store};
    CHIRP_TRY(chirp_shelves_each(store, 0, 1, count_shelf, &w, err));
    for (int d = 0; d < store->detector_count; d++)
        chirp_rates_fit(ranker->rates[d], live_s[d]);
    return chirp_shelves_each(store, 0, 1, weigh_shelf, &w, err);
}

void chirp_ranker_weigh_list(chirp_ranker *ranker, int detector, chirp_hit_list *hits,
                             double live_s)
{
    chirp_tally tally = {0};
    for (size_t i = 0; i < hits->count; i++)
        count_hit(ranker, detector, hits->ids[i], &hits->items[i], &tally);
    chirp_rates_add_tally(ranker->rates[detector], &tally);
    chirp_rates_fit(ranker->rates[detector], live_s);
    for (size_t i = 0; i < hits->count; i++)
        hits->items[i].weight = weight_of(ranker, detector, hits->ids[i], &hits->items[i]);
}

void chirp_ranker_restart(chirp_ranker *ranker, double memory)
{
    for (int d = 0; d < ranker->options->detector_count; d++)
        chirp_rates_restart(ranker->rates[d], memory);
}

float chirp_rank(const chirp_ranker *ranker, const chirp_group *group)
{
    const int count = group->count;
    float weight = 0, agreement = 0, halves = 0;
    for (int i = 0; i < count; i++)
        weight += group->members[i].hit->weight;
    if (ranker->options->statistic == CHIRP_STATISTIC_QUADRATURE)
        return sqrtf(weight);
    for (int j = 1; j < count; j++)
        for (int i = 0; i < j; i++)
            agreement += chirp_agreement_of(
                chirp_ranker_pair(ranker, group->members[i].detector, group->members[j].detector),
                group->members[i].hit, group->members[j].hit,
                group->members[j].delay - group->members[i].delay);
    if (count == 2)
        return weight + agreement;
    /* The weights hold `count` halves of the signal rate, and count - 1 pairs are independent. */
    for (int i = 0; i < count; i++)
        halves += half_signal_rate(ranker, group->template_id, group->members[i].hit);
    const float share = 2 / (float)count;
    return weight + share * agreement + (share - 1) * halves;
}

float chirp_rank_least_weight(const chirp_ranker *ranker, int first, int second, float stat)
{
    const float rounding = 1e-3f;
    if (ranker->options->statistic == CHIRP_STATISTIC_QUADRATURE)
        return stat > 0 ? stat * stat * (1 - rounding) : 0;
    return stat - chirp_ranker_pair(ranker, first, second)->best - rounding;
}
