/* `chirpd bench` through the binary. Rates are checked against the report's own times, not timed.
 */
#include "support/program.h"
#include "support/support.h"
#include "support/waiting.h"

#include "core/file.h"

#include <glob.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define SMALL                                                                                      \
    "--device", "cpu", "-s", "bank.mass_min=6", "-s", "bank.mass_max=9", "-s", "bank.spin_max=0"

static json_t *report_of(test_process process)
{
    json_t *report = json_loads(process.out, 0, NULL);
    assert_non_null(report);
    return report;
}

static double number(const json_t *object, const char *key)
{
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

static void classic_reports_each_engine_and_model(void **state)
{
    (void)state;
    const char *const runs[][2] = {
        {"fast", "taylorf2"}, {"direct", "taylorf2"}, {"direct", "taylort3"}};
    json_t *report =
        report_of(test_run_ok("bench", SMALL, "--samples", "65536", "--templates", "12", "--json"));
    assert_int_equal(number(report, "samples"), 65536);
    assert_int_equal(json_array_size(json_object_get(report, "runs")), 3);
    for (size_t i = 0; i < 3; i++) {
        const json_t *run = json_array_get(json_object_get(report, "runs"), i);
        assert_string_equal(json_string_value(json_object_get(run, "engine")), runs[i][0]);
        assert_string_equal(json_string_value(json_object_get(run, "model")), runs[i][1]);
        const double rate = 12 * number(run, "blocks") / number(run, "filter_s");
        assert_near(number(run, "templates_per_s") / rate, 1, 1e-4);
        assert_near(number(run, "trt") / rate, 16, 1e-3);
        assert_true(number(run, i ? "inverse_fft_ms" : "screen_ms") > 0);
    }
    json_decref(report);
}

static void loop_counts_only_the_time_searched(void **state)
{
    (void)state;
    json_t *report = report_of(test_run_ok("bench", SMALL, "--workload", "loop", "--duration", "64",
                                           "-s", "search.stride=32", "--json"));
    const json_t *run = json_array_get(json_object_get(report, "runs"), 0);
    assert_near(number(run, "trt") * number(run, "filter_s") / number(report, "templates"), 64,
                0.01);
    json_decref(report);
}

static void whole_runs_a_search(void **state)
{
    (void)state;
    json_t *report =
        report_of(test_run_ok("bench", SMALL, "--workload", "whole", "--duration", "40", "--json"));
    assert_near(number(report, "detector_s"), 79, 1);
    assert_true(number(report, "host_memory_gib") > 0);
    json_decref(report);
}

/* No alert can come before its merger's frame and the look-ahead have landed. */
static void live_times_each_alert(void **state)
{
    (void)state;
    json_t *report = report_of(test_run_ok("bench", SMALL, "--workload", "live", "--injections",
                                           "2", "-s", "coinc.cluster_window=1", "--json"));
    assert_int_equal(number(report, "detectors"), 3);
    assert_int_equal(number(report, "alerted"), 2);
    assert_true(number(report, "latency_median_s") > 0.45);
    json_decref(report);
}

static bool any_match(const char *folder, const char *pattern)
{
    chirp_path path;
    chirp_error err;
    glob_t found;
    assert_ok(chirp_path_join(folder, pattern, &path, &err), err);
    const bool any = glob(path.text, 0, NULL, &found) == 0;
    globfree(&found);
    return any;
}

static void a_stopped_benchmark_leaves_nothing(void **state)
{
    (void)state;
    static const char *const workloads[][2] = {{"--workload=whole", "--duration=8192"},
                                               {"--workload=live", "--injections=20"}};
    const test_path folder = test_scratch("temporary");
    chirp_error err;
    assert_ok(chirp_make_folders(folder.text, &err), err);
    for (size_t i = 0; i < 2; i++) {
        setenv("TMPDIR", folder.text, 1);
        const test_process bench = test_start("bench", SMALL, workloads[i][0], workloads[i][1]);
        unsetenv("TMPDIR");
        assert_eventually(any_match(folder.text, "*/bank.h5"));
        assert_refused(test_finish(bench, SIGTERM), 1, "stopped before the end");
        assert_false(any_match(folder.text, "*"));
    }
}

static void verify_passes_on_real_strain(void **state)
{
    (void)state;
    const test_path glitch = test_data("strain/L-L1_GWOSC_4KHZ_R1-1187008867-32.hdf5");
    const test_path event = test_data("strain/H-H1_LOSC_4_V2-1135136334-32.hdf5");
    json_t *report = report_of(test_run_ok("bench", SMALL, "--verify", "-s", "bank.mass_max=14",
                                           "--json", glitch.text, event.text));
    assert_true(number(report, "matched") > 100);
    assert_true(number(report, "share_on_direct_path") < 0.1);
    assert_true(json_is_true(json_object_get(report, "passed")));
    json_decref(report);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    assert_refused(test_run("bench", "--workload", "all"), 2, "classic, loop, whole or live");
    assert_refused(test_run("bench", "--duration", "10"), 2, "--samples");
    assert_refused(test_run("bench", "strain.h5"), 2, "only --verify");
    assert_refused(test_run("bench", SMALL, "--templates", "1000000"), 2, "--templates");
    assert_refused(test_run("bench", "--device", "63"), 2, "GPU 63");
}

static void verify_searches_only_what_a_search_would(void **state)
{
    (void)state;
    const test_path strain = test_scratch("strain");
    test_run_ok("simulate", "--duration=64", "--detectors=H1", "-o", strain.text);
    char veto[1100];
    snprintf(veto, sizeof veto, "-sveto.H1=%s",
             test_write_text("veto.txt", "1400000000 1400000064\n").text);
    assert_refused(test_run("bench", SMALL, "--verify", veto, strain.text), 2,
                   "no strain that can be searched");
    assert_refused(test_run("bench", SMALL, "--verify", "-ssearch.from=1400000100", strain.text), 2,
                   "search.from");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(classic_reports_each_engine_and_model),
        cmocka_unit_test(loop_counts_only_the_time_searched),
        cmocka_unit_test(whole_runs_a_search),
        cmocka_unit_test(live_times_each_alert),
        cmocka_unit_test(a_stopped_benchmark_leaves_nothing),
        cmocka_unit_test(verify_passes_on_real_strain),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(verify_searches_only_what_a_search_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
