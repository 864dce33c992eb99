/* A thread that does jobs in the order in which they are given. */
#ifndef CHIRP_CORE_JOB_THREAD_H
#define CHIRP_CORE_JOB_THREAD_H

#include "chirp/error.h"

#include <stdbool.h>

typedef struct {
    void *context;
    /* The first failure ends the work: later jobs are only discarded. */
    chirp_status (*run)(void *context, void *job, chirp_error *err);
    void (*discard)(void *job); /* frees a job, done or not */
    /* Unless NULL, it is called after each job, and several times a second while there is none. */
    chirp_status (*tick)(void *context, chirp_error *err);
    bool yields; /* it has a low priority, and at most an eighth of the cores for OpenMP */
} chirp_job_thread_options;

typedef struct chirp_job_thread chirp_job_thread;

/* The caller frees *out; on failure *out is NULL. */
chirp_status chirp_job_thread_start(const chirp_job_thread_options *options, chirp_job_thread **out,
                                    chirp_error *err);
/* Accepts NULL. Waits for the job in hand, and discards the others. */
void chirp_job_thread_free(chirp_job_thread *thread);

/* Takes over the job, even on failure. Its load is positive, in any unit. */
chirp_status chirp_job_thread_give(chirp_job_thread *thread, void *job, double load,
                                   chirp_error *err);

/* Waits until the jobs that are not done have at most this load. Gives the work's failure. */
chirp_status chirp_job_thread_await(chirp_job_thread *thread, double load, chirp_error *err);

/* The same, with no wait. */
chirp_status chirp_job_thread_check(chirp_job_thread *thread, chirp_error *err);

/* How long ago the oldest job that is not done was given; 0 if there is none. */
double chirp_job_thread_age_s(chirp_job_thread *thread);

#endif
