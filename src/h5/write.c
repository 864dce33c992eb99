#include "h5/handle.h"

#include "core/hd.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { CHUNK_VALUES = 8192, GZIP_LEVEL = 1 };

/* Remembers the first failure. Call it straight after the call whose result it is given. */
static bool succeeded(chirp_h5 *file, hid_t result, const char *object)
{
    if (result < 0 && file->write_status == CHIRP_OK) {
        chirp_h5_explain(file, "write", object, &file->write_error);
        file->write_status = CHIRP_ERR_IO;
    }
    return result >= 0;
}

static hid_t new_space(hsize_t count)
{
    return count == CHIRP_H5_SCALAR ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, NULL);
}

static hid_t link_options(void)
{
    static hid_t options = H5I_INVALID_HID;
    if (options < 0)
        H5Pset_create_intermediate_group(options = H5Pcreate(H5P_LINK_CREATE), 1);
    return options;
}

/* In gzipped chunks of `chunk` values, unless that is 0. Gives a negative result on failure. */
static hid_t new_dataset(chirp_h5 *file, const char *name, hid_t type, size_t count, hsize_t chunk)
{
    if (file->write_status != CHIRP_OK)
        return H5I_INVALID_HID;
    const hid_t space = new_space(count);
    const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_obj_track_times(layout, false); /* the same values give the same bytes */
    if (chunk > 0) {
        H5Pset_chunk(layout, 1, &chunk);
        H5Pset_deflate(layout, GZIP_LEVEL);
    }
    const hid_t dataset =
        H5Dcreate2(file->id, name, type, space, link_options(), layout, H5P_DEFAULT);
    succeeded(file, dataset, name);
    chirp_h5_release(layout);
    chirp_h5_release(space);
    return dataset;
}

static void put_dataset(chirp_h5 *file, const char *name, hid_t type, const void *values,
                        size_t count)
{
    const hid_t dataset = new_dataset(file, name, type, count, 0);
    if (dataset < 0)
        return;
    if (count > 0)
        succeeded(file, H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), name);
    succeeded(file, H5Dclose(dataset), name);
}

static void put_attribute(chirp_h5 *file, const char *object, const char *name, hid_t type,
                          const void *values, size_t count)
{
    if (file->write_status != CHIRP_OK)
        return;
    const hid_t space = new_space(count), owner = chirp_h5_open_object(file, object);
    if (succeeded(file, owner, object)) {
        const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
        if (succeeded(file, attribute, name) && count > 0)
            succeeded(file, H5Awrite(attribute, type, values), name);
        chirp_h5_release(attribute);
    }
    chirp_h5_release(owner);
    chirp_h5_release(space);
}

void chirp_h5_write(chirp_h5 *file, const char *name, chirp_h5_type type, const void *values,
                    size_t count)
{
    chirp_h5_lock();
    put_dataset(file, name, chirp_h5_native(type), values, count);
    chirp_h5_unlock();
}

/* The last chunk is stored at full length too. */
static bool put_chunk(chirp_h5 *file, const char *name, hid_t dataset, const double *values,
                      hsize_t first, size_t count, size_t chunk)
{
    double plain[CHUNK_VALUES] = {0};
    Bytef packed[2 * sizeof plain];
    uLongf size = sizeof packed;
    memcpy(plain, values + first, CHIRP_MIN(chunk, count - first) * sizeof *plain);
    const int depth = chirp_h5_leave_lock();
    const int result = compress2(packed, &size, (Bytef *)plain, chunk * sizeof *plain, GZIP_LEVEL);
    chirp_h5_return_to_lock(depth);
    if (result != Z_OK) {
        file->write_status = chirp_fail_memory(&file->write_error, file->path.text);
        return false;
    }
    chirp_h5_lock();
    const bool written =
        succeeded(file, H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, &first, size, packed), name);
    chirp_h5_unlock();
    return written;
}

void chirp_h5_write_gzipped(chirp_h5 *file, const char *name, const double *values, size_t count)
{
    const size_t chunk = CHIRP_MIN(count, CHUNK_VALUES);
    chirp_h5_lock();
    const hid_t dataset = new_dataset(file, name, H5T_NATIVE_DOUBLE, count, chunk);
    chirp_h5_unlock();
    if (dataset < 0)
        return;
    for (size_t first = 0; first < count; first += chunk)
        if (!put_chunk(file, name, dataset, values, first, count, chunk))
            break;
    chirp_h5_lock();
    succeeded(file, H5Dclose(dataset), name);
    chirp_h5_unlock();
}

void chirp_h5_write_attribute(chirp_h5 *file, const char *object, const char *attribute,
                              chirp_h5_type type, const void *value)
{
    chirp_h5_lock();
    put_attribute(file, object, attribute, chirp_h5_native(type), value, CHIRP_H5_SCALAR);
    chirp_h5_unlock();
}

static hid_t new_string_type(size_t width)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, width);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

/* At a fixed length, which for a long column is many times quicker to write and to read. */
static void put_string_dataset(chirp_h5 *file, const char *name, const char *const *strings,
                               size_t count)
{
    const size_t rows = count == CHIRP_H5_SCALAR ? 1 : count;
    size_t width = 1;
    for (size_t i = 0; i < rows; i++)
        width = CHIRP_MAX(width, strlen(strings[i]) + 1);
    char *packed = calloc(rows + 1, width);
    if (!packed) {
        file->write_status = chirp_fail_memory(&file->write_error, file->path.text);
        return;
    }
    for (size_t i = 0; i < rows; i++)
        strncpy(packed + i * width, strings[i], width);
    const hid_t type = new_string_type(width);
    put_dataset(file, name, type, packed, count);
    chirp_h5_release(type);
    free(packed);
}

void chirp_h5_write_strings(chirp_h5 *file, const char *object, const char *attribute,
                            const char *const *strings, size_t count)
{
    chirp_h5_lock();
    if (attribute) {
        const hid_t type = new_string_type(H5T_VARIABLE);
        put_attribute(file, object, attribute, type, strings, count);
        chirp_h5_release(type);
    } else {
        put_string_dataset(file, object, strings, count);
    }
    chirp_h5_unlock();
}

void chirp_h5_write_string(chirp_h5 *file, const char *object, const char *attribute,
                           const char *string)
{
    chirp_h5_write_strings(file, object, attribute, &string, CHIRP_H5_SCALAR);
}
