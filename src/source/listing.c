#include "source/listing.h"

#include "core/array.h"
#include "core/file.h"
#include "core/hd.h"
#include "gwf/gwf.h"
#include "source/container.h"
#include "source/listfile.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static chirp_status append(chirp_listed_file **items, size_t *count, size_t *capacity,
                           chirp_listed_file item, chirp_error *err)
{
    CHIRP_TRY(chirp_reserve((void *)items, capacity, *count + 1, sizeof item, err));
    if (!(item.path = strdup(item.path)))
        return chirp_fail_memory(err, "a file's name");
    (*items)[(*count)++] = item;
    return CHIRP_OK;
}

static uint32_t hash(uint32_t sum, const char *text, size_t length)
{
    return (uint32_t)crc32_z(sum, (const Bytef *)text, length);
}

static chirp_status add_file(chirp_listing *listing, const chirp_list_line *line, int folder,
                             chirp_error *err)
{
    const char *path = line->input.path;
    const chirp_name name = chirp_name_parse(path);
    chirp_listed_file file = {(char *)path, line->input.ifo,
                              line->span.end > 0 ? line->span : name.span, 0, folder};
    file.kind = hash(0, file.ifo.text, strlen(file.ifo.text));
    file.kind = hash(file.kind, line->type, strlen(line->type));
    file.kind = hash(file.kind, path,
                     (size_t)(name.stem_length ? name.stem_length : chirp_path_name(path) - path));
    return append(&listing->files, &listing->count, &listing->capacity, file, err);
}

/* GWOSC offers each file in both formats, so a build without FrameL needs only the one. */
static bool is_unreadable_copy(const char *path)
{
    static const char *const extensions[] = {"hdf5", "h5", "hdf"};
    chirp_error ignored;
    if (chirp_name_format(path) != CHIRP_FILE_GWF || chirp_gwf_require(path, &ignored) == CHIRP_OK)
        return false;
    const int stem = (int)(strrchr(path, '.') - path);
    for (size_t i = 0; i < CHIRP_COUNT(extensions); i++) {
        chirp_path twin;
        if (chirp_path_format(&twin, &ignored, "%.*s.%s", stem, path, extensions[i]) == CHIRP_OK &&
            access(twin.text, F_OK) == 0)
            return true;
    }
    return false;
}

static chirp_status add_entry(chirp_listing *listing, chirp_ifo ifo, const FTSENT *entry,
                              chirp_error *err)
{
    if (entry->fts_info == FTS_DNR)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", entry->fts_path,
                          strerror(entry->fts_errno));
    const bool is_file =
        entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE || entry->fts_info == FTS_NS;
    if (!is_file || !chirp_name_is_candidate(entry->fts_name) ||
        is_unreadable_copy(entry->fts_path))
        return CHIRP_OK;
    return add_file(listing, &(chirp_list_line){.input = {ifo, entry->fts_path}, .type = ""},
                    (int)listing->folder_count - 1, err);
}

static chirp_status add_folder(chirp_listing *listing, chirp_input input, chirp_error *err)
{
    char *roots[] = {(char *)input.path, NULL};
    CHIRP_TRY(append(&listing->folders, &listing->folder_count, &listing->folder_capacity,
                     (chirp_listed_file){.path = roots[0], .ifo = input.ifo}, err));
    FTS *tree = fts_open(roots, FTS_LOGICAL, NULL);
    if (!tree)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", input.path, strerror(errno));
    chirp_status status = CHIRP_OK;
    for (FTSENT *entry; status == CHIRP_OK && (entry = fts_read(tree));) {
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        else
            status = add_entry(listing, input.ifo, entry, err);
    }
    fts_close(tree);
    return status;
}

/* A file with a strain file's extension is not looked at yet: it may be far from the range. */
static chirp_status add_line(void *listing, const chirp_list_line *line, chirp_error *err)
{
    const char *path = line->input.path;
    struct stat info = {0};
    if (chirp_name_format(path) == CHIRP_FILE_OTHER && stat(path, &info) != 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", path, strerror(errno));
    return S_ISDIR(info.st_mode) ? add_folder(listing, line->input, err)
                                 : add_file(listing, line, -1, err);
}

chirp_status chirp_listing_add(chirp_listing *listing, const char *text, chirp_error *err)
{
    const chirp_input input = chirp_input_parse(text);
    struct stat info;
    if (stat(input.path, &info) != 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", input.path, strerror(errno));
    if (S_ISDIR(info.st_mode))
        return add_folder(listing, input, err);
    if (chirp_container_format(input.path) == CHIRP_FILE_OTHER)
        return chirp_list_file_read(input, add_line, listing, err);
    return add_file(listing, &(chirp_list_line){.input = input, .type = ""}, -1, err);
}

void chirp_listing_free(chirp_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->files[i].path);
    for (size_t i = 0; i < listing->folder_count; i++)
        free(listing->folders[i].path);
    free(listing->files);
    free(listing->folders);
}
