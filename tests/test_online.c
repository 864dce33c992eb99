/* The daemon's results from made-up triggers: events' identifiers, and ledgers that grow large. */
#include "support/results.h"

#include "core/hd.h"
#include "search/daemon/online.h"

#include <stdio.h>

enum { START_S = 1400000000, RATE_HZ = 2048, TEMPLATES = 3 };

static chirp_error err;

typedef struct {
    test_path folder;
    chirp_source *source;
    chirp_bank *bank;
    chirp_psd psd;
    chirp_search_options options;
    chirp_run run;
    chirp_early_search early; /* the bank's last template, ending 12 s before its merger */
    chirp_online *online;
} rig;

static void start(rig *r, const char *name)
{
    static const uint32_t ids[] = {TEMPLATES - 1};
    static const float leads_s[] = {12};
    *r = (rig){.folder = test_scratch(name)};
    chirp_path h1, l1;
    assert_ok(chirp_path_format(&h1, &err, "H1:%s", test_scratch("frames").text), err);
    assert_ok(chirp_path_format(&l1, &err, "L1:%s", h1.text + 3), err);
    assert_ok(chirp_make_folders(h1.text + 3, &err), err);
    assert_ok(chirp_source_open(&(chirp_source_options){.follow = true},
                                (const char *[]){h1.text, l1.text}, 2, &r->source, &err),
              err);
    const test_path bank = test_write_text("bank.txt", "mass1 mass2\n30 30\n10 10\n1.4 1.4\n");
    assert_ok(chirp_bank_load(bank.text, NULL, &r->bank, &err), err);
    assert_ok(chirp_psd_design(RATE_HZ / 2.0, &r->psd, &err), err);
    r->options = (chirp_search_options){.source = r->source,
                                        .bank = r->bank,
                                        .engine = {.sample_rate_hz = RATE_HZ,
                                                   .f_low_hz = 24,
                                                   .snr_threshold = 4.5,
                                                   .cluster_window_s = 1},
                                        .stride_s = 1,
                                        .coinc_cluster_window_s = 10,
                                        .statistic = CHIRP_STATISTIC_QUADRATURE,
                                        .folder = r->folder.text,
                                        .settings = ""};
    assert_ok(chirp_run_prepare(&r->options, &r->run, &err), err);
    r->early = (chirp_early_search){.cutoff_hz = 49,
                                    .count = 1,
                                    .templates = chirp_bank_templates(r->bank) + ids[0],
                                    .durations_s = r->run.durations_s + ids[0],
                                    .ids = ids,
                                    .leads_s = leads_s};
    assert_ok(chirp_online_create(&r->run, &r->early, 1, &r->online, &err), err);
}

static void stop(rig *r)
{
    assert_ok(chirp_online_finish(r->online, CHIRP_OK, &err), err);
    chirp_online_free(r->online);
    chirp_run_free(&r->run);
    chirp_psd_free(&r->psd);
    chirp_bank_free(r->bank);
    chirp_source_free(r->source);
}

static chirp_gps gps(double second)
{
    return START_S * CHIRP_SECOND + chirp_gps_from_seconds(second);
}

/* A template that both detectors ring at once. */
typedef struct {
    double second;
    uint32_t template_id;
    float snr;
    bool early;
} ring;

static void add_block(const rig *r, chirp_segment span, chirp_conditioned block,
                      chirp_trigger *trigger, bool early)
{
    block.block.psd = &r->psd;
    const chirp_singles quiet = {
        .epoch = span.start, .sample_ns = 1e9 / RATE_HZ, .analysed = &block.analysed};
    chirp_singles rung = quiet;
    rung.triggers = (chirp_triggers){trigger, trigger != NULL, 1};
    const chirp_singles lists[2][2] = {{quiet, quiet}, {rung, rung}};
    assert_ok(chirp_online_warn(r->online, 0, span, lists[early], &err), err);
    assert_ok(
        chirp_online_add(r->online, span, (chirp_conditioned[]){block, block}, lists[!early], &err),
        err);
}

static void add_seconds(const rig *r, int from_s, int to_s, const ring *rings, size_t count)
{
    for (int second = from_s; second < to_s; second++) {
        chirp_segment span = {gps(second), gps(second + 1)};
        const ring *now = NULL;
        for (size_t i = 0; i < count; i++)
            now = (int)rings[i].second == second ? &rings[i] : now;
        chirp_trigger trigger = {.sigmasq = 1e7f};
        if (now) {
            trigger.template_id = now->template_id;
            trigger.sample = (uint32_t)((now->second - second) * RATE_HZ);
            trigger.snr = now->snr;
        }
        add_block(r, span, (chirp_conditioned){.analysed = {&span, 1, 1}}, now ? &trigger : NULL,
                  now && now->early);
    }
}

static const char *id_of(json_t *lines, size_t index)
{
    return json_string_value(test_member(json_array_get(lines, index), "event_id"));
}

/* Wherever the daemon is restarted, and even if it then finds the same triggers a little louder. */
static void one_merger_is_one_event(void **state)
{
    (void)state;
    for (int restart_s = 25; restart_s < 45; restart_s += 2) {
        ring rings[] = {{28.5, 0, 7, true},   {38.75, 0, 9, false}, {39.99, 1, 12, false},
                        {40.5, 2, 20, false}, {43.5, 0, 8, false},  {61.5, 1, 21, false}};
        char name[32];
        snprintf(name, sizeof name, "merger-%d", restart_s);
        rig r;
        start(&r, name);
        add_seconds(&r, 0, restart_s, rings, CHIRP_COUNT(rings));
        stop(&r);
        start(&r, name);
        for (size_t i = 0; i < CHIRP_COUNT(rings); i++)
            rings[i].snr += 0.01f;
        add_seconds(&r, (int)(chirp_online_resume_s(r.online) - START_S), 65, rings,
                    CHIRP_COUNT(rings));
        stop(&r);
        json_t *lines = test_candidates(r.folder.text), *warning = json_array_get(lines, 0);
        assert_int_equal(json_array_size(lines), 5);
        assert_true(json_is_true(test_member(warning, "early_warning")));
        assert_near(test_number(warning, "gps"), START_S + 40.5, 1e-3);
        assert_near(test_number(warning, "template_id"), 2, 0);
        assert_near(test_number(warning, "latency_s"), -11.5, 1e-3);
        for (size_t i = 1; i < 4; i++)
            assert_string_equal(id_of(lines, i), "E1400000040500");
        assert_string_equal(id_of(lines, 4), "E1400000061500");
    }
}

static size_t count_in(json_t *summary, const char *path)
{
    return json_array_size(test_member(summary, path));
}

/* Each span has a gate and two reasons to skip in every second. */
static void old_gates_and_gaps_move_to_history(void **state)
{
    (void)state;
    enum { SPAN_S = 256, SPANS = 24 };
    static chirp_gate gates[SPAN_S];
    static chirp_skip skips[2 * SPAN_S];
    rig r;
    start(&r, "history");
    for (int from_s = 0; from_s < SPANS * SPAN_S; from_s += SPAN_S) {
        for (size_t i = 0; i < CHIRP_COUNT(skips); i++) {
            const chirp_segment half = {gps(from_s + 0.5 * (double)i),
                                        gps(from_s + 0.5 * (double)(i + 1))};
            skips[i] = (chirp_skip){half, i % 2 ? CHIRP_SKIP_VETO : CHIRP_SKIP_QUALITY};
            gates[i / 2] = (chirp_gate){half.start, 100, half};
        }
        const chirp_conditioned block = {.skipped = skips,
                                         .skipped_count = CHIRP_COUNT(skips),
                                         .gates = gates,
                                         .gate_count = SPAN_S};
        add_block(&r, (chirp_segment){gps(from_s), gps(from_s + SPAN_S)}, block, NULL, false);
        if (from_s == 10 * SPAN_S) {
            stop(&r);
            start(&r, "history");
        }
    }
    stop(&r);
    json_t *summary = test_summary(r.folder.text);
    size_t gate_count = count_in(summary, "gates.L1"), skip_count = count_in(summary, "skipped.L1");
    assert_true(gate_count <= 1000 && skip_count <= 10000);
    for (int i = 1; i <= test_number(summary, "history"); i++) {
        chirp_path path;
        assert_ok(chirp_path_format(&path, &err, "%s/history/summary-%06d.json", r.folder.text, i),
                  err);
        json_t *earlier = json_load_file(path.text, 0, NULL);
        gate_count += count_in(earlier, "gates.L1");
        skip_count += count_in(earlier, "skipped.L1");
        json_decref(earlier);
    }
    assert_int_equal(gate_count, SPANS * SPAN_S);
    assert_int_equal(skip_count, 2 * SPANS * SPAN_S);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_merger_is_one_event),
        cmocka_unit_test(old_gates_and_gaps_move_to_history),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
