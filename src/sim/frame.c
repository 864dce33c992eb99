#include "sim/frame.h"

#include "core/hd.h"
#include "gwf/gwf.h"
#include "h5/h5.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { STATE_RATE_HZ = 16 };

static const char *const quality_names[] = {"DATA",       "CBC_CAT1",   "CBC_CAT2",  "CBC_CAT3",
                                            "BURST_CAT1", "BURST_CAT2", "BURST_CAT3"};
static const char *const injection_names[] = {
    "NO_CBC_HW_INJ", "NO_BURST_HW_INJ", "NO_DETCHAR_HW_INJ", "NO_CW_HW_INJ", "NO_STOCH_HW_INJ"};

static void write_series(chirp_h5 *file, const chirp_frame *frame, const char *name,
                         chirp_h5_type type, const void *values, int rate_hz)
{
    const int64_t count = frame->duration_s * rate_hz;
    const double spacing_s = 1.0 / rate_hz;
    if (frame->compressed && type == CHIRP_H5_F64)
        chirp_h5_write_gzipped(file, name, values, (size_t)count);
    else
        chirp_h5_write(file, name, type, values, (size_t)count);
    chirp_h5_write_attribute(file, name, "Npoints", CHIRP_H5_I64, &count);
    chirp_h5_write_attribute(file, name, "Xstart", CHIRP_H5_I64, &frame->start_s);
    chirp_h5_write_attribute(file, name, "Xspacing", CHIRP_H5_F64, &spacing_s);
    chirp_h5_write_string(file, name, "Xunits", "second");
    chirp_h5_write_string(file, name, "Ylabel", chirp_path_name(name));
}

static void write_bit_names(chirp_h5 *file, const char *prefix, const char *const *names,
                            size_t count)
{
    char name[64];
    snprintf(name, sizeof name, "%sShortnames", prefix);
    chirp_h5_write_strings(file, name, NULL, names, count);
    snprintf(name, sizeof name, "%sDescriptions", prefix);
    chirp_h5_write_strings(file, name, NULL, names, count);
}

static bool has_strain(const double *samples, int count)
{
    for (int i = 0; i < count; i++)
        if (!isnan(samples[i]))
            return true;
    return false;
}

static void write_quality(chirp_h5 *file, const chirp_frame *frame)
{
    uint32_t mask[CHIRP_FRAME_MAX_S];
    for (int64_t second = 0; second < frame->duration_s; second++)
        mask[second] =
            has_strain(frame->samples + second * frame->sample_rate_hz, frame->sample_rate_hz)
                ? (1u << CHIRP_COUNT(quality_names)) - 1
                : 0;
    write_series(file, frame, "quality/simple/DQmask", CHIRP_H5_U32, mask, 1);
    write_bit_names(file, "quality/simple/DQ", quality_names, CHIRP_COUNT(quality_names));

    for (int64_t second = 0; second < frame->duration_s; second++)
        mask[second] = ((1u << CHIRP_COUNT(injection_names)) - 1) &
                       ~(frame->injected ? frame->injected[second] : 0);
    write_series(file, frame, "quality/injections/Injmask", CHIRP_H5_U32, mask, 1);
    write_bit_names(file, "quality/injections/Inj", injection_names, CHIRP_COUNT(injection_names));
}

static void write_meta(chirp_h5 *file, const chirp_frame *frame)
{
    const char observatory[] = {frame->detector[0], '\0'};
    chirp_h5_write(file, "meta/GPSstart", CHIRP_H5_I64, &frame->start_s, CHIRP_H5_SCALAR);
    chirp_h5_write(file, "meta/Duration", CHIRP_H5_I64, &frame->duration_s, CHIRP_H5_SCALAR);
    chirp_h5_write_string(file, "meta/Detector", NULL, frame->detector);
    chirp_h5_write_string(file, "meta/Observatory", NULL, observatory);
    chirp_h5_write_string(file, "meta/Type", NULL, "StrainTimeSeries");
    chirp_h5_write_string(file, "meta/Description", NULL, "Written by chirpd " CHIRP_VERSION);
}

static chirp_status encode_hdf5(const chirp_frame *frame, const char *path, void **bytes,
                                size_t *size, chirp_error *err)
{
    chirp_h5 *file;
    CHIRP_TRY(chirp_h5_create(path, &file, err));
    chirp_h5_lock();
    write_series(file, frame, "strain/Strain", CHIRP_H5_F64, frame->samples, frame->sample_rate_hz);
    chirp_h5_write_string(file, "strain/Strain", "Yunits", "");
    write_quality(file, frame);
    write_meta(file, frame);
    const chirp_status status = chirp_h5_image(file, bytes, size, err);
    chirp_h5_close(file);
    chirp_h5_unlock();
    return status;
}

/* Bits 0 to 4 say that the strain is good, and bits 5 to 8 that there is no stochastic, CBC, burst
 * or detector-characterisation injection. */
static uint32_t state_at(const chirp_frame *frame, int64_t tick)
{
    enum { GOOD = 0x1f, NO_INJECTION = 0x1e0, CBC_BIT = 6 };
    const int step = frame->sample_rate_hz / STATE_RATE_HZ;
    const unsigned injected = frame->injected ? frame->injected[tick / STATE_RATE_HZ] & 7 : 0;
    return (has_strain(frame->samples + tick * step, step) ? GOOD : 0) |
           (NO_INJECTION & ~(injected << CBC_BIT));
}

static chirp_status encode_gwf(const chirp_frame *frame, void **bytes, size_t *size,
                               chirp_error *err)
{
    enum { LONGEST_FRAME_S = 64 }; /* a reader must unpack a whole frame at a time */
    const int64_t ticks = frame->duration_s * STATE_RATE_HZ;
    uint32_t *state = malloc((size_t)ticks * sizeof *state);
    if (!state)
        return chirp_fail_memory(err, "a state vector");
    for (int64_t tick = 0; tick < ticks; tick++)
        state[tick] = state_at(frame, tick);
    char strain_name[32], state_name[32];
    snprintf(strain_name, sizeof strain_name, "%s:GDS-CALIB_STRAIN", frame->detector);
    snprintf(state_name, sizeof state_name, "%s:GDS-CALIB_STATE_VECTOR", frame->detector);
    const chirp_gwf_series series[] = {{strain_name, frame->sample_rate_hz, frame->samples, NULL},
                                       {state_name, STATE_RATE_HZ, NULL, state}};
    const chirp_gwf_draft draft = {frame->start_s,  frame->duration_s,
                                   LONGEST_FRAME_S, frame->compressed,
                                   series,          CHIRP_COUNT(series)};
    const chirp_status status = chirp_gwf_encode(&draft, bytes, size, err);
    free(state);
    return status;
}

chirp_status chirp_frame_path(const chirp_frame *frame, const char *folder, chirp_path *out,
                              chirp_error *err)
{
    CHIRP_TRY(chirp_path_format(out, err, "%c-%s_%s-%" PRId64 "-%" PRId64 ".%s", frame->detector[0],
                                frame->detector, frame->kind, frame->start_s, frame->duration_s,
                                frame->as_gwf ? "gwf" : "hdf5"));
    return chirp_path_join(folder, out->text, out, err);
}

/* Not flushed to the disk, which would take longer than all the rest: frames can be made again. */
chirp_status chirp_frame_stage(const chirp_frame *frame, const char *folder,
                               chirp_staged_frame *out, chirp_error *err)
{
    CHIRP_TRY(chirp_frame_path(frame, folder, &out->path, err));
    CHIRP_TRY(chirp_file_temporary(out->path.text, &out->hidden, err));
    if (access(out->path.text, F_OK) == 0)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "%s is already there: choose another folder",
                          out->path.text);
    void *bytes = NULL;
    size_t size;
    chirp_status status = frame->as_gwf ? encode_gwf(frame, &bytes, &size, err)
                                        : encode_hdf5(frame, out->path.text, &bytes, &size, err);
    if (status == CHIRP_OK)
        status = chirp_file_stage(out->hidden.text, out->path.text, bytes, size, err);
    free(bytes);
    return status;
}

/* The time is given, since the file system's own clock steps by milliseconds. */
chirp_status chirp_frame_land(const chirp_staged_frame *staged, chirp_error *err)
{
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    utimensat(AT_FDCWD, staged->hidden.text, times, 0);
    return chirp_file_rename(staged->hidden.text, staged->path.text, err);
}

chirp_status chirp_frame_write(const chirp_frame *frame, const char *folder, chirp_error *err)
{
    chirp_staged_frame staged;
    CHIRP_TRY(chirp_frame_stage(frame, folder, &staged, err));
    return chirp_frame_land(&staged, err);
}
