#include "sink/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const names[CHIRP_OUTPUTS] = {
    [CHIRP_OUTPUT_CANDIDATES] = "candidates.jsonl",
    [CHIRP_OUTPUT_TRIGGERS] = "triggers",
    [CHIRP_OUTPUT_FOLLOWUP] = "followup",
    [CHIRP_OUTPUT_COINC] = "coinc",
    [CHIRP_OUTPUT_NOISE] = "noise",
    [CHIRP_OUTPUT_BANK] = "bank.h5",
    [CHIRP_OUTPUT_SUMMARY] = "summary.json",
    [CHIRP_OUTPUT_SETTINGS] = "config.cfg",
    [CHIRP_OUTPUT_INJECTED] = "injected.txt",
    [CHIRP_OUTPUT_REPORT] = "report.html",
    [CHIRP_OUTPUT_CHUNKS] = "chunks",
    [CHIRP_OUTPUT_HISTORY] = "history",
    [CHIRP_OUTPUT_JOURNAL] = "journal.bin",
    [CHIRP_OUTPUT_RECORD] = "search.json",
    [CHIRP_OUTPUT_CHECKPOINT] = "checkpoint.h5",
};

const char *chirp_output_name(chirp_output output)
{
    return names[output];
}

chirp_status chirp_output_path(const char *folder, chirp_output output, chirp_path *out,
                               chirp_error *err)
{
    return chirp_path_join(folder, names[output], out, err);
}

bool chirp_output_exists(const char *folder, chirp_output output)
{
    chirp_path path;
    chirp_error too_long;
    return chirp_output_path(folder, output, &path, &too_long) == CHIRP_OK &&
           access(path.text, F_OK) == 0;
}

struct chirp_folder {
    chirp_path path, outputs[CHIRP_OUTPUTS];
    int descriptor; /* holds the lock */
    bool is_new;
};

bool chirp_folder_has(const chirp_folder *folder, chirp_output output)
{
    struct stat info;
    return lstat(folder->outputs[output].text, &info) == 0;
}

static chirp_status hold(chirp_folder *folder, const char *path, chirp_output marker,
                         chirp_error *err)
{
    CHIRP_TRY(chirp_path_format(&folder->path, err, "%s", path));
    for (int i = 0; i < CHIRP_OUTPUTS; i++)
        CHIRP_TRY(chirp_output_path(path, i, &folder->outputs[i], err));
    folder->is_new = access(path, F_OK) != 0;
    CHIRP_TRY(chirp_make_folders(path, err));
    folder->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0 || access(path, W_OK | X_OK) != 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s: cannot write here: %s", path,
                          strerror(errno));
    if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s: another run is writing to this folder", path);
    if (chirp_folder_has(folder, marker))
        return CHIRP_OK;
    for (int i = 0; i < CHIRP_OUTPUTS; i++)
        if (chirp_folder_has(folder, i))
            return chirp_fail(err, CHIRP_ERR_CONFIG,
                              "%s already exists, and results are never overwritten: give -o "
                              "another folder",
                              folder->outputs[i].text);
    return CHIRP_OK;
}

chirp_status chirp_folder_open(const char *path, chirp_output marker, chirp_folder **out,
                               chirp_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return chirp_fail_memory(err, "the output folder");
    (*out)->descriptor = -1;
    const chirp_status status = hold(*out, path, marker, err);
    if (status != CHIRP_OK) {
        (*out)->is_new = false; /* another run may be the one that made it */
        chirp_folder_close(*out);
        *out = NULL;
    }
    return status;
}

const char *chirp_folder_path(const chirp_folder *folder, chirp_output output)
{
    return folder->outputs[output].text;
}

static void sweep(const char *path)
{
    DIR *listing = opendir(path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(".*.[0-9]*.tmp", entry->d_name, 0) == 0)
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

void chirp_folder_sweep(const chirp_folder *folder)
{
    sweep(folder->path.text);
    for (int i = 0; i < CHIRP_OUTPUTS; i++)
        sweep(folder->outputs[i].text);
}

void chirp_folder_discard(chirp_folder *folder)
{
    for (int i = 0; i < CHIRP_OUTPUTS; i++)
        remove(folder->outputs[i].text);
}

void chirp_folder_close(chirp_folder *folder)
{
    if (!folder)
        return;
    if (folder->is_new)
        rmdir(folder->path.text);
    if (folder->descriptor >= 0)
        close(folder->descriptor);
    free(folder);
}
