#include "sink/record.h"

#include "h5/stored.h"
#include "sink/folder.h"
#include "sink/json.h"
#include "source/internal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FORMAT = 1 };

chirp_status chirp_record_write(const chirp_record *record, const char *folder, chirp_error *err)
{
    chirp_path path;
    CHIRP_TRY(chirp_path_join(folder, chirp_output_name(CHIRP_OUTPUT_RECORD), &path, err));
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
    char *text;
    CHIRP_TRY(chirp_json_text(root, JSON_INDENT(2), path.text, &text, err));
    const chirp_status status = chirp_file_write(path.text, text, strlen(text), err);
    free(text);
    return status;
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
    CHIRP_TRY(chirp_path_join(folder, chirp_output_name(CHIRP_OUTPUT_RECORD), &path, err));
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

static chirp_status inputs_path(const char *folder, chirp_path *out, chirp_error *err)
{
    return chirp_path_format(out, err, "%s/%s/inputs.h5", folder,
                             chirp_output_name(CHIRP_OUTPUT_CHUNKS));
}

static chirp_status make_absolute(const char *text, const char *here, char **out, chirp_error *err)
{
    const chirp_input input = chirp_input_parse(text);
    const bool relative = *input.path != '/';
    if (asprintf(out, "%.*s%s%s%s", (int)(input.path - text), text, relative ? here : "",
                 relative ? "/" : "", input.path) >= 0)
        return CHIRP_OK;
    *out = NULL;
    return chirp_fail_memory(err, "the inputs");
}

static chirp_status write_inputs(char *const *inputs, size_t count, const char *folder,
                                 chirp_error *err)
{
    chirp_path path;
    chirp_h5 *file;
    CHIRP_TRY(inputs_path(folder, &path, err));
    CHIRP_TRY(chirp_h5_create(path.text, &file, err));
    chirp_h5_write_version(file, FORMAT);
    if (count > 0)
        chirp_h5_write_strings(file, "inputs", NULL, (const char *const *)inputs, count);
    const chirp_status status = chirp_h5_commit(file, err);
    chirp_h5_close(file);
    return status;
}

chirp_status chirp_record_write_inputs(const char *const *inputs, size_t count, const char *folder,
                                       chirp_error *err)
{
    chirp_path here;
    if (!getcwd(here.text, sizeof here.text))
        return chirp_fail(err, CHIRP_ERR_IO, "the working folder: %s", strerror(errno));
    char **absolute = (char **)calloc(count + 1, sizeof *absolute);
    if (!absolute)
        return chirp_fail_memory(err, "the inputs");
    chirp_status status = CHIRP_OK;
    for (size_t i = 0; i < count && status == CHIRP_OK; i++)
        status = make_absolute(inputs[i], here.text, &absolute[i], err);
    if (status == CHIRP_OK)
        status = write_inputs(absolute, count, folder, err);
    for (size_t i = 0; i < count; i++)
        free(absolute[i]);
    free((void *)absolute);
    return status;
}

chirp_status chirp_record_read_inputs(const char *folder, chirp_h5_strings *out, chirp_error *err)
{
    *out = (chirp_h5_strings){0};
    chirp_path path;
    chirp_h5 *file;
    CHIRP_TRY(inputs_path(folder, &path, err));
    CHIRP_TRY(chirp_h5_open(path.text, &file, err));
    chirp_status status = chirp_h5_check_version(file, FORMAT, err);
    if (status == CHIRP_OK && chirp_h5_find(file, "inputs") != CHIRP_H5_ABSENT)
        status = chirp_h5_read_strings(file, "inputs", NULL, out, err);
    chirp_h5_close(file);
    return status;
}
