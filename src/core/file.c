#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

chirp_status chirp_path_format(chirp_path *out, chirp_error *err, const char *fmt, ...)
{
    chirp_path next;
    va_list args;
    va_start(args, fmt);
    const int length = vsnprintf(next.text, sizeof next.text, fmt, args);
    va_end(args);
    if (length < 0 || (size_t)length >= sizeof next.text)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%.200s...: the path is longer than %zu bytes",
                          next.text, sizeof next.text - 1);
    memcpy(out->text, next.text, (size_t)length + 1);
    return CHIRP_OK;
}

chirp_status chirp_path_join(const char *folder, const char *name, chirp_path *out,
                             chirp_error *err)
{
    const size_t length = strlen(folder);
    const bool separated = length == 0 || folder[length - 1] == '/';
    return chirp_path_format(out, err, "%s%s%s", folder, separated ? "" : "/", name);
}

const char *chirp_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

chirp_status chirp_path_folder(const char *path, chirp_path *out, chirp_error *err)
{
    const int length = (int)(chirp_path_name(path) - path);
    if (length == 0)
        return chirp_path_format(out, err, ".");
    return chirp_path_format(out, err, "%.*s", length > 1 ? length - 1 : 1, path);
}

chirp_status chirp_path_absolute(const char *path, chirp_path *out, chirp_error *err)
{
    chirp_path here = {""};
    if (*path != '/' && !getcwd(here.text, sizeof here.text))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s needs the working folder: %s", path,
                          strerror(errno));
    return chirp_path_join(here.text, path, out, err);
}

bool chirp_path_is_pipe(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISFIFO(info.st_mode);
}

chirp_status chirp_path_refuse_pipe(const char *path, const char *trouble, chirp_error *err)
{
    if (path && chirp_path_is_pipe(path))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s is a pipe, which %s; save it as a file", path,
                          trouble);
    return CHIRP_OK;
}

bool chirp_file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static chirp_status make_folder(const char *path, chirp_error *err)
{
    if (mkdir(path, 0777) == 0)
        return CHIRP_OK;
    const int cause = errno;
    struct stat info;
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return CHIRP_OK;
    const bool disk_fault = cause == ENOSPC || cause == EDQUOT || cause == EIO;
    return chirp_fail(err, disk_fault ? CHIRP_ERR_IO : CHIRP_ERR_CONFIG,
                      "%s: cannot make the folder: %s", path, strerror(cause));
}

chirp_status chirp_make_folders(const char *path, chirp_error *err)
{
    chirp_path part;
    CHIRP_TRY(chirp_path_format(&part, err, "%s", path));
    for (char *slash = strchr(part.text, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (slash == part.text)
            continue;
        *slash = '\0';
        CHIRP_TRY(make_folder(part.text, err));
        *slash = '/';
    }
    return make_folder(path, err);
}

chirp_status chirp_file_temporary(const char *path, chirp_path *out, chirp_error *err)
{
    const char *name = chirp_path_name(path);
    return chirp_path_format(out, err, "%.*s.%.200s.%ld.tmp", (int)(name - path), path, name,
                             (long)getpid());
}

/* Gives 0, or the cause of the failure. */
static int flush_to_disk(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    const int cause = fsync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    return cause;
}

static chirp_status abandon(const char *temporary, const char *path, int cause, chirp_error *err)
{
    unlink(temporary);
    return chirp_fail(err, CHIRP_ERR_IO, "%s: cannot write: %s", path, strerror(cause));
}

chirp_status chirp_file_stage(const char *temporary, const char *path, const void *bytes,
                              size_t size, chirp_error *err)
{
    FILE *file = fopen(temporary, "wbe");
    if (!file)
        return abandon(temporary, path, errno, err);
    const bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written ? CHIRP_OK : abandon(temporary, path, errno, err);
}

chirp_status chirp_file_rename(const char *temporary, const char *path, chirp_error *err)
{
    return rename(temporary, path) == 0 ? CHIRP_OK : abandon(temporary, path, errno, err);
}

static chirp_status commit(const char *temporary, const char *path, chirp_error *err)
{
    const int cause = flush_to_disk(temporary);
    if (cause != 0)
        return abandon(temporary, path, cause, err);
    CHIRP_TRY(chirp_file_rename(temporary, path, err));
    chirp_path folder;
    CHIRP_TRY(chirp_path_folder(path, &folder, err));
    flush_to_disk(folder.text); /* makes the new name durable; not every file system can */
    return CHIRP_OK;
}

chirp_status chirp_file_write(const char *path, const void *bytes, size_t size, chirp_error *err)
{
    chirp_path temporary;
    CHIRP_TRY(chirp_file_temporary(path, &temporary, err));
    CHIRP_TRY(chirp_file_stage(temporary.text, path, bytes, size, err));
    return commit(temporary.text, path, err);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

void chirp_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
