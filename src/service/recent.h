/* The latest candidates of an output folder, for /status. */
#ifndef CHIRP_SERVICE_RECENT_H
#define CHIRP_SERVICE_RECENT_H

#include "service/lines.h"
#include "service/policy.h"

/* Start from all zeros. One thread at a time may use it. */
typedef struct {
    chirp_line_file file;
    int64_t offset, first_new; /* the latter is the file's size when it was first read */
    json_t *lines;             /* newest first, with `utc`, `update` and `alert_level` added */
    size_t events, updates, early_warnings; /* among the new lines */
} chirp_recent;

/* Takes in new lines, and at first those that end the file. Gives whether there were any. */
bool chirp_recent_read(chirp_recent *recent, const char *folder, const chirp_alert_policy *policy);
void chirp_recent_free(chirp_recent *recent);

/* Its part of /status, which shares nothing that will change. The caller frees it. */
json_t *chirp_recent_status(const chirp_recent *recent);

#endif
