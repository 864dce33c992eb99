#include "search/daemon/state_writer.h"

#include "core/clock.h"
#include "core/job_thread.h"

#include <math.h>
#include <stdlib.h>

/* A span record's load is 1, and 1 more for so many triggers. */
enum { QUEUED_LOAD = 64, LOAD_TRIGGERS = 1 << 16 };

/* The time between checkpoints doubles from the first to the second. */
static const double FIRST_CHECKPOINT_S = 0.5, CHECKPOINT_PERIOD_S = 60;

/* summary.json is rewritten at most this often, and takes at most this share of a core. */
static const double SUMMARY_PERIOD_S = 0.1, SUMMARY_SHARE = 0.02;

typedef struct {
    chirp_span_record record;
    chirp_dated_psd psds[CHIRP_MAX_DETECTORS];
    double retention_s;
} delivery;

struct chirp_state_writer {
    const chirp_run *run;
    chirp_gps resumed; /* the state's position at the start */
    chirp_job_thread *thread;

    /* The thread's own. */
    chirp_state *state;
    bool checkpoint_stale, summary_stale;
    double checkpoint_due_s, checkpoint_period_s, summary_due_s;
    double background_s; /* when it last looked */
};

static void discard(void *job)
{
    delivery *d = job;
    chirp_span_record_free(&d->record);
    for (int i = 0; i < CHIRP_MAX_DETECTORS; i++)
        chirp_psd_free(&d->psds[i].psd);
    free(d);
}

static chirp_status keep(void *context, void *job, chirp_error *err)
{
    chirp_state_writer *w = context;
    delivery *d = job;
    for (int i = 0; i < d->record.detector_count; i++) {
        chirp_dated_psd *held = &w->state->checkpoint.psds[i], older = *held;
        if (d->psds[i].psd.count == 0)
            continue;
        if (older.psd.count == 0)
            w->checkpoint_due_s = 0;
        *held = d->psds[i];
        d->psds[i] = older;
    }
    w->state->retention_s = d->retention_s;
    w->checkpoint_stale = w->summary_stale = true;
    return chirp_state_add(w->state, &d->record, err);
}

static chirp_status renew_files(void *context, chirp_error *err)
{
    chirp_state_writer *w = context;
    const double background_s =
        chirp_running_background_s(chirp_live_background(w->state->checkpoint.searches[0].live));
    if (background_s != w->background_s)
        w->checkpoint_stale = w->summary_stale = true;
    w->background_s = background_s;
    if (w->checkpoint_stale && chirp_clock_s() >= w->checkpoint_due_s) {
        CHIRP_TRY(chirp_state_save_checkpoint(w->state, err));
        w->checkpoint_stale = false;
        w->checkpoint_due_s = chirp_clock_s() + w->checkpoint_period_s;
        w->checkpoint_period_s = fmin(2 * w->checkpoint_period_s, CHECKPOINT_PERIOD_S);
    }
    if (w->summary_stale && chirp_clock_s() >= w->summary_due_s) {
        const double before_s = chirp_read_clock_s(CLOCK_THREAD_CPUTIME_ID);
        CHIRP_TRY(chirp_state_write_summary(w->state, "running", err));
        w->summary_stale = false;
        w->summary_due_s =
            chirp_clock_s() +
            fmax((chirp_read_clock_s(CLOCK_THREAD_CPUTIME_ID) - before_s) / SUMMARY_SHARE,
                 SUMMARY_PERIOD_S);
    }
    return CHIRP_OK;
}

chirp_status chirp_state_writer_create(chirp_state *state, chirp_state_writer **out,
                                       chirp_error *err)
{
    chirp_state_writer *w = *out = malloc(sizeof *w);
    if (!w)
        return chirp_fail_memory(err, "results");
    *w = (chirp_state_writer){.run = state->checkpoint.run,
                              .resumed = state->checkpoint.position,
                              .state = state,
                              .checkpoint_period_s = FIRST_CHECKPOINT_S};
    const chirp_job_thread_options thread = {
        .context = w, .run = keep, .discard = discard, .tick = renew_files};
    return chirp_job_thread_start(&thread, &w->thread, err);
}

void chirp_state_writer_free(chirp_state_writer *writer)
{
    if (writer)
        chirp_job_thread_free(writer->thread);
    free(writer);
}

static chirp_status fill(const chirp_state_writer *w, delivery *d, const chirp_conditioned *blocks,
                         const chirp_singles *singles, chirp_error *err)
{
    for (int i = 0; i < w->run->detector_count; i++)
        if (blocks[i].block.length > 0)
            CHIRP_TRY(chirp_dated_psd_set(&d->psds[i], blocks[i].block.psd,
                                          d->record.span.end / CHIRP_SECOND, err));
    return chirp_span_record_fill(&d->record, blocks, singles, w->resumed, err);
}

chirp_status chirp_state_writer_add(chirp_state_writer *writer, chirp_segment span,
                                    const chirp_conditioned *blocks, const chirp_singles *singles,
                                    chirp_error *err)
{
    if (span.end <= writer->resumed)
        return CHIRP_OK;
    CHIRP_TRY(chirp_job_thread_await(writer->thread, QUEUED_LOAD, err));
    const chirp_run *run = writer->run;
    delivery *d = malloc(sizeof *d);
    if (!d)
        return chirp_fail_memory(err, "results");
    *d = (delivery){.record = {.span = span,
                               .threshold = run->options->trigger_threshold,
                               .detector_count = run->detector_count},
                    .retention_s = run->options->retention_s};
    const chirp_status status = fill(writer, d, blocks, singles, err);
    if (status != CHIRP_OK) {
        discard(d);
        return status;
    }
    double load = 1;
    for (int i = 0; i < run->detector_count; i++)
        load += (double)d->record.singles[i].triggers.count / LOAD_TRIGGERS;
    return chirp_job_thread_give(writer->thread, d, load, err);
}

chirp_status chirp_state_writer_finish(chirp_state_writer *writer, chirp_error *err)
{
    return chirp_job_thread_await(writer->thread, 0, err);
}

chirp_status chirp_state_writer_check(const chirp_state_writer *writer, chirp_error *err)
{
    return chirp_job_thread_check(writer->thread, err);
}
