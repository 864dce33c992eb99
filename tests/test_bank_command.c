/* chirpd bank and chirpd bank verify. */
#include "support/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double number_after(const char *text, const char *label)
{
    assert_contains(text, label);
    return strtod(strstr(text, label) + strlen(label), NULL);
}

static void the_classic_bank_is_small_and_covers_only_its_own_waveform(void **state)
{
    (void)state;
    const test_path bank = test_scratch("new folder/classic.h5");
    const test_process placed = test_run_ok("bank", "-c", "config/pn2.cfg", "-o", bank.text);
    assert_in_range(number_after(placed.out, ""), 10000, 18000);

    const char *own = test_run_ok("bank", "verify", "-s", "verify.signals=500", bank.text).out;
    assert_contains(own, "taylorf2 at 2PN");
    assert_true(number_after(own, "covered") >= 99);

    const char *other = test_run_ok("bank", "verify", "-s", "verify.signals=200", "-s",
                                    "verify.order=3.5", bank.text)
                            .out;
    assert_contains(other, "taylorf2 at 3.5PN");
    assert_true(number_after(other, "50%:") < 0.95);
}

static void verify_takes_its_limits_from_the_bank_unless_they_are_set(void **state)
{
    (void)state;
    const test_path bank = test_write_text("two.txt", "mass1 mass2 spin1z\n20 30 0.5\n25 25 0\n");
    const test_path fits = test_scratch("fits.txt");
    const char *own =
        test_run_ok("bank", "verify", "-s", "verify.signals=20", "-o", fits.text, bank.text).out;
    assert_contains(own, "20 to 30 Msun, from 24 Hz, spins to 0.5");
    assert_near(number_after(test_read_text(fits.text), "template_id\n"), number_after(own, " at "),
                1e-4);
    const char *set = test_run_ok("bank", "verify", "-s", "verify.signals=20", "-s",
                                  "bank.mass_max=100", "-s", "bank.spin_max=0", bank.text)
                          .out;
    assert_contains(set, "20 to 100 Msun, from 24 Hz\n");
}

static void strain_gives_the_noise(void **state)
{
    (void)state;
    const test_path strain = test_data("strain/H-H1_LOSC_4_V2-1135136334-32.hdf5");
    const test_path real = test_scratch("real.h5"), design = test_scratch("design.h5");
    const char *light = "bank.mass_min=5";
    const double fewer =
        number_after(test_run_ok("bank", "-s", light, "-o", real.text, strain.text).out, "");
    /* The first observing run heard much less of the low band than the design does. */
    assert_true(fewer <
                0.8 * number_after(test_run_ok("bank", "-s", light, "-o", design.text).out, ""));
    assert_true(
        number_after(test_run_ok("bank", "verify", real.text, strain.text).out, "covered") >= 99);
}

static void a_file_is_replaced_only_on_request(void **state)
{
    (void)state;
    const test_path kept = test_write_text("kept.h5", "precious");
    assert_refused(test_run("bank", "-s", "bank.mass_min=30", "-o", kept.text), 2, "--force");
    assert_string_equal(test_read_text(kept.text), "precious");
    test_run_ok("bank", "-s", "bank.mass_min=30", "--force", "-o", kept.text);
    assert_contains(test_read_text(kept.text), "HDF");
}

static void bad_usage_is_refused(void **state)
{
    (void)state;
    const test_path out = test_scratch("never.h5");
    assert_refused(test_run("bank"), 2, "-o is missing");
    assert_refused(test_run("bank", "verify"), 2, "no bank file");
    assert_refused(test_run("bank", "verify", out.text), 2, "never.h5");
    assert_refused(test_run("bank", "-o", test_scratch(".").text), 2, "not a plain file");
    assert_refused(test_run("bank", "-s", "psd.H1=psd.txt", "-o", out.text), 2, "psd.file");
    const test_path heavy = test_write_text("heavy.txt", "mass1 mass2\n200 200\n");
    assert_refused(test_run("bank", "verify", "-s", "waveform.model=taylorf2", heavy.text), 2,
                   "24 Hz");
}

static void vetoed_strain_gives_no_noise(void **state)
{
    (void)state;
    const test_path strain = test_scratch("vetoed"), bank = test_scratch("vetoed.h5");
    test_run_ok("simulate", "--duration=64", "--detectors=H1", "-o", strain.text);
    char veto[1100];
    snprintf(veto, sizeof veto, "-sveto.file=%s",
             test_write_text("veto.txt", "1400000000 1400000064\n").text);
    assert_refused(test_run("bank", "-sbank.mass_min=30", veto, "-o", bank.text, strain.text), 2,
                   "too little valid data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_classic_bank_is_small_and_covers_only_its_own_waveform),
        cmocka_unit_test(verify_takes_its_limits_from_the_bank_unless_they_are_set),
        cmocka_unit_test(strain_gives_the_noise),
        cmocka_unit_test(a_file_is_replaced_only_on_request),
        cmocka_unit_test(bad_usage_is_refused),
        cmocka_unit_test(vetoed_strain_gives_no_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
