/* Tells whether the strain is still that of a stored chunk, from a moment of it. Names, sizes and
 * dates of files could not: they change when files are copied. */
#ifndef CHIRP_SEARCH_PROBE_H
#define CHIRP_SEARCH_PROBE_H

#include "search/run.h"
#include "sink/chunk.h"

/* A probe for each detector, from the last time in the chunk that its ledger has as analysed. */
chirp_status chirp_probes_take(const chirp_run *run, const chirp_ledger *ledgers,
                               chirp_segment chunk, chirp_probe *out, chirp_error *err);

chirp_status chirp_probes_check(const chirp_run *run, chirp_chunk_file chunk, chirp_error *err);

#endif
