#include "gwf/gwf.h"

#ifdef CHIRP_HAVE_FRAMEL
#include "core/hd.h"
#include "gwf/vector.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* The upper byte of `compression` marks little-endian samples. */
enum { RAW = 0x100, GZIP = 0x101, SLACK_BYTES = 64 };

struct chirp_gwf_vector {
    chirp_gwf_vector *next; /* with `holders`, under list_lock */
    int holders;
    struct stat file;
    chirp_gwf_outline outline;
    pthread_mutex_t unpacking;
    char *values; /* in their stored type; NULL until unpacked */
};

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static chirp_gwf_vector *held;

#define REAL_TYPES(X)                                                                              \
    X(FR_VECT_C, int8_t)                                                                           \
    X(FR_VECT_1U, uint8_t)                                                                         \
    X(FR_VECT_2S, int16_t)                                                                         \
    X(FR_VECT_2U, uint16_t)                                                                        \
    X(FR_VECT_4S, int32_t)                                                                         \
    X(FR_VECT_4U, uint32_t)                                                                        \
    X(FR_VECT_8S, int64_t)                                                                         \
    X(FR_VECT_8U, uint64_t)                                                                        \
    X(FR_VECT_4R, float)                                                                           \
    X(FR_VECT_8R, double)

/* 0 for a type that is not a real number. */
static size_t width_of(uint16_t type)
{
#define WIDTH(code, c_type) [code] = sizeof(c_type),
    static const size_t widths[] = {REAL_TYPES(WIDTH)};
    return type < CHIRP_COUNT(widths) ? widths[type] : 0;
}

chirp_status chirp_gwf_outline_read(const chirp_gwf_input *input, const char *channel,
                                    chirp_gwf_outline *o, chirp_error *err)
{
    uint16_t name_length;
    uint64_t at = sizeof o->head;
    CHIRP_TRY(chirp_gwf_fetch(input, o->position + at, sizeof name_length, &name_length, err));
    at += sizeof name_length + name_length;
    CHIRP_TRY(chirp_gwf_fetch(input, o->position + at, sizeof o->data, &o->data, err));
    o->data_offset = at + sizeof o->data;
    at = o->data_offset + o->data.bytes;
    if (o->data.bytes > o->head.length || at + sizeof o->axis > o->head.length)
        return chirp_gwf_damaged(input, err);
    CHIRP_TRY(chirp_gwf_fetch(input, o->position + at, sizeof o->axis, &o->axis, err));
    if (width_of(o->data.type) == 0 || o->axis.dimensions != 1)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s is not a series of real numbers",
                          input->path.text, channel);
    if (o->data.count > CHIRP_GWF_MAX_SAMPLES)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: %s has %" PRIu64 " samples in one frame, past the limit of %d",
                          input->path.text, channel, o->data.count, CHIRP_GWF_MAX_SAMPLES);
    return o->axis.count == o->data.count ? CHIRP_OK : chirp_gwf_damaged(input, err);
}

/* Differences and zero suppression. Gives NULL on failure. */
static char *expand_by_framel(const chirp_gwf_outline *o, const char *packed)
{
    FrVect vect = {.compress = o->data.compression,
                   .type = o->data.type,
                   .nData = o->data.count,
                   .nBytes = o->data.bytes,
                   .wSize = (int)width_of(o->data.type),
                   .data = calloc(o->data.bytes + SLACK_BYTES, 1)}; /* it reads ahead */
    if (!vect.data)
        return NULL;
    memcpy(vect.data, packed, o->data.bytes);
    chirp_framel_lock();
    FrVectMap(&vect);
    FrVectExpand(&vect);
    chirp_framel_unlock();
    if (vect.compress == 0 && vect.nBytes == o->data.count * width_of(o->data.type))
        return vect.data;
    free(vect.data);
    return NULL;
}

/* Strain is gzipped or raw, and needs no lock: threads unpack several files at once. */
static chirp_status unpack(const chirp_gwf_input *input, const chirp_gwf_outline *o,
                           const char *packed, char **out, chirp_error *err)
{
    const size_t size = o->data.count * width_of(o->data.type);
    const bool is_raw = o->data.compression == RAW || o->data.compression == 0;
    if (!is_raw && o->data.compression != GZIP) {
        *out = expand_by_framel(o, packed);
        return *out ? CHIRP_OK : chirp_gwf_fail(input, err, "FrameL cannot unpack its samples");
    }
    char *values = malloc(size + 1);
    if (!values)
        return chirp_fail_memory(err, input->path.text);
    uLongf got = is_raw ? o->data.bytes : size;
    if ((!is_raw &&
         uncompress((Bytef *)values, &got, (const Bytef *)packed, o->data.bytes) != Z_OK) ||
        got != size) {
        free(values);
        return chirp_gwf_damaged(input, err);
    }
    *out = is_raw ? memcpy(values, packed, size) : values;
    return CHIRP_OK;
}

static chirp_status load(const chirp_gwf_input *input, chirp_gwf_vector *vector, chirp_error *err)
{
    const chirp_gwf_outline *o = &vector->outline;
    char *record;
    chirp_status status = chirp_gwf_fetch_record(input, o->position, &o->head, &record, err);
    if (status == CHIRP_OK)
        status = unpack(input, o, record + o->data_offset, &vector->values, err);
    free(record);
    return status;
}

static chirp_gwf_vector *find_or_add(const chirp_gwf_input *input, const chirp_gwf_outline *outline)
{
    pthread_mutex_lock(&list_lock);
    chirp_gwf_vector *vector = held;
    while (vector && !(vector->outline.position == outline->position &&
                       chirp_file_is_same(&vector->file, &input->info)))
        vector = vector->next;
    if (!vector && (vector = malloc(sizeof *vector))) {
        *vector = (chirp_gwf_vector){.next = held, .file = input->info, .outline = *outline};
        pthread_mutex_init(&vector->unpacking, NULL);
        held = vector;
    }
    if (vector)
        vector->holders++;
    pthread_mutex_unlock(&list_lock);
    return vector;
}

chirp_status chirp_gwf_vector_hold(const chirp_gwf_input *input, const chirp_gwf_outline *outline,
                                   chirp_gwf_vector **out, chirp_error *err)
{
    chirp_gwf_vector *vector = *out = find_or_add(input, outline);
    if (!vector)
        return chirp_fail_memory(err, input->path.text);
    pthread_mutex_lock(&vector->unpacking);
    const chirp_status status = vector->values ? CHIRP_OK : load(input, vector, err);
    pthread_mutex_unlock(&vector->unpacking);
    if (status != CHIRP_OK) {
        chirp_gwf_vector_release(vector);
        *out = NULL;
    }
    return status;
}

void chirp_gwf_vector_release(chirp_gwf_vector *vector)
{
    if (!vector)
        return;
    pthread_mutex_lock(&list_lock);
    const bool is_last = --vector->holders == 0;
    chirp_gwf_vector **link = &held;
    while (*link != vector)
        link = &(*link)->next;
    if (is_last)
        *link = vector->next;
    pthread_mutex_unlock(&list_lock);
    if (!is_last)
        return;
    pthread_mutex_destroy(&vector->unpacking);
    free(vector->values);
    free(vector);
}

bool chirp_gwf_vector_copy(const chirp_gwf_vector *vector, size_t first, size_t count, double *out)
{
    if (first + count > vector->outline.data.count)
        return false;
#define COPY(code, c_type)                                                                         \
    if (vector->outline.data.type == (code))                                                       \
        for (size_t i = 0; i < count; i++)                                                         \
            out[i] = (double)((const c_type *)vector->values)[first + i];
    REAL_TYPES(COPY)
    return true;
}

#endif
