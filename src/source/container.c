#include "source/container.h"

#include "chirp/source.h"
#include "core/array.h"
#include "core/file.h"
#include "core/hd.h"
#include "gwf/gwf.h"
#include "h5/h5.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const GWOSC_MEMBERS[] = {"strain/Strain", "quality/simple/DQmask",
                                            "quality/injections/Injmask"};
static const char GWOSC_DETECTOR[] = "meta/Detector";

/* gzip packs at most about 1000 bytes into one, so a file that claims more has lost them. */
enum { MOST_SAMPLES_PER_BYTE = 1024, FEW_SAMPLES = 1 << 24 };

enum { SMALL_BYTES = 4 << 20 };

struct chirp_container {
    chirp_path path;
    chirp_h5 *h5; /* or else */
    chirp_gwf *gwf;
    bool is_gwosc;
    chirp_h5_strings root;
    const char *const *names;
    int count;
    chirp_piece *pieces; /* each member's latest */
    int prepared;        /* the member that HDF5 keeps open, or -1 */
};

chirp_file_format chirp_container_format(const char *path)
{
    const chirp_file_format named = chirp_name_format(path);
    if (named != CHIRP_FILE_OTHER)
        return named;
    if (chirp_h5_recognise(path))
        return CHIRP_FILE_HDF5;
    return chirp_gwf_recognise(path) ? CHIRP_FILE_GWF : CHIRP_FILE_OTHER;
}

static chirp_status open_hdf5(chirp_container *file, chirp_error *err)
{
    CHIRP_TRY(chirp_h5_open(file->path.text, &file->h5, err));
    file->is_gwosc = chirp_h5_find(file->h5, GWOSC_MEMBERS[0]) == CHIRP_H5_DATASET;
    if (!file->is_gwosc)
        CHIRP_TRY(chirp_h5_list(file->h5, "/", &file->root, err));
    file->names = file->is_gwosc ? GWOSC_MEMBERS : (const char *const *)file->root.items;
    file->count = (int)(file->is_gwosc ? CHIRP_COUNT(GWOSC_MEMBERS) : file->root.count);
    return CHIRP_OK;
}

static chirp_status open_gwf(chirp_container *file, chirp_error *err)
{
    CHIRP_TRY(chirp_gwf_open(file->path.text, &file->gwf, err));
    file->names = (const char *const *)chirp_gwf_list(file->gwf)->channels;
    file->count = (int)chirp_gwf_list(file->gwf)->channel_count;
    return CHIRP_OK;
}

static chirp_status open_file(chirp_container *file, const char *path, chirp_error *err)
{
    CHIRP_TRY(chirp_path_format(&file->path, err, "%s", path));
    CHIRP_TRY(chirp_container_format(path) == CHIRP_FILE_GWF ? open_gwf(file, err)
                                                             : open_hdf5(file, err));
    file->prepared = -1;
    file->pieces = calloc((size_t)file->count + 1, sizeof *file->pieces);
    return file->pieces ? CHIRP_OK : chirp_fail_memory(err, path);
}

chirp_status chirp_container_open(const char *path, chirp_container **out, chirp_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return chirp_fail_memory(err, path);
    const chirp_status status = open_file(*out, path, err);
    if (status != CHIRP_OK) {
        chirp_container_close(*out);
        *out = NULL;
    }
    return status;
}

void chirp_container_close(chirp_container *file)
{
    if (!file)
        return;
    chirp_h5_close(file->h5);
    chirp_gwf_close(file->gwf);
    chirp_h5_strings_free(&file->root);
    free(file->pieces);
    free(file);
}

/* The libraries read a file in dozens of scattered pieces, each a wait if it is not in memory. */
static void fetch_if_small(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return;
    struct stat info;
    char last;
    if (fstat(descriptor, &info) == 0 && S_ISREG(info.st_mode) && info.st_size <= SMALL_BYTES &&
        posix_fadvise(descriptor, 0, 0, POSIX_FADV_WILLNEED) == 0)
        (void)!pread(descriptor, &last, 1, info.st_size - 1); /* waits for it */
    close(descriptor);
}

chirp_file_format chirp_container_begin_visit(const char *path)
{
    const chirp_file_format format = chirp_container_format(path);
    fetch_if_small(path);
    if (format == CHIRP_FILE_HDF5)
        chirp_h5_lock();
    return format;
}

void chirp_container_end_visit(chirp_file_format format)
{
    if (format == CHIRP_FILE_HDF5)
        chirp_h5_unlock();
}

const char *chirp_container_path(const chirp_container *file)
{
    return file->path.text;
}

int chirp_container_count(const chirp_container *file)
{
    return file->count;
}

const char *chirp_container_name(const chirp_container *file, int member)
{
    return file->names[member];
}

bool chirp_container_is_gwosc(const chirp_container *file)
{
    return file->is_gwosc;
}

bool chirp_container_is_series(chirp_container *file, int member)
{
    const char *name = file->names[member];
    if (file->is_gwosc)
        return chirp_h5_find(file->h5, name) == CHIRP_H5_DATASET;
    return file->gwf || (chirp_h5_has_attribute(file->h5, name, "x0") &&
                         chirp_h5_has_attribute(file->h5, name, "dx"));
}

static chirp_status read_detector(chirp_h5 *h5, const char *object, const char *attribute,
                                  chirp_ifo *out, chirp_error *err)
{
    char text[16];
    CHIRP_TRY(chirp_h5_read_string(h5, object, attribute, text, sizeof text, err));
    *out = chirp_ifo_parse(text);
    return CHIRP_OK;
}

chirp_status chirp_container_detector(chirp_container *file, int member, chirp_ifo *out,
                                      chirp_error *err)
{
    static const char *const attributes[] = {"channel", "name"};
    const char *name = file->names[member];
    *out = chirp_ifo_parse(name);
    if (file->is_gwosc)
        return chirp_h5_find(file->h5, GWOSC_DETECTOR) == CHIRP_H5_DATASET
                   ? read_detector(file->h5, GWOSC_DETECTOR, NULL, out, err)
                   : CHIRP_OK;
    for (size_t i = 0; file->h5 && i < CHIRP_COUNT(attributes) && !out->text[0]; i++)
        if (chirp_h5_has_attribute(file->h5, name, attributes[i]))
            CHIRP_TRY(read_detector(file->h5, name, attributes[i], out, err));
    return CHIRP_OK;
}

chirp_segment chirp_piece_samples(const chirp_piece *piece, int rate_hz)
{
    const int64_t start = piece->start / CHIRP_SECOND * rate_hz +
                          (piece->start % CHIRP_SECOND * rate_hz + CHIRP_SECOND / 2) / CHIRP_SECOND;
    return (chirp_segment){start, start + (int64_t)piece->count * (rate_hz / piece->rate_hz)};
}

/* Sets the piece's rate, if that and its length are within the limits. */
static chirp_status set_rate(const chirp_container *file, double step_s, chirp_piece *piece,
                             chirp_error *err)
{
    const char *path = file->path.text, *name = file->names[piece->member];
    const double rate = exp2(round(-log2(step_s))), length_s = (double)piece->count / rate;
    if (!(rate >= 1 && rate <= CHIRP_MAX_STRAIN_RATE_HZ && fabs(rate * step_s - 1) < 1e-6))
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: %s is sampled at %.10g Hz, which is not a power of two up to %d",
                          path, name, 1 / step_s, CHIRP_MAX_STRAIN_RATE_HZ);
    if (piece->count == 0 || length_s > CHIRP_MAX_FILE_S)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: %s lasts %g s; it must be above 0 and up to %d", path, name,
                          length_s, CHIRP_MAX_FILE_S);
    struct stat info;
    if (piece->count > FEW_SAMPLES && stat(path, &info) == 0 &&
        piece->count / MOST_SAMPLES_PER_BYTE > (size_t)info.st_size)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: %s claims %zu samples, which the file is too small to hold", path,
                          name, piece->count);
    piece->rate_hz = (int)rate;
    return CHIRP_OK;
}

static chirp_status describe_dataset(chirp_container *file, chirp_piece *piece, chirp_error *err)
{
    const char *name = file->names[piece->member];
    double start_s, step_s;
    CHIRP_TRY(chirp_h5_read_attribute(file->h5, name, file->is_gwosc ? "Xstart" : "x0",
                                      CHIRP_H5_F64, &start_s, err));
    CHIRP_TRY(chirp_h5_read_attribute(file->h5, name, file->is_gwosc ? "Xspacing" : "dx",
                                      CHIRP_H5_F64, &step_s, err));
    CHIRP_TRY(chirp_h5_length(file->h5, name, &piece->count, err));
    if (!(start_s >= 0 && start_s <= CHIRP_GPS_MAX_S))
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s starts at %g, which is not a GPS time",
                          file->path.text, name, start_s);
    piece->start = chirp_gps_from_seconds(start_s);
    return set_rate(file, step_s, piece, err);
}

/* GWOSC's masks have a value for each second that the strain reaches into. */
static chirp_status describe_mask(chirp_container *file, chirp_piece *piece, chirp_error *err)
{
    chirp_piece *strain = &file->pieces[0];
    if (!strain->rate_hz)
        CHIRP_TRY(describe_dataset(file, strain, err));
    const chirp_segment samples = chirp_piece_samples(strain, strain->rate_hz);
    const int64_t start_s = samples.start / strain->rate_hz;
    piece->start = start_s * CHIRP_SECOND;
    piece->count = (size_t)(chirp_ceil_div(samples.end, strain->rate_hz) - start_s);
    piece->rate_hz = 1;
    return CHIRP_OK;
}

static chirp_status describe_vector(chirp_container *file, chirp_piece *piece, chirp_error *err)
{
    chirp_gwf_timing timing;
    CHIRP_TRY(chirp_gwf_describe(file->gwf, (size_t)piece->member, piece->frame, &timing, err));
    piece->start = timing.start;
    piece->count = timing.count;
    return timing.count > 0 ? set_rate(file, timing.step_s, piece, err) : CHIRP_OK;
}

static chirp_status describe(chirp_container *file, int member, size_t frame, chirp_piece *out,
                             chirp_error *err)
{
    chirp_piece *piece = &file->pieces[member];
    if (!piece->rate_hz || piece->frame != frame) {
        *piece = (chirp_piece){.member = member, .frame = frame};
        CHIRP_TRY(file->gwf                      ? describe_vector(file, piece, err)
                  : file->is_gwosc && member > 0 ? describe_mask(file, piece, err)
                                                 : describe_dataset(file, piece, err));
    }
    *out = *piece;
    return CHIRP_OK;
}

static size_t frame_count(const chirp_container *file)
{
    return file->gwf ? chirp_gwf_list(file->gwf)->frame_count : 1;
}

chirp_status chirp_container_first_piece(chirp_container *file, int member, chirp_piece *out,
                                         chirp_error *err)
{
    return chirp_container_piece_from(file, member, 0, CHIRP_MAX_STRAIN_RATE_HZ, out, err);
}

chirp_status chirp_container_last_piece(chirp_container *file, int member, chirp_piece *out,
                                        chirp_error *err)
{
    *out = (chirp_piece){0};
    for (size_t frame = frame_count(file); frame > 0 && !out->rate_hz; frame--)
        CHIRP_TRY(describe(file, member, frame - 1, out, err));
    return CHIRP_OK;
}

chirp_status chirp_container_piece_from(chirp_container *file, int member, int64_t sample,
                                        int rate_hz, chirp_piece *out, chirp_error *err)
{
    /* A piece may run up to a second past its frame. */
    const chirp_gps time = chirp_gps_of_sample(sample, rate_hz) - CHIRP_SECOND;
    size_t frame = 0;
    if (file->gwf)
        CHIRP_BISECT(frame, frame_count(file),
                     chirp_gwf_list(file->gwf)->frames[frame].end <= time);
    for (; frame < frame_count(file); frame++) {
        CHIRP_TRY(describe(file, member, frame, out, err));
        if (out->rate_hz > rate_hz)
            return chirp_fail(err, CHIRP_ERR_INPUT,
                              "%s: %s is sampled at %d Hz, above the strain's %d", file->path.text,
                              file->names[member], out->rate_hz, rate_hz);
        if (out->rate_hz && chirp_piece_samples(out, rate_hz).end > sample)
            return CHIRP_OK;
    }
    *out = (chirp_piece){0};
    return CHIRP_OK;
}

void chirp_container_prepare(chirp_container *file, const chirp_piece *piece)
{
    if (file->h5 && file->prepared != piece->member)
        chirp_h5_keep_open(file->h5, file->names[piece->member]);
    file->prepared = piece->member;
}

chirp_status chirp_container_read(chirp_container *file, const chirp_piece *piece, size_t first,
                                  size_t count, double *out, chirp_error *err)
{
    if (file->gwf)
        return chirp_gwf_read(file->gwf, (size_t)piece->member, piece->frame, first, count, out,
                              err);
    return chirp_h5_read(file->h5, file->names[piece->member], CHIRP_H5_F64, first, count, out,
                         err);
}
