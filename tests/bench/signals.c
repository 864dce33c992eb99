/* Waveforms, noise and injections. */
#include "time_calls.h"

#include <math.h>
#include <stdlib.h>

chirp_template *make_templates(size_t count, double mass_min, double mass_max)
{
    chirp_template *templates = allocate(count, sizeof *templates);
    for (size_t i = 0; i < count; i++) {
        double draws[4];
        chirp_uniform_fill(1, 0, i, 4, draws);
        templates[i] = (chirp_template){.mass1 = mass_min * pow(mass_max / mass_min, draws[0]),
                                        .mass2 = mass_min * pow(mass_max / mass_min, draws[1]),
                                        .spin1z = 0.1 * (draws[2] - 0.5),
                                        .spin2z = 0.1 * (draws[3] - 0.5)};
        must(chirp_template_resolve(&templates[i], &err));
    }
    return templates;
}

chirp_simulation make_network(size_t duration_s)
{
    return (chirp_simulation){.start_s = START_S,
                              .duration_s = (int64_t)duration_s,
                              .sample_rate_hz = RATE_HZ,
                              .seed = 1,
                              .detector_count = 2,
                              .detectors = {{"H1", design}, {"L1", design}}};
}

chirp_place_options make_space(double mass_min, double mass_max, double spin_max)
{
    return (chirp_place_options){.mass_min = mass_min,
                                 .mass_max = mass_max,
                                 .spin_max = spin_max,
                                 .ns_mass_max = 3,
                                 .ns_spin_max = 0.05,
                                 .min_match = 0.97,
                                 .f_low_hz = F_LOW_HZ,
                                 .f_high_hz = RATE_HZ / 2.0,
                                 .seed = 1};
}

chirp_injections make_injections(size_t count, double mass_min, double mass_max)
{
    const chirp_simulation network = make_network(30 * count);
    const chirp_population population = {.network = &network,
                                         .space = make_space(mass_min, mass_max, 0.9),
                                         .waveform = {.f_lower_hz = 20},
                                         .spacing_s = 30,
                                         .snr_min = 5};
    chirp_injections injections;
    must(chirp_population_draw(&population, &injections, &err));
    return injections;
}

static void time_waveforms(size_t count)
{
    const chirp_template stars = {1.4, 1.3, 0, 0, 20, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_35PN};
    const chirp_template holes = {30, 20, 0.3, 0.1, 20, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN};
    double *at = allocate(3 * count, sizeof *at), *values = at + count, *phases = values + count;
    for (size_t i = 0; i < count; i++)
        at[i] = 20 + 100 * (double)i / (double)count;
    TIMED ("template_spectrum, TaylorF2", count, "frequency")
        chirp_template_spectrum(&stars, at, count, values, phases);
    TIMED ("template_spectrum, IMRPhenomD", count, "frequency")
        chirp_template_spectrum(&holes, at, count, values, phases);
    TIMED ("template_series", count, "sample")
        chirp_template_series(&stars, at, count, values);
    free(at);
}

void time_templates(size_t count)
{
    chirp_template *templates = make_templates(count, 1, 50);
    TIMED ("template_resolve", count, "template")
        for (size_t i = 0; i < count; i++)
            must(chirp_template_resolve(&templates[i], &err));
    TIMED ("template_duration_s", count, "template")
        for (size_t i = 0; i < count; i++)
            chirp_template_duration_s(&templates[i], F_LOW_HZ);
    free(templates);
    time_waveforms(count);
}

static void time_fills(const char *label, int rate_hz, double glitch_rate_hz, size_t duration_s)
{
    double *strain = allocate(rate_hz, sizeof *strain);
    TIMED (label, duration_s, "second") {
        chirp_noise *noise;
        must(chirp_noise_create(&design, rate_hz, 1, "H1", &noise, &err));
        if (glitch_rate_hz > 0)
            must(chirp_noise_set_glitches(noise, &design, glitch_rate_hz, &err));
        for (size_t second = 0; second < duration_s; second++)
            chirp_noise_fill(noise, (int64_t)(START_S + second) * rate_hz, rate_hz, strain);
        chirp_noise_free(noise);
    }
    free(strain);
}

void time_noise(size_t duration_s)
{
    const size_t count = duration_s * RAW_RATE_HZ;
    float *white = allocate(count, sizeof *white);
    TIMED ("gaussian_fill", count, "sample")
        chirp_gaussian_fill(1, 0, 0, count, white);
    free(white);
    double draws[6];
    TIMED ("uniform_fill, 6 numbers", duration_s, "item")
        for (size_t i = 0; i < duration_s; i++)
            chirp_uniform_fill(1, 0, i, 6, draws);
    time_fills("noise_create and _fill, 4096 Hz", RAW_RATE_HZ, 0, duration_s);
    time_fills("noise_create and _fill, 16384 Hz", 16384, 0, duration_s);
    time_fills("noise_fill, 4096 Hz, a glitch a second", RAW_RATE_HZ, 1, duration_s);
}

static void time_injections_load(const chirp_injections *injections)
{
    FILE *file = create("signals.txt");
    fputs("tc mass1 mass2 distance inclination ra dec polarization\n", file);
    for (const chirp_injection *s = injections->items; s < injections->items + injections->count;
         s++)
        fprintf(file, "%.6f %.9g %.9g %.9g %.9g %.9g %.9g %.9g\n", s->gps_s, s->binary.mass1,
                s->binary.mass2, s->distance_mpc, s->inclination_rad, s->ra_rad, s->dec_rad,
                s->polarization_rad);
    fclose(file);
    TIMED ("injections_load", injections->count, "signal") {
        chirp_injections loaded;
        must(chirp_injections_load("signals.txt", &(chirp_template){.f_lower_hz = 20}, &loaded,
                                   &err));
        chirp_injections_free(&loaded);
    }
}

void time_injections(size_t count)
{
    const chirp_detector *site = chirp_detector_find("H1");
    chirp_injections injections = {0};
    TIMED ("population_draw", count, "signal") {
        chirp_injections_free(&injections);
        injections = make_injections(count, 1, 50);
    }
    time_injections_load(&injections);
    TIMED ("injection_snr", count, "signal")
        for (size_t i = 0; i < count; i++)
            chirp_injection_snr(&injections.items[i], site, &design, F_LOW_HZ);
    TIMED ("detector_response", count, "direction")
        for (size_t i = 0; i < count; i++)
            chirp_detector_response(site, chirp_sidereal_time_rad(injections.items[i].gps_s),
                                    injections.items[i].ra_rad, injections.items[i].dec_rad, 1);
    TIMED ("injector_create", count, "signal") {
        chirp_injector *injector;
        must(chirp_injector_create(&injections, "H1", &injector, &err));
        chirp_injector_free(injector);
    }
    chirp_injections_free(&injections);
}

/* A second at a time, from before the first signal starts. */
static void time_adding(const char *label, chirp_injections injections)
{
    double *strain = allocate(RAW_RATE_HZ, sizeof *strain);
    chirp_injector *injector;
    must(chirp_injector_create(&injections, "H1", &injector, &err));
    TIMED (label, injections.count, "signal")
        for (int64_t s = START_S - 400; s < START_S + 30 * (int64_t)injections.count; s++)
            must(chirp_injector_add(injector, s * RAW_RATE_HZ, RAW_RATE_HZ, strain, RAW_RATE_HZ,
                                    &err));
    chirp_injector_free(injector);
    chirp_injections_free(&injections);
    free(strain);
}

void time_injector(size_t count)
{
    time_adding("injector_add, neutron stars", make_injections(count, 1.2, 1.6));
    time_adding("injector_add, black holes", make_injections(count, 10, 50));
}
