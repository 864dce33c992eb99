#include "gwf/gwf.h"

#ifdef CHIRP_HAVE_FRAMEL
#include "core/array.h"
#include "core/hd.h"
#include "gwf/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HEADER_BYTES = 40, LAST_DICTIONARY_TYPE = 2, MAX_FRAME_S = 1 << 24 };

/* A file's last record, as it is stored. */
typedef struct __attribute__((packed)) {
    chirp_gwf_head head;
    uint32_t frames;
    uint64_t file_bytes, contents_from_end;
    uint32_t checksums[3];
} ending;

typedef struct {
    FRTSTYPE kind;
    const FRULONG *positions; /* in each frame; 0 where it is absent */
    chirp_gwf_vector *vector; /* the last one read, or NULL */
    size_t vector_frame;
} channel_index;

struct chirp_gwf {
    chirp_gwf_input input;
    char header[HEADER_BYTES];
    FrFile *parser;
    chirp_gwf_contents contents;
    channel_index *index; /* for each channel */
};

static chirp_status check_header(chirp_gwf *file, chirp_error *err)
{
    static const char signature[] = CHIRP_GWF_SIGNATURE;
    static const char sizes_and_order[] = "\2\4\10\4\10\x34\x12\x78\x56\x34\x12"
                                          "\xef\xcd\xab\x89\x67\x45\x23\x01"
                                          "\xdb\x0f\x49\x40\x18\x2d\x44\x54\xfb\x21\x09\x40";
    enum { VERSION_AT = 5, SIZES_AT = 7 };
    const chirp_gwf_input *input = &file->input;
    const size_t size = (size_t)CHIRP_MIN(input->info.st_size, HEADER_BYTES);
    CHIRP_TRY(chirp_gwf_fetch(input, 0, size, file->header, err));
    if (memcmp(file->header, signature, CHIRP_MIN(size, sizeof signature)) != 0)
        return chirp_gwf_fail(input, err, "it is not a GWF file");
    if ((size_t)input->info.st_size < HEADER_BYTES + sizeof(ending))
        return chirp_gwf_fail(input, err, size ? "the file is truncated" : "the file is empty");
    if (file->header[VERSION_AT] != 8 ||
        memcmp(file->header + SIZES_AT, sizes_and_order, sizeof sizes_and_order - 1) != 0)
        return chirp_gwf_fail(input, err, "only little-endian files of format version 8 are read");
    return CHIRP_OK;
}

/* Takes the lock, and has FrameL read the record's head. Its reader for that type comes next. */
static void begin_parsing(FrFile *parser, char *record, uint64_t length)
{
    chirp_framel_lock();
    parser->error = FR_OK;
    parser->buf = parser->p = record;
    parser->pMax = record + length;
    parser->bufSize = (FRLONG)length;
    FrReadStructHeader(parser);
}

static chirp_status start_parser(chirp_gwf *file, chirp_error *err)
{
    chirp_framel_lock();
    FrFile *parser = file->parser = FrFileNew(NULL, 1, file->header, HEADER_BYTES);
    if (parser) {
        FrFileIOpen(parser);
        parser->relocation = parser->chkSumFiFlag = parser->chkSumFrFlag = FR_NO;
        parser->nBytesE = (FRULONG)file->input.info.st_size;
    }
    chirp_framel_unlock();
    if (!parser)
        return chirp_fail_memory(err, file->input.path.text);
    return parser->error == FR_OK ? CHIRP_OK : chirp_gwf_damaged(&file->input, err);
}

/* A writer puts the ending last, so a file that has one is whole. */
static chirp_status read_contents(chirp_gwf *file, chirp_error *err)
{
    const chirp_gwf_input *input = &file->input;
    const uint64_t size = (uint64_t)input->info.st_size;
    ending end;
    CHIRP_TRY(chirp_gwf_fetch(input, size - sizeof end, sizeof end, &end, err));
    if (end.head.length != sizeof end || (end.file_bytes != size && end.file_bytes != 0))
        return chirp_gwf_fail(input, err, "the file is truncated");
    if (end.contents_from_end == 0 || end.frames == 0)
        return chirp_gwf_fail(input, err, "the file has no table of contents");
    chirp_gwf_head head;
    char *record;
    CHIRP_TRY(chirp_gwf_fetch_head(input, size - end.contents_from_end, &head, err));
    if (head.type <= LAST_DICTIONARY_TYPE || end.frames > head.length)
        return chirp_gwf_damaged(input, err);
    chirp_status status =
        chirp_gwf_fetch_record(input, size - end.contents_from_end, &head, &record, err);
    if (status == CHIRP_OK) {
        begin_parsing(file->parser, record, head.length);
        if (!FrTOCRead(file->parser, (int)end.frames) || file->parser->error != FR_OK)
            status = chirp_gwf_damaged(input, err);
        chirp_framel_unlock();
    }
    free(record);
    return status;
}

static chirp_status list_frames(chirp_gwf *file, chirp_error *err)
{
    const FrTOC *toc = file->parser->toc;
    chirp_segment *frames = file->contents.frames = calloc((size_t)toc->nFrame, sizeof *frames);
    if (!frames)
        return chirp_fail_memory(err, file->input.path.text);
    for (int i = 0; i < toc->nFrame; i++) {
        if (!(toc->dt[i] > 0 && toc->dt[i] <= MAX_FRAME_S))
            return chirp_fail(err, CHIRP_ERR_INPUT,
                              "%s: a frame lasts %g s; it must be above 0 and up to %d",
                              file->input.path.text, toc->dt[i], MAX_FRAME_S);
        frames[i].start = toc->GTimeS[i] * CHIRP_SECOND + toc->GTimeN[i];
        frames[i].end = frames[i].start + llround(toc->dt[i] * 1e9);
        if (i > 0 && frames[i].end < frames[i - 1].end)
            return chirp_gwf_fail(&file->input, err, "they are not in order of time");
    }
    file->contents.frame_count = (size_t)toc->nFrame;
    return CHIRP_OK;
}

static chirp_status list_channels(chirp_gwf *file, chirp_error *err)
{
    const FrTOC *toc = file->parser->toc;
    const FrTOCts *lists[] = {[FRTSADC] = toc->adc, [FRTSSIM] = toc->sim, [FRTSPROC] = toc->proc};
    chirp_gwf_contents *contents = &file->contents;
    size_t names_room = 0, index_room = 0;
    for (int kind = FRTSADC; kind <= FRTSPROC; kind++)
        for (const FrTOCts *item = lists[kind]; item; item = item->next) {
            const size_t i = contents->channel_count;
            CHIRP_TRY(chirp_reserve(&contents->channels, &names_room, i + 1, sizeof(char *), err));
            CHIRP_TRY(chirp_reserve(&file->index, &index_room, i + 1, sizeof *file->index, err));
            contents->channels[i] = item->name ? item->name : "";
            file->index[i] = (channel_index){.kind = (FRTSTYPE)kind, .positions = item->position};
            contents->channel_count++;
        }
    return CHIRP_OK;
}

static chirp_status open_file(chirp_gwf *file, const char *path, chirp_error *err)
{
    chirp_gwf_input *input = &file->input;
    input->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not block */
    if (input->descriptor < 0 || fstat(input->descriptor, &input->info) != 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", path, strerror(errno));
    if (!S_ISREG(input->info.st_mode))
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: not a regular file", path);
    CHIRP_TRY(chirp_path_format(&input->path, err, "%s", path));
    CHIRP_TRY(check_header(file, err));
    CHIRP_TRY(start_parser(file, err));
    CHIRP_TRY(read_contents(file, err));
    CHIRP_TRY(list_frames(file, err));
    return list_channels(file, err);
}

chirp_status chirp_gwf_open(const char *path, chirp_gwf **out, chirp_error *err)
{
    *out = calloc(1, sizeof **out);
    if (!*out)
        return chirp_fail_memory(err, path);
    const chirp_status status = open_file(*out, path, err);
    if (status != CHIRP_OK) {
        chirp_gwf_close(*out);
        *out = NULL;
    }
    return status;
}

void chirp_gwf_close(chirp_gwf *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->contents.channel_count; i++)
        chirp_gwf_vector_release(file->index[i].vector);
    if (file->parser) {
        chirp_framel_lock();
        FrFileIEnd(file->parser);
        chirp_framel_unlock();
    }
    if (file->input.descriptor >= 0)
        close(file->input.descriptor);
    free(file->index);
    free((void *)file->contents.channels);
    free(file->contents.frames);
    free(file);
}

const chirp_gwf_contents *chirp_gwf_list(const chirp_gwf *file)
{
    return &file->contents;
}

/* The time from the frame's start to the channel's, or NaN. Needs begin_parsing. */
static double parse_offset_s(FrFile *parser, FRTSTYPE kind)
{
    double offset_s;
    if (kind == FRTSPROC) {
        FrProcData *proc = FrProcDataRead(parser);
        offset_s = proc ? proc->timeOffset : NAN;
        FrProcDataFree(proc);
    } else if (kind == FRTSADC) {
        FrAdcData *adc = FrAdcDataRead(parser);
        offset_s = adc ? adc->timeOffset : NAN;
        FrAdcDataFree(adc);
    } else {
        FrSimData *sim = FrSimDataRead(parser);
        offset_s = sim ? sim->timeOffset : NAN;
        FrSimDataFree(sim);
    }
    return parser->error == FR_OK ? offset_s : NAN;
}

/* Moves over the descriptions of a type, which stand before its first record, to a record that
 * must be of the named type. */
static chirp_status seek_record(const chirp_gwf *file, const char *type, uint64_t *position,
                                chirp_gwf_head *head, chirp_error *err)
{
    for (;; *position += head->length) {
        CHIRP_TRY(chirp_gwf_fetch_head(&file->input, *position, head, err));
        if (head->type > LAST_DICTIONARY_TYPE)
            break;
    }
    const FrTOC *toc = file->parser->toc;
    for (unsigned i = 0; i < toc->nSH; i++)
        if (toc->SHid[i] == head->type && toc->SHname[i] && strcmp(toc->SHname[i], type) == 0)
            return CHIRP_OK;
    return chirp_gwf_damaged(&file->input, err);
}

/* The channel's record is followed by that of its samples. */
static chirp_status find_vector(chirp_gwf *file, size_t channel, size_t frame, double *offset_s,
                                chirp_gwf_outline *out, chirp_error *err)
{
    static const char *const types[] = {
        [FRTSADC] = "FrAdcData", [FRTSSIM] = "FrSimData", [FRTSPROC] = "FrProcData"};
    const channel_index *index = &file->index[channel];
    uint64_t position = index->positions[frame];
    chirp_gwf_head head;
    char *record;
    CHIRP_TRY(seek_record(file, types[index->kind], &position, &head, err));
    const chirp_status status = chirp_gwf_fetch_record(&file->input, position, &head, &record, err);
    if (status == CHIRP_OK) {
        begin_parsing(file->parser, record, head.length);
        *offset_s = parse_offset_s(file->parser, index->kind);
        chirp_framel_unlock();
    }
    free(record);
    CHIRP_TRY(status);
    *out = (chirp_gwf_outline){.position = position + head.length};
    CHIRP_TRY(seek_record(file, "FrVect", &out->position, &out->head, err));
    if (out->head.instance != file->parser->vectInstance)
        return chirp_gwf_damaged(&file->input, err);
    return chirp_gwf_outline_read(&file->input, file->contents.channels[channel], out, err);
}

chirp_status chirp_gwf_describe(chirp_gwf *file, size_t channel, size_t frame,
                                chirp_gwf_timing *out, chirp_error *err)
{
    *out = (chirp_gwf_timing){0};
    if (file->index[channel].positions[frame] == 0)
        return CHIRP_OK;
    chirp_gwf_outline outline;
    double offset_s;
    CHIRP_TRY(find_vector(file, channel, frame, &offset_s, &outline, err));
    offset_s += outline.axis.offset_s;
    const chirp_segment span = file->contents.frames[frame];
    const double end_s = offset_s + (double)outline.data.count * outline.axis.step_s;
    const double leeway_s = 1; /* for a delay in the instrument */
    if (!(offset_s >= -leeway_s && offset_s <= end_s &&
          end_s <= chirp_gps_seconds(span.end - span.start) + leeway_s))
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s does not lie within its frame",
                          file->input.path.text, file->contents.channels[channel]);
    *out = (chirp_gwf_timing){span.start + llround(offset_s * 1e9), outline.axis.step_s,
                              outline.data.count};
    return CHIRP_OK;
}

chirp_status chirp_gwf_read(chirp_gwf *file, size_t channel, size_t frame, size_t first,
                            size_t count, double *out, chirp_error *err)
{
    channel_index *index = &file->index[channel];
    if (!index->vector || index->vector_frame != frame) {
        chirp_gwf_outline outline;
        double offset_s;
        chirp_gwf_vector_release(index->vector);
        index->vector = NULL;
        index->vector_frame = frame;
        CHIRP_TRY(find_vector(file, channel, frame, &offset_s, &outline, err));
        CHIRP_TRY(chirp_gwf_vector_hold(&file->input, &outline, &index->vector, err));
    }
    if (!chirp_gwf_vector_copy(index->vector, first, count, out))
        return chirp_gwf_damaged(&file->input, err);
    return CHIRP_OK;
}

#endif
