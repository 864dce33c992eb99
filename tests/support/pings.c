#include "support/pings.h"

#include "core/array.h"

enum { LEAD_S = 4 };

static chirp_error err;

chirp_coinc_options ping_options(chirp_statistic statistic, size_t templates)
{
    static const char *const names[PING_DETECTORS] = {"H1", "L1", "V1"};
    static chirp_template bank[PING_MAX_TEMPLATES];
    static float durations_s[PING_MAX_TEMPLATES];
    for (size_t i = 0; i < templates; i++) {
        bank[i] = (chirp_template){.mass1 = 1.4, .mass2 = 1.4};
        assert_ok(chirp_template_resolve(&bank[i], &err), err);
        durations_s[i] = i < templates / 2 ? 1 : 100;
    }
    return (chirp_coinc_options){.detectors = names,
                                 .detector_count = 2,
                                 .pad_s = 0.002,
                                 .cluster_window_s = 10,
                                 .statistic = statistic,
                                 .templates = bank,
                                 .durations_s = durations_s,
                                 .template_count = templates,
                                 .f_low_hz = 24,
                                 .snr_threshold = 4.5};
}

void ping_open(ping_stream *s, chirp_coinc_options options)
{
    ping_open_as(s, options, false);
}

void ping_open_as(ping_stream *s, chirp_coinc_options options, bool online)
{
    *s = (ping_stream){.detector_count = options.detector_count};
    assert_ok(online ? chirp_live_create(&options, &s->live, &err)
                     : chirp_coinc_create(&options, &s->coinc, &err),
              err);
    for (int d = 0; d < s->detector_count; d++)
        assert_ok(chirp_seam_create(options.template_count, 0.125, online, &s->seams[d], &err),
                  err);
}

static void append_ping(chirp_triggers *to, const ping *p, int64_t epoch_s)
{
    assert_ok(chirp_reserve(&to->items, &to->capacity, to->count + 1, sizeof *to->items, &err),
              err);
    to->items[to->count++] = (chirp_trigger){.template_id = p->template_id,
                                             .sample = p->sample - epoch_s * PING_RATE_HZ,
                                             .snr = p->snr,
                                             .phase_rad = remainderf(1000 * p->snr, 6.283f),
                                             .sigmasq = 1e7f,
                                             .chisq = 30 * p->chisq_reduced,
                                             .chisq_bins = 16};
}

void ping_step(ping_stream *s, int64_t start_s, int64_t end_s, unsigned live, const ping *pings,
               size_t count)
{
    const chirp_segment span = {(PING_START_S + start_s) * CHIRP_SECOND,
                                (PING_START_S + end_s) * CHIRP_SECOND};
    for (int d = 0; d < s->detector_count; d++) {
        chirp_singles *singles = &s->singles[d];
        singles->epoch = span.start - LEAD_S * CHIRP_SECOND;
        singles->sample_ns = 1e9 / PING_RATE_HZ;
        singles->analysed = &s->analysed[d];
        singles->triggers.count = s->analysed[d].count = 0;
        if (live >> d & 1)
            assert_ok(chirp_segments_add(&s->analysed[d], span, &err), err);
        for (size_t i = 0; i < count; i++)
            if (pings[i].detector == d && pings[i].sample < end_s * PING_RATE_HZ &&
                pings[i].sample >= start_s * PING_RATE_HZ - PING_RATE_HZ / 8)
                append_ping(&singles->triggers, &pings[i], start_s - LEAD_S);
        assert_ok(chirp_seam_join(s->seams[d], singles, &err), err);
    }
    if (s->live) {
        assert_ok(chirp_live_add(s->live, span, s->singles, &s->events, &err), err);
        assert_ok(chirp_live_learn(s->live, &err), err);
        return;
    }
    assert_ok(chirp_coinc_add(s->coinc, span, s->singles, &s->events, &err), err);
}

void ping_finish(ping_stream *s)
{
    assert_ok(s->live ? chirp_running_complete(chirp_live_background(s->live), &err)
                      : chirp_coinc_cut(s->coinc, &s->events, &err),
              err);
    if (!s->live)
        chirp_coinc_pool(s->coinc);
}

chirp_far ping_far(const ping_stream *s, const chirp_event *event)
{
    return s->live ? chirp_running_far(chirp_live_background(s->live), event)
                   : chirp_coinc_far(s->coinc, event);
}

chirp_events ping_close(ping_stream *s)
{
    ping_finish(s);
    chirp_coinc_free(s->coinc);
    chirp_live_free(s->live);
    for (int d = 0; d < s->detector_count; d++) {
        chirp_seam_free(s->seams[d]);
        chirp_segments_free(&s->analysed[d]);
        chirp_triggers_free(&s->singles[d].triggers);
    }
    return s->events;
}
