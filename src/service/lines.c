#include "service/lines.h"

#include "core/hd.h"
#include "sink/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_LINE = 16384 }; /* twice that of the most detectors */

static chirp_status fail_read(const chirp_line_file *file, chirp_error *err)
{
    return chirp_fail(err, CHIRP_ERR_IO, "cannot read %s: %s", file->path.text, strerror(errno));
}

chirp_status chirp_line_file_refresh(chirp_line_file *file, const char *folder, chirp_error *err)
{
    if (!file->is_open) {
        CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_CANDIDATES, &file->path, err));
        file->descriptor = open(file->path.text, O_RDONLY | O_CLOEXEC);
        file->is_open = file->descriptor >= 0;
    }
    struct stat info;
    if (!file->is_open || fstat(file->descriptor, &info) != 0)
        return fail_read(file, err);
    /* The search may be between its write and its own flush. */
    if (info.st_size != file->size && fdatasync(file->descriptor) != 0)
        return fail_read(file, err);
    file->size = info.st_size;
    return CHIRP_OK;
}

void chirp_line_file_close(chirp_line_file *file)
{
    if (file->is_open)
        close(file->descriptor);
}

chirp_status chirp_line_file_read(const chirp_line_file *file, int64_t *offset, json_t **line,
                                  chirp_error *err)
{
    *line = NULL;
    if (*offset >= file->size)
        return CHIRP_OK;
    char text[LONGEST_LINE];
    const ssize_t size = pread(file->descriptor, text,
                               (size_t)CHIRP_MIN(LONGEST_LINE, file->size - *offset), *offset);
    if (size < 0)
        return fail_read(file, err);
    const char *end = memchr(text, '\n', (size_t)size);
    if (!end) {
        *offset += size == LONGEST_LINE ? size : 0;
        return CHIRP_OK;
    }
    *offset += end + 1 - text;
    json_t *value = json_loadb(text, (size_t)(end - text), 0, NULL);
    if (json_is_object(value))
        *line = value;
    else
        json_decref(value);
    return CHIRP_OK;
}

const char *chirp_line_event_id(const json_t *line)
{
    const char *id = json_string_value(json_object_get(line, "event_id"));
    return id ? id : "";
}

bool chirp_line_is_early_warning(const json_t *line)
{
    return json_is_true(json_object_get(line, "early_warning"));
}
