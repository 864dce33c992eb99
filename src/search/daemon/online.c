#include "search/daemon/online.h"

#include "chirp/log.h"
#include "coinc/ring.h"
#include "search/candidate.h"
#include "search/daemon/publisher.h"
#include "search/daemon/state_writer.h"
#include "search/outputs.h"

#include <math.h>
#include <stdlib.h>

/* A restart goes back by this and by a trigger's cluster window. The last run had found all events
 * up to the second before its end, but for the look-back and the light travel time. */
enum { OVERLAP_S = 2 };
#define UNDECIDED (CHIRP_SECOND / 4)

enum { LONG_SPAN_S = 12 };

/* A peak's time is uncertain by the inverse of its band, times this at a low SNR. The limit keeps a
 * coincidence window well inside a time slide. */
static const double TIMING_CYCLES = 0.3, MOST_TIMING_S = 0.02;

struct chirp_online {
    const chirp_run *run;
    bool is_new; /* the folder held no run */
    chirp_segments injected;
    chirp_live_search *searches; /* the whole bank's, and then the early ones */
    const chirp_early_search *early;
    size_t search_count;
    chirp_events events;

    chirp_gps resumed; /* where the last run ended */
    double analysed_s; /* in this run, over all detectors */

    chirp_publisher *publisher;
    chirp_noise_log noise;
    chirp_state state;
    chirp_state_writer *writer;
};

/* The likelihood statistic's density of signals is that of whole templates, so it is not used. */
static chirp_coinc_options early_options(chirp_coinc_options whole, const chirp_early_search *early)
{
    chirp_coinc_options options = whole;
    options.pad_s += fmin(TIMING_CYCLES / (early->cutoff_hz - whole.f_low_hz), MOST_TIMING_S);
    options.statistic = CHIRP_STATISTIC_QUADRATURE;
    options.templates = early->templates;
    options.durations_s = early->durations_s;
    options.template_count = early->count;
    return options;
}

static chirp_status create_searches(chirp_online *o, size_t early_count, chirp_error *err)
{
    o->searches = calloc(1 + early_count, sizeof *o->searches);
    if (!o->searches)
        return chirp_fail_memory(err, "results");
    o->search_count = 1 + early_count;
    chirp_coinc_options whole;
    CHIRP_TRY(chirp_outputs_coinc_options(o->run, &o->injected, &whole, err));
    CHIRP_TRY(chirp_live_create(&whole, &o->searches[0].live, err));
    for (size_t i = 0; i < early_count; i++) {
        const chirp_coinc_options options = early_options(whole, &o->early[i]);
        o->searches[1 + i].cutoff_hz = o->early[i].cutoff_hz;
        CHIRP_TRY(chirp_live_create(&options, &o->searches[1 + i].live, err));
    }
    return CHIRP_OK;
}

static void log_resumption(const chirp_online *o)
{
    chirp_gps landed = 0;
    for (int d = 0; d < o->run->detector_count; d++) {
        const chirp_gps ready = chirp_source_ready(o->run->options->source, d);
        landed = ready > landed ? ready : landed;
    }
    chirp_log_info("resuming at GPS %.1f, with %.0f s of background", chirp_gps_seconds(o->resumed),
                   chirp_online_background_s(o));
    if (landed > 0 && landed < o->resumed)
        chirp_log_warn(
            "the frames end at GPS %.0f, which this run has passed: to search them, give "
            "-o another folder",
            chirp_gps_seconds(landed));
}

static chirp_status open_files(chirp_online *o, chirp_error *err)
{
    const chirp_run *run = o->run;
    o->state = (chirp_state){
        .checkpoint = {.run = run, .searches = o->searches, .search_count = o->search_count},
        .retention_s = run->options->retention_s};
    CHIRP_TRY(chirp_state_open(&o->state, err));
    o->resumed = o->state.checkpoint.position;
    if (o->resumed > 0)
        log_resumption(o);
    o->noise = chirp_outputs_noise_log(run);
    CHIRP_TRY(chirp_publisher_create(run, o->resumed - UNDECIDED, &o->publisher, err));
    CHIRP_TRY(chirp_state_write_summary(&o->state, "running", err));
    return chirp_state_writer_create(&o->state, &o->writer, err);
}

chirp_status chirp_online_create(const chirp_run *run, const chirp_early_search *early,
                                 size_t early_count, chirp_online **out, chirp_error *err)
{
    chirp_online *o = *out = calloc(1, sizeof *o);
    if (!o)
        return chirp_fail_memory(err, "results");
    o->run = run;
    o->early = early;
    o->is_new = !chirp_folder_has(run->folder, CHIRP_OUTPUT_CHECKPOINT);
    chirp_status status = create_searches(o, early_count, err);
    if (status == CHIRP_OK)
        status = open_files(o, err);
    if (status != CHIRP_OK) {
        if (o->is_new)
            chirp_folder_discard(run->folder);
        chirp_online_free(o);
        *out = NULL;
    }
    return status;
}

void chirp_online_free(chirp_online *online)
{
    if (!online)
        return;
    chirp_state_writer_free(online->writer);
    chirp_publisher_free(online->publisher);
    chirp_state_free(&online->state);
    for (size_t i = 0; i < online->search_count; i++)
        chirp_live_free(online->searches[i].live);
    free(online->searches);
    chirp_segments_free(&online->injected);
    chirp_events_free(&online->events);
    free(online);
}

int64_t chirp_online_resume_s(const chirp_online *online)
{
    const int64_t back_s = OVERLAP_S + (int64_t)ceil(online->run->options->engine.cluster_window_s);
    return online->resumed > 0 ? chirp_ceil_div(online->resumed, CHIRP_SECOND) - back_s : 0;
}

/* An early search's event is moved to the bank's row and to the merger. */
static chirp_status announce(chirp_online *o, const chirp_early_search *early, chirp_event event,
                             chirp_far far, chirp_error *err)
{
    const chirp_gps found = event.time;
    const double lead_s = early ? early->leads_s[event.template_id] : 0;
    const chirp_gps lead = (chirp_gps)(lead_s * CHIRP_SECOND);
    event.template_id = early ? early->ids[event.template_id] : event.template_id;
    event.time += lead;
    for (int d = 0; d < o->run->detector_count; d++)
        if (event.detectors >> d & 1)
            event.parts[d].time += lead;
    chirp_candidate candidate;
    chirp_candidate_make(o->run, &event, far, &candidate);
    candidate.cutoff_hz = early ? early->cutoff_hz : 0;
    candidate.latency_s = chirp_latency_s(o->run, found) - lead_s;
    return chirp_publisher_publish(o->publisher, found, &candidate, err);
}

/* A long span is late already, so it may be slid first if it would make most of the background. */
static bool is_worth_waiting_for(const chirp_live *live, chirp_segment span)
{
    const double span_s = chirp_gps_seconds(span.end - span.start);
    return span_s >= LONG_SPAN_S && span_s * span_s / chirp_gps_seconds(CHIRP_SLIDE_STEP) >
                                        chirp_running_background_s(chirp_live_background(live));
}

static chirp_status report(chirp_online *o, size_t index, chirp_segment span,
                           const chirp_singles *singles, chirp_error *err)
{
    chirp_live *live = o->searches[index].live;
    o->events.count = 0;
    CHIRP_TRY(chirp_live_add(live, span, singles, &o->events, err));
    const bool slide_first = is_worth_waiting_for(live, span);
    if (slide_first) {
        CHIRP_TRY(chirp_live_learn(live, err));
        CHIRP_TRY(chirp_running_complete(chirp_live_background(live), err));
    }
    for (size_t i = 0; i < o->events.count; i++) {
        const chirp_event *event = &o->events.items[i];
        const chirp_far far = chirp_running_far(chirp_live_background(live), event);
        CHIRP_TRY(announce(o, index > 0 ? &o->early[index - 1] : NULL, *event, far, err));
    }
    return slide_first ? CHIRP_OK : chirp_live_learn(live, err);
}

chirp_status chirp_online_warn(chirp_online *online, size_t early, chirp_segment span,
                               const chirp_singles *singles, chirp_error *err)
{
    return report(online, 1 + early, span, singles, err);
}

chirp_status chirp_online_add(chirp_online *online, chirp_segment span,
                              const chirp_conditioned *blocks, const chirp_singles *singles,
                              chirp_error *err)
{
    const chirp_segment unseen = {online->resumed, INT64_MAX};
    for (int d = 0; d < online->run->detector_count; d++)
        online->analysed_s += chirp_gps_seconds(chirp_segments_length(&blocks[d].analysed, unseen));
    CHIRP_TRY(report(online, 0, span, singles, err));
    CHIRP_TRY(chirp_publisher_end_span(online->publisher, span, blocks, err));
    CHIRP_TRY(chirp_state_writer_add(online->writer, span, blocks, singles, err));
    return span.end > online->resumed ? chirp_noise_log_add(&online->noise, span, blocks, err)
                                      : CHIRP_OK;
}

chirp_status chirp_online_check(const chirp_online *online, chirp_error *err)
{
    CHIRP_TRY(chirp_state_writer_check(online->writer, err));
    return chirp_publisher_check(online->publisher, err);
}

double chirp_online_background_s(const chirp_online *online)
{
    return chirp_running_background_s(chirp_live_background(online->searches[0].live));
}

/* Leaves no other thread writing. */
static chirp_status complete_files(chirp_online *o, chirp_error *err)
{
    chirp_error later;
    const chirp_status followed = chirp_publisher_finish(o->publisher, &later);
    const chirp_status kept = chirp_state_writer_finish(o->writer, err);
    chirp_state_writer_free(o->writer);
    o->writer = NULL;
    CHIRP_TRY(kept);
    for (size_t i = 0; i < o->search_count; i++)
        CHIRP_TRY(chirp_running_complete(chirp_live_background(o->searches[i].live), err));
    CHIRP_TRY(chirp_state_settle(&o->state, err));
    if (followed != CHIRP_OK)
        return chirp_fail(err, followed, "%s", later.message);
    return chirp_noise_log_flush(&o->noise, err);
}

/* What has landed but is not searched is entered in the summary alone, since a restart may yet
 * search it. */
static chirp_status close_accounts(chirp_online *o, chirp_status outcome, chirp_error *err)
{
    const bool stopped = outcome == CHIRP_OK;
    CHIRP_TRY(chirp_outputs_close_ledgers(o->run, o->state.checkpoint.ledgers, stopped, err));
    return chirp_state_write_summary(&o->state, stopped ? "stopped" : "failed", err);
}

chirp_status chirp_online_finish(chirp_online *online, chirp_status outcome, chirp_error *err)
{
    /* Each step is tried whatever came before, and the first failure is the one reported. */
    chirp_error later;
    const chirp_status completed = complete_files(online, outcome == CHIRP_OK ? err : &later);
    outcome = outcome == CHIRP_OK ? completed : outcome;
    if (outcome != CHIRP_OK && online->is_new && online->analysed_s == 0) {
        chirp_folder_discard(online->run->folder);
        return outcome;
    }
    const chirp_status closed = close_accounts(online, outcome, outcome == CHIRP_OK ? err : &later);
    outcome = outcome == CHIRP_OK ? closed : outcome;
    return chirp_outputs_conclude(online->run, online->state.checkpoint.ledgers, online->analysed_s,
                                  outcome, err);
}
