/* The options and inputs that the settings give each layer. */
#include "config/keys.h"

#include "core/hd.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

chirp_bank_override chirp_config_bank_override(const chirp_config *config)
{
    const bool has_model = config->model != CHIRP_CONFIG_FROM_BANK;
    return (chirp_bank_override){
        .has_model = has_model,
        .model = has_model ? (chirp_model)config->model : CHIRP_MODEL_AUTO,
        .order = config->order != CHIRP_CONFIG_FROM_BANK ? config->order : 0,
    };
}

chirp_place_options chirp_config_place_options(const chirp_config *config)
{
    const chirp_bank_override waveform = chirp_config_bank_override(config);
    const int highest = waveform.model == CHIRP_MODEL_TAYLORT3 ? CHIRP_ORDER_2PN : CHIRP_ORDER_35PN;
    chirp_place_options options = config->place;
    options.model = waveform.model;
    options.order = waveform.order != 0 ? waveform.order : highest;
    options.f_low_hz = config->engine.f_low_hz;
    options.f_high_hz = config->engine.sample_rate_hz / 2.0;
    return options;
}

static chirp_channel_choice *choice_for(chirp_source_options *options, const char *detector)
{
    chirp_channel_choice *choice = options->choices, *end = choice + options->choice_count;
    while (choice < end && strcmp(choice->detector, detector) != 0)
        choice++;
    if (choice == options->choices + CHIRP_MAX_DETECTORS)
        return NULL;
    options->choice_count += choice == end;
    memcpy(choice->detector, detector, sizeof choice->detector);
    return choice;
}

static void add_choices(const chirp_config *config, const chirp_detector_texts *named,
                        chirp_source_options *options)
{
    for (int i = 0; i < named->count; i++) {
        const char *detector = named->items[i].detector;
        const char *mask = chirp_detector_text(&config->state_masks, detector);
        chirp_channel_choice *choice = choice_for(options, detector);
        if (!choice)
            continue;
        choice->strain = chirp_detector_text(&config->channels, detector);
        choice->state = chirp_detector_text(&config->state_channels, detector);
        choice->mask = mask ? (uint32_t)strtod(mask, NULL) : 0;
    }
}

chirp_source_options chirp_config_source_options(const chirp_config *config)
{
    chirp_source_options options = {.timeout_s = config->serve_timeout_s};
    add_choices(config, &config->channels, &options);
    add_choices(config, &config->state_channels, &options);
    add_choices(config, &config->state_masks, &options);
    return options;
}

const char *chirp_config_spectrum_file(const chirp_config *config, const char *detector,
                                       bool *is_asd)
{
    const char *psd = detector ? chirp_detector_text(&config->psd_files, detector) : NULL;
    const char *asd = detector ? chirp_detector_text(&config->asd_files, detector) : NULL;
    if (!psd && !asd) {
        psd = config->psd_file;
        asd = config->asd_file;
    }
    *is_asd = asd != NULL;
    return asd ? asd : psd;
}

chirp_status chirp_config_psd(const chirp_config *config, const char *detector, double f_high_hz,
                              chirp_psd *out, chirp_error *err)
{
    bool is_asd;
    const char *path = chirp_config_spectrum_file(config, detector, &is_asd);
    *out = (chirp_psd){0};
    return path ? chirp_psd_read(path, is_asd ? CHIRP_PSD_AMPLITUDE : CHIRP_PSD_POWER,
                                 config->engine.f_low_hz, f_high_hz, out, err)
                : CHIRP_OK;
}

chirp_status chirp_config_psd_or_design(const chirp_config *config, const char *detector,
                                        double f_high_hz, chirp_psd *out, chirp_error *err)
{
    CHIRP_TRY(chirp_config_psd(config, detector, f_high_hz, out, err));
    return out->count > 0 ? CHIRP_OK : chirp_psd_design(f_high_hz, out, err);
}

chirp_status chirp_config_quality(const chirp_config *config, const char *detector,
                                  chirp_quality *out, chirp_error *err)
{
    const char *own_segments = chirp_detector_text(&config->segments_files, detector);
    const struct {
        const char *path;
        chirp_list_kind kind;
    } lists[] = {{own_segments ? own_segments : config->segments_file, CHIRP_LIST_SEGMENTS},
                 {config->veto_file, CHIRP_LIST_VETOES},
                 {chirp_detector_text(&config->veto_files, detector), CHIRP_LIST_VETOES},
                 {config->gate_file, CHIRP_LIST_GATES},
                 {chirp_detector_text(&config->gate_files, detector), CHIRP_LIST_GATES}};
    *out = (chirp_quality){0};
    for (size_t i = 0; i < CHIRP_COUNT(lists); i++)
        if (lists[i].path)
            CHIRP_TRY(chirp_quality_read(lists[i].path, lists[i].kind, detector, out, err));
    return CHIRP_OK;
}

chirp_template chirp_config_signal_defaults(const chirp_config *config)
{
    const double usual_f_lower_hz = 20;
    const chirp_bank_override waveform = chirp_config_bank_override(config);
    return (chirp_template){.model = waveform.model,
                            .order = waveform.order,
                            .f_lower_hz = fmin(usual_f_lower_hz, config->engine.f_low_hz)};
}

chirp_status chirp_config_injections(const chirp_config *config, chirp_injections *out,
                                     chirp_error *err)
{
    const chirp_template defaults = chirp_config_signal_defaults(config);
    *out = (chirp_injections){0};
    return config->injections_file
               ? chirp_injections_load(config->injections_file, &defaults, out, err)
               : CHIRP_OK;
}
