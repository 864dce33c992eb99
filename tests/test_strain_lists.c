/* List files and LAL caches, and files that are taken at their word. */
#include "support/ramp.h"

#include <stdio.h>

/* Each @ stands for the scratch folder. */
static test_path write_list(const char *name, const char *pattern)
{
    char text[8192];
    size_t length = 0;
    for (; *pattern; pattern++)
        length += (size_t)(*pattern == '@' ? sprintf(text + length, "%s", test_scratch(".").text)
                                           : sprintf(text + length, "%c", *pattern));
    text[length] = '\0';
    return test_write_text(name, text);
}

static void every_form_of_a_list_reads_alike(void **state)
{
    (void)state;
    write_ramp("données d'été/run #1/H-H1_A-1400000000-4.h5", "H1:STRAIN", 0, 4);
    write_ramp("données d'été/100% b.h5", "H1:STRAIN", 4, 8);
#define FIRST "données d'été/run #1/H-H1_A-1400000000-4.h5"
#define SECOND "données d'été/100% b.h5"
    static const char *const forms[] = {
        "@/" FIRST "\n@/" SECOND "\n",
        "\xEF\xBB\xBF# O4\r\n\r\n  " SECOND "  # the later one\r\n\t" FIRST,
        "\"" FIRST "\"\rh1:" SECOND "\r",
        "données d'été # all of it\n",
        "H H1_A 1400000000 4 file://localhost@/" FIRST "\r\n"
        "H\tH1_A\t1400000004\t4\tfile://@/" SECOND "\r\n",
        "- - - - " FIRST "\n"
        "H H1_A 1400000004.0 4.0 file://localhost@/donn%C3%A9es%20d'%C3%A9t%C3%A9/100%25%20b.h5\n",
    };
    for (size_t i = 0; i < CHIRP_COUNT(forms); i++) {
        chirp_source *source = test_open_files(write_list("a list.lcf", forms[i]).text);
        assert_stretches(source, {8, CHIRP_SKIP_NONE}, {SECONDS, CHIRP_SKIP_NO_DATA});
        chirp_source_free(source);
    }
}

static void bad_lists_are_refused_with_the_line(void **state)
{
    (void)state;
    assert_not_opened(write_list("empty.txt", "# nothing\n\n").text, false, "lists no strain");
    assert_not_opened(write_list("prose.txt", "#\r\nDear all,\r\n").text, false, "prose.txt:2: ");
    assert_not_opened(
        write_list("far.lcf", "H H1_A 1400000000 4 osdf:///igwn/H-H1_A-1400000000-4.gwf").text,
        false, "not a local file");
    assert_not_opened("/dev/zero", false, "is not HDF5, GWF, or a list");
    write_ramp("README.md", "H1:STRAIN", 0, 1); /* the tests run in a folder that has one too */
    assert_not_opened(write_list("two.txt", "README.md\n").text, false, "give its full path");
    chirp_source *source = test_open_files(test_scratch("README.md").text);
    assert_stretches(source, {1, CHIRP_SKIP_NONE});
    chirp_source_free(source);
}

static chirp_status read_second(chirp_source *source, int second, chirp_error *err)
{
    chirp_reader *reader;
    chirp_strain strain;
    assert_ok(chirp_reader_create(source, 0, true, &reader, err), *err);
    const chirp_status status = chirp_reader_read(
        reader, (chirp_segment){test_gps(second), test_gps(second + 1)}, &strain, err);
    chirp_reader_free(reader);
    return status;
}

static void files_outside_the_range_are_opened_only_if_they_are_read(void **state)
{
    (void)state;
    write_ramp("range/a.h5", "H1:STRAIN", 0, 20);
    write_ramp("range/b.h5", "H1:STRAIN", 20, 40);
    write_ramp("range/c.h5", "H1:STRAIN", 40, 60);
    const test_path cache = write_list("range/all.lcf", "H A 1400000060 20 on tape.h5\n"
                                                        "H A 1400000040 20 c.h5\n"
                                                        "H A 1400000020 20 b.h5\n"
                                                        "H A 1400000000 20 a.h5\n");
    const chirp_segment ranges[] = {{test_gps(20), test_gps(40)}, {0, 0}};
    chirp_error err;
    for (size_t i = 0; i < CHIRP_COUNT(ranges); i++) {
        chirp_source *source = open_with(&(chirp_source_options){.range = &ranges[i]}, cache.text);
        assert_stretches(source, {60, CHIRP_SKIP_NONE});
        assert_int_equal(read_second(source, 70, &err), CHIRP_ERR_INPUT);
        assert_contains(err.message, "on tape.h5: No such file");
        chirp_source_free(source);
    }
    const test_path lost = write_list("range/lost.lcf", "H A 1400000000 20 lost.h5\n"
                                                        "H A 1400000020 20 b.h5\n");
    chirp_source *source = open_with(&(chirp_source_options){.range = &ranges[0]}, lost.text);
    chirp_source_free(source);
    assert_int_equal(chirp_source_open(&(chirp_source_options){.range = &ranges[1]},
                                       (const char *[]){lost.text}, 1, &source, &err),
                     CHIRP_ERR_INPUT);
    assert_int_equal(chirp_source_open(&(chirp_source_options){0}, (const char *[]){cache.text}, 1,
                                       &source, &err),
                     CHIRP_ERR_INPUT);
    assert_contains(err.message, "on tape.h5: No such file");
}

static void a_wrong_name_never_hides_strain(void **state)
{
    (void)state;
    for (int second = 0; second < 300; second++)
        write_ramp(frame_name("many", second).text, "H1:STRAIN", second, second + 1);
    write_ramp(frame_name("many", 300).text, "H1:STRAIN", 300, 310);
    chirp_source *source = test_open_files(test_scratch("many").text);
    chirp_error err;
    assert_stretches(source, {300, CHIRP_SKIP_NONE});
    assert_int_equal(read_second(source, 300, &err), CHIRP_ERR_INPUT);
    assert_contains(err.message, "holds GPS 1400000300 to 1400000310");
    chirp_source_free(source);

    /* Once one name is seen to be wrong, none of its kind is believed. */
    write_ramp(frame_name("many", 5).text, "H1:STRAIN", 5, 7);
    source = test_open_files(test_scratch("many").text);
    assert_stretches(source, {310, CHIRP_SKIP_NONE});
    chirp_source_free(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_a_list_reads_alike),
        cmocka_unit_test(bad_lists_are_refused_with_the_line),
        cmocka_unit_test(files_outside_the_range_are_opened_only_if_they_are_read),
        cmocka_unit_test(a_wrong_name_never_hides_strain),
    };
    return cmocka_run_group_tests(tests, fill_ramp, NULL);
}
