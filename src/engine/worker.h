/* One device with its memory. After a failure every call does nothing, so that a sequence of
 * calls needs one check of `status`, at its end or before it reads what came back. */
#ifndef CHIRP_ENGINE_WORKER_H
#define CHIRP_ENGINE_WORKER_H

#include "engine/backend.h"
#include "engine/profile.h"

typedef enum {
    CHIRP_BUFFER_WAVES,
    CHIRP_BUFFER_NODES,
    CHIRP_BUFFER_FREQS,
    CHIRP_BUFFER_DENSITY,
    CHIRP_BUFFER_CUMULATIVE,
    CHIRP_BUFFER_INTERVALS,
    CHIRP_BUFFER_MISSING,
    CHIRP_BUFFER_STRAIN,
    CHIRP_BUFFER_DATA, /* up to here, sizes do not depend on the batch */
    CHIRP_BUFFER_COUNTS,
    CHIRP_BUFFER_SHAPES,
    CHIRP_BUFFER_EXACT_PEAKS,
    CHIRP_BUFFER_TRIGGERS,

    CHIRP_BUFFER_IDS,
    CHIRP_BUFFER_Z,
    CHIRP_BUFFER_CELLS,
    CHIRP_BUFFER_MOMENTS,

    CHIRP_BUFFER_T3,
    CHIRP_BUFFER_T3_SPECTRA,
    CHIRP_BUFFER_T3_FLATTEN,
    CHIRP_BUFFER_T3_WEIGHTS,

    CHIRP_BUFFER_MEMBER_IDS,
    CHIRP_BUFFER_MEMBERS,
    CHIRP_BUFFER_REFERENCE_IDS,
    CHIRP_BUFFER_SCREEN_TABLES,
    CHIRP_BUFFER_FINE_POSITIONS,
    CHIRP_BUFFER_TREBLE_PEAKS,
    CHIRP_BUFFER_UNREST,
    CHIRP_BUFFER_REFERENCE_CYCLES,
    CHIRP_BUFFER_REFERENCE_FIRSTS,
    CHIRP_BUFFER_SERIES,
    CHIRP_BUFFER_SCREEN_SPECTRA,
    CHIRP_BUFFER_FINE_SPECTRA,
    CHIRP_BUFFER_BRIEF_SPECTRA,
    CHIRP_BUFFER_PACKED,
    CHIRP_BUFFER_LOUDNESS,
    CHIRP_BUFFER_RATIOS,
    CHIRP_BUFFER_LIMITS,

    CHIRP_BUFFER_HITS,
    CHIRP_BUFFER_REFINED,
    CHIRP_BUFFER_PEAKS,
    CHIRP_BUFFER_REJECTED,
    CHIRP_BUFFER_COUNT
} chirp_buffer;

/* Host memory that a GPU copies to and from quickly. */
typedef enum { CHIRP_PINNED_STRAIN, CHIRP_PINNED_TRIGGERS, CHIRP_PINNED_COUNT } chirp_pinned;

typedef struct {
    void *memory;
    size_t bytes;
} chirp_space;

typedef struct {
    const chirp_backend *backend;
    chirp_device *device;
    chirp_device_info info;
    size_t budget, used; /* bytes */
    chirp_space buffers[CHIRP_BUFFER_COUNT], pinned[CHIRP_PINNED_COUNT];

    chirp_job job;
    size_t held_triggers; /* in pinned memory; see chirp_deliver_triggers */
    int series_length;    /* of the series in job.exact_peaks; 0 once another block is loaded */

    chirp_status status;
    chirp_error error;

    chirp_profile_options profiling;
    chirp_profile profile;
    double stage_start_s;
} chirp_worker;

/* The worker may use `share` of the device's free memory, and at most bytes_max unless that is 0.
 * Close it even if this fails. */
chirp_status chirp_worker_open(chirp_worker *worker, const chirp_backend *backend, int index,
                               double share, size_t bytes_max, chirp_error *err);
void chirp_worker_close(chirp_worker *worker);

/* At least `bytes` of device memory. Growing a buffer loses its contents. */
void *chirp_worker_buffer(chirp_worker *worker, chirp_buffer which, size_t bytes);
/* The same in pinned memory. NULL, with no failure, on the CPU or if there is no room. */
void *chirp_worker_pinned(chirp_worker *worker, chirp_pinned which, size_t bytes);
/* A buffer that holds a copy of `host`. */
void *chirp_worker_upload(chirp_worker *worker, chirp_buffer which, const void *host, size_t bytes);
/* The same for a table that stays as it is while the device uses it; the CPU makes no copy. */
const void *chirp_worker_mirror(chirp_worker *worker, chirp_buffer which, const void *host,
                                size_t bytes);
/* Waits for the queue. */
void chirp_worker_download(chirp_worker *worker, void *host, const void *device, size_t bytes);

/* How many things of `bytes` each to take at once: `ideal`, or fewer if they would need more than
 * `share` of the memory that the bank and the block leave, but at least one. */
int chirp_worker_fit(const chirp_worker *worker, size_t ideal, size_t bytes, double share);

void chirp_worker_fft(chirp_worker *worker, chirp_fft_kind kind, int n, int batch, void *in,
                      void *out);
void chirp_worker_run(chirp_worker *worker, chirp_step step, int items);

void chirp_worker_wait(chirp_worker *worker);

/* Books the time since the last stage ended. */
void chirp_worker_end_stage(chirp_worker *worker, chirp_stage stage);

#endif
