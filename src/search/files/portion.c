#include "search/files/portion.h"

#include "coinc/singles.h"
#include "core/array.h"
#include "core/hd.h"
#include "core/utc.h"

#include <stdlib.h>

/* A trigger may be dropped for one a window before it, which may have been dropped in its turn. */
enum { LEAD_IN_WINDOWS = 4 };

static chirp_status list_files(chirp_source *source, chirp_segments *all, chirp_error *err)
{
    chirp_segments own = {0};
    chirp_status status = CHIRP_OK;
    for (int d = 0; d < chirp_source_detector_count(source) && status == CHIRP_OK; d++) {
        status = chirp_source_segments(source, d, &own, err);
        if (status == CHIRP_OK)
            status = chirp_segments_add_all(all, own.items, own.count, err);
    }
    chirp_segments_free(&own);
    return status;
}

static chirp_status refuse_range(const chirp_segments *files, chirp_error *err)
{
    if (files->count == 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "the input holds no strain");
    const chirp_gps start = files->items[0].start, end = files->items[files->count - 1].end;
    return chirp_fail(err, CHIRP_ERR_CONFIG,
                      "no strain lies between search.from and search.to: the input starts at GPS "
                      "%.0f (%s UTC) and ends at %.0f (%s UTC)",
                      chirp_gps_seconds(start), chirp_utc_text(start).text, chirp_gps_seconds(end),
                      chirp_utc_text(end).text);
}

static chirp_status list_data(chirp_source *source, chirp_portion *portion, chirp_error *err)
{
    chirp_segments files = {0};
    chirp_status status = list_files(source, &files, err);
    if (status == CHIRP_OK)
        status = chirp_segments_clip(&files, portion->range, &portion->data, err);
    if (status == CHIRP_OK && portion->data.count == 0)
        status = refuse_range(&files, err);
    chirp_segments_free(&files);
    return status;
}

static chirp_status list_chunks(chirp_portion *portion, chirp_gps length, chirp_error *err)
{
    chirp_gps listed = 0;
    for (size_t i = 0; i < portion->data.count; i++) {
        const chirp_segment data = portion->data.items[i];
        for (listed = CHIRP_MAX(listed, data.start / length * length); listed < data.end;
             listed += length) {
            CHIRP_TRY(chirp_reserve(&portion->chunks, &portion->capacity, portion->count + 1,
                                    sizeof *portion->chunks, err));
            portion->chunks[portion->count++] =
                chirp_segment_overlap((chirp_segment){listed, listed + length}, portion->range);
        }
    }
    return CHIRP_OK;
}

size_t chirp_portion_shard_start(const chirp_portion *portion, chirp_shard shard)
{
    return (size_t)chirp_ceil_div((int64_t)portion->count * shard.index, shard.count);
}

static chirp_gps start_of(const chirp_portion *portion, size_t chunk)
{
    return chunk < portion->count ? portion->chunks[chunk].start : portion->range.end;
}

chirp_status chirp_portion_make(const chirp_search_options *options, int64_t stride_s,
                                chirp_portion *out, chirp_error *err)
{
    *out = (chirp_portion){.range = {options->from, options->to > 0 ? options->to : INT64_MAX}};
    chirp_shard shard = options->shard;
    shard.count += shard.count == 0 && shard.index == 0;
    if (shard.index < 0 || shard.index >= shard.count)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "there is no shard %d/%d: they count from 0",
                          shard.index, shard.count);
    CHIRP_TRY(list_data(options->source, out, err));
    CHIRP_TRY(list_chunks(out, CHIRP_MAX(stride_s, CHIRP_CHUNK_S) * CHIRP_SECOND, err));
    out->first = out->next = chirp_portion_shard_start(out, shard);
    shard.index++;
    out->end = chirp_portion_shard_start(out, shard);
    out->own = (chirp_segment){start_of(out, out->first), start_of(out, out->end)};
    return CHIRP_OK;
}

void chirp_portion_free(chirp_portion *portion)
{
    chirp_segments_free(&portion->data);
    free(portion->chunks);
}

chirp_status chirp_portion_to_filter(const chirp_portion *portion, double cluster_window_s,
                                     chirp_segments *out, chirp_error *err)
{
    out->count = 0;
    if (portion->next == portion->end)
        return CHIRP_OK;
    const chirp_gps lead_in = (chirp_gps)((LEAD_IN_WINDOWS * cluster_window_s + 1) * CHIRP_SECOND);
    const chirp_segment within = {portion->chunks[portion->next].start - lead_in,
                                  portion->chunks[portion->end - 1].end};
    return chirp_segments_clip(&portion->data, within, out, err);
}

chirp_status chirp_portion_trim(const chirp_portion *portion, chirp_conditioned *block,
                                chirp_error *err)
{
    const chirp_segment range = portion->range;
    size_t kept = 0;
    for (size_t i = 0; i < block->skipped_count; i++) {
        const chirp_segment span = chirp_segment_overlap(block->skipped[i].span, range);
        if (span.end > span.start)
            block->skipped[kept++] = (chirp_skip){span, block->skipped[i].reason};
    }
    block->skipped_count = kept;
    kept = 0;
    for (size_t i = 0; i < block->gate_count; i++)
        if (block->gates[i].peak >= range.start && block->gates[i].peak < range.end)
            block->gates[kept++] = block->gates[i];
    block->gate_count = kept;
    CHIRP_TRY(chirp_segments_remove(&block->analysed, (chirp_segment){0, range.start}, err));
    CHIRP_TRY(chirp_segments_remove(&block->analysed, (chirp_segment){range.end, INT64_MAX}, err));
    if (block->analysed.count == 0)
        block->block.length = 0;
    return CHIRP_OK;
}
