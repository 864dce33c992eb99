/* A file of time series, whatever its format: GWOSC's HDF5, gwpy's HDF5, or GWF. One thread at a
 * time may use a handle. */
#ifndef CHIRP_SOURCE_CONTAINER_H
#define CHIRP_SOURCE_CONTAINER_H

#include "source/names.h"

typedef struct chirp_container chirp_container;

/* By the extension, or else by how the file begins. */
chirp_file_format chirp_container_format(const char *path);

/* A missing, truncated or foreign file is CHIRP_ERR_INPUT. On failure *out is NULL. */
chirp_status chirp_container_open(const char *path, chirp_container **out, chirp_error *err);
void chirp_container_close(chirp_container *file); /* accepts NULL */

/* Around all that is done with a short file, from its opening on. It is fetched from the disk
 * first, and HDF5's lock is taken once. */
chirp_file_format chirp_container_begin_visit(const char *path);
void chirp_container_end_visit(chirp_file_format format);

const char *chirp_container_path(const chirp_container *file);

/* Its members are numbered from 0. Not all need be time series. */
int chirp_container_count(const chirp_container *file);
const char *chirp_container_name(const chirp_container *file, int member);
bool chirp_container_is_series(chirp_container *file, int member);

/* The detector that a member says it is from, or "". */
chirp_status chirp_container_detector(chirp_container *file, int member, chirp_ifo *out,
                                      chirp_error *err);

/* Whether it is GWOSC's HDF5, whose members are always the same. */
bool chirp_container_is_gwosc(const chirp_container *file);

/* An unbroken part of a series: all of it in HDF5, and one frame's worth in GWF. */
typedef struct {
    int member;
    size_t frame;
    chirp_gps start;
    int rate_hz; /* a power of two; 0 for no piece */
    size_t count;
} chirp_piece;

/* The samples that a piece covers on the GPS grid of a rate not below its own. A start between two
 * of them moves to the nearer. */
chirp_segment chirp_piece_samples(const chirp_piece *piece, int rate_hz);

chirp_status chirp_container_first_piece(chirp_container *file, int member, chirp_piece *out,
                                         chirp_error *err);
chirp_status chirp_container_last_piece(chirp_container *file, int member, chirp_piece *out,
                                        chirp_error *err);

/* The first piece that ends after this sample of the GPS grid. A higher rate is an error. */
chirp_status chirp_container_piece_from(chirp_container *file, int member, int64_t sample,
                                        int rate_hz, chirp_piece *out, chirp_error *err);

/* Says that the piece will be read a part at a time. */
void chirp_container_prepare(chirp_container *file, const chirp_piece *piece);

/* Values first <= i < first + count of the piece. */
chirp_status chirp_container_read(chirp_container *file, const chirp_piece *piece, size_t first,
                                  size_t count, double *out, chirp_error *err);

#endif
