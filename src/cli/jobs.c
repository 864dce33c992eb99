#include "jobs/jobs.h"
#include "cli/stream.h"
#include "config/keys.h"
#include "core/file.h"
#include "core/text.h"
#include "source/names.h"

#include <strings.h>

#ifdef CHIRP_HAVE_CUDA
static const bool has_gpu_engines = true;
#else
static const bool has_gpu_engines = false;
#endif

static const cli_option options[] = {
    {"scheduler", "htcondor|slurm", "the cluster's scheduler"},
    {"shards", "N", "how many jobs share the search"},
    {"gpus", "N", "GPUs for each shard (1; 0 with --device cpu, or if built without CUDA)"},
    {"cores", "N", "CPU cores for each job (8)"},
    {"memory", "GIB", "memory for each job, in GiB (16)"},
    {"retries", "N", "times that a job which fails is run again (3)"},
    {"account", "NAME", "HTCondor's accounting group, or Slurm's account"},
    {"partition", "NAME", "Slurm's partition"},
    {"extra", "LINE", "a line for HTCondor's submit files, or an #SBATCH option (repeatable)"},
    CLI_INPUT_OPTIONS,
    {0},
};

static chirp_status read_scheduler(const cli_args *args, chirp_scheduler *out, chirp_error *err)
{
    const char *name = cli_value(args, "scheduler");
    if (name && strcasecmp(name, "slurm") == 0)
        *out = CHIRP_SCHEDULER_SLURM;
    else if (name && strcasecmp(name, "htcondor") == 0)
        *out = CHIRP_SCHEDULER_HTCONDOR;
    else
        return chirp_fail(err, CHIRP_ERR_CONFIG, "give --scheduler htcondor or --scheduler slurm");
    return CHIRP_OK;
}

static chirp_status read_count(const cli_args *args, const char *name, int min, int max, int *count,
                               chirp_error *err)
{
    int64_t value = *count;
    CHIRP_TRY(cli_integer(args, name, min, max, &value, err));
    *count = (int)value;
    return CHIRP_OK;
}

static chirp_status read_gpus(const cli_args *args, int *gpus, chirp_error *err)
{
    const bool on_cpu = strcasecmp(args->config.device, "cpu") == 0;
    if (!on_cpu && strcasecmp(args->config.device, "auto") != 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "the scheduler picks the GPUs: give --device auto and --gpus, not '%s'",
                          args->config.device);
    *gpus = has_gpu_engines && !on_cpu;
    CHIRP_TRY(read_count(args, "gpus", 0, CHIRP_MAX_DEVICES, gpus, err));
    if (*gpus > 0 && (on_cpu || !has_gpu_engines))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "--gpus %d would lie idle: %s", *gpus,
                          on_cpu ? "filter.device is cpu" : "this chirpd was built without CUDA");
    return CHIRP_OK;
}

static chirp_status read_requests(const cli_args *args, chirp_jobs *jobs, chirp_error *err)
{
    CHIRP_TRY(read_scheduler(args, &jobs->scheduler, err));
    if (!cli_value(args, "shards"))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "--shards is missing: give the number of jobs");
    CHIRP_TRY(read_count(args, "shards", 1, 10000, &jobs->shards, err));
    CHIRP_TRY(read_count(args, "cores", 1, 1024, &jobs->cores, err));
    CHIRP_TRY(read_count(args, "memory", 1, 16384, &jobs->memory_gib, err));
    CHIRP_TRY(read_count(args, "retries", 0, 100, &jobs->retries, err));
    return read_gpus(args, &jobs->gpus, err);
}

static chirp_status refuse_pipe(const char *path, chirp_error *err)
{
    return chirp_path_refuse_pipe(path, "the jobs could not read", err);
}

static chirp_status refuse_pipes(const cli_args *args, chirp_error *err)
{
    for (int i = 0; i < args->operand_count; i++)
        CHIRP_TRY(refuse_pipe(chirp_input_parse(args->operands[i]).path, err));
    for (const chirp_key *key = chirp_keys; key->name; key++) {
        if (key->type != CHIRP_KEY_PATH)
            continue;
        const void *field = (const char *)&args->config + key->offset;
        const chirp_detector_texts *texts = chirp_key_detector_texts(key, &args->config);
        if (!texts)
            CHIRP_TRY(refuse_pipe(*(const char *const *)field, err));
        for (int i = 0; texts && i < texts->count; i++)
            CHIRP_TRY(refuse_pipe(texts->items[i].text, err));
    }
    return CHIRP_OK;
}

/* A job sees its GPUs as 0, 1 and so on. Named, they must be there: with "auto", a job on a node
 * whose GPU has failed would crawl on the CPU, and not be retried. */
static chirp_status name_devices(chirp_config *config, int gpus, chirp_error *err)
{
    char list[4 * CHIRP_MAX_DEVICES] = "cpu";
    for (int i = 0, length = 0; i < gpus; i++)
        length += sprintf(list + length, i > 0 ? ",%d" : "%d", i);
    return chirp_config_set(config, "filter.device", list, err);
}

static chirp_status write_jobs(const cli_args *args, chirp_jobs jobs, chirp_error *err)
{
    chirp_text settings;
    CHIRP_TRY(chirp_text_begin(&settings, err));
    chirp_config_print(&args->config, settings.to);
    chirp_status status = chirp_text_end(&settings, err);
    jobs.settings = settings.bytes;
    if (status == CHIRP_OK)
        status = chirp_jobs_write(&jobs, args->output, err);
    chirp_text_free(&settings);
    return status;
}

static chirp_status run(cli_args *args, chirp_error *err)
{
    chirp_jobs jobs = {.retries = 3,
                       .cores = 8,
                       .memory_gib = 16,
                       .account = cli_value(args, "account"),
                       .partition = cli_value(args, "partition"),
                       .extras = args->repeats,
                       .extra_count = args->repeat_count,
                       .inputs = (const char *const *)args->operands,
                       .input_count = args->operand_count};
    CHIRP_TRY(read_requests(args, &jobs, err));
    CHIRP_TRY(refuse_pipes(args, err));
    CHIRP_TRY(cli_check_inputs(args, err));
    CHIRP_TRY(name_devices(&args->config, jobs.gpus, err));
    CHIRP_TRY(write_jobs(args, jobs, err));
    chirp_path submit;
    CHIRP_TRY(chirp_path_join(args->output, "submit", &submit, err));
    printf("To start the jobs, run %s\n", submit.text);
    return CHIRP_OK;
}

const cli_command cli_jobs = {
    .name = "jobs",
    .usage = "--scheduler NAME --shards N [options] -o DIR [IFO:]FILE|DIR...",
    .summary = "Write a search as jobs for an HTCondor or Slurm cluster",
    .details = "It takes the settings and inputs of 'search'. DIR/submit starts the shards, and\n"
               "then their merge into DIR/results. The nodes must see the same files as this\n"
               "machine, chirpd among them.\n\n"
               "  chirpd jobs --scheduler slurm --shards 50 --bank bank.h5 -o run strain/\n"
               "  run/submit",
    .output = "new folder for the jobs' files, logs and results",
    .operands = "strain files",
    .groups = CLI_SEARCH_GROUPS,
    .options = options,
    .repeatable = "extra",
    .simulates = true,
    .run = run,
};
