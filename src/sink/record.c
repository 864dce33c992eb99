#include "sink/record.h"

#include "sink/folder.h"
#include "sink/json.h"

enum { FORMAT = 1 };

chirp_status chirp_record_write(const chirp_record *record, const char *folder, chirp_error *err)
{
    chirp_path path;
    CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_RECORD, &path, err));
    /* clang-format off */
    json_t *root = json_pack("{si ss si si sb sb sf sO sO sO}",
        "format_version", FORMAT,
        "version", CHIRP_VERSION,
        "shard_index", record->shard_index,
        "shard_count", record->shard_count,
        "finished", record->is_finished,
        "placed_bank", record->placed_bank,
        "wall_s", chirp_json_rounded(record->wall_s),
        "engine", record->engine,
        "devices", record->devices,
        "identity", record->identity);
    /* clang-format on */
    return chirp_json_write(root, JSON_INDENT(2), path.text, err);
}

static bool is_sound(const chirp_record *record)
{
    size_t named = 0;
    while (json_is_string(json_array_get(record->devices, named)))
        named++;
    return record->shard_index >= 0 && record->shard_count >= 0 &&
           record->shard_index < record->shard_count + (record->shard_count == 0) &&
           json_is_string(record->engine) && named == json_array_size(record->devices) &&
           json_object_size(record->identity) > 0;
}

static chirp_status unpack(json_t *root, const char *path, chirp_record *out, chirp_error *err)
{
    const json_int_t format = json_integer_value(json_object_get(root, "format_version"));
    if (format > FORMAT)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s has format version %lld, which needs a later chirpd", path, format);
    int is_finished, placed_bank;
    /* clang-format off */
    if (json_unpack(root, "{si si sb sb sF sO sO sO}",
            "shard_index", &out->shard_index,
            "shard_count", &out->shard_count,
            "finished", &is_finished,
            "placed_bank", &placed_bank,
            "wall_s", &out->wall_s,
            "engine", &out->engine,
            "devices", &out->devices,
            "identity", &out->identity) != 0 || !is_sound(out))
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s is damaged, or is not chirpd's", path);
    /* clang-format on */
    out->is_finished = is_finished;
    out->placed_bank = placed_bank;
    return CHIRP_OK;
}

chirp_status chirp_record_read(const char *folder, chirp_record *out, chirp_error *err)
{
    *out = (chirp_record){0};
    chirp_path path;
    CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_RECORD, &path, err));
    json_error_t problem;
    json_t *root = json_load_file(path.text, 0, &problem);
    if (!root)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s cannot be read: %s", path.text, problem.text);
    const chirp_status status = unpack(root, path.text, out, err);
    json_decref(root);
    return status;
}

void chirp_record_free(chirp_record *record)
{
    json_decref(record->engine);
    json_decref(record->devices);
    json_decref(record->identity);
    *record = (chirp_record){0};
}
