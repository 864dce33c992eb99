#include "sink/series.h"

#include "core/hd.h"
#include "h5/stored.h"
#include "sink/folder.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VALUES = 1 << 22 };

static chirp_h5_name path_of(const chirp_detector_series *detector, const char *name)
{
    return chirp_h5_member(detector->name, name);
}

chirp_status chirp_curve_create(double start, double step, size_t count, chirp_curve *out,
                                chirp_error *err)
{
    double *values = calloc(CHIRP_MAX(count, 1), sizeof *values);
    if (!values)
        return chirp_fail_memory(err, "a candidate's series");
    *out = (chirp_curve){start, step, count, values};
    return CHIRP_OK;
}

void chirp_series_free(chirp_series *series)
{
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++) {
        const chirp_detector_series *detector = &series->detectors[d];
        free(detector->snr.values);
        free(detector->phase.values);
        free(detector->whitened.values);
        free(detector->psd.values);
    }
    *series = (chirp_series){0};
}

const chirp_detector_series *chirp_series_find(const chirp_series *series, const char *detector)
{
    for (int d = 0; d < CHIRP_MAX_DETECTORS && detector[0]; d++)
        if (strcmp(series->detectors[d].name, detector) == 0)
            return &series->detectors[d];
    return NULL;
}

static void write_axis(chirp_h5 *file, chirp_h5_name path, const chirp_curve *curve)
{
    chirp_h5_write_attribute(file, path.text, "x0", CHIRP_H5_F64, &curve->start);
    chirp_h5_write_attribute(file, path.text, "dx", CHIRP_H5_F64, &curve->step);
}

static chirp_status write_floats(chirp_h5 *file, chirp_h5_name path, const chirp_curve *curve,
                                 chirp_error *err)
{
    float *values = calloc(CHIRP_MAX(curve->count, 1), sizeof *values);
    if (!values)
        return chirp_fail_memory(err, "a candidate's series");
    for (size_t i = 0; i < curve->count; i++)
        values[i] = (float)curve->values[i];
    chirp_h5_write(file, path.text, CHIRP_H5_F32, values, curve->count);
    free(values);
    write_axis(file, path, curve);
    return CHIRP_OK;
}

static chirp_status write_detector(chirp_h5 *file, const chirp_detector_series *detector,
                                   chirp_error *err)
{
    CHIRP_TRY(write_floats(file, path_of(detector, "snr"), &detector->snr, err));
    CHIRP_TRY(write_floats(file, path_of(detector, "phase"), &detector->phase, err));
    if (detector->psd.count == 0)
        return CHIRP_OK;
    CHIRP_TRY(write_floats(file, path_of(detector, "whitened"), &detector->whitened, err));
    const chirp_h5_name psd = path_of(detector, "psd");
    chirp_h5_write(file, psd.text, CHIRP_H5_F64, detector->psd.values, detector->psd.count);
    write_axis(file, psd, &detector->psd);
    chirp_h5_write_attribute(file, detector->name, "f_start", CHIRP_H5_F64, &detector->f_start_hz);
    chirp_h5_write_attribute(file, detector->name, "chisq_bins", CHIRP_H5_U32,
                             &detector->chisq_bins);
    return CHIRP_OK;
}

static chirp_status write_contents(chirp_h5 *file, const chirp_series *series, chirp_error *err)
{
    chirp_h5_write_version(file, CHIRP_OUTPUT_FORMAT);
    chirp_h5_write_string(file, "/", "approximant", chirp_model_approximant(series->model));
    chirp_h5_write_attribute(file, "/", "phase_order", CHIRP_H5_I64, &(int64_t){series->order});
    for (int d = 0; d < CHIRP_MAX_DETECTORS; d++)
        if (series->detectors[d].name[0])
            CHIRP_TRY(write_detector(file, &series->detectors[d], err));
    return chirp_h5_commit(file, err);
}

chirp_status chirp_series_write(const char *folder, chirp_candidate *candidate,
                                const chirp_series *series, chirp_error *err)
{
    char name[sizeof candidate->series_file];
    snprintf(name, sizeof name, "%" PRId64 "-%" PRIu32 ".h5",
             candidate->time / (CHIRP_SECOND / 1000), candidate->template_id);
    chirp_path path;
    chirp_h5 *file;
    CHIRP_TRY(chirp_make_folders(folder, err));
    CHIRP_TRY(chirp_path_join(folder, name, &path, err));
    CHIRP_TRY(chirp_h5_create(path.text, &file, err));
    const chirp_status status = write_contents(file, series, err);
    chirp_h5_close(file);
    if (status == CHIRP_OK)
        memcpy(candidate->series_file, name, sizeof name);
    return status;
}

typedef struct {
    chirp_h5 *file;
    chirp_path path;
} reader;

static chirp_status read_curve(const reader *r, chirp_h5_name path, chirp_curve *out,
                               chirp_error *err)
{
    double start, step;
    size_t count;
    CHIRP_TRY(chirp_h5_length(r->file, path.text, &count, err));
    CHIRP_TRY(chirp_h5_read_attribute(r->file, path.text, "x0", CHIRP_H5_F64, &start, err));
    CHIRP_TRY(chirp_h5_read_attribute(r->file, path.text, "dx", CHIRP_H5_F64, &step, err));
    if (count > MAX_VALUES || !(start >= 0 && start <= CHIRP_GPS_MAX_S) ||
        !(step >= 1e-6 && step <= 1))
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s has an impossible length, x0 or dx",
                          r->path.text, path.text);
    CHIRP_TRY(chirp_curve_create(start, step, count, out, err));
    return chirp_h5_read(r->file, path.text, CHIRP_H5_F64, 0, count, out->values, err);
}

static chirp_status read_detector(const reader *r, chirp_detector_series *out, chirp_error *err)
{
    CHIRP_TRY(read_curve(r, path_of(out, "snr"), &out->snr, err));
    CHIRP_TRY(read_curve(r, path_of(out, "phase"), &out->phase, err));
    if (out->phase.count != out->snr.count)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s's snr and phase differ in length",
                          r->path.text, out->name);
    if (chirp_h5_find(r->file, path_of(out, "psd").text) == CHIRP_H5_ABSENT)
        return CHIRP_OK;
    CHIRP_TRY(read_curve(r, path_of(out, "whitened"), &out->whitened, err));
    CHIRP_TRY(read_curve(r, path_of(out, "psd"), &out->psd, err));
    CHIRP_TRY(chirp_h5_read_attribute(r->file, out->name, "f_start", CHIRP_H5_F64, &out->f_start_hz,
                                      err));
    return chirp_h5_read_attribute(r->file, out->name, "chisq_bins", CHIRP_H5_U32, &out->chisq_bins,
                                   err);
}

static chirp_status read_waveform(const reader *r, chirp_series *out, chirp_error *err)
{
    char approximant[32];
    int64_t order;
    chirp_template tmpl = {0};
    CHIRP_TRY(
        chirp_h5_read_string(r->file, "/", "approximant", approximant, sizeof approximant, err));
    CHIRP_TRY(chirp_h5_read_attribute(r->file, "/", "phase_order", CHIRP_H5_I64, &order, err));
    CHIRP_TRY(chirp_template_set_approximant(&tmpl, approximant, err));
    out->model = tmpl.model;
    out->order = (int)order;
    return CHIRP_OK;
}

static chirp_status read_contents(const reader *r, chirp_series *out, chirp_error *err)
{
    CHIRP_TRY(chirp_h5_check_version(r->file, CHIRP_OUTPUT_FORMAT, err));
    if (chirp_h5_has_attribute(r->file, "/", "approximant"))
        CHIRP_TRY(read_waveform(r, out, err));
    chirp_h5_strings names;
    CHIRP_TRY(chirp_h5_list(r->file, "/", &names, err));
    chirp_status status = CHIRP_OK;
    for (size_t d = 0; d < CHIRP_MIN(names.count, CHIRP_MAX_DETECTORS) && status == CHIRP_OK; d++) {
        chirp_detector_series *detector = &out->detectors[d];
        snprintf(detector->name, sizeof detector->name, "%s", names.items[d]);
        status = read_detector(r, detector, err);
    }
    chirp_h5_strings_free(&names);
    return status;
}

chirp_status chirp_series_read(const char *folder, const char *name, chirp_series *out,
                               chirp_error *err)
{
    *out = (chirp_series){0};
    reader r;
    CHIRP_TRY(chirp_path_join(folder, name, &r.path, err));
    CHIRP_TRY(chirp_h5_open(r.path.text, &r.file, err));
    const chirp_status status = read_contents(&r, out, err);
    chirp_h5_close(r.file);
    return status;
}
