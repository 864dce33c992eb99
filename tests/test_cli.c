#include "support/program.h"

#include <string.h>

static void help_and_version_go_to_stdout(void **state)
{
    (void)state;
    assert_string_equal(test_run_ok("--version").out, "chirpd " CHIRP_VERSION "\n");
    assert_contains(test_run_ok("--help").out, "simulate");
    const test_process help = test_run_ok("simulate", "--help");
    assert_contains(help.out, "--detectors LIST");
    assert_contains(help.out, "injections.file");
    assert_null(strstr(help.out, "coinc.pad"));
    assert_string_equal(help.err, "");
    assert_int_equal(test_run(NULL).status, 2);
}

static void bad_usage_exits_with_2(void **state)
{
    (void)state;
    assert_refused(test_run("simualte"), 2, "did you mean 'simulate'?");
    assert_refused(test_run("simulate", "--durtion", "4"), 2, "did you mean --duration?");
    assert_refused(test_run("simulate", "-x"), 2, "unknown option -x");
    assert_refused(test_run("simulate", "--no-noise=1"), 2, "takes no value");
    assert_refused(test_run("simulate"), 2, "-o is missing");
    assert_refused(test_run("simulate", "-o"), 2, "-o needs a value");
    assert_refused(test_run("simulate", "-o", ""), 2, "-o needs a value");
    assert_refused(test_run("config", "-o", "x"), 2, "takes no -o");
    assert_refused(test_run("config", "extra"), 2, "unexpected argument 'extra'");
    assert_refused(test_run("config", "-s", "filter.f_low"), 2, "KEY=VALUE");
    assert_refused(test_run("config", "-s", "psd.h1=x"), 2, "did you mean 'psd.H1'?");
}

static void options_override_files_wherever_they_stand(void **state)
{
    (void)state;
    const test_path later = test_write_text("later.cfg", "bank = { mass_max = 2.5; };");
    const char *out = test_run_ok("config", "-s", "filter.f_low=31", "-c", "config/pn2.cfg", "-c",
                                  later.text, "--bank", "/b.h5", "--device", "cpu")
                          .out;
    assert_contains(out, "f_low = 31;");
    assert_contains(out, "mass_max = 2.5;");
    assert_contains(out, "order = 2;");
    assert_contains(out, "file = \"/b.h5\";");
    assert_contains(out, "device = \"cpu\";");
}

static void a_file_of_every_setting_suits_every_command(void **state)
{
    (void)state;
    const test_path all = test_write_text("all.cfg", test_run_ok("config").out);
    assert_contains(test_run_ok("simulate", "-c", all.text, "--sample-rate=512", "-o",
                                test_scratch("frames").text)
                        .err,
                    "1400000000 to 1400000256");
    assert_contains(test_run_ok("inject", "-c", all.text, "--spacing=3000", "-o",
                                test_scratch("signals.txt").text)
                        .err,
                    "10 signals");
}

static void a_name_cannot_break_a_line_of_the_log(void **state)
{
    (void)state;
    assert_contains(
        test_run_ok("simulate", "--duration=1", "-o", test_scratch("a\n\033[2Jb").text).err,
        "a??[2Jb\n");
}

static void a_mistyped_detector_is_named(void **state)
{
    (void)state;
    assert_refused(test_run("config", "-s", "psd.l1=x"), 2, "did you mean 'psd.L1'?");
    assert_refused(test_run("config", "-s", "vetoe.V1=x"), 2, "did you mean 'veto.V1'?");
    const test_path bank = test_write_text("bank.txt", "mass1 mass2\n30 30\n");
    assert_contains(test_run_ok("search", "--bank", bank.text, "--simulate=32", "-s", "veto.L2=x",
                                "-o", test_scratch("out").text)
                        .err,
                    "veto.L2 is not used");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_go_to_stdout),
        cmocka_unit_test(bad_usage_exits_with_2),
        cmocka_unit_test(options_override_files_wherever_they_stand),
        cmocka_unit_test(a_file_of_every_setting_suits_every_command),
        cmocka_unit_test(a_name_cannot_break_a_line_of_the_log),
        cmocka_unit_test(a_mistyped_detector_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
