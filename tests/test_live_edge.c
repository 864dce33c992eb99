/* The daemon's blocks end close behind the newest sample. Their SNRs must be those of a
 * search that has all the strain. */
#include "support/filtering.h"

#include "chirp/condition.h"
#include "core/file.h"
#include "core/hd.h"
#include "support/strain_files.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { RATE = 2048 };
static const double DEFAULT_LOOKAHEAD_S = 0.875;

/* The loudest SNR within 30 ms of the signal, from the block of this span. */
static double snr_of(const chirp_condition_options *options, chirp_source *source,
                     chirp_segment span)
{
    chirp_error err;
    chirp_conditioner *conditioner;
    chirp_conditioned got = {0};
    assert_ok(chirp_conditioner_create(options, source, 0, &conditioner, &err), err);
    assert_ok(chirp_condition_span(conditioner, span, &got, &err), err);
    if (got.block.length == 0)
        fail_msg("skipped: %s", chirp_skip_reason_text(got.skipped[got.skipped_count / 2].reason));
    const chirp_injection *signal = options->injections->items;
    const size_t at = (size_t)((signal->gps_s - (double)got.epoch_s) * RATE), near = RATE / 32;
    got.block.first = at - near;
    got.block.end = CHIRP_MIN(at + near, got.block.end);
    void *device = "cpu";
    const chirp_engine_options engine = test_engine_options(&device, CHIRP_ENGINE_DIRECT);
    chirp_triggers found = test_filter(&engine, &signal->binary, 1, &got.block);
    const double snr = test_loudest(&found).snr;
    chirp_triggers_free(&found);
    chirp_conditioned_free(&got);
    chirp_conditioner_free(conditioner);
    chirp_source_free(source);
    return snr;
}

static chirp_source *follow(const char *folder)
{
    chirp_error err;
    chirp_path input;
    chirp_source *source;
    assert_ok(chirp_path_format(&input, &err, "H1:%s", folder), err);
    assert_ok(chirp_source_open(&(chirp_source_options){.follow = true, .timeout_s = 1},
                                (const char *[]){input.text}, 1, &source, &err),
              err);
    assert_ok(chirp_source_poll(source, 0, &err), err);
    return source;
}

/* The largest and the rms relative error, for signals of SNR 12 that merge all over a span. */
typedef struct {
    double worst, rms;
} errors;

static errors errors_of(const char *file, int64_t start_s, const chirp_psd *psd, double mass,
                        double lookahead_s, const char *folder)
{
    enum { TRIALS = 10 };
    const chirp_detector *site = chirp_detector_find("H1");
    errors found = {0};
    for (int i = 0; i < TRIALS; i++) {
        const chirp_gps end =
            (start_s + 20 + i) * CHIRP_SECOND - (chirp_gps)(lookahead_s * CHIRP_SECOND);
        chirp_injection signal = {
            .binary = {mass, mass, 0, 0, 24, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
            .gps_s = chirp_gps_seconds(end) - 0.015 - (double)i / TRIALS,
            .distance_mpc = 1};
        signal.gps_s -=
            chirp_detector_response(site, chirp_sidereal_time_rad(signal.gps_s), 0, 0, 0).delay_s;
        signal.distance_mpc = chirp_injection_snr(&signal, site, psd, 24) / 12;
        const chirp_condition_options options = {.sample_rate_hz = RATE,
                                                 .f_low_hz = 24,
                                                 .gate_threshold = 50,
                                                 .history_s = 100,
                                                 .margin_s = 1,
                                                 .lookahead_s = lookahead_s,
                                                 .psd = psd,
                                                 .injections = &(chirp_injections){&signal, 1}};
        const double whole =
            snr_of(&options, test_open_files(file),
                   (chirp_segment){start_s * CHIRP_SECOND, (start_s + 32) * CHIRP_SECOND});
        const double error =
            snr_of(&options, follow(folder), (chirp_segment){end - CHIRP_SECOND, end}) / whole - 1;
        assert_true(whole > 7);
        found = (errors){fmax(found.worst, fabs(error)), hypot(found.rms, error / sqrt(TRIALS))};
    }
    print_message("%g + %g Msun: %.2f%% rms, %.2f%% at worst\n", mass, mass, 100 * found.rms,
                  100 * found.worst);
    return found;
}

static void assert_within_1_percent(const char *file, int64_t start_s, chirp_psd *psd,
                                    double heaviest_lookahead_s, const char *name)
{
    chirp_error err;
    chirp_path link;
    char target[PATH_MAX];
    const test_path folder = test_scratch(name);
    assert_ok(chirp_make_folders(folder.text, &err), err);
    assert_ok(chirp_path_join(folder.text, "a.hdf5", &link, &err), err);
    assert_non_null(realpath(file, target));
    assert_int_equal(symlink(target, link.text), 0);
    const double masses[] = {1.4, 10, 30};
    for (size_t i = 0; i < CHIRP_COUNT(masses); i++)
        assert_near(
            errors_of(file, start_s, psd, masses[i], DEFAULT_LOOKAHEAD_S, folder.text).worst, 0,
            0.01);
    assert_near(errors_of(file, start_s, psd, 80, heaviest_lookahead_s, folder.text).worst, 0,
                0.01);
    chirp_psd_free(psd);
}

static void in_gaussian_noise(void **state)
{
    (void)state;
    static double strain[32 * RATE];
    chirp_error err;
    chirp_psd psd;
    chirp_noise *noise;
    assert_ok(chirp_psd_design(RATE / 2.0, &psd, &err), err);
    assert_ok(chirp_noise_create(&psd, RATE, 4, "H1", &noise, &err), err);
    chirp_noise_fill(noise, TEST_GPS_S * RATE, CHIRP_COUNT(strain), strain);
    chirp_noise_free(noise);
    const test_series series = {"H1:STRAIN", TEST_GPS_S, RATE, strain, CHIRP_COUNT(strain), false};
    assert_within_1_percent(test_write_series("noise.h5", series).text, TEST_GPS_S, &psd,
                            DEFAULT_LOOKAHEAD_S, "made");
}

/* The heaviest binaries lie among the lines, which ring for longer than the default waits. */
static void in_real_noise_with_strong_lines(void **state)
{
    (void)state;
    const test_path file = test_data("strain/H-H1_LOSC_4_V2-1135136334-32.hdf5");
    chirp_error err;
    chirp_psd psd;
    assert_ok(chirp_psd_read(test_data("expected/gw151226_psd_H1.txt").text, CHIRP_PSD_POWER, 24,
                             RATE / 2.0 - 8, &psd, &err),
              err);
    assert_within_1_percent(file.text, 1135136334, &psd, 1.25, "real");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_gaussian_noise),
        cmocka_unit_test(in_real_noise_with_strong_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
