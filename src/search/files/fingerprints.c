#include "search/files/fingerprints.h"

#include "core/array.h"
#include "source/fingerprint.h"

static chirp_status digest_analysed(const chirp_run *run, int detector, const chirp_ledger *ledger,
                                    chirp_segment chunk, uint64_t *out, chirp_error *err)
{
    const bool zeros_are_gaps = !run->options->psds[detector];
    size_t i = 0;
    CHIRP_BISECT(i, ledger->count, ledger->entries[i].span.end <= chunk.start);
    for (*out = 0; i < ledger->count; i++)
        if (!ledger->entries[i].reason)
            CHIRP_TRY(chirp_source_digest(run->options->source, detector, zeros_are_gaps,
                                          chirp_segment_overlap(ledger->entries[i].span, chunk),
                                          out, err));
    return CHIRP_OK;
}

chirp_status chirp_fingerprints_take(const chirp_run *run, const chirp_ledger *ledgers,
                                     chirp_segment chunk, chirp_fingerprint *out, chirp_error *err)
{
    for (int d = 0; d < run->detector_count; d++) {
        out[d].stamp = chirp_source_stamp(run->options->source, d, chunk);
        CHIRP_TRY(digest_analysed(run, d, &ledgers[d], chunk, &out[d].digest, err));
    }
    return CHIRP_OK;
}

static chirp_status compare_samples(const chirp_run *run, chirp_chunk_file chunk, int detector,
                                    uint64_t stored, chirp_error *err)
{
    const char *name = run->detectors[detector];
    chirp_ledger ledger = {0};
    uint64_t digest;
    chirp_status status = chirp_chunk_file_ledger(chunk, name, &ledger, err);
    if (status == CHIRP_OK)
        status = digest_analysed(run, detector, &ledger, chunk.span, &digest, err);
    chirp_ledger_free(&ledger);
    if (status != CHIRP_OK || digest == stored)
        return status;
    return chirp_fail(err, CHIRP_ERR_INPUT,
                      "%s was made with other strain: that of %s differs between GPS %.0f and %.0f",
                      chunk.folder, name, chirp_gps_seconds(chunk.span.start),
                      chirp_gps_seconds(chunk.span.end));
}

chirp_status chirp_fingerprints_check(const chirp_run *run, chirp_chunk_file chunk,
                                      chirp_error *err)
{
    chirp_fingerprint stored[CHIRP_MAX_DETECTORS];
    CHIRP_TRY(chirp_chunk_file_fingerprints(chunk, run->detector_count, stored, err));
    for (int d = 0; d < run->detector_count; d++)
        if (chirp_source_stamp(run->options->source, d, chunk.span) != stored[d].stamp)
            CHIRP_TRY(compare_samples(run, chunk, d, stored[d].digest, err));
    return CHIRP_OK;
}
