/* Copies of the tiny files that one detector's readers read last. Readers that work side by side
 * need the same strain where their spans meet, and opening a tiny file costs far more than copying
 * it. Followed files, which may be half written, are not kept. */
#ifndef CHIRP_SOURCE_SHELF_H
#define CHIRP_SOURCE_SHELF_H

#include "source/batch.h"

/* Counts readers in (1) and out (-1). The shelf has room for the most that there have been. */
void chirp_shelf_count_reader(const chirp_batch_origin *origin, int change);

/* Whether the frame is one to keep. If so, *info tells its file from any that replaces it. */
bool chirp_shelf_suits(const chirp_batch_origin *origin, const chirp_entry *frame,
                       struct stat *info);

/* Fills a closed batch with the whole frame, or gives false. */
bool chirp_shelf_take(const chirp_batch_origin *origin, const chirp_entry *frame,
                      const struct stat *info, chirp_batch *out);

/* Keeps a copy of the batch, if it holds the whole frame and there is the memory. */
void chirp_shelf_put(const chirp_batch_origin *origin, const chirp_entry *frame,
                     const struct stat *info, const chirp_batch *batch);

void chirp_shelf_free(chirp_shelf *shelf);

#endif
