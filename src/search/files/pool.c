#include "search/files/pool.h"

#include "coinc/cluster.h"
#include "search/candidate.h"
#include "search/files/resume.h"
#include "search/followup.h"
#include "sink/candidates.h"

#include <stdlib.h>

enum { BATCH = 256 }; /* candidates followed up at a time; each thread sets up anew for each */

typedef struct {
    const chirp_pooling *pooling;
    size_t *observed;
    chirp_clusters *clusters;
    chirp_events stored, winners;
    chirp_candidate_file *file;
    chirp_candidate *batch;
    size_t count;
    chirp_status followup_status;
    chirp_error followup_error;
} pool;

static chirp_status follow_up(pool *p, chirp_error *err)
{
    const chirp_run *run = p->pooling->run;
    CHIRP_TRY(chirp_follow_up(run, NULL, p->batch, p->count, err));
    return chirp_run_stopping(run)
               ? chirp_fail(err, CHIRP_ERR_IO, "stopped before the end of the follow-up")
               : CHIRP_OK;
}

static chirp_status publish_batch(pool *p, chirp_error *err)
{
    const chirp_search_options *options = p->pooling->run->options;
    if (p->pooling->follow_up && p->followup_status == CHIRP_OK)
        p->followup_status = follow_up(p, &p->followup_error);
    for (size_t i = 0; i < p->count; i++) {
        const chirp_candidate *c = &p->batch[i];
        CHIRP_TRY(chirp_candidate_file_append(p->file, c, err));
        if (options->on_candidate)
            options->on_candidate(options->context, c);
        for (int level = 0; level < CHIRP_FAR_LEVELS; level++)
            p->observed[level] +=
                c->trigger_count > 1 && c->far.hz > 0 && c->far.hz < chirp_far_level_hz(level);
    }
    p->count = 0;
    return CHIRP_OK;
}

static chirp_status take_winners(pool *p, chirp_error *err)
{
    for (size_t i = 0; i < p->winners.count; i++) {
        const chirp_event *event = &p->winners.items[i];
        const chirp_far far = chirp_coinc_far(p->pooling->totals->coinc, event);
        if (!chirp_far_may_be_under(far, CHIRP_REPORTED_FAR_HZ))
            continue;
        chirp_candidate *candidate = &p->batch[p->count++];
        chirp_candidate_make(p->pooling->run, event, far, candidate);
        candidate->hardware_injections = event->hardware;
        if (p->count == BATCH)
            CHIRP_TRY(publish_batch(p, err));
    }
    p->winners.count = 0;
    return CHIRP_OK;
}

static chirp_status add_chunk(pool *p, size_t index, const chirp_events *events, chirp_error *err)
{
    const chirp_gps start = p->pooling->run->portion.chunks[index].start;
    CHIRP_TRY(chirp_clusters_advance(p->clusters, start - CHIRP_CHUNK_REACH, &p->winners, err));
    for (size_t i = 0; i < events->count; i++)
        CHIRP_TRY(chirp_clusters_add(p->clusters, &events->items[i], err));
    return take_winners(p, err);
}

static chirp_status publish_all(pool *p, chirp_error *err)
{
    const chirp_pooling *pooling = p->pooling;
    const chirp_run *run = pooling->run;
    const chirp_gps window = (chirp_gps)(run->options->coinc_cluster_window_s * CHIRP_SECOND);
    CHIRP_TRY(chirp_clusters_create(window, &p->clusters, err));
    CHIRP_TRY(chirp_candidate_file_create(chirp_folder_path(run->folder, CHIRP_OUTPUT_CANDIDATES),
                                          &p->file, err));
    for (size_t i = run->portion.first; i < pooling->end; i++) {
        CHIRP_TRY(
            chirp_chunk_file_events(chirp_resume_chunk(run, i), pooling->totals, &p->stored, err));
        CHIRP_TRY(add_chunk(p, i, &p->stored, err));
    }
    if (pooling->rest->count > 0)
        CHIRP_TRY(add_chunk(p, pooling->end, pooling->rest, err));
    CHIRP_TRY(chirp_clusters_take(p->clusters, &p->winners, err));
    CHIRP_TRY(take_winners(p, err));
    CHIRP_TRY(publish_batch(p, err));
    CHIRP_TRY(chirp_candidate_file_sync(p->file, err));
    if (p->followup_status != CHIRP_OK)
        *err = p->followup_error;
    return p->followup_status;
}

chirp_status chirp_pool_candidates(const chirp_pooling *pooling, size_t observed[CHIRP_FAR_LEVELS],
                                   chirp_error *err)
{
    pool p = {.pooling = pooling, .observed = observed, .batch = calloc(BATCH, sizeof *p.batch)};
    const chirp_status status =
        p.batch ? publish_all(&p, err) : chirp_fail_memory(err, "candidates");
    chirp_candidate_file_close(p.file);
    chirp_clusters_free(p.clusters);
    chirp_events_free(&p.stored);
    chirp_events_free(&p.winners);
    free(p.batch);
    return status;
}
