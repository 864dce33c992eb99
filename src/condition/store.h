/* A sliding window of one detector's strain, band-passed and resampled. Each GPS second is filtered
 * by itself, so its samples do not depend on how the strain is cut or on where reading began. */
#ifndef CHIRP_CONDITION_STORE_H
#define CHIRP_CONDITION_STORE_H

#include "chirp/condition.h"
#include "condition/band.h"
#include "dsp/fir.h"

/* The end of the unbroken raw strain that is being read. */
typedef struct {
    int rate_hz;    /* 0 when there is none */
    int64_t start;  /* the raw sample at which it began */
    int64_t second; /* the next to filter */
    chirp_segment held;
    double *samples;
    size_t capacity;
} chirp_raw_run;

typedef struct {
    chirp_band band;
    const char *detector;
    const chirp_quality *quality; /* never NULL */
    chirp_segments valid;         /* in samples */
    chirp_skip *gaps;             /* the invalid raw strain, in order */
    size_t gap_count, gap_capacity;

    chirp_reader *reader;
    chirp_injector *injector;
    chirp_gps position; /* of the reader */
    chirp_raw_run run;
    chirp_fir filter;
    chirp_segment seconds; /* that are held */
    double *samples;       /* set only where valid */
    size_t capacity;
} chirp_store;

/* The caller frees *out, even on failure. */
chirp_status chirp_store_create(const chirp_condition_options *options, chirp_source *source,
                                int detector, chirp_store *out, chirp_error *err);
void chirp_store_free(chirp_store *store);

/* Holds at least these GPS seconds, and drops what lies before them. It reads as far as the
 * band-pass reaches past them. */
chirp_status chirp_store_load(chirp_store *store, chirp_segment seconds, chirp_error *err);
/* The same without reading past them, so that their last samples are not yet valid. */
chirp_status chirp_store_load_newest(chirp_store *store, chirp_segment seconds, chirp_error *err);

/* Where a valid sample is kept, with those that follow it. */
double *chirp_store_at(const chirp_store *store, int64_t sample);

#endif
