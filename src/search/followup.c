#include "search/followup.h"

#include "core/hd.h"
#include "core/threads.h"
#include "search/measure.h"
#include "sink/gracedb.h"

#include <math.h>
#include <stdlib.h>

enum { BEST = 5 };    /* candidates that are notable offline, whatever their rates */
enum { BATCH = 256 }; /* candidates whose series are held at a time */

static chirp_status save(const chirp_run *run, const chirp_subject *item, chirp_error *err)
{
    CHIRP_TRY(chirp_series_write(chirp_folder_path(run->folder, CHIRP_OUTPUT_FOLLOWUP),
                                 item->candidate, &item->series, err));
    return chirp_gracedb_write(run->options->folder, item->candidate, &item->series,
                               run->options->coinc_far_hz, err);
}

/* Each file waits for the disk, so a search's many are written side by side. */
static chirp_status save_all(const chirp_run *run, const chirp_subject *items, size_t count,
                             chirp_error *err)
{
    chirp_status status = CHIRP_OK;
#pragma omp parallel for schedule(dynamic) if (!run->online && count > 1)
    for (size_t i = 0; i < count; i++) {
        chirp_error own;
        chirp_keep_failure(save(run, &items[i], &own), &own, &status, err);
    }
    return status;
}

static chirp_status follow_batch(const chirp_run *run, const chirp_conditioned *blocks,
                                 chirp_subject *items, size_t count, chirp_error *err)
{
    chirp_status status = chirp_measure_subjects(run, blocks, items, count, err);
    if (status == CHIRP_OK)
        status = save_all(run, items, count, err);
    for (size_t i = 0; i < count; i++)
        chirp_series_free(&items[i].series);
    return status;
}

/* The least rank among the BEST highest. */
static double rank_of_best(const chirp_candidate *candidates, size_t count)
{
    double ceiling = INFINITY;
    for (int place = 0; place < BEST; place++) {
        double highest = -INFINITY;
        for (size_t i = 0; i < count; i++)
            if (candidates[i].stat < ceiling)
                highest = fmax(highest, candidates[i].stat);
        ceiling = highest;
    }
    return ceiling;
}

static chirp_subject subject_of(const chirp_run *run, chirp_candidate *candidate,
                                double notable_stat)
{
    return (chirp_subject){
        .candidate = candidate,
        .series = {.model = candidate->tmpl.model, .order = candidate->tmpl.order},
        .is_notable = candidate->stat >= notable_stat ||
                      chirp_far_may_be_under(candidate->far, run->options->coinc_far_hz)};
}

chirp_status chirp_follow_up(const chirp_run *run, const chirp_conditioned *blocks,
                             chirp_candidate *candidates, size_t count, chirp_error *err)
{
    const double far_hz = run->options->followup_far_hz;
    if (count == 0 || far_hz == 0)
        return CHIRP_OK;
    chirp_subject *items = calloc(CHIRP_MIN(count, BATCH), sizeof *items);
    if (!items)
        return chirp_fail_memory(err, "follow-up");
    const double notable_stat = run->online ? INFINITY : rank_of_best(candidates, count);
    chirp_status status = CHIRP_OK;
    for (size_t i = 0; i < count && status == CHIRP_OK;) {
        size_t chosen = 0;
        for (; i < count && chosen < BATCH; i++)
            if (chirp_far_may_be_under(candidates[i].far, far_hz))
                items[chosen++] = subject_of(run, &candidates[i], notable_stat);
        if (chosen > 0 && (run->online || !chirp_run_stopping(run)))
            status = follow_batch(run, blocks, items, chosen, err);
    }
    free(items);
    return status;
}
