/* The folders that a merge joins. */
#ifndef CHIRP_SEARCH_FILES_SHARDS_H
#define CHIRP_SEARCH_FILES_SHARDS_H

#include "sink/record.h"

typedef struct {
    const char **folders; /* in the order of their numbers */
    int count;
    chirp_record record; /* the first's, with the wall time and the devices of them all */
} chirp_shards;

/* Refuses, by name, a shard that is missing, repeated, unfinished or of another search. The names
 * must outlive *out, which the caller frees even on failure. */
chirp_status chirp_shards_open(const char *const *folders, size_t count, chirp_shards *out,
                               chirp_error *err);
void chirp_shards_free(chirp_shards *shards); /* accepts all zeros */

/* Gives an output folder their files of triggers and noise. */
chirp_status chirp_shards_share_files(const chirp_shards *shards, const char *folder,
                                      chirp_error *err);

#endif
