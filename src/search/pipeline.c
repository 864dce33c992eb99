#include "search/pipeline.h"

#include "core/hd.h"
#include "core/threads.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct flow flow;

typedef struct {
    flow *flow;
    pthread_t thread;
    size_t stage;
    int lane;
    size_t done; /* its next item: it has nothing more to do for those before */
} worker;

struct flow {
    const chirp_pipeline *pipeline;
    worker *workers;
    size_t worker_count;

    pthread_mutex_t lock; /* for what follows, and each worker's `done` */
    pthread_cond_t changed;
    size_t fed;
    size_t limit; /* the first item that will not be finished */
    chirp_status status;
    chirp_error error;
};

static int teams_of(const chirp_stage *stage)
{
    return CHIRP_MAX(stage->teams, 1);
}

/* The number of items that may enter a stage, which is one past the last for those that left. */
static size_t arrived(const flow *f, size_t stage)
{
    size_t count = f->fed;
    for (size_t i = 0; i < f->worker_count; i++)
        if (f->workers[i].stage < stage && f->workers[i].done < count)
            count = f->workers[i].done;
    return count;
}

/* Waits until `item` is less than `lead` ahead of what reached the stage. False if it is void. */
static bool await(flow *f, size_t item, size_t stage, size_t lead)
{
    pthread_mutex_lock(&f->lock);
    while (item < f->limit && item >= arrived(f, stage) + lead)
        pthread_cond_wait(&f->changed, &f->lock);
    const bool go = item < f->limit;
    pthread_mutex_unlock(&f->lock);
    return go;
}

static void count_item(flow *f, size_t *counter, size_t step)
{
    pthread_mutex_lock(&f->lock);
    *counter += step;
    pthread_cond_broadcast(&f->changed);
    pthread_mutex_unlock(&f->lock);
}

static void end_at(flow *f, size_t item, chirp_status status, const chirp_error *err)
{
    pthread_mutex_lock(&f->lock);
    if (item < f->limit) {
        f->limit = item;
        f->status = status;
        if (status != CHIRP_OK)
            f->error = *err;
    }
    pthread_cond_broadcast(&f->changed);
    pthread_mutex_unlock(&f->lock);
}

static void *work(void *argument)
{
    worker *w = argument;
    const chirp_pipeline *pipeline = w->flow->pipeline;
    const chirp_stage *stage = &pipeline->stages[w->stage];
    while (await(w->flow, w->done, w->stage, 0) &&
           (stage->lead == 0 || await(w->flow, w->done, pipeline->stage_count, stage->lead))) {
        chirp_error err;
        const chirp_status status =
            stage->run(pipeline->context, w->done % pipeline->depth, w->lane, &err);
        if (status == CHIRP_OK)
            count_item(w->flow, &w->done, (size_t)teams_of(stage));
        else
            end_at(w->flow, w->done, status, &err);
    }
    return NULL;
}

static void feed(flow *f)
{
    const chirp_pipeline *pipeline = f->pipeline;
    while (await(f, f->fed, pipeline->stage_count, pipeline->depth)) {
        chirp_error err;
        chirp_feed_state state = CHIRP_FEED_END;
        const chirp_status status =
            pipeline->feed(pipeline->context, f->fed % pipeline->depth, &state, &err);
        if (status != CHIRP_OK || state == CHIRP_FEED_END)
            end_at(f, f->fed, status, &err);
        else if (state == CHIRP_FEED_READY)
            count_item(f, &f->fed, 1);
    }
}

/* Returns how many started. If that is not all, the flow has ended. */
static size_t start_workers(flow *f)
{
    worker *w = f->workers;
    for (size_t i = 0; i < f->pipeline->stage_count; i++) {
        const chirp_stage *stage = &f->pipeline->stages[i];
        for (int lane = 0; lane < stage->lanes * teams_of(stage); lane++)
            *w++ = (worker){.flow = f, .stage = i, .lane = lane, .done = lane / stage->lanes};
    }
    for (size_t i = 0; i < f->worker_count; i++) {
        chirp_error err;
        const chirp_status status =
            chirp_thread_start(&f->workers[i].thread, work, &f->workers[i], &err);
        if (status != CHIRP_OK) {
            end_at(f, 0, status, &err);
            return i;
        }
    }
    return f->worker_count;
}

chirp_status chirp_pipeline_run(const chirp_pipeline *pipeline, chirp_error *err)
{
    flow f = {.pipeline = pipeline,
              .lock = PTHREAD_MUTEX_INITIALIZER,
              .changed = PTHREAD_COND_INITIALIZER,
              .limit = SIZE_MAX};
    for (size_t stage = 0; stage < pipeline->stage_count; stage++)
        f.worker_count +=
            (size_t)pipeline->stages[stage].lanes * teams_of(&pipeline->stages[stage]);
    f.workers = calloc(f.worker_count + 1, sizeof *f.workers);
    if (!f.workers)
        return chirp_fail_memory(err, "threads");
    const size_t started = start_workers(&f);
    feed(&f);
    for (size_t i = 0; i < started; i++)
        pthread_join(f.workers[i].thread, NULL);
    free(f.workers);
    if (f.status != CHIRP_OK)
        *err = f.error;
    return f.status;
}
