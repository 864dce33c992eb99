/* Coincidence span by span, and its running background, on made-up triggers. */
#include "support/pings.h"

#include "core/hd.h"

#include <stdlib.h>

enum { TEMPLATES = 200, SPAN_S = 120, PINGS = 12000 };

static chirp_error err;
static ping noise[PINGS];

static int set_up(void **state)
{
    (void)state;
    srand48(8);
    for (int i = 0; i < PINGS; i++)
        noise[i] = (ping){i % 3, i / 3 % TEMPLATES,
                          (i / (3 * TEMPLATES) * 6 + 1) * PING_RATE_HZ - 400 + lrand48() % 800,
                          (float)(4.5 + drand48()), 1};
    return 0;
}

static void open_stream(ping_stream *s, chirp_statistic statistic, bool online)
{
    chirp_coinc_options options = ping_options(statistic, TEMPLATES);
    options.detector_count = 3;
    options.cluster_window_s = 2;
    ping_open_as(s, options, online);
}

static void step_seconds(ping_stream *s, int from_s, int to_s)
{
    for (int second = from_s; second < to_s; second++)
        ping_step(s, second, second + 1, 7, noise, PINGS);
    ping_finish(s);
}

static void discard(ping_stream *s)
{
    chirp_events events = ping_close(s);
    chirp_events_free(&events);
}

static bool holds(const chirp_events *events, const chirp_event *event)
{
    for (size_t i = 0; i < events->count; i++)
        if (events->items[i].time == event->time && events->items[i].stat == event->stat &&
            events->items[i].detectors == event->detectors &&
            events->items[i].template_id == event->template_id)
            return true;
    return false;
}

/* The triggers come in bunches about whole seconds, so many events lie astride two spans. */
static void each_offline_event_is_found_second_by_second(void **state)
{
    (void)state;
    ping_stream whole, live;
    open_stream(&whole, CHIRP_STATISTIC_QUADRATURE, false);
    open_stream(&live, CHIRP_STATISTIC_QUADRATURE, true);
    ping_step(&whole, 0, SPAN_S, 7, noise, PINGS);
    ping_finish(&whole);
    step_seconds(&live, 0, SPAN_S);
    assert_int_equal(whole.events.count, SPAN_S / 6);
    assert_true(live.events.count <= 2 * whole.events.count);
    for (size_t i = 0; i < whole.events.count; i++) {
        const chirp_event *event = &whole.events.items[i];
        assert_true(holds(&live.events, event));
        assert_near(ping_far(&live, event).hz, ping_far(&whole, event).hz, 0);
    }
    discard(&whole);
    discard(&live);
}

static void save_and_load(const ping_stream *from, const ping_stream *to)
{
    const test_path path = test_scratch("live.h5");
    chirp_h5 *file;
    assert_ok(chirp_h5_create(path.text, &file, &err), err);
    assert_ok(chirp_live_save(from->live, file, "a", &err), err);
    assert_ok(chirp_h5_commit(file, &err), err);
    chirp_h5_close(file);
    assert_ok(chirp_h5_open(path.text, &file, &err), err);
    assert_ok(chirp_live_load(to->live, file, "a", &err), err);
    chirp_h5_close(file);
}

static const chirp_event *last_event(const ping_stream *s)
{
    assert_true(s->events.count > 0);
    return &s->events.items[s->events.count - 1];
}

static void a_loaded_stream_ranks_and_rates_as_the_saved_one(void **state)
{
    (void)state;
    ping_stream saved, loaded;
    open_stream(&saved, CHIRP_STATISTIC_LIKELIHOOD, true);
    open_stream(&loaded, CHIRP_STATISTIC_LIKELIHOOD, true);
    step_seconds(&saved, 0, 60);
    save_and_load(&saved, &loaded);
    assert_near(ping_far(&loaded, last_event(&saved)).hz, ping_far(&saved, last_event(&saved)).hz,
                0);

    /* Time that is gone over again is not counted again. */
    const double background_s = chirp_running_background_s(chirp_live_background(saved.live));
    step_seconds(&loaded, 57, 60);
    assert_near(chirp_running_background_s(chirp_live_background(loaded.live)), background_s, 0);
    step_seconds(&saved, 60, 63);
    step_seconds(&loaded, 60, 63);
    assert_true(chirp_running_background_s(chirp_live_background(loaded.live)) > background_s);
    assert_int_equal(last_event(&loaded)->time, last_event(&saved)->time);
    assert_near(last_event(&loaded)->stat, last_event(&saved)->stat, 0.15);
    discard(&saved);
    discard(&loaded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_offline_event_is_found_second_by_second),
        cmocka_unit_test(a_loaded_stream_ranks_and_rates_as_the_saved_one),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
