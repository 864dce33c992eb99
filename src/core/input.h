/* Reading a file that may be gzipped. */
#ifndef CHIRP_CORE_INPUT_H
#define CHIRP_CORE_INPUT_H

#include "chirp/error.h"

#include <stddef.h>
#include <zlib.h>

#define CHIRP_INPUT_MAX_GIB 16 /* of a file, unpacked */

/* The caller closes *out with gzclose. On failure *out is NULL. */
chirp_status chirp_input_open(const char *path, gzFile *out, chirp_error *err);

/* Reads `size` bytes, or fewer only at the end. A gzip stream that is cut short is an error. */
chirp_status chirp_input_read(gzFile file, const char *path, void *bytes, size_t size, size_t *got,
                              chirp_error *err);

#endif
