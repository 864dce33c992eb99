/* The simulation that the settings describe. */
#include "chirp/config.h"

#include <ctype.h>
#include <string.h>

static chirp_status read_detectors(const char *list, chirp_simulation *sim, chirp_error *err)
{
    for (const char *at = list;; at += 3) {
        if (strcspn(at, ",") != 2 || !isalpha((unsigned char)at[0]) ||
            !isdigit((unsigned char)at[1]) || sim->detector_count == CHIRP_MAX_DETECTORS)
            return chirp_fail(err, CHIRP_ERR_CONFIG,
                              "--detectors must be up to %d names, as in H1,L1,V1, not '%s'",
                              CHIRP_MAX_DETECTORS, list);
        const chirp_simulated_detector next = {
            .name = {(char)toupper((unsigned char)at[0]), at[1]}};
        if (strcasestr(at + 2, next.name))
            return chirp_fail(err, CHIRP_ERR_CONFIG, "--detectors names %s twice", next.name);
        sim->detectors[sim->detector_count++] = next;
        if (!at[2])
            return CHIRP_OK;
    }
}

chirp_status chirp_config_simulation(const chirp_config *config, int sample_rate_hz,
                                     chirp_simulation *out, chirp_error *err)
{
    *out = (chirp_simulation){.start_s = config->simulate_start_s,
                              .duration_s = config->simulate_duration_s,
                              .sample_rate_hz = sample_rate_hz,
                              .seed = config->simulate_seed,
                              .glitch_rate_hz = config->simulate_glitch_rate_hz};
    if (out->duration_s == 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "--duration must be at least 1 s");
    CHIRP_TRY(
        read_detectors(config->simulate_detectors ? config->simulate_detectors : "", out, err));
    for (int d = 0; d < out->detector_count; d++) {
        chirp_simulated_detector *each = &out->detectors[d];
        CHIRP_TRY(
            chirp_config_psd_or_design(config, each->name, sample_rate_hz / 2.0, &each->psd, err));
    }
    return CHIRP_OK;
}
