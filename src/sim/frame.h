/* Strain files: HDF5 in the layout of the Gravitational Wave Open Science Center, or GWF with the
 * channels of LIGO's low-latency frames. */
#ifndef CHIRP_SIM_FRAME_H
#define CHIRP_SIM_FRAME_H

#include "core/file.h"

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

/* FOLDER/H-H1_KIND-START-DURATION.hdf5, or .gwf. */
chirp_status chirp_frame_path(const chirp_frame *frame, const char *folder, chirp_path *out,
                              chirp_error *err);

/* Writes that file, which appears whole or not at all. Refuses to replace one. */
chirp_status chirp_frame_write(const chirp_frame *frame, const char *folder, chirp_error *err);

/* The same in two steps, of which the second is instant. Until then the file has a hidden name.
 * Landing sets its time of writing, and on failure removes it. */
typedef struct {
    chirp_path hidden, path;
} chirp_staged_frame;

chirp_status chirp_frame_stage(const chirp_frame *frame, const char *folder,
                               chirp_staged_frame *out, chirp_error *err);
chirp_status chirp_frame_land(const chirp_staged_frame *staged, chirp_error *err);

#endif
