#include "cli/strain.h"

#include "chirp/log.h"
#include "config/keys.h"

#include <string.h>

static chirp_status open_files(const chirp_config *config, char *const *inputs, int count,
                               cli_reading reading, cli_strain *out, chirp_error *err)
{
    chirp_segment range = {0};
    if (reading == CLI_READ_RANGE)
        range = (chirp_segment){
            chirp_gps_from_seconds(config->search_from_s),
            config->search_to_s > 0 ? chirp_gps_from_seconds(config->search_to_s) : INT64_MAX};
    chirp_source_options options = chirp_config_source_options(config);
    options.follow = reading == CLI_READ_FOLLOW;
    options.range = options.follow ? NULL : &range;
    return chirp_source_open(&options, (const char *const *)inputs, count, &out->source, err);
}

static chirp_status open_simulation(const chirp_config *config, cli_strain *out, chirp_error *err)
{
    CHIRP_TRY(
        chirp_config_simulation(config, config->engine.sample_rate_hz, &out->simulation, err));
    return chirp_source_simulate(&out->simulation, &out->source, err);
}

static bool has_detector(const chirp_source *source, const char *name)
{
    for (int d = 0; d < chirp_source_detector_count(source); d++)
        if (strcmp(chirp_source_detector_name(source, d), name) == 0)
            return true;
    return false;
}

/* It is no error, since one file of settings may serve any part of a network. */
static void warn_of_absent_detectors(const chirp_config *config, const chirp_source *source)
{
    for (const chirp_key *key = chirp_keys; key->name; key++) {
        const chirp_detector_texts *texts = chirp_key_detector_texts(key, config);
        for (int i = 0; texts && i < texts->count; i++) {
            const char *name = texts->items[i].detector;
            if (texts->items[i].text && !has_detector(source, name))
                chirp_log_warn("%.*s.%s is not used: there is no strain of %s",
                               (int)strcspn(key->name, "."), key->name, name, name);
        }
    }
}

chirp_status cli_strain_open(const chirp_config *config, char *const *inputs, int count,
                             cli_reading reading, cli_strain *out, chirp_error *err)
{
    CHIRP_TRY(count > 0 ? open_files(config, inputs, count, reading, out, err)
                        : open_simulation(config, out, err));
    warn_of_absent_detectors(config, out->source);
    for (int d = 0; d < chirp_source_detector_count(out->source); d++) {
        const char *name = chirp_source_detector_name(out->source, d);
        CHIRP_TRY(chirp_config_psd(config, name, config->engine.sample_rate_hz / 2.0, &out->psds[d],
                                   err));
        CHIRP_TRY(chirp_config_quality(config, name, &out->qualities[d], err));
    }
    return chirp_config_injections(config, &out->injections, err);
}

void cli_strain_free(cli_strain *strain)
{
    chirp_injections_free(&strain->injections);
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++) {
        chirp_psd_free(&strain->psds[d]);
        chirp_quality_free(&strain->qualities[d]);
    }
    chirp_source_free(strain->source);
    chirp_simulation_free(&strain->simulation);
}

chirp_search_options cli_search_options(const chirp_config *config, const cli_strain *strain)
{
    const bool follow = chirp_source_follows(strain->source);
    chirp_search_options options = {
        .source = strain->source,
        .injections = config->injections_file ? &strain->injections : NULL,
        .qualities = strain->qualities,
        .drift_window_s = config->drift_window_s,
        .gate_threshold = config->gate_threshold,
        .place = chirp_config_place_options(config),
        .engine = config->engine,
        .stride_s = follow ? config->serve_stride_s : config->search_stride_s,
        .from = chirp_gps_from_seconds(config->search_from_s),
        .to = chirp_gps_from_seconds(config->search_to_s),
        .coinc_pad_s = config->coinc_pad_s,
        .coinc_cluster_window_s = config->coinc_cluster_window_s,
        .statistic = config->statistic,
        .followup_far_hz = config->followup_far_hz,
        .coinc_far_hz = config->coinc_far_hz,
        .trigger_threshold = config->trigger_threshold,
        .retention_s = config->retention_days * CHIRP_DAY_S,
    };
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
        options.psds[d] = strain->psds[d].count > 0 ? &strain->psds[d] : NULL;
    return options;
}
