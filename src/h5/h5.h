/* HDF5 files. Any thread may call these: they take one process-wide lock and print nothing.
 * `name` and `object` are paths inside the file, such as "strain/Strain", or "/" for the root.
 * Messages name the file and the object. */
#ifndef CHIRP_H5_H5_H
#define CHIRP_H5_H5_H

#include "chirp/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct chirp_h5 chirp_h5;

/* The type of values in memory. Reading converts from any stored number. */
typedef enum { CHIRP_H5_F32, CHIRP_H5_F64, CHIRP_H5_U32, CHIRP_H5_I64 } chirp_h5_type;

typedef enum { CHIRP_H5_ABSENT, CHIRP_H5_GROUP, CHIRP_H5_DATASET } chirp_h5_kind;

typedef struct {
    char **items;
    size_t count;
    char *text; /* holds the items */
} chirp_h5_strings;

void chirp_h5_strings_free(chirp_h5_strings *strings); /* accepts all zeros */

/* Keeps the lock over a run of calls, and may be nested. Passing it between threads costs more
 * than a call on a small file does. It is still let go of while chunks are packed or unpacked. */
void chirp_h5_lock(void);
void chirp_h5_unlock(void);

/* Whether the file can be read and has HDF5's signature. */
bool chirp_h5_recognise(const char *path);

/* For reading. A missing, truncated or foreign file is CHIRP_ERR_INPUT. On failure *out is NULL. */
chirp_status chirp_h5_open(const char *path, chirp_h5 **out, chirp_error *err);

/* For writing. The file is held in memory until chirp_h5_commit. On failure *out is NULL. */
chirp_status chirp_h5_create(const char *path, chirp_h5 **out, chirp_error *err);

/* Makes a created file durable under its name, replacing any that is there. The handle must still
 * be closed, and is of no other use. */
chirp_status chirp_h5_commit(chirp_h5 *file, chirp_error *err);

/* In place of that: the file's bytes. The caller frees *bytes, even on failure. */
chirp_status chirp_h5_image(chirp_h5 *file, void **bytes, size_t *size, chirp_error *err);

/* Accepts NULL. A created file that was not committed is never written. */
void chirp_h5_close(chirp_h5 *file);

/* Reading. On failure, what would have been allocated is NULL or empty. */

chirp_h5_kind chirp_h5_find(chirp_h5 *file, const char *name);
bool chirp_h5_has_attribute(chirp_h5 *file, const char *object, const char *attribute);

/* The names in a group, in alphabetical order. */
chirp_status chirp_h5_list(chirp_h5 *file, const char *group, chirp_h5_strings *out,
                           chirp_error *err);

/* The length of a one-dimensional dataset; 1 for a scalar. */
chirp_status chirp_h5_length(chirp_h5 *file, const char *name, size_t *out, chirp_error *err);

/* Speeds up reading a dataset piece by piece: until the file is closed or this is called again,
 * the chunks that were read last stay unpacked, and gzipped doubles are unpacked outside the lock.
 * One thread at a time may then use the handle. */
void chirp_h5_keep_open(chirp_h5 *file, const char *name);

/* Values first <= i < first + count of a numeric dataset. */
chirp_status chirp_h5_read(chirp_h5 *file, const char *name, chirp_h5_type type, size_t first,
                           size_t count, void *out, chirp_error *err);

/* An attribute that holds one number. */
chirp_status chirp_h5_read_attribute(chirp_h5 *file, const char *object, const char *attribute,
                                     chirp_h5_type type, void *out, chirp_error *err);

/* One string or an array of them, of fixed or variable length, ASCII or UTF-8: those of the
 * object's attribute, or those of the dataset `object` itself if `attribute` is NULL. */
chirp_status chirp_h5_read_strings(chirp_h5 *file, const char *object, const char *attribute,
                                   chirp_h5_strings *out, chirp_error *err);

/* The first of those strings, cut to `size` bytes with its terminator. */
chirp_status chirp_h5_read_string(chirp_h5 *file, const char *object, const char *attribute,
                                  char *out, size_t size, chirp_error *err);

/* Writing. Groups on the way to a dataset are made as needed; an attribute's object must exist.
 * A failed write is remembered, later ones do nothing, and chirp_h5_commit reports it. */

#define CHIRP_H5_SCALAR ((size_t)-1) /* as a count: one value, stored with no dimension */

void chirp_h5_write(chirp_h5 *file, const char *name, chirp_h5_type type, const void *values,
                    size_t count);

/* One or more doubles, in chunks that are gzipped outside the lock. */
void chirp_h5_write_gzipped(chirp_h5 *file, const char *name, const double *values, size_t count);

/* One number. */
void chirp_h5_write_attribute(chirp_h5 *file, const char *object, const char *attribute,
                              chirp_h5_type type, const void *value);

/* Strings, which h5py reads as str from an attribute and as bytes from a dataset: to the object's
 * attribute, or as the new dataset `object` if `attribute` is NULL. */
void chirp_h5_write_strings(chirp_h5 *file, const char *object, const char *attribute,
                            const char *const *strings, size_t count);

/* One string, as a scalar. */
void chirp_h5_write_string(chirp_h5 *file, const char *object, const char *attribute,
                           const char *string);

#endif
