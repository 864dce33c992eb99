/* The daemon's blocks end half a second behind the newest sample. Their SNRs must be those of a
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
    return source;
}

static void real_noise_with_lines_loses_under_1_percent(void **state)
{
    (void)state;
    const test_path file = test_data("strain/H-H1_LOSC_4_V2-1135136334-32.hdf5");
    const int64_t start_s = 1135136334;
    chirp_error err;
    chirp_psd psd;
    assert_ok(chirp_psd_read(test_data("expected/gw151226_psd_H1.txt").text, CHIRP_PSD_POWER, 24,
                             RATE / 2.0 - 8, &psd, &err),
              err);
    const test_path folder = test_scratch("live");
    assert_ok(chirp_make_folders(folder.text, &err), err);
    char target[PATH_MAX];
    assert_non_null(realpath(file.text, target));
    assert_int_equal(symlink(target, test_scratch("live/a.hdf5").text), 0);

    const double masses[] = {1.4, 10, 30, 80}, before_end_s[] = {0.015, 0.1, 0.6};
    for (size_t i = 0; i < CHIRP_COUNT(masses) * CHIRP_COUNT(before_end_s); i++) {
        const double mass = masses[i % CHIRP_COUNT(masses)];
        const chirp_gps end = (start_s + 19 + (int64_t)i) * CHIRP_SECOND - CHIRP_SECOND / 2;
        chirp_injection signal = {
            .binary = {mass, mass, 0, 0, 24, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
            .gps_s = chirp_gps_seconds(end) - before_end_s[i / CHIRP_COUNT(masses)],
            .distance_mpc = 1};

        signal.gps_s -= chirp_detector_response(chirp_detector_find("H1"),
                                                chirp_sidereal_time_rad(signal.gps_s), 0, 0, 0)
                            .delay_s;
        signal.distance_mpc =
            chirp_injection_snr(&signal, chirp_detector_find("H1"), &psd, 24) / 12;
        const chirp_condition_options options = {.sample_rate_hz = RATE,
                                                 .f_low_hz = 24,
                                                 .gate_threshold = 50,
                                                 .history_s = 100,
                                                 .margin_s = 1,
                                                 .psd = &psd,
                                                 .injections = &(chirp_injections){&signal, 1}};
        const double whole =
            snr_of(&options, test_open_files(file.text),
                   (chirp_segment){start_s * CHIRP_SECOND, (start_s + 32) * CHIRP_SECOND});
        const double live =
            snr_of(&options, follow(folder.text), (chirp_segment){end - CHIRP_SECOND, end});
        print_message("%g Msun: %.3f against %.3f\n", mass, live, whole);
        assert_true(whole > 8);
        assert_near(live / whole, 1, 0.01);
    }
    chirp_psd_free(&psd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_noise_with_lines_loses_under_1_percent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
