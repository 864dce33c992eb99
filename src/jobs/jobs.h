/* A folder of files that run a search's shards on a cluster, and then merge them. */
#ifndef CHIRP_JOBS_JOBS_H
#define CHIRP_JOBS_JOBS_H

#include "chirp/error.h"

typedef enum { CHIRP_SCHEDULER_HTCONDOR, CHIRP_SCHEDULER_SLURM } chirp_scheduler;

typedef struct {
    chirp_scheduler scheduler;
    int shards, retries;
    int gpus, cores, memory_gib; /* for each job; the merge gets no GPU */
    const char *account;         /* or NULL */
    const char *partition;       /* or NULL; only Slurm has them */
    const char *const *extras;   /* lines in the scheduler's own language */
    int extra_count;

    const char *settings;      /* the text of a settings file */
    const char *const *inputs; /* the search's operands, which may be relative to this process */
    int input_count;
} chirp_jobs;

/* Writes them in a folder that is new or empty; its program `submit` starts them. The jobs run this
 * process's own program. */
chirp_status chirp_jobs_write(const chirp_jobs *jobs, const char *folder, chirp_error *err);

#endif
