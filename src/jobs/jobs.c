/* The folder, and the job script that both schedulers run. */
#include "core/file.h"
#include "core/text.h"
#include "jobs/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static chirp_status check_name(const char *what, const char *name, chirp_error *err)
{
    for (const char *c = name; c && *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("._-,@", *c))
            return chirp_fail(err, CHIRP_ERR_CONFIG,
                              "the %s may hold only letters, digits and ._-,@", what);
    return CHIRP_OK;
}

static chirp_status check_extra(chirp_scheduler scheduler, const char *line, chirp_error *err)
{
    const bool is_slurm = scheduler == CHIRP_SCHEDULER_SLURM;
    if (strpbrk(line, "\n\r"))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "an extra line may not hold a line break");
    if (is_slurm ? *line != '-' : *line == '-' || !strchr(line, '='))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "the extra line '%s' is not like %s", line,
                          is_slurm ? "Slurm's '--time=12:00:00'" : "HTCondor's 'priority = 5'");
    return CHIRP_OK;
}

static chirp_status check_requests(const chirp_jobs *jobs, chirp_error *err)
{
    if (jobs->partition && jobs->scheduler != CHIRP_SCHEDULER_SLURM)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "HTCondor has no partitions");
    CHIRP_TRY(check_name("account", jobs->account, err));
    CHIRP_TRY(check_name("partition", jobs->partition, err));
    for (int i = 0; i < jobs->extra_count; i++)
        CHIRP_TRY(check_extra(jobs->scheduler, jobs->extras[i], err));
    return CHIRP_OK;
}

static chirp_status make_empty_folder(const char *folder, chirp_error *err)
{
    CHIRP_TRY(chirp_make_folders(folder, err));
    DIR *entries = opendir(folder);
    if (!entries)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s: %s", folder, strerror(errno));
    int count = 0;
    while (count <= 2 && readdir(entries))
        count++;
    closedir(entries);
    if (count > 2) /* more than . and .. */
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s is not empty; name another folder", folder);
    return CHIRP_OK;
}

static chirp_status resolve(const char *path, chirp_path *out, chirp_error *err)
{
    if (!realpath(path, out->text))
        return chirp_fail(err, CHIRP_ERR_IO, "%s: %s", path, strerror(errno));
    return CHIRP_OK;
}

/* A scheduler puts the folder's full path before its log's name, and then expands these in it. */
static chirp_status check_path(chirp_scheduler scheduler, const char *folder, chirp_error *err)
{
    const bool is_slurm = scheduler == CHIRP_SCHEDULER_SLURM;
    chirp_path path;
    CHIRP_TRY(resolve(folder, &path, err));
    if (!strpbrk(path.text, is_slurm ? "%\\\n" : "$\n"))
        return CHIRP_OK;
    return chirp_fail(err, CHIRP_ERR_CONFIG,
                      "the full path of the jobs' folder holds %s or a line break, which %s would "
                      "misread; name another folder",
                      is_slurm ? "%, \\" : "$", is_slurm ? "Slurm" : "HTCondor");
}

static void print_quoted(const char *text, FILE *to)
{
    fputc('\'', to);
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", to);
        else
            fputc(*text, to);
    }
    fputc('\'', to);
}

static chirp_status print_place(const char *variable, const char *path, FILE *to, chirp_error *err)
{
    chirp_path absolute;
    CHIRP_TRY(resolve(path, &absolute, err));
    fprintf(to, "%s=", variable);
    print_quoted(absolute.text, to);
    fputc('\n', to);
    return CHIRP_OK;
}

static chirp_status print_job(const chirp_jobs *jobs, const char *folder, FILE *to,
                              chirp_error *err)
{
    fputs("#!/bin/sh\n"
          "# 'job I' searches shard I, and 'job merge' joins them. Run again, each resumes.\n"
          "set -eu\n",
          to);
    CHIRP_TRY(print_place("chirpd", "/proc/self/exe", to, err));
    CHIRP_TRY(print_place("folder", folder, to, err));
    CHIRP_TRY(print_place("origin", ".", to, err));
    fprintf(to,
            "export OMP_NUM_THREADS=%d\n\n"
            "exec >>\"$folder/logs/$1.log\" 2>&1\n"
            "echo \"Started on $(uname -n) at $(date -u +%%FT%%TZ)\"\n"
            "cd \"$origin\" # the inputs, and the lines of lists, may be relative to it\n"
            "if [ \"$1\" = merge ]; then\n"
            "    exec \"$chirpd\" merge -o \"$folder/results\" \"$folder\"/shards/[0-9]*\n"
            "fi\n"
            "exec \"$chirpd\" search -c \"$folder/search.cfg\" --shard \"$1/%d\" "
            "-o \"$folder/shards/$1\" --",
            jobs->cores, jobs->shards);
    for (int i = 0; i < jobs->input_count; i++) {
        fputs(" \\\n    ", to);
        print_quoted(jobs->inputs[i], to);
    }
    fputc('\n', to);
    return CHIRP_OK;
}

/* A script may be run by whoever may read it. */
static chirp_status save(const char *folder, const char *name, const char *text, chirp_error *err)
{
    chirp_path path;
    CHIRP_TRY(chirp_path_join(folder, name, &path, err));
    CHIRP_TRY(chirp_file_write(path.text, text, strlen(text), err));
    struct stat info;
    if (strncmp(text, "#!", 2) == 0 &&
        (stat(path.text, &info) != 0 ||
         chmod(path.text, info.st_mode | (info.st_mode & 0444) >> 2) != 0))
        return chirp_fail(err, CHIRP_ERR_IO, "%s: %s", path.text, strerror(errno));
    return CHIRP_OK;
}

/* A file with no function of its own is the job script. */
static chirp_status write_file(const chirp_jobs *jobs, const char *folder,
                               const chirp_jobs_file *file, chirp_error *err)
{
    chirp_text text;
    CHIRP_TRY(chirp_text_begin(&text, err));
    chirp_status status = CHIRP_OK;
    if (file->print)
        file->print(jobs, text.to);
    else
        status = print_job(jobs, folder, text.to, err);
    if (status == CHIRP_OK)
        status = chirp_text_end(&text, err);
    if (status == CHIRP_OK)
        status = save(folder, file->name, text.bytes, err);
    chirp_text_free(&text);
    return status;
}

chirp_status chirp_jobs_write(const chirp_jobs *jobs, const char *folder, chirp_error *err)
{
    CHIRP_TRY(check_requests(jobs, err));
    CHIRP_TRY(make_empty_folder(folder, err));
    CHIRP_TRY(check_path(jobs->scheduler, folder, err));
    chirp_path logs;
    CHIRP_TRY(chirp_path_join(folder, "logs", &logs, err));
    CHIRP_TRY(chirp_make_folders(logs.text, err));
    CHIRP_TRY(save(folder, "search.cfg", jobs->settings, err));
    CHIRP_TRY(write_file(jobs, folder, &(chirp_jobs_file){.name = "job"}, err));
    const bool is_slurm = jobs->scheduler == CHIRP_SCHEDULER_SLURM;
    for (const chirp_jobs_file *file = is_slurm ? chirp_slurm_files : chirp_htcondor_files;
         file->name; file++)
        CHIRP_TRY(write_file(jobs, folder, file, err));
    return CHIRP_OK;
}
