/* The daemon's journal: the span records since its trigger files were last completed. */
#ifndef CHIRP_SINK_JOURNAL_H
#define CHIRP_SINK_JOURNAL_H

#include "sink/span_record.h"

#include <sys/types.h>

typedef struct {
    const char *path; /* NULL unless it is open */
    int descriptor;
    off_t place; /* of the next span record */
} chirp_journal;

/* Opens or creates the file, and refuses it if another daemon has it open. `path` must outlive
 * *out, which the caller closes even on failure. */
chirp_status chirp_journal_open(const char *path, chirp_journal *out, chirp_error *err);
void chirp_journal_close(chirp_journal *journal); /* accepts all zeros */

/* Reads the next span record into one that is all zeros but for its detector count. Its span stays
 * empty at the end, which is also where a write was cut short. The caller frees it, even on
 * failure. */
chirp_status chirp_journal_read(chirp_journal *journal, size_t template_count,
                                chirp_span_record *record, chirp_error *err);

/* Each returns once its work is on the disk. Clear the journal before the first append. */
chirp_status chirp_journal_clear(chirp_journal *journal, chirp_error *err);
chirp_status chirp_journal_append(chirp_journal *journal, const chirp_span_record *record,
                                  chirp_error *err);

#endif
