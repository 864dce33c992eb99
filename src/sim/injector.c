/* Adds signals to stretches of strain. Each signal's late part is made whole, so cuts cannot show,
 * and is kept only while the strain being asked for is inside it. */
#include "core/hd.h"
#include "dsp/fft.h"
#include "sim/signal.h"

#include "core/array.h"

#include <stdlib.h>

typedef struct {
    chirp_injection injection;
    size_t row;
    chirp_segment span_s;
    chirp_segment late_span_s; /* all zeros until the signal is first needed */
    int64_t latest_end_s;      /* of this and all earlier signals */
    double *samples;           /* or NULL */
} pending;

struct chirp_injector {
    const chirp_detector *detector;
    pending *signals; /* in order of their starts */
    size_t count;
    size_t held_first, held_end; /* only these signals may have samples */
    int sample_rate_hz;          /* of those samples */
};

static int by_start(const void *a, const void *b)
{
    const pending *x = a, *y = b;
    if (x->span_s.start != y->span_s.start)
        return x->span_s.start < y->span_s.start ? -1 : 1;
    return (x->row > y->row) - (x->row < y->row);
}

chirp_status chirp_injector_create(const chirp_injections *injections, const char *detector,
                                   chirp_injector **out, chirp_error *err)
{
    const size_t count = injections->count;
    const chirp_detector *site = NULL;
    *out = NULL;
    if (count > 0)
        CHIRP_TRY(chirp_detector_require(detector, &site, err));
    chirp_injector *injector = malloc(sizeof *injector);
    pending *signals = calloc(count + 1, sizeof *signals);
    if (!injector || !signals) {
        free(injector);
        free(signals);
        return chirp_fail_memory(err, "the injections");
    }
    for (size_t i = 0; i < count; i++)
        signals[i] = (pending){.injection = injections->items[i],
                               .row = i,
                               .span_s = chirp_signal_span_s(&injections->items[i])};
    qsort(signals, count, sizeof *signals, by_start);
    int64_t latest_end_s = 0;
    for (size_t i = 0; i < count; i++) {
        latest_end_s = CHIRP_MAX(latest_end_s, signals[i].span_s.end);
        signals[i].latest_end_s = latest_end_s;
    }
    *injector = (chirp_injector){.detector = site, .signals = signals, .count = count};
    *out = injector;
    return CHIRP_OK;
}

static void release(pending *signal)
{
    fftw_free(signal->samples);
    signal->samples = NULL;
}

/* Releases the samples of every signal outside first <= i < end. */
static void hold_only(chirp_injector *injector, size_t first, size_t end)
{
    for (size_t i = injector->held_first; i < injector->held_end; i++)
        if (i < first || i >= end)
            release(&injector->signals[i]);
    injector->held_first = first;
    injector->held_end = end;
}

void chirp_injector_free(chirp_injector *injector)
{
    if (!injector)
        return;
    hold_only(injector, 0, 0);
    free(injector->signals);
    free(injector);
}

/* Every signal before the result has ended by this sample. */
static size_t first_unfinished(const chirp_injector *injector, int64_t sample)
{
    size_t i = 0;
    CHIRP_BISECT(i, injector->count,
                 injector->signals[i].latest_end_s * injector->sample_rate_hz <= sample);
    return i;
}

static chirp_status add_signal(const chirp_injector *injector, pending *signal, chirp_segment asked,
                               double *strain, chirp_error *err)
{
    const int rate_hz = injector->sample_rate_hz;
    chirp_signal_add_early(&signal->injection, injector->detector, rate_hz, asked, strain);
    if (signal->late_span_s.end == 0)
        signal->late_span_s = chirp_signal_late_span_s(&signal->injection);
    const chirp_segment own = {signal->late_span_s.start * rate_hz,
                               signal->late_span_s.end * rate_hz};
    const chirp_segment shared = chirp_segment_overlap(own, asked);
    if (shared.start >= shared.end) {
        release(signal);
        return CHIRP_OK;
    }
    double *samples = signal->samples;
    if (!samples)
        CHIRP_TRY(
            chirp_signal_render(&signal->injection, injector->detector, rate_hz, &samples, err));
    signal->samples = samples;
    for (int64_t i = shared.start; i < shared.end; i++)
        strain[i - asked.start] += samples[i - own.start];
    if (own.end <= asked.end)
        release(signal);
    return CHIRP_OK;
}

chirp_status chirp_injector_add(chirp_injector *injector, int64_t first, int sample_rate_hz,
                                double *strain, size_t count, chirp_error *err)
{
    const chirp_segment asked = {first, first + (int64_t)count};
    if (sample_rate_hz != injector->sample_rate_hz)
        hold_only(injector, 0, 0);
    injector->sample_rate_hz = sample_rate_hz;
    const size_t start = first_unfinished(injector, first);
    size_t end = start;
    while (end < injector->count &&
           injector->signals[end].span_s.start * sample_rate_hz < asked.end)
        end++;
    hold_only(injector, start, end);
    for (size_t i = start; i < end; i++)
        CHIRP_TRY(add_signal(injector, &injector->signals[i], asked, strain, err));
    return CHIRP_OK;
}
