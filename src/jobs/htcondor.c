/* A DAG with a node for each shard, all of them parents of the merge. */
#include "jobs/files.h"

static void print_description(const chirp_jobs *jobs, const char *argument, int gpus, FILE *to)
{
    fprintf(to,
            "universe = vanilla\n"
            "executable = job\n"
            "arguments = %s\n"
            "should_transfer_files = NO\n"
            "log = logs/htcondor.log\n"
            "request_cpus = %d\n"
            "request_memory = %dGB\n"
            "request_disk = 1GB\n",
            argument, jobs->cores, jobs->memory_gib);
    if (gpus > 0)
        fprintf(to, "request_gpus = %d\n", gpus);
    if (jobs->account)
        fprintf(to, "accounting_group = %s\n", jobs->account);
    for (int i = 0; i < jobs->extra_count; i++)
        fprintf(to, "%s\n", jobs->extras[i]);
    fputs("queue\n", to);
}

static void print_shard(const chirp_jobs *jobs, FILE *to)
{
    print_description(jobs, "$(shard)", jobs->gpus, to);
}

static void print_merge(const chirp_jobs *jobs, FILE *to)
{
    print_description(jobs, "merge", 0, to);
}

static void print_dag(const chirp_jobs *jobs, FILE *to)
{
    fputs("JOB merge merge.sub\n", to);
    for (int i = 0; i < jobs->shards; i++)
        fprintf(to,
                "\nJOB shard%d shard.sub\nVARS shard%d shard=\"%d\"\nPARENT shard%d CHILD merge\n",
                i, i, i, i);
    fprintf(to, "\nRETRY ALL_NODES %d\n", jobs->retries);
}

static void print_submit(const chirp_jobs *jobs, FILE *to)
{
    (void)jobs;
    fputs(CHIRP_JOBS_SUBMIT_HEAD "condor_submit_dag -update_submit \"$@\" search.dag\n", to);
}

const chirp_jobs_file chirp_htcondor_files[] = {
    {"shard.sub", print_shard},
    {"merge.sub", print_merge},
    {"search.dag", print_dag},
    {"submit", print_submit},
    {0},
};
