#include "search/files/shards.h"

#include "core/hd.h"
#include "search/identity.h"
#include "sink/handover.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_NAMED = 8 };

static chirp_status read_shard(const char *folder, chirp_record *out, chirp_error *err)
{
    if (access(folder, F_OK) != 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", folder, strerror(errno));
    if (chirp_output_exists(folder, CHIRP_OUTPUT_RECORD))
        CHIRP_TRY(chirp_record_read(folder, out, err));
    if (out->shard_count == 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s is not a shard: no search --shard wrote it",
                          folder);
    if (!out->is_finished)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s (shard %d/%d) is unfinished: let it end, or run its command again",
                          folder, out->shard_index, out->shard_count);
    /* Only the merge follows candidates up, so these are its own to set. */
    json_object_del(out->identity, "output.followup_far");
    json_object_del(out->identity, "output.coinc_far");
    return CHIRP_OK;
}

static bool holds(const json_t *list, const json_t *item)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), item))
            return true;
    return false;
}

static chirp_status add_work(chirp_record *total, const chirp_record *more, chirp_error *err)
{
    total->wall_s += more->wall_s;
    for (size_t i = 0; i < json_array_size(more->devices); i++) {
        json_t *device = json_array_get(more->devices, i);
        if (!holds(total->devices, device) && json_array_append(total->devices, device) != 0)
            return chirp_fail_memory(err, "the shards");
    }
    return CHIRP_OK;
}

/* `model` is the folder whose record the shards have. */
static chirp_status add_shard(chirp_shards *shards, const char *model, const char *folder,
                              const chirp_record *record, chirp_error *err)
{
    if (record->shard_count != shards->count)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s is one of %d shards, but %s is one of %d",
                          folder, record->shard_count, model, shards->count);
    if (chirp_identity_check(record->identity, shards->record.identity, folder, err) != CHIRP_OK)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s, so it does not go with %s", err->message,
                          model);
    const char **place = &shards->folders[record->shard_index];
    if (*place)
        return chirp_fail(err, CHIRP_ERR_INPUT, "shard %d/%d is given twice: %s and %s",
                          record->shard_index, shards->count, *place, folder);
    *place = folder;
    return add_work(&shards->record, record, err);
}

static chirp_status check_all_there(const chirp_shards *shards, chirp_error *err)
{
    char names[MOST_NAMED * 32] = "";
    int missing = 0;
    for (int i = 0; i < shards->count; i++)
        if (!shards->folders[i] && missing++ < MOST_NAMED)
            snprintf(names + strlen(names), 32, "%s%d/%d", *names ? ", " : "", i, shards->count);
    if (missing == 1)
        return chirp_fail(err, CHIRP_ERR_INPUT, "shard %s is missing", names);
    if (missing > 1)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%d shards are missing: %s%s", missing, names,
                          missing > MOST_NAMED ? " and more" : "");
    return CHIRP_OK;
}

chirp_status chirp_shards_open(const char *const *folders, size_t count, chirp_shards *out,
                               chirp_error *err)
{
    *out = (chirp_shards){0};
    CHIRP_TRY(read_shard(folders[0], &out->record, err));
    out->count = out->record.shard_count;
    out->folders = (const char **)calloc(out->count, sizeof *out->folders);
    if (!out->folders)
        return chirp_fail_memory(err, "the shards");
    out->folders[out->record.shard_index] = folders[0];
    for (size_t i = 1; i < count; i++) {
        chirp_record record = {0};
        chirp_status status = read_shard(folders[i], &record, err);
        if (status == CHIRP_OK)
            status = add_shard(out, folders[0], folders[i], &record, err);
        chirp_record_free(&record);
        CHIRP_TRY(status);
    }
    return check_all_there(out, err);
}

void chirp_shards_free(chirp_shards *shards)
{
    free((void *)shards->folders);
    chirp_record_free(&shards->record);
}

chirp_status chirp_shards_share_files(const chirp_shards *shards, const char *folder,
                                      chirp_error *err)
{
    static const chirp_output outputs[] = {CHIRP_OUTPUT_TRIGGERS, CHIRP_OUTPUT_NOISE};
    for (int i = 0; i < shards->count; i++)
        for (size_t k = 0; k < CHIRP_COUNT(outputs); k++)
            CHIRP_TRY(chirp_handover_share(shards->folders[i], outputs[k], folder, err));
    return CHIRP_OK;
}
