#include "support/program.h"

#include "core/hd.h"
#include "core/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

typedef struct {
    size_t rows, last_line;
    double first[2], last[2];
} summary;

/* Reads the columns a and b, or with no header the first two. */
static chirp_status summarise(const char *path, summary *out, chirp_error *err)
{
    *out = (summary){0};
    chirp_table *table;
    CHIRP_TRY(chirp_table_open(path, &table, err));
    const int a = chirp_table_find(table, "alpha|a"), b = chirp_table_find(table, "b_2");
    bool found;
    chirp_status status;
    while ((status = chirp_table_next(table, &found, err)) == CHIRP_OK && found) {
        if ((status = chirp_table_number(table, a < 0 ? 0 : a, &out->last[0], err)) != CHIRP_OK ||
            (status = chirp_table_number(table, b < 0 ? 1 : b, &out->last[1], err)) != CHIRP_OK)
            break;
        if (out->rows++ == 0)
            memcpy(out->first, out->last, sizeof out->first);
        out->last_line = chirp_table_line(table);
    }
    chirp_table_close(table);
    return status;
}

static void every_way_of_saving_gives_the_same_numbers(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "1.5 2\n3 4e-46\n",
        "  1.5\t\t2\n  3 \t 4e-46",
        "b2 a\n2 1.5\n4e-46 3\n",
        "B_2,A\r\n2,1.5\r\n4e-46,3\r\n",
        "b2|a\r2|1.5\r4e-46|3\r",
        "\357\273\277b2\ta\n2\t1.5\n4e-46\t3\n",
        "sep=;\nb2;a\n2;1,5\n4,0E-46;3\n",
        "\"b2\",\"a\"\n\"2\",\"1.5\"\n\"4e-46\", \"3\"\n",
        "My table, made in 2024,,\n\nb2,a,,\n,,,\n2,1.5,,\n\n4e-46,3,,\n,,,\n",
        "Run 3\nb2 a\n# two words\n2 1.5 # a note\n% another\n4e-46 3\n",
        "# made by numpy\n# b2 a\n# 9 9\n2 1.5\n4e-46 3\n",
        "# b2, a\n2 1.5\n4e-46 3\n",
        "B2 (1/Hz) Alpha [solar masses]\n2 1.5\n4e-46 3\n",
        "\tb 2\tnote\ta\n0\t2\t\t1.5\n1\t4e-46\ttwo words\t3\n",
        "name,b2,a\n\"x, #1\",2,1.5\ny,4e-46,3\n",
        "b2,a\n-,s\n2,1.5\n4e-46,3\n",
        "b2 a\nMsun Msun\n2 1.5\n4e-46 3\n",
        "b2;a\n[1/Hz];[Hz]\n2;1.5\n4e-46;3\n",
        "b2,a,note\n2,1.5,\n4e-46,3,x\n",
        "b2_Hz,a_mpc,ra_deg\n2,1.5,200\n4e-46,3,100\n",
        "ifo flag by gps b2 a note\nH1 X me 1400000000 2 1.5 x\nH1 X me 1400000001 4e-46 3 y\n",
        "# ifo,flag,by,gps,b2,a,note\nH1,X,me,1400000000,2,1.5,x\nH1,X,me,1,4e-46,3,y\n",
        "Gates for 1187008882\nb2,a\n2,1.5\n4e-46,3\n",
    };
    for (size_t i = 0; i < CHIRP_COUNT(texts); i++) {
        summary got;
        chirp_error err;
        assert_ok(summarise(test_write_text("table.txt", texts[i]).text, &got, &err), err);
        if (got.rows != 2 || got.first[0] != 1.5 || got.first[1] != 2 || got.last[0] != 3 ||
            got.last[1] != 4e-46)
            fail_msg("misread:\n%s", texts[i]);
    }
}

static void expect_refusal(const char *path, const char *message)
{
    summary got;
    chirp_error err;
    assert_int_equal(summarise(path, &got, &err), CHIRP_ERR_INPUT);
    assert_contains(err.message, path);
    assert_contains(err.message, message);
}

static void faults_name_the_line_and_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a b2\r\n\r\n1 2\r\n3\r\n", ":4: the row has 1 fields, but the table has 2"},
        {"1 2\n3 4 5\n", ":2: the row has 3 fields"},
        {"a,b2\n1,oops\n", ":2: b2 is \"oops\", which is not a number"},
        {"a,b2\n1,2\n,3\n", ":3: a is \"\""},
        {"1 2\n3 4x\n", ":2: column 2 is \"4x\""},
        {"1,5 2,5\n", "which is not a number"},
        {"a,b2\n#DIV/0!,2\n3,4\n", ":2: a field holds the spreadsheet error #DIV/0!"},
        {"b2,a (deg)\n1,2\n", "the column a (deg) must be in radians"},
        {"a_Gpc b2\n1 2\n", "the column a_Gpc must be in Mpc"},
        {"a,b2\nkHz,s\n1,2\n", "the column a in kHz must be in Hz"},
        {"a\tb2\n1,5\t2,5\n", ":2: commas are ambiguous between tabs"},
        {"ifo,a,b2\nH1,1400000000,\nH1,3,4\n", ":2: b2 is \"\""},
        {"ifo;a;b2\nH1;1.400.000.000;1.400.000.100\n", ":2: a is \"1.400.000.000\""},
        {"H1 SCIENCE 1400000000 1400000100\n# end\n", "no row holds plain numbers"},
        {"a,b2\n1,x\033[2J\n", "b2 is \"x?[2J\""},
        {"a A\n1 2\n", "two columns are named A"},
    };
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++)
        expect_refusal(test_write_text("bad.txt", cases[i][0]).text, cases[i][1]);
    expect_refusal(test_scratch("absent").text, "No such file");
    expect_refusal(test_scratch(".").text, "Is a directory");
    expect_refusal("/proc/self/exe", "not a text table");

    static char line[100000];
    memset(line, '1', sizeof line - 1);
    expect_refusal(test_write_text("long.txt", line).text, ":1: the line is longer");
    for (size_t i = 1; i < 2000; i += 2)
        line[i] = ' ';
    line[2000] = '\0';
    expect_refusal(test_write_text("wide.txt", line).text, "more than 512 columns");
}

static void a_typeset_minus_is_a_minus(void **state)
{
    (void)state;
    summary got;
    chirp_error err;
    assert_ok(summarise(test_write_text("minus.txt", "a;b2\n\u22120,3;2\n").text, &got, &err), err);
    assert_near(got.first[0], -0.3, 0);
}

static void a_column_is_found_with_or_without_its_unit(void **state)
{
    (void)state;
    chirp_table *table;
    chirp_error err;
    assert_ok(chirp_table_open(test_write_text("t.csv", "a,f_hz\n1,2\n").text, &table, &err), err);
    assert_int_equal(chirp_table_find(table, "f"), 1);
    assert_int_equal(chirp_table_find(table, "f_hz"), 1);
    assert_int_equal(chirp_table_find(table, "f_s"), -1);
    chirp_table_close(table);
}

static void files_past_the_limits_are_refused(void **state)
{
    (void)state;
    const test_path sparse = test_write_text("sparse.txt", "1 2\n");
    assert_int_equal(truncate(sparse.text, (off_t)17 << 30), 0);
    expect_refusal(sparse.text, "larger than the limit of 16 GiB");
    static char blank[100002];
    memset(blank, '\n', sizeof blank - 1);
    expect_refusal(test_write_text("blank.txt", blank).text, "no numbers in its first 100000");
}

static void an_endless_pipe_is_refused(void **state)
{
    (void)state;
    FILE *endless = popen("echo 1 2; yes ''", "r"); // NOLINT(cert-env33-c)
    assert_non_null(endless);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(endless));
    expect_refusal(path, "limit of 10000000 lines for a pipe");
    pclose(endless);
}

static void long_gzipped_tables_are_read_whole_or_refused(void **state)
{
    (void)state;
    enum { ROWS = 100000 };
    const test_path path = test_scratch("long.gz");
    gzFile file = gzopen(path.text, "wb1");
    for (int i = 1; i <= ROWS; i++)
        gzprintf(file, "%d %d\r\n", i, i % 1001);
    assert_int_equal(gzclose(file), Z_OK);

    summary got;
    chirp_error err;
    assert_ok(summarise(path.text, &got, &err), err);
    assert_int_equal(got.rows, ROWS);
    assert_int_equal(got.last_line, ROWS);
    assert_near(got.last[1], ROWS % 1001, 0);
    assert_int_equal(truncate(path.text, 100000), 0);
    expect_refusal(path.text, "unexpected end of file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_numbers),
        cmocka_unit_test(faults_name_the_line_and_the_cause),
        cmocka_unit_test(a_typeset_minus_is_a_minus),
        cmocka_unit_test(a_column_is_found_with_or_without_its_unit),
        cmocka_unit_test(files_past_the_limits_are_refused),
        cmocka_unit_test(an_endless_pipe_is_refused),
        cmocka_unit_test(long_gzipped_tables_are_read_whole_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
