#include "core/input.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_BYTES ((off_t)CHIRP_INPUT_MAX_GIB << 30)
#define TOO_LARGE "%s: is larger than the limit of %d GiB"

chirp_status chirp_input_open(const char *path, gzFile *out, chirp_error *err)
{
    struct stat info;
    *out = NULL;
    if (stat(path, &info) == 0 && info.st_size > MAX_BYTES)
        return chirp_fail(err, CHIRP_ERR_INPUT, TOO_LARGE, path, CHIRP_INPUT_MAX_GIB);
    *out = gzopen(path, "rbe");
    if (!*out)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", path, strerror(errno));
    return CHIRP_OK;
}

chirp_status chirp_input_read(gzFile file, const char *path, void *bytes, size_t size, size_t *got,
                              chirp_error *err)
{
    *got = gzfread(bytes, 1, size, file);
    int code;
    const char *path_and_cause = gzerror(file, &code);
    if (code != Z_OK)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s", path_and_cause);
    if (gztell(file) > MAX_BYTES)
        return chirp_fail(err, CHIRP_ERR_INPUT, TOO_LARGE, path, CHIRP_INPUT_MAX_GIB);
    return CHIRP_OK;
}
