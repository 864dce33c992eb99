#include "search/herald.h"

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
} errand;

struct chirp_herald {
    const chirp_run *run;
    chirp_gps window, from;
    errand *errand; /* of the span in hand, or NULL */
    chirp_job_thread *thread;

    pthread_mutex_t lock; /* for what follows, and the run's on_candidate */
    chirp_candidate_file *file;
    recent *recent; /* in the order of the file */
    size_t count, capacity;
};

static void discard(void *job)
{
    errand *e = job;
    if (!e)
        return;
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
        chirp_conditioned_free(&e->blocks[d]);
    free(e->candidates);
    free(e);
}

static chirp_status remember(void *context, const chirp_line *line, chirp_error *err)
{
    chirp_herald *h = context;
    CHIRP_TRY(chirp_reserve(&h->recent, &h->capacity, h->count + 1, sizeof *h->recent, err));
    h->recent[h->count++] = (recent){.line = *line};
    return CHIRP_OK;
}

static chirp_status write_line(chirp_herald *h, const chirp_candidate *candidate, chirp_error *err)
{
    const chirp_search_options *options = h->run->options;
    CHIRP_TRY(chirp_candidate_file_append(h->file, candidate, err));
    CHIRP_TRY(chirp_candidate_file_sync(h->file, err));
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
static bool identify(const chirp_herald *h, chirp_candidate *c)
{
    chirp_gps nearest = INT64_MAX;
    snprintf(c->event_id, sizeof c->event_id, "E%" PRId64, c->time / (CHIRP_SECOND / 1000));
    for (size_t i = 0; i < h->count; i++) {
        const chirp_line *old = &h->recent[i].line;
        const chirp_gps apart = llabs(old->time - c->time);
        const bool rival = old->cutoff_hz == c->cutoff_hz;
        if (apart > (rival ? h->window : SAME_MERGER))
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

static bool is_replaced(const chirp_herald *h, size_t index)
{
    for (size_t i = index + 1; i < h->count; i++)
        if (h->recent[i].line.cutoff_hz == 0 &&
            strcmp(h->recent[i].line.event_id, h->recent[index].line.event_id) == 0)
            return true;
    return false;
}

static chirp_status note_for_followup(chirp_herald *h, size_t index, const chirp_candidate *c,
                                      chirp_error *err)
{
    const double far_hz = h->run->options->followup_far_hz;
    if (c->cutoff_hz > 0 || far_hz == 0 || !chirp_far_may_be_under(c->far, far_hz))
        return CHIRP_OK;
    errand *e = h->errand = h->errand ? h->errand : calloc(1, sizeof *e);
    if (!e)
        return chirp_fail_memory(err, "follow-up");
    CHIRP_TRY(chirp_reserve(&e->candidates, &e->capacity, e->count + 1, sizeof *c, err));
    e->candidates[e->count++] = *c;
    h->recent[index].awaited = h->recent[index].line.is_followed_up = true;
    return CHIRP_OK;
}

/* The last run may have died between writing this candidate and following it up. */
static chirp_status resume_followup(chirp_herald *h, chirp_candidate *c, chirp_error *err)
{
    for (size_t i = 0; i < h->count; i++) {
        const chirp_line *old = &h->recent[i].line;
        if (old->is_followed_up || old->cutoff_hz > 0 || !is_repeat(old, c) || is_replaced(h, i))
            continue;
        c->time = old->time;
        c->stat = old->stat;
        c->far = old->far;
        c->latency_s = old->latency_s;
        memcpy(c->event_id, old->event_id, sizeof c->event_id);
        return note_for_followup(h, i, c, err);
    }
    return CHIRP_OK;
}

static chirp_status publish(chirp_herald *h, chirp_gps found, chirp_candidate *c, chirp_error *err)
{
    if (found < h->from || !chirp_far_may_be_under(c->far, CHIRP_REPORTED_FAR_HZ) ||
        !identify(h, c))
        return resume_followup(h, c, err);
    CHIRP_TRY(write_line(h, c, err));
    chirp_line line = {.time = c->time,
                       .stat = c->stat,
                       .cutoff_hz = c->cutoff_hz,
                       .latency_s = c->latency_s,
                       .far = c->far,
                       .template_id = c->template_id,
                       .trigger_count = c->trigger_count};
    memcpy(line.event_id, c->event_id, sizeof line.event_id);
    CHIRP_TRY(remember(h, &line, err));
    return note_for_followup(h, h->count - 1, c, err);
}

chirp_status chirp_herald_publish(chirp_herald *herald, chirp_gps found, chirp_candidate *candidate,
                                  chirp_error *err)
{
    pthread_mutex_lock(&herald->lock);
    const chirp_status status = publish(herald, found, candidate, err);
    pthread_mutex_unlock(&herald->lock);
    return status;
}

static chirp_status write_again(chirp_herald *h, chirp_candidate *c, chirp_error *err)
{
    size_t i = 0;
    while (!h->recent[i].awaited || h->recent[i].line.time != c->time)
        i++;
    h->recent[i].awaited = false;
    if (is_replaced(h, i))
        return CHIRP_OK;
    c->is_update = true;
    return write_line(h, c, err);
}

static chirp_status follow_up(void *context, void *job, chirp_error *err)
{
    chirp_herald *h = context;
    errand *e = job;
    chirp_run run = *h->run;
    run.options = &e->options;
    chirp_status status = chirp_follow_up(&run, e->blocks, e->candidates, e->count, err);
    for (size_t i = 0; i < e->count && status == CHIRP_OK; i++) {
        pthread_mutex_lock(&h->lock);
        status = write_again(h, &e->candidates[i], err);
        pthread_mutex_unlock(&h->lock);
    }
    return status;
}

chirp_status chirp_herald_create(const chirp_run *run, chirp_gps from, chirp_herald **out,
                                 chirp_error *err)
{
    chirp_herald *h = *out = calloc(1, sizeof *h);
    if (!h)
        return chirp_fail_memory(err, "candidates");
    h->run = run;
    h->from = from;
    h->window = (chirp_gps)(run->options->coinc_cluster_window_s * CHIRP_SECOND);
    pthread_mutex_init(&h->lock, NULL);
    /* An early warning is written up to a template's length before its time. */
    const chirp_gps reach = h->window + SAME_MERGER + chirp_gps_from_seconds(run->longest_s);
    CHIRP_TRY(chirp_candidate_file_resume(chirp_folder_path(run->folder, CHIRP_OUTPUT_CANDIDATES),
                                          from - reach, remember, h, &h->file, err));
    const chirp_job_thread_options thread = {
        .context = h, .run = follow_up, .discard = discard, .yields = true};
    return chirp_job_thread_start(&thread, &h->thread, err);
}

void chirp_herald_free(chirp_herald *herald)
{
    if (!herald)
        return;
    chirp_job_thread_free(herald->thread);
    discard(herald->errand);
    chirp_candidate_file_close(herald->file);
    free(herald->recent);
    free(herald);
}

static void forget_before(chirp_herald *h, chirp_gps time)
{
    pthread_mutex_lock(&h->lock);
    size_t old = 0;
    while (old < h->count && !h->recent[old].awaited && h->recent[old].line.time < time)
        old++;
    h->count -= old;
    if (old > 0)
        memmove(h->recent, h->recent + old, h->count * sizeof *h->recent);
    pthread_mutex_unlock(&h->lock);
}

chirp_status chirp_herald_end_span(chirp_herald *herald, chirp_segment span,
                                   const chirp_conditioned *blocks, chirp_error *err)
{
    forget_before(herald, span.end - herald->window - 2 * SAME_MERGER);
    CHIRP_TRY(chirp_job_thread_await(herald->thread, QUEUED_SPANS, err));
    errand *e = herald->errand;
    if (!e)
        return CHIRP_OK;
    e->options = *herald->run->options;
    for (int d = 0; d < herald->run->detector_count; d++)
        CHIRP_TRY(chirp_conditioned_copy(&blocks[d], &e->blocks[d], err));
    herald->errand = NULL;
    return chirp_job_thread_give(herald->thread, e, 1, err);
}

chirp_status chirp_herald_finish(chirp_herald *herald, chirp_error *err)
{
    return chirp_job_thread_await(herald->thread, 0, err);
}

chirp_status chirp_herald_check(const chirp_herald *herald, chirp_error *err)
{
    return chirp_job_thread_check(herald->thread, err);
}
