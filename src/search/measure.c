#include "search/measure.h"

#include "coinc/singles.h"
#include "core/hd.h"
#include "core/threads.h"
#include "search/candidate.h"
#include "search/conditioning.h"
#include "search/schedule.h"
#include "search/surroundings.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SERIES_REACH (CHIRP_SECOND / 8) /* either side of the candidate */

/* One thread's work: one detector, for some of the candidates. */
typedef struct {
    const chirp_run *run;
    int detector;
    chirp_subject *items;
    size_t count;

    chirp_engine *engine; /* with the items' templates */
    chirp_singles series; /* a trigger at every sample */
    chirp_triggers peak;
    chirp_conditioner *conditioner;
    chirp_conditioned block;
} lane;

static chirp_status create_engine(lane *l, chirp_error *err)
{
    chirp_template *templates = calloc(l->count, sizeof *templates);
    if (!templates)
        return chirp_fail_memory(err, "follow-up");
    for (size_t i = 0; i < l->count; i++)
        templates[i] = l->items[i].candidate->tmpl;
    chirp_engine_options options = l->run->options->engine;
    options.kind = CHIRP_ENGINE_DIRECT;
    options.devices = (chirp_devices){0};
    const chirp_status status = chirp_engine_create(&options, templates, l->count, &l->engine, err);
    free(templates);
    return status;
}

/* Whether the candidate's triggers allow the signal to reach the detector at this time. */
static bool may_arrive(const lane *l, const chirp_candidate *candidate, chirp_gps time)
{
    const char *name = l->run->detectors[l->detector];
    const double sample_s = 1.0 / l->run->options->engine.sample_rate_hz;
    for (int i = 0; i < candidate->trigger_count; i++) {
        const chirp_candidate_trigger *t = &candidate->triggers[i];
        const double window_s =
            strcmp(t->detector, name) == 0
                ? 1.5 * sample_s
                : chirp_light_travel_s(t->detector, name) + l->run->options->coinc_pad_s;
        if (chirp_gps_seconds(llabs(time - t->time)) > window_s)
            return false;
    }
    return true;
}

static const chirp_trigger *loudest_allowed(const lane *l, const chirp_candidate *candidate,
                                            const chirp_singles *singles)
{
    const chirp_trigger *loudest = NULL;
    for (size_t i = 0; i < singles->triggers.count; i++) {
        const chirp_trigger *t = &singles->triggers.items[i];
        if (t->snr > (loudest ? loudest->snr : 0) &&
            may_arrive(l, candidate, chirp_singles_time(singles, t)))
            loudest = t;
    }
    return loudest;
}

static chirp_status copy_series(const chirp_singles *series, chirp_detector_series *out,
                                chirp_error *err)
{
    const chirp_triggers *samples = &series->triggers;
    const double start_s = chirp_gps_seconds(chirp_singles_time(series, samples->items));
    const double step_s = series->sample_ns / CHIRP_SECOND;
    CHIRP_TRY(chirp_curve_create(start_s, step_s, samples->count, &out->snr, err));
    CHIRP_TRY(chirp_curve_create(start_s, step_s, samples->count, &out->phase, err));
    for (size_t i = 0; i < samples->count; i++) {
        out->snr.values[i] = samples->items[i].snr;
        out->phase.values[i] = samples->items[i].phase_rad;
    }
    return CHIRP_OK;
}

/* Takes the lane's series and its peak. */
static chirp_status record(lane *l, chirp_subject *item, const chirp_conditioned *strain,
                           chirp_error *err)
{
    const char *name = l->run->detectors[l->detector];
    const chirp_trigger *peak = l->peak.items;
    const double steady_sigmasq = peak->sigmasq;
    chirp_drift_correct(&strain->drift, &l->peak);
    item->candidate->exact[l->detector] =
        chirp_candidate_trigger_make(name, chirp_singles_time(&l->series, peak), peak);

    chirp_detector_series *out = &item->series.detectors[l->detector];
    snprintf(out->name, sizeof out->name, "%s", name);
    out->chisq_bins = peak->chisq_bins;
    CHIRP_TRY(copy_series(&l->series, out, err));
    if (!item->is_notable)
        return CHIRP_OK;
    return chirp_surroundings(&l->run->options->engine, strain, &item->candidate->tmpl,
                              peak->sample, steady_sigmasq / peak->sigmasq, out, err);
}

static chirp_status measure(lane *l, size_t index, const chirp_conditioned *strain,
                            chirp_error *err)
{
    const chirp_candidate *candidate = l->items[index].candidate;
    chirp_singles *series = &l->series;
    const chirp_segment near = {candidate->time - SERIES_REACH, candidate->time + SERIES_REACH};
    const chirp_segment answered = {near.start, near.end + CHIRP_LOOK_BACK};
    if (chirp_segments_length(&strain->analysed, answered) == 0)
        return CHIRP_OK;
    const int rate_hz = l->run->options->engine.sample_rate_hz;
    const chirp_gps epoch = strain->epoch_s * CHIRP_SECOND;
    const chirp_samples around = {
        .first = chirp_gps_to_sample(CHIRP_MAX(near.start - epoch, 0), rate_hz),
        .end =
            CHIRP_MIN((size_t)chirp_gps_to_sample(near.end - epoch, rate_hz), strain->block.length),
        .stride = 1};
    series->epoch = epoch;
    series->sample_ns = (double)CHIRP_SECOND / rate_hz;
    CHIRP_TRY(chirp_engine_sample(l->engine, index, around, &series->triggers, err));

    const chirp_trigger *peak = loudest_allowed(l, candidate, series);
    if (!peak)
        return CHIRP_OK;
    CHIRP_TRY(chirp_engine_chisq(l->engine, peak - series->triggers.items, &l->peak, err));
    return record(l, &l->items[index], strain, err);
}

static chirp_status load(lane *l, const chirp_conditioned *strain, chirp_error *err)
{
    return strain->block.length ? chirp_engine_load(l->engine, &strain->block, err) : CHIRP_OK;
}

static chirp_status measure_on(lane *l, const chirp_conditioned *block, chirp_error *err)
{
    CHIRP_TRY(load(l, block, err));
    for (size_t i = 0; i < l->count; i++)
        CHIRP_TRY(measure(l, i, block, err));
    return CHIRP_OK;
}

static chirp_segment span_of(const chirp_run *run, const chirp_subject *item)
{
    return chirp_schedule_span(run->stride_s, item->candidate->time / CHIRP_SECOND);
}

static bool begins_span(const chirp_run *run, const chirp_subject *items, size_t index)
{
    return index == 0 || span_of(run, &items[index]).start != span_of(run, &items[index - 1]).start;
}

/* Conditions the very spans that the search did, so that the spectra are the same. */
static chirp_status condition_and_measure(lane *l, chirp_error *err)
{
    const chirp_run *run = l->run;
    const chirp_condition_options options = chirp_run_condition_options(run, l->detector);
    CHIRP_TRY(chirp_conditioner_create(&options, run->options->source, l->detector, &l->conditioner,
                                       err));
    for (size_t i = 0; i < l->count; i++) {
        if (begins_span(run, l->items, i)) {
            const chirp_segment span_s = span_of(run, &l->items[i]);
            CHIRP_TRY(chirp_condition(l->conditioner, span_s.start, span_s.end, &l->block, err));
            CHIRP_TRY(load(l, &l->block, err));
        }
        CHIRP_TRY(measure(l, i, &l->block, err));
    }
    return CHIRP_OK;
}

static chirp_status run_lane(lane l, const chirp_conditioned *blocks, chirp_error *err)
{
    omp_set_num_threads(1); /* an engine has a worker for each */
    chirp_status status = create_engine(&l, err);
    if (status == CHIRP_OK)
        status = blocks ? measure_on(&l, &blocks[l.detector], err) : condition_and_measure(&l, err);
    chirp_engine_free(l.engine);
    chirp_triggers_free(&l.series.triggers);
    chirp_triggers_free(&l.peak);
    chirp_conditioner_free(l.conditioner);
    chirp_conditioned_free(&l.block);
    return status;
}

/* The first item of the `wanted`-th span that has any, or else `count`. */
static size_t first_of_span(const chirp_run *run, const chirp_subject *items, size_t count,
                            size_t wanted)
{
    size_t first = 0;
    for (size_t begun = 0; first < count; first++)
        if (begins_span(run, items, first) && begun++ == wanted)
            break;
    return first;
}

/* Teams take whole spans, so that none is conditioned twice. Threads that have no lane help with
 * the others' passes over their blocks. */
chirp_status chirp_measure_subjects(const chirp_run *run, const chirp_conditioned *blocks,
                                    chirp_subject *items, size_t count, chirp_error *err)
{
    size_t spans = 0;
    for (size_t i = 0; i < count; i++)
        spans += begins_span(run, items, i);
    const size_t most_teams = chirp_conditioning_teams(run), teams = CHIRP_MIN(spans, most_teams);
    const size_t detectors = run->detector_count;
    chirp_status status = CHIRP_OK;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < teams * detectors; i++) {
        const size_t first = first_of_span(run, items, count, i / detectors * spans / teams),
                     end = first_of_span(run, items, count, (i / detectors + 1) * spans / teams);
        const lane l = {.run = run,
                        .detector = (int)(i % detectors),
                        .items = items + first,
                        .count = end - first};
        chirp_error own;
        if (l.count > 0)
            chirp_keep_failure(run_lane(l, blocks, &own), &own, &status, err);
    }
    return status == CHIRP_OK
               ? status
               : chirp_fail(err, status, "cannot follow up a candidate: %s", err->message);
}
