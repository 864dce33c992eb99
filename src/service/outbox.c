#include "service/outbox.h"

#include "core/file.h"
#include "sink/json.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char FILE_NAME[] = "alerts.json";
enum { FORMAT = 1 };

static void copy_id(char *to, const char *id)
{
    snprintf(to, CHIRP_EVENT_ID_SIZE, "%s", id ? id : "");
}

static bool unpack_alert(json_t *stored, chirp_alert *alert)
{
    json_int_t offset;
    const char *id;
    int is_update;
    if (json_unpack(stored, "{sI ss sb}", "offset", &offset, "event_id", &id, "update", &is_update))
        return false;
    *alert = (chirp_alert){.offset = offset, .is_update = is_update};
    copy_id(alert->event_id, id);
    return offset >= 0;
}

static bool unpack(json_t *stored, chirp_outbox *out)
{
    int format;
    json_int_t cursor;
    json_t *pending, *events;
    if (json_unpack(stored, "{si sI so so}", "format_version", &format, "cursor", &cursor,
                    "pending", &pending, "events", &events) ||
        format != FORMAT || cursor < 0 || json_array_size(pending) > CHIRP_OUTBOX_SIZE)
        return false;
    out->cursor = cursor;
    for (size_t i = 0; i < CHIRP_OUTBOX_EVENTS; i++)
        copy_id(out->events[i], json_string_value(json_array_get(events, i)));
    for (; out->count < json_array_size(pending); out->count++)
        if (!unpack_alert(json_array_get(pending, out->count), &out->pending[out->count]))
            return false;
    return true;
}

chirp_status chirp_outbox_load(const char *folder, chirp_outbox *out, chirp_error *err)
{
    memset(out, 0, sizeof *out);
    chirp_path path;
    CHIRP_TRY(chirp_path_join(folder, FILE_NAME, &path, err));
    if (access(path.text, F_OK) != 0 && errno == ENOENT)
        return CHIRP_OK;
    json_t *stored = json_load_file(path.text, 0, NULL);
    const bool understood = unpack(stored, out);
    json_decref(stored);
    if (understood)
        return CHIRP_OK;
    memset(out, 0, sizeof *out);
    return chirp_fail(err, CHIRP_ERR_INPUT,
                      "%s is unreadable, damaged or from a later version; deleting it sends every "
                      "alert again",
                      path.text);
}

static json_t *pack(const chirp_outbox *outbox)
{
    json_t *pending = json_array(), *events = json_array();
    for (const chirp_alert *a = outbox->pending; a < outbox->pending + outbox->count; a++)
        pending = chirp_json_appended(pending,
                                      json_pack("{sI ss sb}", "offset", (json_int_t)a->offset,
                                                "event_id", a->event_id, "update", a->is_update));
    for (size_t i = 0; i < CHIRP_OUTBOX_EVENTS && outbox->events[i][0]; i++)
        events = chirp_json_appended(events, json_string(outbox->events[i]));
    return json_pack("{si sI so so}", "format_version", FORMAT, "cursor",
                     (json_int_t)outbox->cursor, "pending", pending, "events", events);
}

chirp_status chirp_outbox_save(chirp_outbox *outbox, const char *folder, chirp_error *err)
{
    chirp_path path;
    CHIRP_TRY(chirp_path_join(folder, FILE_NAME, &path, err));
    const chirp_status status = chirp_json_write(pack(outbox), 0, path.text, err);
    outbox->changed = status != CHIRP_OK;
    return status;
}

void chirp_outbox_add(chirp_outbox *outbox, int64_t offset, const char *event_id)
{
    chirp_alert *alert = &outbox->pending[outbox->count++];
    *alert = (chirp_alert){.offset = offset};
    copy_id(alert->event_id, event_id);
    for (size_t i = 0; i < CHIRP_OUTBOX_EVENTS; i++)
        alert->is_update |= strcmp(outbox->events[i], alert->event_id) == 0;
    if (!alert->is_update) {
        memmove(outbox->events + 1, outbox->events, sizeof outbox->events - CHIRP_EVENT_ID_SIZE);
        copy_id(outbox->events[0], event_id);
    }
    outbox->changed = true;
}

void chirp_outbox_remove(chirp_outbox *outbox, const chirp_alert *alert)
{
    const size_t i = (size_t)(alert - outbox->pending);
    memmove(&outbox->pending[i], alert + 1, (--outbox->count - i) * sizeof *alert);
    outbox->changed = true;
}
