#include "place/lattice.h"

#include "core/array.h"
#include "place/linear.h"
#include "place/steer.h"

#include <math.h>

enum { TRIALS = 24 };

/* A tile with less rms thickness than this takes a single hexagonal layer. */
static const double sheet_thickness = 0.25;
/* Lattices with spin are scaled by these, which give the smallest banks once holes are filled. */
static const double sheet_scale = 0.975, cubic_scale = 1.03;

/* How far along an axis the true match stays above the minimum, over most of the tile. */
static double measure_radius(const place_chart *chart, place_tile tile, int axis)
{
    const double allowed = 1 - tile.options->min_match;
    double radii[TRIALS];
    int count = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        place_sample from = {.point = place_tile_draw(&tile, trial)};
        from.point.at[PLACE_SPLIT] = 0;
        if (!place_chart_complete(chart, &from))
            continue;
        place_sample to = from;
        place_position target = from.position;
        target.x[axis] -= copysign(1, target.x[axis]);
        if (!place_steer(chart, &to, &target) ||
            place_distance_squared(&to.position, &target) > 0.2)
            continue;
        const double mismatch = 1 - place_sketch_match(chart->grid, &from.sketch, &to.sketch, 0);
        const double squared = place_distance_squared(&from.position, &to.position);
        radii[count++] = sqrt(squared * allowed / fmax(mismatch, allowed / 16));
    }
    if (count < 3)
        return NAN;
    chirp_sort_doubles(radii, count);
    return radii[count / 7];
}

place_lattice place_lattice_fit(place_chart *chart, place_tile tile)
{
    const bool spins = place_has_spins(tile.options);
    double radius[PLACE_AXES];
    for (int j = 0; j < PLACE_AXES; j++) {
        radius[j] = j < 2 || spins ? measure_radius(chart, tile, j) : NAN;
        if (isnan(radius[j]))
            radius[j] = j > 0 ? radius[j - 1] : 1;
    }
    for (int j = 0; j < PLACE_AXES; j++)
        chart->radius[j] = radius[j];
    if (!spins) {
        place_lattice lattice = {.step = {sqrt(3), 3, 0}};
        place_strip_init(&lattice.strip, chart, &tile.parts[0]);
        return lattice;
    }
    const double thickness = chart->thickness / radius[2];
    if (thickness < sheet_thickness) {
        /* An even spread of heights reaches sqrt(3) times its rms. */
        const double reach = sheet_scale * sqrt(1 - 3 * thickness * thickness);
        return (place_lattice){.step = {sqrt(3) * reach, 3 * reach, 0}};
    }
    const double side = cubic_scale * 4 / sqrt(5); /* of the cube, which stands on an edge */
    return (place_lattice){.step = {side, side * sqrt(2), side / sqrt(2)}};
}

double place_lattice_sites(const place_lattice *lattice, const place_chart *chart)
{
    const double *step = lattice->step, *radius = chart->radius;
    const double layers = step[2] > 0 ? 1 + sqrt(12) * chart->thickness / radius[2] / step[2] : 1;
    return 2 * layers * chart->area / (radius[0] * radius[1] * step[0] * step[1]);
}

/* The nearest site in each of a layer's two rectangular lattices. */
static void layer_sites(const place_lattice *lattice, int layer, const place_position *position,
                        place_position sites[2])
{
    const double *x = position->x, *step = lattice->step;
    const double height = step[2] > 0 ? place_nearest_multiple(x[2], 2 * step[2], 0.5 * layer) : 0;
    for (int row = 0; row < 2; row++)
        sites[row] = (place_position){{place_nearest_multiple(x[0], step[0], 0.5 * (row ^ layer)),
                                       place_nearest_multiple(x[1], step[1], 0.5 * row), height}};
}

place_position place_lattice_nearest(const place_lattice *lattice, const place_position *position)
{
    place_position sites[4];
    if (lattice->strip.rows > 0)
        place_strip_sites(&lattice->strip, position, sites);
    else
        layer_sites(lattice, 0, position, sites);
    const int count = lattice->step[2] > 0 ? 4 : 2;
    if (count > 2)
        layer_sites(lattice, 1, position, sites + 2);
    int best = 0;
    for (int i = 1; i < count; i++)
        if (place_distance_squared(&sites[i], position) <
            place_distance_squared(&sites[best], position))
            best = i;
    return sites[best];
}
