#include "engine/tables.h"

#include "core/array.h"
#include "dsp/fir.h"
#include "engine/steps/noise.h"

#include <stdlib.h>

/* The share of a cut's frequency over which templates fade, so that they ring only briefly. */
static const double FADE = 0.05;

void chirp_tables_init(chirp_tables *tables, double f_low_hz, double cut_hz, int rate_hz)
{
    tables->cut_hz = cut_hz;
    for (int j = 0; j <= CHIRP_INTERVALS; j++)
        tables->nodes[j] =
            chirp_freq_at(f_low_hz * pow(rate_hz / 2.0 / f_low_hz, (double)j / CHIRP_INTERVALS));
    tables->noise.nodes = tables->nodes;
    tables->noise.intervals = tables->intervals;
}

static chirp_status set_spacing(chirp_tables *tables, double df_hz, chirp_error *err)
{
    const double places = tables->nodes[CHIRP_INTERVALS].f / df_hz;
    if (!(df_hz > 0 && df_hz <= 1 && places < 1e8))
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "the PSD's spacing is %g Hz; it must be from 0.0001 to 1", df_hz);
    const size_t count = (size_t)lround(places) + 2;
    CHIRP_TRY(chirp_reserve(&tables->density, &tables->density_room, count, sizeof(float), err));
    CHIRP_TRY(chirp_reserve(&tables->cumulative, &tables->cumulative_room, count + 1,
                            sizeof(double), err));
    CHIRP_TRY(
        chirp_reserve(&tables->newtonian, &tables->newtonian_room, count, sizeof(double), err));
    for (size_t k = 0; k < count; k++) {
        const double f_hz = (double)k * df_hz;
        tables->newtonian[k] = k && f_hz + df_hz >= tables->nodes[0].f ? pow(f_hz, -7.0 / 3) : 0;
        if (tables->cut_hz > 0)
            tables->newtonian[k] *= chirp_ramp((1 - f_hz / tables->cut_hz) / FADE);
    }
    chirp_noise_table *noise = &tables->noise;
    noise->density = tables->density;
    noise->cumulative = tables->cumulative;
    noise->count = (int)count;
    noise->df_hz = df_hz;
    noise->per_df = 1 / df_hz;
    return CHIRP_OK;
}

static chirp_status fill_density(chirp_tables *tables, const chirp_psd *psd, chirp_error *err)
{
    const size_t count = (size_t)tables->noise.count;
    double *cumulative = tables->cumulative;
    cumulative[0] = 0;
    for (size_t k = 0; k < count; k++) {
        const int in_band = k < psd->count && tables->newtonian[k] > 0;
        if (in_band && !(psd->values[k] > 0))
            return chirp_fail(err, CHIRP_ERR_INPUT, "the PSD is %g at %g Hz; it must be positive",
                              psd->values[k], (double)k * psd->df_hz);
        cumulative[k + 1] = cumulative[k] + (in_band ? tables->newtonian[k] / psd->values[k] : 0);
    }
    const double total = cumulative[count];
    if (!(total > 0))
        return chirp_fail(err, CHIRP_ERR_INPUT, "the PSD has no values above %g Hz",
                          tables->nodes[0].f);
    const double per_total = 1 / total;
    for (size_t k = 0; k < count; k++) {
        cumulative[k + 1] *= per_total;
        tables->density[k] = (float)((cumulative[k + 1] - cumulative[k]) * tables->noise.per_df);
    }
    tables->noise.sigmasq = 4 * total * psd->df_hz;
    return CHIRP_OK;
}

/* The mean of a distribution on [0, 1] is 1 less the mean of its cumulative. */
static void fill_intervals(chirp_tables *tables)
{
    enum { POINTS = 16 };
    const chirp_noise_table *noise = &tables->noise;
    for (int j = 0; j < CHIRP_INTERVALS; j++) {
        const double from = tables->nodes[j].f, width = tables->nodes[j + 1].f - from;
        const double below = chirp_noise_below(noise, from);
        const double whole = chirp_noise_below(noise, from + width) - below;
        double sum = 0;
        for (int i = 0; i < POINTS; i++)
            sum += chirp_noise_below(noise, from + width * (i + 0.5) / POINTS) - below;
        tables->intervals[j] =
            (chirp_interval){(float)from, (float)(from + width), (float)whole,
                             whole > 0 ? (float)(1 - sum / POINTS / whole) : 0.5f};
    }
}

static chirp_status fill_missing(chirp_tables *tables, const chirp_block *block, chirp_error *err)
{
    const size_t cells = block->length / CHIRP_CELL;
    tables->any_missing = 0;
    if (block->history_s > 0 && !(block->coverage && block->coverage[0] == 0))
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "a block with a short history must start uncovered");
    if (!block->coverage)
        return CHIRP_OK;
    CHIRP_TRY(
        chirp_reserve(&tables->missing, &tables->missing_room, cells + 1, sizeof(double), err));
    tables->missing[0] = 0;
    for (size_t i = 0; i < cells; i++)
        tables->missing[i + 1] = tables->missing[i] + (1 - chirp_clampf(block->coverage[i], 0, 1));
    tables->any_missing = tables->missing[cells] > 0;
    return CHIRP_OK;
}

chirp_status chirp_tables_fill(chirp_tables *tables, const chirp_block *block, chirp_error *err)
{
    if (!tables->noise.count || block->psd->df_hz != tables->noise.df_hz)
        CHIRP_TRY(set_spacing(tables, block->psd->df_hz, err));
    CHIRP_TRY(fill_density(tables, block->psd, err));
    fill_intervals(tables);
    return fill_missing(tables, block, err);
}

void chirp_tables_free(chirp_tables *tables)
{
    free(tables->density);
    free(tables->cumulative);
    free(tables->newtonian);
    free(tables->missing);
}
