/* candidates.jsonl. */
#ifndef CHIRP_SINK_CANDIDATES_H
#define CHIRP_SINK_CANDIDATES_H

#include "chirp/candidate.h"

typedef struct chirp_candidate_file chirp_candidate_file; /* one thread at a time may use it */

/* Refuses a file that exists. `path` must outlive it. On failure *out is NULL. */
chirp_status chirp_candidate_file_create(const char *path, chirp_candidate_file **out,
                                         chirp_error *err);

/* What the daemon needs to know of a line that it has written. */
typedef struct {
    chirp_gps time;
    double stat, cutoff_hz, latency_s;
    chirp_far far;
    bool is_followed_up;
    uint32_t template_id;
    int trigger_count;
    char event_id[sizeof((chirp_candidate){0}).event_id];
} chirp_line;

typedef chirp_status chirp_line_reader(void *context, const chirp_line *line, chirp_error *err);

/* Opens the file to append to it, or creates it. Cuts off a last line that was not written whole,
 * and gives `recall`, in order, the lines after the last whose time is before `from`. The caller
 * closes *out, even on failure. */
chirp_status chirp_candidate_file_resume(const char *path, chirp_gps from,
                                         chirp_line_reader *recall, void *context,
                                         chirp_candidate_file **out, chirp_error *err);
void chirp_candidate_file_close(chirp_candidate_file *file); /* accepts NULL */

/* Appends a whole line, or nothing. */
chirp_status chirp_candidate_file_append(chirp_candidate_file *file,
                                         const chirp_candidate *candidate, chirp_error *err);

/* Returns once the lines so far are on the disk. */
chirp_status chirp_candidate_file_sync(chirp_candidate_file *file, chirp_error *err);

#endif
