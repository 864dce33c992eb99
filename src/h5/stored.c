#include "h5/stored.h"

#include "h5/handle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

chirp_h5_name chirp_h5_member(const char *group, const char *member)
{
    chirp_h5_name name;
    snprintf(name.text, sizeof name.text, "%.63s/%.63s", group, member);
    return name;
}

chirp_status chirp_h5_fail_damaged(const chirp_h5 *file, const char *name, chirp_error *err)
{
    return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s is damaged", file->path.text, name);
}

chirp_status chirp_h5_read_rows(chirp_h5 *file, const char *name, chirp_h5_type type, size_t width,
                                void *values_address, size_t *rows, chirp_error *err)
{
    size_t count;
    void *values = NULL;
    memcpy(values_address, (const void *)&values, sizeof values);
    *rows = 0;
    CHIRP_TRY(chirp_h5_length(file, name, &count, err));
    if (count % width != 0)
        return chirp_h5_fail_damaged(file, name, err);
    if (count == 0)
        return CHIRP_OK;
    values = calloc(count, type == CHIRP_H5_F64 || type == CHIRP_H5_I64 ? 8 : 4);
    if (!values)
        return chirp_fail_memory(err, name);
    memcpy(values_address, (const void *)&values, sizeof values);
    *rows = count / width;
    return chirp_h5_read(file, name, type, 0, count, values, err);
}

void chirp_h5_write_version(chirp_h5 *file, int version)
{
    chirp_h5_write_attribute(file, "/", "format_version", CHIRP_H5_I64, &(int64_t){version});
}

chirp_status chirp_h5_check_version(chirp_h5 *file, int version, chirp_error *err)
{
    int64_t stored;
    CHIRP_TRY(chirp_h5_read_attribute(file, "/", "format_version", CHIRP_H5_I64, &stored, err));
    if (stored > version)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s has format version %" PRId64 ", which needs a later chirpd",
                          file->path.text, stored);
    return CHIRP_OK;
}
