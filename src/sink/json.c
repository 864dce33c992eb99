#include "sink/json.h"

#include "core/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

chirp_status chirp_json_text(json_t *value, size_t flags, const char *path, char **text,
                             chirp_error *err)
{
    char *bare = value ? json_dumps(value, flags | JSON_REAL_PRECISION(16)) : NULL;
    json_decref(value);
    if (!bare || asprintf(text, "%s\n", bare) < 0)
        *text = NULL;
    free(bare);
    if (!*text)
        return chirp_fail(err, CHIRP_ERR_IO, "%s: a value is not finite, or memory ran out", path);
    return CHIRP_OK;
}

chirp_status chirp_json_write(json_t *value, size_t flags, const char *path, chirp_error *err)
{
    char *text;
    CHIRP_TRY(chirp_json_text(value, flags, path, &text, err));
    const chirp_status status = chirp_file_write(path, text, strlen(text), err);
    free(text);
    return status;
}

json_t *chirp_json_appended(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

double chirp_json_rounded(double value)
{
    char text[32];
    snprintf(text, sizeof text, "%.7g", value);
    return strtod(text, NULL);
}
