/* The files in coinc/ and followup/. scripts/check-interop gives them to their real readers. */
#include "support/results.h"

#include "chirp/psd.h"
#include "sink/series.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { START_S = 1400000000, MERGER_S = 20 };

static test_path bank, frames;

static int simulate(void **state)
{
    (void)state;
    bank = test_write_text("bank.txt", "mass1 mass2\n1.4 1.3\n");
    frames = test_scratch("frames");
    test_run_ok("simulate", "--duration=64", "--merger=20", "--detectors=H1,L1,V1",
                "--signal=1.4,1.3", "--snr=30", "-o", frames.text);
    return 0;
}

static json_t *search(const char *name, const char *setting)
{
    const test_path out = test_scratch(name);
    test_run_ok("search", "--bank", bank.text, "-s", setting, "-o", out.text, frames.text);
    return test_best(test_candidates(out.text));
}

static const char *coinc_text(const char *folder)
{
    json_t *best = test_best(test_candidates(test_scratch(folder).text));
    char path[128];
    snprintf(path, sizeof path, "%s/coinc/%s", folder,
             json_string_value(test_member(best, "followup.coinc_xml")));
    return test_read_text(test_scratch(path).text);
}

static const char *after(const char *text, const char *mark)
{
    assert_contains(text, mark);
    return strstr(text, mark) + strlen(mark);
}

static double number_after(const char *text, const char *mark)
{
    return strtod(after(text, mark), NULL);
}

/* Takes the series that starts `xml`. Its middle sample must be the detector's peak. */
static long check_snr_series(const char *xml, json_t *peak)
{
    const double step_s = number_after(xml, "Scale=\"");
    const long count = lround(number_after(after(xml, "Scale=\""), ">")), middle = count / 2;
    assert_int_equal(count % 2, 1);
    assert_true((double)middle * step_s >= 0.027);
    assert_near(number_after(xml, "\"epoch\">") + (double)middle * step_s, test_number(peak, "gps"),
                1e-6);
    char *row = (char *)after(xml, "Delimiter=\" \">");
    double fields[3] = {0};
    for (long i = 0; i < 3 * (middle + 1); i++)
        fields[i % 3] = strtod(row, &row);
    const double snr = test_number(peak, "snr"), phase = test_number(peak, "phase");
    assert_near(fields[1], snr * cos(phase), 1e-3);
    assert_near(fields[2], snr * sin(phase), 1e-3);
    return count;
}

static void the_file_holds_centred_series_and_the_psd_of_what_was_filtered(void **state)
{
    (void)state;
    json_t *best = search("out", "filter.f_low=24");
    const char *xml = coinc_text("out"), *series = xml, *name;
    json_t *peak;
    long length = 0;
    json_object_foreach(test_member(best, "followup.detectors"), name, peak)
    {
        series = after(series, "COMPLEX8TimeSeries");
        const long count = check_snr_series(series, peak);
        assert_true(length == 0 || count == length);
        length = count;
    }
    assert_contains(after(xml, "<Stream Name=\"coinc_event:table"), "\"H1,L1,V1\"");
    assert_contains(xml, "instrument:param\" Type=\"lstring\">V1<");

    /* To Newtonian order, 1.4 + 1.3 Msun pass 44.5 Hz 19.75 s before they merge. */
    assert_near(number_after(after(xml, "REAL8FrequencySeries"), "Start=\""), 44.5, 1);
}

static void the_follow_up_keeps_the_strain_and_its_spectrum(void **state)
{
    (void)state;
    json_t *best = search("kept", "filter.f_low=24");
    chirp_series series;
    chirp_psd design;
    chirp_error err;
    assert_ok(chirp_series_read(test_scratch("kept/followup").text,
                                json_string_value(test_member(best, "followup.file")), &series,
                                &err),
              err);
    assert_int_equal(series.model, CHIRP_MODEL_TAYLORF2);
    const chirp_detector_series *l1 = chirp_series_find(&series, "L1");
    assert_non_null(l1);
    assert_near(l1->whitened.start, START_S + MERGER_S - 18, 0.05);
    assert_near((double)l1->whitened.count * l1->whitened.step, 19, 0.01);
    double power = 0, level = 0;
    for (size_t i = 0; i < l1->whitened.count; i++)
        power += pow(l1->whitened.values[i], 2) / (double)l1->whitened.count;
    assert_near(power, 1, 0.1);
    assert_ok(chirp_psd_design(1024, &design, &err), err);
    for (size_t k = 0; k < l1->psd.count; k++)
        level +=
            l1->psd.values[k] / chirp_psd_at(&design, l1->psd.start + (double)k * l1->psd.step);
    assert_near(level / (double)l1->psd.count, 1, 0.1);
    chirp_psd_free(&design);
    chirp_series_free(&series);
}

static void only_significant_candidates_get_one(void **state)
{
    (void)state;
    json_t *best = search("none", "output.coinc_far=0");
    assert_true(json_is_null(test_member(best, "followup.coinc_xml")));
    assert_int_not_equal(access(test_scratch("none/coinc").text, F_OK), 0);

    const test_path heavy = test_write_text("heavy.txt", "m1 m2\n5 5\n7 7\n10 10\n15 15\n30 30\n");
    const test_path out = test_scratch("noise");
    test_run_ok("search", "--bank", heavy.text, "--simulate=1024", "-sfilter.sample_rate=512",
                "-sfilter.snr_threshold=3.5", "-soutput.coinc_far=0.005", "-o", out.text);
    size_t i, with = 0;
    json_t *candidate, *candidates = test_candidates(out.text);
    json_array_foreach(candidates, i, candidate)
    {
        const bool has_one = json_is_string(test_member(candidate, "followup.coinc_xml"));
        assert_int_equal(has_one, test_number(candidate, "far_hz") < 0.005);
        with += has_one;
    }
    assert_in_range(with, 1, json_array_size(candidates) - 1);
}

static void merged_shards_give_the_file_of_a_single_run(void **state)
{
    (void)state;
    const test_path first = test_scratch("first"), second = test_scratch("second");
    test_run_ok("search", "--bank", bank.text, "--shard=0/2", "-o", first.text, frames.text);
    test_run_ok("search", "--bank", bank.text, "--shard=1/2", "-o", second.text, frames.text);
    test_run_ok("merge", "-o", test_scratch("merged").text, first.text, second.text);
    search("single", "filter.f_low=24");
    assert_int_equal(strcmp(coinc_text("merged"), coinc_text("single")), 0);
}

/* Virgo's 50 Hz line is whitened away altogether. */
static void a_psd_runs_past_a_strong_line(void **state)
{
    (void)state;
    const test_path h1 = test_data("strain/H-H1_GWOSC_4KHZ_R1-1187008867-32.hdf5");
    const test_path v1 = test_data("strain/V-V1_GWOSC_4KHZ_R1-1187008867-32.hdf5");
    const test_path l1 = test_data("strain/L-L1_GWOSC_4KHZ_R1-1187008867-32.hdf5");
    const test_path one = test_write_text("bns.txt", "mass1 mass2\n1.3757 1.3757\n");
    test_run_ok("search", "--bank", one.text, "-o", test_scratch("real").text, h1.text, l1.text,
                v1.text);
    json_t *best = test_best(test_candidates(test_scratch("real").text));
    assert_true(json_is_string(test_member(best, "followup.coinc_xml")));
    chirp_series series;
    chirp_error err;
    assert_ok(chirp_series_read(test_scratch("real/followup").text,
                                json_string_value(test_member(best, "followup.file")), &series,
                                &err),
              err);
    const chirp_curve *psd = &chirp_series_find(&series, "V1")->psd;
    assert_true(psd->start + (double)psd->count * psd->step > 1000);
    for (size_t k = 0; k < psd->count; k++)
        assert_true(psd->values[k] > 0 && isfinite(psd->values[k]));
    chirp_series_free(&series);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_file_holds_centred_series_and_the_psd_of_what_was_filtered),
        cmocka_unit_test(the_follow_up_keeps_the_strain_and_its_spectrum),
        cmocka_unit_test(only_significant_candidates_get_one),
        cmocka_unit_test(merged_shards_give_the_file_of_a_single_run),
        cmocka_unit_test(a_psd_runs_past_a_strong_line),
    };
    return cmocka_run_group_tests(tests, simulate, NULL);
}
