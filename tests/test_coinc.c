#include "support/pings.h"

#include "coinc/cluster.h"
#include "core/hd.h"

#include <malloc.h>
#include <stdlib.h>

enum { RATE_HZ = PING_RATE_HZ, START_S = PING_START_S, DETECTORS = PING_DETECTORS, TEMPLATES = 40 };

static chirp_error err;

static void open_stream(ping_stream *s, int detector_count, double cluster_window_s, bool online)
{
    chirp_coinc_options options = ping_options(CHIRP_STATISTIC_QUADRATURE, TEMPLATES);
    options.detector_count = detector_count;
    options.cluster_window_s = cluster_window_s;
    ping_open_as(s, options, online);
}

/* The one event among three detectors' pings, or all zeros if there is none. */
static chirp_event only_event(const ping *pings, size_t count)
{
    ping_stream s;
    open_stream(&s, DETECTORS, 10, false);
    ping_step(&s, 0, 8, 7, pings, count);
    chirp_events events = ping_close(&s);
    assert_in_range(events.count, 0, 1);
    const chirp_event event = events.count > 0 ? events.items[0] : (chirp_event){0};
    chirp_events_free(&events);
    return event;
}
#define EVENT_OF(...)                                                                              \
    only_event((const ping[]){__VA_ARGS__}, CHIRP_COUNT(((const ping[]){__VA_ARGS__})))

/* Light takes 10.01 ms from H1 to L1, 27.29 ms from H1 to V1 and 26.45 ms from L1 to V1. With the
 * pad that is 24.6, 59.98 and 58.3 samples. */
static void windows_are_light_travel_plus_pad(void **state)
{
    (void)state;
    assert_int_equal(EVENT_OF({H1, 3, 1000, 6, 1}, {L1, 3, 1024, 8, 1}).detectors, 3);
    assert_int_equal(EVENT_OF({H1, 3, 1000, 6, 1}, {L1, 3, 976, 8, 1}).detectors, 3);
    assert_int_equal(EVENT_OF({H1, 3, 1000, 6, 1}, {L1, 3, 1025, 8, 1}).detectors, 0);
    assert_int_equal(EVENT_OF({H1, 3, 1000, 6, 1}, {V1, 3, 1059, 8, 1}).detectors, 5);
    assert_int_equal(EVENT_OF({L1, 3, 1000, 6, 1}, {V1, 3, 1059, 8, 1}).detectors, 0);
    assert_int_equal(EVENT_OF({H1, 3, 1000, 6, 1}, {L1, 4, 1000, 8, 1}).detectors, 0);
}

static void rank_sums_reweighted_snrs(void **state)
{
    (void)state;
    const chirp_event event =
        EVENT_OF({H1, 3, 2048, 6, 0.5f}, {L1, 3, 2058, 8, 2}, {V1, 3, 2068, 5, 1});
    assert_int_equal(event.detectors, 7);
    assert_near(event.stat, sqrt(36 + 64 / cbrt(4.5) + 25), 1e-5);
    assert_near(event.time - (START_S + 1) * CHIRP_SECOND, 10 * 1e9 / RATE_HZ, 2);
}

static void every_pair_of_a_triple_must_agree(void **state)
{
    (void)state;
    const chirp_event event =
        EVENT_OF({V1, 3, 1000, 9, 1}, {H1, 3, 1010, 6, 1}, {L1, 3, 1050, 7, 1});
    assert_int_equal(event.detectors, 1 << V1 | 1 << L1);
}

static void single_triggers_count_only_where_one_detector_is_live(void **state)
{
    (void)state;
    const ping pings[] = {{H1, 1, 10 * RATE_HZ, 50, 1},
                          {H1, 2, 40 * RATE_HZ, 7, 1},
                          {H1, 3, 41 * RATE_HZ, 30, 60},
                          {L1, 2, 40 * RATE_HZ, 9, 1}};
    ping_stream s;
    open_stream(&s, 2, 10, false);
    ping_step(&s, 0, 32, 3, pings, CHIRP_COUNT(pings));
    ping_step(&s, 32, 64, 1, pings, CHIRP_COUNT(pings));
    chirp_events events = ping_close(&s);
    assert_int_equal(events.count, 1);
    assert_int_equal(events.items[0].detectors, 1);
    assert_int_equal(events.items[0].template_id, 2);
    chirp_events_free(&events);
}

/* Each block sees the peak one sample later, or earlier, than the other does. */
static void a_peak_that_moves_on_a_chunks_edge_is_found_once(void **state)
{
    (void)state;
    for (int offset = -300; offset <= 40; offset += offset > -250 && offset < -30 ? 20 : 1)
        for (int move = -1; move <= 1; move++) {
            const int64_t at = CHIRP_CHUNK_S * RATE_HZ + offset;
            const ping before[] = {{H1, 5, at, 10, 1}, {L1, 5, at + 15, 10, 1}};
            const ping after[] = {{H1, 5, at + move, 10.1f, 1}, {L1, 5, at + 15 + move, 9.9f, 1}};
            ping_stream s;
            open_stream(&s, 2, 10, false);
            ping_step(&s, CHIRP_CHUNK_S - 8, CHIRP_CHUNK_S, 3, before, 2);
            size_t triggers = s.singles[H1].triggers.count;
            ping_step(&s, CHIRP_CHUNK_S, CHIRP_CHUNK_S + 8, 3, after, 2);
            triggers += s.singles[H1].triggers.count;
            chirp_events events = ping_close(&s);
            assert_int_equal(triggers, 1);
            assert_int_equal(events.count, 1);
            chirp_events_free(&events);
        }
}

static void events_do_not_depend_on_the_stride(void **state)
{
    (void)state;
    enum { SPAN_S = 128, EACH = SPAN_S * 2, COUNT = DETECTORS * TEMPLATES * EACH };
    static ping pings[COUNT];
    srand48(1);
    /* Crowded around each half second, and so around every block edge. */
    for (int i = 0; i < COUNT; i++)
        pings[i] = (ping){i % DETECTORS, i / DETECTORS % TEMPLATES,
                          i / (DETECTORS * TEMPLATES) * (RATE_HZ / 2) + lrand48() % 200 - 100,
                          (float)(4.5 + 3 * drand48()), (float)(0.5 + drand48())};
    const int strides_s[] = {SPAN_S, 8, 1};
    chirp_events found[CHIRP_COUNT(strides_s)];
    for (size_t i = 0; i < CHIRP_COUNT(strides_s); i++) {
        ping_stream s;
        open_stream(&s, DETECTORS, 1.7, false);
        for (int start_s = 0; start_s < SPAN_S; start_s += strides_s[i])
            ping_step(&s, start_s, start_s + strides_s[i], 7, pings, COUNT);
        found[i] = ping_close(&s);
        assert_in_range(found[i].count, 20, SPAN_S);
        assert_int_equal(found[i].count, found[0].count);
        for (size_t e = 0; e < found[i].count; e++) {
            assert_int_equal(found[i].items[e].time, found[0].items[e].time);
            assert_near(found[i].items[e].stat, found[0].items[e].stat, 0);
        }
    }
    for (size_t i = 0; i < CHIRP_COUNT(strides_s); i++)
        chirp_events_free(&found[i]);
}

static bool is_best_in_window(const chirp_event *all, size_t count, const chirp_event *event,
                              chirp_gps window)
{
    for (const chirp_event *other = all; other < all + count; other++)
        if (llabs(other->time - event->time) <= window &&
            (other->stat > event->stat ||
             (other->stat == event->stat &&
              (other->time < event->time ||
               (other->time == event->time && other->template_id < event->template_id)))))
            return false;
    return true;
}

static void assert_winners(const chirp_event *all, int count, chirp_gps window,
                           const chirp_events *winners)
{
    size_t expected = 0;
    for (int i = 0; i < count; i++)
        expected += is_best_in_window(all, count, &all[i], window);
    assert_int_equal(winners->count, expected);
    for (size_t i = 0; i < winners->count; i++)
        assert_true(is_best_in_window(all, count, &winners->items[i], window));
}

/* Times and ranks are coarse, so that many tie. */
static void clusters_follow_the_definition_in_any_order(void **state)
{
    (void)state;
    enum { COUNT = 600, WINDOW = 20 };
    static chirp_event all[COUNT];
    srand48(2);
    for (int round = 0; round < 30; round++) {
        const long span = 200L << round % 5;
        for (int i = 0; i < COUNT; i++)
            all[i] = (chirp_event){
                .time = 1000 + lrand48() % span, .stat = lrand48() % 50, .template_id = i};
        chirp_clusters *clusters;
        chirp_events winners = {0};
        assert_ok(chirp_clusters_create(WINDOW, &clusters, &err), err);
        assert_ok(chirp_clusters_advance(clusters, 1000, &winners, &err), err);
        for (int i = 0; i < COUNT; i++) /* 7 and 600 share no factor */
            assert_ok(chirp_clusters_add(clusters, &all[i * 7 % COUNT], &err), err);
        assert_ok(chirp_clusters_take(clusters, &winners, &err), err);
        assert_winners(all, COUNT, WINDOW, &winners);
        chirp_events_free(&winners);
        chirp_clusters_free(clusters);
    }
}

static void merged_forks_follow_the_definition(void **state)
{
    (void)state;
    enum { COUNT = 600, PARTS = 3, WINDOW = 1000 };
    static chirp_event all[COUNT];
    chirp_clusters *parts[PARTS];
    chirp_events winners = {0};
    assert_ok(chirp_clusters_create(WINDOW, &parts[0], &err), err);
    assert_ok(chirp_clusters_advance(parts[0], 1000000, &winners, &err), err);
    for (int p = 1; p < PARTS; p++)
        assert_ok(chirp_clusters_fork(parts[0], &parts[p], &err), err);
    for (int i = 0; i < COUNT; i++) {
        all[i] =
            (chirp_event){.time = 1000000 + i * 7919 % 20011, .stat = (float)(i * i * 31 % 1213)};
        assert_ok(chirp_clusters_add(parts[i % PARTS], &all[i], &err), err);
    }
    for (int p = 1; p < PARTS; p++) {
        assert_ok(chirp_clusters_merge(parts[0], parts[p], &err), err);
        chirp_clusters_free(parts[p]);
    }
    assert_ok(chirp_clusters_take(parts[0], &winners, &err), err);
    assert_winners(all, COUNT, WINDOW, &winners);
    chirp_events_free(&winners);
    chirp_clusters_free(parts[0]);
}

static void a_better_event_follows_one_taken_early(void **state)
{
    (void)state;
    const ping pings[] = {
        {H1, 1, 1 * RATE_HZ, 6, 1}, {H1, 2, 5 * RATE_HZ, 9, 1}, {H1, 3, 9 * RATE_HZ, 7, 1}};
    const size_t taken[] = {1, 2, 2, 2};
    ping_stream s;
    open_stream(&s, 1, 10, true);
    for (int i = 0; i < 4; i++) {
        ping_step(&s, 4 * i, 4 * i + 4, 1, pings, CHIRP_COUNT(pings));
        assert_int_equal(s.events.count, taken[i]);
    }
    chirp_events events = ping_close(&s);
    assert_int_equal(events.items[1].template_id, 2);
    chirp_events_free(&events);
}

static void memory_is_flat_with_a_detector_down_for_days(void **state)
{
    (void)state;
    enum { STRIDE_S = 64, STEPS = 5 * 86400 / STRIDE_S };
    ping_stream s;
    open_stream(&s, 2, 10, false);
    size_t early_bytes = 0, events = 0;
    for (int i = 0; i < STEPS; i++) {
        /* Half way, a year passes with no data at all. */
        const int64_t start_s = (int64_t)i * STRIDE_S + (i > STEPS / 2 ? 1 << 25 : 0);
        const ping p = {H1, i % TEMPLATES, (start_s + STRIDE_S) * RATE_HZ - 1, 6, 1};
        ping_step(&s, start_s, start_s + STRIDE_S, 1, &p, 1);
        events += s.events.count;
        s.events.count = 0;
        if (i == 100)
            early_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
    }
    assert_in_range(mallinfo2().uordblks + mallinfo2().hblkhd, 0, early_bytes + 16384);
    chirp_events last = ping_close(&s);
    assert_int_equal(events + last.count, STEPS);
    chirp_events_free(&last);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(windows_are_light_travel_plus_pad),
        cmocka_unit_test(rank_sums_reweighted_snrs),
        cmocka_unit_test(every_pair_of_a_triple_must_agree),
        cmocka_unit_test(single_triggers_count_only_where_one_detector_is_live),
        cmocka_unit_test(a_peak_that_moves_on_a_chunks_edge_is_found_once),
        cmocka_unit_test(events_do_not_depend_on_the_stride),
        cmocka_unit_test(clusters_follow_the_definition_in_any_order),
        cmocka_unit_test(merged_forks_follow_the_definition),
        cmocka_unit_test(a_better_event_follows_one_taken_early),
        cmocka_unit_test(memory_is_flat_with_a_detector_down_for_days),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
