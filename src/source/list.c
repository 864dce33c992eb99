/* A fixed list of files. Each is opened to see what it holds, unless it can be taken at its word:
 * that needs another of its kind to have been opened, and to have held just what it claimed. */
#include "chirp/log.h"
#include "core/hd.h"
#include "source/internal.h"
#include "source/listing.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Opening a short file costs about as much as searching it, so only the first are opened twice. */
enum { SHORT_FILE_S = 16, FILES_CHECKED = 256, KINDS_KEPT = 64 };

typedef struct {
    uint32_t hash;
    chirp_channel channel;
    bool is_true; /* each that was opened held this one detector, for just the time it claimed */
} file_kind;

typedef struct {
    chirp_source *source;
    chirp_listing listing;
    bool *folder_has_strain;
    file_kind kinds[KINDS_KEPT]; /* a ring */
    size_t kind_count, opened;
} cataloguer;

static file_kind *find_kind(cataloguer *c, uint32_t hash)
{
    for (size_t i = 0; i < CHIRP_MIN(c->kind_count, KINDS_KEPT); i++)
        if (c->kinds[i].hash == hash)
            return &c->kinds[i];
    return NULL;
}

static void learn_kind(cataloguer *c, const chirp_listed_file *file, const chirp_channels *channels)
{
    const chirp_channel *first = channels->items;
    file_kind *kind = find_kind(c, file->kind);
    if (!kind) {
        kind = &c->kinds[c->kind_count++ % KINDS_KEPT];
        *kind = (file_kind){file->kind, *first, true};
    }
    kind->is_true &= channels->count == 1 && chirp_ifo_equal(kind->channel.ifo, first->ifo) &&
                     first->span.start == file->claimed.start &&
                     first->span.end == file->claimed.end;
}

static bool is_out_of_range(const cataloguer *c, const chirp_listed_file *file)
{
    const chirp_segment *range = c->source->options.range;
    if (!range || file->claimed.end == 0)
        return false;
    const chirp_segment shared = chirp_segment_overlap(*range, file->claimed);
    return shared.end <= shared.start;
}

/* Gives false if the file must be opened. */
static bool take_at_its_word(cataloguer *c, const chirp_listed_file *file, chirp_channels *out)
{
    const chirp_gps length = file->claimed.end - file->claimed.start;
    const bool is_one_of_many =
        length > 0 && length <= SHORT_FILE_S * CHIRP_SECOND && c->opened >= FILES_CHECKED;
    const file_kind *kind = find_kind(c, file->kind);
    if (!kind || !kind->is_true || !(is_one_of_many || is_out_of_range(c, file)))
        return false;
    out->count = 1;
    out->items[0] = kind->channel;
    out->items[0].span = file->claimed;
    return true;
}

/* An empty range says nothing of which files will be needed. */
static bool is_needless(const cataloguer *c, const chirp_listed_file *file)
{
    const chirp_segment *range = c->source->options.range;
    return is_out_of_range(c, file) && range->start < range->end;
}

/* A folder may hold other files, such as a bank or another detector's strain. */
static chirp_status examine(cataloguer *c, const chirp_listed_file *file, chirp_channels *out,
                            chirp_error *err)
{
    c->opened++;
    const chirp_status status = chirp_layout_probe_path((chirp_input){file->ifo, file->path},
                                                        &c->source->options, out, err);
    if (status == CHIRP_OK && out->count > 0) {
        learn_kind(c, file, out);
        return CHIRP_OK;
    }
    out->count = 0;
    if (status == CHIRP_OK && file->folder >= 0)
        chirp_log_warn("%s; it is left out", err->message);
    else if (status == CHIRP_ERR_MEMORY || !is_needless(c, file))
        return status == CHIRP_OK ? CHIRP_ERR_INPUT : status;
    return CHIRP_OK;
}

static chirp_status add_file(cataloguer *c, const chirp_listed_file *file, chirp_error *err)
{
    struct stat info = {0};
    chirp_channels channels;
    if (!is_out_of_range(c, file) && stat(file->path, &info) != 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", file->path, strerror(errno));
    if (!take_at_its_word(c, file, &channels))
        CHIRP_TRY(examine(c, file, &channels, err));
    for (int i = 0; i < channels.count; i++)
        CHIRP_TRY(chirp_source_add(c->source, &channels.items[i], file->path, &info, err));
    if (channels.count > 0 && file->folder >= 0)
        c->folder_has_strain[file->folder] = true;
    return CHIRP_OK;
}

/* In order of time, so that each frame joins the end of its timeline. */
static int by_time(const void *left, const void *right)
{
    const chirp_listed_file *a = left, *b = right;
    if (a->claimed.start != b->claimed.start)
        return a->claimed.start < b->claimed.start ? -1 : 1;
    return strcmp(a->path, b->path);
}

static chirp_status catalogue(cataloguer *c, const char *const *inputs, size_t count,
                              chirp_error *err)
{
    chirp_listing *listing = &c->listing;
    for (size_t i = 0; i < count; i++)
        CHIRP_TRY(chirp_listing_add(listing, inputs[i], err));
    if (listing->count > 0)
        qsort(listing->files, listing->count, sizeof *listing->files, by_time);
    if (!(c->folder_has_strain = calloc(listing->folder_count + 1, sizeof(bool))))
        return chirp_fail_memory(err, "the list of files");
    for (size_t i = 0; i < listing->count; i++)
        CHIRP_TRY(add_file(c, &listing->files[i], err));
    for (size_t i = 0; i < listing->folder_count; i++) {
        const chirp_listed_file *folder = &listing->folders[i];
        if (!c->folder_has_strain[i])
            return chirp_fail(err, CHIRP_ERR_INPUT,
                              "%s: holds no .hdf5, .h5, .hdf or .gwf file of %s%sstrain",
                              folder->path, folder->ifo.text, folder->ifo.text[0] ? " " : "");
    }
    /* With no strain at all, `err` tells why the last file gave none. */
    return c->source->count > 0 ? CHIRP_OK : CHIRP_ERR_INPUT;
}

chirp_status chirp_source_list(chirp_source *source, const char *const *inputs, size_t count,
                               chirp_error *err)
{
    cataloguer c = {.source = source};
    const chirp_status status = catalogue(&c, inputs, count, err);
    chirp_listing_free(&c.listing);
    free(c.folder_has_strain);
    return status;
}
