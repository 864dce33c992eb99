/* The space is cut by chirp mass into slabs, which are the units of parallel work. A slab sees its
 * two neighbours' templates, and neighbours never run together, so the order of work is fixed. With
 * spins a few slabs hold most of the work, and threads that have no slab left take on their tasks.
 */
#include "chirp/place.h"

#include "chirp/log.h"
#include "core/hd.h"
#include "core/threads.h"
#include "place/cover.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double cycles[2];
    place_grid grid;
    place_cover *covers;
    int cover_count;
    place_list list;
} slab;

typedef struct {
    const chirp_place_options *options;
    place_weight weight;
    place_space space;
    slab *slabs; /* from the heaviest to the lightest */
    int slab_count;
    place_stage stage;
} placement;

/* Edges are evenly spaced in the root of the number of cycles. That keeps a slab narrow enough for
 * one chart, yet wider than the range of chirp masses that one template matches, which spins
 * widen. */
static chirp_status cut_slabs(placement *p, chirp_error *err)
{
    const double least = p->space.regions[0].cycles_min;
    const double most = p->space.regions[p->space.region_count - 1].cycles_max;
    const double span = sqrt(most) - sqrt(least);
    p->slab_count = 1 + (int)(span / (place_has_spins(p->options) ? 3 : 1));
    p->slabs = calloc(p->slab_count, sizeof *p->slabs);
    if (!p->slabs)
        return chirp_fail_memory(err, "placing the bank");
    for (int i = 0; i < p->slab_count; i++) {
        const double root = sqrt(least) + span * (i + 1) / p->slab_count;
        p->slabs[i].cycles[0] = i > 0 ? p->slabs[i - 1].cycles[1] : least;
        p->slabs[i].cycles[1] = i + 1 < p->slab_count ? root * root : most;
    }
    return CHIRP_OK;
}

/* The highest frequency that a slab reaches, which its first tile's lightest binary does. */
static double top_hz(const place_tile *first)
{
    double top = 0;
    for (int i = 0; i < first->part_count; i++) {
        const place_point lightest = place_part_point(&first->parts[i], 1, 0);
        const chirp_template tmpl = place_point_template(&lightest);
        top = fmax(top, chirp_template_f_end_hz(&tmpl));
    }
    return top;
}

static chirp_status chart_slab(placement *p, int index, chirp_error *err)
{
    slab *s = &p->slabs[index];
    place_tile tiles[PLACE_MAX_TILES];
    const int count = place_tiles_cut(&p->space, s->cycles, tiles);
    place_grid_init(&s->grid, &p->weight, top_hz(tiles));
    s->covers = malloc(count * sizeof *s->covers);
    if (!s->covers)
        return chirp_fail_memory(err, "placing the bank");
    for (int i = 0; i < count; i++)
        s->cover_count += place_cover_init(&s->covers[s->cover_count], &s->grid, tiles[i]);
    return CHIRP_OK;
}

static chirp_status cover_from_pool(placement *p, int index, place_pool *pool, chirp_error *err)
{
    slab *s = &p->slabs[index];
    CHIRP_TRY(place_pool_use_chart(pool, &s->covers[0].chart, err));
    for (int i = CHIRP_MAX(index - 1, 0); i <= CHIRP_MIN(index + 1, p->slab_count - 1); i++)
        for (size_t t = 0; t < p->slabs[i].list.count; t++) {
            const chirp_template tmpl = place_point_template(&p->slabs[i].list.items[t]);
            place_sketch sketch;
            if (place_sketch_init(&sketch, &s->grid, &tmpl))
                CHIRP_TRY(place_pool_add(pool, &sketch, err));
        }
    for (int i = 0; i < s->cover_count; i++)
        CHIRP_TRY(place_cover_run(&s->covers[i], p->stage, pool, &s->list, err));
    return CHIRP_OK;
}

static chirp_status cover_slab(placement *p, int index, chirp_error *err)
{
    if (p->slabs[index].cover_count == 0)
        return CHIRP_OK;
    place_pool pool = {0};
    const chirp_status status = cover_from_pool(p, index, &pool, err);
    place_pool_free(&pool);
    return status;
}

typedef chirp_status slab_work(placement *p, int index, chirp_error *err);

static chirp_status for_slabs(placement *p, int first, int stride, slab_work *work,
                              chirp_error *err)
{
    chirp_status status = CHIRP_OK;
#pragma omp parallel for schedule(dynamic)
    for (int i = first; i < p->slab_count; i += stride) {
        chirp_error own;
        chirp_keep_failure(work(p, i, &own), &own, &status, err);
    }
    return status;
}

/* Refuses, before the long work, a bank that the charts show to be past the limit. */
static chirp_status check_size(const placement *p, chirp_error *err)
{
    double estimate = 0;
    for (const slab *s = p->slabs; s < p->slabs + p->slab_count; s++)
        for (const place_cover *c = s->covers; c < s->covers + s->cover_count; c++)
            estimate += place_lattice_sites(&c->lattice, &c->chart);
    if (estimate > CHIRP_BANK_MAX_TEMPLATES)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "the bank would hold about %.2g templates, and the limit is %d; raise "
                          "bank.mass_min or filter.f_low, or lower bank.min_match or bank.spin_max",
                          estimate, CHIRP_BANK_MAX_TEMPLATES);
    return CHIRP_OK;
}

static int longest_first(const void *a, const void *b)
{
    const double x = ((const place_point *)a)->at[PLACE_CYCLES];
    const double y = ((const place_point *)b)->at[PLACE_CYCLES];
    return (x < y) - (x > y);
}

static chirp_status sort_slab(placement *p, int index, chirp_error *err)
{
    (void)err;
    const place_list *list = &p->slabs[index].list;
    if (list->count > 0)
        qsort(list->items, list->count, sizeof *list->items, longest_first);
    return CHIRP_OK;
}

static chirp_status gather(const placement *p, chirp_bank **out, chirp_error *err)
{
    size_t count = 0;
    for (int i = 0; i < p->slab_count; i++)
        count += p->slabs[i].list.count;
    if (count == 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "every template from %g to %g Msun ends below %g Hz; lower "
                          "filter.f_low or bank.mass_min",
                          p->options->mass_min, p->options->mass_max, p->weight.f_low_hz);
    chirp_template *all = malloc(count * sizeof *all), *next = all;
    if (!all)
        return chirp_fail_memory(err, "the bank");
    for (int i = p->slab_count - 1; i >= 0; i--)
        for (size_t t = 0; t < p->slabs[i].list.count; t++)
            *next++ = place_point_template(&p->slabs[i].list.items[t]);
    const chirp_status status = chirp_bank_create(all, count, out, err);
    free(all);
    return status;
}

static void note_left_out(const placement *p)
{
    const place_point heaviest = {p->space.regions, {p->space.regions->cycles_min}};
    const chirp_template tmpl = place_point_template(&heaviest);
    const double share = chirp_template_f_end_hz(&tmpl) / p->weight.f_low_hz;
    if (share <= 1)
        chirp_log_warn("templates above %.4g Msun in total end below %g Hz, and are left out",
                       share * (tmpl.mass1 + tmpl.mass2), p->weight.f_low_hz);
}

static chirp_status place(placement *p, const chirp_psd *psd, chirp_bank **out, chirp_error *err)
{
    const chirp_place_options *options = p->options;
    CHIRP_TRY(place_space_check(options, err));
    CHIRP_TRY(place_weight_init(&p->weight, psd, options->f_low_hz, options->f_high_hz, err));
    p->space = place_space_split(options);
    CHIRP_TRY(cut_slabs(p, err));
    CHIRP_TRY(for_slabs(p, 0, 1, chart_slab, err));
    CHIRP_TRY(check_size(p, err));
    for (p->stage = PLACE_STAGE_SITES; p->stage <= PLACE_STAGE_HOLES; p->stage++) {
        CHIRP_TRY(for_slabs(p, 0, 2, cover_slab, err));
        CHIRP_TRY(for_slabs(p, 1, 2, cover_slab, err));
    }
    CHIRP_TRY(for_slabs(p, 0, 1, sort_slab, err));
    CHIRP_TRY(gather(p, out, err));
    note_left_out(p);
    return CHIRP_OK;
}

chirp_status chirp_place(const chirp_place_options *options, const chirp_psd *psd, chirp_bank **out,
                         chirp_error *err)
{
    *out = NULL;
    placement p = {.options = options};
    const chirp_status status = place(&p, psd, out, err);
    for (int i = 0; p.slabs && i < p.slab_count; i++) {
        free(p.slabs[i].covers);
        free(p.slabs[i].list.items);
    }
    free(p.slabs);
    place_weight_free(&p.weight);
    return status;
}
