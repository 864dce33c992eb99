/* A few seconds of one file's strain, with the reason why each sample is not valid, if it is not.
 */
#ifndef CHIRP_SOURCE_BATCH_H
#define CHIRP_SOURCE_BATCH_H

#include "source/internal.h"

/* Start from all zeros. */
typedef struct {
    chirp_container *file; /* open from the first read until its end has been read */
    chirp_channel channel;
    chirp_segment held; /* on the GPS grid of channel.rate_hz */
    bool is_hole;       /* the file has no strain there, and the rest is unset */
    double *samples, *bits;
    unsigned char *reasons; /* chirp_skip_reason */
    size_t samples_room, bits_room, reasons_room;
} chirp_batch;

typedef struct {
    chirp_source *source;
    int detector;
    bool zeros_are_gaps;
    chirp_noise *noise; /* in place of files, for a simulation */
} chirp_batch_origin;

/* Holds strain of the frame from the first sample at or after `time`. Notes the hardware
 * injections in the source. A batch that has read another frame must have been closed. */
chirp_status chirp_batch_fill(chirp_batch *batch, const chirp_batch_origin *origin,
                              const chirp_entry *frame, chirp_gps time, chirp_error *err);

/* What is held, into a closed batch. Without the memory it gives false, and that holds nothing. */
bool chirp_batch_copy(const chirp_batch *from, chirp_batch *to);

/* Lets go of the file and of what is held. */
void chirp_batch_close(chirp_batch *batch);
void chirp_batch_free(chirp_batch *batch);

#endif
