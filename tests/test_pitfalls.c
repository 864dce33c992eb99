/* Mistakes that searches are prone to, tried on the whole program. */
#include "support/results.h"
#include "support/strain_files.h"

#include "sink/series.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RATE_HZ = 2048, DURATION_S = 256, MERGER_S = 192 };

#define HEADER "mass1 mass2 spin1z spin2z f_lower\n"
#define SIGNAL "12 6 0.5 -0.2 "

static test_path frames;

static int simulate(void **state)
{
    (void)state;
    frames = test_scratch("strain, d'été");
    test_run_ok("simulate", "--detectors=H1", "--sample-rate=2048", "--signal=12,6,0.5,-0.2", "-o",
                frames.text);
    return 0;
}

static test_path out;
static test_process run;

static json_t *search_in(const char *strain, const char *rows, const char *setting)
{
    static int number;
    char name[32];
    snprintf(name, sizeof name, "résultat %d", number++);
    out = test_scratch(name);
    run = test_run_ok("search", "--bank", test_write_text("ma banque.txt", rows).text, "-s",
                      setting, "-o", out.text, strain);
    json_t *best = test_best(test_candidates(out.text));
    assert_near(test_number(best, "gps"), TEST_GPS_S + MERGER_S, 0.05);
    return best;
}

static json_t *search(const char *rows, const char *setting)
{
    return test_member(search_in(frames.text, rows, setting), "detectors.H1");
}

static void assert_alike(json_t *a, json_t *b, double tolerance)
{
    assert_near(test_number(a, "gps"), test_number(b, "gps"), 1e-6);
    assert_near(test_number(a, "snr") / test_number(b, "snr"), 1, tolerance);
    assert_near(test_number(a, "sigmasq") / test_number(b, "sigmasq"), 1, 2 * tolerance);
    assert_near(test_number(a, "chisq_reduced"), test_number(b, "chisq_reduced"), 10 * tolerance);
}

static const char direct[] = "filter.engine=direct";

static void the_higher_cut_off_applies(void **state)
{
    (void)state;
    json_t *plain = search("mass1 mass2 spin1z spin2z\n" SIGNAL "\n", direct);
    assert_alike(search(HEADER SIGNAL "0\n", direct), plain, 1e-5);
    assert_alike(search(HEADER SIGNAL "10\n", direct), plain, 1e-5);
    json_t *own = search(HEADER SIGNAL "60\n", direct);
    assert_true(test_number(own, "sigmasq") < 0.7 * test_number(plain, "sigmasq"));
    assert_near(test_number(own, "sigmasq") /
                    test_number(search(HEADER SIGNAL "0\n", "filter.f_low=60"), "sigmasq"),
                1, 0.02);
}

static void a_template_does_not_inherit_its_neighbours_cut_off(void **state)
{
    (void)state;
    json_t *alone = search(HEADER SIGNAL "30\n", direct);
    assert_alike(search(HEADER SIGNAL "30\n" SIGNAL "90\n", direct), alone, 1e-5);
    assert_alike(search(HEADER SIGNAL "90\n" SIGNAL "30\n", direct), alone, 1e-5);
}

static void the_bodies_may_come_in_either_order(void **state)
{
    (void)state;
    assert_alike(search(HEADER "6 12 -0.2 0.5 0\n", direct), search(HEADER SIGNAL "0\n", direct),
                 1e-5);
}

/* With zeros below the band, as other programs save it. */
static void a_saved_psd_gives_the_same_trigger(void **state)
{
    (void)state;
    json_t *estimated = search_in(frames.text, HEADER SIGNAL "0\n", "filter.f_low=24");
    char text[2048];
    snprintf(text, sizeof text, "%s/followup", out.text);
    chirp_series series;
    chirp_error err;
    assert_ok(chirp_series_read(text, json_string_value(test_member(estimated, "followup.file")),
                                &series, &err),
              err);
    const chirp_curve *psd = &series.detectors[0].psd;
    FILE *file = fopen(test_scratch("psd.txt").text, "w");
    assert_non_null(file);
    fputs("0 0\n23.75 0\n", file);
    for (size_t k = 0; k < psd->count; k++)
        fprintf(file, "%g %g\n", psd->start + (double)k * psd->step, psd->values[k]);
    fclose(file);
    chirp_series_free(&series);
    snprintf(text, sizeof text, "psd.file=%s", test_scratch("psd.txt").text);
    assert_alike(search(HEADER SIGNAL "0\n", text), test_member(estimated, "detectors.H1"), 0.005);
}

static void a_second_of_nan_is_a_gap_and_spoils_nothing_else(void **state)
{
    (void)state;
    static double samples[DURATION_S * RATE_HZ];
    const size_t count = sizeof samples / sizeof *samples;
    char path[2048];
    snprintf(path, sizeof path, "%s/H-H1_SIM-1400000000-256.hdf5", frames.text);
    chirp_h5 *file;
    chirp_error err;
    assert_ok(chirp_h5_open(path, &file, &err), err);
    assert_ok(chirp_h5_read(file, "strain/Strain", CHIRP_H5_F64, 0, count, samples, &err), err);
    chirp_h5_close(file);
    for (int i = 100 * RATE_HZ; i < 101 * RATE_HZ; i++)
        samples[i] = NAN;
    const test_path holed = test_write_series(
        "holed.h5", (test_series){"H1:STRAIN", TEST_GPS_S, RATE_HZ, samples, count, false});
    json_t *clean = search(HEADER SIGNAL "0\n", direct);
    json_t *best = search_in(holed.text, HEADER SIGNAL "0\n", direct);
    assert_alike(test_member(best, "detectors.H1"), clean, 0.02);
    assert_contains(run.err, "1400000100");
    assert_near(test_accounted_s(test_summary(out.text), "H1", TEST_GPS_S, TEST_GPS_S + DURATION_S,
                                 chirp_skip_reason_text(CHIRP_SKIP_NOT_FINITE)),
                1, 1e-6);
}

static void fewer_threads_than_were_asked_for_change_nothing(void **state)
{
    (void)state;
    const char *rows = HEADER SIGNAL "0\n12.1 6 0.5 -0.2 0\n20 20 0 0 0\n";
    json_t *usual = search(rows, "filter.engine=fast");
    setenv("OMP_NUM_THREADS", "4", 1);
    setenv("OMP_THREAD_LIMIT", "1", 1);
    json_t *limited = search(rows, "filter.engine=fast");
    unsetenv("OMP_NUM_THREADS");
    unsetenv("OMP_THREAD_LIMIT");
    assert_alike(limited, usual, 0);
}

static void a_template_past_the_length_limit_is_refused(void **state)
{
    (void)state;
    const test_path bank = test_write_text("light.txt", "mass1 mass2\n0.01 0.01\n");
    assert_refused(
        test_run("search", "--bank", bank.text, "-o", test_scratch("long").text, frames.text), 2,
        "past the limit of 65536 s");
    const test_process placing =
        test_run("search", "-sfilter.f_low=2", "-o", test_scratch("long").text, frames.text);
    assert_refused(placing, 2, "past the limit of 65536 s");
    assert_null(strstr(placing.err, "placing"));
}

static void an_unused_f_final_is_pointed_out(void **state)
{
    (void)state;
    search("mass1 mass2 spin1z spin2z f_final\n" SIGNAL "200\n", direct);
    assert_contains(run.err, "f_final, which 1 of 1 rows give, is not used");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_higher_cut_off_applies),
        cmocka_unit_test(a_template_does_not_inherit_its_neighbours_cut_off),
        cmocka_unit_test(the_bodies_may_come_in_either_order),
        cmocka_unit_test(a_saved_psd_gives_the_same_trigger),
        cmocka_unit_test(a_second_of_nan_is_a_gap_and_spoils_nothing_else),
        cmocka_unit_test(fewer_threads_than_were_asked_for_change_nothing),
        cmocka_unit_test(a_template_past_the_length_limit_is_refused),
        cmocka_unit_test(an_unused_f_final_is_pointed_out),
    };
    return cmocka_run_group_tests(tests, simulate, NULL);
}
