#include "h5/handle.h"

#include "core/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An open dataset or attribute. */
typedef struct {
    const chirp_h5 *file;
    char label[512];
    bool is_attribute;
    hid_t id, type, space;
    size_t length;
} item;

#define item_fail(it, err, format, ...)                                                            \
    chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s " format, (it)->file->path.text, (it)->label,         \
               __VA_ARGS__)

/* Takes the lock. Call item_close even if this fails. */
static chirp_status item_open(chirp_h5 *file, const char *object, const char *attribute, item *it,
                              chirp_error *err)
{
    *it = (item){.file = file, .is_attribute = attribute != NULL, .type = -1, .space = -1};
    chirp_h5_lock();
    const hid_t owner = chirp_h5_open_object(file, object);
    if (attribute) {
        snprintf(it->label, sizeof it->label, "attribute %s of %s", attribute, object);
        it->id = H5Aopen(owner, attribute, H5P_DEFAULT);
        chirp_h5_release(owner);
    } else {
        snprintf(it->label, sizeof it->label, "dataset %s", object);
        it->id = owner;
    }
    if (H5Iget_type(it->id) != (attribute ? H5I_ATTR : H5I_DATASET))
        return item_fail(it, err, "is %s", "missing");
    it->type = attribute ? H5Aget_type(it->id) : H5Dget_type(it->id);
    it->space = attribute ? H5Aget_space(it->id) : H5Dget_space(it->id);
    const int rank = H5Sget_simple_extent_ndims(it->space);
    if (rank < 0 || rank > 1)
        return item_fail(it, err, "has %d dimensions, not one", rank);
    it->length = H5Sget_simple_extent_npoints(it->space);
    return CHIRP_OK;
}

static void item_close(const item *it)
{
    chirp_h5_release(it->space);
    chirp_h5_release(it->type);
    chirp_h5_release(it->id);
    chirp_h5_unlock();
}

/* Replaces the message if the dataset was stored with a filter that is not installed. */
static void name_missing_filter(const item *it, chirp_error *err)
{
    const hid_t layout = H5Dget_create_plist(it->id);
    for (int i = 0; i < H5Pget_nfilters(layout); i++) {
        char name[64] = "";
        const H5Z_filter_t filter =
            H5Pget_filter2(layout, i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            (void)item_fail(it, err, "needs the HDF5 filter %s (%d), which is not installed", name,
                            filter);
    }
    chirp_h5_release(layout);
}

/* To convert numbers, however few, HDF5 otherwise clears a buffer of 1 MiB. */
static hid_t transfer_options(const item *it)
{
    enum { SMALL_BYTES = 1 << 15 };
    static hid_t small = H5I_INVALID_HID;
    if (it->length > SMALL_BYTES / sizeof(double) || H5Tget_class(it->type) == H5T_STRING)
        return H5P_DEFAULT;
    if (small < 0)
        H5Pset_buffer(small = H5Pcreate(H5P_DATASET_XFER), SMALL_BYTES, NULL, NULL);
    return small;
}

/* Reads what `memory` and it->space select, which for an attribute is everything. */
static chirp_status item_read(const item *it, hid_t type, hid_t memory, void *out, chirp_error *err)
{
    const herr_t result = it->is_attribute
                              ? H5Aread(it->id, type, out)
                              : H5Dread(it->id, type, memory, it->space, transfer_options(it), out);
    if (result >= 0)
        return CHIRP_OK;
    chirp_h5_explain(it->file, "read", it->label, err);
    if (!it->is_attribute)
        name_missing_filter(it, err);
    return CHIRP_ERR_INPUT;
}

/* Conversion would clip an unsigned 64-bit integer, such as a hash. This keeps its bits. */
static hid_t memory_type(const item *it, chirp_h5_type type)
{
    const bool is_unsigned =
        H5Tget_class(it->type) == H5T_INTEGER && H5Tget_sign(it->type) == H5T_SGN_NONE;
    return type == CHIRP_H5_I64 && is_unsigned ? H5T_NATIVE_UINT64 : chirp_h5_native(type);
}

static chirp_status read_numbers(const item *it, chirp_h5_type type, hsize_t first, hsize_t count,
                                 void *out, chirp_error *err)
{
    const H5T_class_t stored = H5Tget_class(it->type);
    if (stored != H5T_INTEGER && stored != H5T_FLOAT)
        return item_fail(it, err, "does not hold %s", "numbers");
    if (first > it->length || count > it->length - first || (it->is_attribute && it->length != 1))
        return item_fail(it, err, "has %zu values, not %zu", it->length, (size_t)(first + count));
    if (count == 0)
        return CHIRP_OK;
    if (count < it->length)
        H5Sselect_hyperslab(it->space, H5S_SELECT_SET, &first, NULL, &count, NULL);
    const hid_t memory = H5Screate_simple(1, &count, NULL);
    const chirp_status status = item_read(it, memory_type(it, type), memory, out, err);
    chirp_h5_release(memory);
    return status;
}

chirp_h5_kind chirp_h5_find(chirp_h5 *file, const char *name)
{
    chirp_h5_lock();
    const hid_t object = chirp_h5_open_object(file, name);
    const H5I_type_t kind = H5Iget_type(object);
    chirp_h5_release(object);
    chirp_h5_unlock();
    return kind == H5I_GROUP     ? CHIRP_H5_GROUP
           : kind == H5I_DATASET ? CHIRP_H5_DATASET
                                 : CHIRP_H5_ABSENT;
}

bool chirp_h5_has_attribute(chirp_h5 *file, const char *object, const char *attribute)
{
    chirp_h5_lock();
    const hid_t owner = chirp_h5_open_object(file, object);
    const bool found = H5Aexists(owner, attribute) > 0;
    chirp_h5_release(owner);
    chirp_h5_unlock();
    return found;
}

chirp_status chirp_h5_length(chirp_h5 *file, const char *name, size_t *out, chirp_error *err)
{
    item it;
    const chirp_status status = item_open(file, name, NULL, &it, err);
    *out = it.length;
    item_close(&it);
    return status;
}

void chirp_h5_keep_open(chirp_h5 *file, const char *name)
{
    enum { SLOTS = 521, LEAST_BYTES = 1 << 20 }; /* HDF5's own defaults */
    chirp_h5_lock();
    chirp_h5_close_recent(file);
    chirp_h5_release(file->kept);
    const hid_t dataset = H5Dopen2(file->id, name, H5P_DEFAULT);
    const hid_t layout = H5Dget_create_plist(dataset);
    hsize_t chunk = 0;
    H5Pget_chunk(layout, 1, &chunk);
    chirp_h5_release(layout);
    chirp_h5_release(dataset);

    /* Every later open of the dataset shares the cache of the first. */
    const hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, SLOTS, LEAST_BYTES + 2 * chunk * sizeof(double), 1);
    file->kept = H5Dopen2(file->id, name, access);
    chirp_h5_release(access);
    chirp_h5_chunks_free(file->chunks);
    file->chunks = chirp_h5_chunks_open(file->kept, name);
    chirp_h5_unlock();
}

chirp_status chirp_h5_read(chirp_h5 *file, const char *name, chirp_h5_type type, size_t first,
                           size_t count, void *out, chirp_error *err)
{
    if (type == CHIRP_H5_F64 && chirp_h5_chunks_read(file->chunks, name, first, count, out))
        return CHIRP_OK;
    item it;
    chirp_status status = item_open(file, name, NULL, &it, err);
    if (status == CHIRP_OK)
        status = read_numbers(&it, type, first, count, out, err);
    item_close(&it);
    return status;
}

chirp_status chirp_h5_read_attribute(chirp_h5 *file, const char *object, const char *attribute,
                                     chirp_h5_type type, void *out, chirp_error *err)
{
    item it;
    chirp_status status = item_open(file, object, attribute, &it, err);
    if (status == CHIRP_OK)
        status = read_numbers(&it, type, 0, 1, out, err);
    item_close(&it);
    return status;
}

/* Strings laid end to end, each with its terminator. */
typedef struct {
    char *text;
    size_t size, capacity, count;
} string_run;

static chirp_status run_append(string_run *run, const char *string, size_t length, chirp_error *err)
{
    CHIRP_TRY(chirp_reserve(&run->text, &run->capacity, run->size + length + 1, 1, err));
    memcpy(run->text + run->size, string, length);
    run->text[run->size + length] = '\0';
    run->size += length + 1;
    run->count++;
    return CHIRP_OK;
}

/* Hands the run to `out` if `status` is success, and frees it otherwise. */
static chirp_status run_finish(string_run *run, chirp_status status, chirp_h5_strings *out,
                               chirp_error *err)
{
    *out = (chirp_h5_strings){.text = run->text, .count = run->count};
    if (status == CHIRP_OK && !(out->items = calloc(run->count + 1, sizeof(char *))))
        status = chirp_fail_memory(err, "strings");
    if (status != CHIRP_OK)
        chirp_h5_strings_free(out);
    for (size_t i = 0, offset = 0; i < out->count; offset += strlen(out->items[i++]) + 1)
        out->items[i] = out->text + offset;
    return status;
}

void chirp_h5_strings_free(chirp_h5_strings *strings)
{
    free(strings->items);
    free(strings->text);
    *strings = (chirp_h5_strings){0};
}

static chirp_status append_variable(const item *it, char **strings, string_run *run,
                                    chirp_error *err)
{
    chirp_status status = CHIRP_OK;
    for (size_t i = 0; i < it->length && status == CHIRP_OK; i++) {
        const char *string = strings[i] ? strings[i] : "";
        status = run_append(run, string, strlen(string), err);
    }
    H5Dvlen_reclaim(it->type, it->space, H5P_DEFAULT, strings);
    return status;
}

static chirp_status append_fixed(const item *it, const char *strings, size_t width, string_run *run,
                                 chirp_error *err)
{
    const bool space_padded = H5Tget_strpad(it->type) == H5T_STR_SPACEPAD;
    for (size_t i = 0; i < it->length; i++, strings += width) {
        size_t length = strnlen(strings, width);
        while (space_padded && length > 0 && strings[length - 1] == ' ')
            length--;
        CHIRP_TRY(run_append(run, strings, length, err));
    }
    return CHIRP_OK;
}

/* HDF5 converts no kind of string to another, so they are read as they are stored. */
static chirp_status read_run(const item *it, string_run *run, chirp_error *err)
{
    if (it->length == 0)
        return CHIRP_OK; /* h5py stores an empty list as numbers */
    if (H5Tget_class(it->type) != H5T_STRING)
        return item_fail(it, err, "does not hold %s", "text");
    const bool variable = H5Tis_variable_str(it->type) > 0;
    const size_t width = variable ? sizeof(char *) : H5Tget_size(it->type);
    void *stored = calloc(it->length, width);
    if (!stored)
        return chirp_fail_memory(err, it->label);
    chirp_status status = item_read(it, it->type, H5S_ALL, stored, err);
    if (status == CHIRP_OK)
        status = variable ? append_variable(it, stored, run, err)
                          : append_fixed(it, stored, width, run, err);
    free(stored);
    return status;
}

chirp_status chirp_h5_read_strings(chirp_h5 *file, const char *object, const char *attribute,
                                   chirp_h5_strings *out, chirp_error *err)
{
    string_run run = {0};
    item it;
    chirp_status status = item_open(file, object, attribute, &it, err);
    if (status == CHIRP_OK)
        status = read_run(&it, &run, err);
    item_close(&it);
    return run_finish(&run, status, out, err);
}

chirp_status chirp_h5_read_string(chirp_h5 *file, const char *object, const char *attribute,
                                  char *out, size_t size, chirp_error *err)
{
    chirp_h5_strings strings;
    const chirp_status status = chirp_h5_read_strings(file, object, attribute, &strings, err);
    snprintf(out, size, "%s", strings.count ? strings.items[0] : "");
    chirp_h5_strings_free(&strings);
    return status;
}

static herr_t append_name(hid_t group, const char *name, const H5L_info_t *info, void *run)
{
    (void)group, (void)info;
    chirp_error ignored;
    return run_append(run, name, strlen(name), &ignored) == CHIRP_OK ? 0 : -1;
}

chirp_status chirp_h5_list(chirp_h5 *file, const char *group, chirp_h5_strings *out,
                           chirp_error *err)
{
    string_run run = {0};
    chirp_h5_lock();
    const bool listed = H5Literate_by_name(file->id, group, H5_INDEX_NAME, H5_ITER_INC, NULL,
                                           append_name, &run, H5P_DEFAULT) >= 0;
    if (!listed)
        chirp_h5_explain(file, "list", group, err);
    chirp_h5_unlock();
    return run_finish(&run, listed ? CHIRP_OK : CHIRP_ERR_INPUT, out, err);
}
