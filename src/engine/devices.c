#include "engine/devices.h"

#include "kernels/gpu.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

static chirp_status check_present(long gpu, chirp_error *err)
{
    chirp_error why;
    const int present = chirp_gpu_count(&why);
    if (present == 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "GPU %ld is not there: %.900s", gpu, why.message);
    if (gpu < 0 || gpu >= present)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "GPU %ld is not there: the last one is GPU %d",
                          gpu, present - 1);
    return CHIRP_OK;
}

static chirp_status parse_list(const char *text, chirp_devices *out, chirp_error *err)
{
    for (const char *item = text;;) {
        char *end;
        const long gpu = strtol(item, &end, 10);
        const int is_number = end != item;
        while (isspace((unsigned char)*end))
            end++;
        if (!is_number || (*end && *end != ',') || out->gpu_count == CHIRP_MAX_DEVICES)
            return chirp_fail(err, CHIRP_ERR_CONFIG,
                              "device \"%s\": give auto, cpu, or up to %d GPU numbers such as 0,1",
                              text, CHIRP_MAX_DEVICES);
        CHIRP_TRY(check_present(gpu, err));
        out->gpus[out->gpu_count++] = (int)gpu;
        if (!*end)
            return CHIRP_OK;
        item = end + 1;
    }
}

chirp_status chirp_devices_parse(const char *text, chirp_devices *out, chirp_error *err)
{
    *out = (chirp_devices){0};
    if (strcasecmp(text, "cpu") == 0)
        return CHIRP_OK;
    if (strcasecmp(text, "auto") != 0)
        return parse_list(text, out, err);
    const int present = chirp_gpu_count(err);
    for (; out->gpu_count < CHIRP_MIN(present, CHIRP_MAX_DEVICES); out->gpu_count++)
        out->gpus[out->gpu_count] = out->gpu_count;
    return CHIRP_OK;
}

chirp_status chirp_devices_open(const chirp_devices *devices, int index, size_t bytes_max,
                                chirp_worker *worker, chirp_error *err)
{
    /* CPU workers need unequal shares, so their backend limits the sum. */
    if (devices->gpu_count == 0)
        return chirp_worker_open(worker, &chirp_cpu_backend, index, CHIRP_MEMORY_SHARE, bytes_max,
                                 err);
    const int gpu = devices->gpus[index];
    CHIRP_TRY(check_present(gpu, err));
    int sharers = 0;
    for (int i = 0; i < devices->gpu_count; i++)
        sharers += devices->gpus[i] == gpu;
    CHIRP_TRY(chirp_worker_open(worker, &chirp_gpu_backend, gpu, CHIRP_MEMORY_SHARE / sharers,
                                bytes_max, err));
    worker->info.peak_bytes_a_second /= sharers;
    return CHIRP_OK;
}
