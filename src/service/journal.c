#include "service/journal.h"

#include "core/hd.h"
#include "sink/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_LINE = 16384 }; /* twice that of the most detectors */

static chirp_status fail_read(const chirp_journal *journal, chirp_error *err)
{
    return chirp_fail(err, CHIRP_ERR_IO, "cannot read %s: %s", journal->path.text, strerror(errno));
}

chirp_status chirp_journal_refresh(chirp_journal *journal, const char *folder, chirp_error *err)
{
    if (!journal->is_open) {
        CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_CANDIDATES, &journal->path, err));
        journal->descriptor = open(journal->path.text, O_RDONLY | O_CLOEXEC);
        journal->is_open = journal->descriptor >= 0;
    }
    struct stat info;
    if (!journal->is_open || fstat(journal->descriptor, &info) != 0)
        return fail_read(journal, err);
    /* The search may be between its write and its own flush. */
    if (info.st_size != journal->size && fdatasync(journal->descriptor) != 0)
        return fail_read(journal, err);
    journal->size = info.st_size;
    return CHIRP_OK;
}

void chirp_journal_close(chirp_journal *journal)
{
    if (journal->is_open)
        close(journal->descriptor);
}

chirp_status chirp_journal_read(const chirp_journal *journal, int64_t *offset, json_t **line,
                                chirp_error *err)
{
    *line = NULL;
    if (*offset >= journal->size)
        return CHIRP_OK;
    char text[LONGEST_LINE];
    const ssize_t size = pread(journal->descriptor, text,
                               (size_t)CHIRP_MIN(LONGEST_LINE, journal->size - *offset), *offset);
    if (size < 0)
        return fail_read(journal, err);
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
