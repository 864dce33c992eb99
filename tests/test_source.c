#include "h5/handle.h"
#include "support/ramp.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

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

static void a_length_that_the_file_cannot_hold_is_refused(void **state)
{
    (void)state;
    static const struct {
        hsize_t count;
        const char *text;
    } claims[] = {{(hsize_t)RATE << 23, "too small to hold"}, {(hsize_t)1 << 60, "up to 16777216"}};
    for (size_t i = 0; i < CHIRP_COUNT(claims); i++) {
        const test_path path = test_scratch("huge.h5");
        const double start_s = TEST_GPS_S, step_s = 1.0 / RATE;
        chirp_h5 *file;
        chirp_error err;
        assert_ok(chirp_h5_create(path.text, &file, &err), err);
        const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
        const hid_t space = H5Screate_simple(1, &claims[i].count, NULL);
        H5Pset_chunk(layout, 1, (hsize_t[]){4096});
        H5Dclose(H5Dcreate2(file->id, "H1:STRAIN", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, layout,
                            H5P_DEFAULT));
        H5Sclose(space);
        H5Pclose(layout);
        chirp_h5_write_attribute(file, "H1:STRAIN", "x0", CHIRP_H5_F64, &start_s);
        chirp_h5_write_attribute(file, "H1:STRAIN", "dx", CHIRP_H5_F64, &step_s);
        assert_ok(chirp_h5_commit(file, &err), err);
        chirp_h5_close(file);
        assert_not_opened(path.text, false, claims[i].text);
    }
    assert_not_opened(
        test_write_series("fast.h5", (test_series){"H1:X", 1, 131072, ramp, 9, 0}).text, false,
        "up to 65536");
}

static void add_series(chirp_h5 *file, const char *name, double rate_hz, const double *values,
                       size_t count)
{
    const double start_s = TEST_GPS_S, step_s = 1 / rate_hz;
    chirp_h5_write(file, name, CHIRP_H5_F64, values, count);
    chirp_h5_write_attribute(file, name, "x0", CHIRP_H5_F64, &start_s);
    chirp_h5_write_attribute(file, name, "dx", CHIRP_H5_F64, &step_s);
}

static void a_state_vector_in_gwpys_layout_is_obeyed(void **state)
{
    (void)state;
    const test_path path = test_scratch("state.h5");
    /* Four values a second, as floats, ending a second early. Bit 10 is Virgo's own. */
    const double good = 0x5e3, burst = good - 0x80;
    const double bits[12] = {good,  good, good - 2, good, NAN,  good,
                             burst, good, 0x1e3,    good, good, good};
    chirp_h5 *file;
    chirp_error err;
    assert_ok(chirp_h5_create(path.text, &file, &err), err);
    add_series(file, "V1:Hrec_hoft_16384Hz", RATE, ramp, 4 * RATE);
    add_series(file, "V1:DQ_ANALYSIS_STATE_VECTOR", 4, bits, CHIRP_COUNT(bits));
    assert_ok(chirp_h5_commit(file, &err), err);
    chirp_h5_close(file);
    chirp_source *source = test_open_files(path.text);
    assert_stretches(source, {0.5, CHIRP_SKIP_NONE}, {0.75, CHIRP_SKIP_QUALITY},
                     {1, CHIRP_SKIP_NONE}, {1.25, CHIRP_SKIP_QUALITY}, {2, CHIRP_SKIP_NONE},
                     {2.25, CHIRP_SKIP_QUALITY}, {3, CHIRP_SKIP_NONE}, {4, CHIRP_SKIP_QUALITY});
    assert_int_equal(chirp_source_hardware_injections(source, 0, (chirp_segment){0, test_gps(1.5)}),
                     0);
    assert_int_equal(chirp_source_hardware_injections(source, 0, (chirp_segment){0, test_gps(4)}),
                     1 << CHIRP_HARDWARE_BURST);
    chirp_source_free(source);
}

enum { READERS = 4, TINY_FILES = 40, ZERO_S = 5, NAN_S = 7 };

typedef struct {
    pthread_t thread;
    chirp_reader *reader;
    chirp_gps from;
    int64_t valid, wrong; /* samples */
} tally;

static void *tally_to_the_end(void *argument)
{
    tally *t = argument;
    chirp_strain got;
    chirp_error err;
    for (chirp_segment left = {t->from, test_gps(TINY_FILES)};
         left.start < left.end && chirp_reader_read(t->reader, left, &got, &err) == CHIRP_OK;
         left.start = got.span.end)
        for (size_t i = 0; !got.reason && i < got.count; i++, t->valid++)
            t->wrong += got.samples[i] != ramp[got.first - TEST_GPS_S * RATE + (int64_t)i];
    return NULL;
}

static chirp_source *open_tiny_files(const char *folder, tally *tallies)
{
    memset(ramp + ZERO_S * RATE, 0, RATE * sizeof *ramp);
    ramp[NAN_S * RATE + 3] = NAN;
    for (int s = 0; s < TINY_FILES; s++)
        write_ramp(frame_name(folder, s).text, "H1:STRAIN", s, s + 1);
    chirp_source *source = test_open_files(test_scratch(folder).text);
    chirp_error err;
    for (int i = 0; i < READERS; i++) {
        tallies[i] = (tally){.from = test_gps(i / 2.0)};
        assert_ok(chirp_reader_create(source, 0, i % 2, &tallies[i].reader, &err), err);
    }
    return source;
}

static void close_tiny_files(chirp_source *source, const tally *tallies)
{
    for (int i = 0; i < READERS; i++)
        chirp_reader_free(tallies[i].reader);
    chirp_source_free(source);
    fill_ramp(NULL);
}

static void readers_side_by_side_each_get_their_own_view(void **state)
{
    (void)state;
    tally tallies[READERS];
    chirp_source *source = open_tiny_files("shared", tallies);
    for (int i = 0; i < READERS; i++)
        assert_int_equal(pthread_create(&tallies[i].thread, NULL, tally_to_the_end, tallies + i),
                         0);
    for (int i = 0; i < READERS; i++) {
        pthread_join(tallies[i].thread, NULL);
        assert_int_equal(tallies[i].valid, TINY_FILES * RATE - i * RATE / 2 - i % 2 * RATE - 1);
        assert_int_equal(tallies[i].wrong, 0);
    }
    close_tiny_files(source, tallies);
}

/* A lock for writing makes HDF5 refuse a file, but does not change it. */
static void a_tiny_file_is_opened_again_only_if_it_changes(void **state)
{
    (void)state;
    tally tallies[READERS];
    chirp_source *source = open_tiny_files("changing", tallies);
    tally_to_the_end(&tallies[0]);
    const int locked = open(test_scratch(frame_name("changing", 10).text).text, O_RDONLY);
    assert_int_equal(flock(locked, LOCK_EX), 0);
    ramp[20 * RATE] = -1;
    write_ramp(frame_name("changing", 20).text, "H1:STRAIN", 20, 21);
    assert_int_equal(unlink(test_scratch(frame_name("changing", 30).text).text), 0);
    tally_to_the_end(&tallies[2]);
    assert_int_equal(tallies[2].valid, 29 * RATE - 1);
    assert_int_equal(tallies[2].wrong, 0);
    close(locked);
    close_tiny_files(source, tallies);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_in_any_order_with_gaps_and_overlaps),
        cmocka_unit_test(quality_bits_mark_whole_seconds),
        cmocka_unit_test(a_fractional_start_is_right_to_the_sample),
        cmocka_unit_test(public_files_of_every_vintage),
        cmocka_unit_test(bad_inputs_are_refused_by_name),
        cmocka_unit_test(a_length_that_the_file_cannot_hold_is_refused),
        cmocka_unit_test(a_state_vector_in_gwpys_layout_is_obeyed),
        cmocka_unit_test(readers_side_by_side_each_get_their_own_view),
        cmocka_unit_test(a_tiny_file_is_opened_again_only_if_it_changes),
    };
    return cmocka_run_group_tests(tests, fill_ramp, NULL);
}
