/* Time slides and false-alarm rates, on made-up triggers. */
#include "support/pings.h"

#include "coinc/background.h"
#include "coinc/grid.h"
#include "core/hd.h"

#include <omp.h>
#include <stdlib.h>

enum { RATE_HZ = PING_RATE_HZ, MAX_PINGS = 1 << 18 };

static chirp_error err;
static ping pings[MAX_PINGS];
static size_t ping_count;

static void add(ping p)
{
    assert_true(ping_count < MAX_PINGS);
    pings[ping_count++] = p;
}

static double exponential(void)
{
    return -log(1 - drand48());
}

/* Replaces the pings with those of Gaussian noise, at least a quarter of a second apart. */
static void draw_noise(int detectors, int templates, double rate_hz, int start_s, int end_s)
{
    ping_count = 0;
    for (int i = 0; i < detectors * templates; i++)
        for (double time_s = start_s; (time_s += 0.25 + exponential() / rate_hz) < end_s - 0.25;)
            add((ping){i % detectors, i / detectors, (int64_t)(time_s * RATE_HZ),
                       (float)sqrt(4.5 * 4.5 + 2 * exponential()), (float)(0.7 + 0.6 * drand48())});
}

/* Each rings a tenth of the short templates of one detector. */
static void add_glitches(int detectors, int templates, double rate_hz, int start_s, int end_s)
{
    for (double time_s = start_s; (time_s += 1 + exponential() / rate_hz) < end_s - 1;) {
        const int detector = (int)(lrand48() % detectors);
        const double size = 2 * exponential();
        for (int id = (int)(lrand48() % 10); id < templates / 2; id += 10)
            add((ping){detector, id, (int64_t)((time_s + 0.05 * drand48()) * RATE_HZ),
                       (float)(4.5 + size * drand48()), 1});
    }
}

static chirp_far far_at(const ping_stream *s, uint32_t detectors, double stat)
{
    return ping_far(s, &(chirp_event){.stat = (float)stat, .detectors = detectors});
}

static long louder_than(const ping_stream *s, double stat)
{
    return lround(far_at(s, 3, stat).hz * chirp_coinc_background_s(s->coinc)) - 1;
}

static void discard(ping_stream *s)
{
    chirp_events events = ping_close(s);
    chirp_events_free(&events);
}

static void run_once(ping_stream *s, chirp_coinc_options options, int end_s)
{
    ping_open(s, options);
    ping_step(s, 0, end_s, 7, pings, ping_count);
    ping_finish(s);
}

static const chirp_event *event_at(const ping_stream *s, double time_s)
{
    for (size_t i = 0; i < s->events.count; i++)
        if (fabs(chirp_gps_seconds(s->events.items[i].time) - PING_START_S - time_s) < 0.1)
            return &s->events.items[i];
    fail_msg("no event at %g s", time_s);
    abort();
}

static bool is_winner(const chirp_slid_event *all, size_t count, const chirp_slid_event *event,
                      chirp_gps window)
{
    for (const chirp_slid_event *other = all; other < all + count; other++)
        if (other->slide == event->slide && llabs(other->time - event->time) <= window &&
            (other->stat > event->stat ||
             (other->stat == event->stat && other->time < event->time)))
            return false;
    return true;
}

/* Times and ranks are coarse, so that many tie. */
static void the_grid_follows_the_definition_above_its_floor(void **state)
{
    (void)state;
    enum { COUNT = 3000, SLIDES = 5, WINDOW = 16, LENGTH = 1500 };
    static chirp_slid_event all[COUNT];
    srand48(1);
    chirp_grid *grid;
    assert_ok(chirp_grid_create(SLIDES, LENGTH, WINDOW, &grid, &err), err);
    float floor = -INFINITY;
    for (int i = 0; i < COUNT; i++) { /* 7 and 1500 share no factor, so no two coincide */
        all[i] = (chirp_slid_event){i / SLIDES * 7 % LENGTH, i % SLIDES, 3, lrand48() % 60 - 40};
        if (all[i].stat >= floor)
            assert_ok(chirp_grid_add(grid, 0, &all[i], &err), err);
        if (i == COUNT / 2)
            floor = chirp_grid_raise_floor(grid);
    }
    chirp_grid_finish(grid);
    assert_true(floor > -40);
    size_t expected = 0, found = 0;
    for (int i = 0; i < COUNT; i++)
        expected += all[i].stat >= floor && is_winner(all, COUNT, &all[i], WINDOW);
    chirp_slid_event event;
    for (size_t cell = 0; cell < chirp_grid_cells(grid); cell++)
        if (chirp_grid_winner(grid, cell, &event)) {
            assert_true(is_winner(all, COUNT, &event, WINDOW));
            found++;
        }
    assert_int_equal(found, expected);
    chirp_grid_free(grid);
}

/* The slides are done again by shifting the pings themselves and running the foreground. Only one
 * slide in five is a whole number of samples, so the pings are bunched where no other meets. */
static void check_slides_against_foregrounds(int detectors, int templates)
{
    enum { SPAN_S = 31, BUNCHES = 2 * SPAN_S, BUNCH = RATE_HZ / 2, STEPS = 10 * SPAN_S };
    const double stats[] = {6, 6.75, 7, 7.25, 7.5, 8};
    long expected[CHIRP_COUNT(stats)] = {0};
    chirp_coinc_options options = ping_options(CHIRP_STATISTIC_QUADRATURE, templates);
    options.cluster_window_s = 1.75;
    options.detector_count = detectors;
    draw_noise(detectors, templates, 0.03, 0, SPAN_S);
    for (size_t i = 0; i < ping_count; i++)
        pings[i].sample = pings[i].sample / BUNCH * BUNCH + 100 + lrand48() % 30;
    for (size_t i = 1; i < ping_count; i++)
        if (pings[i].sample / BUNCH == pings[i - 1].sample / BUNCH)
            pings[i].sample = -RATE_HZ;
    ping_stream slid;
    run_once(&slid, options, SPAN_S);
    for (int slide = 5; slide < STEPS; slide += 5) {
        for (size_t i = 0; i < ping_count; i++)
            if (pings[i].sample >= 0)
                pings[i].sample = (pings[i].sample + pings[i].detector * BUNCH) % (BUNCHES * BUNCH);
        ping_stream s;
        ping_open_as(&s, options, true);
        ping_step(&s, 0, SPAN_S, 7, pings, ping_count);
        for (size_t e = 0; e < s.events.count; e++)
            for (size_t i = 0; i < CHIRP_COUNT(stats); i++)
                expected[i] += s.events.items[e].stat >= stats[i];
        discard(&s);
    }
    assert_true(expected[1] > 50);
    for (size_t i = 0; i < CHIRP_COUNT(stats); i++)
        assert_int_equal(louder_than(&slid, stats[i]), expected[i]);
    discard(&slid);
}

static void slides_equal_the_foregrounds_of_shifted_triggers(void **state)
{
    (void)state;
    srand48(2);
    check_slides_against_foregrounds(2, 2500);
}

/* One trigger in each detector meets each other in one slide, and here all three in the same. */
static void three_detectors_slide_apart(void **state)
{
    (void)state;
    chirp_coinc_options options = ping_options(CHIRP_STATISTIC_QUADRATURE, 1);
    options.detector_count = 3;
    for (int v1_s = 10; v1_s <= 11; v1_s++) {
        ping_count = 0;
        add((ping){H1, 0, 20 * RATE_HZ, 6, 1});
        add((ping){L1, 0, 15 * RATE_HZ, 7, 1});
        add((ping){V1, 0, v1_s * RATE_HZ, 8, 1});
        ping_stream s;
        run_once(&s, options, 64);
        assert_int_equal(s.events.count, 0);
        assert_int_equal(louder_than(&s, 12), v1_s == 10);
        assert_int_equal(louder_than(&s, 9), v1_s == 10 ? 1 : 3);
        discard(&s);
    }
}

/* Noise has raised the floor over the first two triggers by the time that their shelf is slid. The
 * third wraps round the ring, of 31.1 s, to their step, or the next or the last. */
static void a_faint_pair_is_joined_by_a_loud_third(void **state)
{
    (void)state;
    enum { TEMPLATES = 2500, LATE = 70, SPAN_S = 31, NEAR = RATE_HZ / 100 };
    chirp_coinc_options options = ping_options(CHIRP_STATISTIC_QUADRATURE, TEMPLATES);
    options.detector_count = 3;
    static const int offsets[][2] = {{2 * NEAR, 3 * NEAR}, {9 * NEAR, 11 * NEAR}, {NEAR, -NEAR}};
    for (size_t i = 0; i < CHIRP_COUNT(offsets); i++) {
        srand48(3);
        draw_noise(3, TEMPLATES, 0.1, 0, SPAN_S);
        for (size_t j = 0; j < ping_count; j++)
            if (pings[j].template_id == LATE)
                pings[j].sample = -RATE_HZ;
        add((ping){H1, LATE, 5 * RATE_HZ + offsets[i][0], 4, 1});
        add((ping){L1, LATE, 1 * RATE_HZ + offsets[i][0], 4, 1});
        add((ping){V1, LATE, 281 * RATE_HZ / 10 + offsets[i][1], 12, 1});
        ping_stream s;
        run_once(&s, options, SPAN_S);
        assert_int_equal(louder_than(&s, 13), 1);
        discard(&s);
    }
}

static void livetime_follows_gaps_and_chunks(void **state)
{
    (void)state;
    ping_stream s;
    ping_open(&s, ping_options(CHIRP_STATISTIC_LIKELIHOOD, 1));
    ping_step(&s, 0, 100, 3, NULL, 0);
    ping_step(&s, 100, 500, 1, NULL, 0);
    ping_step(&s, 1948, 2098, 3, NULL, 0);
    ping_finish(&s);
    assert_near(chirp_coinc_foreground_s(s.coinc), 250, 1e-9);
    assert_near(chirp_coinc_background_s(s.coinc), 200 * 1999 + 50 * 499, 1e-6);
    assert_true(far_at(&s, 3, 20).is_limit);
    assert_near(1 / far_at(&s, 3, 20).hz, 200 * 1999 + 50 * 499, 1e-6);
    assert_near(1 / far_at(&s, 1 << H1, 20).hz, 650, 1e-6);
    discard(&s);
}

static void online_the_rate_is_unknown_until_there_is_background(void **state)
{
    (void)state;
    chirp_coinc_options options = ping_options(CHIRP_STATISTIC_LIKELIHOOD, 1);
    ping_stream s;
    ping_open_as(&s, options, true);
    ping_step(&s, 0, 4, 1, NULL, 0);
    assert_near(far_at(&s, 3, 20).hz, 0, 0);
    assert_false(far_at(&s, 3, 20).is_limit);
    ping_step(&s, 4, 8, 3, NULL, 0);
    ping_finish(&s);
    assert_near(1 / far_at(&s, 3, 20).hz, 4 * 39, 1e-9);
    discard(&s);
}

static void lone_triggers_are_counted_against_their_detectors_others(void **state)
{
    (void)state;
    const ping some[] = {{H1, 0, 100 * RATE_HZ, 9, 1},
                         {L1, 0, 200 * RATE_HZ, 30, 1},
                         {H1, 0, 600 * RATE_HZ, 12, 1},
                         {H1, 0, 700 * RATE_HZ, 8, 1}};
    ping_stream s;
    ping_open(&s, ping_options(CHIRP_STATISTIC_LIKELIHOOD, 1));
    ping_step(&s, 0, 500, 3, some, CHIRP_COUNT(some));
    ping_step(&s, 500, 1000, 1, some, CHIRP_COUNT(some));
    ping_finish(&s);
    assert_int_equal(s.events.count, 2);
    const chirp_far loud = ping_far(&s, event_at(&s, 600));
    const chirp_far quiet = ping_far(&s, event_at(&s, 700));
    assert_true(loud.is_limit && !quiet.is_limit);
    assert_near(loud.hz, 1e-3, 1e-12);
    assert_near(quiet.hz, 3e-3, 1e-12);
    discard(&s);
}

/* The loud signal's trigger in H1 and any noise in L1 would outrank the quiet one. One such pair
 * outranks the loud signal too, and must count against it. */
static void a_confident_signal_leaves_the_background_of_quieter_ones(void **state)
{
    (void)state;
    srand48(3);
    draw_noise(2, 20, 0.02, 0, 1024);
    add((ping){H1, 3, 300 * RATE_HZ, 30, 1});
    add((ping){L1, 3, 300 * RATE_HZ, 6.5f, 1});
    add((ping){L1, 3, 500 * RATE_HZ, 7, 1});
    add((ping){H1, 9, 700 * RATE_HZ, 8, 1});
    add((ping){L1, 9, 700 * RATE_HZ, 8, 1});
    ping_stream s;
    run_once(&s, ping_options(CHIRP_STATISTIC_QUADRATURE, 20), 1024);
    assert_int_equal(louder_than(&s, event_at(&s, 300)->stat), 1);
    assert_true(ping_far(&s, event_at(&s, 700)).is_limit);
    assert_near(chirp_coinc_background_s(s.coinc), 1020 * 10199, 1e-3);
    discard(&s);
}

static void the_loudest_ranks_are_told_apart(void **state)
{
    (void)state;
    static chirp_background background;
    chirp_background_add(&background, 5000);
    assert_int_equal(chirp_background_louder(&background, 4990), 1);
    assert_int_equal(chirp_background_louder(&background, 5010), 0);
}

static void check_counts(int detectors, double glitch_rate_hz, bool online)
{
    enum { TEMPLATES = 200, CHUNKS = 100, SPAN_S = 256 };
    chirp_coinc_options options = ping_options(CHIRP_STATISTIC_LIKELIHOOD, TEMPLATES);
    options.detector_count = detectors;
    ping_stream s;
    ping_open_as(&s, options, online);
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        const int start_s = chunk * CHIRP_CHUNK_S, end_s = start_s + SPAN_S;
        draw_noise(detectors, TEMPLATES, 0.05 + 0.05 * drand48(), start_s, end_s);
        add_glitches(detectors, TEMPLATES, glitch_rate_hz, start_s, end_s);
        ping_step(&s, start_s, end_s, 7, pings, ping_count);
    }
    ping_finish(&s);
    for (int level = 0; level < 6; level++) {
        const double far_hz = 0.01 / pow(3, level), expected = far_hz * CHUNKS * SPAN_S;
        int observed = 0;
        for (size_t i = 0; i < s.events.count; i++)
            observed += ping_far(&s, &s.events.items[i]).hz < far_hz;
        assert_near(observed, expected, 3 * sqrt(expected));
    }
    discard(&s);
}

static void counts_against_false_alarm_rate_are_poisson(void **state)
{
    (void)state;
    srand48(4);
    check_counts(2, 1e-9, false);
    check_counts(2, 0.05, true);
    check_counts(3, 0.05, false);
}

static void threads_change_nothing(void **state)
{
    (void)state;
    enum { TEMPLATES = 5000 };
    srand48(5);
    draw_noise(2, TEMPLATES, 0.05, 0, 200);
    add_glitches(2, TEMPLATES, 0.05, 0, 200);
    const int usual = omp_get_max_threads();
    ping_stream s[2];
    for (int i = 0; i < 2; i++) {
        omp_set_num_threads(1 + 4 * i);
        run_once(&s[i], ping_options(CHIRP_STATISTIC_LIKELIHOOD, TEMPLATES), 200);
    }
    omp_set_num_threads(usual);
    assert_true(louder_than(&s[0], 0) > 10000);
    for (int stat = 0; stat < 40; stat++)
        assert_int_equal(louder_than(&s[0], stat), louder_than(&s[1], stat));
    discard(&s[0]);
    discard(&s[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_grid_follows_the_definition_above_its_floor),
        cmocka_unit_test(slides_equal_the_foregrounds_of_shifted_triggers),
        cmocka_unit_test(three_detectors_slide_apart),
        cmocka_unit_test(a_faint_pair_is_joined_by_a_loud_third),
        cmocka_unit_test(livetime_follows_gaps_and_chunks),
        cmocka_unit_test(online_the_rate_is_unknown_until_there_is_background),
        cmocka_unit_test(lone_triggers_are_counted_against_their_detectors_others),
        cmocka_unit_test(a_confident_signal_leaves_the_background_of_quieter_ones),
        cmocka_unit_test(the_loudest_ranks_are_told_apart),
        cmocka_unit_test(counts_against_false_alarm_rate_are_poisson),
        cmocka_unit_test(threads_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
