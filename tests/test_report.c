/* report.html, and what it is made from. */
#include "support/archive.h"
#include "support/results.h"

#include "core/file.h"
#include "core/hd.h"
#include "h5/h5.h"
#include "report/poisson.h"
#include "report/scan.h"
#include "sim/range.h"
#include "sink/noise.h"

#include <png.h>
#include <resolv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static chirp_path in_folder(const char *folder, const char *name)
{
    chirp_path path;
    chirp_error err;
    assert_ok(chirp_path_join(folder, name, &path, &err), err);
    return path;
}

static const char *page_of(const char *folder)
{
    return test_read_text(in_folder(folder, "report.html").text);
}

static const char *report(const char *folder)
{
    test_run_ok("report", folder);
    return page_of(folder);
}

static void write_file(const char *folder, const char *name, const char *text)
{
    chirp_error err;
    assert_ok(chirp_make_folders(folder, &err), err);
    assert_ok(chirp_file_write(in_folder(folder, name).text, text, strlen(text), &err), err);
}

static int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* A folder as chirpd 0.1.0 wrote it, while it ran. */
static test_path old_folder(const char *name, const char *candidates)
{
    const test_path out = test_scratch(name);
    write_file(out.text, "config.cfg", "");
    write_file(out.text, "candidates.jsonl", candidates);
    write_file(out.text, "summary.json",
               "{\"format_version\": 1, \"version\": \"0.1.0\", \"state\": \"running\","
               "\"engine\": \"fast\", \"devices\": [\"<u>GPU\"], \"templates\": 7,"
               "\"foreground_s\": 600, \"background_s\": 1e6,"
               "\"analysed\": {\"H1\": [[1000000000, 1000000600]], \"<u>\": []},"
               "\"skipped\": {\"H1\": [{\"start\": 1000000600, \"end\": 1000000800,"
               "\"reason\": \"<script>'a' & b\"}]}}");
    return out;
}

#define LINE(gps, stat, more)                                                                      \
    "{\"gps\": " #gps ", \"stat\": " #stat ", \"far_hz\": 1e-4, \"far_is_limit\": false, "         \
    "\"detectors\": {\"H1\": {}, \"L1\": {}}" more "}\n"

/* The value is PyCBC's sigma for 1.4 + 1.4 Msun on this PSD from 30 Hz, over 8 and 2.2648. */
static void the_range_is_that_of_pycbc(void **state)
{
    (void)state;
    chirp_psd psd;
    chirp_error err;
    assert_ok(chirp_psd_read(test_data("expected/gw151226_psd_H1.txt").text, CHIRP_PSD_POWER, 30,
                             1024, &psd, &err),
              err);
    assert_near(chirp_bns_range_mpc(&psd, 30), 77.90, 0.1);
    chirp_psd_free(&psd);
}

/* The values are scipy.stats.poisson.ppf's. */
static void bands_are_poisson_quantiles(void **state)
{
    (void)state;
    const double cases[][3] = {
        {0.001, 0.99865, 0}, {0.3, 0.99865, 3},         {5, 0.1587, 3},          {5, 0.9772, 10},
        {900, 0.00135, 811}, {300000, 0.00135, 298358}, {300000, 0.8413, 300548}};
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++)
        assert_near(chirp_poisson_quantile(cases[i][0], cases[i][1]), cases[i][2],
                    2e-4 * cases[i][2]);
}

enum { RATE_HZ = 1024, SAMPLES = 32 * RATE_HZ };

static double samples[SAMPLES];
static chirp_scan scan;

static void scan_samples(const chirp_scan_view *view)
{
    chirp_error err;
    assert_ok(chirp_scan_compute(view, samples, SAMPLES, 0, RATE_HZ, &scan, &err), err);
}

static void noise_has_a_mean_energy_of_one(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = sqrt(12) * (erand48(seed) - 0.5);
    scan_samples(&(chirp_scan_view){8, 16, 20, 400, 1.2});
    double sum = 0;
    for (int row = 0; row < CHIRP_SCAN_ROWS; row++)
        for (int column = 0; column < CHIRP_SCAN_COLUMNS; column++)
            sum += scan.energy[row][column];
    assert_near(sum / (CHIRP_SCAN_ROWS * CHIRP_SCAN_COLUMNS), 1, 0.06);
}

/* For so heavy a chirp Q is at its least, 6. The view starts before the samples do. */
static void a_burst_shows_at_its_time_and_frequency(void **state)
{
    (void)state;
    const chirp_scan_view view = {-0.25, 1, 20, 400, 100};
    const int row = 150, column = 300;
    const double f_hz = chirp_scan_row_hz(&view, row);
    const double time_s = view.start_s + (column + 0.5) / CHIRP_SCAN_COLUMNS;
    double snr_squared = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const double phase = 2 * CHIRP_PI * f_hz * ((double)i / RATE_HZ - time_s);
        samples[i] = 5 * exp(-phase * phase / 36) * cos(phase);
        snr_squared += samples[i] * samples[i];
    }
    scan_samples(&view);
    assert_near(scan.energy[row][column], snr_squared / 2, 0.01 * snr_squared);
    for (int step = -3; step <= 3; step += 6) {
        assert_true(scan.energy[row][column + step] < scan.energy[row][column]);
        assert_true(scan.energy[row + 2 * step][column] < scan.energy[row][column]);
    }
}

/* The column of the first picture that is brightest at a frequency, as a time. */
static double brightest_s(const char *page, double f_hz)
{
    static png_byte png[1 << 18], grey[CHIRP_SCAN_ROWS][CHIRP_SCAN_COLUMNS];
    assert_contains(page, "base64,");
    const char *start = strstr(page, "base64,") + strlen("base64,");
    char *text = strndup(start, strcspn(start, "'"));
    const int size = b64_pton(text, png, sizeof png);
    free(text);
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(size > 0 && png_image_begin_read_from_memory(&image, png, (size_t)size));
    image.format = PNG_FORMAT_GRAY;
    assert_true(png_image_finish_read(&image, NULL, grey, 0, NULL));
    const png_byte *row = grey[(int)(CHIRP_SCAN_ROWS * log(512 / f_hz) / log(512 / 20.0))];
    int first = 0, last = 0;
    for (int column = 0; column < CHIRP_SCAN_COLUMNS; column++) {
        first = row[column] > row[first] ? column : first;
        last = row[column] >= row[last] ? column : last;
    }
    return -0.375 + 0.5 * (first + last) / (2 * CHIRP_SCAN_COLUMNS);
}

/* By the quadrupole formula, a chirp mass of 30 Msun goes from 50 to 150 Hz in 0.06 s. */
static void gw150914_shows_its_chirp(void **state)
{
    (void)state;
    const test_path h1 = test_data("strain/H-H1_GWOSC_4KHZ_R1-1126259447-32.hdf5");
    const test_path l1 = test_data("strain/L-L1_GWOSC_4KHZ_R1-1126259447-32.hdf5");
    const test_path bank = test_write_text("bbh.txt", "mass1 mass2\n38 33\n");
    const test_path out = test_scratch("gw150914");
    test_run_ok("search", "--bank", bank.text, "-o", out.text, h1.text, l1.text);
    const char *page = page_of(out.text);
    assert_contains(page, "1. 2015-09-14 09:50:45 UTC");
    assert_near(brightest_s(page, 150), 0, 0.015);
    assert_near(brightest_s(page, 50), -0.05, 0.025);
    assert_null(strstr(page, "class=note"));
    assert_null(strstr(page, "http:"));
    assert_null(strstr(page, "https:"));
    assert_string_equal(report(out.text), page);
}

/* The run crosses a chunk's edge, at 1400000512. */
static test_path simulated_run(const char *name, const char *detectors)
{
    const test_path bank = test_write_text("bank.txt", "mass1 mass2\n30 30\n");
    const test_path signals = test_write_text("signals.txt", "tc mass1 mass2 distance\n"
                                                             "1400000480 30 30 500\n"
                                                             "1400000530 30 30 500000\n");
    chirp_path setting;
    chirp_error err;
    assert_ok(chirp_path_format(&setting, &err, "injections.file=%s", signals.text), err);
    const test_path out = test_scratch(name);
    test_run_ok("search", "--bank", bank.text, "--simulate=128", "--start=1400000448",
                "--detectors", detectors, "-s", setting.text, "-o", out.text);
    assert_int_equal(unlink(signals.text), 0);
    return out;
}

static void the_folder_keeps_its_injections(void **state)
{
    (void)state;
    const test_path out = simulated_run("injected", "H1,L1");
    const char *page = report(out.text);
    assert_contains(page, "Of 2 in the analysed time, 1 have a candidate, and 1 a confident one");
    assert_contains(page, "<mark>injection</mark>");
    assert_contains(test_run_ok("sensitivity", out.text).out, "2 signals");

    assert_int_equal(unlink(in_folder(out.text, "injected.txt").text), 0);
    assert_contains(report(out.text), "They cannot be read: ");
}

static void a_run_records_its_noise_by_chunk(void **state)
{
    (void)state;
    const test_path out = simulated_run("one", "H1");
    static chirp_noise_record records[2];
    chirp_psd design;
    chirp_error err;
    assert_ok(chirp_noise_read(in_folder(out.text, "noise/1400000512.h5").text,
                               (const char *[]){"H1", "L1"}, 2, records, &err),
              err);
    assert_ok(chirp_psd_design(1024, &design, &err), err);
    assert_int_equal(records[0].count, 1);
    assert_int_equal(records[1].count, 0);
    assert_near(records[0].start_s[0], 1400000512, 0);
    assert_near(records[0].range_mpc[0] / chirp_bns_range_mpc(&design, 24), 1, 0.04);
    const int bin = 8 * CHIRP_NOISE_BINS_PER_OCTAVE;
    assert_near(records[0].asd[bin] / sqrt(chirp_psd_at(&design, 256)), 1, 0.15);
    chirp_psd_free(&design);

    const char *page = page_of(out.text);
    assert_contains(page, "time slides need two detectors");
    assert_contains(page, "Neutron-star range");
    assert_contains(page, "<image");
}

static void merged_shards_show_all_their_noise(void **state)
{
    (void)state;
    const test_path bank = test_write_text("bank.txt", "mass1 mass2\n30 30\n");
    const test_path shards[] = {test_scratch("shard0"), test_scratch("shard1")};
    const test_path out = test_scratch("merged");
    for (int i = 0; i < 2; i++)
        test_run_ok("search", "--bank", bank.text, "--simulate=128", "--start=1400000448",
                    "--shard", i ? "1/2" : "0/2", "-o", shards[i].text);
    assert_contains(page_of(shards[1].text), "This is shard 1/2.");
    test_run_ok("merge", "-o", out.text, shards[0].text, shards[1].text);
    assert_null(strstr(page_of(out.text), "shard"));
    assert_contains(page_of(out.text), "Neutron-star range");
    assert_int_equal(test_count_files(out.text, "noise/*.h5"), 2);
}

static void damaged_extras_cost_only_their_own_plots(void **state)
{
    (void)state;
    const test_path out = simulated_run("damaged", "H1");
    write_file(out.text, "noise/1400000512.h5", "not HDF5");
    chirp_remove_tree(in_folder(out.text, "followup").text);
    const char *page = report(out.text);
    assert_contains(page, "It cannot be plotted: ");
    assert_contains(page, "Some spectra are left out: ");
    assert_contains(page, "Neutron-star range");
}

static void an_old_folder_says_what_it_lacks(void **state)
{
    (void)state;
    const test_path out =
        old_folder("old", LINE(1000000100, 9,
                               ", \"mass1\": 9, \"mass2\": 9, \"followup\": {\"file\": \"a.h5\"}"));
    chirp_h5 *file;
    chirp_error err;
    assert_ok(chirp_make_folders(in_folder(out.text, "followup").text, &err), err);
    assert_ok(chirp_h5_create(in_folder(out.text, "followup/a.h5").text, &file, &err), err);
    chirp_h5_write_attribute(file, "/", "format_version", CHIRP_H5_I64, &(int64_t){1});
    for (const char *const *name = (const char *[]){"H1/snr", "H1/phase", NULL}; *name; name++) {
        chirp_h5_write(file, *name, CHIRP_H5_F32, (float[]){1, 9, 1}, 3);
        chirp_h5_write_attribute(file, *name, "x0", CHIRP_H5_F64, &(double){1000000100});
        chirp_h5_write_attribute(file, *name, "dx", CHIRP_H5_F64, &(double){0.001});
    }
    assert_ok(chirp_h5_commit(file, &err), err);
    chirp_h5_close(file);
    const char *page = report(out.text);
    assert_contains(page, "Matched filter");
    assert_contains(page, "chirpd 0.1.0 kept none");
    assert_contains(page, "chirpd 0.1.0 wrote none");
    assert_contains(page, "<td>10&nbsp;min<td>75.0%");
}

static void text_stays_text(void **state)
{
    (void)state;
    const char *page = report(old_folder("<u>\"caf\u00e9\"", "").text);
    assert_contains(page, "<h1>chirpd report: &#60;u&#62;&#34;caf\u00e9&#34;</h1>");
    assert_contains(page, "&#60;script&#62;&#39;a&#39; &#38; b");
    assert_null(strstr(page, "<script"));
    assert_null(strstr(page, "<u>"));
    assert_contains(page, "No candidates.");
}

static void a_running_daemon_shows_each_event_as_last_updated(void **state)
{
    (void)state;
    /* clang-format off */
    const char *page = report(old_folder("daemon",
        LINE(1000000100.1, 30, ", \"event_id\": \"E1\", \"early_warning\": true")
        LINE(1000000050, 25, ", \"event_id\": \"E2\"")
        LINE(1000000100.2, 20, ", \"event_id\": \"E1\"")
        LINE(1000000200, 10, ", \"event_id\": \"E3\", \"early_warning\": true")
        "{\"gps\": 10000").text);
    /* clang-format on */
    assert_contains(page, "had not ended");
    assert_contains(page, "<dt>Candidates<dd>3<");
    assert_contains(page, ">1</a><td>1000000050.000<td>2.78&nbsp;hours");
    assert_contains(page, ">2</a><td>1000000100.200");
    assert_contains(page, "Counted here: 2.");
}

static void a_daemons_history_counts(void **state)
{
    (void)state;
    const test_path out = old_folder("history", "");
    write_file(out.text, "summary.json",
               "{\"history\": 1, \"analysed\": {\"H1\": [[900, 1000]]}, \"gates\": {\"H1\": []}}");
    write_file(in_folder(out.text, "history").text, "summary-000001.json",
               "{\"analysed\": {\"H1\": [[100, 600]]}, \"gates\": {\"H1\": "
               "[{\"gps\": 200, \"start\": 199, \"end\": 201, \"peak_sigma\": 77}]}}");
    const char *page = report(out.text);
    assert_contains(page, "(GPS 100 to 1000)");
    assert_contains(page, "<td>10&nbsp;min<td>100.0%<td>1<td>2&nbsp;s");
    assert_contains(page, "77&sigma;");
}

static void many_candidates_make_no_larger_a_page(void **state)
{
    (void)state;
    const test_path out = old_folder("many", "");
    FILE *file = fopen(in_folder(out.text, "candidates.jsonl").text, "w");
    assert_non_null(file);
    for (int i = 1; i <= 20000; i++)
        fprintf(file,
                "{\"gps\": %d, \"stat\": %d, \"far_hz\": %g, \"far_is_limit\": false, "
                "\"detectors\": {\"H1\": {}, \"L1\": {}}}\n",
                1000000000 + i, i, 0.01 / i);
    assert_int_equal(fclose(file), 0);
    const char *page = report(out.text);
    assert_contains(page, "The best 20 of the 20000");
    assert_contains(page, ">1</a><td>1000020000.000");
    assert_int_equal(occurrences(page, "<details"), 5);
    assert_true(strlen(page) < 60000);
}

static void what_is_no_output_folder_is_refused(void **state)
{
    (void)state;
    assert_refused(test_run("report", test_scratch("absent").text), 2, "not the output folder");
    const test_path out = old_folder("bad", LINE(1000000100, 9, "") "{\"gps\": \n");
    assert_refused(test_run("report", out.text), 2, "candidates.jsonl:2: ");
    write_file(out.text, "summary.json", "{\"format_version\": 99, \"analysed\": {}}");
    assert_refused(test_run("report", out.text), 2, "needs a later chirpd");
    assert_int_not_equal(access(in_folder(out.text, "report.html").text, F_OK), 0);
}

static void a_range_is_shown_without_the_rest_of_the_input(void **state)
{
    (void)state;
    const test_path bank = test_write_text("bank.txt", "mass1 mass2\n30 30\n");
    const test_path out = test_scratch("range");
    test_run_ok("search", "--bank", bank.text, "--simulate=128", "--from=1400000050",
                "--to=1400000080", "-o", out.text);
    assert_contains(page_of(out.text), "(GPS 1400000050 to 1400000080)");
    assert_contains(page_of(out.text), "<td>H1<td>30&nbsp;s<td>100.0%");
}

static void injections_from_a_pipe_are_shown_and_kept(void **state)
{
    (void)state;
    static const char table[] = "tc mass1 mass2 distance\n1400000040 30 30 400\n";
    const test_path bank = test_write_text("bank.txt", "mass1 mass2\n30 30\n");
    const test_path out = test_scratch("piped");
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], table, strlen(table)), strlen(table));
    close(ends[1]);
    char setting[64];
    snprintf(setting, sizeof setting, "-sinjections.file=/dev/fd/%d", ends[0]);
    test_run_ok("search", "--bank", bank.text, "--simulate=64", setting, "-o", out.text);
    close(ends[0]);
    assert_contains(page_of(out.text), "Of 1 in the analysed time");
    assert_contains(test_run_ok("sensitivity", out.text).out, "1 signals");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_range_is_that_of_pycbc),
        cmocka_unit_test(bands_are_poisson_quantiles),
        cmocka_unit_test(noise_has_a_mean_energy_of_one),
        cmocka_unit_test(a_burst_shows_at_its_time_and_frequency),
        cmocka_unit_test(gw150914_shows_its_chirp),
        cmocka_unit_test(the_folder_keeps_its_injections),
        cmocka_unit_test(a_run_records_its_noise_by_chunk),
        cmocka_unit_test(merged_shards_show_all_their_noise),
        cmocka_unit_test(damaged_extras_cost_only_their_own_plots),
        cmocka_unit_test(an_old_folder_says_what_it_lacks),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(a_running_daemon_shows_each_event_as_last_updated),
        cmocka_unit_test(a_daemons_history_counts),
        cmocka_unit_test(many_candidates_make_no_larger_a_page),
        cmocka_unit_test(what_is_no_output_folder_is_refused),
        cmocka_unit_test(a_range_is_shown_without_the_rest_of_the_input),
        cmocka_unit_test(injections_from_a_pipe_are_shown_and_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
