/* Alerts, from a candidates.jsonl that the test writes. */
#include "support/results.h"
#include "support/waiting.h"

#include "core/file.h"
#include "service/alerts.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static test_path folder;
static chirp_alerts *alerts;

static chirp_path in_folder(const char *name)
{
    chirp_path path;
    chirp_error err;
    assert_ok(chirp_path_join(folder.text, name, &path, &err), err);
    return path;
}

static void append(const char *text)
{
    FILE *file = fopen(in_folder("candidates.jsonl").text, "ae");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
    if (alerts)
        chirp_alerts_wake(alerts);
}

static void append_event(int event, double far_hz)
{
    char line[128];
    snprintf(line, sizeof line, "{\"event_id\": \"E%d\", \"far_hz\": %g}\n", event, far_hz);
    append(line);
}

static int make_folder(void **state)
{
    (void)state;
    static int made;
    char name[64];
    chirp_error err;
    snprintf(name, sizeof name, "r\xe9sultats %d", made++); /* not UTF-8 */
    folder = test_scratch(name);
    assert_ok(chirp_make_folders(folder.text, &err), err);
    append("");
    return 0;
}

static int stop(void **state)
{
    (void)state;
    chirp_alerts_free(alerts);
    alerts = NULL;
    return 0;
}

/* Takes over the command. */
static void start_command(json_t *command, double timeout_s, int retries)
{
    const chirp_alert_policy policy = {command, 1e-6, 0, timeout_s, retries};
    chirp_error err;
    assert_ok(chirp_alerts_create(folder.text, &alerts, &err), err);
    chirp_alerts_set_policy(alerts, &policy);
    json_decref(command);
    chirp_alerts_wake(alerts);
}

/* The script runs in the folder. */
static void start(const char *script, double timeout_s, int retries)
{
    start_command(json_pack("[ss s+]", "sh", "-c", "cd \"$CHIRP_ALERT_FOLDER\"; ", script),
                  timeout_s, retries);
}

static const char *text_of(const char *name)
{
    return test_read_text(in_folder(name).text);
}

static chirp_alert_counts counts(void)
{
    return chirp_alerts_counts(alerts);
}

static bool selects(double snr, const char *line)
{
    json_t *parsed = json_loads(line, 0, NULL);
    assert_non_null(parsed);
    const bool selected =
        chirp_policy_selects(&(chirp_alert_policy){.far_hz = 1e-6, .snr = snr}, parsed);
    json_decref(parsed);
    return selected;
}

static void a_young_background_raises_no_alert_unless_asked(void **state)
{
    (void)state;
    const char *unknown = "{\"far_hz\": null, \"network_snr\": 30}";
    const char *weak_limit = "{\"far_hz\": 1e-4, \"far_is_limit\": true, \"network_snr\": 30}";
    assert_true(selects(0, "{\"far_hz\": 9e-7}"));
    assert_true(selects(0, "{\"far_hz\": 9e-7, \"far_is_limit\": true}"));
    assert_false(selects(0, unknown) || selects(0, weak_limit));
    assert_true(selects(12, unknown) && selects(12, weak_limit));
    assert_false(selects(31, unknown) || selects(31, weak_limit));
    assert_true(selects(12, "{\"far_hz\": 1e-4, \"far_is_limit\": false, \"network_snr\": 30}"));
}

static void the_command_gets_the_candidate_and_its_files(void **state)
{
    (void)state;
    start("cat >stdin; env >env", 100, 0);
    append("{\"event_id\": \"E1\", \"far_hz\": 1e-8, \"gps\": 1187008882.443,");
    usleep(50000); /* half a line is waited for */
    append(" \"early_warning\": true, \"followup\": {\"file\": \"a.h5\", \"coinc_xml\": "
           "\"a.xml\"}}\n");
    assert_eventually(counts().sent == 1);
    assert_contains(text_of("stdin"), "\"gps\": 1187008882.443,");
    assert_contains(text_of("stdin"), "\"update\": false}\n");
    assert_contains(text_of("env"), "CHIRP_ALERT_EARLY_WARNING=1\n");
    assert_contains(text_of("env"), "CHIRP_ALERT_ID=E1-0\n");
    assert_contains(text_of("env"), in_folder("followup/a.h5\n").text);
    assert_contains(text_of("env"), in_folder("coinc/a.xml\n").text);
}

static void arguments_meet_no_shell(void **state)
{
    (void)state;
    const test_path target = test_scratch("a b; $HOME *");
    start_command(json_pack("[ss]", "touch", target.text), 100, 0);
    append_event(1, 1e-8);
    assert_eventually(counts().sent == 1);
    assert_int_equal(access(target.text, F_OK), 0);
}

static void the_command_inherits_no_descriptor_signal_or_socket(void **state)
{
    (void)state;
    const int leaky = open(test_write_text("private", "").text, O_RDONLY);
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigprocmask(SIG_BLOCK, &blocked, &before);
    signal(SIGPIPE, SIG_IGN);
    setenv("NOTIFY_SOCKET", test_scratch("notify").text, 1);
    const test_path copy = test_scratch("copied-status");
    start_command(json_pack("[sss]", "cp", "/proc/self/status", copy.text), 100, 0);
    append_event(1, 1e-8);
    assert_eventually(counts().sent == 1);
    stop(NULL);
    start("ls -l /proc/self/fd/ >fds; env >env", 100, 0);
    append_event(2, 1e-8);
    assert_eventually(counts().sent == 1);
    stop(NULL);
    unsetenv("NOTIFY_SOCKET");
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(leaky);
    assert_int_equal(test_count_in_file(copy.text, "SigBlk:\t0000000000000000"), 1);
    const char *ignored = strstr(test_read_text(copy.text), "SigIgn:\t");
    assert_non_null(ignored);
    assert_int_equal(strtoull(ignored + 8, NULL, 16) & 0x7fffffff, 0);
    assert_int_equal(test_count_in_file(in_folder("fds").text, " -> "), 4); /* one is ls's own */
    assert_null(strstr(text_of("env"), "NOTIFY_SOCKET"));
}

static void an_events_alerts_are_in_order_and_updates_are_marked(void **state)
{
    (void)state;
    append_event(1, 1e-3); /* no alert, so the first that is one updates nothing */
    append_event(1, 1e-7);
    append("not JSON\n");
    append_event(1, 1e-8);
    start("echo $CHIRP_ALERT_UPDATE $CHIRP_ALERT_TRY >>log; [ $(wc -l <log) != 1 ]", 100, 1);
    assert_eventually(counts().sent == 2);
    assert_string_equal(text_of("log"), "0 1\n0 2\n1 1\n");
    assert_int_equal(counts().failed_tries, 1);
    assert_string_equal(counts().problem.message, "");
}

static void a_hanging_command_is_killed_with_all_that_it_started(void **state)
{
    (void)state;
    start("sleep 1000 & echo $! >pid; wait", 2, 0);
    append_event(1, 1e-8);
    assert_eventually(counts().abandoned == 1);
    assert_eventually(test_has_ended(in_folder("pid").text));
}

static void a_flood_runs_few_commands_at_once_and_loses_none(void **state)
{
    (void)state;
    enum { EVENTS = CHIRP_OUTBOX_SIZE + 20 };
    for (int event = 0; event < EVENTS; event++)
        append_event(event, 1e-8);
    start("echo $CHIRP_ALERT_EVENT >>log; until [ -e go ]; do sleep 0.05; done", 1000, 0);
    assert_eventually(test_count_in_file(in_folder("log").text, "E") >= 8);
    usleep(100000);
    assert_int_equal(test_count_in_file(in_folder("log").text, "E"), 8);
    chirp_error err;
    assert_ok(chirp_file_write(in_folder("go").text, "", 0, &err), err);
    assert_eventually(counts().sent == EVENTS);
    assert_int_equal(test_count_in_file(in_folder("log").text, "E"), EVENTS);
}

static void a_restart_sends_only_what_is_owed(void **state)
{
    (void)state;
    append_event(1, 1e-8);
    start_command(NULL, 100, 0); /* from before there was a command */
    stop(NULL);
    append_event(2, 1e-8);
    append_event(3, 1e-8);
    start("[ $CHIRP_ALERT_EVENT = E3 ]", 100, 100);
    assert_eventually(counts().sent == 1 && counts().failed_tries >= 2);
    assert_string_equal(counts().problem.message, "alert.command exited with 1");
    stop(NULL);
    append_event(3, 1e-9);
    start("echo $CHIRP_ALERT_UPDATE >>$CHIRP_ALERT_EVENT", 100, 0);
    stop(NULL);
    assert_int_not_equal(access(in_folder("E1").text, F_OK), 0);
    assert_string_equal(text_of("E2"), "0\n");
    assert_string_equal(text_of("E3"), "1\n");
}

static void a_damaged_record_is_reported_and_repeats_nothing(void **state)
{
    (void)state;
    chirp_error err;
    assert_ok(chirp_file_write(in_folder("alerts.json").text, "{\"curs", 6, &err), err);
    append_event(1, 1e-8);
    start("true", 100, 0);
    assert_eventually(strstr(counts().problem.message, "alerts.json is unreadable, damaged"));
    assert_int_equal(counts().sent, 0);
    assert_int_equal(remove(in_folder("alerts.json").text), 0);
    assert_eventually(counts().sent == 1);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, stop)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_young_background_raises_no_alert_unless_asked),
        IN_FOLDER(the_command_gets_the_candidate_and_its_files),
        IN_FOLDER(arguments_meet_no_shell),
        IN_FOLDER(the_command_inherits_no_descriptor_signal_or_socket),
        IN_FOLDER(an_events_alerts_are_in_order_and_updates_are_marked),
        IN_FOLDER(a_hanging_command_is_killed_with_all_that_it_started),
        IN_FOLDER(a_flood_runs_few_commands_at_once_and_loses_none),
        IN_FOLDER(a_restart_sends_only_what_is_owed),
        IN_FOLDER(a_damaged_record_is_reported_and_repeats_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
