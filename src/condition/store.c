#include "condition/store.h"

#include "core/array.h"

#include <stdlib.h>
#include <string.h>

chirp_status chirp_store_create(const chirp_condition_options *options, chirp_source *source,
                                int detector, chirp_store *out, chirp_error *err)
{
    static const chirp_quality no_lists;
    *out = (chirp_store){.detector = chirp_source_detector_name(source, detector),
                         .quality = options->quality ? options->quality : &no_lists,
                         .seconds = {INT64_MAX, INT64_MAX}};
    CHIRP_TRY(chirp_band_choose(options->sample_rate_hz, options->f_low_hz, &out->band, err));
    if (options->injections && options->injections->count > 0)
        CHIRP_TRY(chirp_injector_create(options->injections, out->detector, &out->injector, err));
    /* With a known PSD, zeros are fair input: a signal with no noise. */
    return chirp_reader_create(source, detector, !options->psd, &out->reader, err);
}

void chirp_store_free(chirp_store *store)
{
    chirp_reader_free(store->reader);
    chirp_injector_free(store->injector);
    chirp_fir_free(&store->filter);
    chirp_segments_free(&store->valid);
    free(store->gaps);
    free(store->run.samples);
    free(store->samples);
}

double *chirp_store_at(const chirp_store *store, int64_t sample)
{
    return store->samples + (sample - store->seconds.start * store->band.rate_hz);
}

static chirp_status design_filter(chirp_store *store, int raw_rate_hz, chirp_error *err)
{
    const chirp_band *band = &store->band;
    const size_t length = chirp_fft_size((size_t)(band->rate_hz + 2 * band->settle));
    const size_t raw_length = length * (size_t)(raw_rate_hz / band->rate_hz);
    chirp_fir *filter = &store->filter;
    if (filter->in_length == raw_length)
        return CHIRP_OK;
    chirp_fir_free(filter);
    CHIRP_TRY(chirp_fir_create(raw_length, length, filter, err));
    const double beyond_hz = band->skirt_hz + band->transition_hz / 2;
    const double df_hz = band->rate_hz / (double)length;
    for (size_t k = 0; k <= length / 2; k++) {
        const double f_hz = (double)k * df_hz;
        const double inside_hz = fmin(f_hz - band->f_low_hz, band->f_high_hz - f_hz) + beyond_hz;
        filter->gain[k] = fmax(0, fmin(1, inside_hz / df_hz + 0.5));
    }
    chirp_fir_truncate(filter, (size_t)band->settle, chirp_window_kaiser);
    return CHIRP_OK;
}

/* The samples for which the band-pass lies wholly on the run. */
static chirp_segment settled(const chirp_store *store)
{
    const int64_t step = store->run.rate_hz / store->band.rate_hz;
    return (chirp_segment){chirp_ceil_div(store->run.start, step) + store->band.settle,
                           store->run.held.end / step - store->band.settle};
}

static chirp_status filter_second(chirp_store *store, chirp_error *err)
{
    chirp_raw_run *run = &store->run;
    const int64_t rate = store->band.rate_hz, settle = store->band.settle;
    const int64_t step = run->rate_hz / rate, first = run->second++ * rate;
    const chirp_segment kept =
        chirp_segment_overlap((chirp_segment){first, first + rate}, settled(store));
    if (kept.end <= kept.start)
        return CHIRP_OK;
    const chirp_segment tile = {(first - settle) * step, (first + rate + settle) * step};
    const chirp_segment there = chirp_segment_overlap(tile, run->held);
    chirp_fir *filter = &store->filter;
    memset(filter->in, 0, filter->in_length * sizeof(double));
    memcpy(filter->in + (there.start - tile.start), run->samples + (there.start - run->held.start),
           (size_t)(there.end - there.start) * sizeof(double));
    chirp_fir_apply(filter);
    memcpy(chirp_store_at(store, kept.start), filter->out + settle + (kept.start - first),
           (size_t)(kept.end - kept.start) * sizeof(double));
    return chirp_segments_add(&store->valid, kept, err);
}

/* Filters what has settled of the seconds that are not whole. More strain would do them again. */
static chirp_status filter_rest(chirp_store *store, chirp_error *err)
{
    const int64_t next = store->run.second;
    if (store->run.rate_hz > 0)
        while (store->run.second * store->band.rate_hz < settled(store).end)
            CHIRP_TRY(filter_second(store, err));
    store->run.second = next;
    return CHIRP_OK;
}

static chirp_status end_run(chirp_store *store, chirp_error *err)
{
    CHIRP_TRY(filter_rest(store, err));
    store->run.rate_hz = 0;
    return CHIRP_OK;
}

static chirp_status begin_run(chirp_store *store, const chirp_strain *strain, chirp_error *err)
{
    if (strain->rate_hz < store->band.rate_hz)
        return chirp_fail(
            err, CHIRP_ERR_INPUT,
            "%s strain at GPS %.0f is sampled at %d Hz, below filter.sample_rate (%d)",
            store->detector, chirp_gps_seconds(strain->span.start), strain->rate_hz,
            store->band.rate_hz);
    CHIRP_TRY(end_run(store, err));
    CHIRP_TRY(design_filter(store, strain->rate_hz, err));
    store->run.rate_hz = strain->rate_hz;
    store->run.start = strain->first;
    store->run.second = strain->first / strain->rate_hz;
    store->run.held = (chirp_segment){strain->first, strain->first};
    return CHIRP_OK;
}

static chirp_status add_strain(chirp_store *store, const chirp_strain *strain, chirp_error *err)
{
    chirp_raw_run *run = &store->run;
    if (run->rate_hz != strain->rate_hz)
        CHIRP_TRY(begin_run(store, strain, err));
    const size_t count = (size_t)(run->held.end - run->held.start);
    CHIRP_TRY(
        chirp_reserve(&run->samples, &run->capacity, count + strain->count, sizeof(double), err));
    memcpy(run->samples + count, strain->samples, strain->count * sizeof(double));
    if (store->injector)
        CHIRP_TRY(chirp_injector_add(store->injector, strain->first, strain->rate_hz,
                                     run->samples + count, strain->count, err));
    run->held.end += (int64_t)strain->count;

    const int64_t rate = store->band.rate_hz;
    while ((run->second + 1) * rate <= settled(store).end)
        CHIRP_TRY(filter_second(store, err));
    const int64_t needed = (run->second * rate - store->band.settle) * (run->rate_hz / rate);
    if (needed > run->held.start) {
        memmove(run->samples, run->samples + (needed - run->held.start),
                (size_t)(run->held.end - needed) * sizeof(double));
        run->held.start = needed;
    }
    return CHIRP_OK;
}

/* Strain between two gaps that is too short to filter counts as part of them. */
static chirp_status add_gap(chirp_store *store, const chirp_strain *strain, chirp_error *err)
{
    CHIRP_TRY(end_run(store, err));
    const chirp_gps useless = chirp_gps_of_sample(2 * store->band.settle, store->band.rate_hz);
    chirp_skip *last = store->gap_count > 0 ? &store->gaps[store->gap_count - 1] : NULL;
    if (last && last->reason == strain->reason && strain->span.start - last->span.end <= useless) {
        last->span.end = strain->span.end;
        return CHIRP_OK;
    }
    CHIRP_TRY(chirp_reserve(&store->gaps, &store->gap_capacity, store->gap_count + 1,
                            sizeof *store->gaps, err));
    store->gaps[store->gap_count++] = (chirp_skip){strain->span, strain->reason};
    return CHIRP_OK;
}

static void restart(chirp_store *store, int64_t second)
{
    const int rate = store->band.rate_hz;
    store->seconds = (chirp_segment){second, second};
    store->position = chirp_gps_of_sample(second * rate - store->band.settle, rate);
    store->valid.count = store->gap_count = 0;
    store->run.rate_hz = 0;
}

static chirp_status slide(chirp_store *store, int64_t second, chirp_error *err)
{
    const int64_t first = second * store->band.rate_hz;
    CHIRP_TRY(chirp_segments_remove(&store->valid, (chirp_segment){INT64_MIN, first}, err));
    for (size_t i = 0; i < store->valid.count; i++) {
        const chirp_segment part = store->valid.items[i];
        memmove(store->samples + (part.start - first), chirp_store_at(store, part.start),
                (size_t)(part.end - part.start) * sizeof(double));
    }
    size_t kept = 0;
    for (size_t i = 0; i < store->gap_count; i++)
        if (store->gaps[i].span.end > second * CHIRP_SECOND)
            store->gaps[kept++] = store->gaps[i];
    store->gap_count = kept;
    store->seconds.start = second;
    return CHIRP_OK;
}

/* Time that the lists leave out is not read. */
static chirp_status read_next(chirp_store *store, chirp_segment span, chirp_strain *out,
                              chirp_error *err)
{
    if (chirp_segments_hold_start(&store->quality->unlisted, &span))
        *out = (chirp_strain){.span = span, .reason = CHIRP_SKIP_UNLISTED};
    else if (chirp_segments_hold_start(&store->quality->vetoed, &span))
        *out = (chirp_strain){.span = span, .reason = CHIRP_SKIP_VETO};
    else
        return chirp_reader_read(store->reader, span, out, err);
    return CHIRP_OK;
}

/* Reads `beyond` samples past the seconds. */
static chirp_status load(chirp_store *store, chirp_segment seconds, int64_t beyond,
                         chirp_error *err)
{
    const int rate = store->band.rate_hz;
    if (seconds.start < store->seconds.start || seconds.start > store->seconds.end)
        restart(store, seconds.start);
    else
        CHIRP_TRY(slide(store, seconds.start, err));
    store->seconds.end = CHIRP_MAX(store->seconds.end, seconds.end);
    CHIRP_TRY(chirp_reserve(&store->samples, &store->capacity,
                            (size_t)(store->seconds.end - store->seconds.start) * (size_t)rate,
                            sizeof(double), err));
    const chirp_gps until = chirp_gps_of_sample(seconds.end * rate + beyond, rate);
    while (store->position < until) {
        chirp_strain strain;
        CHIRP_TRY(read_next(store, (chirp_segment){store->position, until}, &strain, err));
        CHIRP_TRY(strain.reason ? add_gap(store, &strain, err) : add_strain(store, &strain, err));
        store->position = strain.span.end;
    }
    return CHIRP_OK;
}

chirp_status chirp_store_load(chirp_store *store, chirp_segment seconds, chirp_error *err)
{
    return load(store, seconds, store->band.settle, err);
}

chirp_status chirp_store_load_newest(chirp_store *store, chirp_segment seconds, chirp_error *err)
{
    CHIRP_TRY(load(store, seconds, 0, err));
    return filter_rest(store, err);
}
