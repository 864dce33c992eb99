#include "search/conditioning.h"

#include "core/hd.h"

#include <omp.h>
#include <stdlib.h>

/* In all the teams' blocks at once. Each takes about 24 bytes while it is conditioned. */
static const double MAX_SAMPLES = 1 << 26;

int chirp_conditioning_teams(const chirp_run *run)
{
    if (run->online)
        return 1;
    const double samples = ((double)run->stride_s + run->longest_s) *
                           run->options->engine.sample_rate_hz * run->detector_count;
    const double by_cores = (double)chirp_ceil_div(omp_get_max_threads(), run->detector_count);
    return (int)CHIRP_MAX(1, CHIRP_MIN(by_cores, MAX_SAMPLES / samples));
}

static chirp_status make_conditioner(chirp_conditioning *stage, int lane, chirp_error *err)
{
    const int detector = lane % stage->run->detector_count;
    const chirp_condition_options options = chirp_run_condition_options(stage->run, detector);
    return chirp_conditioner_create(&options, stage->run->options->source, detector,
                                    &stage->conditioners[lane], err);
}

chirp_status chirp_conditioning_create(const chirp_run *run, chirp_conditioning *out,
                                       chirp_error *err)
{
    *out = (chirp_conditioning){.run = run, .teams = chirp_conditioning_teams(run)};
    out->conditioners =
        (chirp_conditioner **)calloc((size_t)out->teams * run->detector_count, sizeof(void *));
    if (!out->conditioners)
        return chirp_fail_memory(err, "conditioners");
    for (int d = 0; d < run->detector_count; d++) {
        CHIRP_TRY(make_conditioner(out, d, err));
        out->lookahead =
            CHIRP_MAX(out->lookahead, chirp_conditioner_lookahead(out->conditioners[d]));
    }
    return CHIRP_OK;
}

void chirp_conditioning_free(chirp_conditioning *stage)
{
    if (!stage->conditioners)
        return;
    for (int d = 0; d < stage->run->detector_count; d++)
        chirp_accounts_close(stage->run->detectors[d], &stage->logs[d]);
    for (int lane = 0; lane < stage->teams * stage->run->detector_count; lane++)
        chirp_conditioner_free(stage->conditioners[lane]);
    free((void *)stage->conditioners);
}

chirp_status chirp_conditioning_run(chirp_conditioning *stage, int lane, chirp_segment span,
                                    chirp_conditioned *blocks, chirp_error *err)
{
    if (!stage->conditioners[lane])
        CHIRP_TRY(make_conditioner(stage, lane, err));
    return chirp_condition_span(stage->conditioners[lane], span,
                                &blocks[lane % stage->run->detector_count], err);
}

void chirp_conditioning_log(chirp_conditioning *stage, int detector, chirp_segment span,
                            const chirp_conditioned *block)
{
    chirp_accounts_log(stage->run->detectors[detector], block, span.end, stage->run->online,
                       &stage->logs[detector]);
}
