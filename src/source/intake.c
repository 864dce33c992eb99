#include "source/intake.h"

#include "chirp/log.h"
#include "core/array.h"
#include "core/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double RETRY_S = 0.1, WARNING_PAUSE_S = 600;

/* Of a backlog, only the newest files are opened before they are read. Names are guessed this many
 * past the last one that was there. */
enum { BACKLOG_OPENED = 64, GUESSES_AHEAD = 3, MOST_GUESSES = 4096 };

typedef enum { FILE_WAITING, FILE_TAKEN, FILE_BAD } file_state;

struct chirp_known_file {
    char *name;
    chirp_gps named_end; /* 0 if its name gives no time */
    file_state state;
    unsigned listing; /* the last one that had it, or in which it was found another way */
    off_t size;
    double written_unix_s, changed_s;
};

void chirp_intake_free(chirp_intake *in)
{
    for (size_t i = 0; i < in->count; i++)
        free(in->files[i].name);
    free(in->files);
}

/* Gives NULL for an unknown name, with *index where it would go. */
static chirp_known_file *find_file(const chirp_intake *in, const char *name, size_t *index)
{
    size_t i = 0;
    CHIRP_BISECT(i, in->count, strcmp(in->files[i].name, name) < 0);
    *index = i;
    return i < in->count && strcmp(in->files[i].name, name) == 0 ? &in->files[i] : NULL;
}

static chirp_status remember(chirp_intake *in, const char *name, chirp_known_file **out,
                             chirp_error *err)
{
    size_t i;
    if (!(*out = find_file(in, name, &i))) {
        CHIRP_TRY(chirp_reserve(&in->files, &in->capacity, in->count + 1, sizeof **out, err));
        char *copy = strdup(name);
        if (!copy)
            return chirp_fail_memory(err, "a file's name");
        *out = in->files + i;
        memmove(*out + 1, *out, (in->count++ - i) * sizeof **out);
        **out = (chirp_known_file){copy, chirp_name_parse(name).span.end, .size = -1};
    }
    (*out)->listing = in->listing;
    return CHIRP_OK;
}

static bool is_forgotten(const chirp_intake *in, chirp_gps named_end)
{
    return named_end > 0 && named_end < in->forgotten;
}

static chirp_status add(chirp_intake *in, chirp_segment span, int rate_hz, const char *path,
                        const struct stat *info, chirp_error *err)
{
    const chirp_channel channel = {.ifo = in->ifo, .rate_hz = rate_hz, .span = span};
    in->taken++;
    return span.end > 0 ? chirp_source_add(in->source, &channel, path, info, err) : CHIRP_OK;
}

/* The time in the file's name, if it has one, becomes a gap that is not waited for. */
static chirp_status give_up(chirp_intake *in, chirp_known_file *file, const char *path,
                            const struct stat *info, chirp_error *err)
{
    chirp_log_warn("%s; it is left out", err->message);
    file->state = FILE_BAD;
    return add(in, chirp_name_parse(file->name).span, 0, path, info, err);
}

/* A file that does not open may still be being written, so it is tried until it has not changed
 * for the time-out. One that opens is whole. */
static chirp_status open_file(chirp_intake *in, chirp_known_file *file, const char *path,
                              const struct stat *info, chirp_error *err)
{
    const bool is_overdue = chirp_clock_s() - file->changed_s >= in->source->options.timeout_s;
    /* Opening an empty file could take the lock that its writer is about to ask for. */
    if (info->st_size == 0 && !is_overdue)
        return CHIRP_OK;
    chirp_container *container;
    if (chirp_container_open(path, &container, err) != CHIRP_OK)
        return is_overdue ? give_up(in, file, path, info, err) : CHIRP_OK;
    chirp_channels channels;
    const chirp_status status =
        chirp_layout_probe(container, &in->source->options, in->ifo, &channels, err);
    chirp_container_close(container);
    if (status != CHIRP_OK || channels.count == 0)
        return status == CHIRP_ERR_MEMORY ? status : give_up(in, file, path, info, err);
    const chirp_channel *channel = channels.items;
    const chirp_segment named = chirp_name_parse(file->name).span;
    if (named.start == channel->span.start && named.end == channel->span.end) {
        snprintf(in->model, sizeof in->model, "%s", file->name);
        in->model_rate_hz = channel->rate_hz;
    }
    file->state = FILE_TAKEN;
    return add(in, channel->span, channel->rate_hz, path, info, err);
}

static bool is_like_model(const chirp_intake *in, const char *name)
{
    const chirp_name model = chirp_name_parse(in->model), own = chirp_name_parse(name);
    return model.span.end > 0 && own.span.end > 0 && own.stem_length == model.stem_length &&
           strncmp(name, in->model, (size_t)model.stem_length) == 0;
}

/* With `by_name`, a file that is named as the model is need not be opened. */
static chirp_status visit(chirp_intake *in, const char *name, bool by_name, chirp_error *err)
{
    chirp_path path;
    struct stat info;
    chirp_known_file *file;
    CHIRP_TRY(chirp_path_join(in->path.text, name, &path, err));
    if (stat(path.text, &info) != 0 || !S_ISREG(info.st_mode))
        return CHIRP_OK;
    CHIRP_TRY(remember(in, name, &file, err));
    if (info.st_size != file->size || chirp_written_unix_s(&info) != file->written_unix_s) {
        file->state = FILE_WAITING;
        file->size = info.st_size;
        file->written_unix_s = chirp_written_unix_s(&info);
        file->changed_s = chirp_clock_s();
    }
    if (file->state != FILE_WAITING)
        return CHIRP_OK;
    if (!by_name || !is_like_model(in, name))
        return open_file(in, file, path.text, &info, err);
    file->state = FILE_TAKEN;
    return add(in, chirp_name_parse(name).span, in->model_rate_hz, path.text, &info, err);
}

static void drop_files(chirp_intake *in, bool unlisted_too)
{
    size_t kept = 0;
    for (size_t i = 0; i < in->count; i++) {
        const chirp_known_file *file = &in->files[i];
        if (is_forgotten(in, file->named_end) || (unlisted_too && file->listing != in->listing))
            free(file->name);
        else
            in->files[kept++] = *file;
    }
    in->count = kept;
}

chirp_status chirp_intake_refresh(chirp_intake *in, double now_s, chirp_error *err)
{
    pthread_mutex_lock(&in->source->lock);
    in->ready = in->feed->ready;
    in->forgotten = in->feed->forgotten;
    pthread_mutex_unlock(&in->source->lock);
    if (now_s < in->retry_at_s)
        return CHIRP_OK;
    in->retry_at_s = now_s + RETRY_S;
    drop_files(in, false);
    for (size_t i = 0; i < in->count; i++)
        if (in->files[i].state == FILE_WAITING)
            CHIRP_TRY(visit(in, in->files[i].name, false, err));
    return CHIRP_OK;
}

chirp_status chirp_intake_written(chirp_intake *in, const char *name, chirp_error *err)
{
    if (!chirp_name_is_candidate(name))
        return CHIRP_OK;
    if (!is_forgotten(in, chirp_name_parse(name).span.end))
        return visit(in, name, false, err);
    if (chirp_clock_s() >= in->warn_at_s) {
        chirp_log_warn("%s/%s: its time has long been passed; such frames are left out",
                       in->path.text, name);
        in->warn_at_s = chirp_clock_s() + WARNING_PAUSE_S;
    }
    return CHIRP_OK;
}

/* Starts one file before `ready`, which for a detector that is down has passed its newest file. */
chirp_status chirp_intake_guess(chirp_intake *in, chirp_error *err)
{
    char pattern[sizeof in->model], name[2 * sizeof in->model];
    const chirp_name model = chirp_name_parse(memcpy(pattern, in->model, sizeof pattern));
    const chirp_gps length = model.span.end - model.span.start;
    if (length == 0)
        return CHIRP_OK;
    chirp_gps start = model.span.start;
    if (in->ready > 0)
        start += (chirp_floor_div(in->ready - start, length) - 1) * length;
    for (int misses = 0, tries = 0; misses <= GUESSES_AHEAD && tries < MOST_GUESSES; tries++) {
        snprintf(name, sizeof name, "%.*s%" PRId64 "%s", model.stem_length, pattern,
                 start / CHIRP_SECOND, model.tail);
        size_t index;
        const chirp_known_file *file = find_file(in, name, &index);
        if ((!file || file->state == FILE_WAITING) && !is_forgotten(in, start + length))
            CHIRP_TRY(visit(in, name, false, err));
        misses = find_file(in, name, &index) ? 0 : misses + 1;
        start += length;
    }
    return CHIRP_OK;
}

/* A file that was given up on is looked at again, since another host may have mended it. */
bool chirp_intake_is_news(chirp_intake *in, const char *name)
{
    if (!chirp_name_is_candidate(name) || is_forgotten(in, chirp_name_parse(name).span.end))
        return false;
    size_t index;
    chirp_known_file *file = find_file(in, name, &index);
    if (file)
        file->listing = in->listing;
    return !file || file->state == FILE_BAD;
}

chirp_status chirp_intake_listed(chirp_intake *in, char *const *names, size_t count,
                                 chirp_error *err)
{
    for (size_t i = 0; i < count; i++)
        CHIRP_TRY(visit(in, names[i], i + BACKLOG_OPENED < count, err));
    return CHIRP_OK;
}

static bool has_gone(const chirp_entry *frame, const void *intake)
{
    const chirp_intake *in = intake;
    const char *name = chirp_path_name(frame->path);
    size_t index;
    const chirp_known_file *file = find_file(in, name, &index);
    chirp_path own; /* a detector may have several folders */
    chirp_error ignored;
    return file && file->listing != in->listing &&
           chirp_path_join(in->path.text, name, &own, &ignored) == CHIRP_OK &&
           strcmp(own.text, frame->path) == 0;
}

void chirp_intake_end_listing(chirp_intake *in)
{
    pthread_mutex_lock(&in->source->lock);
    chirp_timeline_drop(&in->feed->line, has_gone, in);
    pthread_mutex_unlock(&in->source->lock);
    drop_files(in, true);
}
