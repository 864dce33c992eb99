/* `chirpd serve` on frames that land while it runs. */
#include "support/site.h"

#include <signal.h>
#include <stdio.h>

static test_path bank, frames; /* 96 one-second frames of H1 and L1, with a merger at 60.5 s */

static int set_up(void **state)
{
    (void)state;
    bank = test_write_text("bank.txt", "mass1 mass2\n30 30\n10 10\n");
    frames = test_scratch("frames");
    SITE_SIMULATE(frames, "--duration=96", "--signal=10,10", "--merger=60.5", "--snr=30");
    return 0;
}

static void a_candidate_is_written_while_the_daemon_runs(void **state)
{
    (void)state;
    const test_site s = site_make("live", frames);
    const test_process daemon = SITE_SERVE(s, "--bank", bank.text, "-s", "serve.timeout=1000");
    site_await_start(&s);
    site_land(&s, NULL, 0, 50);
    site_await(&s, 32);
    site_land(&s, "H1", 50, 90);
    usleep(300000); /* L1 is late, but within the time-out */
    site_land(&s, "L1", 50, 90);
    site_await(&s, 64);
    json_t *event = site_final_word(&s, 60.5);
    assert_near(test_number(event, "network_snr"), 30, 4);
    assert_int_equal(json_object_size(test_member(event, "detectors")), 2);
    assert_true(json_is_true(test_member(event, "far_is_limit")));
    assert_true(json_is_false(test_member(event, "early_warning")));
    assert_true(test_number(event, "latency_s") >= 0.3);
    assert_refused(test_finish(SITE_SERVE(s, "--bank", bank.text), 0), 2, "another run");

    assert_contains(test_succeeded(test_finish(daemon, SIGTERM)).out, "   1  1400000060.4");
    assert_near(test_number(site_final_word(&s, 60.5), "followup.detectors.L1.snr"),
                test_number(event, "detectors.L1.snr"), 0.1);
    json_t *summary = test_summary(s.out.text);
    assert_string_equal(json_string_value(test_member(summary, "state")), "stopped");
    assert_true(site_accounted_s(&s, "L1", 90, NULL) >= 86);
}

static void a_candidate_in_the_first_backlog_has_a_rate(void **state)
{
    (void)state;
    const test_site s = site_make("backlog", frames);
    site_land(&s, NULL, 0, 64);
    const test_process daemon = SITE_SERVE(s, "--bank", bank.text);
    site_await(&s, 63);
    test_succeeded(test_finish(daemon, SIGTERM));
    json_t *event = site_final_word(&s, 60.5);
    assert_true(test_number(event, "far_hz") < 1e-3);
    assert_true(json_is_true(test_member(event, "far_is_limit")));
}

static void a_restart_does_not_deny_earlier_candidates(void **state)
{
    (void)state;
    const test_site s = site_make("restart", frames);
    site_land(&s, NULL, 0, 64);
    test_process daemon = SITE_SERVE(s, "--bank", bank.text);
    site_await(&s, 63);
    assert_contains(test_succeeded(test_finish(daemon, SIGTERM)).out, "1400000060.4");
    daemon = SITE_SERVE(s, "--bank", bank.text);
    assert_eventually(test_count_in_file(test_log_path(daemon).text, "resuming") > 0);
    assert_string_equal(test_succeeded(test_finish(daemon, SIGTERM)).out, "No new candidates.\n");
}

static void a_stalled_detector_is_given_up_on_and_rejoins(void **state)
{
    (void)state;
    const test_site s = site_make("stall", frames);
    site_land(&s, "H1", 0, 80);
    site_land(&s, "L1", 0, 30);
    const test_process daemon = SITE_SERVE(s, "--bank", bank.text, "-s", "serve.timeout=0.3");
    site_await(&s, 64);
    json_t *event = site_final_word(&s, 60.5);
    assert_int_equal(json_object_size(test_member(event, "detectors")), 1);
    site_land(&s, "L1", 80, 81); /* until it is seen again, it is not waited for */
    site_land(&s, "H1", 80, 81);
    site_land(&s, NULL, 81, 96);
    test_succeeded(test_finish(daemon, SIGINT));
    assert_near(site_accounted_s(&s, "L1", 96, "no data"), 50, 0);
    assert_true(site_accounted_s(&s, "L1", 96, NULL) >= 40);
}

static void a_better_candidate_is_an_update(void **state)
{
    (void)state;
    const test_site s = site_make("update", frames);
    char setting[1100];
    const test_path earlier = test_write_text(
        "earlier.txt", "tc mass1 mass2 distance dec ra inclination polarization coa_phase\n"
                       "1400000055 30 30 2500 1.57 0 0 0 0\n");
    snprintf(setting, sizeof setting, "injections.file=%s", earlier.text);
    const test_process daemon = SITE_SERVE(s, "--bank", bank.text, "-s", setting, "-s",
                                           "serve.stride=1", "-s", "serve.timeout=1000");
    site_land(&s, NULL, 0, 59);
    site_await(&s, 56);
    json_t *first = site_final_word(&s, 55);
    site_land(&s, NULL, 59, 80);
    test_succeeded(test_finish(daemon, SIGTERM));
    json_t *second = site_final_word(&s, 60.5);
    assert_true(json_equal(test_member(first, "event_id"), test_member(second, "event_id")));
}

static void a_bank_is_placed_on_the_first_strain(void **state)
{
    (void)state;
    const test_site s = site_make("placed", frames);
    const test_process daemon = SITE_SERVE(s, "-s", "bank.mass_min=9", "-s", "bank.mass_max=12");
    site_land(&s, NULL, 0, 80);
    site_await(&s, 64);
    test_succeeded(test_finish(daemon, SIGTERM));
    assert_true(test_number(site_final_word(&s, 60.5), "network_snr") > 24);
}

static void replayed_gw170817_raises_one_event(void **state)
{
    (void)state;
    const test_path h1 = test_data("strain/H-H1_GWOSC_4KHZ_R1-1187008867-32.hdf5");
    const test_path l1 = test_data("strain/L-L1_GWOSC_4KHZ_R1-1187008867-32.hdf5");
    const test_path bns = test_write_text("bns.txt", "mass1 mass2\n60 10\n1.3757 1.3757\n");
    const test_site s = site_make("replay", frames);
    const test_process daemon = SITE_SERVE(s, "--bank", bns.text);
    site_await_start(&s);
    test_run_ok("replay", "--speed=20", "-o", s.root.text, h1.text, l1.text);
    site_await(&s, 1187008884 - SITE_START_S);
    test_succeeded(test_finish(daemon, SIGTERM));
    json_t *event = site_final_word(&s, 1187008882.44 - SITE_START_S);
    assert_true(test_number(event, "network_snr") >= 24);
    assert_near(test_number(event, "latency_s"), 0, 120);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_candidate_is_written_while_the_daemon_runs),
        cmocka_unit_test(a_candidate_in_the_first_backlog_has_a_rate),
        cmocka_unit_test(a_restart_does_not_deny_earlier_candidates),
        cmocka_unit_test(a_stalled_detector_is_given_up_on_and_rejoins),
        cmocka_unit_test(a_better_candidate_is_an_update),
        cmocka_unit_test(a_bank_is_placed_on_the_first_strain),
        cmocka_unit_test(replayed_gw170817_raises_one_event),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
