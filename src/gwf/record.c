#include "gwf/gwf.h"

#ifdef CHIRP_HAVE_FRAMEL
#include "core/hd.h"
#include "gwf/record.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static const uint64_t MAX_RECORD_BYTES = UINT64_C(9) * CHIRP_GWF_MAX_SAMPLES;

static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static void ignore_message(int level, char *message)
{
    (void)level, (void)message;
}

void chirp_framel_lock(void)
{
    static bool started;
    pthread_mutex_lock(&library_lock);
    if (!started) {
        FrLibIni(NULL, fopencookie(NULL, "w", (cookie_io_functions_t){0}), 0);
        FrErrorSetHandler(ignore_message);
    }
    started = true;
}

void chirp_framel_unlock(void)
{
    pthread_mutex_unlock(&library_lock);
}

chirp_status chirp_gwf_require(const char *what, chirp_error *err)
{
    (void)what, (void)err;
    return CHIRP_OK;
}

chirp_status chirp_gwf_fetch(const chirp_gwf_input *input, uint64_t position, size_t size,
                             void *out, chirp_error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(input->descriptor, (char *)out + done, size - done, (off_t)(position + done));
        if (got <= 0)
            return chirp_gwf_fail(input, err, got < 0 ? strerror(errno) : "the file is truncated");
        done += (size_t)got;
    }
    return CHIRP_OK;
}

chirp_status chirp_gwf_fetch_head(const chirp_gwf_input *input, uint64_t position,
                                  chirp_gwf_head *out, chirp_error *err)
{
    const uint64_t size = (uint64_t)input->info.st_size;
    if (position >= size)
        return chirp_gwf_damaged(input, err);
    CHIRP_TRY(chirp_gwf_fetch(input, position, sizeof *out, out, err));
    if (out->length < sizeof *out + sizeof(uint32_t) || out->length > size - position)
        return chirp_gwf_damaged(input, err);
    return CHIRP_OK;
}

CHIRP_VECTORISED static void mirror_bytes(const unsigned char *restrict in, size_t count,
                                          unsigned char *restrict out)
{
    for (size_t i = 0; i < count; i++) {
        unsigned char byte = (unsigned char)(in[i] << 4 | in[i] >> 4);
        byte = (unsigned char)((byte & 0x33) << 2 | (byte >> 2 & 0x33));
        out[i] = (unsigned char)((byte & 0x55) << 1 | (byte >> 1 & 0x55));
    }
}

/* That of POSIX's cksum. It is zlib's CRC with every bit in the opposite order, and zlib is
 * several times as quick as FrameL. */
static unsigned checksum(const char *bytes, size_t count)
{
    unsigned char mirrored[4096];
    uint32_t crc = UINT32_MAX;
    for (size_t done = 0, part; done < count; done += part) {
        part = CHIRP_MIN(count - done, sizeof mirrored);
        mirror_bytes((const unsigned char *)bytes + done, part, mirrored);
        crc = (uint32_t)crc32_z(crc, mirrored, part);
    }
    crc = __builtin_bswap32(~crc);
    unsigned sum;
    mirror_bytes((const unsigned char *)&crc, sizeof crc, (unsigned char *)&sum);
    FrCksumGnu(NULL, (FRLONG)count, &sum); /* adds the length; it needs no lock */
    return sum;
}

chirp_status chirp_gwf_fetch_record(const chirp_gwf_input *input, uint64_t position,
                                    const chirp_gwf_head *head, char **out, chirp_error *err)
{
    *out = NULL;
    if (head->length > MAX_RECORD_BYTES)
        return chirp_gwf_fail(input, err, "a record is past the limit of 2.25 GiB");
    char *bytes = *out = malloc(head->length);
    if (!bytes)
        return chirp_fail_memory(err, input->path.text);
    CHIRP_TRY(chirp_gwf_fetch(input, position, head->length, bytes, err));
    unsigned stored;
    const size_t summed = head->length - sizeof stored;
    memcpy(&stored, bytes + summed, sizeof stored);
    if (!head->has_checksum && stored == 0)
        return CHIRP_OK;
    return checksum(bytes, summed) == stored ? CHIRP_OK
                                             : chirp_gwf_fail(input, err, "a checksum is wrong");
}

#endif
