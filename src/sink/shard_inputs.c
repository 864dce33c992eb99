#include "sink/shard_inputs.h"

#include "h5/stored.h"
#include "sink/folder.h"
#include "source/names.h"

#include <stdio.h>
#include <stdlib.h>

enum { FORMAT = 1 };

static chirp_status inputs_path(const char *folder, chirp_path *out, chirp_error *err)
{
    return chirp_path_format(out, err, "%s/%s/inputs.h5", folder,
                             chirp_output_name(CHIRP_OUTPUT_CHUNKS));
}

static chirp_status make_absolute(const char *text, char **out, chirp_error *err)
{
    const chirp_input input = chirp_input_parse(text);
    chirp_path path;
    CHIRP_TRY(chirp_path_absolute(input.path, &path, err));
    if (asprintf(out, "%.*s%s", (int)(input.path - text), text, path.text) >= 0)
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

chirp_status chirp_shard_inputs_write(const char *const *inputs, size_t count, const char *folder,
                                      chirp_error *err)
{
    char **absolute = (char **)calloc(count + 1, sizeof *absolute);
    if (!absolute)
        return chirp_fail_memory(err, "the inputs");
    chirp_status status = CHIRP_OK;
    for (size_t i = 0; i < count && status == CHIRP_OK; i++)
        status = make_absolute(inputs[i], &absolute[i], err);
    if (status == CHIRP_OK)
        status = write_inputs(absolute, count, folder, err);
    for (size_t i = 0; i < count; i++)
        free(absolute[i]);
    free((void *)absolute);
    return status;
}

chirp_status chirp_shard_inputs_read(const char *folder, chirp_h5_strings *out, chirp_error *err)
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
