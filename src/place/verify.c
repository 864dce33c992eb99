/* For each signal, sketches pick a short list from the templates of like duration, and fine-grid
 * overlaps decide among those. A fitting factor is thus always one template's true overlap. */
#include "chirp/place.h"

#include "core/array.h"
#include "core/threads.h"
#include "place/hash.h"
#include "place/overlap.h"
#include "place/sketch.h"
#include "place/space.h"

#include <stdlib.h>
#include <string.h>

enum { SHORT_LIST = 12, MIN_CANDIDATES = 256, MAX_DRAWS = 100000 };

/* Templates whose sweep differs by more than this many cycles match only poorly. */
static const double window_cycles = 0.75;
/* A sketch's overlap is right to better than this. */
static const float sketch_error = 0.02f;

typedef struct {
    double sweep;
    uint32_t template_id;
} entry;

typedef struct {
    const chirp_place_options *options;
    const chirp_template *templates;
    size_t count;
    place_weight weight;
    place_grid grid;
    double sweep_hz[3];
    entry *entries;         /* by sweep */
    place_sketch *sketches; /* in the same order */
    size_t unswept;         /* the first entries, whose sweep is -INFINITY */
} verifier;

typedef struct {
    int count;
    struct {
        float match;
        uint32_t template_id;
    } best[SHORT_LIST + 1]; /* best first */
} short_list;

/* The phase's second difference over the lower band, in cycles. Shifts of time and phase leave it
 * alone, so waveforms that match have nearly the same. -INFINITY if the waveform ends too soon. */
static double sweep_of(const verifier *v, const chirp_template *tmpl)
{
    chirp_wave wave;
    chirp_wave_init(tmpl, &wave);
    if (wave.f_end_hz < v->sweep_hz[2])
        return -INFINITY;
    double cycles[3];
    for (int i = 0; i < 3; i++)
        cycles[i] = chirp_wave_cycles(&wave, chirp_freq_at(v->sweep_hz[i]));
    return (cycles[0] + cycles[2]) / 2 - cycles[1];
}

static int by_sweep(const void *a, const void *b)
{
    const entry *x = a, *y = b;
    if (x->sweep != y->sweep)
        return x->sweep > y->sweep ? 1 : -1;
    return x->template_id > y->template_id ? 1 : -1;
}

/* The first entry whose sweep is above this. */
static size_t first_above(const verifier *v, double sweep)
{
    size_t i = 0;
    CHIRP_BISECT(i, v->count, v->entries[i].sweep <= sweep);
    return i;
}

static chirp_status index_bank(verifier *v, chirp_error *err)
{
    place_grid_init(&v->grid, &v->weight, v->weight.f_high_hz);
    v->sweep_hz[0] = place_weight_quantile(&v->weight, 0.05);
    v->sweep_hz[2] = place_weight_quantile(&v->weight, 0.5);
    v->sweep_hz[1] = (v->sweep_hz[0] + v->sweep_hz[2]) / 2;
    v->entries = malloc(v->count * sizeof *v->entries);
    v->sketches = malloc(v->count * sizeof *v->sketches);
    if (!v->entries || !v->sketches)
        return chirp_fail_memory(err, "the bank's waveforms");
#pragma omp parallel for
    for (size_t i = 0; i < v->count; i++)
        v->entries[i] = (entry){sweep_of(v, &v->templates[i]), (uint32_t)i};
    qsort(v->entries, v->count, sizeof *v->entries, by_sweep);
#pragma omp parallel for
    for (size_t i = 0; i < v->count; i++)
        place_sketch_init(&v->sketches[i], &v->grid, &v->templates[v->entries[i].template_id]);
    v->unswept = first_above(v, -INFINITY);
    return CHIRP_OK;
}

static void consider(const verifier *v, const place_sketch *signal, size_t first, size_t end,
                     short_list *list)
{
    for (size_t i = first; i < end; i++) {
        const float wanted = list->count > 0 ? fmaxf(list->best[0].match - sketch_error, 0) : 0;
        const float match = place_sketch_match(&v->grid, signal, &v->sketches[i], wanted);
        if (match < wanted)
            continue;
        int at = list->count;
        for (; at > 0 && list->best[at - 1].match < match; at--)
            list->best[at] = list->best[at - 1];
        list->best[at].match = match;
        list->best[at].template_id = v->entries[i].template_id;
        list->count += list->count < SHORT_LIST;
    }
}

static short_list find_candidates(const verifier *v, const chirp_template *signal)
{
    place_sketch sketch;
    place_sketch_init(&sketch, &v->grid, signal);
    short_list list = {0};
    const double sweep = sweep_of(v, signal);
    size_t first = v->unswept, end = v->count;
    if (isfinite(sweep)) {
        const size_t middle = first_above(v, sweep);
        const size_t before = middle - CHIRP_MIN(middle - first, (size_t)MIN_CANDIDATES);
        const size_t after = middle + CHIRP_MIN(end - middle, (size_t)MIN_CANDIDATES);
        first = first_above(v, sweep - window_cycles);
        end = first_above(v, sweep + window_cycles);
        first = CHIRP_MIN(first, before);
        end = CHIRP_MAX(end, after);
    }
    consider(v, &sketch, 0, v->unswept, &list);
    consider(v, &sketch, first, end, &list);
    return list;
}

static void fit_signal(const verifier *v, place_overlap *overlap, chirp_fit *fit)
{
    const short_list list = find_candidates(v, &fit->signal);
    place_overlap_set_signal(overlap, &fit->signal);
    fit->fitting_factor = 0;
    fit->template_id = list.best[0].template_id;
    for (int i = 0; i < list.count && list.best[i].match + sketch_error > fit->fitting_factor;
         i++) {
        const double match = place_overlap_match(overlap, &v->templates[list.best[i].template_id]);
        if (match > fit->fitting_factor) {
            fit->fitting_factor = match;
            fit->template_id = list.best[i].template_id;
        }
    }
}

static chirp_status fit_signals(const verifier *v, chirp_fit *fits, size_t count, chirp_error *err)
{
    chirp_status status = CHIRP_OK;
#pragma omp parallel
    {
        place_overlap overlap;
        chirp_error own;
        const chirp_status made = place_overlap_init(&overlap, &v->weight, &own);
        chirp_keep_failure(made, &own, &status, err);
#pragma omp for schedule(dynamic, 8)
        for (size_t i = 0; i < count; i++)
            if (made == CHIRP_OK)
                fit_signal(v, &overlap, &fits[i]);
        place_overlap_free(&overlap);
    }
    return status;
}

static chirp_template draw_signal(const chirp_place_options *options, uint64_t seed)
{
    double mass[2], spin[2];
    for (int i = 0; i < 2; i++)
        mass[i] =
            options->mass_min * pow(options->mass_max / options->mass_min, place_uniform(seed, i));
    const int heavy = mass[1] > mass[0];
    for (int i = 0; i < 2; i++) {
        const double limit = place_spin_limit(options, mass[i]);
        spin[i] = 2 * limit * place_uniform(seed, 2 + i) - limit;
    }
    return (chirp_template){.mass1 = mass[heavy],
                            .mass2 = mass[!heavy],
                            .spin1z = spin[heavy],
                            .spin2z = spin[!heavy],
                            .model = options->model,
                            .order = options->order};
}

static chirp_status draw_signals(const verifier *v, chirp_fit *fits, size_t count, chirp_error *err)
{
    for (size_t i = 0; i < count; i++) {
        chirp_template *signal = &fits[i].signal;
        int draws = 0;
        do {
            if (draws++ == MAX_DRAWS)
                return chirp_fail(err, CHIRP_ERR_CONFIG,
                                  "signals from %g to %g Msun end below %g Hz; lower filter.f_low "
                                  "or bank.mass_min",
                                  v->options->mass_min, v->options->mass_max, v->weight.f_low_hz);
            *signal = draw_signal(v->options, place_hash(place_hash(v->options->seed, i), draws));
            CHIRP_TRY(chirp_template_resolve(signal, err));
        } while (chirp_template_f_end_hz(signal) <= v->weight.f_low_hz);
    }
    return CHIRP_OK;
}

static chirp_status verify(verifier *v, const chirp_psd *psd, chirp_fit *fits, size_t count,
                           chirp_error *err)
{
    CHIRP_TRY(place_space_check(v->options, err));
    CHIRP_TRY(place_weight_init(&v->weight, psd, v->options->f_low_hz, v->options->f_high_hz, err));
    CHIRP_TRY(draw_signals(v, fits, count, err));
    CHIRP_TRY(index_bank(v, err));
    return fit_signals(v, fits, count, err);
}

chirp_status chirp_verify(const chirp_place_options *options, const chirp_psd *psd,
                          const chirp_bank *bank, chirp_fit *fits, size_t count, chirp_error *err)
{
    verifier v = {.options = options,
                  .templates = chirp_bank_templates(bank),
                  .count = chirp_bank_count(bank)};
    const chirp_status status = verify(&v, psd, fits, count, err);
    place_weight_free(&v.weight);
    free(v.entries);
    free(v.sketches);
    return status;
}
