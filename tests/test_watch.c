/* Followed folders. The time-out is long, and is made to pass by advancing the source by hand. */
#include "core/clock.h"
#include "source/internal.h"
#include "support/ramp.h"

#include <stdio.h>
#include <unistd.h>

enum { H1, L1, WILD_S = 1000000 };

static const double TIMEOUT_S = 1000;

static test_path land(const char *folder, int second)
{
    const double *samples = ramp + (second >= 0 && second < SECONDS ? second : 0) * RATE;
    return test_write_series(
        frame_name(folder, second).text,
        (test_series){"Strain", (double)(TEST_GPS_S + second), RATE, samples, RATE, false});
}

/* A link raises none of the events that are watched for, like a file from another host. */
static void land_unnoticed(int second, const char *name)
{
    assert_int_equal(link(land("elsewhere", second).text, test_scratch(name).text), 0);
}

static chirp_source *follow(const char *folder, double timeout_s)
{
    char texts[2][1100];
    snprintf(texts[H1], sizeof texts[H1], "H1:%s/H1", test_scratch(folder).text);
    snprintf(texts[L1], sizeof texts[L1], "L1:%s/L1", test_scratch(folder).text);
    chirp_source *source;
    chirp_error err;
    assert_ok(chirp_make_folders(texts[H1] + 3, &err), err);
    assert_ok(chirp_make_folders(texts[L1] + 3, &err), err);
    assert_ok(chirp_source_open(&(chirp_source_options){.follow = true, .timeout_s = timeout_s},
                                (const char *[]){texts[L1], texts[H1]}, 2, &source, &err),
              err);
    return source;
}

static void assert_ready(chirp_source *source, int detector, double offset_s)
{
    chirp_error err;
    assert_ok(chirp_source_poll(source, 0, &err), err);
    assert_near(chirp_gps_seconds(chirp_source_ready(source, detector) - test_gps(0)), offset_s, 0);
}

static void await_ready(chirp_source *source, int detector, double offset_s)
{
    chirp_error err;
    for (int i = 0; i < 200 && chirp_source_ready(source, detector) < test_gps(offset_s); i++)
        assert_ok(chirp_source_poll(source, 0.1, &err), err);
    assert_ready(source, detector, offset_s);
}

static void time_out(chirp_source *source)
{
    chirp_error err;
    assert_ok(chirp_source_poll(source, 0, &err), err);
    chirp_source_advance(source, chirp_clock_s() + TIMEOUT_S);
}

static void assert_spans(chirp_source *source, int detector, double start_s, double end_s)
{
    chirp_segments spans = {0};
    chirp_error err;
    assert_ok(chirp_source_segments(source, detector, &spans, &err), err);
    assert_int_equal(spans.count, 1);
    assert_true(spans.items[0].start == test_gps(start_s) && spans.items[0].end == test_gps(end_s));
    chirp_segments_free(&spans);
}

static void late_frames_are_waited_for_until_the_timeout(void **state)
{
    (void)state;
    chirp_source *source = follow("late", TIMEOUT_S);
    assert_true(chirp_source_ready(source, H1) == 0);
    land("late/H1", 0);
    land("late/L1", 0);
    land("late/H1", 2);
    assert_ready(source, H1, 1);
    land("late/H1", 1);
    land("late/H1", 1); /* repeated */
    land("late/H1", 4);
    assert_ready(source, H1, 3);
    assert_ready(source, L1, 1);
    assert_true(chirp_source_landed_unix_s(source, H1, test_gps(4.5)) > 1e9);
    time_out(source);
    assert_ready(source, H1, 5);
    assert_stretches(source, {3, CHIRP_SKIP_NONE}, {4, CHIRP_SKIP_NO_DATA}, {5, CHIRP_SKIP_NONE});
    chirp_source_free(source);
}

static void a_detector_that_is_down_is_not_waited_for_until_it_is_back(void **state)
{
    (void)state;
    chirp_source *source = follow("down", TIMEOUT_S);
    land("down/L1", 0);
    for (int second = 0; second < 3; second++)
        land("down/H1", second);
    assert_ready(source, L1, 1);
    time_out(source);
    assert_ready(source, L1, 3);
    land("down/H1", 3);
    assert_ready(source, L1, 4);
    land("down/L1", -WILD_S);
    land("down/L1", WILD_S);
    land("down/H1", 4);
    assert_ready(source, L1, 5);
    land("down/L1", 4); /* just too late, as each would be if it were still not waited for */
    land("down/H1", 5);
    assert_ready(source, H1, 6);
    assert_ready(source, L1, 5);
    land("down/L1", 5);
    assert_ready(source, L1, 6);
    chirp_source_free(source);
}

static void a_wild_time_is_passed_over_and_a_jump_is_followed(void **state)
{
    (void)state;
    chirp_source *source = follow("wild", TIMEOUT_S);
    land("wild/H1", -WILD_S);
    land("wild/H1", 3 * WILD_S);
    time_out(source);
    assert_true(chirp_source_ready(source, H1) == 0);
    land("wild/H1", 0);
    land("wild/H1", 1);
    land("wild/L1", 1);
    land("wild/H1", WILD_S);
    time_out(source); /* the stream stalls, with nothing but wild frames ahead */
    assert_ready(source, H1, 2);
    assert_spans(source, H1, 0, 2);

    land("wild/H1", WILD_S + 1);
    usleep(20000); /* a file's time steps by milliseconds */
    land("wild/H1", 2);
    land("wild/L1", 2);
    time_out(source); /* the real stream has outlasted the pair */
    assert_ready(source, H1, 3);

    land("wild/H1", 2 * WILD_S);
    land("wild/H1", 2 * WILD_S + 1);
    land("wild/L1", 2 * WILD_S);
    land("wild/L1", 2 * WILD_S + 1);
    assert_ready(source, H1, 3);
    time_out(source);
    assert_ready(source, H1, 2 * WILD_S + 2);
    assert_ready(source, L1, 2 * WILD_S + 2);
    chirp_source_free(source);
}

static void damaged_frames_become_gaps(void **state)
{
    (void)state;
    chirp_source *source = follow("bad", TIMEOUT_S);
    land("bad/H1", 0);
    land("bad/H1", 5);
    land("bad/L1", 0);
    land("bad/L1", 1);
    assert_int_equal(truncate(land("bad/H1", 1).text, 3000), 0);
    assert_ready(source, H1, 1);
    land("bad/H1", 1); /* its writer has finished */
    write_without_strain(frame_name("bad/H1", 2).text);
    assert_ready(source, H1, 3); /* a whole file is not waited for */
    const test_path vanishes = land("bad/H1", 3), shrinks = land("bad/H1", 4);
    assert_ready(source, H1, 6);
    assert_int_equal(unlink(vanishes.text), 0);
    assert_int_equal(truncate(shrinks.text, 3000), 0);
    assert_stretches(source, {2, CHIRP_SKIP_NONE}, {5, CHIRP_SKIP_UNREADABLE},
                     {6, CHIRP_SKIP_NONE});
    chirp_source_free(source);

    source = follow("bad", 0);
    assert_ready(source, H1, 6);
    assert_stretches(source, {2, CHIRP_SKIP_NONE}, {3, CHIRP_SKIP_UNREADABLE},
                     {4, CHIRP_SKIP_NO_DATA}, {5, CHIRP_SKIP_UNREADABLE}, {6, CHIRP_SKIP_NONE});
    chirp_source_free(source);
}

static void frames_are_found_without_inotify_and_old_ones_are_dropped(void **state)
{
    (void)state;
    land("old/H1", 0);
    const test_path deleted = land("old/H1", 1);
    land("old/H1", 2);
    chirp_source *source = follow("old", TIMEOUT_S);
    assert_ready(source, H1, 3);
    chirp_source_forget(source, H1, test_gps(1.5));
    assert_int_equal(unlink(deleted.text), 0);
    land_unnoticed(3, frame_name("old/H1", 3).text);
    await_ready(source, H1, 4);
    land_unnoticed(4, "old/H1/no name to guess.h5");
    await_ready(source, H1, 5);
    assert_stretches(source, {2, CHIRP_SKIP_NO_DATA}, {5, CHIRP_SKIP_NONE});
    assert_int_equal(source->feeds[H1].line.count, 3);
    chirp_source_free(source);
}

static void a_folder_may_vanish_and_return(void **state)
{
    (void)state;
    land("gone/H1", 0);
    land("gone/H1", 1);
    chirp_source *source = follow("gone", TIMEOUT_S);
    assert_ready(source, H1, 2);
    chirp_remove_tree(test_scratch("gone/H1").text);
    chirp_error err;
    assert_ok(chirp_source_poll(source, 0.05, &err), err);
    land("gone/H1", 2);
    await_ready(source, H1, 3);
    land("gone/H1", 3);
    assert_ready(source, H1, 4); /* at once, so it is watched again */
    chirp_source_free(source);
}

static void old_frames_are_not_opened_after_a_restart(void **state)
{
    (void)state;
    chirp_source *source = follow("restart", TIMEOUT_S);
    const test_path old = test_write_text("old.txt", "never opened");
    for (int second = -2000; second < -1; second++)
        assert_int_equal(link(old.text, test_scratch(frame_name("restart/H1", second).text).text),
                         0);
    for (int second = 0; second < 100; second++)
        land("restart/H1", second);
    test_write_text(frame_name("restart/H1", 10).text, "opened only when it is read");
    chirp_source_forget(source, H1, test_gps(0));
    assert_ready(source, H1, 100);
    assert_int_equal(source->feeds[H1].line.count, 100);
    assert_stretches(source, {10, CHIRP_SKIP_NONE}, {11, CHIRP_SKIP_UNREADABLE},
                     {100, CHIRP_SKIP_NONE});
    chirp_source_free(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(late_frames_are_waited_for_until_the_timeout),
        cmocka_unit_test(a_detector_that_is_down_is_not_waited_for_until_it_is_back),
        cmocka_unit_test(a_wild_time_is_passed_over_and_a_jump_is_followed),
        cmocka_unit_test(damaged_frames_become_gaps),
        cmocka_unit_test(frames_are_found_without_inotify_and_old_ones_are_dropped),
        cmocka_unit_test(a_folder_may_vanish_and_return),
        cmocka_unit_test(old_frames_are_not_opened_after_a_restart),
    };
    return cmocka_run_group_tests(tests, fill_ramp, NULL);
}
