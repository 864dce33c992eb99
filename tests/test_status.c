/* Health, on a clock that the test turns; the latest candidates; and the listening socket. */
#include "support/results.h"

#include "service/listen.h"
#include "service/monitor.h"
#include "service/recent.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static chirp_monitor monitor;

static int reset(void **state)
{
    (void)state;
    monitor = (chirp_monitor){.stall_timeout_s = 60};
    return 0;
}

/* One second of H1, fed and finished at once. */
static void search_second(int now_s, chirp_skip_reason reason, double backlog_s)
{
    const chirp_progress progress = {
        .span = {now_s * CHIRP_SECOND, (now_s + 1) * CHIRP_SECOND},
        .backlog_s = backlog_s,
        .detector_count = 1,
        .detectors = {{"H1", reason, .analysed_s = !reason, .range_mpc = reason ? 0 : 150}}};
    chirp_monitor_feed(&monitor, 1, now_s);
    chirp_monitor_span(&monitor, &progress, now_s);
}

static void assert_health(double now_s, const char *state, bool alive)
{
    const chirp_health health = chirp_monitor_health(&monitor, "", now_s);
    assert_string_equal(health.state, state);
    assert_int_equal(health.healthy, strcmp(state, "searching") == 0);
    assert_int_equal(health.alive, alive);
}

static void assert_reason(double now_s, const char *reason)
{
    json_t *status = chirp_monitor_status(&monitor, now_s);
    assert_string_equal(json_string_value(test_member(status, "detectors.H1.reason")), reason);
    assert_true(json_is_null(test_member(status, "detectors.H1.range_mpc")));
    json_decref(status);
}

static void no_strain_is_unhealthy_but_needs_no_restart(void **state)
{
    (void)state;
    assert_health(1000, "starting", true);
    search_second(1000, CHIRP_SKIP_NO_PSD, 0);
    assert_health(1000, "starting", true);
    search_second(1001, CHIRP_SKIP_NONE, 0);
    assert_health(1060, "searching", true);
    chirp_monitor_feed(&monitor, 0, 1070);
    assert_health(1070, "no_strain", true);
    assert_reason(1070, "no data");
    search_second(1071, CHIRP_SKIP_NOT_FINITE, 0);
    assert_health(1071, "no_strain", true);
    assert_reason(1071, chirp_skip_reason_text(CHIRP_SKIP_NOT_FINITE));
    search_second(1072, CHIRP_SKIP_NONE, 61);
    assert_health(1072, "behind", true);
    search_second(1073, CHIRP_SKIP_NONE, 0);
    assert_health(1073, "searching", true);
    assert_false(chirp_monitor_health(&monitor, "the command fails", 1073).healthy);
}

static void a_span_that_never_ends_is_stuck_though_the_feed_goes_on(void **state)
{
    (void)state;
    search_second(1000, CHIRP_SKIP_NONE, 0);
    chirp_monitor_feed(&monitor, 256, 1000);
    chirp_monitor_feed(&monitor, 0, 1300);
    assert_health(1300, "searching", true); /* a long stride may take as long as it lasts */
    chirp_monitor_feed(&monitor, 0, 1320);
    assert_health(1320, "stuck", false);
    assert_reason(1320, "search stuck");
}

static void the_history_is_the_last_hour(void **state)
{
    (void)state;
    for (int now_s = 0; now_s < 10000; now_s++)
        search_second(now_s, CHIRP_SKIP_NONE, 0);
    json_t *history = chirp_monitor_history(&monitor);
    assert_int_equal(json_array_size(history), 720);
    assert_near(test_number(json_array_get(history, 0), "gps"), 10000 - 3595, 0);
    assert_near(test_number(json_array_get(history, 719), "range_mpc.H1"), 150, 0);
    json_decref(history);
}

static void noise_does_not_push_a_significant_candidate_off_the_list(void **state)
{
    (void)state;
    const chirp_alert_policy policy = {.far_hz = 1e-6};
    const test_path folder = test_scratch("");
    FILE *file = fopen(test_scratch("candidates.jsonl").text, "we");
    assert_non_null(file);
    const char *format =
        "{\"event_id\": \"E%d\", \"gps\": 1187008882, \"stat\": %d, \"far_hz\": %g}\n";
    fprintf(file, format, 0, 10, 1e-8); /* from before a restart */
    fflush(file);
    chirp_recent recent = {0};
    assert_true(chirp_recent_read(&recent, folder.text, &policy));
    fprintf(file, format, 0, 20, 1e-9);
    fprintf(file, format, 0, 20, 1e-9); /* followed up */
    for (int event = 1; event <= 100; event++)
        fprintf(file, format, event, 5, 1e-3);
    fclose(file);
    assert_true(chirp_recent_read(&recent, folder.text, &policy));
    assert_int_equal(recent.events, 100);
    assert_int_equal(recent.updates, 1);
    assert_int_equal(json_array_size(recent.lines), 40);
    assert_string_equal(chirp_line_event_id(json_array_get(recent.lines, 0)), "E100");
    json_t *update = json_array_get(recent.lines, 38);
    assert_near(test_number(update, "stat"), 20, 0);
    assert_true(json_is_true(test_member(update, "update")));
    assert_string_equal(json_string_value(test_member(update, "utc")), "2017-08-17 12:41:04");
    chirp_recent_free(&recent);
}

static void a_taken_port_gives_way_only_if_it_may(void **state)
{
    (void)state;
    chirp_listener first, second;
    chirp_error err;
    assert_ok(chirp_listen("127.0.0.1:0", false, &first, &err), err);
    assert_int_equal(chirp_listen(first.address, false, &second, &err), CHIRP_ERR_CONFIG);
    assert_contains(err.message, "in use");
    assert_ok(chirp_listen(first.address, true, &second, &err), err);
    assert_string_not_equal(first.address, second.address);
    assert_true(second.is_loopback);
    close(first.descriptor);
    close(second.descriptor);
}

static void a_malformed_address_is_refused(void **state)
{
    (void)state;
    static const char *const bad[] = {"8642",  ":0",   "127.0.0.1",          "127.0.0.1:65536",
                                      "::1:0", "[::1", "http://127.0.0.1:0", NULL};
    for (const char *const *address = bad; *address; address++) {
        chirp_listener listener;
        chirp_error err;
        assert_int_equal(chirp_listen(*address, false, &listener, &err), CHIRP_ERR_CONFIG);
        assert_contains(err.message, "is not HOST:PORT");
    }
}

static void loopback_answers_to_no_name_that_a_web_page_can_own(void **state)
{
    (void)state;
    static const char *const good[] = {"localhost", "LocalHost:9000", "127.0.0.1:1", "[::1]:1",
                                       NULL};
    static const char *const bad[] = {"site.example:1", "localhost.site.example",
                                      "127.0.0.1.site.example:1", "", NULL};
    const chirp_listener loopback = {.host = "127.0.0.1", .is_loopback = true};
    for (const char *const *host = good; *host; host++)
        assert_true(chirp_listener_admits(&loopback, *host));
    for (const char *const *host = bad; *host; host++)
        assert_false(chirp_listener_admits(&loopback, *host));
    assert_true(chirp_listener_admits(&(chirp_listener){.host = "0.0.0.0"}, "site.example"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(no_strain_is_unhealthy_but_needs_no_restart, reset),
        cmocka_unit_test_setup(a_span_that_never_ends_is_stuck_though_the_feed_goes_on, reset),
        cmocka_unit_test_setup(the_history_is_the_last_hour, reset),
        cmocka_unit_test(noise_does_not_push_a_significant_candidate_off_the_list),
        cmocka_unit_test(a_taken_port_gives_way_only_if_it_may),
        cmocka_unit_test(a_malformed_address_is_refused),
        cmocka_unit_test(loopback_answers_to_no_name_that_a_web_page_can_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
