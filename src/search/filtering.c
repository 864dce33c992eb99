#include "search/filtering.h"

#include "core/hd.h"

void chirp_found_free(chirp_found *found)
{
    for (int i = 0; i < CHIRP_MAX_SEARCHES; i++)
        for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
            chirp_triggers_free(&found->of[i][d].triggers);
}

static size_t search_count(const chirp_filtering *stage)
{
    return 1 + stage->early.count;
}

static chirp_status create_seams(chirp_filtering *stage, size_t search, chirp_error *err)
{
    const chirp_run *run = stage->run;
    const size_t templates =
        search ? stage->early.thinned[search - 1].count : chirp_bank_count(run->bank);
    for (int d = 0; d < run->detector_count; d++)
        CHIRP_TRY(chirp_seam_create(templates, run->options->engine.cluster_window_s, run->online,
                                    &stage->seams[search][d], err));
    return CHIRP_OK;
}

chirp_status chirp_filtering_create(const chirp_run *run, chirp_filtering *out, chirp_error *err)
{
    *out = (chirp_filtering){.run = run, .teams = 1};
    CHIRP_TRY(chirp_early_create(run, &out->early, err));
    for (size_t i = 0; i < search_count(out); i++)
        CHIRP_TRY(create_seams(out, i, err));
    /* Most cores wait while a block is loaded, and again for its last groups. With a second block
     * in hand they have work. */
    if (run->online || run->options->engine.devices.gpu_count > 0 ||
        chirp_engine_worker_count(run->engine) < 4)
        return CHIRP_OK;
    out->teams = 2;
    return chirp_engine_twin(run->engine, &out->twin, err);
}

void chirp_filtering_free(chirp_filtering *stage)
{
    chirp_engine_free(stage->twin);
    for (size_t i = 0; i < search_count(stage); i++)
        for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
            chirp_seam_free(stage->seams[i][d]);
    chirp_early_free(&stage->early);
}

static chirp_status filter_block(chirp_engine *engine, int rate_hz,
                                 const chirp_conditioned *conditioned, chirp_singles *singles,
                                 chirp_error *err)
{
    singles->triggers.count = 0;
    singles->epoch = conditioned->epoch_s * CHIRP_SECOND;
    singles->sample_ns = (double)CHIRP_SECOND / rate_hz;
    singles->analysed = &conditioned->analysed;
    chirp_block block = conditioned->block;
    if (block.length == 0)
        return CHIRP_OK;
    const size_t look_back = chirp_gps_to_sample(CHIRP_LOOK_BACK, rate_hz);
    block.first -= CHIRP_MIN(block.first, look_back);
    return chirp_engine_filter(engine, &block, &singles->triggers, err);
}

chirp_status chirp_filtering_run(chirp_filtering *stage, int team, const chirp_conditioned *blocks,
                                 chirp_found *found, chirp_error *err)
{
    const chirp_run *run = stage->run;
    for (size_t i = 0; i < search_count(stage); i++) {
        chirp_engine *engine = i ? stage->early.engines[i - 1] : team ? stage->twin : run->engine;
        for (int d = 0; d < run->detector_count; d++)
            CHIRP_TRY(filter_block(engine, run->options->engine.sample_rate_hz, &blocks[d],
                                   &found->of[i][d], err));
    }
    return CHIRP_OK;
}

chirp_status chirp_filtering_join(chirp_filtering *stage, int detector,
                                  const chirp_conditioned *block, chirp_found *found,
                                  chirp_error *err)
{
    for (size_t i = 0; i < search_count(stage); i++) {
        chirp_singles *singles = &found->of[i][detector];
        chirp_drift_correct(&block->drift, &singles->triggers);
        CHIRP_TRY(chirp_seam_join(stage->seams[i][detector], singles, err));
    }
    return CHIRP_OK;
}
