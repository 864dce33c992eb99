/* Reads candidates.jsonl while the search appends to it. A line is known by its offset. */
#ifndef CHIRP_SERVICE_LINES_H
#define CHIRP_SERVICE_LINES_H

#include "core/file.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Start from all zeros. */
typedef struct {
    chirp_path path;
    bool is_open;
    int descriptor;
    int64_t size; /* as far as it is known to be on the disk */
} chirp_line_file;

/* Opens the folder's file if need be, and takes in what has been added. */
chirp_status chirp_line_file_refresh(chirp_line_file *file, const char *folder, chirp_error *err);
void chirp_line_file_close(chirp_line_file *file);

/* Reads from *offset to the end of a line, and moves *offset there; it stays if no whole line is
 * there yet. *line, which the caller frees, is NULL unless that was a JSON object. */
chirp_status chirp_line_file_read(const chirp_line_file *file, int64_t *offset, json_t **line,
                                  chirp_error *err);

/* "" if the line has none. */
const char *chirp_line_event_id(const json_t *line);
bool chirp_line_is_early_warning(const json_t *line);

#endif
