/* The daemon, started again in its folder after a kill, a power cut or a full disk. */
#include "support/site.h"

#include "chirp/psd.h"
#include "core/hd.h"
#include "h5/stored.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { END_S = 300, MERGERS = 11, SPACING_S = 24, KILLS = 50, MOST_TRIGGERS = 1 << 14 };

static test_path bank, frames, settings; /* the last gives the PSD, and keeps many triggers */
static chirp_error err;

/* Some are just before the edge between two spans, some just after, and some astride it. */
static double merger_s(int index)
{
    return 40.5 + SPACING_S * index + 0.004 * (index - MERGERS / 2.0);
}

static test_path write_design_psd(void)
{
    const test_path path = test_scratch("psd.txt");
    chirp_psd psd;
    assert_ok(chirp_psd_design(1100, &psd, &err), err);
    FILE *to = fopen(path.text, "we");
    assert_non_null(to);
    for (int f_hz = 10; f_hz <= 1030; f_hz++)
        fprintf(to, "%d %g\n", f_hz, chirp_psd_at(&psd, f_hz));
    fclose(to);
    chirp_psd_free(&psd);
    return path;
}

static int set_up(void **state)
{
    (void)state;
    bank = test_write_text("bank.txt", "mass1 mass2\n30 30\n10 10\n10.1 10\n15 9\n20 12\n");
    char text[4096] = "injections.file=";
    const test_path signals = test_scratch("signals.txt");
    FILE *to = fopen(signals.text, "we");
    assert_non_null(to);
    fputs("tc mass1 mass2 distance dec ra inclination polarization coa_phase\n", to);
    for (int i = 0; i < MERGERS; i++)
        fprintf(to, "%.4f 10 10 500 1.57 0 0 0 0\n", SITE_START_S + merger_s(i));
    fclose(to);
    snprintf(text, sizeof text, "injections.file=%s", signals.text);
    frames = test_scratch("frames");
    SITE_SIMULATE(frames, "--duration=300", "-s", text);
    snprintf(
        text, sizeof text,
        "psd = { file = \"%s\"; };\nfilter = { snr_threshold = 3.5; cluster_window = 0.125; };\n"
        "output = { trigger_threshold = 0; };\n",
        write_design_psd().text);
    settings = test_write_text("exact.cfg", text);
    srand48(7);
    return 0;
}

#define SERVE(s, ...) SITE_SERVE(s, "--bank", bank.text, "-s", "serve.timeout=1000", __VA_ARGS__)
#define SERVE_EXACTLY(s) SERVE(s, "-c", settings.text)

/* One detector's trigger files. */
typedef struct {
    size_t files, count;
    double covered_s;
    double times_s[MOST_TRIGGERS], snrs[MOST_TRIGGERS];
    int64_t hashes[MOST_TRIGGERS];
} trigger_set;

static void read_column(chirp_h5 *file, const char *name, chirp_h5_type type, size_t count,
                        void *to)
{
    if (count > 0)
        assert_ok(chirp_h5_read(file, chirp_h5_member("L1", name).text, type, 0, count, to, &err),
                  err);
}

static void read_triggers(const char *folder, trigger_set *set)
{
    chirp_path pattern;
    glob_t found = {0};
    assert_ok(chirp_path_join(folder, "triggers/L1-*", &pattern, &err), err);
    glob(pattern.text, 0, NULL, &found);
    set->files = found.gl_pathc;
    set->count = 0;
    set->covered_s = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        chirp_h5 *file;
        size_t count;
        double start_s = 0, end_s = 0;
        assert_ok(chirp_h5_open(found.gl_pathv[i], &file, &err), err);
        assert_ok(chirp_h5_length(file, "L1/snr", &count, &err), err);
        assert_true(set->count + count <= MOST_TRIGGERS);
        read_column(file, "end_time", CHIRP_H5_F64, count, set->times_s + set->count);
        read_column(file, "snr", CHIRP_H5_F64, count, set->snrs + set->count);
        read_column(file, "template_hash", CHIRP_H5_I64, count, set->hashes + set->count);
        read_column(file, "search/start_time", CHIRP_H5_F64, 1, &start_s);
        read_column(file, "search/end_time", CHIRP_H5_F64, 1, &end_s);
        chirp_h5_close(file);
        set->count += count;
        set->covered_s += end_s - start_s;
    }
    globfree(&found);
}

static int count_alike(const trigger_set *set, const trigger_set *from, size_t i, double window_s)
{
    int count = 0;
    for (size_t j = 0; j < set->count; j++)
        count += set->hashes[j] == from->hashes[i] &&
                 fabs(set->times_s[j] - from->times_s[i]) <= window_s &&
                 set->snrs[j] > 0.97 * from->snrs[i];
    return count;
}

/* There templates ring on and on, and the least change picks another peak. */
static bool is_near_merger(double second)
{
    return fabs(remainder(second - merger_s(0), SPACING_S)) < 2;
}

/* The files cover the analysed time once, and hold once each trigger that a search of the same
 * frames finds. Of two peaks that tie within a cluster window, either will do. */
static void assert_all_triggers_once(const test_site *s, int end_s)
{
    static trigger_set served, searched;
    const test_path reference = test_scratch("reference");
    if (searched.count == 0) {
        test_run_ok("search", "--bank", bank.text, "-c", settings.text, "-s",
                    "output.followup_far=0", "-o", reference.text, frames.text);
        read_triggers(reference.text, &searched);
    }
    read_triggers(s->out.text, &served);
    assert_near(served.covered_s, site_accounted_s(s, "L1", end_s, NULL), 1e-3);
    assert_true(served.covered_s >= end_s - 3);
    for (size_t i = 0; i < served.count; i++)
        assert_int_equal(count_alike(&served, &served, i, 0.002), 1);
    int compared = 0, exact = 0;
    for (size_t i = 0; i < searched.count; i++) {
        const double second = searched.times_s[i] - SITE_START_S;
        if (searched.snrs[i] < 3.65 || second < 8 || second > end_s - 2 || is_near_merger(second))
            continue;
        if (count_alike(&served, &searched, i, 0.125) == 0)
            fail_msg("the trigger of SNR %.2f at %.4f s is lost", searched.snrs[i], second);
        exact += count_alike(&served, &searched, i, 0.002);
        compared++;
    }
    assert_true(compared > end_s / 4 && exact > 0.97 * compared);
}

static void assert_found(const test_site *s, int index)
{
    json_t *event = site_final_word(s, merger_s(index));
    assert_true(test_number(event, "network_snr") > 15);
    assert_int_equal(json_object_size(test_member(event, "detectors")), 2);
}

static void finish_at(const test_site *s, test_process daemon, int from_s, int end_s)
{
    site_land(s, NULL, from_s, end_s);
    site_await(s, end_s - 1);
    test_succeeded(test_finish(daemon, SIGTERM));
}

/* Some kills come while it starts or recovers, and the rest while frames land. */
static void fifty_kills_lose_and_double_nothing(void **state)
{
    (void)state;
    const test_site s = site_make("kills", frames);
    int landed_s = 0;
    for (int kills = 0; kills < KILLS; kills++) {
        const test_process daemon = SERVE_EXACTLY(s);
        if (lrand48() % 4 > 0 && landed_s > 2)
            site_await(&s, landed_s - 1);
        for (int frames_left = 2 + (int)(lrand48() % 7); frames_left > 0 && landed_s < END_S - 10;
             frames_left--, landed_s++) {
            site_land(&s, NULL, landed_s, landed_s + 1);
            usleep(lrand48() % 15000);
        }
        assert_int_equal(test_finish(daemon, SIGKILL).status, 128 + SIGKILL);
        site_delete(&s, NULL, 0, (int)fmax(site_analysed_gps(&s) - SITE_START_S - 20, 0));
    }
    finish_at(&s, SERVE_EXACTLY(s), landed_s, END_S);
    for (int i = 0; i < MERGERS; i++)
        assert_found(&s, i);
    assert_all_triggers_once(&s, END_S);
    assert_true(site_accounted_s(&s, "H1", END_S, NULL) >= END_S - 3);
    glob_t litter;
    assert_int_equal(glob(site_output(&s, ".*.tmp").text, 0, NULL, &litter), GLOB_NOMATCH);
}

static void append_bytes(const chirp_path *path, const char *bytes, size_t size)
{
    const int file = open(path->text, O_WRONLY | O_APPEND | O_CLOEXEC);
    assert_int_equal(write(file, bytes, size), size);
    close(file);
}

/* The first cut takes the end of the journal, so that a candidate which was written is found again.
 */
static void a_power_cut_may_tear_the_last_writes(void **state)
{
    (void)state;
    const test_site s = site_make("torn", frames);
    const chirp_path lines = site_output(&s, "candidates.jsonl");
    const chirp_path journal = site_output(&s, "journal.bin");
    const chirp_path checkpoint = site_output(&s, "checkpoint.h5");
    const test_path earlier = test_scratch("earlier.h5");
    test_process daemon = SERVE_EXACTLY(s);
    site_land(&s, NULL, 0, 30);
    site_await(&s, 29);
    assert_int_equal(link(checkpoint.text, earlier.text), 0);
    struct stat info;
    assert_int_equal(stat(journal.text, &info), 0);
    site_land(&s, NULL, 30, 50);
    site_await(&s, 49);
    test_finish(daemon, SIGKILL);
    assert_int_equal(rename(earlier.text, checkpoint.text), 0);
    assert_int_equal(truncate(journal.text, info.st_size + 40), 0);
    append_bytes(&lines, "{\"gps\": 14000", 13);

    daemon = SERVE_EXACTLY(s);
    site_land(&s, NULL, 50, 70);
    site_await(&s, 69);
    test_finish(daemon, SIGKILL);
    static const char zeros[512];
    append_bytes(&journal, zeros, sizeof zeros);
    append_bytes(&lines, "\0\0\0\0: 1}\n", 9);

    finish_at(&s, SERVE_EXACTLY(s), 70, 96);
    for (int i = 0; i < 3; i++)
        assert_found(&s, i);
    assert_all_triggers_once(&s, 96);
}

static void a_follow_up_that_was_cut_short_is_done(void **state)
{
    (void)state;
    const test_site s = site_make("unfollowed", frames);
    finish_at(&s, SERVE(s, "-s", "output.followup_far=0"), 0, 42);
    json_t *first = site_final_word(&s, merger_s(0));
    assert_true(json_is_null(test_member(first, "followup")));
    finish_at(&s, SERVE(s, "-s", "output.followup_far=0.01"), 42, 46);
    json_t *last = site_final_word(&s, merger_s(0));
    assert_near(test_number(last, "followup.detectors.L1.snr"),
                test_number(first, "detectors.L1.snr"), 0.3);
    assert_near(test_number(last, "latency_s"), test_number(first, "latency_s"), 0);
}

static void limit_file_size(test_process daemon, rlim_t bytes)
{
    assert_int_equal(prlimit(daemon.pid, RLIMIT_FSIZE, &(struct rlimit){bytes, bytes}, NULL), 0);
}

/* A limit on file size stands in for a full disk. Each lets more kinds of file be written. */
static void a_full_disk_is_a_failure_that_loses_nothing(void **state)
{
    (void)state;
    const test_site s = site_make("full", frames);
    const rlim_t limits[] = {0, 1000, 3000};
    signal(SIGXFSZ, SIG_IGN);
    int landed_s = 30;
    site_land(&s, NULL, 0, landed_s);
    for (size_t i = 0; i < CHIRP_COUNT(limits); i++, landed_s += 25) {
        const test_process daemon = SERVE_EXACTLY(s);
        site_await(&s, landed_s - 1);
        assert_eventually(test_count_in_file(site_output(&s, "summary.json").text, "running") > 0);
        limit_file_size(daemon, limits[i]);
        site_land(&s, NULL, landed_s, landed_s + 25);
        const test_process failed = test_finish(daemon, 0);
        assert_int_equal(failed.status, 1);
        if (limits[i] > 0)
            assert_refused(failed, 1, "File too large");
    }
    finish_at(&s, SERVE_EXACTLY(s), landed_s, 120);
    for (int i = 0; i < 4; i++)
        assert_found(&s, i);
    assert_all_triggers_once(&s, 120);
}

/* With no old frames, a new daemon would have no spectrum at the merger, and no background. */
static void the_spectrum_and_background_outlive_the_frames(void **state)
{
    (void)state;
    const test_site s = site_make("gone", frames);
    finish_at(&s, SERVE(s, "-s", "output.followup_far=0"), 0, 70);
    const double background_s = test_number(test_summary(s.out.text), "background_s");
    assert_true(background_s > 20000);
    site_delete(&s, NULL, 0, 70);
    finish_at(&s, SERVE(s, "-s", "output.followup_far=0.01"), 82, 92);
    assert_found(&s, 2);
    assert_true(test_number(site_final_word(&s, merger_s(2)), "far_hz") < 1e-3);
    assert_true(test_number(test_summary(s.out.text), "background_s") > background_s);
    assert_near(site_accounted_s(&s, "H1", 92, "no data"), 12, 1);
    assert_near(test_number(test_summary(s.out.text), "foreground_s"),
                site_accounted_s(&s, "H1", 92, NULL), 1e-3);
}

static void changed_settings_are_refused_by_name(void **state)
{
    (void)state;
    const test_site s = site_make("changed", frames);
    finish_at(&s, SERVE(s, "-s", "filter.f_low=24"), 0, 20);
    const char *before = test_read_text(site_output(&s, "config.cfg").text);
    const test_path other = test_write_text("other.txt", "mass1 mass2\n30 30\n");
    assert_refused(test_finish(SERVE(s, "-s", "filter.f_low=30"), 0), 2, "filter.f_low = 24");
    assert_refused(test_finish(SITE_SERVE(s, "--bank", other.text), 0), 2, "another bank");
    assert_refused(test_run("serve", "--bank", bank.text, "-o", s.out.text, s.h1.text), 2,
                   "detectors = H1,L1");
    assert_refused(test_run("search", "--bank", bank.text, "-o", s.out.text, s.h1.text), 2,
                   "never overwritten");
    assert_string_equal(test_read_text(site_output(&s, "config.cfg").text), before);
    assert_int_equal(truncate(site_output(&s, "checkpoint.h5").text, 2000), 0);
    assert_refused(test_finish(SERVE(s, "-s", "filter.f_low=24"), 0), 2, "checkpoint.h5");
}

static void a_placed_bank_is_kept(void **state)
{
    (void)state;
    const test_site s = site_make("placed", frames);
    finish_at(&s, SITE_SERVE(s, "-s", "bank.mass_min=9", "-s", "bank.mass_max=12"), 0, 30);
    finish_at(&s, SITE_SERVE(s, "-s", "bank.mass_min=9", "-s", "bank.mass_max=12"), 30, 50);
    assert_found(&s, 0);
}

static void trigger_files_are_deleted_only_past_a_retention_time(void **state)
{
    (void)state;
    static trigger_set set;
    const test_site s = site_make("retention", frames);
    finish_at(&s, SERVE(s, "-s", "output.followup_far=0"), 0, 280);
    glob_t found;
    assert_int_equal(glob(site_output(&s, "triggers/L1-*").text, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 2);
    const struct timespec then = {.tv_sec = time(NULL) - (time_t)3 * 86400};
    assert_int_equal(utimensat(AT_FDCWD, found.gl_pathv[0], (struct timespec[]){then, then}, 0), 0);
    finish_at(&s, SERVE(s, "-s", "output.retention=0"), 280, 285);
    finish_at(&s, SERVE(s, "-s", "output.retention=4"), 285, 290);
    assert_int_equal(access(found.gl_pathv[0], F_OK), 0);
    finish_at(&s, SERVE(s, "-s", "output.retention=2"), 290, 295);
    assert_int_not_equal(access(found.gl_pathv[0], F_OK), 0);
    globfree(&found);
    read_triggers(s.out.text, &set);
    assert_int_equal(set.files, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fifty_kills_lose_and_double_nothing),
        cmocka_unit_test(a_power_cut_may_tear_the_last_writes),
        cmocka_unit_test(a_follow_up_that_was_cut_short_is_done),
        cmocka_unit_test(a_full_disk_is_a_failure_that_loses_nothing),
        cmocka_unit_test(the_spectrum_and_background_outlive_the_frames),
        cmocka_unit_test(changed_settings_are_refused_by_name),
        cmocka_unit_test(a_placed_bank_is_kept),
        cmocka_unit_test(trigger_files_are_deleted_only_past_a_retention_time),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
