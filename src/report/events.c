#include "report/events.h"

#include "core/array.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool parse(const char *text, chirp_listed_event *out, json_error_t *cause)
{
    json_t *far, *detectors, *line = json_loads(text, 0, cause);
    const char *id = "";
    int is_limit, is_early = 0;
    const bool valid = line && json_unpack_ex(line, cause, 0, "{sF sF so sb so s?s s?b}", "gps",
                                              &out->gps_s, "stat", &out->stat, "far_hz", &far,
                                              "far_is_limit", &is_limit, "detectors", &detectors,
                                              "event_id", &id, "early_warning", &is_early) == 0;
    if (valid) {
        out->far_hz = json_number_value(far);
        out->far_is_limit = is_limit;
        out->is_coincident = json_object_size(detectors) > 1;
        out->is_early_warning = is_early;
        snprintf(out->id, sizeof out->id, "%s", id);
    }
    json_decref(line);
    return valid;
}

enum { BATCH = 2048 }; /* lines that are parsed at once */

typedef struct {
    char *text;
    size_t size;
    chirp_listed_event event;
    bool valid;
    json_error_t cause;
} pending;

/* Stops for good at the end of the file, so that no line is read in two halves. */
static size_t read_batch(FILE *file, pending *batch, off_t *offset)
{
    size_t count = 0;
    for (; count < BATCH && !feof(file); count++) {
        const ssize_t length = getline(&batch[count].text, &batch[count].size, file);
        if (length <= 0)
            break;
        batch[count].event = (chirp_listed_event){.offset = *offset};
        *offset += length;
    }
#pragma omp parallel for schedule(dynamic, 64) if (count > 256)
    for (size_t i = 0; i < count; i++)
        batch[i].valid = parse(batch[i].text, &batch[i].event, &batch[i].cause);
    return count;
}

static chirp_status read_batches(FILE *file, const char *path, pending *batch,
                                 chirp_event_list *list, chirp_error *err)
{
    off_t offset = 0;
    for (size_t done = 0, count; (count = read_batch(file, batch, &offset)) > 0; done += count) {
        CHIRP_TRY(chirp_reserve(&list->items, &list->capacity, list->count + count,
                                sizeof *list->items, err));
        for (size_t i = 0; i < count; i++) {
            const char *text = batch[i].text;
            if (batch[i].valid)
                list->items[list->count++] = batch[i].event;
            else if (strchr(text, '\n') && text[strspn(text, " \t\r\n")])
                return chirp_fail(err, CHIRP_ERR_INPUT, "%s:%zu: %s", path, done + i + 1,
                                  batch[i].cause.text);
        }
    }
    return ferror(file) ? chirp_fail(err, CHIRP_ERR_IO, "%s: %s", path, strerror(errno)) : CHIRP_OK;
}

static chirp_status read_lines(FILE *file, const char *path, chirp_event_list *list,
                               chirp_error *err)
{
    pending *batch = calloc(BATCH, sizeof *batch);
    if (!batch)
        return chirp_fail_memory(err, path);
    const chirp_status status = read_batches(file, path, batch, list, err);
    for (size_t i = 0; i < BATCH; i++)
        free(batch[i].text);
    free(batch);
    return status;
}

static int by_line(const chirp_listed_event *a, const chirp_listed_event *b)
{
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static int by_id(const void *first, const void *second)
{
    const chirp_listed_event *a = first, *b = second;
    const int order = strcmp(a->id, b->id);
    return order ? order : by_line(a, b);
}

static int by_rank(const void *first, const void *second)
{
    const chirp_listed_event *a = first, *b = second;
    return a->stat != b->stat ? (a->stat < b->stat ? 1 : -1) : by_line(a, b);
}

static void drop_replaced(chirp_event_list *list)
{
    chirp_listed_event *items = list->items;
    qsort(items, list->count, sizeof *items, by_id);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!items[i].id[0] || i + 1 == list->count || strcmp(items[i].id, items[i + 1].id) != 0)
            items[kept++] = items[i];
    list->count = kept;
}

static chirp_status choose_best(FILE *file, const char *path, const chirp_segments *injected,
                                chirp_event_list *list, chirp_error *err)
{
    drop_replaced(list);
    qsort(list->items, list->count, sizeof *list->items, by_rank);
    for (size_t i = 0, injections = 0; i < list->count; i++) {
        chirp_listed_event *event = &list->items[i];
        event->is_injected = chirp_segments_hold(injected, chirp_gps_from_seconds(event->gps_s));
        injections += event->is_injected;
        if (list->best_count == CHIRP_REPORT_ROWS ||
            (event->is_injected && injections > CHIRP_REPORT_INJECTED_ROWS))
            continue;
        json_t *line = fseeko(file, event->offset, SEEK_SET) == 0
                           ? json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)
                           : NULL;
        if (!line)
            return chirp_fail(err, CHIRP_ERR_IO, "%s changed while it was read", path);
        list->best[list->best_count++] = (chirp_shown_event){i, line};
    }
    return CHIRP_OK;
}

chirp_status chirp_event_list_read(const char *path, const chirp_segments *injected,
                                   chirp_event_list *out, chirp_error *err)
{
    *out = (chirp_event_list){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? CHIRP_OK
                               : chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", path, strerror(errno));
    chirp_status status = read_lines(file, path, out, err);
    if (status == CHIRP_OK && out->count > 0)
        status = choose_best(file, path, injected, out, err);
    fclose(file);
    return status;
}

void chirp_event_list_free(chirp_event_list *list)
{
    for (size_t i = 0; i < list->best_count; i++)
        json_decref(list->best[i].line);
    free(list->items);
    *list = (chirp_event_list){0};
}
