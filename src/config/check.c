/* Settings that contradict each other. */
#include "config/keys.h"

#include "core/file.h"
#include "core/hd.h"

static chirp_status check_spectra(const chirp_config *config, chirp_error *err)
{
    const char *twice = config->psd_file && config->asd_file ? "file" : NULL;
    for (int i = 0; i < config->psd_files.count; i++) {
        const char *detector = config->psd_files.items[i].detector;
        if (config->psd_files.items[i].text && chirp_detector_text(&config->asd_files, detector))
            twice = detector;
    }
    if (twice)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "psd.%s and asd.%s are both set; keep one", twice,
                          twice);
    return CHIRP_OK;
}

/* These are read once for each detector, and a pipe would be empty for all but the first. */
static chirp_status check_shared_files(const chirp_config *config, chirp_error *err)
{
    const char *const paths[] = {config->psd_file, config->asd_file, config->gate_file,
                                 config->veto_file, config->segments_file};
    for (size_t i = 0; i < CHIRP_COUNT(paths); i++)
        CHIRP_TRY(chirp_path_refuse_pipe(paths[i], "only one detector could read", err));
    return CHIRP_OK;
}

chirp_status chirp_config_check(const chirp_config *config, chirp_error *err)
{
    if (config->place.mass_min > config->place.mass_max)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "bank.mass_min (%g) is above bank.mass_max (%g)",
                          config->place.mass_min, config->place.mass_max);
    if (config->engine.f_low_hz >= config->engine.sample_rate_hz / 4.0)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "filter.f_low (%g) must be under a quarter of filter.sample_rate (%d)",
                          config->engine.f_low_hz, config->engine.sample_rate_hz);
    if (config->engine.chisq_bins == 1)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "filter.chisq_bins must be 2 or more, or 0 for no test, not 1");
    if (config->model == CHIRP_MODEL_TAYLORT3 && config->order == CHIRP_ORDER_35PN)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "waveform.order must be 2 for taylort3, not 3.5");
    if (config->search_to_s > 0 && config->search_to_s <= config->search_from_s)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "search.to (GPS %.15g) must be after search.from (GPS %.15g)",
                          config->search_to_s, config->search_from_s);
    if (!config->device)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "filter.device must be auto, cpu or a list of GPUs");
    CHIRP_TRY(chirp_config_early_cuts(config, &(chirp_early_cuts){0}, err));
    CHIRP_TRY(check_shared_files(config, err));
    return check_spectra(config, err);
}
