/* `chirpd serve` as an operator meets it: HTTP, alerts, SIGHUP, systemd and a faulty device. */
#include "support/results.h"
#include "support/waiting.h"

#include "chirp/source.h"
#include "core/file.h"
#include "h5/h5.h"

#include <arpa/inet.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { START_S = 1400000000, PIECE_S = 48, MERGER_S = 36 };

#define LISTEN "service = { listen = \"127.0.0.1:0\"; };"

static test_path root; /* of the test in hand */
static test_process daemon_process;

static chirp_path at(const char *name)
{
    chirp_path path;
    chirp_error err;
    assert_ok(chirp_path_join(root.text, name, &path, &err), err);
    return path;
}

static void write_file(const char *name, const char *text)
{
    chirp_error err;
    assert_ok(chirp_file_write(at(name).text, text, strlen(text), &err), err);
}

static int make_root(void **state)
{
    (void)state;
    static int made;
    char name[32];
    chirp_error err;
    snprintf(name, sizeof name, "site-%d", made++);
    root = test_scratch(name);
    assert_ok(chirp_make_folders(at("H1").text, &err), err);
    assert_ok(chirp_make_folders(at("L1").text, &err), err);
    write_file("bank.txt", "mass1 mass2\n10 10\n");
    return 0;
}

static void start(const char *settings)
{
    chirp_path h1, l1;
    chirp_error err;
    assert_ok(chirp_path_format(&h1, &err, "H1:%s", at("H1").text), err);
    assert_ok(chirp_path_format(&l1, &err, "L1:%s", at("L1").text), err);
    write_file("chirpd.cfg", settings);
    daemon_process = test_start("serve", "-c", at("chirpd.cfg").text, "--bank", at("bank.txt").text,
                                "--device=cpu", "-o", at("out").text, h1.text, l1.text);
}

static int logged(const char *text)
{
    return test_count_in_file(test_log_path(daemon_process).text, text);
}

static void reload(const char *settings, const char *outcome)
{
    const int before = logged(outcome);
    write_file("chirpd.cfg", settings);
    assert_int_equal(kill(daemon_process.pid, SIGHUP), 0);
    assert_eventually(logged(outcome) > before);
}

/* A frame for each detector. `signal` is an option of `chirpd simulate`, or NULL. */
static void land(int start_s, int length_s, const char *signal)
{
    char first[32], length[32];
    snprintf(first, sizeof first, "%d", START_S + start_s);
    snprintf(length, sizeof length, "%d", length_s);
    test_run_ok("simulate", "--sample-rate=2048", "--start", first, "--duration", length, "-o",
                at("staged").text, signal, "--snr=30");
    for (const char *site = "HL"; *site; site++) {
        char name[128];
        snprintf(name, sizeof name, "staged/%c-%c1_SIM-%s-%s.hdf5", *site, *site, first, length);
        const chirp_path staged = at(name);
        snprintf(name, sizeof name, "%c1/%.64s", *site, chirp_path_name(staged.text));
        assert_int_equal(rename(staged.text, at(name).text), 0);
    }
}

/* Its merger is three quarters of the way through. */
static void land_piece(int piece)
{
    land(piece * PIECE_S, PIECE_S, "--signal=10,10");
}

/* The port that this daemon last said it has. */
static int port(void)
{
    static const char said[] = "status page at http://127.0.0.1:";
    assert_eventually(logged(said) || logged("without libmicrohttpd"));
    if (!logged(said))
        skip();
    long number = 0;
    for (const char *log = test_read_text(test_log_path(daemon_process).text);
         (log = strstr(log, said)); log++)
        number = strtol(log + strlen(said), NULL, 10);
    return (int)number;
}

/* The whole reply, which lasts until the next. */
static const char *ask(const char *method, const char *path, const char *host)
{
    static char reply[1 << 16];
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_port = htons((uint16_t)port()),
                                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int peer = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(connect(peer, (const struct sockaddr *)&address, sizeof address), 0);
    dprintf(peer, "%s %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n", method, path, host);
    const ssize_t size = recv(peer, reply, sizeof reply - 1, MSG_WAITALL);
    close(peer);
    assert_true(size > 0);
    reply[size] = '\0';
    return reply;
}

static const char *get(const char *path)
{
    return ask("GET", path, "localhost");
}

/* It lasts until the next. */
static json_t *status(void)
{
    static json_t *kept;
    json_decref(kept);
    kept = json_loads(strstr(get("/status"), "\r\n\r\n"), 0, NULL);
    assert_non_null(kept);
    return kept;
}

static void the_server_tells_what_the_search_does(void **state)
{
    (void)state;
    start(LISTEN);
    assert_contains(get("/health"), " 503 ");
    assert_contains(get("/metrics"), "chirpd_state{state=\"starting\"} 1\n");
    land_piece(0);
    assert_eventually(strstr(get("/health"), " 200 "));
    assert_eventually(strstr(get("/status"), "\"event_id\": \"E140000003"));
    assert_eventually(json_number_value(test_member(status(), "gps")) > START_S + 40);
    /* Advanced LIGO's design curve gives about 195 Mpc; a short estimate of it reads higher. */
    assert_near(test_number(status(), "detectors.L1.range_mpc"), 200, 25);
    assert_true(test_number(status(), "detectors.H1.analysed_s") > 20);
    assert_contains(get("/metrics"), "chirpd_detector_searched{detector=\"H1\"} 1\n");
    assert_contains(get("/history"), "\"range_mpc\":{\"H1\":");
    assert_contains(get("/"), "<title>chirpd</title>");
    assert_contains(get("/candidates.jsonl"), " 404 ");
    assert_contains(ask("POST", "/status", "localhost"), " 405 ");
    assert_contains(ask("GET", "/status", "site.example"), " 403 ");

    reload("service = { listen = \"127.0.0.1:0\"; stall_timeout = 0.5; };", "settings reloaded");
    assert_eventually(strstr(get("/health"), "no_strain: "));
    assert_contains(get("/health"), " 503 ");
    test_succeeded(test_finish(daemon_process, SIGTERM));
}

static void bad_settings_are_refused_before_anything_is_written(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"alert = { command = \"echo hello\"; };", "there is no shell"},
        {"alert = { command = [\"/no/such/program\"]; };", "is not a program"},
        {"alert = { command = (\"echo\", 3); };", "list of quoted strings"},
        {"service = { listen = \"8642\"; };", "service.listen"},
        {NULL}};
    for (size_t i = 0; cases[i][0]; i++) {
        start(cases[i][0]);
        assert_refused(test_finish(daemon_process, 0), 2, cases[i][1]);
        assert_int_not_equal(access(at("out").text, F_OK), 0);
    }
}

/* Notes each alert for a piece's merger in `sent`, but hangs while there is a file `hang`. */
#define ALERT(more)                                                                                \
    "alert = { far = 0; snr = 20; " more " command = [\"sh\", \"-c\", \""                          \
    "cd $CHIRP_ALERT_FOLDER/..; if [ -e hang ]; then echo $$ >pid; exec sleep 1000; fi; "          \
    "echo $CHIRP_ALERT_ID >>sent\"]; };"

static int sent(int piece)
{
    char id[32]; /* the signal arrives some milliseconds before it merges at the geocentre */
    snprintf(id, sizeof id, "E%d", START_S + piece * PIECE_S + MERGER_S - 1);
    return test_count_in_file(at("sent").text, id);
}

static void hang_on_first_merger(const char *settings)
{
    write_file("hang", "");
    start(settings);
    land_piece(0);
    assert_eventually(test_count_in_file(at("pid").text, "\n"));
    assert_int_equal(remove(at("hang").text), 0);
}

static void a_hanging_command_holds_up_neither_search_nor_next_alert(void **state)
{
    (void)state;
    hang_on_first_merger(ALERT("timeout = 1000;"));
    land_piece(1);
    assert_eventually(sent(1));
    assert_false(test_has_ended(at("pid").text));
    assert_int_equal(sent(0), 0);
    test_finish(daemon_process, SIGKILL);
    assert_eventually(test_has_ended(at("pid").text));
}

static void a_kill_loses_no_alert_and_repeats_none(void **state)
{
    (void)state;
    hang_on_first_merger(ALERT("timeout = 1000;"));
    test_finish(daemon_process, SIGKILL);
    start(ALERT(""));
    assert_eventually(sent(0));
    land_piece(1);
    assert_eventually(sent(1));
    test_succeeded(test_finish(daemon_process, SIGTERM));
    start(ALERT(""));
    land_piece(2);
    assert_eventually(sent(2));
    test_succeeded(test_finish(daemon_process, SIGTERM));
    json_t *lines = test_candidates(at("out").text);
    for (int piece = 0; piece < 3; piece++) {
        json_t *near = test_near(lines, START_S + piece * PIECE_S + MERGER_S, 1);
        assert_int_equal(sent(piece), json_array_size(near));
    }
}

static double last_trigger_threshold(void)
{
    glob_t files;
    chirp_h5 *file;
    chirp_error err;
    double threshold;
    assert_int_equal(glob(at("out/triggers/H1-*.h5").text, 0, NULL, &files), 0);
    assert_ok(chirp_h5_open(files.gl_pathv[files.gl_pathc - 1], &file, &err), err);
    assert_ok(
        chirp_h5_read_attribute(file, "/", "trigger_threshold", CHIRP_H5_F64, &threshold, &err),
        err);
    chirp_h5_close(file);
    globfree(&files);
    return threshold;
}

static void a_reload_changes_what_it_can_and_names_the_rest(void **state)
{
    (void)state;
    char settings[8192];
    start(LISTEN);
    land_piece(0);
    assert_eventually(strstr(get("/status"), "\"event_id\": \"E140000003"));
    write_file("veto.txt", "1400000060 1400000064\n");
    snprintf(settings, sizeof settings,
             LISTEN ALERT("") "veto = { L1 = \"%s\"; }; filter = { f_low = 30; };"
                              "output = { trigger_threshold = 7; };",
             at("veto.txt").text);
    reload(settings, "settings reloaded");
    assert_int_equal(logged("filter.f_low keeps its old value"), 1);
    json_t *waiting = test_member(status(), "settings.need_new_run");
    assert_int_equal(json_array_size(waiting), 1);
    assert_string_equal(json_string_value(json_array_get(waiting, 0)), "filter.f_low");

    reload("alert = { far = ", "keeping the old settings");
    reload("veto = { file = \"/no/such/list\"; };", "keeping the old settings");
    reload("service = { listen = \"nowhere\"; };", "keeping the old settings");
    assert_near(test_number(status(), "settings.refused"), 3, 0);
    assert_contains(json_string_value(test_member(status(), "settings.problem")), "HOST:PORT");

    land_piece(1);
    assert_eventually(sent(1));
    test_succeeded(test_finish(daemon_process, SIGTERM));
    assert_near(test_accounted_s(test_summary(at("out").text), "L1", START_S, START_S + 2 * PIECE_S,
                                 chirp_skip_reason_text(CHIRP_SKIP_VETO)),
                4, 0);
    assert_near(last_trigger_threshold(), 7, 0);
}

/* A stand-in for systemd, which a daemon started next will talk to. */
static int open_manager(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    assert_true(snprintf(address.sun_path, sizeof address.sun_path, "%s", at("notify").text) <
                (int)sizeof address.sun_path);
    const int manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    assert_int_equal(bind(manager, (const struct sockaddr *)&address, sizeof address), 0);
    setenv("NOTIFY_SOCKET", address.sun_path, 1);
    setenv("WATCHDOG_USEC", "100000", 1);
    return manager;
}

/* Reads messages up to one that starts with the text, or until there are no more. */
static bool heard(int manager, const char *text)
{
    char message[512];
    for (ssize_t size; (size = recv(manager, message, sizeof message, 0)) > 0;)
        if ((size_t)size >= strlen(text) && memcmp(message, text, strlen(text)) == 0)
            return true;
    return false;
}

static int clean_environment(void **state)
{
    (void)state;
    unsetenv("NOTIFY_SOCKET");
    unsetenv("WATCHDOG_USEC");
    return 0;
}

static void await_ready(int manager)
{
    assert_eventually(heard(manager, "READY=1") || logged("without libsystemd"));
    if (logged("without libsystemd"))
        skip();
}

static void systemd_hears_of_readiness_reloads_and_the_end(void **state)
{
    (void)state;
    const int manager = open_manager();
    start("");
    await_ready(manager);
    assert_eventually(heard(manager, "WATCHDOG=1"));
    kill(daemon_process.pid, SIGHUP);
    assert_eventually(heard(manager, "RELOADING=1\nMONOTONIC_USEC="));
    assert_eventually(heard(manager, "READY=1"));
    kill(daemon_process.pid, SIGTERM);
    assert_eventually(heard(manager, "STOPPING=1"));
    close(manager);
    test_succeeded(test_finish(daemon_process, 0));
}

static void start_faulty(const char *settings)
{
    const char *given = getenv("CHIRPD");
    chirp_path program;
    chirp_error err;
    assert_ok(chirp_path_format(&program, &err, "%s", given ? given : "build/chirpd"), err);
    setenv("CHIRPD", FAULTY_CHIRPD, 1);
    setenv("CHIRP_TEST_HANG", at("hang-device").text, 1);
    setenv("CHIRP_TEST_FAIL", at("fail-device").text, 1);
    start(settings);
    setenv("CHIRPD", program.text, 1);
}

static void a_failed_device_ends_the_daemon_after_its_alerts(void **state)
{
    (void)state;
    start_faulty(ALERT(""));
    land_piece(0);
    assert_eventually(logged("candidate E140000003"));
    write_file("fail-device", "");
    land_piece(1);
    assert_refused(test_finish(daemon_process, 0), 1, "gpu 0: a simulated fault");
    assert_true(sent(0));
    assert_string_equal(json_string_value(test_member(test_summary(at("out").text), "state")),
                        "failed");
}

static void a_hung_device_starves_the_watchdog_and_fails_health(void **state)
{
    (void)state;
    const int manager = open_manager();
    start_faulty("service = { listen = \"127.0.0.1:0\"; stall_timeout = 1; };");
    await_ready(manager);
    land_piece(0);
    assert_eventually(!heard(manager, "none") &&
                      json_number_value(test_member(status(), "gps")) > START_S + PIECE_S - 1);
    write_file("hang-device", "");
    land(PIECE_S, 1, NULL); /* a longer span would be given longer */
    assert_eventually(!heard(manager, "none") && strstr(get("/health"), "stuck: "));
    assert_contains(get("/health"), " 503 ");
    assert_eventually(heard(manager, "STATUS=stuck"));
    usleep(300000);
    assert_false(heard(manager, "WATCHDOG=1"));
    assert_int_equal(remove(at("hang-device").text), 0);
    assert_eventually(heard(manager, "WATCHDOG=1"));
    close(manager);
    test_succeeded(test_finish(daemon_process, SIGTERM));
}

#define AT_SITE(test) cmocka_unit_test_setup_teardown(test, make_root, clean_environment)

int main(void)
{
    const struct CMUnitTest tests[] = {
        AT_SITE(the_server_tells_what_the_search_does),
        AT_SITE(bad_settings_are_refused_before_anything_is_written),
        AT_SITE(a_hanging_command_holds_up_neither_search_nor_next_alert),
        AT_SITE(a_kill_loses_no_alert_and_repeats_none),
        AT_SITE(a_reload_changes_what_it_can_and_names_the_rest),
        AT_SITE(systemd_hears_of_readiness_reloads_and_the_end),
        AT_SITE(a_failed_device_ends_the_daemon_after_its_alerts),
        AT_SITE(a_hung_device_starves_the_watchdog_and_fails_health),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
