/* A job array with a task for each shard, and a merge that depends on it. */
#include "jobs/files.h"

static void print_requests(const chirp_jobs *jobs, FILE *to)
{
    fprintf(to,
            "#SBATCH --nodes=1\n"
            "#SBATCH --cpus-per-task=%d\n"
            "#SBATCH --mem=%dG\n"
            "#SBATCH --requeue\n"
            "#SBATCH --output=logs/slurm.log\n"
            "#SBATCH --open-mode=append\n",
            jobs->cores, jobs->memory_gib);
    if (jobs->account)
        fprintf(to, "#SBATCH --account=%s\n", jobs->account);
    if (jobs->partition)
        fprintf(to, "#SBATCH --partition=%s\n", jobs->partition);
    for (int i = 0; i < jobs->extra_count; i++)
        fprintf(to, "#SBATCH %s\n", jobs->extras[i]);
}

/* Slurm has no retries, so a job that fails puts itself back in the queue. */
static void print_body(const chirp_jobs *jobs, const char *argument, const char *id, FILE *to)
{
    fprintf(to,
            "\ntrap 'exit 1' TERM # evicted or cancelled: let chirpd stop, and do not retry\n"
            "./job %s && exit\n"
            "if [ \"${SLURM_RESTART_COUNT:-0}\" -lt %d ]; then\n"
            "    scontrol requeue \"%s\"\n"
            "fi\n"
            "exit 1\n",
            argument, jobs->retries, id);
}

static void print_shards(const chirp_jobs *jobs, FILE *to)
{
    fprintf(to, "#!/bin/sh\n#SBATCH --job-name=chirpd-shard\n#SBATCH --array=0-%d\n",
            jobs->shards - 1);
    if (jobs->gpus > 0)
        fprintf(to, "#SBATCH --gres=gpu:%d\n", jobs->gpus);
    print_requests(jobs, to);
    /* The last task's SLURM_JOB_ID would name the whole array. */
    print_body(jobs, "\"$SLURM_ARRAY_TASK_ID\"", "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID", to);
}

static void print_merge(const chirp_jobs *jobs, FILE *to)
{
    fputs("#!/bin/sh\n#SBATCH --job-name=chirpd-merge\n#SBATCH --kill-on-invalid-dep=yes\n", to);
    print_requests(jobs, to);
    print_body(jobs, "merge", "$SLURM_JOB_ID", to);
}

static void print_submit(const chirp_jobs *jobs, FILE *to)
{
    (void)jobs;
    fputs(CHIRP_JOBS_SUBMIT_HEAD
          "shards=$(sbatch --parsable \"$@\" shards.sbatch)\n"
          "echo \"The shards are job $shards\"\n"
          "merge=$(sbatch --parsable --dependency=\"afterok:${shards%;*}\" \"$@\" merge.sbatch)\n"
          "echo \"The merge is job $merge\"\n",
          to);
}

const chirp_jobs_file chirp_slurm_files[] = {
    {"shards.sbatch", print_shards},
    {"merge.sbatch", print_merge},
    {"submit", print_submit},
    {0},
};
