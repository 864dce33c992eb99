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

static chirp_status take_line(const char *text, off_t offset, chirp_event_list *list,
                              chirp_error *err)
{
    if (!text[strspn(text, " \t\r\n")])
        return CHIRP_OK;
    json_error_t cause;
    chirp_listed_event event = {.offset = offset};
    if (!parse(text, &event, &cause))
        return strchr(text, '\n') ? chirp_fail(err, CHIRP_ERR_INPUT, "%s", cause.text) : CHIRP_OK;
    CHIRP_TRY(chirp_reserve(&list->items, &list->capacity, list->count + 1, sizeof event, err));
    list->items[list->count++] = event;
    return CHIRP_OK;
}

static chirp_status read_lines(FILE *file, const char *path, chirp_event_list *list,
                               chirp_error *err)
{
    char *text = NULL;
    size_t size = 0;
    off_t offset = 0;
    ssize_t length;
    chirp_status status = CHIRP_OK;
    for (size_t line = 1;
         status == CHIRP_OK && !feof(file) && (length = getline(&text, &size, file)) > 0; line++) {
        status = take_line(text, offset, list, err);
        if (status != CHIRP_OK)
            chirp_error_set(err, "%s:%zu: %s", path, line, err->message);
        offset += length;
    }
    free(text);
    return ferror(file) ? chirp_fail(err, CHIRP_ERR_IO, "%s: %s", path, strerror(errno)) : status;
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

static chirp_status choose_best(FILE *file, const char *path, chirp_event_list *list,
                                chirp_error *err)
{
    drop_replaced(list);
    qsort(list->items, list->count, sizeof *list->items, by_rank);
    for (size_t i = 0; i < list->count && i < CHIRP_REPORT_ROWS; i++) {
        if (fseeko(file, list->items[i].offset, SEEK_SET) != 0 ||
            !(list->best[i] = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)))
            return chirp_fail(err, CHIRP_ERR_IO, "%s changed while it was read", path);
        list->best_count++;
    }
    return CHIRP_OK;
}

chirp_status chirp_event_list_read(const char *path, chirp_event_list *out, chirp_error *err)
{
    *out = (chirp_event_list){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? CHIRP_OK
                               : chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", path, strerror(errno));
    chirp_status status = read_lines(file, path, out, err);
    if (status == CHIRP_OK && out->count > 0)
        status = choose_best(file, path, out, err);
    fclose(file);
    return status;
}

void chirp_event_list_free(chirp_event_list *list)
{
    for (size_t i = 0; i < list->best_count; i++)
        json_decref(list->best[i]);
    free(list->items);
    *list = (chirp_event_list){0};
}
