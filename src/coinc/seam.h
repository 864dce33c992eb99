/* Joins one detector's blocks into one stream, in which each peak appears once. */
#ifndef CHIRP_COINC_SEAM_H
#define CHIRP_COINC_SEAM_H

#include "coinc/singles.h"

typedef struct chirp_seam chirp_seam; /* one thread at a time may use it */

/* The caller frees *out; on failure *out is NULL. */
chirp_status chirp_seam_create(size_t template_count, double cluster_window_s, bool online,
                               chirp_seam **out, chirp_error *err);
void chirp_seam_free(chirp_seam *seam); /* accepts NULL */

/* Takes each block in turn. Orders its triggers by template and time, and drops those outside
 * analysed time and those that an earlier block has reported. */
chirp_status chirp_seam_join(chirp_seam *seam, chirp_singles *singles, chirp_error *err);

#endif
