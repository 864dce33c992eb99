/* Populations, and the sensitivity measured with them. */
#include "chirp/campaign.h"
#include "core/file.h"
#include "support/results.h"

#include <stdio.h>
#include <stdlib.h>

/* Averaged over the sky and orientations, one detector's range is its horizon over 2.264. */
static void a_cut_on_snr_gives_the_known_range(void **state)
{
    (void)state;
    chirp_error err;
    chirp_simulation network = {.start_s = 1400000000,
                                .duration_s = 120000,
                                .seed = 3,
                                .detector_count = 1,
                                .detectors = {{.name = "H1"}}};
    const chirp_psd *psd = &network.detectors[0].psd;
    assert_ok(chirp_psd_design(128, &network.detectors[0].psd, &err), err);
    const chirp_population population = {
        .network = &network,
        .space = {.mass_min = 1.4, .mass_max = 1.4, .f_low_hz = 24},
        .waveform = {.f_lower_hz = 20},
        .spacing_s = 30,
        .snr_min = 5};
    chirp_injections signals;
    assert_ok(chirp_population_draw(&population, &signals, &err), err);
    assert_int_equal(signals.count, 4000);
    chirp_campaign campaign = {.outcomes = calloc(4000, sizeof(chirp_outcome)), .count = 4000};
    for (size_t i = 0; i < campaign.count; i++) {
        const double snr =
            chirp_injection_snr(&signals.items[i], chirp_detector_find("H1"), psd, 24);
        assert_true(snr >= 5 - 1e-9);
        assert_near(signals.items[i].gps_s, 1400000015 + 30 * (double)i, 3.75);
        campaign.outcomes[i] =
            (chirp_outcome){.injection = signals.items[i], .far_hz = snr > 8 ? 1e-9 : INFINITY};
    }
    double sum = 0;
    for (int k = 24 * 16; k <= 128 * 16; k++) {
        const double f_hz = k / 16.0;
        double amplitude, phase;
        chirp_template_spectrum(&signals.items[0].binary, &f_hz, 1, &amplitude, &phase);
        sum += 4 * 0.0625 * amplitude * amplitude / chirp_psd_at(psd, f_hz);
    }
    const chirp_sensitivity got = chirp_campaign_sensitivity(&campaign, 1e-8);
    assert_near(got.distance_mpc, sqrt(sum) / 8 / 2.264, 3 * got.distance_error_mpc);
    assert_true(got.distance_error_mpc < 0.01 * got.distance_mpc);
    chirp_campaign_free(&campaign);
    chirp_injections_free(&signals);
    chirp_simulation_free(&network);
}

static void a_population_keeps_to_its_limits_and_its_seed(void **state)
{
    (void)state;
    const test_path paths[] = {test_scratch("new/a.txt"), test_scratch("b.txt"),
                               test_scratch("c.txt")};
    for (int i = 0; i < 3; i++)
        test_run_ok("inject", "-s", "bank.mass_max=20", "-s", "bank.spin_max=0.9", "--duration",
                    "3000", "--seed", i < 2 ? "5" : "6", "-o", paths[i].text);
    assert_string_equal(test_read_text(paths[0].text), test_read_text(paths[1].text));
    assert_string_not_equal(test_read_text(paths[0].text), test_read_text(paths[2].text));
    chirp_error err;
    chirp_injections signals;
    assert_ok(chirp_injections_load(paths[0].text, &(chirp_template){0}, &signals, &err), err);
    assert_int_equal(signals.count, 100);
    for (size_t i = 0; i < signals.count; i++) {
        const chirp_template *b = &signals.items[i].binary;
        assert_true(1 <= b->mass2 && b->mass2 <= b->mass1 && b->mass1 <= 20);
        assert_near(b->spin2z, 0, b->mass2 < 2 ? 0.05 : 0.9);
        assert_true(signals.items[i].volume_mpc3 > 0);
    }
    chirp_injections_free(&signals);

    const test_path none = test_scratch("none.txt");
    assert_refused(test_run("inject", "-o", paths[0].text), 2, "already there");
    assert_refused(test_run("inject", "--spacing", "5", "-o", none.text), 2, "cluster_window");
    assert_refused(test_run("inject", "--duration", "5", "-o", none.text), 2, "0 signals");
    assert_refused(test_run("inject", "--detectors", "X1", "-o", none.text), 2, "X1");
    assert_refused(test_run("inject", "-s", "waveform.model=taylorf2", "-o", none.text), 2, "ends");
}

static json_t *report_of(const char *folder)
{
    json_t *report = json_loads(test_run_ok("sensitivity", "--json", folder).out, 0, NULL);
    assert_non_null(report);
    return report;
}

static void candidates_are_matched_to_the_injections_in_analysed_time(void **state)
{
    (void)state;
    chirp_error err;
    const test_path folder = test_scratch("made");
    assert_ok(chirp_make_folders(folder.text, &err), err);
    test_write_text("made/signals.txt", "tc mass1 mass2 distance volume\n300 9 9 1 80\n"
                                        "100 9 9 1 40\n200 9 9 1 7\n400 9 9 1 7\n900 9 9 1 7\n");
    char settings[1100];
    snprintf(settings, sizeof settings, "injections = {file = \"%s/signals.txt\";};", folder.text);
    test_write_text("made/config.cfg", settings);
    test_write_text("made/summary.json", "{\"background_s\": 1e6, \"analysed\": "
                                         "{\"H1\": [[0, 350]], \"L1\": [[50, 500]]}}");
    test_write_text("made/candidates.jsonl",
                    "{\"gps\": 100.1, \"stat\": 9, \"network_snr\": 9, \"far_hz\": 1e-6}\n"
                    "{\"gps\": 99.9, \"stat\": 7, \"network_snr\": 7, \"far_hz\": 1e-3}\n"
                    "{\"gps\": 200.3, \"stat\": 9, \"network_snr\": 9, \"far_hz\": 1e-6}\n"
                    "{\"gps\": 300, \"stat\": 8, \"network_snr\": 8, \"far_hz\": 5e-4}\n"
                    "{\"gps\": 300, \"stat\": 8, \"network_snr\": 8, \"far_hz\": 1e-6, "
                    "\"early_warning\": true}\n"
                    "{\"gps\": 400, \"stat\": 8, \"network_snr\": 8, \"far_hz\": null}\n");
    json_t *report = report_of(folder.text), *rates = test_member(report, "sensitivity");
    assert_int_equal(json_array_size(test_member(report, "injections")), 4);
    assert_int_equal(json_array_size(rates), 5);
    assert_near(test_number(json_array_get(rates, 1), "volume_mpc3"), 30, 1e-9);
    assert_near(test_number(json_array_get(rates, 4), "found"), 1, 0);
    assert_near(test_number(json_array_get(rates, 4), "volume_mpc3"), 10, 1e-9);
    assert_near(test_number(json_array_get(rates, 4), "volume_error_mpc3"), 10, 1e-9);
    json_decref(report);

    test_write_text("made/signals.txt", "tc mass1 mass2 distance\n100 9 9 1\n");
    assert_contains(test_run_ok("sensitivity", folder.text).err, "no volume column");
    test_write_text("made/candidates.jsonl", "\n{\"gps\": 100.1,");
    assert_refused(test_run("sensitivity", folder.text), 2, "candidates.jsonl:2");
    test_write_text("made/signals.txt", "tc mass1 mass2 distance\n900 9 9 1\n");
    assert_refused(test_run("sensitivity", folder.text), 2, "none of the 1 injections");
    test_write_text("made/config.cfg", "");
    assert_refused(test_run("sensitivity", folder.text), 2, "no injections.file");
}

static void a_search_finds_a_loud_population(void **state)
{
    (void)state;
    const test_path signals = test_scratch("loud.txt"), out = test_scratch("loud");
    const test_path space = test_write_text("space.cfg", "bank = {mass_min = 25; mass_max = 35;};");
    char setting[1100];
    snprintf(setting, sizeof setting, "injections.file=%s", signals.text);
    test_run_ok("inject", "-c", space.text, "--duration", "600", "--snr-min", "25", "-o",
                signals.text);
    test_run_ok("search", "-c", space.text, "--simulate", "600", "-s", setting, "-o", out.text);
    json_t *report = report_of(out.text);
    json_t *strict = json_array_get(test_member(report, "sensitivity"), 4);
    assert_near(test_number(strict, "far_hz"), 1e-6, 1e-12);
    assert_in_range(test_number(strict, "found"), 17, 20); /* a few are heard in one detector */
    json_decref(report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_on_snr_gives_the_known_range),
        cmocka_unit_test(a_population_keeps_to_its_limits_and_its_seed),
        cmocka_unit_test(candidates_are_matched_to_the_injections_in_analysed_time),
        cmocka_unit_test(a_search_finds_a_loud_population),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
