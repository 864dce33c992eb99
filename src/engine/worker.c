#include "engine/worker.h"

#include "core/clock.h"

chirp_status chirp_worker_open(chirp_worker *worker, const chirp_backend *backend, int index,
                               double share, size_t bytes_max, chirp_error *err)
{
    worker->backend = backend;
    CHIRP_TRY(backend->open(index, &worker->device, &worker->info, err));
    worker->budget = (size_t)(share * (double)worker->info.free_bytes);
    if (bytes_max)
        worker->budget = CHIRP_MIN(worker->budget, bytes_max);
    return CHIRP_OK;
}

static void unpin(chirp_worker *worker, const chirp_space *space)
{
    if (space->memory)
        worker->backend->release_pinned(worker->device, space->memory);
}

void chirp_worker_close(chirp_worker *worker)
{
    if (!worker->device)
        return;
    worker->backend->attach(worker->device);
    for (int i = 0; i < CHIRP_BUFFER_COUNT; i++)
        worker->backend->release(worker->device, worker->buffers[i].memory);
    for (int i = 0; i < CHIRP_PINNED_COUNT; i++)
        unpin(worker, &worker->pinned[i]);
    worker->backend->close(worker->device);
}

void *chirp_worker_buffer(chirp_worker *worker, chirp_buffer which, size_t bytes)
{
    if (worker->status != CHIRP_OK)
        return NULL;
    if (bytes <= worker->buffers[which].bytes)
        return worker->buffers[which].memory;

    worker->backend->release(worker->device, worker->buffers[which].memory);
    worker->used -= worker->buffers[which].bytes;
    /* A buffer that has grown once will again: on a GPU, where that stalls the queue, leave it room
     * if there is plenty. */
    if (!worker->backend->shares_memory && worker->buffers[which].bytes &&
        worker->used + 4 * bytes < worker->budget)
        bytes += bytes / 2;
    const int fits = worker->used + bytes <= worker->budget;
    void *memory = fits ? worker->backend->allocate(worker->device, bytes) : NULL;
    worker->buffers[which].memory = memory;
    worker->buffers[which].bytes = memory ? bytes : 0;
    worker->used += worker->buffers[which].bytes;
    if (!memory && fits)
        worker->status =
            chirp_fail(&worker->error, CHIRP_ERR_MEMORY, "%s: out of memory for %zu MiB more",
                       worker->info.name, (bytes >> 20) + 1);
    else if (!memory)
        worker->status =
            chirp_fail(&worker->error, CHIRP_ERR_MEMORY,
                       "%s: too little memory: the search needs at least %zu MiB, and may use %zu",
                       worker->info.name, ((worker->used + bytes) >> 20) + 1, worker->budget >> 20);
    return memory;
}

void *chirp_worker_pinned(chirp_worker *worker, chirp_pinned which, size_t bytes)
{
    enum { MOST_BYTES = 1 << 26 };
    chirp_space *space = &worker->pinned[which];
    if (!worker->backend->allocate_pinned || bytes > MOST_BYTES)
        return NULL;
    if (bytes > space->bytes) {
        unpin(worker, space);
        space->bytes = CHIRP_MAX(bytes, 2 * space->bytes);
        space->memory = worker->backend->allocate_pinned(worker->device, space->bytes);
    }
    return space->memory;
}

void *chirp_worker_upload(chirp_worker *worker, chirp_buffer which, const void *host, size_t bytes)
{
    void *memory = chirp_worker_buffer(worker, which, bytes);
    if (memory) {
        worker->backend->upload(worker->device, memory, host, bytes);
        worker->profile.bytes_up += bytes;
    }
    return memory;
}

const void *chirp_worker_mirror(chirp_worker *worker, chirp_buffer which, const void *host,
                                size_t bytes)
{
    return worker->backend->shares_memory ? host : chirp_worker_upload(worker, which, host, bytes);
}

void chirp_worker_wait(chirp_worker *worker)
{
    if (worker->status == CHIRP_OK)
        worker->status = worker->backend->finish(worker->device, &worker->error);
}

void chirp_worker_download(chirp_worker *worker, void *host, const void *device, size_t bytes)
{
    if (worker->status != CHIRP_OK || bytes == 0)
        return;
    worker->backend->download(worker->device, host, device, bytes);
    worker->profile.bytes_down += bytes;
    chirp_worker_wait(worker);
}

int chirp_worker_fit(const chirp_worker *worker, size_t ideal, size_t bytes, double share)
{
    size_t fixed = 0;
    for (int i = 0; i <= CHIRP_BUFFER_DATA; i++)
        fixed += worker->buffers[i].bytes;
    const size_t fitting = (size_t)(share * (double)(worker->budget - fixed)) / bytes;
    return (int)CHIRP_MAX(CHIRP_MIN(ideal, fitting), (size_t)1);
}

void chirp_worker_fft(chirp_worker *worker, chirp_fft_kind kind, int n, int batch, void *in,
                      void *out)
{
    if (worker->status == CHIRP_OK)
        worker->backend->fft(worker->device, kind, n, batch, in, out);
}

void chirp_worker_run(chirp_worker *worker, chirp_step step, int items)
{
    if (worker->status == CHIRP_OK && items > 0)
        worker->backend->run(worker->device, step, &worker->job, items);
}

void chirp_worker_end_stage(chirp_worker *worker, chirp_stage stage)
{
    if (!worker->profiling.time_stages)
        return;
    chirp_worker_wait(worker);
    const double now_s = chirp_clock_s();
    worker->profile.seconds[stage] += now_s - worker->stage_start_s;
    worker->stage_start_s = now_s;
}
