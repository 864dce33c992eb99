/* The text of each file. Users' paths stand only in the job script, quoted for the shell: the
 * schedulers' files name nothing but their neighbours. */
#ifndef CHIRP_JOBS_FILES_H
#define CHIRP_JOBS_FILES_H

#include "jobs/jobs.h"

#include <stdio.h>

/* How every `submit` begins. */
#define CHIRP_JOBS_SUBMIT_HEAD                                                                     \
    "#!/bin/sh\n"                                                                                  \
    "# Starts the search. After a failure, run it again to go on from where it stopped.\n"         \
    "set -e\n"                                                                                     \
    "cd -- \"$(dirname -- \"$0\")\"\n"

typedef struct {
    const char *name;
    void (*print)(const chirp_jobs *jobs, FILE *to);
} chirp_jobs_file;

/* Each ends in {0}. */
extern const chirp_jobs_file chirp_htcondor_files[];
extern const chirp_jobs_file chirp_slurm_files[];

#endif
