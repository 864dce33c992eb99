/* The files of chunks/. Each holds what one finished chunk adds to a search, and appears whole. */
#ifndef CHIRP_SINK_CHUNK_H
#define CHIRP_SINK_CHUNK_H

#include "coinc/coinc.h"
#include "sink/ledger.h"

/* By which to know one detector's strain again. */
typedef struct {
    uint64_t stamp;  /* of its files */
    uint64_t digest; /* of the samples that were analysed */
} chirp_fingerprint;

/* What chunks add up to. It owns none of these. */
typedef struct {
    const char *const *detectors;
    int detector_count;
    size_t template_count;
    chirp_coinc *coinc;
    chirp_ledger *ledgers; /* one for each detector */
} chirp_totals;

/* A chunk of time in an output folder. */
typedef struct {
    const char *folder;
    chirp_segment span;
} chirp_chunk_file;

bool chirp_chunk_file_exists(chirp_chunk_file chunk);
void chirp_chunk_file_remove(chirp_chunk_file chunk);

/* Stores the chunk's part of the ledgers, the backgrounds that are not yet pooled, its events, and
 * a fingerprint for each detector. */
chirp_status chirp_chunk_file_write(chirp_chunk_file chunk, const chirp_totals *totals,
                                    const chirp_events *events,
                                    const chirp_fingerprint *fingerprints, chirp_error *err);

/* Each reads a part of that. The first adds to the totals; the second replaces the events. */
chirp_status chirp_chunk_file_pool(chirp_chunk_file chunk, const chirp_totals *totals,
                                   chirp_error *err);
chirp_status chirp_chunk_file_events(chirp_chunk_file chunk, const chirp_totals *totals,
                                     chirp_events *out, chirp_error *err);
chirp_status chirp_chunk_file_fingerprints(chirp_chunk_file chunk, int detector_count,
                                           chirp_fingerprint *out, chirp_error *err);
chirp_status chirp_chunk_file_ledger(chirp_chunk_file chunk, const char *detector,
                                     chirp_ledger *out, chirp_error *err);

/* No event of a chunk is this long before its start. */
#define CHIRP_CHUNK_REACH CHIRP_SECOND

#endif
