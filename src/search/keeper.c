#include "search/keeper.h"

#include "core/clock.h"
#include "core/job_thread.h"

#include <math.h>
#include <stdlib.h>

/* A sheet's load is 1, and 1 more for so many triggers. */
enum { QUEUED_LOAD = 64, LOAD_TRIGGERS = 1 << 16 };

/* The time between checkpoints doubles from the first to the second. */
static const double FIRST_CHECKPOINT_S = 0.5, CHECKPOINT_PERIOD_S = 60;

/* summary.json is rewritten at most this often, and takes at most this share of a core. */
static const double SUMMARY_PERIOD_S = 0.1, SUMMARY_SHARE = 0.02;

typedef struct {
    chirp_sheet sheet;
    chirp_dated_psd psds[CHIRP_MAX_DETECTORS];
    double retention_s;
} delivery;

struct chirp_keeper {
    const chirp_run *run;
    chirp_gps resumed; /* the books' position at the start */
    chirp_job_thread *thread;

    /* The thread's own. */
    chirp_books *books;
    bool checkpoint_stale, summary_stale;
    double checkpoint_due_s, checkpoint_period_s, summary_due_s;
    double background_s; /* when it last looked */
};

static void discard(void *job)
{
    delivery *d = job;
    chirp_sheet_free(&d->sheet);
    for (int i = 0; i < CHIRP_MAX_DETECTORS; i++)
        chirp_psd_free(&d->psds[i].psd);
    free(d);
}

static chirp_status keep(void *context, void *job, chirp_error *err)
{
    chirp_keeper *k = context;
    delivery *d = job;
    for (int i = 0; i < d->sheet.detector_count; i++) {
        chirp_dated_psd *held = &k->books->checkpoint.psds[i], older = *held;
        if (d->psds[i].psd.count == 0)
            continue;
        if (older.psd.count == 0)
            k->checkpoint_due_s = 0;
        *held = d->psds[i];
        d->psds[i] = older;
    }
    k->books->retention_s = d->retention_s;
    k->checkpoint_stale = k->summary_stale = true;
    return chirp_books_add(k->books, &d->sheet, err);
}

static double thread_time_s(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static chirp_status renew_files(void *context, chirp_error *err)
{
    chirp_keeper *k = context;
    const double background_s =
        chirp_running_background_s(chirp_live_background(k->books->checkpoint.searches[0].live));
    if (background_s != k->background_s)
        k->checkpoint_stale = k->summary_stale = true;
    k->background_s = background_s;
    if (k->checkpoint_stale && chirp_clock_s() >= k->checkpoint_due_s) {
        CHIRP_TRY(chirp_books_save_checkpoint(k->books, err));
        k->checkpoint_stale = false;
        k->checkpoint_due_s = chirp_clock_s() + k->checkpoint_period_s;
        k->checkpoint_period_s = fmin(2 * k->checkpoint_period_s, CHECKPOINT_PERIOD_S);
    }
    if (k->summary_stale && chirp_clock_s() >= k->summary_due_s) {
        const double before_s = thread_time_s();
        CHIRP_TRY(chirp_books_write_summary(k->books, "running", err));
        k->summary_stale = false;
        k->summary_due_s =
            chirp_clock_s() + fmax((thread_time_s() - before_s) / SUMMARY_SHARE, SUMMARY_PERIOD_S);
    }
    return CHIRP_OK;
}

chirp_status chirp_keeper_create(chirp_books *books, chirp_keeper **out, chirp_error *err)
{
    chirp_keeper *k = *out = malloc(sizeof *k);
    if (!k)
        return chirp_fail_memory(err, "results");
    *k = (chirp_keeper){.run = books->checkpoint.run,
                        .resumed = books->checkpoint.position,
                        .books = books,
                        .checkpoint_period_s = FIRST_CHECKPOINT_S};
    const chirp_job_thread_options thread = {
        .context = k, .run = keep, .discard = discard, .tick = renew_files};
    return chirp_job_thread_start(&thread, &k->thread, err);
}

void chirp_keeper_free(chirp_keeper *keeper)
{
    if (keeper)
        chirp_job_thread_free(keeper->thread);
    free(keeper);
}

static chirp_status fill(const chirp_keeper *k, delivery *d, const chirp_conditioned *blocks,
                         const chirp_singles *singles, chirp_error *err)
{
    for (int i = 0; i < k->run->detector_count; i++)
        if (blocks[i].block.length > 0)
            CHIRP_TRY(chirp_dated_psd_set(&d->psds[i], blocks[i].block.psd,
                                          d->sheet.span.end / CHIRP_SECOND, err));
    return chirp_sheet_fill(&d->sheet, blocks, singles, k->resumed, err);
}

chirp_status chirp_keeper_add(chirp_keeper *keeper, chirp_segment span,
                              const chirp_conditioned *blocks, const chirp_singles *singles,
                              chirp_error *err)
{
    if (span.end <= keeper->resumed)
        return CHIRP_OK;
    CHIRP_TRY(chirp_job_thread_await(keeper->thread, QUEUED_LOAD, err));
    const chirp_run *run = keeper->run;
    delivery *d = malloc(sizeof *d);
    if (!d)
        return chirp_fail_memory(err, "results");
    *d = (delivery){.sheet = {.span = span,
                              .threshold = run->options->trigger_threshold,
                              .detector_count = run->detector_count},
                    .retention_s = run->options->retention_s};
    const chirp_status status = fill(keeper, d, blocks, singles, err);
    if (status != CHIRP_OK) {
        discard(d);
        return status;
    }
    double load = 1;
    for (int i = 0; i < run->detector_count; i++)
        load += (double)d->sheet.singles[i].triggers.count / LOAD_TRIGGERS;
    return chirp_job_thread_give(keeper->thread, d, load, err);
}

chirp_status chirp_keeper_finish(chirp_keeper *keeper, chirp_error *err)
{
    return chirp_job_thread_await(keeper->thread, 0, err);
}

chirp_status chirp_keeper_check(const chirp_keeper *keeper, chirp_error *err)
{
    return chirp_job_thread_check(keeper->thread, err);
}
