/* Triggers that wait in pinned memory, on a CPU that pretends to have some. */
#include "support/filtering.h"

#include "engine/queue.h"

#include <stdatomic.h>
#include <stdlib.h>

/* A whole batch has enough triggers to be pinned, and the last has too few. */
enum { RATE_HZ = 512, SECONDS = 128, BATCH = 40, TEMPLATES = 3 * BATCH + 5, MOST_WORKERS = 2 };

static atomic_int pinnings;
static bool has_room;

static void *allocate_pinned(chirp_device *device, size_t bytes)
{
    (void)device;
    pinnings++;
    return has_room ? malloc(bytes) : NULL;
}

static void release_pinned(chirp_device *device, void *memory)
{
    (void)device;
    free(memory);
}

static chirp_triggers filter_pinned(const chirp_plan *plan, const chirp_block *block, int count)
{
    chirp_backend backend = chirp_cpu_backend;
    backend.direct_samples = BATCH * block->length;
    backend.allocate_pinned = allocate_pinned;
    backend.release_pinned = release_pinned;
    chirp_error err;
    chirp_tables tables = {0};
    chirp_tables_init(&tables, plan->options.f_low_hz, 0, RATE_HZ);
    assert_ok(chirp_tables_fill(&tables, block, &err), err);
    chirp_worker workers[MOST_WORKERS] = {0};
    for (int i = 0; i < count; i++)
        assert_ok(chirp_worker_open(&workers[i], &backend, i, CHIRP_MEMORY_SHARE, 0, &err), err);
    chirp_triggers out = {0};
    chirp_queue_run(workers, &(chirp_round){plan, block, &tables, &out, count});
    for (int i = 0; i < count; i++) {
        assert_ok(workers[i].status, workers[i].error);
        chirp_worker_close(&workers[i]);
    }
    chirp_tables_free(&tables);
    assert_ok(chirp_triggers_sort(&out, &err), err);
    return out;
}

static void every_trigger_is_delivered_once(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    options.sample_rate_hz = RATE_HZ;
    options.snr_threshold = 1;
    options.cluster_window_s = 0.125;
    options.chisq_bins = 0;
    chirp_template bank[TEMPLATES];
    for (int i = 0; i < TEMPLATES; i++)
        bank[i] = (chirp_template){5 + 0.01 * i, 5, 0, 0, 0, CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_2PN};
    test_block *noise = test_block_create(SECONDS, RATE_HZ, 1);
    chirp_triggers want = test_filter(&options, bank, TEMPLATES, &noise->block);
    chirp_plan plan = {0};
    chirp_error err;
    assert_ok(chirp_plan_make(&options, bank, TEMPLATES, &plan, &err), err);
    for (int i = 0; i < 2 * MOST_WORKERS; i++) {
        has_room = i % 2;
        pinnings = 0;
        chirp_triggers got = filter_pinned(&plan, &noise->block, 1 + i / 2);
        assert_true(pinnings > 0);
        assert_int_equal(got.count, want.count);
        assert_memory_equal(got.items, want.items, want.count * sizeof *want.items);
        chirp_triggers_free(&got);
    }
    chirp_plan_free(&plan);
    chirp_triggers_free(&want);
    test_block_free(noise);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_CPU(every_trigger_is_delivered_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
