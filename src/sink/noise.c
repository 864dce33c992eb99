#include "sink/noise.h"

#include "core/file.h"
#include "core/hd.h"
#include "h5/stored.h"
#include "sim/range.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { FORMAT = 1 };

double chirp_noise_bin_hz(double bin)
{
    return exp2(bin / CHIRP_NOISE_BINS_PER_OCTAVE);
}

/* The harmonic mean over a bin, which is what a matched filter feels. */
static double bin_power(const chirp_psd *psd, int bin)
{
    const size_t first = (size_t)ceil(chirp_noise_bin_hz(bin - 0.5) / psd->df_hz);
    const size_t end = (size_t)ceil(chirp_noise_bin_hz(bin + 0.5) / psd->df_hz);
    if (end <= first + 1 || end > psd->count)
        return chirp_psd_at(psd, chirp_noise_bin_hz(bin));
    double sum = 0;
    for (size_t k = first; k < end; k++)
        sum += 1 / psd->values[k];
    return (double)(end - first) / sum;
}

static void add_step(chirp_noise_record *record, double start_s, const chirp_psd *psd,
                     double f_low_hz)
{
    const size_t before = record->count++;
    record->start_s[before] = start_s;
    record->range_mpc[before] = chirp_bns_range_mpc(psd, f_low_hz);
    /* Towards the Nyquist frequency, the PSD includes the roll-off of the band. */
    const double f_high_hz = 0.94 * psd->df_hz * (double)(psd->count - 1);
    for (int bin = 0; bin < CHIRP_NOISE_BINS; bin++) {
        const double f_hz = chirp_noise_bin_hz(bin), old = record->asd[bin];
        const double power = f_hz < f_low_hz || f_hz > f_high_hz ? 0 : bin_power(psd, bin);
        const double mean = (old * old * (double)before + power) / (double)record->count;
        record->asd[bin] = isfinite(mean) && (before == 0 || old > 0) ? sqrt(mean) : 0;
    }
}

static double step_of(double time_s)
{
    return floor(time_s / CHIRP_NOISE_STEP_S);
}

static void add_block(chirp_noise_record *record, const chirp_conditioned *block, double f_low_hz)
{
    const chirp_segments *analysed = &block->analysed;
    const double start_s = chirp_gps_seconds(analysed->items[0].start);
    const size_t count = record->count;
    if (count == 0 ||
        (count < CHIRP_NOISE_STEPS && step_of(start_s) > step_of(record->start_s[count - 1])))
        add_step(record, start_s, block->block.psd, f_low_hz);
    record->end_s[record->count - 1] = chirp_gps_seconds(analysed->items[analysed->count - 1].end);
}

static void write_record(chirp_h5 *file, const char *detector, const chirp_noise_record *record)
{
    const size_t steps = record->count;
    chirp_h5_write(file, chirp_h5_member(detector, "start").text, CHIRP_H5_F64, record->start_s,
                   steps);
    chirp_h5_write(file, chirp_h5_member(detector, "end").text, CHIRP_H5_F64, record->end_s, steps);
    chirp_h5_write(file, chirp_h5_member(detector, "range_mpc").text, CHIRP_H5_F64,
                   record->range_mpc, steps);
    float f_hz[CHIRP_NOISE_BINS], asd[CHIRP_NOISE_BINS];
    size_t count = 0;
    for (int bin = 0; bin < CHIRP_NOISE_BINS; bin++)
        if (record->asd[bin] > 0) {
            f_hz[count] = (float)chirp_noise_bin_hz(bin);
            asd[count++] = (float)record->asd[bin];
        }
    chirp_h5_write(file, chirp_h5_member(detector, "frequency").text, CHIRP_H5_F32, f_hz, count);
    chirp_h5_write(file, chirp_h5_member(detector, "asd").text, CHIRP_H5_F32, asd, count);
}

chirp_status chirp_noise_log_flush(chirp_noise_log *log, chirp_error *err)
{
    if (!log->unsaved)
        return CHIRP_OK;
    chirp_path path;
    chirp_h5 *file;
    CHIRP_TRY(chirp_make_folders(log->folder, err));
    CHIRP_TRY(chirp_path_format(&path, err, "%s/%" PRId64 ".h5", log->folder, log->start_s));
    CHIRP_TRY(chirp_h5_create(path.text, &file, err));
    chirp_h5_write_version(file, FORMAT);
    for (int d = 0; d < log->detector_count; d++)
        if (log->records[d].count > 0)
            write_record(file, log->detectors[d], &log->records[d]);
    const chirp_status status = chirp_h5_commit(file, err);
    chirp_h5_close(file);
    log->unsaved = status != CHIRP_OK;
    return status;
}

static bool is_empty(const chirp_noise_log *log)
{
    for (int d = 0; d < log->detector_count; d++)
        if (log->records[d].count > 0)
            return false;
    return true;
}

chirp_status chirp_noise_log_add(chirp_noise_log *log, chirp_segment span,
                                 const chirp_conditioned *blocks, chirp_error *err)
{
    const int64_t start_s = span.start / CHIRP_SECOND, end_s = span.end / CHIRP_SECOND;
    if (start_s / CHIRP_CHUNK_S != log->start_s / CHIRP_CHUNK_S) {
        CHIRP_TRY(chirp_noise_log_flush(log, err));
        memset(log->records, 0, sizeof log->records);
    }
    if (is_empty(log))
        log->start_s = start_s;
    for (int d = 0; d < log->detector_count; d++)
        if (blocks[d].analysed.count > 0) {
            add_block(&log->records[d], &blocks[d], log->f_low_hz);
            log->unsaved = true;
        }
    return end_s / log->period_s > start_s / log->period_s ? chirp_noise_log_flush(log, err)
                                                           : CHIRP_OK;
}

static chirp_status read_values(chirp_h5 *file, chirp_h5_name name, size_t count, double *out,
                                chirp_error *err)
{
    return chirp_h5_read(file, name.text, CHIRP_H5_F64, 0, count, out, err);
}

static chirp_status read_spectrum(chirp_h5 *file, const char *detector, chirp_noise_record *out,
                                  chirp_error *err)
{
    double f_hz[CHIRP_NOISE_BINS], asd[CHIRP_NOISE_BINS];
    size_t count;
    CHIRP_TRY(chirp_h5_length(file, chirp_h5_member(detector, "asd").text, &count, err));
    count = CHIRP_MIN(count, CHIRP_NOISE_BINS);
    CHIRP_TRY(read_values(file, chirp_h5_member(detector, "frequency"), count, f_hz, err));
    CHIRP_TRY(read_values(file, chirp_h5_member(detector, "asd"), count, asd, err));
    for (size_t i = 0; i < count; i++) {
        const double bin = round(log2(f_hz[i]) * CHIRP_NOISE_BINS_PER_OCTAVE);
        if (bin >= 0 && bin < CHIRP_NOISE_BINS)
            out->asd[(size_t)bin] = asd[i];
    }
    return CHIRP_OK;
}

static chirp_status read_record(chirp_h5 *file, const char *detector, chirp_noise_record *out,
                                chirp_error *err)
{
    *out = (chirp_noise_record){0};
    if (chirp_h5_find(file, detector) == CHIRP_H5_ABSENT)
        return CHIRP_OK;
    CHIRP_TRY(chirp_h5_length(file, chirp_h5_member(detector, "start").text, &out->count, err));
    out->count = CHIRP_MIN(out->count, CHIRP_NOISE_STEPS);
    CHIRP_TRY(read_values(file, chirp_h5_member(detector, "start"), out->count, out->start_s, err));
    CHIRP_TRY(read_values(file, chirp_h5_member(detector, "end"), out->count, out->end_s, err));
    CHIRP_TRY(
        read_values(file, chirp_h5_member(detector, "range_mpc"), out->count, out->range_mpc, err));
    return read_spectrum(file, detector, out, err);
}

chirp_status chirp_noise_read(const char *path, const char *const *detectors, int detector_count,
                              chirp_noise_record *out, chirp_error *err)
{
    chirp_h5 *file;
    CHIRP_TRY(chirp_h5_open(path, &file, err));
    chirp_status status = chirp_h5_check_version(file, FORMAT, err);
    for (int d = 0; d < detector_count && status == CHIRP_OK; d++)
        status = read_record(file, detectors[d], &out[d], err);
    chirp_h5_close(file);
    return status;
}
