/* Every #include of the library and the program, against the table of layers in the manual. */
#include "support/program.h"

#include "core/file.h"
#include "core/hd.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

static char layers[1024]; /* the table's first column, from the top */
static size_t include_count;

static int read_layers(void **state)
{
    (void)state;
    const char *section = strstr(test_read_text("docs/architecture.md"), "\n## Layers");
    const char *end = strstr(section + 1, "\n## ");
    for (const char *row = section; (row = strstr(row + 1, "\n| `")) && row < end;)
        snprintf(layers + strlen(layers), sizeof layers - strlen(layers), "%.*s",
                 (int)strcspn(row + 2, "|"), row + 2);
    return 0;
}

/* A public header is of the layer that it is named for, but for these. */
static const char *layer_of_public(const char *header)
{
    static const char *const pairs[][2] = {
        {"error.h", "core"},        {"gps.h", "core"},        {"log.h", "core"},
        {"segments.h", "core"},     {"psd.h", "dsp"},         {"template.h", "waveform"},
        {"quality.h", "condition"}, {"candidate.h", "coinc"}, {"observer.h", "search"}};
    for (size_t i = 0; i < CHIRP_COUNT(pairs); i++)
        if (strcmp(header, pairs[i][0]) == 0)
            return pairs[i][1];
    return header;
}

/* The path is as an #include gives it. */
static size_t rank_of(const char *path)
{
    const char *layer = strstr(path, "chirp/") == path     ? layer_of_public(chirp_path_name(path))
                        : strstr(path, "kernels/") == path ? "engine"
                                                           : path;
    char cell[64];
    snprintf(cell, sizeof cell, "`%.*s`", (int)strcspn(layer, "/."), layer);
    const char *found = strstr(layers, cell);
    if (!found)
        fail_msg("%s is in no layer of docs/architecture.md", path);
    return (size_t)(found - layers);
}

static int check_file(const char *path, const struct stat *info, int type)
{
    (void)info;
    if (type != FTW_F)
        return 0;
    const size_t own = rank_of(strstr(path, "kernels/") == path ? path : strchr(path, '/') + 1);
    for (const char *at = test_read_text(path); (at = strstr(at, "#include \"")); at++) {
        char header[128];
        assert_int_equal(sscanf(at, "#include \"%127[^\"]", header), 1);
        if (rank_of(header) > own)
            fail_msg("%s includes %s, which is of a later layer", path, header);
        include_count++;
    }
    return 0;
}

static void each_folder_uses_only_those_before_it(void **state)
{
    (void)state;
    static const char *const roots[] = {"src", "include", "kernels"};
    for (size_t i = 0; i < CHIRP_COUNT(roots); i++) {
        include_count = 0;
        assert_int_equal(ftw(roots[i], check_file, 8), 0);
        assert_true(include_count > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_folder_uses_only_those_before_it),
    };
    return cmocka_run_group_tests(tests, read_layers, NULL);
}
