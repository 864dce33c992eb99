/* A stretch ends with its chunk, or sooner if it is full: the work of its slides goes as the square
 * of its length, and so does the background that they give. */
#include "coinc/running.h"

#include "coinc/estimate.h"
#include "coinc/ring.h"
#include "core/job_thread.h"
#include "h5/stored.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { FULL_HITS = 1 << 25, KINDS = CHIRP_MAX_DETECTORS + 1 };

/* The stretch in hand is slid when that would lengthen some background by this factor. */
static const double RENEWAL_GROWTH = 1.5;

/* How far the thread may lag, beyond what the clock explains: a share of the time that it has
 * covered, within limits. */
static const double LAG_SHARE = 0.25, LEAST_LAG_S = 4, MOST_LAG_S = 512;

struct chirp_running {
    const chirp_ranker *ranker;
    int kinds; /* of background: each detector's, and then that of coincidences */
    chirp_job_thread *thread;
    atomic_size_t queued_hits;
    chirp_gps loaded_end;

    /* The thread's own. */
    chirp_background *pooled, *latest; /* of the stretches that have ended, and the one in hand */
    chirp_segment held;
    chirp_gps slid_end;
    size_t held_hits;
    chirp_shelves store;
    chirp_segments noise[CHIRP_MAX_DETECTORS];
    chirp_events events;
    double promised_s[KINDS]; /* what promise() gave when the stretch was last slid */

    pthread_mutex_t lock;    /* for what follows */
    chirp_background *shown; /* the sum of the two */
    chirp_gps shown_end;
};

static void discard(void *job)
{
    chirp_sample_free(job);
}

void chirp_sample_free(chirp_sample *sample)
{
    if (!sample)
        return;
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++) {
        chirp_hit_list_free(&sample->hits[d]);
        chirp_segments_free(&sample->noise[d]);
    }
    chirp_events_free(&sample->events);
    free(sample);
}

static size_t hits_in(const chirp_sample *sample)
{
    size_t count = 0;
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
        count += sample->hits[d].count;
    return count;
}

static void show(chirp_running *r, chirp_gps end)
{
    pthread_mutex_lock(&r->lock);
    for (int kind = 0; kind < r->kinds; kind++) {
        chirp_background_clear(&r->shown[kind]);
        chirp_background_pool(&r->shown[kind], &r->pooled[kind]);
        chirp_background_pool(&r->shown[kind], &r->latest[kind]);
    }
    r->shown_end = end;
    pthread_mutex_unlock(&r->lock);
}

static chirp_status slide(chirp_running *r, chirp_error *err)
{
    if (r->slid_end == r->held.end)
        return CHIRP_OK;
    r->slid_end = r->held.end;
    const chirp_chunk chunk = {r->ranker, &r->store, r->noise, &r->events};
    CHIRP_TRY(chirp_estimate(&chunk, r->latest, err));
    show(r, r->held.end);
    return CHIRP_OK;
}

static chirp_status end_stretch(chirp_running *r, chirp_error *err)
{
    CHIRP_TRY(slide(r, err));
    for (int kind = 0; kind < r->kinds; kind++) {
        chirp_background_pool(&r->pooled[kind], &r->latest[kind]);
        chirp_background_clear(&r->latest[kind]);
        r->promised_s[kind] = 0;
    }
    for (int d = 0; d < r->store.detector_count; d++)
        r->noise[d].count = 0;
    chirp_shelves_forget(&r->store, INT64_MAX);
    r->held.start = r->held.end;
    r->held_hits = r->events.count = 0;
    return CHIRP_OK;
}

/* About how much of each background the stretch would give. */
static void promise(const chirp_running *r, double *live_s)
{
    const int detectors = r->store.detector_count;
    for (int d = 0; d < detectors; d++)
        live_s[d] = chirp_gps_seconds(chirp_segments_length(&r->noise[d], r->held));
    const double shared_s = chirp_coincident_s(r->noise, detectors, r->held);
    live_s[detectors] = shared_s * shared_s / chirp_gps_seconds(CHIRP_SLIDE_STEP);
}

static chirp_status renew_if_due(chirp_running *r, chirp_error *err)
{
    double live_s[KINDS] = {0};
    promise(r, live_s);
    bool due = false;
    for (int kind = 0; kind < r->kinds; kind++)
        due |= r->pooled[kind].live_s + live_s[kind] >
               RENEWAL_GROWTH * (r->pooled[kind].live_s + r->promised_s[kind]);
    for (int kind = 0; due && kind < r->kinds; kind++)
        r->promised_s[kind] = live_s[kind];
    return due ? slide(r, err) : CHIRP_OK;
}

static chirp_status gather(chirp_running *r, const chirp_sample *sample, chirp_error *err)
{
    if (r->held.start == r->held.end)
        r->held.start = sample->span.start;
    r->held.end = sample->span.end;
    r->held_hits += hits_in(sample);
    for (int d = 0; d < r->store.detector_count; d++) {
        CHIRP_TRY(chirp_shelves_add_list(&r->store, d, &sample->hits[d], err));
        for (size_t i = 0; i < sample->noise[d].count; i++)
            CHIRP_TRY(chirp_segments_add(&r->noise[d], sample->noise[d].items[i], err));
    }
    for (size_t i = 0; i < sample->events.count; i++)
        CHIRP_TRY(chirp_events_append(&r->events, &sample->events.items[i], err));
    return CHIRP_OK;
}

/* A sample with no span asks for the stretch to be slid. */
static chirp_status take_sample(void *context, void *job, chirp_error *err)
{
    chirp_running *r = context;
    const chirp_sample *sample = job;
    if (sample->span.start == sample->span.end)
        return slide(r, err);
    if (sample->span.start / CHIRP_CHUNK != r->held.start / CHIRP_CHUNK)
        CHIRP_TRY(end_stretch(r, err));
    CHIRP_TRY(gather(r, sample, err));
    r->queued_hits -= hits_in(sample);
    return r->held_hits >= FULL_HITS ? end_stretch(r, err) : renew_if_due(r, err);
}

chirp_status chirp_running_create(const chirp_ranker *ranker, chirp_running **out, chirp_error *err)
{
    const chirp_coinc_options *options = ranker->options;
    chirp_running *r = *out = calloc(1, sizeof *r);
    if (!r)
        return chirp_fail_memory(err, "the background");
    r->ranker = ranker;
    r->kinds = options->detector_count + 1;
    pthread_mutex_init(&r->lock, NULL);
    r->pooled = calloc(3 * (size_t)r->kinds, sizeof *r->pooled);
    if (!r->pooled)
        return chirp_fail_memory(err, "the background");
    r->latest = r->pooled + r->kinds;
    r->shown = r->latest + r->kinds;
    CHIRP_TRY(chirp_shelves_init(&r->store, options->template_count, options->detector_count, err));
    const chirp_job_thread_options thread = {
        .context = r, .run = take_sample, .discard = discard, .yields = true};
    return chirp_job_thread_start(&thread, &r->thread, err);
}

void chirp_running_free(chirp_running *running)
{
    if (!running)
        return;
    chirp_job_thread_free(running->thread);
    chirp_shelves_free(&running->store);
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
        chirp_segments_free(&running->noise[d]);
    chirp_events_free(&running->events);
    free(running->pooled);
    free(running);
}

/* A background is only a sample of the noise, so a thread that is swamped is spared some spans. */
chirp_status chirp_running_add(chirp_running *running, chirp_sample *sample, chirp_error *err)
{
    const chirp_segment span = sample->span;
    if (span.start < running->loaded_end || running->queued_hits >= FULL_HITS) {
        chirp_sample_free(sample);
        return CHIRP_OK;
    }
    running->queued_hits += hits_in(sample);
    return chirp_job_thread_give(running->thread, sample, chirp_gps_seconds(span.end - span.start),
                                 err);
}

chirp_status chirp_running_keep_up(chirp_running *running, chirp_error *err)
{
    double covered_s = 0;
    pthread_mutex_lock(&running->lock);
    for (int d = 0; d < running->kinds - 1; d++)
        covered_s = fmax(covered_s, running->shown[d].live_s);
    pthread_mutex_unlock(&running->lock);
    const double lag_s = fmin(fmax(LAG_SHARE * covered_s, LEAST_LAG_S), MOST_LAG_S);
    return chirp_job_thread_await(running->thread, chirp_job_thread_age_s(running->thread) + lag_s,
                                  err);
}

chirp_status chirp_running_complete(chirp_running *running, chirp_error *err)
{
    chirp_sample *nothing = calloc(1, sizeof *nothing);
    if (!nothing)
        return chirp_fail_memory(err, "the background");
    CHIRP_TRY(chirp_job_thread_give(running->thread, nothing, 1, err));
    return chirp_job_thread_await(running->thread, 0, err);
}

chirp_far chirp_running_far(chirp_running *running, const chirp_event *event)
{
    pthread_mutex_lock(&running->lock);
    const chirp_far far =
        chirp_far_of(running->shown, running->ranker->options, running->shown_end, event);
    pthread_mutex_unlock(&running->lock);
    return far;
}

double chirp_running_background_s(chirp_running *running)
{
    pthread_mutex_lock(&running->lock);
    const double live_s = running->shown[running->kinds - 1].live_s;
    pthread_mutex_unlock(&running->lock);
    return live_s;
}

static chirp_h5_name name_of(const chirp_running *r, const char *group, int kind)
{
    return chirp_h5_member(group, kind == r->kinds - 1 ? "coincident"
                                                       : r->ranker->options->detectors[kind]);
}

/* It saves a copy, since HDF5 may have to wait for other threads. */
chirp_status chirp_running_save(chirp_running *running, chirp_h5 *file, const char *group,
                                chirp_error *err)
{
    const int kinds = running->kinds;
    chirp_background *copies = calloc(kinds, sizeof *copies);
    if (!copies)
        return chirp_fail_memory(err, "saving the background");
    pthread_mutex_lock(&running->lock);
    for (int kind = 0; kind < kinds; kind++)
        chirp_background_pool(&copies[kind], &running->shown[kind]);
    const chirp_gps end = running->shown_end;
    pthread_mutex_unlock(&running->lock);
    chirp_status status = CHIRP_OK;
    for (int kind = 0; kind < kinds && status == CHIRP_OK; kind++)
        status =
            chirp_background_save(&copies[kind], file, name_of(running, group, kind).text, err);
    chirp_h5_write_attribute(file, group, "end_ns", CHIRP_H5_I64, &end);
    free(copies);
    return status;
}

chirp_status chirp_running_load(chirp_running *running, chirp_h5 *file, const char *group,
                                chirp_error *err)
{
    CHIRP_TRY(
        chirp_h5_read_attribute(file, group, "end_ns", CHIRP_H5_I64, &running->loaded_end, err));
    for (int kind = 0; kind < running->kinds; kind++)
        CHIRP_TRY(chirp_background_load(&running->pooled[kind], file,
                                        name_of(running, group, kind).text, err));
    show(running, running->loaded_end);
    return CHIRP_OK;
}
