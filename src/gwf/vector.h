/* The record that holds a channel's samples in one frame. */
#ifndef CHIRP_GWF_VECTOR_H
#define CHIRP_GWF_VECTOR_H

#include "gwf/record.h"

/* What the record says before and after its samples, as it is stored. */
typedef struct {
    uint64_t position, data_offset; /* in the file, and in the record */
    chirp_gwf_head head;
    struct __attribute__((packed)) {
        uint16_t compression, type;
        uint64_t count, bytes;
    } data;
    struct __attribute__((packed)) {
        uint32_t dimensions;
        uint64_t count;
        double step_s, offset_s;
    } axis;
} chirp_gwf_outline;

/* Set the position and the head. Refuses all but a series of real numbers. It passes over the
 * samples, so the checksum waits for chirp_gwf_vector_hold. */
chirp_status chirp_gwf_outline_read(const chirp_gwf_input *input, const char *channel,
                                    chirp_gwf_outline *outline, chirp_error *err);

typedef struct chirp_gwf_vector chirp_gwf_vector; /* unpacked; threads may share it */

/* Unpacks the samples, unless another handle holds them. On failure *out is NULL. */
chirp_status chirp_gwf_vector_hold(const chirp_gwf_input *input, const chirp_gwf_outline *outline,
                                   chirp_gwf_vector **out, chirp_error *err);
void chirp_gwf_vector_release(chirp_gwf_vector *vector); /* accepts NULL */

/* Gives false if there are not so many samples. */
bool chirp_gwf_vector_copy(const chirp_gwf_vector *vector, size_t first, size_t count, double *out);

#endif
