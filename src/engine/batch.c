#include "engine/batch.h"

#include "core/array.h"
#include "core/clock.h"
#include "engine/steps/team.h"

#include <string.h>

static void load_bank(chirp_worker *worker, const chirp_round *round)
{
    const chirp_plan *plan = round->plan;
    chirp_job *job = &worker->job;
    job->rate_hz = plan->options.sample_rate_hz;
    job->f_low_hz = plan->options.f_low_hz;
    job->window = (int)lround(plan->options.cluster_window_s * job->rate_hz);
    job->threshold = (float)plan->options.snr_threshold;
    job->chisq_bins = plan->options.chisq_bins;
    job->rows = worker->backend->rows;
    job->waves = chirp_worker_mirror(worker, CHIRP_BUFFER_WAVES, plan->waves,
                                     plan->count * sizeof(chirp_wave));
    job->noise.nodes = chirp_worker_mirror(worker, CHIRP_BUFFER_NODES, round->tables->nodes,
                                           sizeof round->tables->nodes);
}

static void set_length(chirp_worker *worker, const chirp_round *round)
{
    chirp_job *job = &worker->job;
    const size_t bins = round->block->length / 2;
    job->length = (int)round->block->length;
    job->duration_s = (double)job->length / job->rate_hz;
    job->df_hz = 1 / job->duration_s;
    job->freqs = chirp_worker_buffer(worker, CHIRP_BUFFER_FREQS, bins * sizeof(chirp_freq));
    job->data = chirp_worker_buffer(worker, CHIRP_BUFFER_DATA, (bins + 1) * sizeof(chirp_complex));
    if (round->plan->timed.count) {
        job->t3_flatten =
            chirp_worker_buffer(worker, CHIRP_BUFFER_T3_FLATTEN, bins * sizeof(float));
        job->t3_weights =
            chirp_worker_buffer(worker, CHIRP_BUFFER_T3_WEIGHTS, bins * sizeof(float));
    }
    chirp_worker_run(worker, CHIRP_STEP_freqs, chirp_chunks((int)bins));
}

static void load_tables(chirp_worker *worker, const chirp_tables *tables)
{
    chirp_job *job = &worker->job;
    const size_t count = (size_t)tables->noise.count, cells = (size_t)job->length / CHIRP_CELL;
    chirp_noise_table noise = tables->noise;
    noise.nodes = job->noise.nodes;
    noise.density =
        chirp_worker_mirror(worker, CHIRP_BUFFER_DENSITY, noise.density, count * sizeof(float));
    noise.cumulative = chirp_worker_mirror(worker, CHIRP_BUFFER_CUMULATIVE, noise.cumulative,
                                           (count + 1) * sizeof(double));
    noise.intervals = chirp_worker_mirror(worker, CHIRP_BUFFER_INTERVALS, noise.intervals,
                                          sizeof tables->intervals);
    job->noise = noise;
    job->missing = tables->any_missing
                       ? chirp_worker_mirror(worker, CHIRP_BUFFER_MISSING, tables->missing,
                                             (cells + 1) * sizeof(double))
                       : NULL;
}

void chirp_load_block(chirp_worker *worker, const chirp_round *round)
{
    const chirp_block *block = round->block;
    chirp_job *job = &worker->job;
    worker->backend->attach(worker->device);
    worker->stage_start_s = chirp_clock_s();
    if (!job->waves)
        load_bank(worker, round);
    if (job->length != (int)block->length)
        set_length(worker, round);
    worker->series_length = 0;
    job->history_s = block->history_s;
    job->first = (int)block->first;
    job->end = (int)block->end;
    load_tables(worker, round->tables);
    float *strain = chirp_worker_upload(worker, CHIRP_BUFFER_STRAIN, block->whitened,
                                        block->length * sizeof(float));
    chirp_worker_fft(worker, CHIRP_FFT_REAL, job->length, 1, strain, job->data);
    chirp_worker_run(worker, CHIRP_STEP_weigh, chirp_chunks(job->length / 2));
    chirp_worker_end_stage(worker, CHIRP_STAGE_STRAIN);
}

void chirp_start_batch(chirp_worker *worker, const uint32_t *ids, int count, int room)
{
    static const chirp_counts none;
    chirp_job *job = &worker->job;
    job->ids = ids;
    job->count = count;
    job->t3 = NULL;
    job->shapes = chirp_worker_buffer(worker, CHIRP_BUFFER_SHAPES, room * sizeof(chirp_shape));
    job->counts = chirp_worker_upload(worker, CHIRP_BUFFER_COUNTS, &none, sizeof none);
}

/* Copies from pinned memory, or with NULL from the device. */
static void append_triggers(chirp_worker *worker, const chirp_trigger *pinned, size_t count,
                            chirp_triggers *out)
{
    const size_t bytes = count * sizeof(chirp_trigger);
    worker->status = chirp_reserve(&out->items, &out->capacity, out->count + count,
                                   sizeof(chirp_trigger), &worker->error);
    if (worker->status != CHIRP_OK)
        return;
    if (pinned)
        memcpy(out->items + out->count, pinned, bytes);
    else
        chirp_worker_download(worker, out->items + out->count, worker->job.triggers, bytes);
    out->count += worker->status == CHIRP_OK ? count : 0;
}

void chirp_deliver_triggers(chirp_worker *worker, const chirp_round *round)
{
    if (worker->held_triggers > 0 && worker->status == CHIRP_OK) {
#pragma omp critical(chirp_triggers)
        append_triggers(worker, worker->pinned[CHIRP_PINNED_TRIGGERS].memory, worker->held_triggers,
                        round->out);
    }
    worker->held_triggers = 0;
}

chirp_counts chirp_batch_counts(chirp_worker *worker, const chirp_round *round)
{
    chirp_deliver_triggers(worker, round);
    chirp_counts counts;
    chirp_worker_download(worker, &counts, worker->job.counts, sizeof counts);
    return worker->status == CHIRP_OK ? counts : (chirp_counts){0};
}

static void fetch_triggers(chirp_worker *worker, const chirp_round *round, size_t count)
{
    enum { LEAST_PINNED = 1 << 14 }; /* fewer do not repay the pinning */
    const size_t bytes = count * sizeof(chirp_trigger);
    void *pinned =
        count >= LEAST_PINNED ? chirp_worker_pinned(worker, CHIRP_PINNED_TRIGGERS, bytes) : NULL;
    if (pinned) {
        chirp_worker_download(worker, pinned, worker->job.triggers, bytes);
        worker->held_triggers = count;
    } else {
#pragma omp critical(chirp_triggers)
        append_triggers(worker, NULL, count, round->out);
    }
}

void chirp_end_batch(chirp_worker *worker, const chirp_round *round)
{
    const chirp_counts counts = chirp_batch_counts(worker, round);
    const size_t count =
        (size_t)counts.peaks + (size_t)counts.glare_peaks + (size_t)counts.exact_peaks;
    if (count == 0)
        return;
    worker->job.triggers =
        chirp_worker_buffer(worker, CHIRP_BUFFER_TRIGGERS, count * sizeof(chirp_trigger));
    chirp_worker_run(worker, CHIRP_STEP_fine_chisq, counts.peaks);
    chirp_worker_run(worker, CHIRP_STEP_glare_chisq, counts.glare_peaks);
    chirp_worker_run(worker, CHIRP_STEP_exact_chisq, counts.exact_peaks);
    chirp_worker_wait(worker);
    chirp_worker_end_stage(worker, CHIRP_STAGE_CHISQ);
    if (worker->status != CHIRP_OK)
        return;
    fetch_triggers(worker, round, count);
    chirp_worker_end_stage(worker, CHIRP_STAGE_TRIGGERS);
}
