#include "source/timeline.h"

#include "core/array.h"
#include "core/hd.h"

#include <stdlib.h>
#include <string.h>

static size_t first_starting_from(const chirp_timeline *line, chirp_gps time)
{
    size_t i = 0;
    CHIRP_BISECT(i, line->count, line->frames[i].span.start < time);
    return i;
}

static int compare(const chirp_entry *a, const chirp_entry *b)
{
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    if (a->rate_hz != b->rate_hz)
        return a->rate_hz - b->rate_hz;
    return strcmp(a->path, b->path);
}

chirp_status chirp_timeline_add(chirp_timeline *line, const chirp_entry *frame, chirp_error *err)
{
    CHIRP_TRY(chirp_reserve(&line->frames, &line->capacity, line->count + 1, sizeof *frame, err));
    char *path = strdup(frame->path);
    if (!path)
        return chirp_fail_memory(err, "a file's name");
    size_t i = first_starting_from(line, frame->span.start);
    while (i < line->count && compare(&line->frames[i], frame) < 0)
        i++;
    if (i < line->count && compare(&line->frames[i], frame) == 0) {
        free(line->frames[i].path);
    } else {
        memmove(line->frames + i + 1, line->frames + i, (line->count - i) * sizeof *frame);
        line->count++;
    }
    line->frames[i] = *frame;
    line->frames[i].path = path;
    line->longest = CHIRP_MAX(line->longest, frame->span.end - frame->span.start);
    return CHIRP_OK;
}

size_t chirp_timeline_find(const chirp_timeline *line, chirp_gps time)
{
    size_t i = first_starting_from(line, time - line->longest);
    while (i < line->count && line->frames[i].span.end <= time)
        i++;
    return i;
}

void chirp_timeline_drop(chirp_timeline *line, bool (*drop)(const chirp_entry *, const void *),
                         const void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < line->count; i++) {
        if (drop(&line->frames[i], context))
            free(line->frames[i].path);
        else
            line->frames[kept++] = line->frames[i];
    }
    line->count = kept;
}

void chirp_timeline_free(chirp_timeline *line)
{
    for (size_t i = 0; i < line->count; i++)
        free(line->frames[i].path);
    free(line->frames);
    *line = (chirp_timeline){0};
}
