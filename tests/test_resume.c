/* `chirpd search` run again after an interruption, and over a range of time. */
#include "support/archive.h"

#include "core/hd.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static test_archive archive;

#define START(folder, ...)                                                                         \
    test_start("search", "-c", archive.settings.text, "-o", folder, __VA_ARGS__)
#define SEARCH(folder, ...) test_finish(START(folder, __VA_ARGS__), 0)

static int set_up(void **state)
{
    (void)state;
    archive = test_archive_make();
    return 0;
}

/* Signals a search once it has written `count` files of a kind, or has finished. */
static test_process interrupt(const char *folder, const char *pattern, size_t count, int signal)
{
    const test_process search = START(folder, archive.strain.text);
    for (int i = 0; i < 120000 && test_count_files(folder, pattern) < count &&
                    test_count_files(folder, "report.html") == 0;
         i++)
        usleep(500);
    return test_finish(search, signal);
}

static bool is_finished(const char *folder)
{
    char path[1100];
    snprintf(path, sizeof path, "%s/search.json", folder);
    return strstr(test_read_text(path), "\"finished\": true");
}

/* At the start, between a chunk's trigger files, between chunks, and in the follow-up. On a busy
 * machine a signal may come too late, and there is then nothing to resume. */
static void a_search_resumes_after_any_signal(void **state)
{
    (void)state;
    const struct {
        const char *pattern;
        size_t count;
        int signal;
    } stops[] = {{"search.json", 1, SIGKILL}, {"triggers/*", 1, SIGKILL},
                 {"chunks/*", 1, SIGTERM},    {"triggers/*", 7, SIGKILL},
                 {"chunks/*", 3, SIGINT},     {"followup/*", 1, SIGKILL}};
    const test_path out = test_scratch("signals");
    for (size_t i = 0; i < CHIRP_COUNT(stops) && (i == 0 || !is_finished(out.text)); i++) {
        const test_process run =
            interrupt(out.text, stops[i].pattern, stops[i].count, stops[i].signal);
        if (!is_finished(out.text) && run.status != 128 + stops[i].signal)
            assert_refused(run, 1, "stopped");
    }
    if (!is_finished(out.text))
        assert_contains(test_succeeded(SEARCH(out.text, archive.strain.text)).err, "resuming");
    assert_same_results(out.text, archive.whole.text);
}

/* A limit on file size stands in for a full disk. The first chunk is short, and fits. */
static test_path fill_the_disk(const char *name)
{
    const test_path out = test_scratch(name);
    struct stat first;
    assert_int_equal(stat(test_scratch("whole/triggers/H1-TRIGGERS-1400000464-48.h5").text, &first),
                     0);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){first.st_size, usual.rlim_max}), 0);
    const test_process search = START(out.text, archive.strain.text);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_refused(test_finish(search, 0), 1, "cannot write");
    return out;
}

static void a_search_resumes_after_a_full_disk_on_other_threads(void **state)
{
    (void)state;
    const test_path out = fill_the_disk("full");
    test_write_text("full/triggers/.H1-TRIGGERS-1400000512-48.h5.123.tmp", "half written");
    setenv("OMP_NUM_THREADS", "3", 1);
    const test_process run = SEARCH(out.text, "--device=cpu", archive.strain.text);
    unsetenv("OMP_NUM_THREADS");
    assert_contains(test_succeeded(run).err, "resuming");
    assert_int_equal(test_count_files(out.text, "*/.*.tmp"), 0);
    assert_int_equal(test_count_files(out.text, "*"), test_count_files(archive.whole.text, "*"));
    assert_same_results(out.text, archive.whole.text);
}

/* A shard keeps its chunks, so one that has finished can be put back to any point. */
static test_path stop_in_the_third_chunk(const char *name)
{
    const test_path out = test_scratch(name);
    char path[1100];
    snprintf(path, sizeof path, "%s/chunks/%.0f.h5", out.text, test_edge_s(1));
    test_run_ok("search", "-c", archive.settings.text, "--shard=0/1", "-o", out.text,
                archive.strain.text);
    test_unfinish(out.text);
    assert_int_equal(unlink(path), 0);
    return out;
}

static void changes_are_refused_by_name(void **state)
{
    (void)state;
    const test_path out = stop_in_the_third_chunk("changes"), other = test_scratch("other");
    const test_path fewer = test_scratch("fewer");
    for (int edge = 0; edge < TEST_EDGES; edge++)
        test_archive_stretch(other.text, edge, TEST_EDGE_REACH_S, "--seed=2");
    test_archive_stretch(fewer.text, 0, TEST_EDGE_REACH_S, "--seed=1");
    char lone[1100], veto[1100], bank[1100];
    snprintf(lone, sizeof lone, "H1:%s", archive.strain.text);
    snprintf(veto, sizeof veto, "-sveto.L1=%s",
             test_write_text("veto.txt", "1400000500 1400000510\n").text);
    snprintf(bank, sizeof bank, "--bank=%s", test_write_text("b.txt", "mass1 mass2\n9 9\n").text);
    const char *strain = archive.strain.text;
    const struct {
        const char *strain, *option, *message;
    } cases[] = {{strain, "-sfilter.f_low=30", "filter.f_low = 24, not 30"},
                 {strain, "--to=1400004000", "search.to"},
                 {strain, "-sinjections.file=", "another injections.file"},
                 {strain, veto, "another veto file for L1"},
                 {strain, bank, "another bank"},
                 {lone, NULL, "detectors = H1,L1, not H1"},
                 {fewer.text, NULL, "another set of strain files for H1"},
                 {other.text, NULL, "other strain: that of H1 differs"}};
    const uint64_t before = test_folder_state(out.text);
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++)
        assert_refused(SEARCH(out.text, "--shard=0/1", cases[i].strain, cases[i].option), 2,
                       cases[i].message);
    assert_true(before == test_folder_state(out.text));

    /* The same bank under another name is no change. */
    assert_contains(test_succeeded(SEARCH(out.text, "--shard=0/1", "--bank",
                                          test_scratch("whole/bank.h5").text, strain))
                        .err,
                    "2 of 5 chunks done");
    const test_path merged = test_scratch("changes-merged");
    test_run_ok("merge", "-o", merged.text, out.text);
    assert_same_results(merged.text, archive.whole.text);
}

static void damaged_and_later_files_are_refused_by_name(void **state)
{
    (void)state;
    const test_path out = stop_in_the_third_chunk("damaged");
    test_write_text("damaged/chunks/1400000512.h5", "cut short");
    assert_refused(SEARCH(out.text, "--shard=0/1", archive.strain.text), 2, "1400000512.h5");
    test_write_text("damaged/search.json", "{\"format_version\": 2}");
    assert_refused(SEARCH(out.text, "--shard=0/1", archive.strain.text), 2, "a later chirpd");
    test_write_text("damaged/search.json", "{\"format_version\": 1}");
    assert_refused(SEARCH(out.text, "--shard=0/1", archive.strain.text), 2, "is damaged");
}

static void finished_results_and_those_of_the_first_version_are_left_alone(void **state)
{
    (void)state;
    const test_path old = test_scratch("old");
    assert_int_equal(mkdir(old.text, 0777), 0);
    test_write_text("old/summary.json", "{\"version\": \"0.1.0\", \"state\": \"stopped\"}");
    const char *const folders[] = {archive.whole.text, old.text};
    for (size_t i = 0; i < CHIRP_COUNT(folders); i++) {
        const uint64_t before = test_folder_state(folders[i]);
        assert_refused(SEARCH(folders[i], archive.strain.text), 2, "never overwritten");
        assert_true(before == test_folder_state(folders[i]));
    }
}

/* GPS 1400004588 is 20 s before edge 2. */
static void a_range_gives_the_whole_search_s_triggers_within_it(void **state)
{
    (void)state;
    const test_path out = test_scratch("range");
    test_succeeded(SEARCH(out.text, "--from", "2024-05-17 18:09:30", "--to=1400004605.5",
                          archive.strain.text));
    json_t *summary = test_summary(out.text), *all = test_candidates(out.text);
    const double start_s = test_edge_s(0) - TEST_EDGE_REACH_S;
    const double end_s = test_edge_s(TEST_EDGES - 1) + TEST_EDGE_REACH_S;
    assert_near(test_accounted_s(summary, "L1", start_s, end_s, NULL), 17.5, 0);
    assert_near(test_accounted_s(summary, "L1", start_s, end_s, "range"),
                TEST_EDGES * 2 * TEST_EDGE_REACH_S - 17.5, 0);
    assert_int_equal(json_array_size(all), json_array_size(test_near(all, 1400004596.75, 8.75)));
    json_t *wanted = test_best(test_near(test_candidates(archive.whole.text), test_edge_s(2), 9));
    assert_true(
        json_equal(test_member(test_best(all), "detectors"), test_member(wanted, "detectors")));

    const test_path none = test_scratch("no-range");
    assert_refused(SEARCH(none.text, "--from=2025-01-01", archive.strain.text), 2,
                   "starts at GPS 1400000464 (2024-05-17 17:00:46 UTC)");
    assert_refused(SEARCH(none.text, "--from=5", "--to=4", archive.strain.text), 2,
                   "must be after");
    assert_refused(SEARCH(none.text, "--to=05/06/2024", archive.strain.text), 2, "--to must be");
    assert_int_not_equal(access(none.text, F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_resumes_after_any_signal),
        cmocka_unit_test(a_search_resumes_after_a_full_disk_on_other_threads),
        cmocka_unit_test(changes_are_refused_by_name),
        cmocka_unit_test(damaged_and_later_files_are_refused_by_name),
        cmocka_unit_test(finished_results_and_those_of_the_first_version_are_left_alone),
        cmocka_unit_test(a_range_gives_the_whole_search_s_triggers_within_it),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
