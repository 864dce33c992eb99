/* One CPU thread as a device. */
#include "engine/backend.h"

#include "engine/cpu/direct.h"
#include "engine/cpu/fixed.h"
#include "engine/cpu/memory.h"
#include "engine/cpu/screen.h"
#include "engine/cpu/transform.h"
#include "engine/steps/steps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    void *memory;
    size_t bytes;
} scratch;

struct chirp_device {
    chirp_cpu_screen *screen;
    chirp_cpu_transform *transforms;
    scratch ratio;
    int out_of_memory;
};

static void *allocate(chirp_device *device, size_t bytes)
{
    (void)device;
    return chirp_cpu_allocate(bytes);
}

static void release(chirp_device *device, void *memory)
{
    (void)device;
    chirp_cpu_release(memory);
}

static void *grow(chirp_device *device, scratch *space, size_t bytes)
{
    if (bytes > space->bytes) {
        chirp_cpu_release(space->memory);
        space->memory = allocate(device, bytes);
        space->bytes = space->memory ? bytes : 0;
        device->out_of_memory |= !space->memory;
    }
    return space->memory;
}

static chirp_status open_device(int index, chirp_device **out, chirp_device_info *info,
                                chirp_error *err)
{
    (void)index;
    *out = calloc(1, sizeof **out);
    if (!*out)
        return chirp_fail_memory(err, "a CPU worker");
    snprintf(info->name, sizeof info->name, "cpu");
    info->free_bytes = chirp_cpu_machine_bytes();
    return CHIRP_OK;
}

static void close_device(chirp_device *device)
{
    chirp_cpu_release(device->screen);
    chirp_cpu_transforms_free(device->transforms);
    chirp_cpu_release(device->ratio.memory);
    free(device);
}

static void attach(chirp_device *device)
{
    (void)device;
}

static void copy(chirp_device *device, void *to, const void *from, size_t bytes)
{
    (void)device;
    memcpy(to, from, bytes);
}

static void fft(chirp_device *device, chirp_fft_kind kind, int n, int batch, void *in, void *out)
{
    const chirp_cpu_transform *transform = chirp_cpu_transform_for(&device->transforms, kind, n);
    device->out_of_memory |= !transform;
    const size_t bins = kind == CHIRP_FFT_REAL ? n / 2 : n;
    for (size_t i = 0; i < (size_t)batch && !device->out_of_memory; i++)
        chirp_cpu_transform_run(transform, (chirp_complex *)in + i * bins,
                                (chirp_complex *)out + i * (bins + (kind == CHIRP_FFT_REAL)));
}

/* The job is a local copy, so that the compiler knows that no store changes it. */
#define DEFINE_STEP(name, lanes)                                                                   \
    CHIRP_VECTORISED static void run_##name(const chirp_job *shared, int first, int end)           \
    {                                                                                              \
        const chirp_job job = *shared;                                                             \
        for (int item = first; item < end; item++)                                                 \
            chirp_step_##name(&job, item);                                                         \
    }
CHIRP_SHARED_STEPS(DEFINE_STEP)

typedef void step_function(const chirp_job *job, int first, int end);

/* These pass over a whole block for one template or none, and their items add to no list. */
static bool may_split(chirp_step step)
{
    return step == CHIRP_STEP_freqs || step == CHIRP_STEP_weigh ||
           step == CHIRP_STEP_window_moments || step == CHIRP_STEP_window;
}

/* Any idle threads of the caller's OpenMP team take parts. */
static void run_split(step_function *function, const chirp_job *job, int items)
{
    enum { PARTS = 32 };
#pragma omp taskloop grainsize(1) firstprivate(function) /* Clang 14 crashes unless it is named */
    for (int part = 0; part < PARTS; part++)
        function(job, part * items / PARTS, (part + 1) * items / PARTS);
}

static void run_own_step(chirp_step step, const chirp_job *job, int item)
{
    if (step == CHIRP_STEP_correlate)
        chirp_cpu_correlate(job, item);
    else if (step == CHIRP_STEP_maxima)
        chirp_cpu_maxima(job, item);
    else
        chirp_cpu_pack(job, item);
}

static void run(chirp_device *device, chirp_step step, const chirp_job *shared, int items)
{
#define STEP_FUNCTION(name, lanes) run_##name,
    static step_function *const steps[] = {CHIRP_SHARED_STEPS(STEP_FUNCTION)};
    chirp_job job = *shared;
    const size_t bins = (size_t)(job.fast.fine.length + job.fast.brief.length) / 2;
    float *spread = grow(device, &device->ratio, (2 * bins + 1) * sizeof *spread);
    if (step == CHIRP_STEP_screen && !device->screen) {
        device->screen = chirp_cpu_screen_create(job.fast.tables);
        device->out_of_memory |= !device->screen;
    }
    if (device->out_of_memory)
        return;
    int cached_slot = -1;
    job.fast.cache = (chirp_ratio_cache){&cached_slot, spread, spread + bins};
    if (may_split(step))
        run_split(steps[step], &job, items);
    else if (step < CHIRP_COUNT(steps))
        steps[step](&job, 0, items);
    else if (step == CHIRP_STEP_screen)
        chirp_cpu_screen_members(device->screen, &job, 2 * items);
    else
        for (int item = 0; item < items; item++)
            run_own_step(step, &job, item);
}

static chirp_status finish(chirp_device *device, chirp_error *err)
{
    return device->out_of_memory ? chirp_fail_memory(err, "a CPU worker") : CHIRP_OK;
}

const chirp_backend chirp_cpu_backend = {
    .shares_memory = 1,
    .rows = 1,
    .packed_bytes = sizeof(chirp_fixed_block),
    .fast_slots = 32,
    .open = open_device,
    .close = close_device,
    .attach = attach,
    .allocate = allocate,
    .release = release,
    .upload = copy,
    .download = copy,
    .fft = fft,
    .run = run,
    .finish = finish,
};
