/* What is known of the files in one followed folder, and taking them into the source. Files that
 * the source has forgotten are not kept. */
#ifndef CHIRP_SOURCE_INTAKE_H
#define CHIRP_SOURCE_INTAKE_H

#include "source/internal.h"

#include <limits.h>

typedef struct chirp_known_file chirp_known_file;

/* Set the first four, and leave the rest zero. */
typedef struct {
    chirp_source *source;
    chirp_feed *feed;
    chirp_ifo ifo;
    chirp_path path;

    chirp_known_file *files; /* in order of name */
    size_t count, capacity;
    size_t taken;               /* how often a file has been added to the source */
    unsigned listing;           /* the number of the listing in progress */
    chirp_gps ready, forgotten; /* the feed's, as of chirp_intake_refresh */
    double retry_at_s, warn_at_s;
    char model[NAME_MAX + 1]; /* the name of the last file that held what its name said, or "" */
    int model_rate_hz;
} chirp_intake;

void chirp_intake_free(chirp_intake *intake);

/* Catches up with the feed, and tries again the files that did not open. */
chirp_status chirp_intake_refresh(chirp_intake *intake, double now_s, chirp_error *err);

/* A file that has just been written, or moved into the folder. */
chirp_status chirp_intake_written(chirp_intake *intake, const char *name, chirp_error *err);

/* Looks for the files that should come next, if they are named as the model is. */
chirp_status chirp_intake_guess(chirp_intake *intake, chirp_error *err);

/* Notes that the listing in progress has this name, and says whether it is a file to take in. */
bool chirp_intake_is_news(chirp_intake *intake, const char *name);

/* Takes in such files, whose names are sorted. */
chirp_status chirp_intake_listed(chirp_intake *intake, char *const *names, size_t count,
                                 chirp_error *err);

/* Ends a whole listing: the files that it lacked have been deleted. */
void chirp_intake_end_listing(chirp_intake *intake);

#endif
