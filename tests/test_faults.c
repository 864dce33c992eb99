/* Faults in the daemon's frames. Each comes at a seeded moment before a merger, which must then be
 * found, with every second accounted for. */
#include "support/site.h"

#include <hdf5.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { END_S = 72, JUMP_S = 1000000 };
static const double MERGER_S = 60.5;

static test_path bank, frames;
static chirp_error err;

/* The store also holds the same seconds JUMP_S later, and one frame from long before. */
static int set_up(void **state)
{
    (void)state;
    bank = test_write_text("bank.txt", "mass1 mass2\n30 30\n10 10\n");
    frames = test_scratch("frames");
    SITE_SIMULATE(frames, "--duration=72", "--signal=10,10", "--merger=60.5", "--snr=30");
    SITE_SIMULATE(frames, "--start=1401000000", "--duration=72", "--signal=10,10", "--merger=60.5",
                  "--snr=30");
    SITE_SIMULATE(frames, "--start=1399000000", "--duration=1");
    srand48(6);
    return 0;
}

typedef struct {
    test_site site;
    test_process daemon;
    int at_s; /* the fault's second; all before it are analysed */
} trial;

/* For faults that the daemon need not wait out, the time-out is one that a slow test cannot reach.
 */
#define PATIENT "serve.timeout=1000"
#define HASTY "serve.timeout=0.5"

static trial begin(const char *name, const char *timeout)
{
    trial t = {.site = site_make(name, frames), .at_s = 25 + (int)(lrand48() % 15)};
    site_land(&t.site, NULL, 0, t.at_s);
    t.daemon = SITE_SERVE(t.site, "--bank", bank.text, "-s", timeout);
    site_await(&t.site, t.at_s - 1);
    return t;
}

/* The daemon is held meanwhile, so that only the fault can keep it waiting. */
static void land_at_once(const trial *t, int from_s, int to_s)
{
    assert_int_equal(kill(t->daemon.pid, SIGSTOP), 0);
    site_land(&t->site, NULL, from_s, to_s);
    assert_int_equal(kill(t->daemon.pid, SIGCONT), 0);
}

/* Lands the frames from a second on, and sees the merger found. */
static void conclude(trial *t, int from_s)
{
    const int origin_s = from_s >= JUMP_S ? JUMP_S : 0;
    land_at_once(t, from_s, origin_s + END_S);
    site_await(&t->site, origin_s + END_S - 1);
    t->daemon = test_succeeded(test_finish(t->daemon, SIGTERM));
    json_t *event = site_final_word(&t->site, origin_s + MERGER_S);
    assert_near(test_number(event, "network_snr"), 30, 5);
    assert_int_equal(json_object_size(test_member(event, "detectors")), 2);
}

/* L1 lost just that much for the reason, and H1 nothing. */
static void assert_lost(const trial *t, const char *reason, double lost_s)
{
    assert_near(site_accounted_s(&t->site, "L1", END_S, reason), lost_s, 0);
    assert_near(site_accounted_s(&t->site, "H1", END_S, reason), 0, 0);
    assert_true(site_accounted_s(&t->site, "L1", END_S, NULL) >=
                site_accounted_s(&t->site, "H1", END_S, NULL) - lost_s - 4);
    assert_true(site_accounted_s(&t->site, "H1", END_S, NULL) >= END_S - 14);
}

/* Writes the first share of a stored frame's bytes. */
static void copy_frame(const trial *t, double share, const char *to)
{
    const chirp_path from = site_stored(&t->site, "L1", t->at_s);
    struct stat info;
    assert_int_equal(stat(from.text, &info), 0);
    const size_t size = (size_t)(share * (double)info.st_size);
    assert_ok(chirp_file_write(to, test_read_text(from.text), size, &err), err);
}

static void late_frames_are_waited_for(void **state)
{
    (void)state;
    trial t = begin("late", PATIENT);
    site_land(&t.site, "H1", t.at_s, t.at_s + 8);
    for (int second = t.at_s + 7; second >= t.at_s; second--) {
        usleep(20000);
        site_land(&t.site, "L1", second, second + 1);
    }
    conclude(&t, t.at_s + 8);
    assert_lost(&t, "no data", 0);
}

static void missing_frames_are_a_gap_even_if_they_come_at_last(void **state)
{
    (void)state;
    trial t = begin("missing", HASTY);
    site_land(&t.site, "H1", t.at_s, t.at_s + 3);
    land_at_once(&t, t.at_s + 3, t.at_s + 10);
    site_await(&t.site, t.at_s + 9);
    site_land(&t.site, "L1", t.at_s, t.at_s + 3);
    conclude(&t, t.at_s + 10);
    assert_lost(&t, "no data", 3);
}

static void repeated_frames_change_nothing(void **state)
{
    (void)state;
    trial t = begin("repeated", PATIENT);
    chirp_path twin;
    assert_ok(chirp_path_format(&twin, &err, "%s/L1/L-L1_TWIN-%d-1.hdf5", t.site.root.text,
                                SITE_START_S + t.at_s),
              err);
    site_land(&t.site, NULL, t.at_s, t.at_s + 1);
    copy_frame(&t, 1, twin.text);
    site_await(&t.site, t.at_s);
    copy_frame(&t, 1, site_landed(&t.site, "L1", t.at_s).text);
    site_delete(&t.site, NULL, t.at_s - 9, t.at_s - 4);
    site_land(&t.site, NULL, t.at_s - 9, t.at_s - 4);
    conclude(&t, t.at_s + 1);
    assert_lost(&t, "no data", 0);
}

static void a_truncated_frame_is_a_gap(void **state)
{
    (void)state;
    trial t = begin("truncated", HASTY);
    copy_frame(&t, 0.1 + 0.8 * drand48(), site_landed(&t.site, "L1", t.at_s).text);
    site_land(&t.site, "H1", t.at_s, t.at_s + 1);
    conclude(&t, t.at_s + 1);
    assert_near(site_accounted_s(&t.site, "L1", END_S, "no data") +
                    site_accounted_s(&t.site, "L1", END_S, "unreadable"),
                1, 0);
    assert_contains(t.daemon.err, chirp_path_name(site_landed(&t.site, "L1", t.at_s).text));
}

static void a_frame_that_is_completed_in_time_is_searched(void **state)
{
    (void)state;
    trial t = begin("completed", PATIENT);
    copy_frame(&t, 0.5, site_landed(&t.site, "L1", t.at_s).text);
    site_land(&t.site, "H1", t.at_s, t.at_s + 1);
    usleep(100000);
    copy_frame(&t, 1, site_landed(&t.site, "L1", t.at_s).text);
    conclude(&t, t.at_s + 1);
    assert_lost(&t, "unreadable", 0);
}

static void a_frame_of_nans_is_a_gap(void **state)
{
    (void)state;
    trial t = begin("nan", PATIENT);
    const test_path spoilt = test_scratch("spoilt");
    copy_frame(&t, 1, spoilt.text);
    double samples[2048];
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++)
        samples[i] = NAN;
    const hid_t file = H5Fopen(spoilt.text, H5F_ACC_RDWR, H5P_DEFAULT);
    const hid_t strain = H5Dopen2(file, "strain/Strain", H5P_DEFAULT);
    assert_true(H5Dwrite(strain, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, samples) >= 0);
    H5Dclose(strain);
    H5Fclose(file);
    assert_int_equal(rename(spoilt.text, site_landed(&t.site, "L1", t.at_s).text), 0);
    site_land(&t.site, "H1", t.at_s, t.at_s + 1);
    conclude(&t, t.at_s + 1);
    assert_lost(&t, "NaN", 1);
}

static void gps_time_may_jump_forward(void **state)
{
    (void)state;
    trial t = begin("jump", HASTY);
    conclude(&t, JUMP_S);
    assert_near(site_accounted_s(&t.site, "L1", JUMP_S + END_S, "no data"), JUMP_S - t.at_s, 1);
}

/* The stream also pauses for longer than the time-out, and the daemon is restarted. */
static void stray_frames_from_the_future_and_past_are_ignored(void **state)
{
    (void)state;
    trial t = begin("stray", HASTY);
    site_land(&t.site, "L1", JUMP_S, JUMP_S + 1);
    site_land(&t.site, "L1", -JUMP_S, 1 - JUMP_S);
    usleep(800000);
    test_succeeded(test_finish(t.daemon, SIGTERM));
    t.daemon = SITE_SERVE(t.site, "--bank", bank.text, "-s", HASTY);
    conclude(&t, t.at_s);
    assert_lost(&t, "no data", 0);
}

static void a_detector_drops_out_and_rejoins(void **state)
{
    (void)state;
    trial t = begin("dropout", HASTY);
    site_land(&t.site, "H1", t.at_s, t.at_s + 10);
    site_await(&t.site, t.at_s + 9);
    conclude(&t, t.at_s + 10);
    assert_lost(&t, "no data", 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_frames_are_waited_for),
        cmocka_unit_test(missing_frames_are_a_gap_even_if_they_come_at_last),
        cmocka_unit_test(repeated_frames_change_nothing),
        cmocka_unit_test(a_truncated_frame_is_a_gap),
        cmocka_unit_test(a_frame_that_is_completed_in_time_is_searched),
        cmocka_unit_test(a_frame_of_nans_is_a_gap),
        cmocka_unit_test(gps_time_may_jump_forward),
        cmocka_unit_test(stray_frames_from_the_future_and_past_are_ignored),
        cmocka_unit_test(a_detector_drops_out_and_rejoins),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
