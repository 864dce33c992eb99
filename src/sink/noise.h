/* The files of noise/: each detector's spectrum and range, in one file for each chunk of time. A
 * file is named for its first second and is only ever replaced whole, so those of runs that were
 * resumed, restarted or merged simply lie side by side. */
#ifndef CHIRP_SINK_NOISE_H
#define CHIRP_SINK_NOISE_H

#include "chirp/condition.h"
#include "coinc/singles.h"

enum {
    CHIRP_NOISE_STEP_S = 64, /* the least time that has a range of its own */
    CHIRP_NOISE_STEPS = CHIRP_CHUNK_S / CHIRP_NOISE_STEP_S,
    CHIRP_NOISE_BINS_PER_OCTAVE = 96,
    CHIRP_NOISE_BINS = 13 * CHIRP_NOISE_BINS_PER_OCTAVE /* from 1 Hz to 8192 Hz */
};

/* The middle of a bin. */
double chirp_noise_bin_hz(double bin);

/* One detector's part of a file. */
typedef struct {
    size_t count;
    double start_s[CHIRP_NOISE_STEPS], end_s[CHIRP_NOISE_STEPS], range_mpc[CHIRP_NOISE_STEPS];
    double asd[CHIRP_NOISE_BINS]; /* the root mean square over the steps; 0 where unknown */
} chirp_noise_record;

/* Fill in the first five members, and leave the rest zero. */
typedef struct {
    const char *folder;
    const char *const *detectors;
    int detector_count;
    double f_low_hz;
    int period_s; /* the file is written whenever a span reaches a multiple of this */

    chirp_noise_record records[CHIRP_MAX_DETECTORS];
    int64_t start_s; /* of the file in hand */
    bool unsaved;
} chirp_noise_log;

/* Takes each span in turn, with a block for each detector. */
chirp_status chirp_noise_log_add(chirp_noise_log *log, chirp_segment span,
                                 const chirp_conditioned *blocks, chirp_error *err);
chirp_status chirp_noise_log_flush(chirp_noise_log *log, chirp_error *err);

/* A record for each detector, with a count of 0 for one that the file lacks. */
chirp_status chirp_noise_read(const char *path, const char *const *detectors, int detector_count,
                              chirp_noise_record *out, chirp_error *err);

#endif
