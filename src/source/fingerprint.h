/* Ways to know the strain of a list of files again. */
#ifndef CHIRP_SOURCE_FINGERPRINT_H
#define CHIRP_SOURCE_FINGERPRINT_H

#include "chirp/source.h"

/* A digest of the files that reach into the span: which they are, and when each last changed. It
 * takes no reading, but a copy has another. */
uint64_t chirp_source_stamp(const chirp_source *source, int detector, chirp_segment span);

/* Adds to *digest the samples of the whole GPS seconds in the span, in single precision, however
 * they are stored. It reads only those that no reader has lately given out. A simulation adds
 * nothing: its settings say what it holds, and its last bits depend on the machine. */
chirp_status chirp_source_digest(chirp_source *source, int detector, bool zeros_are_gaps,
                                 chirp_segment span, uint64_t *digest, chirp_error *err);

/* The part of a second that a reader has given out so far. Start from all zeros. */
typedef struct {
    chirp_gps end;
    uint64_t sum;
} chirp_partial_second;

/* For readers: remembers the digests of the seconds that a valid stretch completes. */
void chirp_source_note_strain(chirp_source *source, int detector, const chirp_strain *strain,
                              chirp_partial_second *partial);

#endif
