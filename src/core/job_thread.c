#include "core/job_thread.h"

#include "core/clock.h"
#include "core/hd.h"
#include "core/threads.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { NICENESS = 5, TICK_NS = 100000000, SECOND_NS = 1000000000 };

typedef struct queued {
    struct queued *next;
    void *job;
    double load, given_s;
} queued;

struct chirp_job_thread {
    chirp_job_thread_options options;
    pthread_t thread;
    int cores;

    pthread_mutex_t lock; /* for what follows */
    pthread_cond_t changed;
    queued *first, *last; /* the first stays until it is done */
    double load;
    bool ending;
    chirp_status status;
    chirp_error error;
};

static void drop_first(chirp_job_thread *t)
{
    queued *done = t->first;
    t->first = done->next;
    t->load = t->first ? t->load - done->load : 0;
    free(done);
}

static void await_job(chirp_job_thread *t)
{
    if (!t->options.tick) {
        pthread_cond_wait(&t->changed, &t->lock);
        return;
    }
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + TICK_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + TICK_NS) % SECOND_NS;
    pthread_cond_clockwait(&t->changed, &t->lock, CLOCK_MONOTONIC, &until);
}

static chirp_status work_on(const chirp_job_thread_options *options, void *job, chirp_error *err)
{
    if (job) {
        const chirp_status status = options->run(options->context, job, err);
        options->discard(job);
        CHIRP_TRY(status);
    }
    return options->tick ? options->tick(options->context, err) : CHIRP_OK;
}

static void *work(void *argument)
{
    chirp_job_thread *t = argument;
    if (t->options.yields) {
        /* On Linux each thread has a priority of its own. */
        setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + NICENESS);
        omp_set_num_threads(CHIRP_MAX(t->cores / 8, 1));
    }
    pthread_mutex_lock(&t->lock);
    while (t->status == CHIRP_OK) {
        if (!t->first && !t->ending)
            await_job(t);
        if (t->ending)
            break;
        void *job = t->first ? t->first->job : NULL;
        pthread_mutex_unlock(&t->lock);
        const chirp_status status = work_on(&t->options, job, &t->error);
        pthread_mutex_lock(&t->lock);
        t->status = status;
        if (job)
            drop_first(t);
        pthread_cond_broadcast(&t->changed);
    }
    pthread_mutex_unlock(&t->lock);
    return NULL;
}

chirp_status chirp_job_thread_start(const chirp_job_thread_options *options, chirp_job_thread **out,
                                    chirp_error *err)
{
    chirp_job_thread *t = *out = malloc(sizeof *t);
    if (!t)
        return chirp_fail_memory(err, "a thread");
    *t = (chirp_job_thread){.options = *options,
                            .cores = omp_get_max_threads(),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .changed = PTHREAD_COND_INITIALIZER};
    const chirp_status status = chirp_thread_start(&t->thread, work, t, err);
    if (status != CHIRP_OK) {
        free(t);
        *out = NULL;
    }
    return status;
}

void chirp_job_thread_free(chirp_job_thread *thread)
{
    if (!thread)
        return;
    pthread_mutex_lock(&thread->lock);
    thread->ending = true;
    pthread_cond_broadcast(&thread->changed);
    pthread_mutex_unlock(&thread->lock);
    pthread_join(thread->thread, NULL);
    for (; thread->first; drop_first(thread))
        thread->options.discard(thread->first->job);
    free(thread);
}

chirp_status chirp_job_thread_give(chirp_job_thread *thread, void *job, double load,
                                   chirp_error *err)
{
    queued *added = malloc(sizeof *added);
    if (!added) {
        thread->options.discard(job);
        return chirp_fail_memory(err, "a thread's work");
    }
    *added = (queued){.job = job, .load = load, .given_s = chirp_clock_s()};
    pthread_mutex_lock(&thread->lock);
    *(thread->first ? &thread->last->next : &thread->first) = added;
    thread->last = added;
    thread->load += load;
    pthread_cond_broadcast(&thread->changed);
    pthread_mutex_unlock(&thread->lock);
    return CHIRP_OK;
}

chirp_status chirp_job_thread_await(chirp_job_thread *thread, double load, chirp_error *err)
{
    pthread_mutex_lock(&thread->lock);
    while (thread->status == CHIRP_OK && thread->first && (load == 0 || thread->load > load))
        pthread_cond_wait(&thread->changed, &thread->lock);
    const chirp_status status = thread->status;
    if (status != CHIRP_OK)
        *err = thread->error;
    pthread_mutex_unlock(&thread->lock);
    return status;
}

chirp_status chirp_job_thread_check(chirp_job_thread *thread, chirp_error *err)
{
    return chirp_job_thread_await(thread, INFINITY, err);
}

double chirp_job_thread_age_s(chirp_job_thread *thread)
{
    pthread_mutex_lock(&thread->lock);
    const double age_s = thread->first ? chirp_clock_s() - thread->first->given_s : 0;
    pthread_mutex_unlock(&thread->lock);
    return age_s;
}
