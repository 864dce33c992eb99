/* Segment, veto and gate lists, and hardware-injection flags. */
#include "chirp/quality.h"
#include "chirp/sim.h"
#include "core/file.h"
#include "core/hd.h"
#include "sim/frame.h"
#include "support/results.h"
#include "support/strain_files.h"

#include <stdio.h>

static chirp_quality read_list(const char *path, chirp_list_kind kind)
{
    chirp_quality quality = {0};
    chirp_error err;
    assert_ok(chirp_quality_read(path, kind, "H1", &quality, &err), err);
    return quality;
}

static void every_form_of_a_list_reads_alike(void **state)
{
    (void)state;
    const char *const forms[] = {
        "1400000030 1400000040\n1400000010.5 1400000020\n1400000032 1400000033\n",
        "1400000010.5 1400000020 9.5\n1400000030 1400000040 10\n",
        "# seg\tstart\tstop\n0\t1400000010.5\t1400000020\n1\t1400000030\t1400000040",
        "0 1400000010.5 1400000020 9.5\n1 1400000030 1400000040 10\n",
        "\xef\xbb\xbfVeto\r\nEnd;Start\r\n1400000020;1400000010.5\r\n\r\n1400000040;1400000030",
        "start,duration\n1400000010.5,9.5\n1400000030,10\n",
        "ifo start end\nH1 1400000010.5 1400000020\nL1 1 1400000099\nh1 1400000030 1400000040\n"};
    const chirp_segment want[] = {{test_gps(10.5), test_gps(20)}, {test_gps(30), test_gps(40)}};
    for (size_t i = 0; i < CHIRP_COUNT(forms); i++) {
        chirp_quality got = read_list(test_write_text("v.txt", forms[i]).text, CHIRP_LIST_VETOES);
        assert_int_equal(got.vetoed.count, 2);
        assert_memory_equal(got.vetoed.items, want, sizeof want);
        chirp_quality_free(&got);
    }
}

static void bad_lists_are_refused_with_the_cause(void **state)
{
    (void)state;
    const struct {
        chirp_list_kind kind;
        const char *text, *cause;
    } cases[] = {
        {CHIRP_LIST_VETOES, "1 2\n1126075224.9 0.25\n", "bad.txt:2: the end (0.25) is before"},
        {CHIRP_LIST_VETOES, "0 1400000000 1400000010\n", "the duration"},
        {CHIRP_LIST_VETOES, "start,end\nn/a,1400000012\n1,2\n", "\"n/a\", which is not"},
        {CHIRP_LIST_VETOES, "\"1,400,000\",\"1,400,001\"\n", "no row holds plain numbers"},
        {CHIRP_LIST_VETOES, "ifo,start,end\nLHO,1,2\n", "the detector is \"LHO\""},
        {CHIRP_LIST_SEGMENTS, "1400000000 nan\n", "the end is nan"},
        {CHIRP_LIST_SEGMENTS, "1400000000\n", "has 1 columns"},
        {CHIRP_LIST_GATES, "1400000000 1400000010 10\n", "the half-width"},
        {CHIRP_LIST_GATES, "1400000000 -1 0\n", "the half-width"}};
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++) {
        chirp_quality quality = {0};
        chirp_error err;
        assert_int_equal(chirp_quality_read(test_write_text("bad.txt", cases[i].text).text,
                                            cases[i].kind, "H1", &quality, &err),
                         CHIRP_ERR_INPUT);
        assert_contains(err.message, cases[i].cause);
        chirp_quality_free(&quality);
    }
}

static void published_lists_load(void **state)
{
    (void)state;
    chirp_quality got = read_list(test_data("other/H1_O3a.txt").text, CHIRP_LIST_VETOES);
    assert_int_equal(got.vetoed.count, 545);
    chirp_quality_free(&got);
    got = read_list(test_data("other/X1-GWPY_TEST_SEGMENTS-0-10.txt").text, CHIRP_LIST_SEGMENTS);
    assert_true(chirp_segments_length(&got.unlisted, (chirp_segment){0, 10 * CHIRP_SECOND}) ==
                6 * CHIRP_SECOND);
    chirp_quality_free(&got);
    got = read_list(test_data("other/H1-gating_C01_SNR300-1126051217-1129383017.txt.gz").text,
                    CHIRP_LIST_GATES);
    const size_t i = chirp_segments_find(&got.gated, 1126075224 * CHIRP_SECOND);
    assert_true(got.gated.items[i].start == INT64_C(1126075224648200000));
    assert_true(got.gated.items[i].end == INT64_C(1126075225148200000));
    chirp_quality_free(&got);
}

static test_path setting(const char *key, const char *text)
{
    test_path out;
    snprintf(out.text, sizeof out.text, "%s=%.900s", key, test_write_text(key, text).text);
    return out;
}

static const char signals[] = "tc mass1 mass2 distance\n1400000050 30 30 300\n"
                              "1400000100 30 30 300\n1400000150 30 30 300\n";

static void a_search_obeys_the_lists(void **state)
{
    (void)state;
    const test_path out = test_scratch("listed");
    test_run_ok("search", "--bank", test_write_text("one.txt", "mass1 mass2\n30 30\n").text,
                "--simulate", "200", "-s", setting("injections.file", signals).text, "-s",
                setting("segments.L1", "1400000020 1400000300\n").text, "-s",
                setting("veto.file", "1400000045 1400000055.3\n").text, "-s",
                setting("veto.H1", "1400000180 1400000182\n").text, "-s",
                setting("gate.file", "1400000099.75 0.75 0.25\n1400000170 3 0\n").text, "-o",
                out.text);
    json_t *summary = test_summary(out.text), *candidates = test_candidates(out.text);
    const double start = (double)TEST_GPS_S, end = start + 200;
    assert_near(test_accounted_s(summary, "H1", start, end, "vetoed"), 18.3, 1e-3);
    assert_near(test_accounted_s(summary, "L1", start, end, "vetoed"), 16.3, 1e-3);
    assert_near(test_accounted_s(summary, "L1", start, end, "outside the segment list"), 20, 0);
    json_t *gate = json_array_get(test_member(summary, "gates.H1"), 0);
    assert_near(test_number(gate, "start"), start + 99, 1e-3);
    assert_near(test_number(gate, "end"), start + 100.5, 1e-3);
    assert_int_equal(json_array_size(test_near(candidates, start + 50, 1)), 0);
    assert_int_equal(json_array_size(test_near(candidates, start + 100, 1)), 0);
    assert_true(test_number(test_best(test_near(candidates, start + 150, 1)), "network_snr") > 15);
}

static void hardware_injections_reach_the_candidate_through_a_replay_and_a_merge(void **state)
{
    (void)state;
    enum { RATE_HZ = 2048, SECONDS = 200 };
    static double samples[SECONDS * RATE_HZ];
    /* GWOSC's bits: CBC and detchar at one signal, and a continuous wave at another. */
    unsigned injected[SECONDS] = {[49] = 1, [50] = 4, [100] = 8, [155] = 2};
    const test_path frames = test_scratch("flagged"), copy = test_scratch("copy");
    const test_path out = test_scratch("flagged-out");
    chirp_error err;
    chirp_psd psd;
    chirp_noise *noise;
    assert_ok(chirp_psd_design(RATE_HZ / 2.0, &psd, &err), err);
    assert_ok(chirp_noise_create(&psd, RATE_HZ, 1, "H1", &noise, &err), err);
    chirp_noise_fill(noise, TEST_GPS_S * RATE_HZ, CHIRP_COUNT(samples), samples);
    chirp_noise_free(noise);
    chirp_psd_free(&psd);
    const chirp_frame frame = {.detector = "H1",
                               .kind = "TEST",
                               .start_s = TEST_GPS_S,
                               .duration_s = SECONDS,
                               .sample_rate_hz = RATE_HZ,
                               .samples = samples,
                               .injected = injected};
    assert_ok(chirp_make_folders(frames.text, &err), err);
    assert_ok(chirp_frame_write(&frame, frames.text, &err), err);
    test_run_ok("replay", "--speed", "0", "--frame-length", "64", "-o", copy.text, frames.text);
    /* With no follow-up, the merge reads none of the flags itself. */
    const test_path shard = test_scratch("flagged-shard");
    test_run_ok("search", "--bank", test_write_text("one.txt", "mass1 mass2\n30 30\n").text, "-s",
                setting("injections.file", signals).text, "--shard=0/1", "-o", shard.text,
                copy.text);
    const test_process run =
        test_run_ok("merge", "-soutput.followup_far=0", "-o", out.text, shard.text);
    assert_contains(run.out, "hardware injection");
    for (int t = 50; t <= 150; t += 50) {
        json_t *best = test_best(test_near(test_candidates(out.text), (double)TEST_GPS_S + t, 1));
        json_t *kinds = test_member(best, "hardware_injections");
        assert_int_equal(json_array_size(kinds), t == 50 ? 2 : 0);
        if (t == 50)
            assert_string_equal(json_string_value(json_array_get(kinds, 1)), "detchar");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_a_list_reads_alike),
        cmocka_unit_test(bad_lists_are_refused_with_the_cause),
        cmocka_unit_test(published_lists_load),
        cmocka_unit_test(a_search_obeys_the_lists),
        cmocka_unit_test(hardware_injections_reach_the_candidate_through_a_replay_and_a_merge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
