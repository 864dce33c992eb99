/* Paths, folders, and files that appear whole or not at all. */
#ifndef CHIRP_CORE_FILE_H
#define CHIRP_CORE_FILE_H

#include "chirp/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

typedef struct {
    char text[4096];
} chirp_path;

/* Formats a path, and refuses one that is too long. The arguments may include out->text. */
chirp_status chirp_path_format(chirp_path *out, chirp_error *err, const char *fmt, ...)
    __attribute__((format(printf, 3, 4)));
chirp_status chirp_path_join(const char *folder, const char *name, chirp_path *out,
                             chirp_error *err);
/* The last component of a path, and the folder that holds it ("." if it names none). */
const char *chirp_path_name(const char *path);
chirp_status chirp_path_folder(const char *path, chirp_path *out, chirp_error *err);

/* Starts a relative path from the working folder. Links are not followed. */
chirp_status chirp_path_absolute(const char *path, chirp_path *out, chirp_error *err);

bool chirp_path_is_pipe(const char *path);
/* Says "PATH is a pipe, which TROUBLE" of one that is. Accepts NULL. */
chirp_status chirp_path_refuse_pipe(const char *path, const char *trouble, chirp_error *err);

/* Whether they are one file, which has not changed between the two looks. */
bool chirp_file_is_same(const struct stat *a, const struct stat *b);

/* mkdir -p. A path that cannot be a folder is the user's mistake: CHIRP_ERR_CONFIG. */
chirp_status chirp_make_folders(const char *path, chirp_error *err);

/* A name for this process's own use: beside `path`, starting with a dot and ending in ".tmp". */
chirp_status chirp_file_temporary(const char *path, chirp_path *out, chirp_error *err);

/* Replaces `path` with these bytes, by way of a temporary file that is flushed to the disk. */
chirp_status chirp_file_write(const char *path, const void *bytes, size_t size, chirp_error *err);

/* The same in two steps, with no flush. Either removes the temporary file if it fails. */
chirp_status chirp_file_stage(const char *temporary, const char *path, const void *bytes,
                              size_t size, chirp_error *err);
chirp_status chirp_file_rename(const char *temporary, const char *path, chirp_error *err);

/* Removes a temporary folder and all that is in it, as far as it can. Links are not followed. */
void chirp_remove_tree(const char *path);

#endif
