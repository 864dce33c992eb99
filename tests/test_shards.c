/* `chirpd search --shard` and `chirpd merge`. */
#include "support/archive.h"

#include "core/file.h"
#include "core/hd.h"
#include "gwf/gwf.h"
#include "h5/h5.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SHARDS = 12 };

static chirp_error err;
static test_archive archive;
static test_path halves[2];

#define SHARD(shard, folder, ...)                                                                  \
    test_run("search", "-c", archive.settings.text, "--shard", shard, "-o", folder, __VA_ARGS__)

static test_path shard_folder(const char *name, int index, int count)
{
    char text[64];
    snprintf(text, sizeof text, "%s-%d-of-%d", name, index, count);
    return test_scratch(text);
}

/* Merges them last first. */
static test_path shard_and_merge(const char *name, int count, const char *strain,
                                 const char *option)
{
    const test_path out = shard_folder(name, count, count);
    test_path folders[MOST_SHARDS];
    const char *merge[MOST_SHARDS + 4] = {"merge", "-o", out.text};
    for (int i = 0; i < count; i++) {
        char shard[32];
        snprintf(shard, sizeof shard, "%d/%d", i, count);
        folders[i] = shard_folder(name, i, count);
        test_succeeded(SHARD(shard, folders[i].text, strain, option));
        merge[2 + count - i] = folders[i].text;
    }
    test_succeeded(test_finish(test_start_list(merge), 0));
    return out;
}

static int set_up(void **state)
{
    (void)state;
    archive = test_archive_make();
    shard_and_merge("shard", 2, archive.strain.text, NULL);
    for (int i = 0; i < 2; i++)
        halves[i] = shard_folder("shard", i, 2);
    return 0;
}

static void signals_at_edges_are_each_one_candidate(void **state)
{
    (void)state;
    json_t *all = test_candidates(archive.whole.text);
    const double times_s[] = {test_edge_s(0), test_edge_s(1) - 0.06, test_edge_s(2) - 3,
                              test_edge_s(3) + 20};
    for (size_t i = 0; i < CHIRP_COUNT(times_s); i++) {
        json_t *near = test_near(all, times_s[i], 9.9);
        assert_int_equal(json_array_size(near), 1);
        assert_near(test_number(test_best(near), "gps"), times_s[i], 0.03);
        assert_true(test_number(test_best(near), "network_snr") > 15);
    }
    json_t *across = test_best(test_near(all, test_edge_s(0), 1));
    assert_true(test_number(across, "detectors.H1.gps") < test_edge_s(0));
    assert_true(test_number(across, "detectors.L1.gps") >= test_edge_s(0));
}

/* There are five chunks, so two of seven shards have none. */
static void any_number_of_shards_gives_the_whole_search(void **state)
{
    (void)state;
    const test_path merged = shard_folder("shard", 2, 2);
    assert_same_results(merged.text, archive.whole.text);
    assert_int_equal(test_count_files(merged.text, "*"), test_count_files(archive.whole.text, "*"));
    assert_same_results(shard_and_merge("shard", 1, archive.strain.text, NULL).text,
                        archive.whole.text);
    assert_same_results(shard_and_merge("shard", 7, archive.strain.text, NULL).text,
                        archive.whole.text);
}

static void a_shard_accounts_for_the_others(void **state)
{
    (void)state;
    const double start_s = test_edge_s(0) - TEST_EDGE_REACH_S;
    const double end_s = test_edge_s(TEST_EDGES - 1) + TEST_EDGE_REACH_S;
    assert_near(test_accounted_s(test_summary(halves[0].text), "H1", start_s, end_s, "shard") +
                    test_accounted_s(test_summary(halves[1].text), "H1", start_s, end_s, "shard"),
                TEST_EDGES * 2 * TEST_EDGE_REACH_S, 0);
}

static void shards_place_the_same_bank_and_share_a_range(void **state)
{
    (void)state;
    char text[1300];
    snprintf(text, sizeof text,
             "bank = { file = \"\"; mass_min = 20; mass_max = 30; };\n"
             "search = { from = %.1f; to = %.1f; };\n",
             test_edge_s(1) - 20.5, test_edge_s(2) + 10);
    const test_path settings = test_write_text("placed.cfg", text), one = test_scratch("placed");
    snprintf(text, sizeof text, "--config=%s", settings.text);
    test_run_ok("search", "-c", archive.settings.text, text, "-o", one.text, archive.strain.text);
    assert_same_results(shard_and_merge("placed", 2, archive.strain.text, text).text, one.text);
}

/* Those of the file that starts or ends at an edge. */
static size_t count_triggers(const char *folder, int edge, int start_s)
{
    char path[1200];
    snprintf(path, sizeof path, "%s/triggers/H1-TRIGGERS-%.0f-12.h5", folder,
             test_edge_s(edge) + start_s);
    chirp_h5 *file;
    size_t count;
    assert_ok(chirp_h5_open(path, &file, &err), err);
    assert_ok(chirp_h5_length(file, "H1/snr", &count, &err), err);
    chirp_h5_close(file);
    return count;
}

/* One signal at each of many edges between shards, each half a sample later than the last. */
static void a_signal_gives_one_trigger_wherever_it_falls(void **state)
{
    (void)state;
    enum { EDGES = MOST_SHARDS - 1 };
    const test_path strain = test_scratch("steps");
    char text[4096] = "tc mass1 mass2 distance dec ra inclination polarization coa_phase\n";
    for (int i = 0; i < EDGES; i++) {
        test_archive_stretch(strain.text, i, 12, "--detectors=H1");
        snprintf(text + strlen(text), 100, "%.5f 20 20 400 1.5707963 0 0 0 0\n",
                 test_edge_s(i) + 0.011 + i / 1024.0);
    }
    const test_path signals = test_write_text("steps.txt", text);
    snprintf(text, sizeof text,
             "bank = { file = \"%s\"; };\ninjections = { file = \"%s\"; };\n"
             "output = { trigger_threshold = 10; followup_far = 0; };\n",
             test_write_text("one.txt", "mass1 mass2\n20 20\n").text, signals.text);
    snprintf(text, sizeof text, "--config=%s", test_write_text("steps.cfg", text).text);
    const test_path out = shard_and_merge("steps", MOST_SHARDS, strain.text, text);
    int early = 0;
    for (int i = 0; i < EDGES; i++) {
        json_t *near = test_near(test_candidates(out.text), test_edge_s(i), 9);
        assert_int_equal(json_array_size(near), 1);
        early += test_number(test_best(near), "gps") < test_edge_s(i);
        assert_int_equal(count_triggers(out.text, i, -12) + count_triggers(out.text, i, 0), 1);
    }
    assert_in_range(early, 2, EDGES - 2);
}

static void a_retry_of_what_has_finished_succeeds_and_changes_nothing(void **state)
{
    (void)state;
    const test_path merged = shard_folder("shard", 2, 2);
    const uint64_t before = test_folder_state(halves[0].text) + test_folder_state(merged.text);
    assert_contains(test_succeeded(SHARD("0/2", halves[0].text, archive.strain.text)).err,
                    "already finished");
    assert_string_equal(test_run_ok("merge", "-o", merged.text, halves[0].text, halves[1].text).out,
                        "");
    assert_refused(SHARD("1/2", halves[0].text, archive.strain.text), 2, "--shard 0/2");
    assert_refused(test_run("merge", "-o", halves[0].text, halves[0].text, halves[1].text), 2,
                   "--shard 0/2");
    assert_true(before == test_folder_state(halves[0].text) + test_folder_state(merged.text));
}

static void shards_that_do_not_make_one_search_are_refused(void **state)
{
    (void)state;
    const test_path out = test_scratch("refused"), third = test_scratch("third");
    const test_path changed = test_scratch("changed"), unfinished = test_scratch("unfinished");
    const test_path other_bank = test_scratch("other-bank"), absent = test_scratch("absent");
    const char *strain = archive.strain.text;
    test_succeeded(SHARD("2/3", third.text, strain));
    test_succeeded(SHARD("1/2", changed.text, "-scoinc.pad=0.004", strain));
    test_succeeded(SHARD("1/2", other_bank.text, "--bank",
                         test_write_text("other.txt", "mass1 mass2\n20 20\n").text, strain));
    test_succeeded(SHARD("1/2", unfinished.text, strain));
    test_unfinish(unfinished.text);
    const struct {
        const char *second, *message;
    } cases[] = {{NULL, "shard 1/2 is missing"},
                 {halves[0].text, "shard 0/2 is given twice"},
                 {third.text, "third is one of 3 shards"},
                 {changed.text, "changed was made with coinc.pad = 0.004, not 0.005"},
                 {other_bank.text, "other-bank was made with another bank"},
                 {unfinished.text, "unfinished (shard 1/2) is unfinished"},
                 {archive.whole.text, "whole is not a shard"},
                 {strain, "strain is not a shard"},
                 {absent.text, "absent: No such file"}};
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++) {
        assert_refused(test_run("merge", "-o", out.text, halves[0].text, cases[i].second), 2,
                       cases[i].message);
        assert_int_not_equal(access(out.text, F_OK), 0);
    }
    assert_refused(test_run("merge", "-o", out.text, third.text), 2, "missing: 0/3, 1/3");
    static const char *const bad[] = {"2/2", "1", "-1/2", "0/0", "a/b", "1/2/3", "/2", "1/"};
    for (size_t i = 0; i < CHIRP_COUNT(bad); i++)
        assert_refused(SHARD(bad[i], out.text, strain), 2, "--shard must be I/N");
}

static void a_merge_follows_strain_that_has_moved_and_can_be_resumed(void **state)
{
    (void)state;
    const test_path moved = test_scratch("moved"), out = test_scratch("moved-out");
    assert_int_equal(rename(archive.strain.text, moved.text), 0);
    const test_process lost = test_run("merge", "-o", out.text, halves[0].text, halves[1].text);
    const test_process found =
        test_run("merge", "--strain", moved.text, "-o", out.text, halves[0].text, halves[1].text);
    assert_int_equal(rename(moved.text, archive.strain.text), 0);
    assert_refused(lost, 2, "--strain");
    test_succeeded(found);
    test_unfinish(out.text);
    test_run_ok("merge", "-o", out.text, halves[0].text, halves[1].text);
    assert_same_results(out.text, archive.whole.text);
}

static void a_merge_may_choose_its_own_follow_up_only(void **state)
{
    (void)state;
    const test_path out = test_scratch("own");
    assert_refused(
        test_run("merge", "-sfilter.f_low=30", "-o", out.text, halves[0].text, halves[1].text), 2,
        "filter.f_low = 24, not 30");
    test_run_ok("merge", "-soutput.followup_far=0", "-o", out.text, halves[0].text, halves[1].text);
    assert_int_equal(test_count_files(out.text, "followup/*"), 0);
    assert_int_equal(json_array_size(test_candidates(out.text)),
                     json_array_size(test_candidates(archive.whole.text)));
}

static test_path write_frames(const char *name, const char *format, const char *option,
                              const char *another)
{
    const test_path folder = test_scratch(name);
    test_run_ok("simulate", "--sample-rate=512", "--start=1400000464", "--duration=96",
                "--frame-length=8", format, "-o", folder.text, option, another);
    return folder;
}

static void a_merge_takes_the_same_samples_in_any_files_and_no_others(void **state)
{
    const char *format = *state;
    if (strstr(format, "gwf") && chirp_gwf_require(format, &(chirp_error){""}) != CHIRP_OK)
        skip();
    chirp_remove_tree(test_scratch("samples").text);
    const test_path strain = write_frames("samples/strain", format, NULL, NULL);
    const test_path copy = write_frames("samples/copy", "--format=hdf5", "--compress", NULL);
    const test_path whole = test_scratch("samples/whole"), out = test_scratch("samples/out");
    const test_path shards[] = {test_scratch("samples/0"), test_scratch("samples/1")};
    test_run_ok("search", "-c", archive.settings.text, "-o", whole.text, strain.text);
    for (int i = 0; i < 2; i++)
        test_run_ok("search", "-c", archive.settings.text, i ? "--shard=1/2" : "--shard=0/2", "-o",
                    shards[i].text, strain.text);
    test_run_ok("merge", "--strain", copy.text, "-o", out.text, shards[0].text, shards[1].text);
    assert_same_results(out.text, whole.text);

    /* A faint signal, well inside the second chunk. */
    chirp_remove_tree(strain.text);
    chirp_remove_tree(out.text);
    write_frames("samples/strain", format, "--signal=40,40", "--snr=1");
    assert_refused(test_run("merge", "-o", out.text, shards[0].text, shards[1].text), 2,
                   "H1 differs between GPS 1400000512 and");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(signals_at_edges_are_each_one_candidate),
        cmocka_unit_test(any_number_of_shards_gives_the_whole_search),
        cmocka_unit_test(a_shard_accounts_for_the_others),
        cmocka_unit_test(shards_place_the_same_bank_and_share_a_range),
        cmocka_unit_test(a_signal_gives_one_trigger_wherever_it_falls),
        cmocka_unit_test(a_retry_of_what_has_finished_succeeds_and_changes_nothing),
        cmocka_unit_test(shards_that_do_not_make_one_search_are_refused),
        cmocka_unit_test(a_merge_follows_strain_that_has_moved_and_can_be_resumed),
        cmocka_unit_test(a_merge_may_choose_its_own_follow_up_only),
        cmocka_unit_test_prestate(a_merge_takes_the_same_samples_in_any_files_and_no_others,
                                  "--format=hdf5"),
        cmocka_unit_test_prestate(a_merge_takes_the_same_samples_in_any_files_and_no_others,
                                  "--format=gwf"),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
