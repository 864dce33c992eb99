/* Values as people type them, in settings and on the command line. */
#ifndef CHIRP_CONFIG_VALUE_H
#define CHIRP_CONFIG_VALUE_H

#include "chirp/error.h"

#include <stdint.h>

/* A failure's message starts "must be", for the caller to put a name in front. */
chirp_status chirp_value_number(const char *text, double min, double max, double *out,
                                chirp_error *err);
/* Takes 2048.0 and 1e6 too, but not 2.7. */
chirp_status chirp_value_integer(const char *text, int64_t min, int64_t max, int64_t *out,
                                 chirp_error *err);

/* GPS seconds, or a date in UTC. No text gives 0. */
chirp_status chirp_value_time(const char *text, double *gps_s, chirp_error *err);

typedef struct {
    char text[32];
} chirp_number_text;

/* A short form that reads back as the same number. */
chirp_number_text chirp_value_format(double value);

/* Finds the likeliest meaning of a mistyped word. Set `word`, and offer each candidate. */
typedef struct {
    const char *word, *best;
    int distance;
} chirp_nearest;

void chirp_nearest_offer(chirp_nearest *nearest, const char *candidate);

#endif
