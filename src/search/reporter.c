#include "search/reporter.h"

#include "coinc/coinc.h"
#include "core/array.h"
#include "search/announce.h"
#include "search/followup.h"
#include "search/outputs.h"
#include "sink/candidates.h"
#include "sink/spool.h"

#include <stdlib.h>

enum { BATCH = 4096 }; /* events read back at a time */

struct chirp_reporter {
    const chirp_run *run;
    chirp_segments injected;
    chirp_coinc *coinc;
    chirp_events events;
    chirp_spool spool;
    chirp_candidate_file *file;
    chirp_candidate *candidates;
    size_t capacity;
    chirp_status followup_status;
    chirp_error followup_error;
    size_t observed[CHIRP_FAR_LEVELS];
};

chirp_status chirp_reporter_create(const chirp_run *run, chirp_reporter **out, chirp_error *err)
{
    chirp_reporter *reporter = *out = calloc(1, sizeof *reporter);
    if (!reporter)
        return chirp_fail_memory(err, "candidates");
    reporter->run = run;
    chirp_coinc_options coinc;
    CHIRP_TRY(chirp_outputs_coinc_options(run, &reporter->injected, &coinc, err));
    CHIRP_TRY(chirp_coinc_create(&coinc, &reporter->coinc, err));
    CHIRP_TRY(chirp_spool_open(run->options->folder, &reporter->spool, err));
    return chirp_candidate_file_create(chirp_folder_path(run->folder, CHIRP_OUTPUT_CANDIDATES),
                                       &reporter->file, err);
}

void chirp_reporter_free(chirp_reporter *reporter)
{
    if (!reporter)
        return;
    chirp_coinc_free(reporter->coinc);
    chirp_segments_free(&reporter->injected);
    chirp_events_free(&reporter->events);
    chirp_spool_close(&reporter->spool);
    chirp_candidate_file_close(reporter->file);
    free(reporter->candidates);
    free(reporter);
}

static chirp_status publish(chirp_reporter *reporter, chirp_candidate *c, chirp_error *err)
{
    const chirp_search_options *options = reporter->run->options;
    CHIRP_TRY(chirp_candidate_file_append(reporter->file, c, err));
    if (options->on_candidate)
        options->on_candidate(options->context, c);
    for (int level = 0; level < CHIRP_FAR_LEVELS; level++)
        reporter->observed[level] +=
            c->trigger_count > 1 && c->far.hz > 0 && c->far.hz < chirp_far_level_hz(level);
    return CHIRP_OK;
}

/* A follow-up that fails costs no candidate: it fails the run once they are written. */
static chirp_status report_events(chirp_reporter *reporter, chirp_error *err)
{
    const size_t event_count = reporter->events.count;
    reporter->events.count = 0;
    size_t count = 0;
    for (size_t i = 0; i < event_count; i++) {
        const chirp_event *event = &reporter->events.items[i];
        const chirp_far far = chirp_coinc_far(reporter->coinc, event);
        if (!chirp_far_may_be_under(far, CHIRP_REPORTED_FAR_HZ))
            continue;
        CHIRP_TRY(chirp_reserve(&reporter->candidates, &reporter->capacity, count + 1,
                                sizeof(chirp_candidate), err));
        chirp_announce(reporter->run, event, far, &reporter->candidates[count++]);
    }
    if (reporter->followup_status == CHIRP_OK)
        reporter->followup_status = chirp_follow_up(reporter->run, NULL, reporter->candidates,
                                                    count, &reporter->followup_error);
    for (size_t i = 0; i < count; i++)
        CHIRP_TRY(publish(reporter, &reporter->candidates[i], err));
    return CHIRP_OK;
}

static chirp_status followup_outcome(const chirp_reporter *reporter, chirp_error *err)
{
    if (reporter->followup_status != CHIRP_OK)
        *err = reporter->followup_error;
    return reporter->followup_status;
}

static chirp_status spool_events(chirp_reporter *reporter, chirp_error *err)
{
    const chirp_status status = chirp_spool_write(&reporter->spool, &reporter->events, err);
    reporter->events.count = 0;
    return status;
}

chirp_status chirp_reporter_add(chirp_reporter *reporter, chirp_segment span,
                                const chirp_singles *singles, chirp_error *err)
{
    CHIRP_TRY(chirp_coinc_add(reporter->coinc, span, singles, &reporter->events, err));
    CHIRP_TRY(spool_events(reporter, err));
    return chirp_coinc_settle(reporter->coinc, &reporter->events, err);
}

static chirp_status report_spool(chirp_reporter *reporter, chirp_error *err)
{
    CHIRP_TRY(spool_events(reporter, err));
    CHIRP_TRY(chirp_spool_rewind(&reporter->spool, err));
    for (;;) {
        CHIRP_TRY(chirp_spool_read(&reporter->spool, BATCH, &reporter->events, err));
        if (reporter->events.count == 0)
            return CHIRP_OK;
        CHIRP_TRY(report_events(reporter, err));
    }
}

chirp_status chirp_reporter_finish(chirp_reporter *reporter, chirp_error *err)
{
    CHIRP_TRY(chirp_coinc_finish(reporter->coinc, &reporter->events, err));
    CHIRP_TRY(report_spool(reporter, err));
    CHIRP_TRY(chirp_candidate_file_sync(reporter->file, err));
    return followup_outcome(reporter, err);
}

chirp_significance chirp_reporter_significance(const chirp_reporter *reporter)
{
    return (chirp_significance){.foreground_s = chirp_coinc_foreground_s(reporter->coinc),
                                .background_s = chirp_coinc_background_s(reporter->coinc),
                                .observed = reporter->observed};
}
