/* chirpd simulate and chirpd replay. */
#include "chirp/psd.h"
#include "core/clock.h"
#include "core/file.h"
#include "dsp/fft.h"
#include "h5/h5.h"
#include "sim/frame.h"
#include "support/program.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { START_S = 1400000000, RATE_HZ = 1024, DURATION_S = 64, COUNT = DURATION_S * RATE_HZ };
static double whole[COUNT], pieces[COUNT];

#define SIMULATE(folder, ...)                                                                      \
    "simulate", "--sample-rate", "1024", "-o", test_scratch(folder).text, __VA_ARGS__

static test_path frame_path(const char *prefix, int offset_s, int duration_s)
{
    char name[256];
    snprintf(name, sizeof name, "%s-%d-%d.hdf5", prefix, START_S + offset_s, duration_s);
    return test_scratch(name);
}

/* Reads the files that hold a stretch from START_S. */
static void read_frames(const char *prefix, int duration_s, int frame_s, double *out)
{
    for (int at = 0; at < duration_s; at += frame_s) {
        const int length_s = CHIRP_MIN(frame_s, duration_s - at);
        chirp_h5 *file;
        chirp_error err;
        int64_t start_s;
        assert_ok(chirp_h5_open(frame_path(prefix, at, length_s).text, &file, &err), err);
        assert_ok(chirp_h5_read(file, "strain/Strain", CHIRP_H5_F64, 0, (size_t)length_s * RATE_HZ,
                                out + at * RATE_HZ, &err),
                  err);
        assert_ok(
            chirp_h5_read_attribute(file, "strain/Strain", "Xstart", CHIRP_H5_I64, &start_s, &err),
            err);
        assert_int_equal(start_s, START_S + at);
        chirp_h5_close(file);
    }
}

static void one_file_or_four_hold_the_same_samples(void **state)
{
    (void)state;
    test_run_ok(SIMULATE("one", "--duration", "64", "--signal", "2,2"));
    test_run_ok(SIMULATE("four", "--duration", "64", "--signal", "2,2", "--frame-length", "17",
                         "--detectors", "l1,h1"));
    read_frames("one/L-L1_SIM", DURATION_S, DURATION_S, whole);
    read_frames("four/L-L1_SIM", DURATION_S, 17, pieces);
    assert_memory_equal(whole, pieces, sizeof whole);
    test_run_ok(SIMULATE("seed", "--duration", "1", "--seed", "2"));
    read_frames("seed/L-L1_SIM", 1, 1, pieces);
    assert_true(fabs(whole[0] - pieces[0]) > 1e-23);
}

static double snr_squared(const char *prefix)
{
    chirp_psd psd;
    chirp_error err;
    assert_ok(chirp_psd_design(RATE_HZ / 2.0, &psd, &err), err);
    double *strain = fftw_alloc_real(COUNT), sum = 0;
    fftw_complex *bins = fftw_alloc_complex(COUNT / 2 + 1);
    read_frames(prefix, DURATION_S, DURATION_S, strain);
    chirp_fft_r2c(COUNT, strain, bins);
    for (int k = 24 * DURATION_S; k < COUNT / 2; k++)
        sum += (bins[k][0] * bins[k][0] + bins[k][1] * bins[k][1]) /
               chirp_psd_at(&psd, (double)k / DURATION_S);
    fftw_free(strain);
    fftw_free(bins);
    chirp_psd_free(&psd);
    return 4 * sum / COUNT / RATE_HZ;
}

static void a_signal_has_its_snr_and_its_table_repeats_it(void **state)
{
    (void)state;
    const test_process first = test_run_ok(
        SIMULATE("snr", "--duration", "64", "--no-noise", "--signal", "10,8,0.5,0", "--snr", "30"));
    assert_near(sqrt(snr_squared("snr/H-H1_SIM") + snr_squared("snr/L-L1_SIM")), 30, 0.03);

    char setting[1100];
    snprintf(setting, sizeof setting, "injections.file=%s",
             test_write_text("signals.txt", first.out).text);
    const test_process second =
        test_run_ok(SIMULATE("again", "--duration", "64", "--no-noise", "-s", setting));
    assert_string_equal(second.out, first.out);
    assert_near(snr_squared("again/H-H1_SIM") / snr_squared("snr/H-H1_SIM"), 1, 1e-6);
}

static void each_detector_may_have_its_own_spectrum(void **state)
{
    (void)state;
    char setting[1100];
    snprintf(setting, sizeof setting, "asd.V1=%s",
             test_write_text("flat.txt", "0 1e-22\n1 1e-22\n600 1e-22\n").text);
    test_run_ok(SIMULATE("flat", "--duration", "64", "--detectors", "H1,V1", "-s", setting));
    read_frames("flat/V-V1_SIM", DURATION_S, DURATION_S, whole);
    double variance = 0;
    for (int i = 0; i < COUNT; i++)
        variance += whole[i] * whole[i] / COUNT;
    assert_near(variance / (1e-44 * RATE_HZ / 2), 1, 0.025);
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    assert_refused(test_run(SIMULATE("no", "--detectors", "H1,H1")), 2, "names H1 twice");
    assert_refused(test_run(SIMULATE("no", "--detectors", "H1,")), 2, "as in H1,L1,V1");
    assert_refused(test_run(SIMULATE("no", "--sample-rate", "3000")), 2, "power of two");
    assert_refused(test_run(SIMULATE("no", "--duration", "0")), 2, "--duration must be");
    assert_refused(test_run(SIMULATE("no", "--snr", "9")), 2, "need --signal");
    assert_refused(test_run(SIMULATE("no", "--signal", "1.4")), 2, "M1,M2");
    assert_refused(test_run(SIMULATE("no", "--signal", "1.4,-1")), 2, "mass2 is -1");
    assert_refused(test_run(SIMULATE("no", "--signal", "9,9", "--detectors", "X1")), 2, "X1");
    assert_refused(test_run(SIMULATE("no", "-s", "psd.file=absent.txt")), 2, "absent.txt");
    assert_refused(test_run("replay", "-o", test_scratch("no").text, "absent.hdf5"), 2,
                   "absent.hdf5");
    assert_int_not_equal(access(test_scratch("no").text, F_OK), 0);

    assert_refused(test_run(SIMULATE("long", "--signal", "0.1,0.1", "-s", "filter.f_low=5", "-s",
                                     "waveform.model=taylort3")),
                   2, "over the limit");
    test_run_ok(SIMULATE("twice", "--duration", "1"));
    assert_refused(test_run(SIMULATE("twice", "--duration", "1", "--seed", "2")), 2,
                   "already there");
}

static void replay_keeps_the_samples_and_the_pace(void **state)
{
    (void)state;
    test_run_ok(SIMULATE("archive", "--duration", "10", "--frame-length", "7"));
    const double started_s = chirp_clock_s();
    test_run_ok("replay", "--speed", "20", "--frame-length", "3", "-o", test_scratch("live").text,
                test_scratch("archive").text);
    assert_true(chirp_clock_s() - started_s >= 10.0 / 20);
    read_frames("archive/H-H1_SIM", 10, 7, whole);
    read_frames("live/H1/H-H1_REPLAY", 10, 3, pieces);
    assert_memory_equal(whole, pieces, sizeof *whole * 10 * RATE_HZ);
    assert_int_equal(access(frame_path("live/L1/L-L1_REPLAY", 9, 1).text, F_OK), 0);
}

static void compressed_files_hold_the_same_samples(void **state)
{
    (void)state;
    test_run_ok(SIMULATE("unpacked", "--duration", "10", "--frame-length", "7"));
    test_run_ok(SIMULATE("packed", "--duration", "10", "--frame-length", "7", "--compress"));
    read_frames("unpacked/H-H1_SIM", 10, 7, whole);
    read_frames("packed/H-H1_SIM", 10, 7, pieces);
    assert_memory_equal(whole, pieces, sizeof *whole * 10 * RATE_HZ);
    test_run_ok(SIMULATE("silent", "--duration", "64", "--no-noise", "--compress"));
    struct stat info;
    assert_int_equal(stat(frame_path("silent/H-H1_SIM", 0, 64).text, &info), 0);
    assert_true(info.st_size < 64 * RATE_HZ);
}

static void replay_deletes_old_frames_and_leaves_nothing_when_stopped(void **state)
{
    (void)state;
    const test_path input = test_scratch("to-keep");
    test_run_ok(SIMULATE("to-keep", "--duration", "10"));
    test_run_ok("replay", "--speed", "0", "--keep", "3", "-o", test_scratch("kept").text,
                input.text);
    for (int second = 0; second < 10; second++)
        assert_int_equal(access(frame_path("kept/L1/L-L1_REPLAY", second, 1).text, F_OK) == 0,
                         second >= 7);

    const test_process slow =
        test_start("replay", "--speed", "0.001", "-o", test_scratch("slow").text, input.text);
    glob_t hidden;
    for (int i = 0; i < 2000 && glob(test_scratch("slow/L1/.*.tmp").text, 0, NULL, &hidden) != 0;
         i++)
        usleep(10000);
    globfree(&hidden);
    assert_int_equal(test_finish(slow, SIGTERM).status, 128 + SIGTERM);
    assert_int_equal(rmdir(test_scratch("slow/H1").text), 0);
    assert_int_equal(rmdir(test_scratch("slow/L1").text), 0);
}

static void replay_keeps_gaps(void **state)
{
    (void)state;
    const test_path folder = test_scratch("gappy");
    chirp_error err;
    assert_ok(chirp_make_folders(folder.text, &err), err);
    for (int i = 0; i < 4 * RATE_HZ; i++)
        whole[i] = i >= RATE_HZ && i < 2.5 * RATE_HZ ? NAN : 1e-21 * sin(i);
    for (int64_t start_s = START_S; start_s <= START_S + 5; start_s += 5)
        assert_ok(chirp_frame_write(&(chirp_frame){.detector = "V1",
                                                   .kind = "TEST",
                                                   .start_s = start_s,
                                                   .duration_s = 4,
                                                   .sample_rate_hz = RATE_HZ,
                                                   .samples = whole},
                                    folder.text, &err),
                  err);
    test_run_ok("replay", "--speed", "0", "-o", test_scratch("gaps").text, folder.text);
    read_frames("gaps/V1/V-V1_REPLAY", 4, 1, pieces);
    for (int i = 0; i < 4 * RATE_HZ; i++)
        assert_true(isnan(whole[i]) ? isnan(pieces[i]) : pieces[i] == whole[i]);
    assert_int_not_equal(access(frame_path("gaps/V1/V-V1_REPLAY", 4, 1).text, F_OK), 0);
    assert_int_equal(access(frame_path("gaps/V1/V-V1_REPLAY", 5, 1).text, F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_file_or_four_hold_the_same_samples),
        cmocka_unit_test(a_signal_has_its_snr_and_its_table_repeats_it),
        cmocka_unit_test(each_detector_may_have_its_own_spectrum),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(replay_keeps_the_samples_and_the_pace),
        cmocka_unit_test(compressed_files_hold_the_same_samples),
        cmocka_unit_test(replay_deletes_old_frames_and_leaves_nothing_when_stopped),
        cmocka_unit_test(replay_keeps_gaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
