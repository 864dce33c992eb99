#include "engine/queue.h"

#include "core/clock.h"
#include "engine/direct.h"
#include "engine/fast.h"

/* What of a round no worker has taken yet. */
typedef struct {
    int next_group;
    chirp_direct_list direct, timed;
    int failed;
} work_queue;

/* A run of groups or a list of templates; nothing if both are empty. */
typedef struct {
    int first_group, end_group;
    chirp_direct_list list;
} task;

static chirp_direct_list take_from(chirp_direct_list *list, size_t count)
{
    chirp_direct_list taken = *list;
    taken.count = CHIRP_MIN(count, list->count);
    list->count -= taken.count;
    list->ids += taken.count;
    if (list->t3)
        list->t3 += taken.count;
    return taken;
}

static task take_task(work_queue *queue, const chirp_worker *worker, const chirp_round *round)
{
    task next = {0};
#pragma omp critical(chirp_queue)
    {
        queue->failed |= worker->status != CHIRP_OK;
        if (!queue->failed && queue->next_group < round->plan->groups.count) {
            next.first_group = queue->next_group;
            next.end_group = queue->next_group =
                chirp_fast_run_end(worker, round, next.first_group);
        } else if (!queue->failed) {
            next.list = take_from(queue->direct.count ? &queue->direct : &queue->timed,
                                  chirp_direct_batch_size(worker, round));
        }
    }
    return next;
}

static void load(chirp_worker *worker, const chirp_round *round)
{
    chirp_load_block(worker, round);
    if (round->plan->groups.count)
        chirp_fast_load_block(worker, round);
}

/* CPU workers read the block that the first has loaded, which saves them time and cache. */
static void borrow(chirp_worker *worker, const chirp_round *round, const chirp_job *loaded)
{
    worker->job = *loaded;
    worker->stage_start_s = chirp_clock_s();
    if (round->plan->groups.count)
        chirp_fast_take_room(worker, round->plan);
}

static void work(chirp_worker *worker, const chirp_round *round, work_queue *queue)
{
    for (;;) {
        const task next = take_task(queue, worker, round);
        if (next.end_group)
            chirp_fast_filter(worker, round, next.first_group, next.end_group);
        else if (next.list.count)
            chirp_direct_filter(worker, round, next.list);
        else
            break;
    }
    chirp_deliver_triggers(worker, round);
    chirp_worker_wait(worker);
}

void chirp_queue_run(chirp_worker *workers, const chirp_round *round)
{
    const chirp_plan *plan = round->plan;
    work_queue queue = {0, plan->direct, plan->timed, 0};
    const size_t tasks = plan->groups.count + plan->direct.count + plan->timed.count;
    const int busy = (int)CHIRP_MIN((size_t)round->workers, tasks);
    const int shares = workers->backend->shares_memory;
    if (shares)
        load(workers, round);
    if (workers->status != CHIRP_OK)
        return;
    const chirp_job loaded = workers->job;
#pragma omp parallel for num_threads(CHIRP_MAX(busy, 1)) schedule(static, 1)
    for (int i = 0; i < busy; i++) {
        if (shares)
            borrow(&workers[i], round, &loaded);
        else
            load(&workers[i], round);
        work(&workers[i], round, &queue);
    }
}
