#include "core/file.h"
#include "gwf/gwf.h"
#include "support/ramp.h"
#include "support/results.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef CHIRP_HAVE_FRAMEL
#include <FrameL.h>

enum { GOOD = 0x1e3, STATE_HZ = 16 };

/* The caller frees the bytes. */
static char *encode(int seconds, int frame_s, const chirp_gwf_series *series, size_t count,
                    size_t *size)
{
    void *bytes;
    chirp_error err;
    const chirp_gwf_draft draft = {TEST_GPS_S, seconds, frame_s, true, series, count};
    assert_ok(chirp_gwf_encode(&draft, &bytes, size, &err), err);
    return bytes;
}

static test_path save(const char *name, const char *bytes, size_t size)
{
    const test_path path = test_scratch(name);
    unlink(path.text);
    FILE *file = fopen(path.text, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

static chirp_strain read_from(chirp_reader *reader, chirp_gps time)
{
    chirp_strain strain;
    chirp_error err;
    assert_ok(chirp_reader_read(reader, (chirp_segment){time, time + CHIRP_SECOND}, &strain, &err),
              err);
    assert_int_equal(strain.reason, CHIRP_SKIP_NONE);
    assert_int_equal(strain.count, strain.rate_hz);
    return strain;
}

static void assert_same_strain(const char *first, const char *second, int detectors,
                               int64_t start_s, int seconds)
{
    chirp_source *sources[] = {test_open_files(first), test_open_files(second)};
    for (int d = 0; d < detectors; d++) {
        chirp_reader *readers[2];
        chirp_error err;
        for (int i = 0; i < 2; i++) {
            assert_int_equal(chirp_source_detector_count(sources[i]), detectors);
            assert_ok(chirp_reader_create(sources[i], d, true, &readers[i], &err), err);
        }
        for (int64_t time_s = start_s; time_s < start_s + seconds; time_s++) {
            const chirp_strain a = read_from(readers[0], time_s * CHIRP_SECOND);
            const chirp_strain b = read_from(readers[1], time_s * CHIRP_SECOND);
            assert_true(a.first == b.first && a.count == b.count);
            assert_memory_equal(a.samples, b.samples, a.count * sizeof *a.samples);
        }
        assert_int_equal(
            chirp_source_hardware_injections(sources[0], d, (chirp_segment){0, INT64_MAX}), 0);
        chirp_reader_free(readers[0]);
        chirp_reader_free(readers[1]);
    }
    chirp_source_free(sources[0]);
    chirp_source_free(sources[1]);
}

static void public_frames_equal_their_hdf5_twins(void **state)
{
    (void)state;
    assert_same_strain(test_data("strain/H-H1_GWOSC_4KHZ_R1-1126259447-32.gwf").text,
                       test_data("strain/H-H1_GWOSC_4KHZ_R1-1126259447-32.hdf5").text, 1,
                       1126259447, 32);
    assert_same_strain(test_data("strain/HLV-HW100916-968654552-1.gwf").text,
                       test_data("strain/HLV-HW100916-968654552-1.hdf").text, 3, 968654552, 1);
}

static void channels_and_masks_are_chosen_for_each_detector(void **state)
{
    (void)state;
    uint32_t bits[5 * STATE_HZ], other[5 * STATE_HZ] = {0};
    for (size_t i = 0; i < CHIRP_COUNT(bits); i++)
        bits[i] = i == 20 ? GOOD - 2 : i == 56 ? GOOD - 0x40 : GOOD;
    other[0] = 4;
    const chirp_gwf_series series[] = {{"H1:GDS-CALIB_STRAIN", RATE, ramp + 1, NULL},
                                       {"H1:GDS-CALIB_STRAIN_CLEAN", RATE, ramp, NULL},
                                       {"H1:GDS-CALIB_STATE_VECTOR", STATE_HZ, NULL, bits},
                                       {"H1:DMT-DQ_VECTOR", STATE_HZ, NULL, other},
                                       {"L1:GDS-CALIB_STRAIN", RATE, ramp + 2, NULL},
                                       {"L1:GDS-CALIB_STATE_VECTOR", STATE_HZ, NULL, other}};
    size_t size;
    char *bytes = encode(5, 2, series, CHIRP_COUNT(series), &size);
    const test_path path = save("no extension, and a space", bytes, size);
    free(bytes);
    assert_not_opened(path.text, false, "could be the strain; choose with channel.H1");

    chirp_source_options options = {.choice_count = 1,
                                    .choices = {{"H1", "GDS-CALIB_STRAIN_CLEAN", NULL, 0}}};
    chirp_source *source = open_with(&options, path.text);
    assert_int_equal(chirp_source_detector_count(source), 2);
    assert_stretches(source, {1.25, CHIRP_SKIP_NONE}, {1.3125, CHIRP_SKIP_QUALITY},
                     {5, CHIRP_SKIP_NONE});
    assert_int_equal(chirp_source_hardware_injections(source, 0, (chirp_segment){0, test_gps(3.5)}),
                     0);
    assert_int_equal(chirp_source_hardware_injections(source, 0, (chirp_segment){0, test_gps(5)}),
                     1 << CHIRP_HARDWARE_CBC);
    chirp_source_free(source);

    options.choices[0] = (chirp_channel_choice){"H1", "H1:GDS-CALIB_STRAIN_CLEAN", NULL, 0x41};
    source = open_with(&options, path.text);
    assert_stretches(source, {3.5, CHIRP_SKIP_NONE}, {3.5625, CHIRP_SKIP_QUALITY},
                     {5, CHIRP_SKIP_NONE});
    chirp_source_free(source);

    options.choices[0].state = "DMT-DQ_VECTOR";
    options.choices[0].mask = 4;
    source = open_with(&options, path.text);
    assert_stretches(source, {0.0625, CHIRP_SKIP_NONE}, {5, CHIRP_SKIP_QUALITY});
    chirp_source_free(source);

    options.choices[0].state = "none";
    source = open_with(&options, path.text);
    assert_stretches(source, {5, CHIRP_SKIP_NONE});
    chirp_source_free(source);

    options.choices[0].state = "ABSENT";
    assert_not_opened_with(&options, path.text, "has no state vector ABSENT");
    options.choices[0].strain = "ABSENT";
    assert_not_opened_with(&options, path.text, "has no channel ABSENT");
}

/* Floats as ADC data and integers as simulated data. The second frame lacks the strain, the third
 * is missing, and the fourth's strain starts late. */
static void write_odd_frames(const char *path, int compression)
{
    FrFile *file = FrFileONew(path, compression);
    for (int second = 0; second < 5; second += second == 1 ? 2 : 1) {
        const int skipped = second == 3 ? RATE / 2 : 0;
        FrameH *frame = FrameHNew("test");
        frame->GTimeS = (unsigned)(TEST_GPS_S + second);
        frame->dt = 1;
        FrSimData *bits = FrSimDataNew(frame, "H1:GDS-CALIB_STATE_VECTOR", STATE_HZ, STATE_HZ, 32);
        for (int i = 0; i < STATE_HZ; i++)
            bits->data->dataI[i] = second == 4 && i < 8 ? 0 : GOOD;
        if (second != 1) {
            FrAdcData *adc = FrAdcDataNew(frame, "H1:LSC-STRAIN", RATE, RATE - skipped, -32);
            adc->timeOffset = (double)skipped / RATE;
            for (int i = skipped; i < RATE; i++)
                adc->data->dataF[i - skipped] = (float)ramp[second * RATE + i];
        }
        assert_int_equal(FrameWrite(frame, file), 0);
        FrameFree(frame);
    }
    FrFileOEnd(file);
}

static void every_compression_and_kind_of_channel_is_read(void **state)
{
    (void)state;
    const test_path path = test_scratch("odd.gwf");
    static const int compressions[] = {0, 1, 3, 5, 6, 8, 9};
    for (size_t i = 0; i < CHIRP_COUNT(compressions); i++) {
        write_odd_frames(path.text, compressions[i]);
        chirp_source *source = test_open_files(path.text);
        assert_stretches(source, {1, CHIRP_SKIP_NONE}, {3.5, CHIRP_SKIP_NO_DATA},
                         {4, CHIRP_SKIP_NONE}, {4.5, CHIRP_SKIP_QUALITY}, {5, CHIRP_SKIP_NONE},
                         {SECONDS, CHIRP_SKIP_NO_DATA});
        chirp_source_free(source);
    }
}

/* Fails unless the file is refused by name, or gives the right strain. */
static bool is_refused(const char *path)
{
    chirp_source *source;
    chirp_reader *reader = NULL;
    chirp_strain strain = {0};
    chirp_error err;
    chirp_status status = chirp_source_open(&(chirp_source_options){0}, &path, 1, &source, &err);
    if (status == CHIRP_OK) {
        chirp_segments spans = {0};
        assert_ok(chirp_source_segments(source, 0, &spans, &err), err);
        assert_ok(chirp_reader_create(source, 0, true, &reader, &err), err);
        status = chirp_reader_read(reader, spans.items[0], &strain, &err);
        chirp_segments_free(&spans);
    }
    if (status == CHIRP_OK) {
        assert_true(!strain.reason && strain.first == TEST_GPS_S * RATE && strain.count == RATE);
        assert_memory_equal(strain.samples, ramp, RATE * sizeof *ramp);
    } else {
        assert_int_equal(status, CHIRP_ERR_INPUT);
        assert_contains(err.message, path);
    }
    chirp_reader_free(reader);
    chirp_source_free(source);
    return status != CHIRP_OK;
}

static void no_damage_crashes_or_changes_the_strain(void **state)
{
    (void)state;
    uint32_t bits[STATE_HZ];
    for (int i = 0; i < STATE_HZ; i++)
        bits[i] = GOOD;
    const chirp_gwf_series series[] = {{"H1:STRAIN", RATE, ramp, NULL},
                                       {"H1:CALIB_STATE_VECTOR", STATE_HZ, NULL, bits}};
    size_t size, refused = 0;
    char *bytes = encode(1, 1, series, 2, &size);
    assert_false(is_refused(save("cut.gwf", bytes, size).text));
    for (size_t length = 0; length < size; length += 37)
        assert_true(is_refused(save("cut.gwf", bytes, length).text));
    assert_not_opened(save("cut.gwf", bytes, size - 1).text, false, "truncated");
    assert_not_opened(test_write_text("text.gwf", "hello").text, false, "not a GWF file");
    for (size_t at = 0; at < size; at++) {
        const char kept = bytes[at];
        bytes[at] = (char)(kept ^ (at % 2 ? 0xff : 1 << at / 2 % 8));
        refused += is_refused(save("flipped.gwf", bytes, size).text);
        bytes[at] = kept;
    }
    assert_true(refused > size / 10);
    free(bytes);
}

static void a_half_written_frame_is_waited_for(void **state)
{
    (void)state;
    size_t size;
    char *bytes = encode(16, 1, &(chirp_gwf_series){"H1:STRAIN", RATE, ramp, NULL}, 1, &size);
    char input[1100];
    chirp_error err;
    snprintf(input, sizeof input, "H1:%s", test_scratch("live").text);
    assert_ok(chirp_make_folders(input + 3, &err), err);
    chirp_source *source =
        open_with(&(chirp_source_options){.follow = true, .timeout_s = 1000}, input);
    for (size_t part = 1; part <= 4; part++) {
        save("live/H-H1_llhoft-1400000000-16.gwf", bytes, size * part / 4);
        assert_ok(chirp_source_poll(source, 0, &err), err);
        assert_true(chirp_source_ready(source, 0) == (part < 4 ? 0 : test_gps(16)));
    }
    assert_stretches(source, {16, CHIRP_SKIP_NONE});
    chirp_source_free(source);
    free(bytes);
}

static void simulated_and_replayed_frames_hold_the_same_strain(void **state)
{
    (void)state;
    const test_path plain = test_scratch("plain"), gwf = test_scratch("gwf");
    const test_path replayed = test_scratch("replayed");
    test_run_ok("simulate", "--duration", "70", "--sample-rate", "512", "-o", plain.text);
    test_run_ok("simulate", "--duration", "70", "--sample-rate", "512", "--format", "gwf",
                "--compress", "-o", gwf.text);
    test_run_ok("replay", "--speed", "0", "--format", "gwf", "-o", replayed.text, gwf.text);
    assert_int_equal(access(test_scratch("replayed/L1/L-L1_REPLAY-1400000069-1.gwf").text, F_OK),
                     0);
    assert_same_strain(gwf.text, plain.text, 2, TEST_GPS_S, 70);
    assert_same_strain(replayed.text, plain.text, 2, TEST_GPS_S, 70);
}

static void a_search_obeys_the_channel_settings(void **state)
{
    (void)state;
    const test_path frames = test_scratch("trames d'été"), out = test_scratch("searched");
    const test_path bank = test_write_text("one.txt", "mass1 mass2\n30 30\n");
    test_run_ok("simulate", "--duration", "32", "--signal", "30,30", "--format", "gwf", "-o",
                frames.text);
#define SEARCH(...)                                                                                \
    test_run("search", "--bank", bank.text, "-o", out.text, frames.text, __VA_ARGS__)
    assert_refused(SEARCH("-s", "channel.L1=DCS-CALIB_STRAIN"), 2, "no channel DCS-CALIB_STRAIN");
    assert_refused(SEARCH("-s", "state_mask.L1=all"), 2, "state_mask.L1 must be a whole number");
    test_succeeded(SEARCH("-s", "channel.H1=H1:GDS-CALIB_STRAIN", "-s", "state_mask.L1=0x403"));
    assert_near(test_accounted_s(test_summary(out.text), "L1", TEST_GPS_S, TEST_GPS_S + 32,
                                 "data quality flag"),
                32, 0);
    assert_near(test_number(test_best(test_candidates(out.text)), "gps"), TEST_GPS_S + 24, 0.05);
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_search_obeys_the_channel_settings),
    cmocka_unit_test(public_frames_equal_their_hdf5_twins),
    cmocka_unit_test(channels_and_masks_are_chosen_for_each_detector),
    cmocka_unit_test(every_compression_and_kind_of_channel_is_read),
    cmocka_unit_test(no_damage_crashes_or_changes_the_strain),
    cmocka_unit_test(a_half_written_frame_is_waited_for),
    cmocka_unit_test(simulated_and_replayed_frames_hold_the_same_strain),
};

#else

static void a_build_without_framel_says_so(void **state)
{
    (void)state;
    assert_not_opened(test_write_text("a.gwf", "IGWD").text, false, "built without it");
    assert_refused(test_run("simulate", "--format", "gwf", "-o", test_scratch("out").text), 2,
                   "need FrameL");
}

static void without_framel_only_a_copy_of_an_hdf5_file_is_passed_over(void **state)
{
    (void)state;
    write_ramp("both/H-H1_A-1400000000-4.hdf5", "H1:STRAIN", 0, 4);
    test_write_text("both/H-H1_A-1400000000-4.gwf", "IGWD");
    chirp_source_free(test_open_files(test_scratch("both").text));
    test_write_text("both/L-L1_A-1400000000-4.gwf", "IGWD");
    assert_not_opened(test_scratch("both").text, false, "L-L1_A-1400000000-4.gwf: GWF frames need");
}

static void gwf_frames_are_read_and_written(void **state)
{
    (void)state;
    skip();
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(a_build_without_framel_says_so),
    cmocka_unit_test(without_framel_only_a_copy_of_an_hdf5_file_is_passed_over),
    cmocka_unit_test(gwf_frames_are_read_and_written),
};

#endif

int main(void)
{
    return cmocka_run_group_tests(tests, fill_ramp, NULL);
}
