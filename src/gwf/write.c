#include "gwf/gwf.h"

#ifdef CHIRP_HAVE_FRAMEL
#include "core/hd.h"
#include "gwf/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { RAW = 0, GZIP = 1, FRAME_BYTES = 1 << 12, DICTIONARY_BYTES = 1 << 16 };

static size_t bytes_per_second(const chirp_gwf_series *series)
{
    return (size_t)series->rate_hz * (series->doubles ? sizeof(double) : sizeof(uint32_t));
}

static bool add_series(FrameH *frame, const chirp_gwf_series *series, int64_t skipped_s)
{
    const int64_t duration_s = (int64_t)frame->dt;
    FrVect *vect = FrVectNew1D(series->name, series->doubles ? FR_VECT_8R : FR_VECT_4U,
                               duration_s * series->rate_hz, 1.0 / series->rate_hz, "s", "");
    FrProcData *proc = vect ? FrProcDataNewVT(frame, vect, 1) : NULL; /* a time series */
    if (!proc)
        return false;
    proc->tRange = frame->dt;
    const char *values =
        series->doubles ? (const char *)series->doubles : (const char *)series->bits;
    memcpy(proc->data->data, values + (size_t)skipped_s * bytes_per_second(series),
           (size_t)duration_s * bytes_per_second(series));
    return true;
}

static bool add_frame(FrFile *file, const chirp_gwf_draft *draft, int64_t skipped_s)
{
    FrameH *frame = FrameHNew("chirpd");
    if (!frame)
        return false;
    frame->frame = (unsigned)(skipped_s / draft->frame_s);
    frame->GTimeS = (unsigned)(draft->start_s + skipped_s);
    frame->ULeapS = (unsigned short)FrGetLeapS(frame->GTimeS);
    frame->dt = (double)CHIRP_MIN(draft->frame_s, draft->duration_s - skipped_s);
    bool added = true;
    for (size_t i = 0; i < draft->series_count && added; i++)
        added = add_series(frame, &draft->series[i], skipped_s);
    added = added && FrameWrite(frame, file) == FR_OK;
    FrameFree(frame);
    return added;
}

chirp_status chirp_gwf_encode(const chirp_gwf_draft *draft, void **bytes, size_t *size,
                              chirp_error *err)
{
    *bytes = NULL;
    if (draft->start_s + draft->duration_s > UINT32_MAX)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "GPS %" PRId64 " is too late for a GWF frame",
                          draft->start_s);
    const size_t frames = (size_t)chirp_ceil_div(draft->duration_s, draft->frame_s);
    size_t room = DICTIONARY_BYTES;
    for (size_t i = 0; i < draft->series_count; i++)
        room += frames * FRAME_BYTES +
                (size_t)draft->duration_s * bytes_per_second(&draft->series[i]) / 64 * 65;
    if (!(*bytes = malloc(room)))
        return chirp_fail_memory(err, "a GWF file");
    chirp_framel_lock();
    FrFile *file = FrFileNew(NULL, draft->compressed ? GZIP : RAW, *bytes, (FRLONG)room);
    bool written = file != NULL;
    if (file)
        file->chkSumFiFlag = file->chkSumFrFlag = FR_YES;
    for (int64_t done_s = 0; done_s < draft->duration_s && written; done_s += draft->frame_s)
        written = add_frame(file, draft, done_s);
    const FRLONG length = file ? FrFileOEnd(file) : 0;
    chirp_framel_unlock();
    *size = (size_t)length;
    return written && length > 0 ? CHIRP_OK : chirp_fail_memory(err, "a GWF file");
}

#endif
