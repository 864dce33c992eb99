/* Strain files in the layout of the Gravitational Wave Open Science Center. */
#ifndef CHIRP_SIM_FRAME_H
#define CHIRP_SIM_FRAME_H

#include "chirp/error.h"

#include <stdbool.h>
#include <stdint.h>

enum { CHIRP_FRAME_MAX_S = 16384 };

typedef struct {
    const char *detector;
    const char *kind; /* for the file's name, such as "SIM" */
    int64_t start_s, duration_s;
    int sample_rate_hz;
    double *samples; /* NaN where there is no valid strain */
    /* For each second, GWOSC's bits for the hardware injections that are there; or NULL. */
    unsigned *injected;
    bool as_gwf, compressed;
} chirp_frame;

/* Writes FOLDER/H-H1_KIND-START-DURATION.hdf5, which appears whole or not at all. Refuses to
 * replace a file. */
chirp_status chirp_frame_write(const chirp_frame *frame, const char *folder, chirp_error *err);

#endif
