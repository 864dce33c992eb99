#include "chirp/engine.h"

#include "chirp/bank.h"
#include "core/threads.h"
#include "dsp/fft.h"
#include "engine/devices.h"
#include "engine/direct.h"
#include "engine/queue.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum {
    LEAST_LENGTH = 1 << 14,
    MOST_LENGTH = 1 << 28 /* 36 hours at 2048 Hz */
};

struct chirp_engine {
    const chirp_plan *plan; /* its own, or in a twin the original's */
    chirp_plan own_plan;
    chirp_tables tables;
    int worker_count;
    chirp_worker *workers;
};

static chirp_status check_options(const chirp_engine_options *options, size_t count,
                                  chirp_error *err)
{
    const int rate = options->sample_rate_hz, bins = options->chisq_bins;
    if (rate < 512 || rate > 16384 || (rate & (rate - 1)))
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "the sample rate is %d Hz; it must be a power of two from 512 to 16384",
                          rate);
    if (!(options->f_low_hz >= 1 && options->f_low_hz < rate / 2.0 - 1))
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "the low cut-off is %g Hz; it must be from 1 Hz to below half the sample "
                          "rate of %d Hz",
                          options->f_low_hz, rate);
    if (options->cut_hz != 0 && !(options->cut_hz >= CHIRP_LEAST_CUT_RATIO * options->f_low_hz &&
                                  options->cut_hz <= rate / 2.0))
        return chirp_fail(
            err, CHIRP_ERR_CONFIG,
            "cannot cut templates at %g Hz: it must be from %g Hz to half the sample rate",
            options->cut_hz, CHIRP_LEAST_CUT_RATIO * options->f_low_hz);
    if (!(options->snr_threshold > 0))
        return chirp_fail(err, CHIRP_ERR_CONFIG, "the SNR threshold must be positive");
    if (!(options->cluster_window_s >= 0.125 && options->cluster_window_s <= 1e4))
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "the cluster window must be from 0.125 to 10000 s");
    if (bins < 0 || bins == 1 || bins > CHIRP_MAX_CHISQ_BINS)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "chi-squared takes 2 to %d bins, or 0 for none",
                          CHIRP_MAX_CHISQ_BINS);
    if (count > CHIRP_BANK_MAX_TEMPLATES)
        return chirp_fail(err, CHIRP_ERR_INPUT, "the bank has %zu templates; the limit is %d",
                          count, CHIRP_BANK_MAX_TEMPLATES);
    return CHIRP_OK;
}

static chirp_status open_workers(chirp_engine *engine, const chirp_engine_options *options,
                                 chirp_error *err)
{
    const chirp_devices *devices = &options->devices;
    const int count = devices->gpu_count ? devices->gpu_count : omp_get_max_threads();
    engine->workers = calloc(count, sizeof *engine->workers);
    if (!engine->workers)
        return chirp_fail_memory(err, "the workers");
    engine->worker_count = count;
    for (int i = 0; i < count; i++)
        CHIRP_TRY(
            chirp_devices_open(devices, i, options->device_memory_max, &engine->workers[i], err));
    return CHIRP_OK;
}

typedef struct {
    chirp_engine *engine;
    const chirp_engine_options *options;
    chirp_status status;
    chirp_error error;
} opening;

static void *open_aside(void *context)
{
    opening *o = context;
    o->status = open_workers(o->engine, o->options, &o->error);
    return NULL;
}

/* A GPU takes about as long to start as a large bank does to plan, so the two go side by side. */
static chirp_status plan_and_open(chirp_engine *engine, const chirp_engine_options *options,
                                  const chirp_template *templates, size_t count, chirp_error *err)
{
    pthread_t thread;
    opening opened = {.engine = engine, .options = options};
    if (options->devices.gpu_count > 0)
        CHIRP_TRY(chirp_thread_start(&thread, open_aside, &opened, err));
    chirp_status status = chirp_plan_make(options, templates, count, &engine->own_plan, err);
    if (options->devices.gpu_count > 0)
        pthread_join(thread, NULL);
    else
        open_aside(&opened);
    chirp_keep_failure(opened.status, &opened.error, &status, err);
    return status;
}

/* Completes an engine whose making so far gave `status`, or frees it. */
static chirp_status complete(chirp_engine **engine, chirp_status status)
{
    if (status == CHIRP_OK) {
        const chirp_engine_options *options = &(*engine)->plan->options;
        chirp_tables_init(&(*engine)->tables, options->f_low_hz, options->cut_hz,
                          options->sample_rate_hz);
    } else {
        chirp_engine_free(*engine);
        *engine = NULL;
    }
    return status;
}

chirp_status chirp_engine_create(const chirp_engine_options *options,
                                 const chirp_template *templates, size_t count, chirp_engine **out,
                                 chirp_error *err)
{
    *out = NULL;
    CHIRP_TRY(check_options(options, count, err));
    chirp_engine *engine = *out = calloc(1, sizeof *engine);
    if (!engine)
        return chirp_fail_memory(err, "the engine");
    engine->plan = &engine->own_plan;
    return complete(out, plan_and_open(engine, options, templates, count, err));
}

chirp_status chirp_engine_twin(const chirp_engine *original, chirp_engine **out, chirp_error *err)
{
    if (!(*out = calloc(1, sizeof **out)))
        return chirp_fail_memory(err, "the engine");
    (*out)->plan = original->plan;
    return complete(out, open_workers(*out, &original->plan->options, err));
}

void chirp_engine_free(chirp_engine *engine)
{
    if (!engine)
        return;

    for (int i = 0; i < engine->worker_count; i++)
        chirp_worker_close(&engine->workers[i]);
    free(engine->workers);
    chirp_tables_free(&engine->tables);
    chirp_plan_free(&engine->own_plan);
    free(engine);
}

size_t chirp_engine_block_length(size_t samples, int sample_rate_hz)
{
    return chirp_fft_size(CHIRP_MAX(samples, (size_t)CHIRP_MAX(LEAST_LENGTH, 4 * sample_rate_hz)));
}

static chirp_status check_block(const chirp_engine *engine, const chirp_block *block,
                                chirp_error *err)
{
    const int rate = engine->plan->options.sample_rate_hz;
    if (block->length > MOST_LENGTH)
        return chirp_fail(
            err, CHIRP_ERR_CONFIG,
            "a block of %zu s is needed, and the limit at %d Hz is %d s: raise the low "
            "cut-off or the least mass, or lower the sample rate",
            block->length / rate, rate, MOST_LENGTH / rate);
    if (block->length != chirp_engine_block_length(block->length, rate) ||
        block->first > block->end || block->end > block->length)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "cannot filter samples %zu to %zu of a block of %zu", block->first,
                          block->end, block->length);
    return CHIRP_OK;
}

/* The first failure of any worker. A worker does not recover from one. */
static chirp_status outcome(const chirp_engine *engine, chirp_error *err)
{
    for (int i = 0; i < engine->worker_count; i++)
        if (engine->workers[i].status != CHIRP_OK) {
            *err = engine->workers[i].error;
            return engine->workers[i].status;
        }
    return CHIRP_OK;
}

/* The driver would copy the strain to pinned memory on one core, and again for each GPU. Gives the
 * strain itself where there is no need or no room for that. */
static const float *pin(chirp_engine *engine, const chirp_block *block)
{
    enum { PARTS = 8, MOST_PINNED = 1 << 22 };
    float *pinned = block->length <= MOST_PINNED
                        ? chirp_worker_pinned(engine->workers, CHIRP_PINNED_STRAIN,
                                              block->length * sizeof(float))
                        : NULL;
    if (!pinned)
        return block->whitened;
    const size_t part = block->length / PARTS;
/* Teams of two sizes in turn would have their threads made anew each time. */
#pragma omp parallel for num_threads(engine->worker_count > 1                                      \
                                         ? engine->worker_count                                    \
                                         : CHIRP_MIN((int)PARTS, omp_get_max_threads()))
    for (size_t i = 0; i < PARTS; i++)
        memcpy(pinned + i * part, block->whitened + i * part, part * sizeof(float));
    return pinned;
}

chirp_status chirp_engine_filter(chirp_engine *engine, const chirp_block *block,
                                 chirp_triggers *out, chirp_error *err)
{
    const chirp_plan *plan = engine->plan;
    out->count = 0;
    CHIRP_TRY(check_block(engine, block, err));
    CHIRP_TRY(chirp_tables_fill(&engine->tables, block, err));
    chirp_block staged = *block;
    staged.whitened = pin(engine, block);
    const chirp_round round = {plan, &staged, &engine->tables, out, engine->worker_count};
    chirp_queue_run(engine->workers, &round);
    return outcome(engine, err);
}

chirp_status chirp_engine_load(chirp_engine *engine, const chirp_block *block, chirp_error *err)
{
    CHIRP_TRY(check_block(engine, block, err));
    CHIRP_TRY(chirp_tables_fill(&engine->tables, block, err));
    chirp_load_block(engine->workers,
                     &(chirp_round){engine->plan, block, &engine->tables, NULL, 1});
    chirp_worker_wait(engine->workers);
    return outcome(engine, err);
}

chirp_status chirp_engine_sample(chirp_engine *engine, size_t template_id, chirp_samples samples,
                                 chirp_triggers *out, chirp_error *err)
{
    const chirp_plan *plan = engine->plan;
    chirp_worker *worker = &engine->workers[0];
    chirp_job *job = &worker->job;
    out->count = 0;
    if (template_id >= plan->count || samples.stride < 1)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "no series for template %zu of %zu with a stride of %d", template_id,
                          plan->count, samples.stride);
    const chirp_block loaded = {
        .length = (size_t)job->length, .first = samples.first, .end = samples.end};
    CHIRP_TRY(check_block(engine, &loaded, err));
    uint32_t id = (uint32_t)template_id;
    chirp_direct_list one = {1, &id, NULL};
    for (size_t i = 0; i < plan->timed.count; i++)
        if (plan->timed.ids[i] == id)
            one.t3 = &plan->timed.t3[i];
    worker->backend->attach(worker->device);
    job->first = (int)samples.first;
    job->end = (int)samples.end;
    job->chisq_bins = samples.with_chisq ? plan->options.chisq_bins : 0;
    chirp_direct_series(worker, &(chirp_round){plan, &loaded, &engine->tables, out, 1}, one,
                        samples.stride);
    job->chisq_bins = plan->options.chisq_bins;
    CHIRP_TRY(outcome(engine, err));
    return chirp_triggers_sort(out, err);
}

chirp_status chirp_engine_chisq(chirp_engine *engine, size_t index, chirp_triggers *out,
                                chirp_error *err)
{
    chirp_worker *worker = &engine->workers[0];
    out->count = 0;
    if (index >= (size_t)worker->series_length)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "no sample %zu in a series of %d", index,
                          worker->series_length);
    worker->backend->attach(worker->device);
    chirp_direct_samples(worker, &(chirp_round){.out = out}, (int)index, 1);
    return outcome(engine, err);
}

chirp_status chirp_engine_series(chirp_engine *engine, const chirp_block *block, size_t template_id,
                                 int stride, chirp_triggers *out, chirp_error *err)
{
    out->count = 0;
    CHIRP_TRY(chirp_engine_load(engine, block, err));
    return chirp_engine_sample(engine, template_id,
                               (chirp_samples){block->first, block->end, stride, true}, out, err);
}

const char *chirp_engine_name(const chirp_engine *engine)
{
    return engine->plan->groups.count ? "fast" : "direct";
}

int chirp_engine_worker_count(const chirp_engine *engine)
{
    return engine->worker_count;
}

const char *chirp_engine_worker_name(const chirp_engine *engine, int worker)
{
    return engine->workers[worker].info.name;
}

chirp_profile chirp_engine_profile(chirp_engine *engine, chirp_profile_options next)
{
    chirp_profile sum = {0};
    for (int i = 0; i < engine->worker_count; i++) {
        chirp_worker *worker = &engine->workers[i];
        const chirp_profile *own = &worker->profile;
        for (int stage = 0; stage < CHIRP_STAGE_COUNT; stage++)
            sum.seconds[stage] += own->seconds[stage];
        sum.bytes_up += own->bytes_up;
        sum.bytes_down += own->bytes_down;
        sum.fast_templates += own->fast_templates;
        sum.direct_templates += own->direct_templates;
        sum.references += own->references;
        sum.refined_hits += own->refined_hits;
        sum.peak_bytes_a_second += worker->info.peak_bytes_a_second;
        worker->profile = (chirp_profile){0};
        worker->profiling = next;
    }
    return sum;
}
