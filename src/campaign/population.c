/* Sources spread evenly through space are nearly all too faint to matter. So those that could be
 * found are drawn more often, and each carries the volume that it stands for. */
#include "chirp/campaign.h"
#include "core/hd.h"
#include "place/space.h"
#include "sim/signal.h"
#include "sim/snr.h"

#include <math.h>
#include <stdlib.h>

enum { TIME, MASS1, MASS2, SPIN1, SPIN2, DISTANCE, DRAWS };
enum { RA, DEC, INCLINATION, POLARIZATION, PHASE, CHOICE, ANGLE_DRAWS };
enum { ORIENTATIONS = 32 }; /* tried for each source; each has its own random stream after 0 */

typedef struct {
    const chirp_population *population;
    const chirp_detector *sites[CHIRP_MAX_DETECTORS];
    chirp_snr_table tables[CHIRP_MAX_DETECTORS];
} drawer;

static void draw_body(const chirp_place_options *space, double mass_draw, double spin_draw,
                      double *mass, double *spin)
{
    *mass = space->mass_min * pow(space->mass_max / space->mass_min, mass_draw);
    const double most = place_spin_limit(space, *mass);
    *spin = most > 0 ? most * (2 * spin_draw - 1) : 0;
}

typedef struct {
    double ra_rad, dec_rad, cos_inclination, polarization_rad, coa_phase_rad;
} orientation;

static orientation orient(const double draws[ANGLE_DRAWS])
{
    return (orientation){.ra_rad = 2 * CHIRP_PI * draws[RA],
                         .dec_rad = asin(2 * draws[DEC] - 1),
                         .cos_inclination = 2 * draws[INCLINATION] - 1,
                         .polarization_rad = CHIRP_PI * draws[POLARIZATION],
                         .coa_phase_rad = 2 * CHIRP_PI * draws[PHASE]};
}

static double reach_mpc(const drawer *d, const double *horizons_mpc, double sidereal_time_rad,
                        const orientation *o)
{
    double square = 0;
    for (int i = 0; i < d->population->network->detector_count; i++) {
        const chirp_response response = chirp_detector_response(
            d->sites[i], sidereal_time_rad, o->ra_rad, o->dec_rad, o->polarization_rad);
        square +=
            horizons_mpc[i] * horizons_mpc[i] * chirp_signal_power(response, o->cos_inclination);
    }
    return sqrt(square);
}

/* Picks among random orientations in proportion to the volume out to which each reaches the least
 * SNR. Gives the pick's reach, and sets *cube to the mean of the reaches cubed. */
static double pick_orientation(const drawer *d, size_t index, chirp_injection *source, double *cube)
{
    const chirp_population *p = d->population;
    const double sidereal_time_rad = chirp_sidereal_time_rad(source->gps_s);
    double horizons_mpc[CHIRP_MAX_DETECTORS] = {0}, sum = 0, picked_mpc = 0;
    for (int i = 0; i < p->network->detector_count; i++)
        horizons_mpc[i] = chirp_snr_table_face_on(&d->tables[i], &source->binary) / p->snr_min;
    orientation picked = {0};
    for (uint64_t stream = 1; stream <= ORIENTATIONS; stream++) {
        double draws[ANGLE_DRAWS];
        chirp_uniform_fill(p->network->seed, stream, index, ANGLE_DRAWS, draws);
        const orientation trial = orient(draws);
        const double mpc = reach_mpc(d, horizons_mpc, sidereal_time_rad, &trial);
        sum += mpc * mpc * mpc;
        if (draws[CHOICE] * sum < mpc * mpc * mpc) {
            picked = trial;
            picked_mpc = mpc;
        }
    }
    source->ra_rad = picked.ra_rad;
    source->dec_rad = picked.dec_rad;
    source->inclination_rad = acos(picked.cos_inclination);
    source->polarization_rad = picked.polarization_rad;
    source->coa_phase_rad = picked.coa_phase_rad;
    *cube = sum / ORIENTATIONS;
    return picked_mpc;
}

static chirp_status draw_source(const drawer *d, size_t index, chirp_injection *out,
                                chirp_error *err)
{
    const chirp_population *p = d->population;
    double draws[DRAWS], cube;
    chirp_uniform_fill(p->network->seed, 0, index, DRAWS, draws);
    const double slot = (double)index + 0.5 + CHIRP_POPULATION_JITTER * (draws[TIME] - 0.5);
    *out = (chirp_injection){.binary = p->waveform,
                             .gps_s = (double)p->network->start_s + slot * p->spacing_s,
                             .distance_mpc = 1};
    chirp_template *b = &out->binary;
    draw_body(&p->space, fmax(draws[MASS1], draws[MASS2]), draws[SPIN1], &b->mass1, &b->spin1z);
    draw_body(&p->space, fmin(draws[MASS1], draws[MASS2]), draws[SPIN2], &b->mass2, &b->spin2z);
    if (chirp_injection_resolve(out, err) != CHIRP_OK)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "a binary of %.4g and %.4g Msun: %s", b->mass1,
                          b->mass2, err->message);
    const double most_mpc = pick_orientation(d, index, out, &cube);
    if (most_mpc == 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "a binary of %.4g and %.4g Msun ends below filter.f_low; lower "
                          "bank.mass_max",
                          b->mass1, b->mass2);
    /* The share x of the reach has the density 2 x, where space gives it 4 pi x^2. */
    const double share = sqrt(draws[DISTANCE]);
    out->distance_mpc = share * most_mpc;
    out->volume_mpc3 = 2 * CHIRP_PI * share * cube;
    return CHIRP_OK;
}

static chirp_status draw_all(const drawer *d, chirp_injections *out, chirp_error *err)
{
    size_t first_bad = out->count;
#pragma omp parallel for schedule(static, 16) reduction(min : first_bad)
    for (size_t i = 0; i < out->count; i++) {
        chirp_error ignored;
        if (i < first_bad && draw_source(d, i, &out->items[i], &ignored) != CHIRP_OK)
            first_bad = i;
    }
    return first_bad < out->count ? draw_source(d, first_bad, &out->items[first_bad], err)
                                  : CHIRP_OK;
}

static chirp_status prepare(drawer *d, chirp_error *err)
{
    const chirp_population *p = d->population;
    const double f_low_hz = fmax(p->space.f_low_hz, p->waveform.f_lower_hz);
    for (int i = 0; i < p->network->detector_count; i++) {
        const chirp_simulated_detector *each = &p->network->detectors[i];
        CHIRP_TRY(chirp_detector_require(each->name, &d->sites[i], err));
        CHIRP_TRY(chirp_snr_table_create(&each->psd, f_low_hz, &d->tables[i], err));
    }
    return CHIRP_OK;
}

chirp_status chirp_population_draw(const chirp_population *population, chirp_injections *out,
                                   chirp_error *err)
{
    const chirp_simulation *network = population->network;
    const double count = floor((double)network->duration_s / population->spacing_s);
    drawer d = {.population = population};
    *out = (chirp_injections){0};
    if (!(count >= 1 && count <= CHIRP_MAX_INJECTIONS))
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "the duration and spacing give %.0f signals, not from 1 to %d", count,
                          CHIRP_MAX_INJECTIONS);
    out->items = calloc((size_t)count, sizeof *out->items);
    if (!out->items)
        return chirp_fail_memory(err, "the injections");
    out->count = (size_t)count;
    chirp_status status = prepare(&d, err);
    if (status == CHIRP_OK)
        status = draw_all(&d, out, err);
    for (int i = 0; i < network->detector_count; i++)
        chirp_snr_table_free(&d.tables[i]);
    return status;
}
