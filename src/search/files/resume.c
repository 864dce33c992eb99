#include "search/files/resume.h"

#include "chirp/log.h"
#include "condition/spectrum.h"
#include "core/array.h"
#include "core/hd.h"
#include "search/files/fingerprints.h"
#include "search/identity.h"
#include "sink/handover.h"

#include <stdatomic.h>

/* No strain this far outside the range, and the longest template before it, is read. */
#define RANGE_REACH (CHIRP_SECOND * 2 * CHIRP_PSD_SPAN_S)

static chirp_status load_bank(chirp_run *run, const char *folder, chirp_error *err)
{
    chirp_path path;
    CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_BANK, &path, err));
    CHIRP_TRY(chirp_bank_load(path.text, NULL, &run->placed, err));
    run->bank = run->placed;
    return CHIRP_OK;
}

chirp_status chirp_resume_open(chirp_run *run, chirp_error *err)
{
    const chirp_search_options *options = run->options;
    if (chirp_folder_has(run->folder, CHIRP_OUTPUT_RECORD))
        CHIRP_TRY(chirp_record_read(options->folder, &run->earlier, err));
    if (options->merged_count > 0) {
        CHIRP_TRY(chirp_shards_open(options->merged, options->merged_count, &run->shards, err));
        return load_bank(run, run->shards.folders[0], err);
    }
    if (!run->bank && run->earlier.placed_bank && chirp_folder_has(run->folder, CHIRP_OUTPUT_BANK))
        return load_bank(run, options->folder, err);
    return CHIRP_OK;
}

chirp_chunk_file chirp_resume_chunk(const chirp_run *run, size_t index)
{
    const chirp_portion *portion = &run->portion;
    const int count = run->shards.count;
    if (count == 0)
        return (chirp_chunk_file){run->options->folder, portion->chunks[index]};
    size_t shard = 0;
    CHIRP_BISECT(shard, count,
                 chirp_portion_shard_start(portion, (chirp_shard){(int)shard + 1, count}) <= index);
    return (chirp_chunk_file){run->shards.folders[shard], portion->chunks[index]};
}

/* Files far from the range may come and go. */
static chirp_status make_identity(chirp_run *run, chirp_error *err)
{
    const chirp_segment range = run->portion.range;
    const chirp_gps reach = RANGE_REACH + (run->stride_s + (int64_t)run->longest_s) * CHIRP_SECOND;
    const chirp_segment near = {range.start - reach,
                                CHIRP_MIN(range.end, CHIRP_GPS_MAX_S * CHIRP_SECOND) + reach};
    CHIRP_TRY(chirp_identity_make(run, &run->identity, err));
    return chirp_identity_add_files(run->identity, run, near, err);
}

static chirp_status check_shard(const chirp_run *run, chirp_error *err)
{
    const chirp_record *earlier = &run->earlier;
    const chirp_shard now = run->options->shard;
    if (earlier->shard_index == now.index && earlier->shard_count == now.count)
        return CHIRP_OK;
    if (earlier->shard_count == 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s was made without --shard",
                          run->options->folder);
    return chirp_fail(err, CHIRP_ERR_CONFIG, "%s was made with --shard %d/%d", run->options->folder,
                      earlier->shard_index, earlier->shard_count);
}

/* A scheduler may start a shard or a merge again just as it ends, and that must succeed. */
static chirp_status check_earlier(const chirp_run *run, chirp_error *err)
{
    const chirp_search_options *options = run->options;
    CHIRP_TRY(check_shard(run, err));
    CHIRP_TRY(chirp_identity_check(run->earlier.identity, run->identity, options->folder, err));
    if (run->earlier.is_finished && options->shard.count == 0 && run->shards.count == 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s holds this search, finished", options->folder);
    return CHIRP_OK;
}

static void find_stored(chirp_run *run)
{
    chirp_portion *portion = &run->portion;
    const bool all = run->shards.count > 0 || run->earlier.is_finished;
    while (portion->next < portion->end &&
           (all || chirp_chunk_file_exists(chirp_resume_chunk(run, portion->next))))
        portion->next++;
}

static chirp_status check_chunk(const chirp_run *run, size_t index, chirp_error *err)
{
    if (chirp_run_stopping(run))
        return chirp_fail(err, CHIRP_ERR_IO, "stopped while checking the stored chunks");
    return chirp_fingerprints_check(run, chirp_resume_chunk(run, index), err);
}

/* On every core, since strain that has been copied is all read again. */
static chirp_status check_stored(const chirp_run *run, chirp_error *err)
{
    const chirp_portion *portion = &run->portion;
    atomic_size_t first_bad = portion->next;
    chirp_status status = CHIRP_OK;
#pragma omp parallel for schedule(dynamic) if (portion->next > portion->first + 1)
    for (size_t i = portion->first; i < portion->next; i++) {
        chirp_error own;
        const chirp_status outcome = i < first_bad ? check_chunk(run, i, &own) : CHIRP_OK;
#pragma omp critical(chirp_stored_failure)
        if (outcome != CHIRP_OK && i < first_bad) {
            first_bad = i;
            status = outcome;
            *err = own;
        }
    }
    return status;
}

chirp_status chirp_resume_check(chirp_run *run, chirp_error *err)
{
    const chirp_shards *shards = &run->shards;
    CHIRP_TRY(chirp_portion_make(run->options, run->stride_s, &run->portion, err));
    CHIRP_TRY(make_identity(run, err));
    if (run->earlier.identity && check_earlier(run, err) != CHIRP_OK)
        return chirp_fail(err, CHIRP_ERR_CONFIG,
                          "%s, and results are never overwritten: give -o another folder",
                          err->message);
    if (shards->count > 0)
        CHIRP_TRY(
            chirp_identity_check(shards->record.identity, run->identity, shards->folders[0], err));
    find_stored(run);
    CHIRP_TRY(check_stored(run, err));
    if (run->earlier.is_finished)
        chirp_log_info("%s is already finished, and is left as it is", run->options->folder);
    return CHIRP_OK;
}

chirp_status chirp_resume_clear(const chirp_run *run, chirp_error *err)
{
    const chirp_portion *portion = &run->portion;
    if (!run->earlier.identity)
        return CHIRP_OK;
    chirp_folder_sweep(run->folder);
    if (run->shards.count > 0)
        return chirp_handover_clear(run->options->folder, 0, err);
    chirp_log_info("resuming, with %zu of %zu chunks done", portion->next - portion->first,
                   portion->end - portion->first);
    for (size_t i = portion->next; i < portion->end; i++)
        chirp_chunk_file_remove(chirp_resume_chunk(run, i));
    const chirp_gps from =
        portion->next < portion->end ? portion->chunks[portion->next].start : INT64_MAX;
    return chirp_handover_clear(run->options->folder, from / CHIRP_SECOND, err);
}
