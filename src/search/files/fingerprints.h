/* Tells whether the strain is still that of the stored chunks. */
#ifndef CHIRP_SEARCH_FILES_FINGERPRINTS_H
#define CHIRP_SEARCH_FILES_FINGERPRINTS_H

#include "search/run.h"
#include "sink/chunk.h"

/* One for each detector, of the time in the chunk that its ledger has as analysed. */
chirp_status chirp_fingerprints_take(const chirp_run *run, const chirp_ledger *ledgers,
                                     chirp_segment chunk, chirp_fingerprint *out, chirp_error *err);

/* Refuses other strain. It is read only if its files have been copied or changed. */
chirp_status chirp_fingerprints_check(const chirp_run *run, chirp_chunk_file chunk,
                                      chirp_error *err);

#endif
