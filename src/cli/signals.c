#include "cli/signals.h"

#include "chirp/config.h"
#include "config/value.h"
#include "sink/folder.h"

#include <stdlib.h>
#include <unistd.h>

static const char KEPT_NAME[] = "injected.txt"; /* in an output folder */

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
    char *text = NULL;
    size_t size;
    FILE *to = open_memstream(&text, &size);
    if (!to)
        return chirp_fail_memory(err, path);
    fputs("# chirpd injections, format 1\n", to);
    cli_print_signal_header(to);
    fputs(" volume\n", to);
    for (size_t i = 0; i < signals->count; i++) {
        cli_print_signal(&signals->items[i], to);
        fprintf(to, " %.9g\n", signals->items[i].volume_mpc3);
    }
    const chirp_status status =
        fclose(to) == 0 ? chirp_file_write(path, text, size, err) : chirp_fail_memory(err, path);
    free(text);
    return status;
}

static chirp_status load_run_signals(const char *folder, const char *file, chirp_config *run,
                                     chirp_injections *out, chirp_error *err)
{
    chirp_path settings, kept;
    CHIRP_TRY(chirp_path_join(folder, chirp_output_name(CHIRP_OUTPUT_SETTINGS), &settings, err));
    CHIRP_TRY(chirp_path_join(folder, KEPT_NAME, &kept, err));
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
    CHIRP_TRY(chirp_path_join(folder, KEPT_NAME, &kept, err));
    if (signals->count == 0 || access(kept.text, F_OK) == 0)
        return CHIRP_OK;
    return cli_save_signals(signals, kept.text, err);
}
