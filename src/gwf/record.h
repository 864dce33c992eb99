/* The records of a GWF file (LIGO-T970130, version 8), and the way into FrameL.
 *
 * FrameL believes every length that it reads, and keeps its state in globals. So it never sees a
 * file: it is handed one record at a time, in memory, after the record's checksum has passed, and
 * under one process-wide lock. */
#ifndef CHIRP_GWF_RECORD_H
#define CHIRP_GWF_RECORD_H

#include "core/file.h"
#include "gwf/gwf.h"

#include <FrameL.h>
#include <sys/stat.h>

/* Also starts FrameL, and silences it. */
void chirp_framel_lock(void);
void chirp_framel_unlock(void);

typedef struct {
    chirp_path path;
    int descriptor;
    struct stat info;
} chirp_gwf_input;

#define chirp_gwf_fail(input, err, cause)                                                          \
    chirp_fail(err, CHIRP_ERR_INPUT, "%s: cannot read the frames: %s", (input)->path.text, cause)
#define chirp_gwf_damaged(input, err) chirp_gwf_fail(input, err, "the file is damaged")

chirp_status chirp_gwf_fetch(const chirp_gwf_input *input, uint64_t position, size_t size,
                             void *out, chirp_error *err);

/* A record's first bytes, as they are stored. */
typedef struct __attribute__((packed)) {
    uint64_t length;
    uint8_t has_checksum, type;
    uint32_t instance;
} chirp_gwf_head;

/* The head of a record that lies wholly in the file. */
chirp_status chirp_gwf_fetch_head(const chirp_gwf_input *input, uint64_t position,
                                  chirp_gwf_head *out, chirp_error *err);

/* A whole record whose checksum is right. The caller frees *out, even on failure. */
chirp_status chirp_gwf_fetch_record(const chirp_gwf_input *input, uint64_t position,
                                    const chirp_gwf_head *head, char **out, chirp_error *err);

#endif
