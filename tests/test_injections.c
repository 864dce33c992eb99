#include "chirp/sim.h"
#include "core/hd.h"
#include "h5/h5.h"
#include "sim/bins.h"
#include "sim/snr.h"
#include "support/program.h"

#include <complex.h>
#include <stdio.h>
#include <string.h>

enum { START_S = 1400000000, RATE_HZ = 4096, COUNT = 32 * RATE_HZ };
static const int64_t first_sample = (int64_t)START_S * RATE_HZ;
static const chirp_template defaults = {.f_lower_hz = 20};
static double strain[COUNT], other[COUNT];

#define HEADER                                                                                     \
    "tc mass1 mass2 spin1z spin2z distance inclination coa_phase ra dec polarization f_lower "     \
    "f_ref approximant\n"
#define HEAVY "1400000027.3 20 12 0.5 -0.3 400 1.1 0.7 2.1 -0.6 0.9 30 25 IMRPhenomD\n"
#define LIGHT "1400000027.3 5 3 0.2 0.1 400 1.1 0.7 2.1 -0.6 0.9 30 0 TaylorF2\n"

static chirp_injections load(const char *text, const chirp_template *fallback)
{
    chirp_injections injections;
    chirp_error err;
    assert_ok(
        chirp_injections_load(test_write_text("table.txt", text).text, fallback, &injections, &err),
        err);
    return injections;
}

/* Sets `out` to the signals, asked for in pieces from the first, or from the last. */
static void inject(const char *table, const char *detector, int piece, bool backwards, double *out)
{
    chirp_injections injections = load(table, &defaults);
    chirp_injector *injector;
    chirp_error err;
    assert_ok(chirp_injector_create(&injections, detector, &injector, &err), err);
    memset(out, 0, sizeof strain);
    const int pieces = (COUNT + piece - 1) / piece;
    for (int i = 0; i < pieces; i++) {
        const int at = piece * (backwards ? pieces - 1 - i : i);
        assert_ok(chirp_injector_add(injector, first_sample + at, RATE_HZ, out + at,
                                     (size_t)CHIRP_MIN(piece, COUNT - at), &err),
                  err);
    }
    chirp_injector_free(injector);
    chirp_injections_free(&injections);
}

static double complex transform_at(const double *samples, double f_hz)
{
    double complex sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += samples[i] * cexp(-2 * CHIRP_PI * I * f_hz * i / RATE_HZ);
    return sum / RATE_HZ;
}

/* From PyCBC 2.8.2's InjectionSet: the transform of the 32 s at 100 Hz, and the SNR from 35 Hz in
 * white noise of 1e-46 / Hz. */
static void strain_matches_pycbc(void **state)
{
    (void)state;
    static const struct {
        const char *table, *detector;
        double re, im, snr;
    } cases[] = {
        {HEADER HEAVY, "H1", 1.68570e-24, -9.54680e-25, 7.110},
        {HEADER HEAVY, "L1", -1.02685e-25, 6.43039e-25, 2.392},
        {HEADER HEAVY, "V1", 1.48421e-24, -5.75614e-25, 5.842},
        {HEADER HEAVY, "K1", 4.89431e-25, 2.63674e-24, 9.844},
        {HEADER LIGHT, "H1", 4.96603e-25, -5.28143e-25, 2.497},
        {HEADER LIGHT, "L1", 3.46496e-26, 2.41220e-25, 0.840},
        {HEADER LIGHT, "V1", 4.66631e-25, -3.70328e-25, 2.051},
        {HEADER LIGHT, "K1", 4.67396e-25, 8.88077e-25, 3.456},
    };
    chirp_psd psd;
    chirp_error err;
    assert_ok(chirp_psd_create(1.0 / 16, 2000, &psd, &err), err);
    for (size_t k = 0; k < psd.count; k++)
        psd.values[k] = 1e-46;
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++) {
        inject(cases[i].table, cases[i].detector, COUNT, false, strain);
        assert_near(cabs(transform_at(strain, 100) / (cases[i].re + I * cases[i].im) - 1), 0, 0.01);
        chirp_injections one = load(cases[i].table, &defaults);
        const double snr =
            chirp_injection_snr(one.items, chirp_detector_find(cases[i].detector), &psd, 35);
        assert_near(snr / cases[i].snr, 1, 0.01);
        chirp_injections_free(&one);
    }
    chirp_psd_free(&psd);
}

/* The two differ in phase by terms past 2PN, but not in amplitude. */
static void taylort3_is_as_loud_as_taylorf2(void **state)
{
    (void)state;
    inject(HEADER "1400000027.3 3 2 0 0 100 1.1 0.7 2.1 -0.6 0.9 35 0 TaylorT3\n", "L1", COUNT,
           false, strain);
    inject(HEADER "1400000027.3 3 2 0 0 100 1.1 0.7 2.1 -0.6 0.9 35 0 TaylorF2twoPN\n", "L1", COUNT,
           false, other);
    for (int f_hz = 40; f_hz <= 80; f_hz += 20)
        assert_near(cabs(transform_at(strain, f_hz) / transform_at(other, f_hz)), 1, 0.05);
}

/* With the merger 145 s after the middle of the strain, the long signal's two parts are fading into
 * each other, whereas the short one is made whole. Each lasts over 200 s. */
static void a_long_signal_is_like_a_short_one(void **state)
{
    (void)state;
    static const char *const models[] = {"TaylorF2", "IMRPhenomD"};
    for (size_t m = 0; m < CHIRP_COUNT(models); m++) {
        char table[256];
        for (int is_long = 0; is_long < 2; is_long++) {
            snprintf(table, sizeof table,
                     HEADER "1400000161.3 1.5 1.3 0.04 0 40 1.1 0.7 2.1 -0.6 0.9 %d 30 %s\n",
                     is_long ? 2 : 17, models[m]);
            inject(table, "L1", 5000, is_long, is_long ? strain : other);
        }
        double power = 0, error = 0;
        for (int i = 0; i < COUNT; i++) {
            power += other[i] * other[i];
            error += (strain[i] - other[i]) * (strain[i] - other[i]);
        }
        assert_near(sqrt(error / power), 0, 2e-3);
    }
}

static void cuts_do_not_show(void **state)
{
    (void)state;
    const char *table = HEADER HEAVY LIGHT "1400000040 1.4 1.4 0 0 40 0 0 0 0 0 35 0 TaylorT3\n"
                                           "1400000001 30 30 0 0 400 0 0 0 0 0 20 0 IMRPhenomD\n"
                                           "1300000000 30 30 0 0 400 0 0 0 0 0 20 0 IMRPhenomD\n";
    inject(table, "V1", COUNT, false, strain);
    assert_true(strain[0] != 0 && strain[COUNT - 1] != 0);
    inject(table, "V1", 1001, false, other);
    assert_memory_equal(strain, other, sizeof strain);
    inject(table, "V1", 5 * RATE_HZ, true, other);
    assert_memory_equal(strain, other, sizeof strain);
}

static void settings_fill_only_what_a_row_lacks(void **state)
{
    (void)state;
    const chirp_template pn2 = {
        .model = CHIRP_MODEL_TAYLORF2, .order = CHIRP_ORDER_2PN, .f_lower_hz = 15};
    chirp_injections bare = load("Distance,M2,M1,GPS\r\n40,1.3,1.4,1400000000.5\r\n", &pn2);
    const chirp_injection *one = bare.items;
    assert_true(one->gps_s == 1400000000.5 && one->distance_mpc == 40 && one->binary.mass2 == 1.3);
    assert_true(one->binary.order == CHIRP_ORDER_2PN && one->binary.f_lower_hz == 15);
    chirp_injections full = load(HEADER HEAVY LIGHT, &pn2);
    assert_int_equal(full.items[0].binary.model, CHIRP_MODEL_IMRPHENOMD);
    assert_true(full.items[1].binary.order == CHIRP_ORDER_35PN &&
                full.items[1].binary.f_lower_hz == 30);
    chirp_injections_free(&bare);
    chirp_injections_free(&full);
}

static void hdf5_may_hold_shared_values_as_attributes(void **state)
{
    (void)state;
    const test_path path = test_scratch("injections.hdf");
    const double times[] = {1400000010, 1400000020.25}, masses[] = {10, 20}, distance = 300;
    chirp_h5 *file;
    chirp_error err;
    assert_ok(chirp_h5_create(path.text, &file, &err), err);
    chirp_h5_write(file, "tc", CHIRP_H5_F64, times, 2);
    chirp_h5_write(file, "mass1", CHIRP_H5_F64, masses, 2);
    chirp_h5_write(file, "mass2", CHIRP_H5_F64, masses, 2);
    chirp_h5_write_attribute(file, "/", "distance", CHIRP_H5_F64, &distance);
    chirp_h5_write_string(file, "/", "approximant", "TaylorF2");
    assert_ok(chirp_h5_commit(file, &err), err);
    chirp_h5_close(file);

    chirp_injections injections;
    assert_ok(chirp_injections_load(path.text, &defaults, &injections, &err), err);
    assert_int_equal(injections.count, 2);
    const chirp_injection *last = &injections.items[1];
    assert_true(last->gps_s == times[1] && last->binary.mass1 == 20 && last->distance_mpc == 300);
    assert_int_equal(last->binary.model, CHIRP_MODEL_TAYLORF2);
    chirp_injections_free(&injections);
}

static void bad_rows_are_refused_with_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"tc mass1 mass2\n1e9 1 1\n", "no column is named distance"},
        {"tc mass1 mass2 distance\n", "holds no injections"},
        {"tc mass1 mass2 distance\n1e9 1 1 40\n1e9 1 1 0\n", "bad.txt:3: row 1: distance is 0"},
        {"tc mass1 mass2 distance\nnan 1 1 40\n", "tc is nan"},
        {"tc mass1 mass2 distance\n1e9 -1 1 40\n", "mass1 is -1"},
        {"tc mass1 mass2 distance ra\n1e9 1 1 40 197.45\n", "ra is 197.45"},
        {"tc mass1 mass2 distance spin1x\n1e9 1 1 40 0.5\n", "only aligned spins"},
        {"tc mass1 mass2 distance lambda1\n1e9 1 1 40 300\n", "no tides"},
        {"tc mass1 mass2 distance approximant\n1e9 1 1 40 SEOBNRv4\n", "SEOBNRv4"},
        {"tc mass1 mass2 distance approximant\n1e9 200 200 40 TaylorF2\n", "below f_lower"},
    };
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++) {
        chirp_injections injections;
        chirp_error err;
        assert_int_equal(chirp_injections_load(test_write_text("bad.txt", cases[i][0]).text,
                                               &defaults, &injections, &err),
                         CHIRP_ERR_INPUT);
        assert_contains(err.message, cases[i][1]);
        assert_null(injections.items);
    }
}

static const chirp_template extremes[] = {{1, 1, 0.05, 0, 0, CHIRP_MODEL_TAYLORF2, 0},
                                          {1.4, 1.3, 0, 0, 0, CHIRP_MODEL_IMRPHENOMD, 0},
                                          {60, 1, -1, -1, 0, CHIRP_MODEL_IMRPHENOMD, 0},
                                          {60, 1, 1, 1, 0, CHIRP_MODEL_IMRPHENOMD, 0},
                                          {300, 300, 1, -1, 0, CHIRP_MODEL_IMRPHENOMD, 0}};

static void even_bins_hold_the_spectrum_in_every_region(void **state)
{
    (void)state;
    enum { FIRST = 100, END = 32768 };
    const double df_hz = 1.0 / 24, delay_s = 7.3;
    static fftw_complex bins[END];
    for (size_t i = 0; i < CHIRP_COUNT(extremes); i++) {
        chirp_wave wave;
        chirp_wave_init(&extremes[i], &wave);
        const size_t end = (size_t)fmin(END, wave.f_end_hz / df_hz);
        chirp_bins_fill(&wave, df_hz, delay_s, FIRST, end, bins);
        for (size_t k = FIRST; k < end; k++) {
            const double f_hz = (double)k * df_hz;
            double amplitude, phase_rad;
            chirp_template_spectrum(&extremes[i], &f_hz, 1, &amplitude, &phase_rad);
            const double complex want =
                amplitude * cexp(I * (phase_rad - 2 * CHIRP_PI * f_hz * delay_s));
            assert_near(cabs((bins[k][0] + I * bins[k][1]) / want - 1), 0, 1e-4);
        }
    }
}

static void a_table_gives_the_snr_of_a_sum_over_bins(void **state)
{
    (void)state;
    const double f_low_hz = 20;
    chirp_psd psd;
    chirp_snr_table table;
    chirp_error err;
    assert_ok(chirp_psd_design(1024, &psd, &err), err);
    assert_ok(chirp_snr_table_create(&psd, f_low_hz, &table, &err), err);
    for (size_t i = 0; i < CHIRP_COUNT(extremes); i++) {
        const double f_end_hz = chirp_template_f_end_hz(&extremes[i]);
        double sum = 0;
        for (size_t k = (size_t)(f_low_hz / psd.df_hz); k < psd.count; k++) {
            const double f_hz = (double)k * psd.df_hz;
            double amplitude, phase_rad;
            chirp_template_spectrum(&extremes[i], &f_hz, 1, &amplitude, &phase_rad);
            sum += f_hz < f_end_hz ? 4 * psd.df_hz * amplitude * amplitude / psd.values[k] : 0;
        }
        assert_near(chirp_snr_table_face_on(&table, &extremes[i]) / sqrt(sum), 1, 1e-5);
        assert_near(chirp_face_on_snr(&extremes[i], &psd, f_low_hz) / sqrt(sum), 1, 1e-5);
    }
    chirp_snr_table_free(&table);
    chirp_psd_free(&psd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strain_matches_pycbc),
        cmocka_unit_test(taylort3_is_as_loud_as_taylorf2),
        cmocka_unit_test(a_long_signal_is_like_a_short_one),
        cmocka_unit_test(cuts_do_not_show),
        cmocka_unit_test(settings_fill_only_what_a_row_lacks),
        cmocka_unit_test(hdf5_may_hold_shared_values_as_attributes),
        cmocka_unit_test(bad_rows_are_refused_with_the_cause),
        cmocka_unit_test(even_bins_hold_the_spectrum_in_every_region),
        cmocka_unit_test(a_table_gives_the_snr_of_a_sum_over_bins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
