#include "engine/direct.h"

#include "engine/steps/peaks.h"
#include "engine/steps/window.h"

#include <stdlib.h>

int chirp_direct_batch_size(const chirp_worker *worker, const chirp_round *round)
{
    /* z, as much again for the FFT's work, and half of it for a time-domain template's spectrum. */
    const size_t length = round->block->length;
    return chirp_worker_fit(worker,
                            CHIRP_MIN(worker->backend->direct_samples / length, (size_t)1024),
                            length * sizeof(chirp_complex) * 11 / 4, 0.4);
}

/* The samples borrow z, which nothing needs until their spectra are made. */
static void generate_in_time(chirp_worker *worker, const chirp_t3 *t3, int room)
{
    chirp_job *job = &worker->job;
    job->t3 = chirp_worker_upload(worker, CHIRP_BUFFER_T3, t3, job->count * sizeof *t3);
    job->t3_samples = (float *)job->z;
    job->t3_spectra = chirp_worker_buffer(worker, CHIRP_BUFFER_T3_SPECTRA,
                                          room * sizeof(chirp_complex) * (job->length / 2 + 1));
    chirp_worker_run(worker, CHIRP_STEP_t3_generate, job->count * chirp_chunks(job->length));
    chirp_worker_fft(worker, CHIRP_FFT_REAL, job->length, job->count, job->t3_samples,
                     job->t3_spectra);
    chirp_worker_end_stage(worker, CHIRP_STAGE_GENERATE);
    chirp_worker_run(worker, CHIRP_STEP_t3_power, job->count * CHIRP_INTERVALS);
}

/* What it would cost to keep only the FFT on the device. */
static void copy_through_host(chirp_worker *worker)
{
    const size_t bytes = worker->job.length * sizeof(chirp_complex);
    void *host = malloc(bytes);
    if (!host)
        worker->status = chirp_fail_memory(&worker->error, "a copy of an SNR series");
    for (int slot = 0; slot < worker->job.count && worker->status == CHIRP_OK; slot++) {
        chirp_complex *z = worker->job.z + (size_t)slot * worker->job.length;
        chirp_worker_download(worker, host, z, bytes);
        worker->backend->upload(worker->device, z, host, bytes);
        worker->profile.bytes_up += bytes;
    }
    chirp_worker_wait(worker);
    free(host);
}

/* Leaves each template's raw SNR series in z. */
static void correlate(chirp_worker *worker, chirp_direct_list batch, int room)
{
    chirp_job *job = &worker->job;
    const int count = (int)batch.count;
    const uint32_t *ids =
        chirp_worker_upload(worker, CHIRP_BUFFER_IDS, batch.ids, count * sizeof *ids);
    chirp_start_batch(worker, ids, count, room);
    job->z = chirp_worker_buffer(worker, CHIRP_BUFFER_Z, room * sizeof *job->z * job->length);
    if (batch.t3)
        generate_in_time(worker, batch.t3, room);
    chirp_worker_run(worker, CHIRP_STEP_shape, count);
    chirp_worker_end_stage(worker, CHIRP_STAGE_NORMALISE);

    chirp_worker_run(worker, CHIRP_STEP_correlate, count);
    chirp_worker_end_stage(worker, CHIRP_STAGE_CORRELATE);

    chirp_worker_fft(worker, CHIRP_FFT_INVERSE, job->length / job->rows, count * job->rows, job->z,
                     job->z);
    if (worker->profiling.host_copies)
        copy_through_host(worker);
    chirp_worker_end_stage(worker, CHIRP_STAGE_INVERSE_FFT);
}

static void find_peaks(chirp_worker *worker, int room)
{
    chirp_job *job = &worker->job;
    const int cells = job->length / CHIRP_CELL;
    const size_t most_triggers = (size_t)(job->end - job->first) / job->window + 1;
    job->cells = chirp_worker_buffer(worker, CHIRP_BUFFER_CELLS, room * sizeof *job->cells * cells);
    job->exact_peaks = chirp_worker_buffer(worker, CHIRP_BUFFER_EXACT_PEAKS,
                                           room * most_triggers * sizeof(chirp_peak));
    chirp_worker_run(worker, CHIRP_STEP_maxima, job->count);
    chirp_worker_run(worker, CHIRP_STEP_cluster, job->count * chirp_chunks(cells));
    chirp_worker_end_stage(worker, CHIRP_STAGE_PEAKS);
}

static void sum_window(chirp_worker *worker, chirp_direct_list one, int count)
{
    chirp_job *job = &worker->job;
    const int bands = chirp_window_bands(job);
    chirp_start_batch(
        worker, chirp_worker_upload(worker, CHIRP_BUFFER_IDS, one.ids, sizeof *one.ids), 1, 1);
    job->moments = chirp_worker_buffer(worker, CHIRP_BUFFER_MOMENTS, bands * sizeof(chirp_moments));
    chirp_worker_run(worker, CHIRP_STEP_shape, 1);
    chirp_worker_run(worker, CHIRP_STEP_window_moments, bands);
    chirp_worker_run(worker, CHIRP_STEP_window, count);
}

void chirp_direct_series(chirp_worker *worker, const chirp_round *round, chirp_direct_list one,
                         int stride)
{
    enum { LEAST_BAND = 32, MOST_SAMPLES = 4096 }; /* beyond these, an inverse FFT is quicker */
    chirp_job *job = &worker->job;
    job->series_stride = CHIRP_MIN(stride, job->length);
    const int count = chirp_series_length(job);
    job->exact_peaks =
        chirp_worker_buffer(worker, CHIRP_BUFFER_EXACT_PEAKS, count * sizeof(chirp_peak));
    if (!one.t3 && stride == 1 && count <= MOST_SAMPLES && chirp_window_width(job) >= LEAST_BAND) {
        sum_window(worker, one, count);
    } else {
        correlate(worker, one, 1);
        chirp_worker_run(worker, CHIRP_STEP_series, chirp_chunks(count));
    }
    worker->series_length = count;
    chirp_direct_samples(worker, round, 0, count);
}

void chirp_direct_samples(chirp_worker *worker, const chirp_round *round, int first, int count)
{
    const chirp_counts counts = {.exact_peaks = count};
    chirp_worker_upload(worker, CHIRP_BUFFER_COUNTS, &counts, sizeof counts);
    if (worker->status != CHIRP_OK)
        return;
    worker->job.exact_peaks += first;
    chirp_end_batch(worker, round);
    chirp_deliver_triggers(worker, round);
    worker->job.exact_peaks -= first;
}

void chirp_direct_filter(chirp_worker *worker, const chirp_round *round, chirp_direct_list list)
{
    const size_t room =
        CHIRP_MIN((size_t)chirp_direct_batch_size(worker, round), round->plan->count);
    for (size_t done = 0; done < list.count; done += room) {
        const chirp_direct_list batch = {CHIRP_MIN(room, list.count - done), list.ids + done,
                                         list.t3 ? list.t3 + done : NULL};
        correlate(worker, batch, (int)room);
        find_peaks(worker, (int)room);
        chirp_end_batch(worker, round);
    }
    worker->profile.direct_templates += list.count;
}
