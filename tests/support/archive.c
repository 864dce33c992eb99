#include "support/archive.h"

#include "core/hd.h"
#include "h5/stored.h"
#include "sink/record.h"

#include <fts.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static chirp_error err;

double test_edge_s(int edge)
{
    return 1400000512 + 2048.0 * edge;
}

void test_archive_stretch(const char *folder, int edge, int reach_s, const char *option)
{
    char start[32], duration[32];
    snprintf(start, sizeof start, "--start=%.0f", test_edge_s(edge) - reach_s);
    snprintf(duration, sizeof duration, "--duration=%d", 2 * reach_s);
    test_run_ok("simulate", "--sample-rate=512", start, duration, option, "-o", folder);
}

static test_path write_signals(void)
{
    char table[1024];
    snprintf(table, sizeof table,
             "tc mass1 mass2 distance dec ra inclination polarization coa_phase\n"
             "%.5f 20 20 500 1.5707963 0 0 0 0\n%.5f 20 20 600 1.5707963 0 0 0 0\n"
             "%.5f 20 20 400 1.5707963 0 0 0 0\n%.5f 20 20 700 1.5707963 0 0 0 0\n"
             "%.5f 20 20 600 1.5707963 0 0 0 0\n",
             test_edge_s(0) + 0.0125, test_edge_s(1) - 0.05, test_edge_s(2) - 3, test_edge_s(2) + 4,
             test_edge_s(3) + 20);
    return test_write_text("signals.txt", table);
}

test_archive test_archive_make(void)
{
    test_archive archive = {.strain = test_scratch("strain"), .whole = test_scratch("whole")};
    for (int edge = 0; edge < TEST_EDGES; edge++)
        test_archive_stretch(archive.strain.text, edge, TEST_EDGE_REACH_S, "--glitch-rate=0.03");
    const test_path bank = test_write_text(
        "bank.txt", "mass1 mass2\n20 20\n30 30\n25 10\n12 12\n40 15\n15 8\n9 9\n50 40\n");
    char text[4096];
    snprintf(text, sizeof text,
             "bank = { file = \"%s\"; };\ninjections = { file = \"%s\"; };\n"
             "filter = { sample_rate = 512; snr_threshold = 3; cluster_window = 0.125; };\n"
             "output = { trigger_threshold = 0; };\nsearch = { stride = 32; };\n",
             bank.text, write_signals().text);
    archive.settings = test_write_text("archive.cfg", text);
    test_run_ok("search", "-c", archive.settings.text, "-o", archive.whole.text,
                archive.strain.text);
    return archive;
}

void test_unfinish(const char *folder)
{
    chirp_record record;
    assert_ok(chirp_record_read(folder, &record, &err), err);
    record.is_finished = false;
    assert_ok(chirp_record_write(&record, folder, &err), err);
    chirp_record_free(&record);
}

static glob_t find(const char *folder, const char *pattern)
{
    char path[2100];
    snprintf(path, sizeof path, "%s/%s", folder, pattern);
    glob_t found = {0};
    glob(path, 0, NULL, &found);
    return found;
}

size_t test_count_files(const char *folder, const char *pattern)
{
    glob_t found = find(folder, pattern);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

uint64_t test_folder_state(const char *folder)
{
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    assert_non_null(tree);
    uint64_t state = 0;
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        const struct stat *info = entry->fts_statp;
        state += info->st_ino * 31 + (uint64_t)info->st_size * 1009 +
                 (uint64_t)info->st_mtim.tv_sec * 1000000000 + (uint64_t)info->st_mtim.tv_nsec;
    }
    fts_close(tree);
    return state;
}

static void assert_same_column(const char *path, const char *other, const char *name)
{
    const char *const paths[] = {path, other};
    double *values[2];
    size_t counts[2];
    for (int i = 0; i < 2; i++) {
        chirp_h5 *file;
        assert_ok(chirp_h5_open(paths[i], &file, &err), err);
        assert_ok(
            chirp_h5_read_rows(file, name, CHIRP_H5_F64, 1, (void *)&values[i], &counts[i], &err),
            err);
        chirp_h5_close(file);
    }
    assert_int_equal(counts[0], counts[1]);
    assert_memory_equal(values[0], values[1], counts[0] * sizeof(double));
    free(values[0]);
    free(values[1]);
}

/* `column` is a dataset that each of the files has. */
static void assert_same_files(const char *folder, const char *other, const char *pattern,
                              const char *column)
{
    glob_t ours = find(folder, pattern), theirs = find(other, pattern);
    assert_true(ours.gl_pathc > 0);
    assert_int_equal(ours.gl_pathc, theirs.gl_pathc);
    for (size_t i = 0; i < ours.gl_pathc; i++) {
        assert_string_equal(ours.gl_pathv[i] + strlen(folder), theirs.gl_pathv[i] + strlen(other));
        assert_same_column(ours.gl_pathv[i], theirs.gl_pathv[i], column);
    }
    globfree(&ours);
    globfree(&theirs);
}

void assert_same_results(const char *folder, const char *other)
{
    static const char *const fields[] = {"state",      "templates", "foreground_s", "background_s",
                                         "far_counts", "analysed",  "skipped",      "gates"};
    json_t *summary = test_summary(folder), *other_summary = test_summary(other);
    for (size_t i = 0; i < CHIRP_COUNT(fields); i++)
        if (!json_equal(test_member(summary, fields[i]), test_member(other_summary, fields[i])))
            fail_msg("%s differs between %s and %s", fields[i], folder, other);
    assert_true(json_array_size(test_candidates(folder)) > 0);
    assert_true(json_equal(test_candidates(folder), test_candidates(other)));
    assert_same_files(folder, other, "bank.h5", "template_hash");
    assert_same_files(folder, other, "triggers/H1-*", "H1/end_time");
    assert_same_files(folder, other, "triggers/L1-*", "L1/snr");
    assert_same_files(folder, other, "followup/*", "H1/snr");
    assert_same_files(folder, other, "noise/*", "H1/range_mpc");
    assert_int_equal(test_count_files(folder, "coinc/*"), test_count_files(other, "coinc/*"));
}
