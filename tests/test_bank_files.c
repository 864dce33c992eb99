#include "support/program.h"

#include "chirp/bank.h"
#include "core/hd.h"
#include "h5/handle.h"

#include <string.h>
#include <unistd.h>

static chirp_bank *load(test_path path, const chirp_bank_override *override)
{
    chirp_bank *bank;
    chirp_error err;
    assert_ok(chirp_bank_load(path.text, override, &bank, &err), err);
    return bank;
}

static void expect_refusal(test_path path, const char *message)
{
    chirp_bank *bank;
    chirp_error err;
    assert_int_equal(chirp_bank_load(path.text, NULL, &bank, &err), CHIRP_ERR_INPUT);
    assert_null(bank);
    assert_contains(err.message, path.text);
    assert_contains(err.message, message);
}

static void pycbc_banks_keep_their_own_columns(void **state)
{
    (void)state;
    chirp_bank *bank = load(test_data("banks/gw170817_single_template.hdf"), NULL);
    const chirp_template *tmpl = chirp_bank_templates(bank);
    assert_int_equal(chirp_bank_count(bank), 1);
    assert_near(tmpl->mass1, 1.475, 1e-3);
    assert_near(tmpl->f_lower_hz, 23, 0);
    assert_int_equal(tmpl->model, CHIRP_MODEL_IMRPHENOMD);
    chirp_bank_free(bank);

    const test_path path = test_data("banks/SMALLER_BANK_FOR_GW150914.hdf");
    bank = load(path, NULL);
    int64_t hashes[255];
    chirp_h5 *file;
    chirp_error err;
    assert_int_equal(chirp_bank_count(bank), CHIRP_COUNT(hashes));
    assert_ok(chirp_h5_open(path.text, &file, &err), err);
    assert_ok(
        chirp_h5_read(file, "template_hash", CHIRP_H5_I64, 0, CHIRP_COUNT(hashes), hashes, &err),
        err);
    assert_memory_equal(chirp_bank_hashes(bank), hashes, sizeof hashes);
    assert_near(chirp_bank_templates(bank)->f_lower_hz, 0, 0);
    chirp_h5_close(file);
    chirp_bank_free(bank);
}

static void a_saved_bank_keeps_its_waveform_and_hashes(void **state)
{
    (void)state;
    const chirp_template rows[] = {{1.3, 1.4, 0.01, -0.02, 0, CHIRP_MODEL_AUTO, CHIRP_ORDER_2PN},
                                   {1.4, 1.4, 0, 0, 27, CHIRP_MODEL_TAYLORT3, 0},
                                   {1.4, 1.4, 0, 0, 0, CHIRP_MODEL_TAYLORF2, 0},
                                   {30, 20, 0.9, -1, 0, CHIRP_MODEL_AUTO, 0}};
    const test_path path = test_scratch("bank.h5");
    chirp_bank *made;
    chirp_error err;
    assert_ok(chirp_bank_create(rows, CHIRP_COUNT(rows), &made, &err), err);
    assert_ok(chirp_bank_save(made, path.text, &err), err);
    chirp_bank *read = load(path, NULL);
    assert_int_equal(chirp_bank_count(read), CHIRP_COUNT(rows));
    assert_memory_equal(chirp_bank_templates(read), chirp_bank_templates(made), sizeof rows);
    assert_memory_equal(chirp_bank_hashes(read), chirp_bank_hashes(made),
                        CHIRP_COUNT(rows) * sizeof(int64_t));
    assert_int_equal(chirp_bank_templates(read)[0].order, CHIRP_ORDER_2PN);
    assert_int_equal(chirp_bank_templates(read)[2].order, CHIRP_ORDER_35PN);
    chirp_bank_free(read);

    read = load(path, &(chirp_bank_override){.order = CHIRP_ORDER_35PN});
    assert_int_equal(chirp_bank_templates(read)[0].order, CHIRP_ORDER_35PN);
    assert_int_equal(chirp_bank_templates(read)[3].model, CHIRP_MODEL_IMRPHENOMD);
    chirp_bank_free(read);
    chirp_bank_free(made);
    assert_int_equal(truncate(path.text, 1000), 0);
    expect_refusal(path, "truncated");
}

static void a_foreign_approximant_needs_the_users_choice(void **state)
{
    (void)state;
    const test_path path = test_write_text("bank.csv", "Approximant,Mass2,Mass1,template_hash\n"
                                                       "SPAtmplt,10,20,9204478179245135839\n"
                                                       "SEOBNRv4_ROM,1,2,-5\n");
    expect_refusal(path, ":3: row 1: the approximant is SEOBNRv4_ROM");
    chirp_bank *bank =
        load(path, &(chirp_bank_override){.has_model = 1, .model = CHIRP_MODEL_AUTO});
    assert_near(chirp_bank_templates(bank)[0].mass1, 20, 0);
    assert_int_equal(chirp_bank_templates(bank)[0].model, CHIRP_MODEL_IMRPHENOMD);
    assert_int_equal(chirp_bank_templates(bank)[1].model, CHIRP_MODEL_TAYLORF2);
    assert_true(chirp_bank_hashes(bank)[0] == 9204478179245135839);
    chirp_bank_free(bank);
}

static void bad_rows_are_refused_with_the_row_and_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"mass1 mass2\n1 1\n-1 1\n", ":3: row 1: mass1 is -1"},
        {"mass1 mass2\n1 0\n", "row 0: mass2 is 0"},
        {"mass1 mass2\nnan 1\n", "row 0: mass1 is nan"},
        {"mass1 mass2\n2.8e30 2.8e30\n", "Msun"},
        {"mass1 mass2 spin1z spin2z\n1 1 0 -1.01\n", "row 0: spin2z is -1.01"},
        {"mass1 mass2 spin1x\n1 1 0.5\n", "only aligned spins"},
        {"mass1 mass2 f_lower\n1 1 -20\n", "f_lower is -20"},
        {"mass1 mass2 phase_order\n1 1 6\n", "phase_order is 6"},
        {"mass1 mass2 spin1z approximant\n1 1 0.1 TaylorT3\n", "TaylorT3 has no spins"},
        {"mass1 mass2 template_hash\n1 1 7\n2 1 8\n3 1 7\n", "rows 0 and 2 have the same"},
        {"mass1 mass2 template_hash\n1 1 9.2E+18\n", "not a 64-bit integer"},
        {"mass1 mass2 template_hash\n1 1 18446744073709551616\n", "not a 64-bit integer"},
        {"mass1 mass2\n", "no rows"},
        {"", "no rows"},
        {"1.4 1.3\n", "no column is named mass1"},
    };
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++)
        expect_refusal(test_write_text("bad.txt", cases[i][0]), cases[i][1]);
}

static test_path write_h5(size_t second_length, int64_t version)
{
    const test_path path = test_scratch("made.h5");
    const float masses[] = {1, 2};
    chirp_h5 *file;
    chirp_error err;
    assert_ok(chirp_h5_create(path.text, &file, &err), err);
    chirp_h5_write(file, "mass1", CHIRP_H5_F32, masses, 2);
    chirp_h5_write(file, "mass2", CHIRP_H5_F32, masses, second_length);
    chirp_h5_write_string(file, "/", "approximant", "TaylorF2twoPN");
    chirp_h5_write_attribute(file, "/", "chirpd_bank_version", CHIRP_H5_I64, &version);
    assert_ok(chirp_h5_commit(file, &err), err);
    chirp_h5_close(file);
    return path;
}

static void hdf5_columns_must_agree(void **state)
{
    (void)state;
    expect_refusal(write_h5(1, 1), "mass2 has 1 rows, but mass1 has 2");
    expect_refusal(write_h5(2, 2), "format version 2");
    chirp_bank *bank = load(write_h5(2, 1), NULL);
    assert_int_equal(chirp_bank_templates(bank)[1].model, CHIRP_MODEL_TAYLORF2);
    assert_int_equal(chirp_bank_templates(bank)[1].order, CHIRP_ORDER_2PN);
    chirp_bank_free(bank);
}

static void unsigned_hashes_keep_their_bits(void **state)
{
    (void)state;
    const uint64_t hashes[] = {UINT64_MAX, (UINT64_C(1) << 63) + 5};
    const test_path paths[] = {write_h5(2, 1),
                               test_write_text("unsigned.txt", "mass1 mass2 template_hash\n"
                                                               "1 1 18446744073709551615\n"
                                                               "2 2 9223372036854775813\n")};
    const hid_t file = H5Fopen(paths[0].text, H5F_ACC_RDWR, H5P_DEFAULT);
    const hid_t space = H5Screate_simple(1, &(hsize_t){2}, NULL);
    const hid_t set = H5Dcreate2(file, "template_hash", H5T_STD_U64BE, space, H5P_DEFAULT,
                                 H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Dwrite(set, H5T_NATIVE_UINT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, hashes) >= 0);
    H5Dclose(set);
    H5Sclose(space);
    H5Fclose(file);
    for (size_t i = 0; i < CHIRP_COUNT(paths); i++) {
        chirp_bank *bank = load(paths[i], NULL);
        assert_memory_equal(chirp_bank_hashes(bank), hashes, sizeof hashes);
        chirp_bank_free(bank);
    }
}

static void a_bank_that_is_all_below_the_band_is_refused(void **state)
{
    (void)state;
    chirp_bank *bank = load(test_write_text("heavy.txt", "mass1 mass2 approximant\n"
                                                         "100 100 TaylorF2\n50 50 TaylorF2\n"),
                            NULL);
    chirp_error err;
    assert_ok(chirp_bank_check_band(bank, 24, &err), err);
    assert_int_equal(chirp_bank_check_band(bank, 50, &err), CHIRP_ERR_INPUT);
    assert_contains(err.message, "2 of 2 templates");
    chirp_bank_free(bank);
}

#define XML_START                                                                                  \
    "<?xml version='1.0'?>\n<LIGO_LW><Table Name='sngl_inspiral:table'><Column Name='ifo'/>"       \
    "<Column Name='mass2'/><Column Name='mass1'/><Column Name='alpha6'/><Stream Delimiter=','>\n"
#define XML_END "\n</Stream></Table></LIGO_LW>\n"

#ifdef CHIRP_HAVE_EXPAT
static void xml_holds_the_same_bank_as_hdf5(void **state)
{
    (void)state;
    const test_path paths[] = {test_data("banks/H1L1-SMALL_TEST_BANK-1129383017-1371600.xml.gz"),
                               test_data("banks/H1L1-SMALL_TEST_BANK-1129383017-1371600.hdf")};
    chirp_bank *xml = load(paths[0], NULL), *h5 = load(paths[1], NULL);
    const size_t count = 1038;
    assert_int_equal(chirp_bank_count(xml), count);
    assert_int_equal(chirp_bank_count(h5), count);
    for (size_t i = 0; i < count; i++) {
        double nearest = INFINITY;
        for (size_t j = 0; j < count; j++) {
            const chirp_template *a = chirp_bank_templates(h5) + i,
                                 *b = chirp_bank_templates(xml) + j;
            nearest = fmin(nearest, fabs(a->mass1 / b->mass1 - 1) + fabs(a->mass2 / b->mass2 - 1) +
                                        fabs(a->spin1z - b->spin1z) + fabs(a->spin2z - b->spin2z));
        }
        assert_near(nearest, 0, 1e-6);
    }
    chirp_bank_free(xml);
    chirp_bank_free(h5);
}

static void xml_fields_may_be_quoted_or_empty(void **state)
{
    (void)state;
    chirp_bank *bank = load(
        test_write_text("bank.xml", XML_START "\"H1,\\\"L1&amp;\",1,2,27,\n,3,4," XML_END), NULL);
    const chirp_template *rows = chirp_bank_templates(bank);
    assert_int_equal(chirp_bank_count(bank), 2);
    assert_near(rows[0].f_lower_hz, 27, 0);
    assert_near(rows[1].mass1, 4, 0);
    assert_near(rows[1].f_lower_hz, 0, 0);
    chirp_bank_free(bank);

    static const char *const cases[][2] = {
        {XML_START ",1,2,0,\n,3" XML_END, "the last row has 2 of its 4 fields"},
        {XML_START ",1,2,0,\n,3,-4,0" XML_END, ":4: row 1: mass1 is -4"},
        {XML_START ",1,x,0" XML_END, "mass1 is \"x\""},
        {XML_START ",1,2,0", "truncated XML"},
        {XML_START XML_END, "no rows"},
        {"<html></html>", "no sngl_inspiral table"},
    };
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++)
        expect_refusal(test_write_text("bad.xml", cases[i][0]), cases[i][1]);
}

static void xml_past_the_limits_is_refused(void **state)
{
    (void)state;
    static char text[3 << 20];
    memset(text, 'a', sizeof text - 1);
    text[0] = '<';
    expect_refusal(test_write_text("long.xml", text), "a tag or comment is longer");
    for (char *end = text; end < text + 300;)
        end = stpcpy(end, "<a>");
    expect_refusal(test_write_text("deep.xml", text), "nest more than 64 deep");
}
#else
static void xml_is_refused_without_expat(void **state)
{
    (void)state;
    expect_refusal(test_write_text("bank.xml", XML_START XML_END), "built without expat");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pycbc_banks_keep_their_own_columns),
        cmocka_unit_test(a_saved_bank_keeps_its_waveform_and_hashes),
        cmocka_unit_test(a_foreign_approximant_needs_the_users_choice),
        cmocka_unit_test(bad_rows_are_refused_with_the_row_and_the_cause),
        cmocka_unit_test(hdf5_columns_must_agree),
        cmocka_unit_test(unsigned_hashes_keep_their_bits),
        cmocka_unit_test(a_bank_that_is_all_below_the_band_is_refused),
#ifdef CHIRP_HAVE_EXPAT
        cmocka_unit_test(xml_holds_the_same_bank_as_hdf5),
        cmocka_unit_test(xml_fields_may_be_quoted_or_empty),
        cmocka_unit_test(xml_past_the_limits_is_refused),
#else
        cmocka_unit_test(xml_is_refused_without_expat),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
