/* What the engines need of a device. The CPU (engine/cpu) and a GPU (kernels/) each provide it. */
#ifndef CHIRP_ENGINE_BACKEND_H
#define CHIRP_ENGINE_BACKEND_H

#include "engine/job.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The steps of engine/steps: X(NAME, lanes of its team on a GPU) runs chirp_step_NAME. */
/* clang-format off */
#define CHIRP_SHARED_STEPS(X)     \
    X(freqs, 256)                 \
    X(weigh, 256)                 \
    X(shape, 32)                  \
    X(t3_generate, 256)           \
    X(t3_power, 128)              \
    X(cluster, 512)               \
    X(series, 256)                \
    X(window_moments, 32)         \
    X(window, 128)                \
    X(exact_chisq, 512)           \
    X(reference, 256)             \
    X(reference_cycles, 256)      \
    X(cut_screen, 512)            \
    X(outer_loudness, 512)        \
    X(cut_fine, 512)              \
    X(cut_brief, 256)             \
    X(treble, 256)                \
    X(treble_peaks, 64)           \
    X(unrest, 1024)               \
    X(ratio, 32)                  \
    X(limits, 32)                 \
    X(select, 32)                 \
    X(list_chosen, 32)            \
    X(refine, 32)                 \
    X(cluster_refined, 32)        \
    X(fine_chisq, 32)             \
    X(glare_chisq, 32)
/* clang-format on */

typedef enum {
#define CHIRP_STEP_NAME(name, lanes) CHIRP_STEP_##name,
    CHIRP_SHARED_STEPS(CHIRP_STEP_NAME)
#undef CHIRP_STEP_NAME

    /* Each kind of device has its own code for these. */
    CHIRP_STEP_correlate, /* for each slot: z becomes `rows` spectra, which invert to its rows */
    CHIRP_STEP_maxima,    /* for each slot: fills `cells` from z */
    CHIRP_STEP_pack,      /* for each screen block of each group: fills `packed` */
    CHIRP_STEP_screen     /* for each pair of slots: lists the hits, block by block */
} chirp_step;

typedef enum {
    CHIRP_FFT_REAL,    /* n floats to n / 2 + 1 bins, in another array */
    CHIRP_FFT_FORWARD, /* in place */
    CHIRP_FFT_INVERSE  /* in place */
} chirp_fft_kind;

/* Of a device's memory, for all its workers. The rest is for FFT plans and other programs. */
#define CHIRP_MEMORY_SHARE 0.85

typedef struct chirp_device chirp_device;

typedef struct {
    char name[300];
    size_t free_bytes;
    double peak_bytes_a_second; /* of its memory, by the data sheet; 0 if unknown */
} chirp_device_info;

/* Calls are queued in order, and one thread at a time makes them. Only `finish` reports a failure;
 * until then the calls after one do nothing. */
typedef struct {
    int shares_memory; /* with the host, so that it can read the host's tables where they are */
    int rows;          /* see chirp_job */
    int packed_bytes;  /* for each screen block */

    /* Batches that keep the device busy: samples over all direct templates or references, and
     * members. At least one template or two members are always taken. */
    size_t direct_samples, reference_samples;
    int fast_slots;

    chirp_status (*open)(int index, chirp_device **out, chirp_device_info *info, chirp_error *err);
    void (*close)(chirp_device *device);
    void (*attach)(chirp_device *device); /* to the calling thread */

    void *(*allocate)(chirp_device *device, size_t bytes); /* NULL when there is no room */
    void (*release)(chirp_device *device, void *memory);
    /* Host memory, which uploads quickly but must then stay as it is until `finish`. It is NULL
     * where there is no room, and so is the function where memory is shared. */
    void *(*allocate_pinned)(chirp_device *device, size_t bytes);
    void (*release_pinned)(chirp_device *device, void *memory);
    void (*upload)(chirp_device *device, void *to, const void *from, size_t bytes);
    void (*download)(chirp_device *device, void *to, const void *from, size_t bytes);

    void (*fft)(chirp_device *device, chirp_fft_kind kind, int n, int batch, void *in, void *out);
    void (*run)(chirp_device *device, chirp_step step, const chirp_job *job, int items);
    chirp_status (*finish)(chirp_device *device, chirp_error *err); /* waits for the queue */
} chirp_backend;

extern const chirp_backend chirp_cpu_backend;

#ifdef __cplusplus
}
#endif
#endif
