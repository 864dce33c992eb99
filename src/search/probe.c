#include "search/probe.h"

#include <math.h>

#define PROBED (CHIRP_SECOND / 64)

static const double TOLERANCE = 1e-5; /* allows the same strain in single precision */

/* It is summed over reads, since files may end anywhere. */
static chirp_status measure(const chirp_run *run, int detector, chirp_gps time, double *power,
                            chirp_error *err)
{
    chirp_reader *reader;
    CHIRP_TRY(chirp_reader_create(run->options->source, detector, false, &reader, err));
    chirp_status status = CHIRP_OK;
    chirp_strain strain = {.span.end = time};
    *power = 0;
    while (status == CHIRP_OK && strain.span.end < time + PROBED) {
        const chirp_segment rest = {strain.span.end, time + PROBED};
        status = chirp_reader_read(reader, rest, &strain, err);
        for (size_t i = 0; status == CHIRP_OK && !strain.reason && i < strain.count; i++)
            *power += strain.samples[i] * strain.samples[i];
    }
    chirp_reader_free(reader);
    return status;
}

static chirp_gps choose_time(const chirp_ledger *ledger, chirp_segment chunk)
{
    for (size_t i = ledger->count; i-- > 0 && ledger->entries[i].span.end > chunk.start;) {
        const chirp_segment part = chirp_segment_overlap(ledger->entries[i].span, chunk);
        if (!ledger->entries[i].reason && part.end - part.start >= PROBED)
            return part.end - PROBED;
    }
    return 0;
}

chirp_status chirp_probes_take(const chirp_run *run, const chirp_ledger *ledgers,
                               chirp_segment chunk, chirp_probe *out, chirp_error *err)
{
    for (int d = 0; d < run->detector_count; d++) {
        out[d] = (chirp_probe){.time = choose_time(&ledgers[d], chunk)};
        if (out[d].time > 0)
            CHIRP_TRY(measure(run, d, out[d].time, &out[d].power, err));
    }
    return CHIRP_OK;
}

chirp_status chirp_probes_check(const chirp_run *run, chirp_chunk_file chunk, chirp_error *err)
{
    chirp_probe stored[CHIRP_MAX_DETECTORS];
    CHIRP_TRY(chirp_chunk_file_probes(chunk, run->detector_count, stored, err));
    for (int d = 0; d < run->detector_count; d++) {
        double power = 0;
        if (stored[d].time > 0)
            CHIRP_TRY(measure(run, d, stored[d].time, &power, err));
        if (fabs(power - stored[d].power) > TOLERANCE * stored[d].power)
            return chirp_fail(err, CHIRP_ERR_INPUT,
                              "%s was made with other strain: that of %s differs at GPS %.0f",
                              chunk.folder, run->detectors[d], chirp_gps_seconds(stored[d].time));
    }
    return CHIRP_OK;
}
