/* `chirpd serve` on frames that land while it runs. */
#include "support/results.h"

#include "core/clock.h"
#include "core/file.h"

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { START_S = 1400000000, PATIENCE_S = 120 };

static test_path bank, frames; /* 96 one-second frames of H1 and L1, with a merger at 60.5 s */

static int set_up(void **state)
{
    (void)state;
    bank = test_write_text("bank.txt", "mass1 mass2\n30 30\n10 10\n");
    frames = test_scratch("frames");
    test_run_ok("simulate", "--sample-rate=2048", "--duration=96", "--frame-length=1",
                "--signal=10,10", "--merger=60.5", "--snr=30", "-o", frames.text);
    return 0;
}

typedef struct {
    test_path root;
    chirp_path out, h1, l1; /* the last two as operands */
} site;

static site make_site(const char *name)
{
    chirp_error err;
    site s = {.root = test_scratch(name)};
    assert_ok(chirp_path_join(s.root.text, "out", &s.out, &err), err);
    assert_ok(chirp_path_format(&s.h1, &err, "H1:%s/H1", s.root.text), err);
    assert_ok(chirp_path_format(&s.l1, &err, "L1:%s/L1", s.root.text), err);
    assert_ok(chirp_make_folders(s.h1.text + 3, &err), err);
    assert_ok(chirp_make_folders(s.l1.text + 3, &err), err);
    return s;
}

#define SERVE(s, ...) test_start("serve", "-o", (s).out.text, (s).h1.text, (s).l1.text, __VA_ARGS__)

static void land(const site *s, const char *detector, int from_s, int to_s)
{
    const test_path staged = test_scratch("staged");
    for (int second = from_s; second < to_s; second++) {
        char name[64];
        chirp_path source, target;
        chirp_error err;
        snprintf(name, sizeof name, "%c-%s_SIM-%d-1.hdf5", detector[0], detector, START_S + second);
        assert_ok(chirp_path_join(frames.text, name, &source, &err), err);
        assert_ok(chirp_path_format(&target, &err, "%s/%s/%s", s->root.text, detector, name), err);
        assert_int_equal(link(source.text, staged.text), 0);
        assert_int_equal(rename(staged.text, target.text), 0);
    }
}

static void land_both(const site *s, int from_s, int to_s)
{
    land(s, "H1", from_s, to_s);
    land(s, "L1", from_s, to_s);
}

/* Waits until summary.json says that H1 is analysed up to a time; with 0, until it is there. */
static void await_analysed(const site *s, double gps_s)
{
    chirp_path path;
    chirp_error err;
    assert_ok(chirp_path_join(s->out.text, "summary.json", &path, &err), err);
    for (const double until_s = chirp_clock_s() + PATIENCE_S; chirp_clock_s() < until_s;) {
        json_t *summary = json_load_file(path.text, 0, NULL);
        json_t *list = test_member(summary, "analysed.H1");
        json_t *last = json_array_get(list, json_array_size(list) - 1);
        const bool done = summary && json_number_value(json_array_get(last, 1)) >= gps_s;
        json_decref(summary);
        if (done)
            return;
        usleep(20000);
    }
    fail_msg("the daemon did not reach GPS %.0f", gps_s);
}

/* The last of the lines near a time, which must all be one event, each better than the last. */
static json_t *final_word(const site *s, double gps_s)
{
    json_t *near = test_near(test_candidates(s->out.text), gps_s, 2), *best = test_best(near);
    json_t *last = json_array_get(near, json_array_size(near) - 1);
    assert_near(test_number(last, "stat"), test_number(best, "stat"), 0);
    assert_true(json_is_string(test_member(best, "event_id")));
    for (size_t i = 0; i < json_array_size(near); i++)
        assert_true(json_equal(test_member(json_array_get(near, i), "event_id"),
                               test_member(best, "event_id")));
    assert_near(test_number(best, "gps"), gps_s, 0.03);
    return last;
}

static void a_candidate_is_written_while_the_daemon_runs(void **state)
{
    (void)state;
    const site s = make_site("live");
    const test_process daemon = SERVE(s, "--bank", bank.text, "-s", "serve.timeout=1000");
    await_analysed(&s, 0);
    land_both(&s, 0, 50);
    await_analysed(&s, START_S + 32);
    land(&s, "H1", 50, 90);
    usleep(300000); /* L1 is late, but within the time-out */
    land(&s, "L1", 50, 90);
    await_analysed(&s, START_S + 64);
    json_t *event = final_word(&s, START_S + 60.5);
    assert_near(test_number(event, "network_snr"), 30, 4);
    assert_int_equal(json_object_size(test_member(event, "detectors")), 2);
    assert_true(json_is_true(test_member(event, "far_is_limit")));
    assert_true(json_is_false(test_member(event, "early_warning")));
    assert_true(test_number(event, "latency_s") >= 0.3);
    assert_refused(test_finish(SERVE(s, "--bank", bank.text), 0), 2, "another run");

    assert_contains(test_succeeded(test_finish(daemon, SIGTERM)).out, "   1  1400000060.4");
    assert_near(test_number(final_word(&s, START_S + 60.5), "followup.detectors.L1.snr"),
                test_number(event, "detectors.L1.snr"), 0.1);
    json_t *summary = test_summary(s.out.text);
    assert_string_equal(json_string_value(test_member(summary, "state")), "stopped");
    assert_true(test_accounted_s(summary, "L1", START_S, START_S + 90, NULL) >= 86);
}

static void a_stalled_detector_is_given_up_on_and_rejoins(void **state)
{
    (void)state;
    const site s = make_site("stall");
    land(&s, "H1", 0, 80);
    land(&s, "L1", 0, 30);
    const test_process daemon = SERVE(s, "--bank", bank.text, "-s", "serve.timeout=0.3");
    await_analysed(&s, START_S + 64);
    json_t *event = final_word(&s, START_S + 60.5);
    assert_int_equal(json_object_size(test_member(event, "detectors")), 1);
    land_both(&s, 80, 96);
    test_succeeded(test_finish(daemon, SIGINT));
    json_t *summary = test_summary(s.out.text);
    assert_near(test_accounted_s(summary, "L1", START_S, START_S + 96, "no data"), 50, 0);
    assert_true(test_accounted_s(summary, "L1", START_S, START_S + 96, NULL) >= 40);
}

static void a_better_candidate_is_an_update(void **state)
{
    (void)state;
    const site s = make_site("update");
    char setting[1100];
    const test_path earlier = test_write_text(
        "earlier.txt", "tc mass1 mass2 distance dec ra inclination polarization coa_phase\n"
                       "1400000055 30 30 2500 1.57 0 0 0 0\n");
    snprintf(setting, sizeof setting, "injections.file=%s", earlier.text);
    const test_process daemon = SERVE(s, "--bank", bank.text, "-s", setting, "-s", "serve.stride=1",
                                      "-s", "serve.timeout=1000");
    land_both(&s, 0, 59);
    await_analysed(&s, START_S + 56);
    json_t *first = final_word(&s, START_S + 55);
    land_both(&s, 59, 80);
    test_succeeded(test_finish(daemon, SIGTERM));
    json_t *second = final_word(&s, START_S + 60.5);
    assert_true(json_equal(test_member(first, "event_id"), test_member(second, "event_id")));
}

static void a_bank_is_placed_on_the_first_strain(void **state)
{
    (void)state;
    const site s = make_site("placed");
    const test_process daemon = SERVE(s, "-s", "bank.mass_min=9", "-s", "bank.mass_max=12");
    land_both(&s, 0, 80);
    await_analysed(&s, START_S + 64);
    test_succeeded(test_finish(daemon, SIGTERM));
    assert_true(test_number(final_word(&s, START_S + 60.5), "network_snr") > 24);
}

static void replayed_gw170817_raises_one_event(void **state)
{
    (void)state;
    const test_path h1 = test_data("strain/H-H1_GWOSC_4KHZ_R1-1187008867-32.hdf5");
    const test_path l1 = test_data("strain/L-L1_GWOSC_4KHZ_R1-1187008867-32.hdf5");
    const test_path bns = test_write_text("bns.txt", "mass1 mass2\n60 10\n1.3757 1.3757\n");
    const site s = make_site("replay");
    const test_process daemon = SERVE(s, "--bank", bns.text);
    await_analysed(&s, 0);
    test_run_ok("replay", "--speed=20", "-o", s.root.text, h1.text, l1.text);
    await_analysed(&s, 1187008884);
    test_succeeded(test_finish(daemon, SIGTERM));
    json_t *event = final_word(&s, 1187008882.44);
    assert_true(test_number(event, "network_snr") >= 24);
    assert_near(test_number(event, "latency_s"), 0, PATIENCE_S);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_candidate_is_written_while_the_daemon_runs),
        cmocka_unit_test(a_stalled_detector_is_given_up_on_and_rejoins),
        cmocka_unit_test(a_better_candidate_is_an_update),
        cmocka_unit_test(a_bank_is_placed_on_the_first_strain),
        cmocka_unit_test(replayed_gw170817_raises_one_event),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
