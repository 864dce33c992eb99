/* search.json, which says what search of files a folder holds and whether it is finished. */
#ifndef CHIRP_SINK_RECORD_H
#define CHIRP_SINK_RECORD_H

#include "chirp/error.h"

#include <jansson.h>
#include <stdbool.h>

/* It owns the JSON values. */
typedef struct {
    int shard_index, shard_count; /* zeros for a whole search */
    bool is_finished;
    bool placed_bank; /* bank.h5 was placed, not given */
    double wall_s;    /* over all the runs that have worked on it */
    json_t *engine, *devices;
    json_t *identity;
} chirp_record;

/* Each takes the output folder. After a read the caller frees *out, even on failure. */
chirp_status chirp_record_write(const chirp_record *record, const char *folder, chirp_error *err);
chirp_status chirp_record_read(const char *folder, chirp_record *out, chirp_error *err);
void chirp_record_free(chirp_record *record); /* accepts all zeros */

#endif
