#include "core/clock.h"
#include "core/hd.h"
#include "h5/h5.h"
#include "source/internal.h"
#include "support/program.h"
#include "support/strain_files.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { RATE = 512, SECONDS = 40 };

/* Sample i of the test's time holds i + 1. */
static double ramp[SECONDS * RATE];

static int fill_ramp(void **state)
{
    (void)state;
    for (size_t i = 0; i < CHIRP_COUNT(ramp); i++)
        ramp[i] = (double)i + 1;
    return 0;
}

static test_path write_ramp(const char *name, const char *channel, int from_s, int to_s)
{
    return test_write_series(name, (test_series){channel, (double)(TEST_GPS_S + from_s), RATE,
                                                 ramp + from_s * RATE,
                                                 (size_t)(to_s - from_s) * RATE, false});
}

typedef struct {
    double end_s;
    chirp_skip_reason reason;
} stretch;

/* Reads from the test's start, and checks each stretch's reason and the ramp where it is valid. */
#define assert_stretches(source, ...)                                                              \
    do {                                                                                           \
        const stretch want_[] = {__VA_ARGS__};                                                     \
        check_stretches(source, want_, CHIRP_COUNT(want_));                                        \
    } while (0)

static void check_stretches(chirp_source *source, const stretch *want, size_t count)
{
    const stretch *end = want + count;
    chirp_reader *reader;
    chirp_error err;
    assert_ok(chirp_reader_create(source, 0, true, &reader, &err), err);
    for (chirp_gps time = test_gps(0); want < end;) {
        chirp_strain got;
        assert_ok(chirp_reader_read(reader, (chirp_segment){time, test_gps(SECONDS)}, &got, &err),
                  err);
        assert_true(got.span.start == time && got.span.end > time);
        assert_true(got.span.end <= test_gps(want->end_s));
        assert_int_equal(got.reason, want->reason);
        for (size_t i = 0; !got.reason && i < got.count; i++)
            assert_near(got.samples[i], (double)(got.first - TEST_GPS_S * RATE) + (double)i + 1, 0);
        time = got.span.end;
        if (time == test_gps(want->end_s))
            want++;
    }
    chirp_reader_free(reader);
}

static void assert_not_opened(const char *input, bool follow, const char *text)
{
    chirp_source *source;
    chirp_error err;
    const chirp_status status =
        chirp_source_open(&(chirp_source_options){.follow = follow}, &input, 1, &source, &err);
    assert_true(status == CHIRP_ERR_INPUT || status == CHIRP_ERR_CONFIG);
    assert_null(source);
    assert_contains(err.message, chirp_input_parse(input).path);
    assert_contains(err.message, text);
}

static void files_in_any_order_with_gaps_and_overlaps(void **state)
{
    (void)state;
    const test_path late = write_ramp("order/a.h5", "H1:STRAIN", 25, 30);
    ramp[19 * RATE] = NAN; /* the next file has this sample */
    ramp[2 * RATE + 256] = INFINITY;
    memset(ramp + 5 * RATE, 0, RATE * sizeof *ramp);
    const test_path early = write_ramp("order/deeper/b.HDF5", "H1:STRAIN", 1, 20);
    fill_ramp(NULL);
    const test_path middle = write_ramp("order/c.hdf", "H1:STRAIN", 18, 22);
    test_write_text("order/notes.txt", "not strain");
    test_write_text("order/.partial.h5", "not yet strain");

    chirp_source *sources[] = {test_open_files(late.text, middle.text, early.text, late.text),
                               test_open_files(test_scratch("order").text)};
    for (size_t i = 0; i < 2; i++) {
        assert_stretches(sources[i], {1, CHIRP_SKIP_NO_DATA}, {2.5, CHIRP_SKIP_NONE},
                         {2.5 + 1.0 / RATE, CHIRP_SKIP_NOT_FINITE}, {5, CHIRP_SKIP_NONE},
                         {6, CHIRP_SKIP_ZERO}, {22, CHIRP_SKIP_NONE}, {25, CHIRP_SKIP_NO_DATA},
                         {30, CHIRP_SKIP_NONE}, {SECONDS, CHIRP_SKIP_NO_DATA});
        chirp_source_free(sources[i]);
    }
}

static void quality_bits_mark_whole_seconds(void **state)
{
    (void)state;
    const test_path path = test_scratch("quality.hdf5");
    const uint32_t bits[20] = {127, 3, 1, 0, 127, 127, 127, 127, 127, 127,
                               127, 7, 7, 7, 127, 127, 127, 125, 127, 127};
    const int64_t start = TEST_GPS_S;
    const double step = 1.0 / RATE;
    chirp_h5 *file;
    chirp_error err;
    assert_ok(chirp_h5_create(path.text, &file, &err), err);
    test_write_compressed(file, "strain/Strain", ramp, 20 * RATE);
    chirp_h5_write_attribute(file, "strain/Strain", "Xstart", CHIRP_H5_I64, &start);
    chirp_h5_write_attribute(file, "strain/Strain", "Xspacing", CHIRP_H5_F64, &step);
    chirp_h5_write_string(file, "meta/Detector", NULL, "V1");
    chirp_h5_write(file, "quality/simple/DQmask", CHIRP_H5_U32, bits, 20);
    assert_ok(chirp_h5_commit(file, &err), err);
    chirp_h5_close(file);
    chirp_source *source = test_open_files(path.text);
    assert_string_equal(chirp_source_detector_name(source, 0), "V1");
    assert_stretches(source, {2, CHIRP_SKIP_NONE}, {3, CHIRP_SKIP_QUALITY}, {4, CHIRP_SKIP_NO_DATA},
                     {17, CHIRP_SKIP_NONE}, {18, CHIRP_SKIP_QUALITY}, {20, CHIRP_SKIP_NONE});
    chirp_source_free(source);
}

static chirp_strain first_stretch(chirp_source *source, int detector)
{
    chirp_segments files = {0};
    chirp_reader *reader;
    chirp_strain strain;
    chirp_error err;
    assert_ok(chirp_source_segments(source, detector, &files, &err), err);
    assert_int_equal(files.count, 1);
    assert_ok(chirp_reader_create(source, detector, true, &reader, &err), err);
    assert_ok(chirp_reader_read(reader, files.items[0], &strain, &err), err);
    assert_int_equal(strain.reason, CHIRP_SKIP_NONE);
    strain.span = files.items[0];
    chirp_reader_free(reader);
    chirp_segments_free(&files);
    return strain;
}

static void a_fractional_start_is_right_to_the_sample(void **state)
{
    (void)state;
    const test_path path = test_write_series(
        "unnamed.h5", (test_series){"Strain", 1126259640.413, 4096, ramp, 8192, true});
    assert_not_opened(path.text, false, "does not name its detector");
    char input[1100];
    snprintf(input, sizeof input, "l1:%s", path.text);
    chirp_source *source = test_open_files(input);
    assert_string_equal(chirp_source_detector_name(source, 0), "L1");
    assert_true(first_stretch(source, 0).first == INT64_C(1126259640) * 4096 + 1692);
    chirp_source_free(source);
}

static void public_files_of_every_vintage(void **state)
{
    (void)state;
    static const struct {
        const char *name, *last_detector;
        int detectors, rate_hz;
        int64_t start_s, duration_s;
    } files[] = {
        {"strain/H-H1_LOSC_4_V1-1126259446-32.hdf5", "H1", 1, 4096, 1126259446, 32},
        {"strain/L-L1_LOSC_4_V2-1135136334-32.hdf5", "L1", 1, 4096, 1135136334, 32},
        {"strain/V-V1_GWOSC_4KHZ_R1-1187008867-32.hdf5", "V1", 1, 4096, 1187008867, 32},
        {"strain/H-H1_GWOSC_16KHZ_R1-1126259447-32.hdf5", "H1", 1, 16384, 1126259447, 32},
        {"strain/HLV-HW100916-968654552-1.hdf", "V1", 3, 16384, 968654552, 1},
    };
    for (size_t i = 0; i < CHIRP_COUNT(files); i++) {
        chirp_source *source = test_open_files(test_data(files[i].name).text);
        const int last = files[i].detectors - 1;
        assert_int_equal(chirp_source_detector_count(source), files[i].detectors);
        assert_string_equal(chirp_source_detector_name(source, last), files[i].last_detector);
        const chirp_strain strain = first_stretch(source, last);
        assert_int_equal(strain.rate_hz, files[i].rate_hz);
        assert_true(strain.span.start == files[i].start_s * CHIRP_SECOND);
        assert_true(strain.span.end - strain.span.start == files[i].duration_s * CHIRP_SECOND);
        chirp_source_free(source);
    }
}

static test_path write_without_strain(const char *name)
{
    const test_path path = test_scratch(name);
    chirp_h5 *file;
    chirp_error err;
    assert_ok(chirp_h5_create(path.text, &file, &err), err);
    chirp_h5_write(file, "mass1", CHIRP_H5_F64, ramp, 4);
    assert_ok(chirp_h5_commit(file, &err), err);
    chirp_h5_close(file);
    return path;
}

static void bad_inputs_are_refused_by_name(void **state)
{
    (void)state;
    assert_not_opened(test_scratch("absent.h5").text, false, "No such file");
    assert_not_opened(test_write_text("text.h5", "hello").text, false, "cannot open");
    assert_not_opened(write_without_strain("bank.h5").text, false, "has no strain");
    const test_path cut = write_ramp("cut/a.h5", "H1:STRAIN", 0, 4);
    char input[1100];
    snprintf(input, sizeof input, "L1:%s", cut.text);
    assert_not_opened(input, false, "H1, not L1");
    assert_int_equal(truncate(cut.text, 9000), 0);
    assert_not_opened(cut.text, false, "truncated");
    assert_not_opened(test_scratch("cut").text, false, "a.h5");
    assert_int_equal(unlink(cut.text), 0);
    assert_not_opened(test_scratch("cut").text, false, "holds no");
    assert_not_opened(test_scratch("cut").text, true, "needs its detector");
    assert_not_opened(test_write_series("rate.h5", (test_series){"H1:X", 1, 1000, ramp, 9, 0}).text,
                      false, "1000 Hz");
    assert_not_opened(
        test_write_series("when.h5", (test_series){"H1:X", NAN, 512, ramp, 9, 0}).text, false,
        "not a GPS time");
}

/* Frames of one second, for followed folders. */

static const double TIMEOUT_S = 1000;

static test_path frame_name(const char *folder, int second)
{
    test_path name;
    snprintf(name.text, sizeof name.text, "%s/X-TEST-%lld-1.hdf5", folder,
             (long long)(TEST_GPS_S + second));
    return name;
}

static test_path land(const char *folder, int second)
{
    return write_ramp(frame_name(folder, second).text, "Strain", second, second + 1);
}

static chirp_source *follow(const char *hanford, const char *livingston, double timeout_s)
{
    char texts[2][1100];
    snprintf(texts[0], sizeof texts[0], "H1:%s", test_scratch(hanford).text);
    snprintf(texts[1], sizeof texts[1], "L1:%s", test_scratch(livingston).text);
    chirp_source *source;
    chirp_error err;
    assert_ok(chirp_make_folders(texts[0] + 3, &err), err);
    assert_ok(chirp_make_folders(texts[1] + 3, &err), err);
    assert_ok(chirp_source_open(&(chirp_source_options){.follow = true, .timeout_s = timeout_s},
                                (const char *[]){texts[0], texts[1]}, 2, &source, &err),
              err);
    return source;
}

static void assert_ready(chirp_source *source, int detector, double offset_s)
{
    chirp_error err;
    assert_ok(chirp_source_poll(source, 0, &err), err);
    assert_near(chirp_gps_seconds(chirp_source_ready(source, detector) - test_gps(0)), offset_s, 0);
}

static void late_frames_are_waited_for_until_the_timeout(void **state)
{
    (void)state;
    chirp_source *source = follow("late/H1", "late/L1", TIMEOUT_S);
    assert_true(chirp_source_ready(source, 0) == 0);
    land("late/H1", 0);
    land("late/L1", 0);
    land("late/H1", 2);
    assert_ready(source, 0, 1);
    land("late/H1", 1);
    land("late/H1", 4);
    assert_ready(source, 0, 3);
    assert_ready(source, 1, 1);
    assert_true(chirp_source_landed_unix_s(source, 0, test_gps(4.5)) > 1e9);

    chirp_source_advance(source, chirp_clock_s() + TIMEOUT_S);
    assert_ready(source, 0, 5);
    assert_ready(source, 1, 5); /* stalled, so it keeps up with the other */
    land("late/L1", 5);
    assert_ready(source, 1, 6);
    assert_stretches(source, {3, CHIRP_SKIP_NONE}, {4, CHIRP_SKIP_NO_DATA}, {5, CHIRP_SKIP_NONE});
    chirp_source_free(source);
}

static void damaged_frames_become_gaps(void **state)
{
    (void)state;
    chirp_source *source = follow("bad/H1", "bad/L1", TIMEOUT_S);
    land("bad/H1", 0);
    assert_int_equal(truncate(land("bad/H1", 1).text, 3000), 0);
    assert_ready(source, 0, 1);
    land("bad/H1", 1); /* its writer has finished */
    write_without_strain(frame_name("bad/H1", 2).text);
    assert_ready(source, 0, 3); /* a whole file is not waited for */
    const test_path vanishes = land("bad/H1", 3), shrinks = land("bad/H1", 4);
    land("bad/H1", 5);
    assert_ready(source, 0, 6);
    assert_int_equal(unlink(vanishes.text), 0);
    assert_int_equal(truncate(shrinks.text, 3000), 0);
    assert_stretches(source, {2, CHIRP_SKIP_NONE}, {5, CHIRP_SKIP_UNREADABLE},
                     {6, CHIRP_SKIP_NONE});
    chirp_source_free(source);

    source = follow("bad/H1", "bad/L1", 0);
    assert_ready(source, 0, 6);
    assert_stretches(source, {2, CHIRP_SKIP_NONE}, {3, CHIRP_SKIP_UNREADABLE},
                     {4, CHIRP_SKIP_NO_DATA}, {5, CHIRP_SKIP_UNREADABLE}, {6, CHIRP_SKIP_NONE});
    chirp_source_free(source);
}

static void rescans_find_new_frames_and_drop_old_ones(void **state)
{
    (void)state;
    land("old/H1", 0);
    const test_path deleted = land("old/H1", 1);
    land("old/H1", 2);
    chirp_source *source = follow("old/H1", "old/L1", 0);
    chirp_source_forget(source, 0, test_gps(1.5));
    assert_int_equal(unlink(deleted.text), 0);
    /* A link raises none of the events that are watched for. */
    assert_int_equal(link(land("old", 3).text, test_scratch(frame_name("old/H1", 3).text).text), 0);
    chirp_error err;
    for (int i = 0; i < 100 && chirp_source_ready(source, 0) < test_gps(4); i++)
        assert_ok(chirp_source_poll(source, 0.1, &err), err);
    assert_stretches(source, {2, CHIRP_SKIP_NO_DATA}, {4, CHIRP_SKIP_NONE});
    assert_int_equal(source->feeds[0].line.count, 2);
    chirp_source_free(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_in_any_order_with_gaps_and_overlaps),
        cmocka_unit_test(quality_bits_mark_whole_seconds),
        cmocka_unit_test(a_fractional_start_is_right_to_the_sample),
        cmocka_unit_test(public_files_of_every_vintage),
        cmocka_unit_test(bad_inputs_are_refused_by_name),
        cmocka_unit_test(late_frames_are_waited_for_until_the_timeout),
        cmocka_unit_test(damaged_frames_become_gaps),
        cmocka_unit_test(rescans_find_new_frames_and_drop_old_ones),
    };
    return cmocka_run_group_tests(tests, fill_ramp, NULL);
}
