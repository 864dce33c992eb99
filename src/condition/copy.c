#include "condition/copy.h"

#include <stdlib.h>
#include <string.h>

/* A copy with room for `more` bytes after it. */
static void *duplicate(const void *bytes, size_t size, size_t more)
{
    void *copy = malloc(size + more + 1);
    return copy && size > 0 ? memcpy(copy, bytes, size) : copy;
}

chirp_status chirp_conditioned_copy(const chirp_conditioned *from, chirp_conditioned *to,
                                    chirp_error *err)
{
    const chirp_block *block = &from->block;
    *to = (chirp_conditioned){.block = *block, .epoch_s = from->epoch_s, .misfit = from->misfit};
    if (block->length == 0)
        return CHIRP_OK;
    const size_t coverage_size = block->length / CHIRP_CELL * sizeof(float);
    to->samples = duplicate(block->whitened, block->length * sizeof(float), coverage_size);
    CHIRP_TRY(chirp_psd_copy(block->psd, &to->psd, err));
    to->drift = from->drift;
    to->drift.variances = duplicate(from->drift.variances, from->drift.capacity * sizeof(float), 0);
    if (!to->samples || !to->drift.variances)
        return chirp_fail_memory(err, "a copy of the strain");
    to->block.whitened = to->samples;
    to->block.psd = &to->psd;
    if (block->coverage)
        to->block.coverage = memcpy(to->samples + block->length, block->coverage, coverage_size);
    return chirp_segments_clip(&from->analysed, (chirp_segment){0, INT64_MAX}, &to->analysed, err);
}
