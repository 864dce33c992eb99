/* One block, from its layout to its accounts. Times count samples unless their names say else. */
#include "chirp/condition.h"

#include "condition/accounts.h"
#include "condition/drift.h"
#include "condition/spectrum.h"
#include "core/array.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_GATE_PASSES = 12, MAX_BLOCK_SAMPLES = 1 << 28 };

/* The share of the PSD below which the model for prediction does not go. */
static const double MODEL_FLOOR = 0.01;
/* A given PSD that inflates SNRs by more than this would leave nothing but triggers. */
static const double WORST_MISFIT = 100;

struct chirp_conditioner {
    chirp_source *source;
    int detector;
    chirp_segment extent; /* GPS time outside it is not accounted for */
    double gate_threshold, drift_window_s, lookahead_s;
    int64_t before_s, after_s; /* the whitened strain that a block holds around its span */
    chirp_psd given_psd;
    const chirp_psd *earlier_psd;
    int64_t earlier_psd_s;
    chirp_store store;
    chirp_whitener whitener;
};

typedef struct {
    chirp_segment span, wanted;
    double history_s;        /* see chirp_block */
    chirp_segments usable;   /* for the PSD: valid, near enough and not gated */
    chirp_segments filtered; /* valid, and long enough to whiten */
    chirp_segments open;     /* the same, less the gates */
    chirp_segments analysed;
    chirp_gates gates;
    chirp_spectrum spectrum;
    chirp_misfit misfit;    /* of a given PSD */
    chirp_skip_reason lost; /* why `filtered` is more than `analysed` */
    chirp_psd model;
    chirp_whitened whitened;
} job;

static chirp_status find_extent(chirp_conditioner *c, chirp_error *err)
{
    c->extent = (chirp_segment){0, INT64_MAX};
    if (chirp_source_follows(c->source))
        return CHIRP_OK;
    chirp_segments files = {0};
    const chirp_status status = chirp_source_segments(c->source, c->detector, &files, err);
    if (files.count > 0)
        c->extent = (chirp_segment){files.items[0].start, files.items[files.count - 1].end};
    chirp_segments_free(&files);
    return status;
}

static chirp_status set_up(chirp_conditioner *c, const chirp_condition_options *options,
                           chirp_error *err)
{
    CHIRP_TRY(chirp_store_create(options, c->source, c->detector, &c->store, err));
    CHIRP_TRY(chirp_whitener_create(&c->store.band, &c->whitener, err));
    const double longest_s = (double)MAX_BLOCK_SAMPLES / 2 / options->sample_rate_hz;
    if (!(options->history_s >= 0 && options->margin_s >= 0 &&
          options->history_s + 2 * options->margin_s <= longest_s))
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "the longest template lasts %g s, past the limit of %g s at %d Hz; raise "
                          "filter.f_low",
                          options->history_s, longest_s, options->sample_rate_hz);
    c->gate_threshold = options->gate_threshold;
    c->lookahead_s = options->lookahead_s;
    c->earlier_psd = options->earlier_psd;
    c->earlier_psd_s = options->earlier_psd_s;
    c->drift_window_s = options->psd ? 0 : options->drift_window_s;
    c->before_s = (int64_t)ceil(options->history_s + options->margin_s) + CHIRP_WHITEN_REACH_S;
    c->after_s = (int64_t)ceil(options->margin_s) + CHIRP_WHITEN_REACH_S;
    if (options->psd) {
        CHIRP_TRY(chirp_psd_copy(options->psd, &c->given_psd, err));
        chirp_whitener_design(&c->whitener, options->psd);
    }
    return find_extent(c, err);
}

chirp_status chirp_conditioner_create(const chirp_condition_options *options, chirp_source *source,
                                      int detector, chirp_conditioner **out, chirp_error *err)
{
    *out = NULL;
    chirp_conditioner *c = calloc(1, sizeof *c);
    if (!c)
        return chirp_fail_memory(err, "a conditioner");
    c->source = source;
    c->detector = detector;
    const chirp_status status = set_up(c, options, err);
    if (status == CHIRP_OK)
        *out = c;
    else
        chirp_conditioner_free(c);
    return status;
}

void chirp_conditioner_free(chirp_conditioner *conditioner)
{
    if (!conditioner)
        return;
    chirp_psd_free(&conditioner->given_psd);
    chirp_store_free(&conditioner->store);
    chirp_whitener_free(&conditioner->whitener);
    free(conditioner);
}

void chirp_conditioned_free(chirp_conditioned *conditioned)
{
    chirp_segments_free(&conditioned->analysed);
    chirp_psd_free(&conditioned->psd);
    free(conditioned->skipped);
    free(conditioned->gates);
    free(conditioned->drift.variances);
    free(conditioned->samples);
    *conditioned = (chirp_conditioned){0};
}

/* The newest sample is treated like any end of the data: what follows it is predicted. So only the
 * band-pass and the taper must lie beyond the span, with some room for a whitened merger to ring.
 */
chirp_gps chirp_conditioner_lookahead(const chirp_conditioner *conditioner)
{
    const chirp_band *band = &conditioner->store.band;
    const int64_t least = band->settle + (int64_t)(2 * CHIRP_TAPER_S * band->rate_hz);
    const int64_t asked = llround(conditioner->lookahead_s * band->rate_hz);
    return chirp_gps_of_sample(CHIRP_MAX(least, asked), band->rate_hz);
}

static void drop_short_runs(const chirp_conditioner *c, chirp_segments *runs)
{
    size_t kept = 0;
    for (size_t i = 0; i < runs->count; i++)
        if (runs->items[i].end - runs->items[i].start >= chirp_whitener_least_run(&c->whitener))
            runs->items[kept++] = runs->items[i];
    runs->count = kept;
}

static chirp_status hold(chirp_conditioner *c, chirp_segment held, job *j, chirp_error *err)
{
    const int64_t rate = c->store.band.rate_hz;
    const chirp_segment seconds = {held.start / rate, held.end / rate};
    CHIRP_TRY(chirp_source_follows(c->source) ? chirp_store_load_newest(&c->store, seconds, err)
                                              : chirp_store_load(&c->store, seconds, err));
    return chirp_segments_clip(&c->store.valid, held, &j->usable, err);
}

/* Holds what is `needed` and what the PSD may come from. Files are read further afield only if the
 * strain around the span's middle has holes. */
static chirp_status load(chirp_conditioner *c, chirp_segment needed, job *j, chirp_error *err)
{
    const int64_t rate = c->store.band.rate_hz;
    const int64_t reach = c->given_psd.count > 0 ? 0 : CHIRP_PSD_SPAN_S * rate;
    const int64_t earliest = CHIRP_MIN(needed.start, j->span.start / rate * rate - reach);
    if (chirp_source_follows(c->source)) {
        chirp_source_forget(c->source, c->detector,
                            (earliest / rate - CHIRP_PSD_SPAN_S) * CHIRP_SECOND);
        return hold(c, (chirp_segment){earliest, needed.end}, j, err);
    }
    const int64_t middle = (j->span.start + j->span.end) / (2 * rate) * rate;
    const chirp_segment near = {middle - reach / 2, middle + reach / 2};
    const chirp_segment wide = {earliest, CHIRP_MAX(needed.end, j->span.end + reach)};
    /* An end of the files is a hole that is known before reading, which need not be done twice. */
    if (reach > 0 && (near.start / rate * CHIRP_SECOND <= c->extent.start ||
                      near.end / rate * CHIRP_SECOND >= c->extent.end))
        return hold(c, wide, j, err);
    CHIRP_TRY(hold(
        c, (chirp_segment){CHIRP_MIN(needed.start, near.start), CHIRP_MAX(needed.end, near.end)}, j,
        err));
    return chirp_segments_length(&j->usable, near) == reach ? CHIRP_OK : hold(c, wide, j, err);
}

/* The whole seconds of a block that has these samples' triggers. */
static chirp_segment with_room(const chirp_conditioner *c, chirp_segment span)
{
    const int64_t rate = c->store.band.rate_hz;
    return (chirp_segment){(span.start / rate - c->before_s) * rate,
                           (chirp_ceil_div(span.end, rate) + c->after_s) * rate};
}

/* Loads the strain, and finds its valid parts. */
static chirp_status gather(chirp_conditioner *c, chirp_segment span, job *j, chirp_error *err)
{
    const int rate_hz = c->store.band.rate_hz;
    const int64_t rate = rate_hz, reach = CHIRP_WHITEN_REACH_S * rate;
    j->span = (chirp_segment){chirp_gps_to_sample(span.start, rate_hz),
                              chirp_gps_to_sample(span.end, rate_hz)};
    j->wanted = with_room(c, j->span);
    chirp_segment needed = {j->wanted.start - reach, j->wanted.end + reach};
    if (chirp_source_follows(c->source))
        needed.end = chirp_ceil_div(span.end + chirp_conditioner_lookahead(c), CHIRP_SECOND) * rate;
    CHIRP_TRY(load(c, needed, j, err));
    CHIRP_TRY(chirp_segments_clip(&c->store.valid, needed, &j->filtered, err));
    drop_short_runs(c, &j->filtered);
    return chirp_segments_clip(&j->filtered, j->span, &j->analysed, err);
}

static chirp_segment hull(const chirp_segments *set)
{
    return (chirp_segment){set->items[0].start, set->items[set->count - 1].end};
}

/* Templates far longer than the strain that there is are cut at twice its length. As much room
 * again keeps the ringing of that cut from wrapping round. */
static void shorten(const chirp_conditioner *c, job *j)
{
    const int64_t rate = c->store.band.rate_hz, spare_s = 16;
    const int64_t there_s = chirp_ceil_div(j->wanted.end - j->filtered.items[0].start, rate);
    const int64_t before_s = 3 * there_s + 2 * spare_s;
    if (2 * before_s > c->before_s)
        return;
    j->history_s = (double)(2 * there_s + spare_s);
    j->wanted.start += (c->before_s - before_s) * rate;
}

/* The block is cut down to the data that is there only if that halves it, since each new length
 * costs the engine new plans. */
static chirp_status lay_out(const chirp_conditioner *c, job *j, chirp_conditioned *out,
                            chirp_error *err)
{
    const int rate = c->store.band.rate_hz;
    const size_t full = chirp_engine_block_length((size_t)(j->wanted.end - j->wanted.start), rate);
    j->wanted = with_room(c, hull(&j->analysed));
    shorten(c, j);
    const size_t least = chirp_engine_block_length((size_t)(j->wanted.end - j->wanted.start), rate);
    const size_t length = 2 * least <= full ? least : full;
    CHIRP_TRY(chirp_reserve(&out->samples, &out->samples_capacity, length + length / CHIRP_CELL,
                            sizeof(float), err));
    j->whitened = (chirp_whitened){j->wanted.start, length, out->samples, out->samples + length};

    const int64_t reach = (int64_t)CHIRP_WHITEN_REACH_S * rate;
    CHIRP_TRY(chirp_segments_clip(&j->filtered,
                                  (chirp_segment){j->wanted.start - reach, j->wanted.end + reach},
                                  &j->open, err));
    drop_short_runs(c, &j->open);
    return CHIRP_OK;
}

static const chirp_psd *psd_of(const chirp_conditioner *c, const job *j)
{
    return c->given_psd.count > 0 ? &c->given_psd : &j->spectrum.smooth;
}

/* Even with a given PSD the estimate is of use: it knows the lines that are really there. */
static chirp_status update_spectrum(chirp_conditioner *c, job *j, chirp_error *err)
{
    const chirp_segment target = hull(&j->analysed);
    const int64_t centre = chirp_source_follows(c->source)
                               ? j->wanted.end
                               : target.start + (target.end - target.start) / 2;
    CHIRP_TRY(chirp_spectrum_estimate(&c->store, &j->usable, centre, target, &j->spectrum, err));
    if (j->spectrum.smooth.count == 0 && c->earlier_psd &&
        j->span.end / c->store.band.rate_hz <= c->earlier_psd_s + 2 * CHIRP_PSD_SPAN_S)
        CHIRP_TRY(chirp_psd_copy(c->earlier_psd, &j->spectrum.smooth, err));
    if (c->given_psd.count > 0)
        j->misfit = chirp_spectrum_misfit(&j->spectrum, &c->given_psd, &c->store.band);
    else if (j->spectrum.smooth.count > 0)
        chirp_whitener_design(&c->whitener, &j->spectrum.smooth);
    return CHIRP_OK;
}

/* Why nothing can be searched with the spectrum, if that is so. */
static chirp_skip_reason spectrum_fault(const chirp_conditioner *c, const job *j)
{
    if (c->given_psd.count > 0)
        return j->misfit.inspiral > WORST_MISFIT ? CHIRP_SKIP_MISFIT : CHIRP_SKIP_NONE;
    if (j->spectrum.smooth.count == 0)
        return CHIRP_SKIP_NO_PSD;
    return chirp_spectrum_is_strain(&j->spectrum) ? CHIRP_SKIP_NONE : CHIRP_SKIP_NOT_STRAIN;
}

/* The spectrum of the stored strain at every frequency, for continuing it into holes. */
static chirp_status update_model(const chirp_conditioner *c, job *j, chirp_error *err)
{
    const chirp_band *band = &c->store.band;
    chirp_psd *model = &j->model;
    chirp_psd_free(model);
    CHIRP_TRY(chirp_psd_create(1.0 / CHIRP_PSD_SEGMENT_S, band->rate_hz / 2.0, model, err));
    double least = INFINITY;
    for (size_t k = (size_t)ceil(band->f_low_hz / model->df_hz); k < model->count; k++) {
        model->values[k] = chirp_psd_at(psd_of(c, j), (double)k * model->df_hz);
        least = fmin(least, model->values[k]);
    }
    for (size_t k = 0; k < model->count; k++) {
        const double known = isfinite(model->values[k]) ? model->values[k] : least;
        const double seen = j->spectrum.raw.count > 0 ? j->spectrum.raw.values[k] : 0;
        model->values[k] = fmax(seen, MODEL_FLOOR * known);
    }
    return CHIRP_OK;
}

static chirp_status apply_gates(const chirp_conditioner *c, job *j, chirp_error *err)
{
    for (size_t i = 0; i < j->gates.count; i++) {
        CHIRP_TRY(chirp_segments_remove(&j->open, j->gates.items[i].zeroed, err));
        CHIRP_TRY(chirp_segments_remove(&j->usable, j->gates.items[i].zeroed, err));
    }
    drop_short_runs(c, &j->open);
    return CHIRP_OK;
}

/* Whitening smears a glitch, so it is cut from the strain, which is then whitened again. */
static chirp_status whiten_and_gate(chirp_conditioner *c, job *j, chirp_error *err)
{
    for (int pass = 0;; pass++) {
        bool changed = false;
        CHIRP_TRY(update_model(c, j, err));
        CHIRP_TRY(chirp_whiten(&c->whitener, &c->store, &j->open, &j->model, j->wanted,
                               &j->whitened, err));
        if (c->gate_threshold > 0 && pass < MAX_GATE_PASSES)
            CHIRP_TRY(chirp_gates_find(&j->whitened, &c->store.band, c->gate_threshold,
                                       fmax(1, j->misfit.strain), &j->gates, &changed, err));
        if (!changed)
            return CHIRP_OK;
        CHIRP_TRY(apply_gates(c, j, err));
        CHIRP_TRY(update_spectrum(c, j, err));
    }
}

static chirp_status drop_long_gates(const chirp_conditioner *c, job *j, chirp_error *err)
{
    for (size_t i = 0; i < j->filtered.count; i++) {
        const chirp_segment run = j->filtered.items[i];
        chirp_segment closed = {run.start, run.start};
        for (size_t k = chirp_segments_find(&j->open, run.start); closed.start < run.end; k++) {
            const chirp_segment next =
                k < j->open.count ? j->open.items[k] : (chirp_segment){run.end, run.end};
            closed.end = CHIRP_MIN(next.start, run.end);
            if (closed.end - closed.start > (int64_t)CHIRP_LONG_GATE_S * c->store.band.rate_hz)
                CHIRP_TRY(chirp_segments_remove(&j->analysed, closed, err));
            closed.start = next.end;
        }
    }
    return CHIRP_OK;
}

static chirp_status make_block(chirp_conditioner *c, job *j, chirp_conditioned *out,
                               chirp_error *err)
{
    if (j->analysed.count == 0)
        return CHIRP_OK;
    CHIRP_TRY(chirp_gates_add_listed(&c->store.quality->gated, hull(&j->usable),
                                     c->store.band.rate_hz, &j->gates, err));
    CHIRP_TRY(apply_gates(c, j, err));
    CHIRP_TRY(update_spectrum(c, j, err));
    j->lost = spectrum_fault(c, j);
    if (j->lost) {
        j->analysed.count = 0;
        return CHIRP_OK;
    }
    j->lost = CHIRP_SKIP_LOUD;
    CHIRP_TRY(lay_out(c, j, out, err));
    CHIRP_TRY(apply_gates(c, j, err));
    CHIRP_TRY(whiten_and_gate(c, j, err));
    CHIRP_TRY(drop_long_gates(c, j, err));
    if (j->analysed.count == 0)
        return CHIRP_OK;
    const chirp_segment there = hull(&j->analysed);
    const chirp_whitened *w = &j->whitened;
    out->misfit = j->misfit.inspiral;
    out->epoch_s = w->origin / c->store.band.rate_hz;
    out->block = (chirp_block){.whitened = w->samples,
                               .length = w->length,
                               .psd = &out->psd,
                               .coverage = w->coverage,
                               .first = (size_t)(there.start - w->origin),
                               .end = (size_t)(there.end - w->origin),
                               .history_s = j->history_s};
    CHIRP_TRY(chirp_whitener_response(&c->whitener, &out->psd, err));
    if (c->drift_window_s == 0)
        return CHIRP_OK;
    return chirp_drift_remove(w, &c->store.band, &out->psd, c->drift_window_s, out, err);
}

static void free_job(job *j)
{
    chirp_segments_free(&j->usable);
    chirp_segments_free(&j->filtered);
    chirp_segments_free(&j->open);
    chirp_segments_free(&j->analysed);
    chirp_spectrum_free(&j->spectrum);
    chirp_psd_free(&j->model);
    free(j->gates.items);
}

chirp_status chirp_condition_span(chirp_conditioner *conditioner, chirp_segment asked,
                                  chirp_conditioned *out, chirp_error *err)
{
    chirp_conditioner *c = conditioner;
    const int64_t start_s = asked.start / CHIRP_SECOND, end_s = asked.end / CHIRP_SECOND;
    out->block = (chirp_block){0};
    out->epoch_s = start_s;
    out->misfit = 0;
    out->analysed.count = out->skipped_count = out->gate_count = out->drift.step = 0;
    const int64_t longest_s = MAX_BLOCK_SAMPLES / 2 / c->store.band.rate_hz;
    if (end_s - start_s > longest_s)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "a stride of %lld s is past the limit of %lld s",
                          (long long)(end_s - start_s), (long long)longest_s);

    const chirp_segment span = chirp_segment_overlap(asked, c->extent);
    if (span.end <= span.start)
        return CHIRP_OK;

    job j = {0};
    chirp_status status = gather(c, asked, &j, err);
    if (status == CHIRP_OK)
        status = make_block(c, &j, out, err);
    if (status == CHIRP_OK)
        status = chirp_accounts_write(&c->store, span, &j.analysed, &j.filtered, j.lost, &j.gates,
                                      out, err);
    free_job(&j);
    return status;
}

chirp_status chirp_condition(chirp_conditioner *conditioner, int64_t start_s, int64_t end_s,
                             chirp_conditioned *out, chirp_error *err)
{
    return chirp_condition_span(
        conditioner, (chirp_segment){start_s * CHIRP_SECOND, end_s * CHIRP_SECOND}, out, err);
}
