#include "sink/chunk.h"

#include "h5/stored.h"
#include "sink/folder.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum { FORMAT = 1 };

/* Two tables have a row for each trigger of each event. No two events share a time. */
typedef struct {
    int64_t event_time, template_id, hardware, detector, time, chisq_bins;
} integers;

typedef struct {
    float stat, snr, phase_rad, sigmasq, chisq;
} reals;

enum { INTEGERS = sizeof(integers) / sizeof(int64_t), REALS = sizeof(reals) / sizeof(float) };

enum { FINGERPRINT_WORDS = sizeof(chirp_fingerprint) / sizeof(int64_t) };

static chirp_status path_of(chirp_chunk_file chunk, chirp_path *out, chirp_error *err)
{
    return chirp_path_format(out, err, "%s/%s/%" PRId64 ".h5", chunk.folder,
                             chirp_output_name(CHIRP_OUTPUT_CHUNKS),
                             chunk.span.start / CHIRP_SECOND);
}

bool chirp_chunk_file_exists(chirp_chunk_file chunk)
{
    chirp_path path;
    chirp_error too_long;
    return path_of(chunk, &path, &too_long) == CHIRP_OK && access(path.text, F_OK) == 0;
}

void chirp_chunk_file_remove(chirp_chunk_file chunk)
{
    chirp_path path;
    chirp_error too_long;
    if (path_of(chunk, &path, &too_long) == CHIRP_OK)
        unlink(path.text);
}

static size_t fill_rows(const chirp_events *events, integers *whole, reals *real)
{
    size_t rows = 0;
    for (size_t i = 0; i < events->count; i++) {
        const chirp_event *e = &events->items[i];
        for (int d = 0; d < CHIRP_MAX_DETECTORS; d++) {
            if (!(e->detectors >> d & 1))
                continue;
            const chirp_trigger *t = &e->parts[d].trigger;
            whole[rows] = (integers){e->time, e->template_id,   e->hardware,
                                     d,       e->parts[d].time, t->chisq_bins};
            real[rows++] = (reals){e->stat, t->snr, t->phase_rad, t->sigmasq, t->chisq};
        }
    }
    return rows;
}

static chirp_status write_events(chirp_h5 *file, const chirp_events *events, int detector_count,
                                 chirp_error *err)
{
    const size_t most = events->count * detector_count + 1;
    integers *whole = calloc(most, sizeof *whole);
    reals *real = calloc(most, sizeof *real);
    const bool fits = whole && real;
    if (fits) {
        const size_t rows = fill_rows(events, whole, real);
        chirp_h5_write(file, "events/integers", CHIRP_H5_I64, whole, rows * INTEGERS);
        chirp_h5_write(file, "events/reals", CHIRP_H5_F32, real, rows * REALS);
    }
    free(whole);
    free(real);
    return fits ? CHIRP_OK : chirp_fail_memory(err, "storing events");
}

static chirp_status write_totals(chirp_h5 *file, chirp_segment span, const chirp_totals *totals,
                                 chirp_error *err)
{
    for (int d = 0; d < totals->detector_count; d++)
        CHIRP_TRY(chirp_ledger_save(&totals->ledgers[d], span, file, totals->detectors[d], err));
    return chirp_coinc_save(totals->coinc, file, err);
}

chirp_status chirp_chunk_file_write(chirp_chunk_file chunk, const chirp_totals *totals,
                                    const chirp_events *events,
                                    const chirp_fingerprint *fingerprints, chirp_error *err)
{
    chirp_path path;
    chirp_h5 *file;
    CHIRP_TRY(path_of(chunk, &path, err));
    CHIRP_TRY(chirp_h5_create(path.text, &file, err));
    chirp_h5_write_version(file, FORMAT);
    chirp_h5_write(file, "fingerprints", CHIRP_H5_I64, fingerprints,
                   (size_t)totals->detector_count * FINGERPRINT_WORDS);
    chirp_status status = write_events(file, events, totals->detector_count, err);
    if (status == CHIRP_OK)
        status = write_totals(file, chunk.span, totals, err);
    if (status == CHIRP_OK)
        status = chirp_h5_commit(file, err);
    chirp_h5_close(file);
    return status;
}

/* The caller closes *out, even on failure. */
static chirp_status open_chunk(chirp_chunk_file chunk, chirp_h5 **out, chirp_error *err)
{
    *out = NULL;
    chirp_path path;
    CHIRP_TRY(path_of(chunk, &path, err));
    CHIRP_TRY(chirp_h5_open(path.text, out, err));
    return chirp_h5_check_version(*out, FORMAT, err);
}

chirp_status chirp_chunk_file_pool(chirp_chunk_file chunk, const chirp_totals *totals,
                                   chirp_error *err)
{
    chirp_h5 *file;
    chirp_status status = open_chunk(chunk, &file, err);
    for (int d = 0; d < totals->detector_count && status == CHIRP_OK; d++)
        status = chirp_ledger_load(&totals->ledgers[d], file, totals->detectors[d], err);
    if (status == CHIRP_OK)
        status = chirp_coinc_load(totals->coinc, file, err);
    chirp_h5_close(file);
    return status;
}

static bool is_sound(const integers *whole, const reals *real, chirp_segment span,
                     const chirp_totals *totals)
{
    return whole->event_time >= span.start - CHIRP_CHUNK_REACH && whole->event_time < span.end &&
           (uint64_t)whole->template_id < totals->template_count &&
           (uint64_t)whole->detector < (uint64_t)totals->detector_count &&
           whole->time > whole->event_time - CHIRP_SECOND &&
           whole->time < whole->event_time + CHIRP_SECOND && isfinite(real->stat);
}

static chirp_status add_row(const integers *whole, const reals *real, chirp_events *out,
                            chirp_error *err)
{
    if (out->count == 0 || out->items[out->count - 1].time != whole->event_time)
        CHIRP_TRY(chirp_events_append(out,
                                      &(chirp_event){.time = whole->event_time,
                                                     .stat = real->stat,
                                                     .template_id = (uint32_t)whole->template_id,
                                                     .hardware = (uint32_t)whole->hardware},
                                      err));
    chirp_event *event = &out->items[out->count - 1];
    event->detectors |= 1u << whole->detector;
    event->parts[whole->detector].time = whole->time;
    event->parts[whole->detector].trigger =
        (chirp_trigger){.template_id = event->template_id,
                        .snr = real->snr,
                        .phase_rad = real->phase_rad,
                        .sigmasq = real->sigmasq,
                        .chisq = real->chisq,
                        .chisq_bins = (uint32_t)whole->chisq_bins};
    return CHIRP_OK;
}

chirp_status chirp_chunk_file_events(chirp_chunk_file chunk, const chirp_totals *totals,
                                     chirp_events *out, chirp_error *err)
{
    chirp_h5 *file;
    integers *whole = NULL;
    reals *real = NULL;
    size_t rows = 0, real_rows = 0;
    out->count = 0;
    chirp_status status = open_chunk(chunk, &file, err);
    if (status == CHIRP_OK)
        status = chirp_h5_read_rows(file, "events/integers", CHIRP_H5_I64, INTEGERS, (void *)&whole,
                                    &rows, err);
    if (status == CHIRP_OK)
        status = chirp_h5_read_rows(file, "events/reals", CHIRP_H5_F32, REALS, (void *)&real,
                                    &real_rows, err);
    for (size_t i = 0; i < rows && status == CHIRP_OK; i++)
        status = rows == real_rows && is_sound(&whole[i], &real[i], chunk.span, totals)
                     ? add_row(&whole[i], &real[i], out, err)
                     : chirp_h5_fail_damaged(file, "events", err);
    free(whole);
    free(real);
    chirp_h5_close(file);
    return status;
}

chirp_status chirp_chunk_file_fingerprints(chirp_chunk_file chunk, int detector_count,
                                           chirp_fingerprint *out, chirp_error *err)
{
    chirp_h5 *file;
    chirp_status status = open_chunk(chunk, &file, err);
    if (status == CHIRP_OK)
        status = chirp_h5_read(file, "fingerprints", CHIRP_H5_I64, 0,
                               (size_t)detector_count * FINGERPRINT_WORDS, out, err);
    chirp_h5_close(file);
    return status;
}

chirp_status chirp_chunk_file_ledger(chirp_chunk_file chunk, const char *detector,
                                     chirp_ledger *out, chirp_error *err)
{
    chirp_h5 *file;
    chirp_status status = open_chunk(chunk, &file, err);
    if (status == CHIRP_OK)
        status = chirp_ledger_load(out, file, detector, err);
    chirp_h5_close(file);
    return status;
}
