/* The chunks of time in a search of files, and which of them are one run's to do. */
#ifndef CHIRP_SEARCH_FILES_PORTION_H
#define CHIRP_SEARCH_FILES_PORTION_H

#include "chirp/condition.h"
#include "chirp/search.h"

typedef struct {
    chirp_segment range; /* that was asked for */
    chirp_segments data; /* the time in it for which any detector has files */

    /* Those that hold some of the data, cut to the range. A stride of more than 2048 s makes them
     * that long. */
    chirp_segment *chunks;
    size_t count, capacity;
    size_t first, end; /* the run's own */
    chirp_segment own; /* their time, up to where the next shard's starts */
    size_t next;       /* the first of those that is not stored */
} chirp_portion;

/* Refuses a range that holds no strain. The caller frees *out, even on failure. */
chirp_status chirp_portion_make(const chirp_search_options *options, int64_t stride_s,
                                chirp_portion *out, chirp_error *err);
void chirp_portion_free(chirp_portion *portion); /* accepts all zeros */

/* A shard's chunks follow each other, from this one to the first of the next shard. */
size_t chirp_portion_shard_start(const chirp_portion *portion, chirp_shard shard);

/* Replaces `out` with the data to filter: that of the chunks to do, after a lead-in. A chunk's
 * first triggers depend on those just before it, so the lead-in is filtered though not kept. */
chirp_status chirp_portion_to_filter(const chirp_portion *portion, double cluster_window_s,
                                     chirp_segments *out, chirp_error *err);

/* Leaves a block with only the time in the range. Its samples stay as they are, so its triggers are
 * those of a search with no range. */
chirp_status chirp_portion_trim(const chirp_portion *portion, chirp_conditioned *block,
                                chirp_error *err);

#endif
