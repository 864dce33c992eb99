/* Which of a file's series are a detector's strain, and which hold the bits that judge it. */
#ifndef CHIRP_SOURCE_LAYOUT_H
#define CHIRP_SOURCE_LAYOUT_H

#include "chirp/source.h"
#include "source/container.h"

/* One detector's strain in one file. */
typedef struct {
    chirp_ifo ifo;
    int rate_hz;
    chirp_segment span;
    int strain, state, injections; /* members of the file; the last two may be -1 */
    uint32_t mask;                 /* the state bits that must be set */
    uint32_t data_bit;             /* the state bit that says that there is strain at all, or 0 */
    int injection_shift;           /* from the CBC injection's bit to bit 0 */
} chirp_channel;

typedef struct {
    chirp_channel items[CHIRP_MAX_DETECTORS];
    int count;
} chirp_channels;

/* Finds the strain of the `wanted` detector, or of all if that is "". If there is none, it
 * succeeds and says so in `err`. */
chirp_status chirp_layout_probe(chirp_container *file, const chirp_source_options *options,
                                chirp_ifo wanted, chirp_channels *out, chirp_error *err);

/* Opens the file for that alone. */
chirp_status chirp_layout_probe_path(chirp_input input, const chirp_source_options *options,
                                     chirp_channels *out, chirp_error *err);

#endif
