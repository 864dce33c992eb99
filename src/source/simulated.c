/* A source whose strain is made as it is read. Each detector has one frame, of no file. */
#include "source/internal.h"

#include <string.h>

static chirp_status add_detector(chirp_source *source, const char *name, chirp_error *err)
{
    const chirp_simulation *sim = source->simulation;
    const int64_t end_s = sim->start_s + sim->duration_s;
    const chirp_channel channel = {.ifo = chirp_ifo_parse(name),
                                   .rate_hz = sim->sample_rate_hz,
                                   .span = {sim->start_s * CHIRP_SECOND, end_s * CHIRP_SECOND}};
    return chirp_source_add(source, &channel, "simulated strain", &(struct stat){0}, err);
}

chirp_status chirp_source_simulate(const chirp_simulation *simulation, chirp_source **out,
                                   chirp_error *err)
{
    CHIRP_TRY(chirp_source_create(&(chirp_source_options){0}, out, err));
    (*out)->simulation = simulation;
    chirp_status status = CHIRP_OK;
    for (int d = 0; d < simulation->detector_count && status == CHIRP_OK; d++)
        status = add_detector(*out, simulation->detectors[d].name, err);
    if (status != CHIRP_OK) {
        chirp_source_free(*out);
        *out = NULL;
    }
    return status;
}

chirp_status chirp_simulation_noise(const chirp_simulation *simulation, const char *detector,
                                    chirp_noise **out, chirp_error *err)
{
    const chirp_simulated_detector *own = simulation->detectors;
    while (strcmp(own->name, detector) != 0)
        own++;
    CHIRP_TRY(chirp_noise_create(&own->psd, simulation->sample_rate_hz, simulation->seed, detector,
                                 out, err));
    return chirp_noise_set_glitches(*out, &own->psd, simulation->glitch_rate_hz, err);
}

void chirp_simulation_free(chirp_simulation *simulation)
{
    for (int d = 0; d < simulation->detector_count; d++)
        chirp_psd_free(&simulation->detectors[d].psd);
}
