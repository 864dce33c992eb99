#include "h5/chunks.h"

#include "core/array.h"
#include "core/hd.h"
#include "h5/handle.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

struct chirp_h5_chunks {
    hid_t dataset;
    char *name;
    size_t length, chunk; /* values in all, and in a chunk */
    size_t chunk_bytes;
    bool shuffled;
    size_t held; /* the first value of the chunk in `plain`, or SIZE_MAX */
    unsigned char *plain, *packed;
    size_t packed_capacity;
};

static H5Z_filter_t filter_at(hid_t layout, int index)
{
    return index < H5Pget_nfilters(layout)
               ? H5Pget_filter2(layout, index, NULL, NULL, NULL, 0, NULL, NULL)
               : H5Z_FILTER_NONE;
}

/* A Fletcher-32 sum after the gzip stream is passed over, since the stream has its own sum. */
static bool describe(chirp_h5_chunks *c)
{
    const hid_t layout = H5Dget_create_plist(c->dataset), type = H5Dget_type(c->dataset);
    const hid_t space = H5Dget_space(c->dataset);
    hsize_t chunk = 0;
    c->shuffled = filter_at(layout, 0) == H5Z_FILTER_SHUFFLE;
    const int summed = filter_at(layout, c->shuffled + 1) == H5Z_FILTER_FLETCHER32;
    const bool suits = H5Pget_chunk(layout, 1, &chunk) == 1 &&
                       filter_at(layout, c->shuffled) == H5Z_FILTER_DEFLATE &&
                       H5Pget_nfilters(layout) == c->shuffled + 1 + summed &&
                       H5Tequal(type, H5T_NATIVE_DOUBLE) > 0;
    c->chunk = chunk;
    c->chunk_bytes = chunk * sizeof(double);
    c->length = (size_t)CHIRP_MAX(H5Sget_simple_extent_npoints(space), 0);
    chirp_h5_release(space);
    chirp_h5_release(type);
    chirp_h5_release(layout);
    return suits && chunk > 0;
}

chirp_h5_chunks *chirp_h5_chunks_open(hid_t dataset, const char *name)
{
    chirp_h5_chunks *c = malloc(sizeof *c);
    if (!c)
        return NULL;
    *c = (chirp_h5_chunks){.dataset = dataset, .name = strdup(name), .held = SIZE_MAX};
    if (c->name && describe(c))
        c->plain = malloc(c->chunk_bytes);
    if (c->plain)
        return c;
    chirp_h5_chunks_free(c);
    return NULL;
}

void chirp_h5_chunks_free(chirp_h5_chunks *chunks)
{
    if (!chunks)
        return;
    free(chunks->name);
    free(chunks->plain);
    free(chunks->packed);
    free(chunks);
}

static bool unpack(chirp_h5_chunks *c, hsize_t first)
{
    hsize_t size = 0;
    uint32_t skipped_filters = 0;
    chirp_error ignored;
    chirp_h5_lock();
    const bool fetched =
        H5Dget_chunk_storage_size(c->dataset, &first, &size) >= 0 && size > 0 &&
        size <= 2 * compressBound(c->chunk_bytes) &&
        chirp_reserve(&c->packed, &c->packed_capacity, size, 1, &ignored) == CHIRP_OK &&
        H5Dread_chunk(c->dataset, H5P_DEFAULT, &first, &skipped_filters, c->packed) >= 0;
    chirp_h5_unlock();
    uLongf got = c->chunk_bytes;
    const int depth = chirp_h5_leave_lock();
    const bool whole = fetched && skipped_filters == 0 &&
                       uncompress(c->plain, &got, c->packed, size) == Z_OK && got == c->chunk_bytes;
    chirp_h5_return_to_lock(depth);
    c->held = whole ? first : SIZE_MAX;
    return whole;
}

static void copy_out(const chirp_h5_chunks *c, size_t skip, size_t count, unsigned char *out)
{
    if (!c->shuffled) {
        memcpy(out, c->plain + skip * sizeof(double), count * sizeof(double));
        return;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < sizeof(double); byte++)
            out[i * sizeof(double) + byte] = c->plain[byte * c->chunk + skip + i];
}

bool chirp_h5_chunks_read(chirp_h5_chunks *chunks, const char *name, size_t first, size_t count,
                          double *out)
{
    if (!chunks || strcmp(chunks->name, name) != 0 || first > chunks->length ||
        count > chunks->length - first)
        return false;
    for (size_t done = 0; done < count;) {
        const size_t skip = (first + done) % chunks->chunk, start = first + done - skip;
        const size_t take = CHIRP_MIN(chunks->chunk - skip, count - done);
        if (chunks->held != start && !unpack(chunks, start))
            return false;
        copy_out(chunks, skip, take, (unsigned char *)(out + done));
        done += take;
    }
    return true;
}
