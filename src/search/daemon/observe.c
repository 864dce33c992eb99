#include "search/daemon/observe.h"

#include "core/hd.h"
#include "search/candidate.h"
#include "sim/range.h"

bool chirp_observe_paused(const chirp_run *run)
{
    const chirp_observer *observer = run->options->observer;
    return observer && observer->paused(observer->context);
}

void chirp_observe_feed(const chirp_run *run, double strain_s)
{
    const chirp_observer *observer = run->options->observer;
    if (observer)
        observer->on_feed(observer->context, strain_s);
}

static chirp_detector_progress describe(const chirp_run *run, const chirp_conditioned *block)
{
    chirp_detector_progress out = {.reason = CHIRP_SKIP_NO_DATA, .gates = block->gate_count};
    const chirp_segments *analysed = &block->analysed;
    chirp_gps end = 0;
    if (analysed->count > 0) {
        end = analysed->items[analysed->count - 1].end;
        out.reason = CHIRP_SKIP_NONE;
        out.analysed_s =
            chirp_gps_seconds(chirp_segments_length(analysed, (chirp_segment){0, INT64_MAX}));
        out.range_mpc = chirp_bns_range_mpc(block->block.psd, run->options->engine.f_low_hz);
    }
    if (block->skipped_count > 0 && block->skipped[block->skipped_count - 1].span.end > end)
        out.reason = block->skipped[block->skipped_count - 1].reason;
    return out;
}

void chirp_observe_span(const chirp_run *run, chirp_segment span, const chirp_conditioned *blocks,
                        const chirp_singles *singles, bool catching_up, double background_s)
{
    const chirp_observer *observer = run->options->observer;
    if (!observer)
        return;
    chirp_progress progress = {.span = span,
                               .latency_s = chirp_latency_s(run, span.end - 1),
                               .catching_up = catching_up,
                               .background_s = background_s,
                               .engine = chirp_engine_name(run->engine),
                               .templates = chirp_bank_count(run->bank),
                               .detector_count = run->detector_count};
    chirp_gps ready = INT64_MAX;
    for (int d = 0; d < run->detector_count; d++) {
        const chirp_gps own = chirp_source_ready(run->options->source, d);
        ready = CHIRP_MIN(ready, own);
        progress.detectors[d] = describe(run, &blocks[d]);
        progress.detectors[d].name = run->detectors[d];
        progress.detectors[d].triggers = singles[d].triggers.count;
    }
    progress.backlog_s = chirp_gps_seconds(CHIRP_MAX(ready - span.end, 0));
    observer->on_span(observer->context, &progress);
}
