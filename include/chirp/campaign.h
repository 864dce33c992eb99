/* Injection campaigns: a population, which of it a search found, and the volume that it sees. */
#ifndef CHIRP_CAMPAIGN_H
#define CHIRP_CAMPAIGN_H

#include "chirp/error.h"
#include "chirp/place.h"
#include "chirp/sim.h"
#include "chirp/source.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Binaries spread evenly through flat space, with any orientation. Each mass is uniform in its
 * logarithm, and each aligned spin is uniform. */
typedef struct {
    const chirp_simulation *network; /* the time to fill, the seed, and the detectors' noise */
    chirp_place_options space;       /* the limits on masses and spins, and f_low_hz */
    chirp_template waveform;         /* the model, order and low cut-off */
    double spacing_s;                /* between mergers, on average */
    double snr_min;                  /* fainter sources are left out, and so count as missed */
} chirp_population;

#define CHIRP_POPULATION_JITTER                                                                    \
    0.25 /* the share of the spacing over which a merger's time varies */

/* The caller frees *out, even on failure. */
chirp_status chirp_population_draw(const chirp_population *population, chirp_injections *out,
                                   chirp_error *err);

typedef struct {
    chirp_injection injection;
    size_t row;               /* in its file, from 0 */
    double far_hz;            /* of its best candidate; INFINITY if it has none with a known rate */
    double stat, network_snr; /* of that candidate */
} chirp_outcome;

typedef struct {
    chirp_outcome *outcomes; /* of the injections that merge in analysed time, in order of time */
    size_t count;
    double analysed_s; /* in any detector */
    double background_s;
} chirp_campaign;

#define CHIRP_CAMPAIGN_WINDOW_S 0.25 /* the usual window_s */

/* Matches each injection to the candidates within window_s of it, in the output folder of a search
 * that was given them. The caller frees *out, even on failure. */
chirp_status chirp_campaign_load(const char *folder, const chirp_injections *injections,
                                 double window_s, chirp_campaign *out, chirp_error *err);
void chirp_campaign_free(chirp_campaign *campaign);

/* Errors are one standard deviation, from the finite number of injections. All but `found` are NaN
 * unless every injection has its volume. */
typedef struct {
    size_t found;
    double volume_mpc3, volume_error_mpc3;
    double distance_mpc, distance_error_mpc; /* the radius of a sphere of that volume */
} chirp_sensitivity;

chirp_sensitivity chirp_campaign_sensitivity(const chirp_campaign *campaign, double far_hz);

#ifdef __cplusplus
}
#endif
#endif
