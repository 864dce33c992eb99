/* One GPU as a device: its stream, its memory and its cuFFT plans. */
#include "kernels/gpu.h"

#include "kernels/launch.cuh"

#include <cufft.h>
#include <stdio.h>
#include <stdlib.h>

namespace
{

/* Batches are split into powers of two, so that a few plans serve every batch. */
struct fft_plan {
    cufftType type;
    int n, batch;
    cufftHandle handle;
    size_t work_bytes;
    fft_plan *next;
};

} // namespace

struct chirp_device {
    int index;
    cudaStream_t stream;
    fft_plan *plans;
    void *work; /* shared by the plans, which never run at once */
    size_t work_bytes;
    chirp_status status;
    chirp_error error;
};

namespace
{

/* Each gives whether all is still well. Only the first failure is kept. */
bool check(chirp_device *device, cudaError_t result, const char *what)
{
    if (result != cudaSuccess && device->status == CHIRP_OK)
        device->status = chirp_fail(
            &device->error, result == cudaErrorMemoryAllocation ? CHIRP_ERR_MEMORY : CHIRP_ERR_GPU,
            "gpu %d: %s: %s", device->index, what, cudaGetErrorString(result));
    return device->status == CHIRP_OK;
}

bool check(chirp_device *device, cufftResult result, const char *what)
{
    if (result == CUFFT_ALLOC_FAILED)
        return check(device, cudaErrorMemoryAllocation, what);
    if (result != CUFFT_SUCCESS && check(device, cudaGetLastError(), what))
        device->status = chirp_fail(&device->error, CHIRP_ERR_GPU, "gpu %d: %s: cuFFT error %d",
                                    device->index, what, (int)result);
    return device->status == CHIRP_OK;
}

chirp_status finish(chirp_device *device, chirp_error *err)
{
    if (device->status != CHIRP_OK ||
        !check(device, cudaStreamSynchronize(device->stream), "running"))
        *err = device->error;
    return device->status;
}

void attach(chirp_device *device)
{
    check(device, cudaSetDevice(device->index), "starting");
}

chirp_status open_device(int index, chirp_device **out, chirp_device_info *info, chirp_error *err)
{
    chirp_device *device = *out = (chirp_device *)calloc(1, sizeof *device);
    if (!device)
        return chirp_fail_memory(err, "a GPU worker");
    device->index = index;
    attach(device);
    cudaDeviceProp properties;
    size_t total_bytes;
    if (check(device, cudaGetDeviceProperties(&properties, index), "starting") &&
        check(device, cudaMemGetInfo(&info->free_bytes, &total_bytes), "starting") &&
        check(device, cudaStreamCreateWithFlags(&device->stream, cudaStreamNonBlocking),
              "starting"))
        snprintf(info->name, sizeof info->name, "gpu %d: %s", index, properties.name);
    int clock_khz = 0;
    check(device, cudaDeviceGetAttribute(&clock_khz, cudaDevAttrMemoryClockRate, index),
          "starting");
    /* Data moves on both edges of the clock. */
    info->peak_bytes_a_second =
        device->status ? 0 : 2e3 * clock_khz * properties.memoryBusWidth / 8;
    return finish(device, err);
}

void close_device(chirp_device *device)
{
    while (fft_plan *plan = device->plans) {
        device->plans = plan->next;
        cufftDestroy(plan->handle);
        free(plan);
    }
    cudaFree(device->work);
    if (device->stream)
        cudaStreamDestroy(device->stream);
    free(device);
}

void *allocate(chirp_device *device, size_t bytes)
{
    void *memory;
    const cudaError_t result = cudaMalloc(&memory, bytes);
    if (result == cudaErrorMemoryAllocation)
        cudaGetLastError(); /* the caller reports it, with what it needed */
    else
        check(device, result, "allocating");
    return result == cudaSuccess ? memory : NULL;
}

void release(chirp_device *device, void *memory)
{
    check(device, cudaFree(memory), "running");
}

void *allocate_pinned(chirp_device *device, size_t bytes)
{
    void *memory;
    attach(device);
    if (cudaHostAlloc(&memory, bytes, cudaHostAllocPortable) == cudaSuccess)
        return memory;
    cudaGetLastError();
    return NULL;
}

void release_pinned(chirp_device *device, void *memory)
{
    attach(device);
    check(device, cudaFreeHost(memory), "running");
}

/* The driver stages pageable memory through pinned buffers of its own, so `from` is free to change
 * on return, unless it is pinned already. */
void copy(chirp_device *device, void *to, const void *from, size_t bytes)
{
    if (device->status == CHIRP_OK)
        check(device, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, device->stream),
              "copying");
}

fft_plan *make_plan(chirp_device *device, cufftType type, int n, int batch)
{
    const char *const what = "planning an FFT";
    cufftHandle handle;
    if (!check(device, cufftCreate(&handle), what))
        return NULL;
    fft_plan *plan = (fft_plan *)malloc(sizeof *plan);
    if (!plan) {
        cufftDestroy(handle);
        device->status = chirp_fail_memory(&device->error, "an FFT plan");
        return NULL;
    }
    *plan = {type, n, batch, handle, 0, device->plans};
    device->plans = plan;
    const bool made =
        check(device, cufftSetAutoAllocation(handle, 0), what) &&
        check(device, cufftMakePlan1d(handle, n, type, batch, &plan->work_bytes), what) &&
        check(device, cufftSetStream(handle, device->stream), what);
    return made ? plan : NULL;
}

/* NULL after a failure. */
fft_plan *ready_plan(chirp_device *device, cufftType type, int n, int batch)
{
    fft_plan *plan = device->plans;
    while (plan && (plan->type != type || plan->n != n || plan->batch != batch))
        plan = plan->next;
    if (!plan)
        plan = make_plan(device, type, n, batch);
    if (plan && plan->work_bytes > device->work_bytes) {
        release(device, device->work);
        device->work = NULL;
        device->work_bytes = plan->work_bytes;
        check(device, cudaMalloc(&device->work, device->work_bytes), "an FFT's work area");
    }
    if (device->status == CHIRP_OK && plan->work_bytes)
        check(device, cufftSetWorkArea(plan->handle, device->work), "an FFT's work area");
    return device->status == CHIRP_OK ? plan : NULL;
}

void fft(chirp_device *device, chirp_fft_kind kind, int n, int batch, void *in, void *out)
{
    const bool real = kind == CHIRP_FFT_REAL;
    for (size_t done = 0; done < (size_t)batch && device->status == CHIRP_OK;) {
        const int part = 1 << (31 - __builtin_clz(batch - (int)done));
        const fft_plan *plan = ready_plan(device, real ? CUFFT_R2C : CUFFT_C2C, n, part);
        if (!plan)
            return;
        cufftComplex *to = (cufftComplex *)out + done * (real ? n / 2 + 1 : n);
        check(device,
              real ? cufftExecR2C(plan->handle, (cufftReal *)in + done * n, to)
                   : cufftExecC2C(plan->handle, (cufftComplex *)in + done * n, to,
                                  kind == CHIRP_FFT_FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE),
              "an FFT");
        done += part;
    }
}

void run(chirp_device *device, chirp_step step, const chirp_job *job, int items)
{
    if (device->status != CHIRP_OK)
        return;
    if (step == CHIRP_STEP_correlate)
        launch_correlate(device->stream, *job);
    else if (step == CHIRP_STEP_maxima)
        launch_maxima(device->stream, *job);
    else if (step == CHIRP_STEP_pack)
        launch_pack(device->stream, *job, items);
    else if (step == CHIRP_STEP_screen)
        launch_screen(device->stream, *job, items);
    else
        launch_shared_step(device->stream, step, *job, items);
    check(device, cudaGetLastError(), "starting a kernel");
}

constexpr chirp_backend make_backend()
{
    chirp_backend backend = {};
    backend.rows = DIRECT_ROWS;
    backend.packed_bytes = CHIRP_SCREEN_LENGTH * 4;
    backend.direct_samples = (size_t)1 << 27;
    backend.reference_samples = (size_t)1 << 27;
    backend.fast_slots = 49152;
    backend.open = open_device;
    backend.close = close_device;
    backend.attach = attach;
    backend.allocate = allocate;
    backend.release = release;
    backend.allocate_pinned = allocate_pinned;
    backend.release_pinned = release_pinned;
    backend.upload = backend.download = copy;
    backend.fft = fft;
    backend.run = run;
    backend.finish = finish;
    return backend;
}

} // namespace

const chirp_backend chirp_gpu_backend = make_backend();

int chirp_gpu_count(chirp_error *why_none)
{
    int count = 0;
    const cudaError_t result = cudaGetDeviceCount(&count);
    if (result == cudaErrorInsufficientDriver)
        chirp_error_set(why_none, "no NVIDIA driver was found that runs CUDA %d",
                        CUDART_VERSION / 1000);
    else
        chirp_error_set(why_none, "%s", cudaGetErrorString(result ? result : cudaErrorNoDevice));
    return result == cudaSuccess ? count : 0;
}
