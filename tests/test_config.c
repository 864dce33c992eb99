#include "chirp/config.h"
#include "support/program.h"

#include <string.h>
#include <sys/stat.h>

static chirp_config read_config(const char *text)
{
    chirp_config config;
    chirp_error err;
    assert_ok(chirp_config_init(&config, &err), err);
    assert_ok(chirp_config_read(&config, test_write_text("in.cfg", text).text, &err), err);
    assert_ok(chirp_config_check(&config, &err), err);
    return config;
}

static void defaults_are_the_documented_ones(void **state)
{
    (void)state;
    chirp_config config = read_config("");
    const chirp_place_options place = chirp_config_place_options(&config);
    assert_true(place.mass_min == 1 && place.mass_max == 100 && place.spin_max == 0);
    assert_true(place.min_match == 0.97 && place.f_low_hz == 24 && place.f_high_hz == 1024);
    assert_true(place.model == CHIRP_MODEL_AUTO && place.order == CHIRP_ORDER_35PN);
    assert_false(chirp_config_bank_override(&config).has_model);
    assert_int_equal(chirp_config_bank_override(&config).order, 0);
    assert_true(config.engine.kind == CHIRP_ENGINE_FAST && config.engine.sample_rate_hz == 2048);
    assert_true(config.engine.snr_threshold == 4.5 && config.engine.chisq_bins == 16);
    assert_true(config.engine.cluster_window_s == 1 && config.coinc_cluster_window_s == 10);
    assert_true(config.gate_threshold == 50 && config.trigger_threshold == 5.5);
    assert_null(config.injections_file);
    chirp_config_free(&config);
}

static void values_are_taken_as_people_write_them(void **state)
{
    (void)state;
    chirp_config config =
        read_config("\xef\xbb\xbf"
                    "filter = { f_low = 30; sample_rate = 4096.0; chisq_bins = \"8\"; };\r\n"
                    "# a bare CR ends this\r"
                    "waveform: { model = \"TaylorF2\"; order = 2.0 }\r\n"
                    "bank = { seed = 5000000000L; file = \"/a/5000000000\"; }; /* 5000000000 */\n"
                    "# 5000000000, with no newline");
    assert_true(config.engine.f_low_hz == 30 && config.engine.sample_rate_hz == 4096);
    assert_int_equal(config.engine.chisq_bins, 8);
    assert_true(config.model == CHIRP_MODEL_TAYLORF2 && config.order == CHIRP_ORDER_2PN);
    assert_int_equal(config.place.seed, 5000000000);
    chirp_error err;
    assert_ok(chirp_config_assign(&config, " filter.engine = \"direct\" ", &err), err);
    assert_int_equal(config.engine.kind, CHIRP_ENGINE_DIRECT);
    chirp_config_free(&config);
}

static void bad_files_are_refused_with_line_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\nfilter = { flow = 30; };",
         "bad.cfg:2: unknown setting 'filter.flow'; did you mean 'filter.f_low'?"},
        {"f_low = 30;", "did you mean 'filter.f_low'?"},
        {"bank = { snr_threshold = 6; };", "did you mean 'filter.snr_threshold'?"},
        {"filter.f_low = 30;", "bad.cfg:1: syntax error; the form is"},
        {"filter = { chisq_bins = 2.7; };",
         "filter.chisq_bins must be a whole number from 0 to 256, not '2.7'"},
        {"filter = { chisq_bins = 4294967312; };", "bad.cfg:1: an integer this large"},
        {"filter = { chisq_bins = 4294967312L; };", "not '4294967312'"},
        {"\n\nbank = { seed = 3000000000; };", "bad.cfg:3: an integer this large"},
        {"filter = { f_low = [1, 2]; };", "filter.f_low must be one number"},
        {"filter = { f_low = \"nan\"; };", "must be a number from 2 to 500"},
        {"filter = { sample_rate = 3000; };", "must be one of 512, 1024"},
        {"filter = { chisq_bins = 1; };", "2 or more"},
        {"bank = { mass_min = 5; mass_max = 3; };", "bank.mass_min (5) is above bank.mass_max (3)"},
        {"waveform = { model = \"taylort3\"; order = 3.5; };", "must be 2 for taylort3"},
        {"psd = { L1 = \"a\"; }; asd = { L1 = \"b\"; };", "psd.L1 and asd.L1 are both set"},
        {"@include \"absent.cfg\"", "cannot open include file"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_refused(test_run("config", "-c", test_write_text("bad.cfg", cases[i][0]).text), 2,
                       cases[i][1]);
    assert_refused(test_run("config", "-c", "absent.cfg"), 2, "absent.cfg: No such file");
    assert_refused(test_run("config", "-c", "config"), 2, "config: Is a directory");
    assert_refused(test_run("config", "-c", "/dev/zero"), 2, "not a settings file");
}

static void includes_are_found_beside_the_file(void **state)
{
    (void)state;
    test_write_text("part.cfg", "filter = { f_low = 33; };\n");
    chirp_config config = read_config("@include \"part.cfg\"\n");
    assert_true(config.engine.f_low_hz == 33);
    chirp_config_free(&config);
}

static void included_files_are_checked_too(void **state)
{
    (void)state;
    test_write_text("wraps.cfg", "simulate = { seed = 5000000000; };\n");
    static const char *const cases[][2] = {
        {"@include \".\"\n", "Is a directory"},
        {"\n  @include \"wraps.cfg\"\n", "wraps.cfg:1: an integer this large"},
        {"@include \"outer.cfg\"\n", "nest more than 10 deep"},
        {"@include \"absent.cfg\"\n", "outer.cfg:1: cannot open include file"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        chirp_config config;
        chirp_error err;
        assert_ok(chirp_config_init(&config, &err), err);
        assert_int_equal(
            chirp_config_read(&config, test_write_text("outer.cfg", cases[i][0]).text, &err),
            CHIRP_ERR_CONFIG);
        assert_contains(err.message, cases[i][1]);
        chirp_config_free(&config);
    }
}

static void a_detectors_own_spectrum_comes_first(void **state)
{
    (void)state;
    chirp_config config = read_config("psd = { file = \"/all\"; }; asd = { V1 = \"/virgo\"; };");
    bool is_asd;
    assert_string_equal(chirp_config_spectrum_file(&config, "V1", &is_asd), "/virgo");
    assert_true(is_asd);
    assert_string_equal(chirp_config_spectrum_file(&config, "H1", &is_asd), "/all");
    assert_false(is_asd);
    chirp_config_free(&config);
}

static void a_pipe_is_refused_for_all_detectors(void **state)
{
    (void)state;
    const test_path pipe = test_scratch("pipe");
    char setting[1100];
    assert_int_equal(mkfifo(pipe.text, 0600), 0);
    snprintf(setting, sizeof setting, "veto.file=%s", pipe.text);
    assert_refused(test_run("config", "-s", setting), 2, "is a pipe");
}

static void printed_settings_read_back_the_same(void **state)
{
    (void)state;
    const test_process first =
        test_run_ok("config", "-s", "psd.L1=/a \"b\" \\ \xc3\xa9\n.txt", "-s", "psd.K1=k", "-s",
                    "bank.seed=9007199254740993", "-s", "filter.f_low=20.000000000000004", "-s",
                    "gate.threshold=1e12", "-s", "waveform.order=3.5", "--device", "0,0");
    chirp_config config = read_config(first.out);
    bool is_asd;
    assert_string_equal(chirp_config_spectrum_file(&config, "L1", &is_asd),
                        "/a \"b\" \\ \xc3\xa9\n.txt");
    assert_int_equal(chirp_config_spectrum_file(&config, "K1", &is_asd)[0], '/');
    assert_int_equal(config.place.seed, 9007199254740993);
    assert_true(config.engine.f_low_hz == 20.000000000000004 && config.gate_threshold == 1e12);
    assert_string_equal(test_run_ok("config", "-c", test_scratch("in.cfg").text).out, first.out);
    chirp_config_free(&config);
}

static void shipped_files_are_valid(void **state)
{
    (void)state;
    assert_contains(test_run_ok("config", "-c", "config/pn2.cfg").out, "order = 2;");
    assert_contains(test_run_ok("config", "-c", "config/offline.cfg").out, "spin_max = 0.99;");
    assert_contains(test_run_ok("config", "-c", "config/online.cfg").out, "f_low = 30;");
}

static void the_manual_lists_every_key(void **state)
{
    (void)state;
    const char *table = strstr(test_read_text("docs/settings.md"), "| key |");
    if (!table || strcmp(table, test_run_ok("config", "--markdown").out) != 0)
        fail_msg("docs/settings.md is out of date: run scripts/update-settings-doc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_the_documented_ones),
        cmocka_unit_test(values_are_taken_as_people_write_them),
        cmocka_unit_test(bad_files_are_refused_with_line_and_cause),
        cmocka_unit_test(includes_are_found_beside_the_file),
        cmocka_unit_test(included_files_are_checked_too),
        cmocka_unit_test(a_detectors_own_spectrum_comes_first),
        cmocka_unit_test(a_pipe_is_refused_for_all_detectors),
        cmocka_unit_test(printed_settings_read_back_the_same),
        cmocka_unit_test(shipped_files_are_valid),
        cmocka_unit_test(the_manual_lists_every_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
