/* GWF frame files, through FrameL. Any thread may call these, though only one at a time on a
 * handle. They print nothing, and messages name the file. */
#ifndef CHIRP_GWF_GWF_H
#define CHIRP_GWF_GWF_H

#include "chirp/error.h"
#include "chirp/segments.h"

#include <stdbool.h>
#include <stddef.h>

#define CHIRP_GWF_SIGNATURE "IGWD"

enum { CHIRP_GWF_MAX_SAMPLES = 1 << 28 }; /* of one channel in one frame */

typedef struct chirp_gwf chirp_gwf;

/* Fails, naming `what`, in a build without FrameL. */
chirp_status chirp_gwf_require(const char *what, chirp_error *err);

/* Whether the file can be read and has GWF's signature. */
bool chirp_gwf_recognise(const char *path);

/* A missing, truncated or foreign file is CHIRP_ERR_INPUT. On failure *out is NULL. */
chirp_status chirp_gwf_open(const char *path, chirp_gwf **out, chirp_error *err);
void chirp_gwf_close(chirp_gwf *file); /* accepts NULL */

/* A file is one or more frames, in order of time. Each holds some of the file's channels. */
typedef struct {
    chirp_segment *frames;
    size_t frame_count;
    char **channels;
    size_t channel_count;
} chirp_gwf_contents;

const chirp_gwf_contents *chirp_gwf_list(const chirp_gwf *file);

/* One channel's samples in one frame. */
typedef struct {
    chirp_gps start;
    double step_s;
    size_t count; /* 0 if the frame lacks the channel */
} chirp_gwf_timing;

/* Takes the same time however many samples there are. */
chirp_status chirp_gwf_describe(chirp_gwf *file, size_t channel, size_t frame,
                                chirp_gwf_timing *out, chirp_error *err);

/* Samples first <= i < first + count of those. They can only be unpacked all at once, so a handle
 * keeps the last frame that it read of each channel, and shares it with the file's other handles.
 */
chirp_status chirp_gwf_read(chirp_gwf *file, size_t channel, size_t frame, size_t first,
                            size_t count, double *out, chirp_error *err);

/* A channel to write: one of `doubles` and `bits` is set. */
typedef struct {
    const char *name;
    int rate_hz;
    const double *doubles;
    const uint32_t *bits;
} chirp_gwf_series;

typedef struct {
    int64_t start_s, duration_s;
    int64_t frame_s; /* the length of each frame; the last may be shorter */
    bool compressed;
    const chirp_gwf_series *series;
    size_t series_count;
} chirp_gwf_draft;

/* The bytes of a file. The caller frees *bytes, even on failure. */
chirp_status chirp_gwf_encode(const chirp_gwf_draft *draft, void **bytes, size_t *size,
                              chirp_error *err);

#endif
