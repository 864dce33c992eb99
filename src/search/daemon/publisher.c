#include "search/daemon/publisher.h"

#include "condition/copy.h"
#include "core/array.h"
#include "core/job_thread.h"
#include "search/followup.h"
#include "sink/candidates.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUEUED_SPANS = 8 }; /* that may wait for follow-up, each with a copy of its strain */

/* How near in time two lines must be to be the same triggers, found again after a restart; and to
 * be one merger, if different searches found them. */
#define SAME_TRIGGERS (CHIRP_SECOND / 200)
#define SAME_MERGER (2 * CHIRP_SECOND)

typedef struct {
    chirp_line line;
    bool awaited; /* its follow-up is not done */
} recent;

/* The follow-up of one span. It has its own options, since the run's may change meanwhile. */
typedef struct {
    chirp_search_options options;
    chirp_conditioned blocks[CHIRP_MAX_DETECTORS];
    chirp_candidate *candidates;
    size_t count, capacity;
} followup_job;

struct chirp_publisher {
    const chirp_run *run;
    chirp_gps window, from;
    followup_job *job; /* of the span in hand, or NULL */
    chirp_job_thread *thread;

    pthread_mutex_t lock; /* for what follows, and the run's on_candidate */
    chirp_candidate_file *file;
    recent *recent; /* in the order of the file */
    size_t count, capacity;
};

static void discard(void *job)
{
    followup_job *e = job;
    if (!e)
        return;
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
        chirp_conditioned_free(&e->blocks[d]);
    free(e->candidates);
    free(e);
}

static chirp_status remember(void *context, const chirp_line *line, chirp_error *err)
{
    chirp_publisher *p = context;
    CHIRP_TRY(chirp_reserve(&p->recent, &p->capacity, p->count + 1, sizeof *p->recent, err));
    p->recent[p->count++] = (recent){.line = *line};
    return CHIRP_OK;
}

static chirp_status write_line(chirp_publisher *p, const chirp_candidate *candidate,
                               chirp_error *err)
{
    const chirp_search_options *options = p->run->options;
    CHIRP_TRY(chirp_candidate_file_append(p->file, candidate, err));
    CHIRP_TRY(chirp_candidate_file_sync(p->file, err));
    if (options->on_candidate)
        options->on_candidate(options->context, candidate);
    return CHIRP_OK;
}

static bool is_repeat(const chirp_line *old, const chirp_candidate *c)
{
    return old->template_id == c->template_id && old->trigger_count >= c->trigger_count &&
           llabs(old->time - c->time) <= SAME_TRIGGERS;
}

/* Whether the candidate is news. If so, it joins the event of the nearest line within reach. */
static bool identify(const chirp_publisher *p, chirp_candidate *c)
{
    chirp_gps nearest = INT64_MAX;
    snprintf(c->event_id, sizeof c->event_id, "E%" PRId64, c->time / (CHIRP_SECOND / 1000));
    for (size_t i = 0; i < p->count; i++) {
        const chirp_line *old = &p->recent[i].line;
        const chirp_gps apart = llabs(old->time - c->time);
        const bool rival = old->cutoff_hz == c->cutoff_hz;
        if (apart > (rival ? p->window : SAME_MERGER))
            continue;
        /* An early warning never replaces the merger itself. */
        if (rival ? old->stat >= c->stat || is_repeat(old, c) : old->cutoff_hz == 0)
            return false;
        if (apart <= nearest) {
            nearest = apart;
            c->is_update = true;
            memcpy(c->event_id, old->event_id, sizeof c->event_id);
        }
    }
    return true;
}

static bool is_replaced(const chirp_publisher *p, size_t index)
{
    for (size_t i = index + 1; i < p->count; i++)
        if (p->recent[i].line.cutoff_hz == 0 &&
            strcmp(p->recent[i].line.event_id, p->recent[index].line.event_id) == 0)
            return true;
    return false;
}

static chirp_status note_for_followup(chirp_publisher *p, size_t index, const chirp_candidate *c,
                                      chirp_error *err)
{
    const double far_hz = p->run->options->followup_far_hz;
    if (c->cutoff_hz > 0 || far_hz == 0 || !chirp_far_may_be_under(c->far, far_hz))
        return CHIRP_OK;
    followup_job *e = p->job = p->job ? p->job : calloc(1, sizeof *e);
    if (!e)
        return chirp_fail_memory(err, "follow-up");
    CHIRP_TRY(chirp_reserve(&e->candidates, &e->capacity, e->count + 1, sizeof *c, err));
    e->candidates[e->count++] = *c;
    p->recent[index].awaited = p->recent[index].line.is_followed_up = true;
    return CHIRP_OK;
}

/* The last run may have died between writing this candidate and following it up. */
static chirp_status resume_followup(chirp_publisher *p, chirp_candidate *c, chirp_error *err)
{
    for (size_t i = 0; i < p->count; i++) {
        const chirp_line *old = &p->recent[i].line;
        if (old->is_followed_up || old->cutoff_hz > 0 || !is_repeat(old, c) || is_replaced(p, i))
            continue;
        c->time = old->time;
        c->stat = old->stat;
        c->far = old->far;
        c->latency_s = old->latency_s;
        memcpy(c->event_id, old->event_id, sizeof c->event_id);
        return note_for_followup(p, i, c, err);
    }
    return CHIRP_OK;
}

static chirp_status publish(chirp_publisher *p, chirp_gps found, chirp_candidate *c,
                            chirp_error *err)
{
    if (found < p->from || !chirp_far_may_be_under(c->far, CHIRP_REPORTED_FAR_HZ) ||
        !identify(p, c))
        return resume_followup(p, c, err);
    CHIRP_TRY(write_line(p, c, err));
    chirp_line line = {.time = c->time,
                       .stat = c->stat,
                       .cutoff_hz = c->cutoff_hz,
                       .latency_s = c->latency_s,
                       .far = c->far,
                       .template_id = c->template_id,
                       .trigger_count = c->trigger_count};
    memcpy(line.event_id, c->event_id, sizeof line.event_id);
    CHIRP_TRY(remember(p, &line, err));
    return note_for_followup(p, p->count - 1, c, err);
}

chirp_status chirp_publisher_publish(chirp_publisher *publisher, chirp_gps found,
                                     chirp_candidate *candidate, chirp_error *err)
{
    pthread_mutex_lock(&publisher->lock);
    const chirp_status status = publish(publisher, found, candidate, err);
    pthread_mutex_unlock(&publisher->lock);
    return status;
}

static chirp_status write_again(chirp_publisher *p, chirp_candidate *c, chirp_error *err)
{
    size_t i = 0;
    while (!p->recent[i].awaited || p->recent[i].line.time != c->time)
        i++;
    p->recent[i].awaited = false;
    if (is_replaced(p, i))
        return CHIRP_OK;
    c->is_update = true;
    return write_line(p, c, err);
}

static chirp_status follow_up(void *context, void *job, chirp_error *err)
{
    chirp_publisher *p = context;
    followup_job *e = job;
    chirp_run run = *p->run;
    run.options = &e->options;
    chirp_status status = chirp_follow_up(&run, e->blocks, e->candidates, e->count, err);
    for (size_t i = 0; i < e->count && status == CHIRP_OK; i++) {
        pthread_mutex_lock(&p->lock);
        status = write_again(p, &e->candidates[i], err);
        pthread_mutex_unlock(&p->lock);
    }
    return status;
}

chirp_status chirp_publisher_create(const chirp_run *run, chirp_gps from, chirp_publisher **out,
                                    chirp_error *err)
{
    chirp_publisher *p = *out = calloc(1, sizeof *p);
    if (!p)
        return chirp_fail_memory(err, "candidates");
    p->run = run;
    p->from = from;
    p->window = (chirp_gps)(run->options->coinc_cluster_window_s * CHIRP_SECOND);
    pthread_mutex_init(&p->lock, NULL);
    /* An early warning is written up to a template's length before its time. */
    const chirp_gps reach = p->window + SAME_MERGER + chirp_gps_from_seconds(run->longest_s);
    CHIRP_TRY(chirp_candidate_file_resume(chirp_folder_path(run->folder, CHIRP_OUTPUT_CANDIDATES),
                                          from - reach, remember, p, &p->file, err));
    const chirp_job_thread_options thread = {
        .context = p, .run = follow_up, .discard = discard, .yields = true};
    return chirp_job_thread_start(&thread, &p->thread, err);
}

void chirp_publisher_free(chirp_publisher *publisher)
{
    if (!publisher)
        return;
    chirp_job_thread_free(publisher->thread);
    discard(publisher->job);
    chirp_candidate_file_close(publisher->file);
    free(publisher->recent);
    free(publisher);
}

static void forget_before(chirp_publisher *p, chirp_gps time)
{
    pthread_mutex_lock(&p->lock);
    size_t old = 0;
    while (old < p->count && !p->recent[old].awaited && p->recent[old].line.time < time)
        old++;
    p->count -= old;
    if (old > 0)
        memmove(p->recent, p->recent + old, p->count * sizeof *p->recent);
    pthread_mutex_unlock(&p->lock);
}

chirp_status chirp_publisher_end_span(chirp_publisher *publisher, chirp_segment span,
                                      const chirp_conditioned *blocks, chirp_error *err)
{
    forget_before(publisher, span.end - publisher->window - 2 * SAME_MERGER);
    CHIRP_TRY(chirp_job_thread_await(publisher->thread, QUEUED_SPANS, err));
    followup_job *e = publisher->job;
    if (!e)
        return CHIRP_OK;
    e->options = *publisher->run->options;
    for (int d = 0; d < publisher->run->detector_count; d++)
        CHIRP_TRY(chirp_conditioned_copy(&blocks[d], &e->blocks[d], err));
    publisher->job = NULL;
    return chirp_job_thread_give(publisher->thread, e, 1, err);
}

chirp_status chirp_publisher_finish(chirp_publisher *publisher, chirp_error *err)
{
    return chirp_job_thread_await(publisher->thread, 0, err);
}

chirp_status chirp_publisher_check(const chirp_publisher *publisher, chirp_error *err)
{
    return chirp_job_thread_check(publisher->thread, err);
}
