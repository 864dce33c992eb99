#include "sink/triggers.h"

#include "core/array.h"
#include "h5/stored.h"
#include "sink/folder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { FULL_ROWS = 1 << 21 }; /* a file that has this many takes no further block */

enum { TIME, CHISQ_BINS, HASH, SNR, PHASE, CHISQ, SIGMASQ, DURATION, COLUMNS };

static const struct {
    const char *name;
    chirp_h5_type type;
    size_t size;
} columns[COLUMNS] = {
    [TIME] = {"end_time", CHIRP_H5_F64, sizeof(double)},
    [CHISQ_BINS] = {"chisq_dof", CHIRP_H5_F64, sizeof(double)}, /* PyCBC's is p, not 2p - 2 */
    [HASH] = {"template_hash", CHIRP_H5_I64, sizeof(int64_t)},
    [SNR] = {"snr", CHIRP_H5_F32, sizeof(float)},
    [PHASE] = {"coa_phase", CHIRP_H5_F32, sizeof(float)},
    [CHISQ] = {"chisq", CHIRP_H5_F32, sizeof(float)},
    [SIGMASQ] = {"sigmasq", CHIRP_H5_F32, sizeof(float)},
    [DURATION] = {"template_duration", CHIRP_H5_F32, sizeof(float)},
};

struct chirp_trigger_writer {
    chirp_trigger_writer_options options;
    chirp_segment span; /* of the file in hand; empty if there is none */
    void *values[COLUMNS];
    size_t count, capacities[COLUMNS];
};

chirp_status chirp_trigger_writer_create(const chirp_trigger_writer_options *options,
                                         chirp_trigger_writer **out, chirp_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return chirp_fail_memory(err, "trigger files");
    (*out)->options = *options;
    return CHIRP_OK;
}

void chirp_trigger_writer_free(chirp_trigger_writer *writer)
{
    if (!writer)
        return;
    for (int c = 0; c < COLUMNS; c++)
        free(writer->values[c]);
    free(writer);
}

static void write_dataset(chirp_h5 *file, const char *detector, const char *name,
                          chirp_h5_type type, const void *values, size_t count)
{
    chirp_h5_write(file, chirp_h5_member(detector, name).text, type, values, count);
}

static void write_contents(const chirp_trigger_writer *writer, chirp_h5 *file)
{
    const char *detector = writer->options.detector;
    const double start_s = chirp_gps_seconds(writer->span.start);
    const double end_s = chirp_gps_seconds(writer->span.end);
    chirp_h5_write_version(file, CHIRP_OUTPUT_FORMAT);
    chirp_h5_write_attribute(file, "/", "trigger_threshold", CHIRP_H5_F64,
                             &writer->options.threshold);
    write_dataset(file, detector, "search/start_time", CHIRP_H5_F64, &start_s, 1);
    write_dataset(file, detector, "search/end_time", CHIRP_H5_F64, &end_s, 1);
    for (int c = 0; c < COLUMNS; c++)
        write_dataset(file, detector, columns[c].name, columns[c].type, writer->values[c],
                      writer->count);
}

static bool holds_another(const chirp_trigger_writer *writer, const char *path)
{
    chirp_h5 *file;
    chirp_error ignored;
    if (!chirp_h5_recognise(path))
        return false;
    const chirp_h5_name name = chirp_h5_member(writer->options.detector, "search/start_time");
    double start_s = 0;
    if (chirp_h5_open(path, &file, &ignored) == CHIRP_OK)
        chirp_h5_read(file, name.text, CHIRP_H5_F64, 0, 1, &start_s, &ignored);
    chirp_h5_close(file);
    return start_s != chirp_gps_seconds(writer->span.start);
}

/* Names hold whole seconds, so stretches that lie within the same ones are numbered. */
static chirp_status name_file(const chirp_trigger_writer *writer, chirp_path *path,
                              chirp_error *err)
{
    const int64_t start_s = chirp_floor_div(writer->span.start, CHIRP_SECOND);
    const int64_t duration_s = chirp_ceil_div(writer->span.end, CHIRP_SECOND) - start_s;
    char suffix[16] = "";
    for (int number = 2;; number++) {
        CHIRP_TRY(chirp_path_format(path, err, "%s/%s-TRIGGERS%s-%" PRId64 "-%" PRId64 ".h5",
                                    writer->options.folder, writer->options.detector, suffix,
                                    start_s, duration_s));
        if (!holds_another(writer, path->text))
            return CHIRP_OK;
        snprintf(suffix, sizeof suffix, "_%d", number);
    }
}

chirp_status chirp_trigger_writer_flush(chirp_trigger_writer *writer, chirp_error *err)
{
    if (writer->span.end == writer->span.start)
        return CHIRP_OK;
    chirp_path path;
    chirp_h5 *file;
    CHIRP_TRY(name_file(writer, &path, err));
    CHIRP_TRY(chirp_h5_create(path.text, &file, err));
    write_contents(writer, file);
    const chirp_status status = chirp_h5_commit(file, err);
    chirp_h5_close(file);
    if (status == CHIRP_OK) {
        writer->span.start = writer->span.end;
        writer->count = 0;
    }
    return status;
}

chirp_status chirp_trigger_writer_set_threshold(chirp_trigger_writer *writer, double threshold,
                                                chirp_error *err)
{
    if (threshold != writer->options.threshold)
        CHIRP_TRY(chirp_trigger_writer_flush(writer, err));
    writer->options.threshold = threshold;
    return CHIRP_OK;
}

static chirp_status add_row(chirp_trigger_writer *writer, const chirp_trigger *t, chirp_gps time,
                            chirp_error *err)
{
    void **values = writer->values;
    const size_t row = writer->count;
    for (int c = 0; c < COLUMNS && row == writer->capacities[COLUMNS - 1]; c++)
        CHIRP_TRY(chirp_reserve(&values[c], &writer->capacities[c], row + 1, columns[c].size, err));
    ((double *)values[TIME])[row] = chirp_gps_seconds(time);
    ((double *)values[CHISQ_BINS])[row] = t->chisq_bins;
    ((int64_t *)values[HASH])[row] = writer->options.hashes[t->template_id];
    ((float *)values[SNR])[row] = t->snr;
    ((float *)values[PHASE])[row] = t->phase_rad;
    ((float *)values[CHISQ])[row] = t->chisq;
    ((float *)values[SIGMASQ])[row] = t->sigmasq;
    ((float *)values[DURATION])[row] = writer->options.durations_s[t->template_id];
    writer->count++;
    return CHIRP_OK;
}

static chirp_status add_rows(chirp_trigger_writer *writer, const chirp_singles *singles,
                             chirp_segment within, chirp_error *err)
{
    const chirp_trigger_writer_options *options = &writer->options;
    for (size_t i = 0; i < singles->triggers.count; i++) {
        const chirp_trigger *t = &singles->triggers.items[i];
        if (t->snr < options->threshold)
            continue;
        const chirp_gps time = chirp_singles_time(singles, t);
        if (time < within.start || time >= within.end ||
            chirp_trigger_reweighted_snr(t) < options->threshold)
            continue;
        CHIRP_TRY(add_row(writer, t, time, err));
    }
    return CHIRP_OK;
}

chirp_status chirp_trigger_writer_add(chirp_trigger_writer *writer, const chirp_singles *singles,
                                      chirp_error *err)
{
    const chirp_segments *analysed = singles->analysed;
    for (size_t i = 0; i < analysed->count; i++) {
        chirp_segment stretch = analysed->items[i];
        if (stretch.start != writer->span.end) {
            CHIRP_TRY(chirp_trigger_writer_flush(writer, err));
            writer->span.start = stretch.start;
        }
        writer->span.end = stretch.end;
        if (i == 0)
            stretch.start -= CHIRP_LOOK_BACK;
        CHIRP_TRY(add_rows(writer, singles, stretch, err));
    }
    const chirp_gps period = writer->options.period_s * CHIRP_SECOND;
    if (analysed->count == 0 || writer->count >= FULL_ROWS ||
        writer->span.end / period > writer->span.start / period)
        return chirp_trigger_writer_flush(writer, err);
    return CHIRP_OK;
}
