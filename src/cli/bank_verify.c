#include "cli/bank_verify.h"

#include "core/hd.h"
#include "core/text.h"

#include <math.h>
#include <stdlib.h>

/* The smallest space that holds the bank, with the bank's waveform: auto if its rows differ. */
static chirp_place_options own_space(const chirp_bank *bank, chirp_place_options space)
{
    const chirp_template *rows = chirp_bank_templates(bank);
    space.mass_min = INFINITY;
    space.mass_max = space.spin_max = space.ns_spin_max = 0;
    space.model = rows->model;
    space.order = rows->order;
    for (const chirp_template *row = rows; row < rows + chirp_bank_count(bank); row++) {
        const double masses[2] = {row->mass1, row->mass2}, spins[2] = {row->spin1z, row->spin2z};
        for (int i = 0; i < 2; i++) {
            space.mass_min = fmin(space.mass_min, masses[i]);
            space.mass_max = fmax(space.mass_max, masses[i]);
            space.spin_max = fmax(space.spin_max, fabs(spins[i]));
            if (masses[i] < space.ns_mass_max)
                space.ns_spin_max = fmax(space.ns_spin_max, fabs(spins[i]));
        }
        space.model = row->model == space.model ? space.model : CHIRP_MODEL_AUTO;
        space.order = CHIRP_MIN(space.order, row->order);
    }
    return space;
}

/* The bank's own space, but for what the settings name. */
static chirp_place_options signal_space(const chirp_config *config, const chirp_bank *bank)
{
    const chirp_place_options set = chirp_config_place_options(config);
    chirp_place_options space = own_space(bank, set);
    if (chirp_config_is_set(config, "bank.mass_min"))
        space.mass_min = set.mass_min;
    if (chirp_config_is_set(config, "bank.mass_max"))
        space.mass_max = set.mass_max;
    if (chirp_config_is_set(config, "bank.spin_max"))
        space.spin_max = set.spin_max;
    if (chirp_config_is_set(config, "bank.spin_max") ||
        chirp_config_is_set(config, "bank.ns_spin_max"))
        space.ns_spin_max = set.ns_spin_max;
    if (config->verify_model != CHIRP_CONFIG_FROM_BANK) {
        space.model = (chirp_model)config->verify_model;
        space.order = 0;
    }
    if (config->verify_order != CHIRP_CONFIG_FROM_BANK)
        space.order = config->verify_order;
    return space;
}

static void print_signals(const chirp_place_options *space, size_t count)
{
    printf("signals       %zu, %s", count, chirp_model_name(space->model));
    if (space->model != CHIRP_MODEL_IMRPHENOMD && space->order != 0)
        printf(" at %gPN", space->order / 2.0);
    printf(", %.4g to %.4g Msun, from %g Hz", space->mass_min, space->mass_max, space->f_low_hz);
    if (space->spin_max > 0)
        printf(", spins to %.3g (%.3g under %g Msun)", space->spin_max,
               fmin(space->ns_spin_max, space->spin_max), space->ns_mass_max);
    putchar('\n');
}

/* The fits are sorted. */
static void print_coverage(const chirp_fit *fits, size_t count, double min_match)
{
    static const double percents[] = {0.1, 1, 5, 10, 50, 90};
    size_t missed = 0;
    while (missed < count && fits[missed].fitting_factor < min_match)
        missed++;
    printf("covered       %.2f%% have a fitting factor of %g or more (%zu do not)\n",
           100 * (double)(count - missed) / (double)count, min_match, missed);
    printf("percentiles  ");
    for (size_t i = 0; i < CHIRP_COUNT(percents); i++)
        printf(" %g%%: %.4f", percents[i],
               fits[(size_t)(percents[i] / 100 * (double)count)].fitting_factor);
    putchar('\n');
}

static void print_worst(const chirp_fit *fits, size_t count, double min_match)
{
    static const char *const spins[] = {", effective spin below 0", "", ", effective spin above 0"};
    const chirp_template *s = &fits->signal;
    printf("worst signal  %.4f at %.4f + %.4f Msun, spins %.3f and %.3f\n", fits->fitting_factor,
           s->mass1, s->mass2, s->spin1z, s->spin2z);
    const chirp_fit_region r = chirp_fits_worst_region(fits, count, min_match);
    printf("worst region  chirp mass %g to %g Msun, mass ratio %g to %g%s: mean %.4f, %zu of %zu "
           "under %g\n",
           r.chirp_mass[0], r.chirp_mass[1], r.mass_ratio[0], r.mass_ratio[1],
           spins[r.spin_sign + 1], r.mean, r.missed, r.count, min_match);
}

static chirp_status save_fits(const chirp_fit *fits, size_t count, const char *path,
                              chirp_error *err)
{
    chirp_text text;
    CHIRP_TRY(chirp_text_begin(&text, err));
    fputs("# chirpd fitting factors, format 1\n"
          "mass1 mass2 spin1z spin2z fitting_factor template_id\n",
          text.to);
    for (const chirp_fit *fit = fits; fit < fits + count; fit++)
        fprintf(text.to, "%.12g %.12g %.12g %.12g %.6f %zu\n", fit->signal.mass1, fit->signal.mass2,
                fit->signal.spin1z, fit->signal.spin2z, fit->fitting_factor, fit->template_id);
    return chirp_text_save(&text, path, err);
}

static chirp_status report(const cli_args *args, const chirp_bank *bank, const chirp_psd *psd,
                           chirp_fit *fits, chirp_error *err)
{
    const size_t count = (size_t)args->config.verify_signals;
    const chirp_place_options space = signal_space(&args->config, bank);
    CHIRP_TRY(chirp_bank_check_band(bank, space.f_low_hz, err));
    CHIRP_TRY(chirp_verify(&space, psd, bank, fits, count, err));
    chirp_fits_sort(fits, count);
    printf("templates     %zu\n", chirp_bank_count(bank));
    print_signals(&space, count);
    print_coverage(fits, count, space.min_match);
    print_worst(fits, count, space.min_match);
    return args->output ? save_fits(fits, count, args->output, err) : CHIRP_OK;
}

chirp_status cli_verify_bank(const cli_args *args, const char *path, const chirp_psd *psd,
                             chirp_error *err)
{
    const chirp_bank_override waveform = chirp_config_bank_override(&args->config);
    chirp_bank *bank;
    CHIRP_TRY(chirp_bank_load(path, &waveform, &bank, err));
    chirp_fit *fits = malloc((size_t)args->config.verify_signals * sizeof *fits);
    const chirp_status status =
        fits ? report(args, bank, psd, fits, err) : chirp_fail_memory(err, "the signals");
    free(fits);
    chirp_bank_free(bank);
    return status;
}
