#include "cli/signals.h"

#include "chirp/config.h"
#include "config/value.h"
#include "core/hd.h"
#include "core/text.h"
#include "sink/folder.h"

#include <math.h>
#include <unistd.h>

double cli_network_snr(const chirp_simulation *noise, double f_low_hz,
                       const chirp_injection *signal)
{
    double snr = 0;
    for (int d = 0; d < noise->detector_count; d++) {
        const chirp_simulated_detector *each = &noise->detectors[d];
        snr = hypot(snr, chirp_injection_snr(signal, chirp_detector_find(each->name), &each->psd,
                                             f_low_hz));
    }
    return snr;
}

chirp_status cli_place_signal(const chirp_simulation *noise, double f_low_hz, double snr,
                              chirp_injection *signal, chirp_error *err)
{
    const double longitude_rad = 4.5, latitude_rad = 0.8;
    for (int d = 0; d < noise->detector_count; d++) {
        const chirp_detector *site;
        CHIRP_TRY(chirp_detector_require(noise->detectors[d].name, &site, err));
    }
    signal->distance_mpc = 1;
    signal->ra_rad = fmod(chirp_sidereal_time_rad(signal->gps_s) + longitude_rad, 2 * CHIRP_PI);
    signal->dec_rad = latitude_rad;
    CHIRP_TRY(chirp_injection_resolve(signal, err));
    signal->distance_mpc = cli_network_snr(noise, f_low_hz, signal) / snr;
    if (signal->distance_mpc == 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "it ends at %.3g Hz, below filter.f_low",
                          chirp_template_f_end_hz(&signal->binary));
    return CHIRP_OK;
}

void cli_print_signal_header(FILE *to)
{
    fputs("tc mass1 mass2 spin1z spin2z distance inclination coa_phase ra dec polarization f_lower "
          "approximant phase_order",
          to);
}

void cli_print_signal(const chirp_injection *signal, FILE *to)
{
    const chirp_template *b = &signal->binary;
    fprintf(to, "%.6f %s %s %.9g %.9g %.9g %.9g %.9g %.9g %.9g %.9g %.9g %s %d", signal->gps_s,
            chirp_value_format(b->mass1).text, chirp_value_format(b->mass2).text, b->spin1z,
            b->spin2z, signal->distance_mpc, signal->inclination_rad, signal->coa_phase_rad,
            signal->ra_rad, signal->dec_rad, signal->polarization_rad, b->f_lower_hz,
            chirp_model_approximant(b->model), b->order);
}

chirp_status cli_save_signals(const chirp_injections *signals, const char *path, chirp_error *err)
{
    chirp_text text;
    CHIRP_TRY(chirp_text_begin(&text, err));
    fputs("# chirpd injections, format 1\n", text.to);
    cli_print_signal_header(text.to);
    fputs(" volume\n", text.to);
    for (size_t i = 0; i < signals->count; i++) {
        cli_print_signal(&signals->items[i], text.to);
        fprintf(text.to, " %.9g\n", signals->items[i].volume_mpc3);
    }
    return chirp_text_save(&text, path, err);
}

static chirp_status load_run_signals(const char *folder, const char *file, chirp_config *run,
                                     chirp_injections *out, chirp_error *err)
{
    chirp_path settings, kept;
    CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_SETTINGS, &settings, err));
    CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_INJECTED, &kept, err));
    CHIRP_TRY(chirp_config_read(run, settings.text, err));
    if (!file && run->injections_file && access(kept.text, F_OK) == 0)
        file = kept.text;
    if (file)
        CHIRP_TRY(chirp_config_set(run, "injections.file", file, err));
    return chirp_config_injections(run, out, err);
}

chirp_status cli_run_signals(const char *folder, const char *file, chirp_injections *out,
                             chirp_error *err)
{
    chirp_config run = {0};
    *out = (chirp_injections){0};
    chirp_status status = chirp_config_init(&run, err);
    if (status == CHIRP_OK)
        status = load_run_signals(folder, file, &run, out, err);
    chirp_config_free(&run);
    return status;
}

chirp_status cli_keep_run_signals(const char *folder, const chirp_injections *signals,
                                  chirp_error *err)
{
    chirp_path kept;
    CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_INJECTED, &kept, err));
    if (signals->count == 0 || access(kept.text, F_OK) == 0)
        return CHIRP_OK;
    return cli_save_signals(signals, kept.text, err);
}
