#include "sink/handover.h"

#include "core/hd.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef chirp_status visitor(const char *path, const void *context, chirp_error *err);

static chirp_status fail_file(const char *path, chirp_error *err)
{
    return chirp_fail(err, CHIRP_ERR_IO, "%s: %s", path, strerror(errno));
}

/* A subfolder that is not there has no entries. */
static chirp_status visit(const char *folder, const char *subfolder, const char *pattern,
                          visitor *each, const void *context, chirp_error *err)
{
    chirp_path within, path;
    CHIRP_TRY(chirp_path_join(folder, subfolder, &within, err));
    DIR *entries = opendir(within.text);
    if (!entries)
        return errno == ENOENT ? CHIRP_OK : fail_file(within.text, err);
    chirp_status status = CHIRP_OK;
    for (const struct dirent *entry; status == CHIRP_OK && (entry = readdir(entries));) {
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) != 0)
            continue;
        status = chirp_path_join(within.text, entry->d_name, &path, err);
        if (status == CHIRP_OK)
            status = each(path.text, context, err);
    }
    closedir(entries);
    return status;
}

static chirp_status remove_file(const char *path, const void *context, chirp_error *err)
{
    (void)context;
    return unlink(path) == 0 ? CHIRP_OK : fail_file(path, err);
}

/* The name ends in -START-DURATION.h5. */
static chirp_status remove_late(const char *path, const void *from_s, chirp_error *err)
{
    const char *start = strrchr(path, '-');
    while (start[-1] != '-')
        start--;
    return strtoll(start, NULL, 10) < *(const int64_t *)from_s ? CHIRP_OK
                                                               : remove_file(path, NULL, err);
}

chirp_status chirp_handover_clear(const char *folder, int64_t from_s, chirp_error *err)
{
    const char *triggers = chirp_output_name(CHIRP_OUTPUT_TRIGGERS);
    const char *followup = chirp_output_name(CHIRP_OUTPUT_FOLLOWUP);
    const struct {
        const char *subfolder, *pattern;
    } rewritten[] = {{"", chirp_output_name(CHIRP_OUTPUT_CANDIDATES)},
                     {followup, "[0-9]*.h5"},
                     {chirp_output_name(CHIRP_OUTPUT_COINC), "[0-9]*.xml"}};
    for (size_t i = 0; i < CHIRP_COUNT(rewritten); i++)
        CHIRP_TRY(
            visit(folder, rewritten[i].subfolder, rewritten[i].pattern, remove_file, NULL, err));
    return visit(folder, triggers, "*-TRIGGERS*-*-*.h5", remove_late, &from_s, err);
}

static chirp_status copy_file(const char *from, const char *to, chirp_error *err)
{
    const int descriptor = open(from, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_file(from, err);
    struct stat info;
    void *bytes = fstat(descriptor, &info) == 0
                      ? mmap(NULL, info.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    const chirp_status status =
        bytes == MAP_FAILED ? fail_file(from, err) : chirp_file_write(to, bytes, info.st_size, err);
    if (bytes != MAP_FAILED)
        munmap(bytes, info.st_size);
    close(descriptor);
    return status;
}

static chirp_status share_file(const char *path, const void *folder, chirp_error *err)
{
    chirp_path to;
    CHIRP_TRY(chirp_path_join(folder, chirp_path_name(path), &to, err));
    return linkat(AT_FDCWD, path, AT_FDCWD, to.text, AT_SYMLINK_FOLLOW) == 0
               ? CHIRP_OK
               : copy_file(path, to.text, err);
}

chirp_status chirp_handover_share(const char *from, chirp_output output, const char *to,
                                  chirp_error *err)
{
    chirp_path folder;
    CHIRP_TRY(chirp_output_path(to, output, &folder, err));
    CHIRP_TRY(chirp_make_folders(folder.text, err));
    return visit(from, chirp_output_name(output), "*.h5", share_file, folder.text, err);
}
