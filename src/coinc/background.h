/* A background: how many noise events reach each rank, in how much time. Its size is fixed, and
 * backgrounds pool by adding their counts and their times. */
#ifndef CHIRP_COINC_BACKGROUND_H
#define CHIRP_COINC_BACKGROUND_H

#include "h5/h5.h"

#include <stdbool.h>
#include <stdint.h>

enum { CHIRP_BACKGROUND_BLOCK = 512, CHIRP_BACKGROUND_BLOCKS = 512 };

/* Start from all zeros. It is 2 MiB, of which only the blocks in use are touched. */
typedef struct {
    double live_s;
    int64_t counts[CHIRP_BACKGROUND_BLOCKS * CHIRP_BACKGROUND_BLOCK];
    int64_t sums[CHIRP_BACKGROUND_BLOCKS];
    bool used[CHIRP_BACKGROUND_BLOCKS];
} chirp_background;

void chirp_background_add(chirp_background *background, float stat);

/* Adds an event that counts only against candidates of rank `least` or more. */
void chirp_background_add_above(chirp_background *background, float stat, float least);

void chirp_background_pool(chirp_background *into, const chirp_background *more);
void chirp_background_clear(chirp_background *background);

/* The events that count against a candidate, which include those that all but tie with it. */
int64_t chirp_background_louder(const chirp_background *background, float stat);

/* Makes a group that holds a background, and pools such a group into one. */
chirp_status chirp_background_save(const chirp_background *background, chirp_h5 *file,
                                   const char *group, chirp_error *err);
chirp_status chirp_background_load(chirp_background *into, chirp_h5 *file, const char *group,
                                   chirp_error *err);

#endif
