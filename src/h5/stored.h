/* What the files that chirpd reads back share: members of a group, whole tables, and a version. */
#ifndef CHIRP_H5_STORED_H
#define CHIRP_H5_STORED_H

#include "h5/h5.h"

typedef struct {
    char text[128];
} chirp_h5_name;

chirp_h5_name chirp_h5_member(const char *group, const char *member);

/* A dataset of rows of `width` values each, laid end to end. The caller frees *values_address,
 * which is a pointer to them, even on failure. */
chirp_status chirp_h5_read_rows(chirp_h5 *file, const char *name, chirp_h5_type type, size_t width,
                                void *values_address, size_t *rows, chirp_error *err);

/* Refuses the file, for a dataset whose values cannot be right. */
chirp_status chirp_h5_fail_damaged(const chirp_h5 *file, const char *name, chirp_error *err);

/* The root's format_version. A file of a later one than `version` is refused. */
void chirp_h5_write_version(chirp_h5 *file, int version);
chirp_status chirp_h5_check_version(chirp_h5 *file, int version, chirp_error *err);

#endif
