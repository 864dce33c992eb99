/* The streaming loop. Each span of time passes through four stages, which work on different spans
 * at once: conditioning (on every core), filtering, joining (a thread for each
 * detector), and results. */
#include "chirp/search.h"

#include "chirp/log.h"

#include "core/hd.h"
#include "search/conditioning.h"
#include "search/daemon/observe.h"
#include "search/daemon/online.h"
#include "search/feed.h"
#include "search/files/results.h"
#include "search/filtering.h"

#include <stdlib.h>

/* Spans in flight past conditioning. Online, one that is queued only adds to the latency of the
 * next. */
enum { OFFLINE_DEPTH = 4, ONLINE_DEPTH = 2 };

typedef struct {
    chirp_segment span;
    double share_done;
    bool catching_up;
    chirp_conditioned blocks[CHIRP_MAX_DETECTORS];
    chirp_found *found; /* steps that are far apart share one */
} step;

typedef struct {
    const chirp_run *run;
    chirp_feeder feeder;
    chirp_conditioning conditioning;
    chirp_filtering filtering;
    chirp_results *results; /* for a list of files */
    chirp_online *online;   /* for followed folders */
    step *steps;
    size_t depth;
    chirp_found found[OFFLINE_DEPTH];
} loop;

static chirp_status feed(void *context, size_t slot, chirp_feed_state *state, chirp_error *err)
{
    loop *l = context;
    step *s = &l->steps[slot];
    *state = CHIRP_FEED_NOT_YET;
    if (l->online)
        CHIRP_TRY(chirp_online_check(l->online, err));
    if (chirp_observe_paused(l->run))
        return CHIRP_OK;
    CHIRP_TRY(chirp_feeder_next(&l->feeder, &s->span, &s->share_done, state, err));
    s->catching_up = l->feeder.behind;
    const int64_t fed_s = chirp_ceil_div(s->span.end - s->span.start, CHIRP_SECOND);
    chirp_observe_feed(l->run, *state == CHIRP_FEED_READY ? fed_s : 0);
    return CHIRP_OK;
}

static chirp_status condition(void *context, size_t slot, int lane, chirp_error *err)
{
    loop *l = context;
    step *s = &l->steps[slot];
    CHIRP_TRY(chirp_conditioning_run(&l->conditioning, lane, s->span, s->blocks, err));
    chirp_conditioned *block = &s->blocks[lane % l->run->detector_count];
    return l->run->online ? CHIRP_OK : chirp_portion_trim(&l->run->portion, block, err);
}

static chirp_status filter(void *context, size_t slot, int team, chirp_error *err)
{
    loop *l = context;
    step *s = &l->steps[slot];
    if (!l->run->online && chirp_run_stopping(l->run))
        return chirp_fail(err, CHIRP_ERR_IO, "stopped before the end of the strain");
    return chirp_filtering_run(&l->filtering, team, s->blocks, s->found, err);
}

static chirp_status join(void *context, size_t slot, int detector, chirp_error *err)
{
    loop *l = context;
    const step *s = &l->steps[slot];
    chirp_conditioning_log(&l->conditioning, detector, s->span, &s->blocks[detector]);
    return chirp_filtering_join(&l->filtering, detector, &s->blocks[detector], s->found, err);
}

static chirp_status record(void *context, size_t slot, int lane, chirp_error *err)
{
    (void)lane;
    loop *l = context;
    const step *s = &l->steps[slot];
    CHIRP_TRY(chirp_results_add(l->results, s->span, s->blocks, s->found->of[0], err));
    chirp_log_progress(s->share_done);
    return CHIRP_OK;
}

static chirp_status report(void *context, size_t slot, int lane, chirp_error *err)
{
    (void)lane;
    loop *l = context;
    const step *s = &l->steps[slot];
    for (size_t i = 0; i < l->filtering.early.count; i++)
        CHIRP_TRY(chirp_online_warn(l->online, i, s->span, s->found->of[1 + i], err));
    CHIRP_TRY(chirp_online_add(l->online, s->span, s->blocks, s->found->of[0], err));
    chirp_observe_span(l->run, s->span, s->blocks, s->found->of[0], s->catching_up,
                       chirp_online_background_s(l->online));
    return CHIRP_OK;
}

/* Each conditioning team gets a step to work on, and one that waits to be filtered. */
static chirp_status create_steps(loop *l, chirp_error *err)
{
    const size_t spare = (size_t)(2 * l->conditioning.teams - 2);
    const size_t depth =
        l->run->online ? ONLINE_DEPTH : (spare / OFFLINE_DEPTH + 1) * OFFLINE_DEPTH;
    l->steps = calloc(depth, sizeof *l->steps);
    if (!l->steps)
        return chirp_fail_memory(err, "blocks");
    for (l->depth = 0; l->depth < depth; l->depth++)
        l->steps[l->depth].found = &l->found[l->depth % OFFLINE_DEPTH];
    return CHIRP_OK;
}

static chirp_status create_parts(loop *l, chirp_error *err)
{
    const chirp_run *run = l->run;
    CHIRP_TRY(chirp_conditioning_create(run, &l->conditioning, err));
    CHIRP_TRY(create_steps(l, err));
    CHIRP_TRY(chirp_filtering_create(run, &l->filtering, err));
    l->feeder.run = run;
    l->feeder.lookahead = run->online ? l->conditioning.lookahead : 0;
    l->feeder.schedule.stride_s = run->stride_s;
    if (!run->online)
        return chirp_results_create(run, &l->results, err);
    const chirp_early *early = &l->filtering.early;
    CHIRP_TRY(chirp_online_create(run, early->searches, early->count, &l->online, err));
    l->feeder.schedule.position_s = chirp_online_resume_s(l->online);
    return CHIRP_OK;
}

static void free_parts(loop *l)
{
    chirp_results_free(l->results);
    chirp_online_free(l->online);
    chirp_feeder_free(&l->feeder);
    chirp_conditioning_free(&l->conditioning);
    chirp_filtering_free(&l->filtering);
    for (size_t i = 0; i < l->depth; i++)
        for (int d = 0; d < l->run->detector_count; d++)
            chirp_conditioned_free(&l->steps[i].blocks[d]);
    for (size_t i = 0; i < OFFLINE_DEPTH; i++)
        chirp_found_free(&l->found[i]);
    free(l->steps);
}

static chirp_status stream(loop *l, chirp_error *err)
{
    const chirp_run *run = l->run;
    const chirp_stage stages[] = {
        {.lanes = run->detector_count, .run = condition, .teams = l->conditioning.teams},
        {.lanes = 1, .run = filter, .teams = l->filtering.teams, .lead = OFFLINE_DEPTH},
        {.lanes = run->detector_count, .run = join},
        {.lanes = 1, .run = run->online ? report : record}};
    const chirp_pipeline pipeline = {.context = l,
                                     .depth = l->depth,
                                     .feed = feed,
                                     .stages = stages,
                                     .stage_count = CHIRP_COUNT(stages)};
    const int workers = chirp_engine_worker_count(run->engine);
    chirp_log_info("%s (templates: %zu, the longest %.1f s; engine: %s; workers: %d, on %s%s)",
                   run->online ? "following the folders" : "searching", chirp_bank_count(run->bank),
                   run->longest_s, chirp_engine_name(run->engine), workers,
                   chirp_engine_worker_name(run->engine, 0),
                   run->options->engine.devices.gpu_count > 1 ? " and others" : "");
    if (!run->online)
        chirp_log_progress(0);
    const chirp_status status = chirp_pipeline_run(&pipeline, err);
    chirp_log_progress(1);
    return run->online ? chirp_online_finish(l->online, status, err)
                       : chirp_results_finish(l->results, status, err);
}

static chirp_status merge(const chirp_run *run, chirp_error *err)
{
    chirp_results *results;
    CHIRP_TRY(chirp_results_create(run, &results, err));
    const chirp_status status = chirp_results_finish(results, CHIRP_OK, err);
    chirp_results_free(results);
    return status;
}

chirp_status chirp_search(const chirp_search_options *options, chirp_error *err)
{
    chirp_run run;
    chirp_status status = chirp_run_prepare(options, &run, err);
    if (status == CHIRP_OK && run.engine) {
        loop l = {.run = &run};
        status = create_parts(&l, err);
        if (status == CHIRP_OK)
            status = stream(&l, err);
        free_parts(&l);
    } else if (status == CHIRP_OK && run.shards.count > 0 && !run.earlier.is_finished) {
        status = merge(&run, err);
    }
    if (options->was_finished)
        *options->was_finished = run.earlier.is_finished;
    chirp_run_free(&run);
    return status;
}
