/* One detector's trigger files, in the layout of pycbc_inspiral. A file holds one unbroken stretch
 * of analysed time, and appears whole when that ends. */
#ifndef CHIRP_SINK_TRIGGERS_H
#define CHIRP_SINK_TRIGGERS_H

#include "coinc/singles.h"

/* What these point to must outlive the writer. */
typedef struct {
    const char *folder, *detector;
    const int64_t *hashes; /* of each template */
    const float *durations_s;
    double threshold; /* the least reweighted SNR written */
    int period_s;     /* a file also ends with a block that ends on or past a multiple of this */
} chirp_trigger_writer_options;

typedef struct chirp_trigger_writer chirp_trigger_writer; /* one thread at a time may use it */

/* The caller frees *out; on failure *out is NULL. */
chirp_status chirp_trigger_writer_create(const chirp_trigger_writer_options *options,
                                         chirp_trigger_writer **out, chirp_error *err);
/* Accepts NULL. Triggers that were not flushed are lost. */
void chirp_trigger_writer_free(chirp_trigger_writer *writer);

/* Takes each block in turn, even one in which nothing was analysed. */
chirp_status chirp_trigger_writer_add(chirp_trigger_writer *writer, const chirp_singles *singles,
                                      chirp_error *err);

/* Ends the file in hand if its threshold is another. */
chirp_status chirp_trigger_writer_set_threshold(chirp_trigger_writer *writer, double threshold,
                                                chirp_error *err);

/* Ends the file in hand, if there is one. It replaces any that was written for the same stretch. */
chirp_status chirp_trigger_writer_flush(chirp_trigger_writer *writer, chirp_error *err);

#endif
