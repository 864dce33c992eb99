#include "service/recent.h"

#include "core/hd.h"
#include "core/utc.h"

enum { KEPT = 40, KEPT_ALERTS = 20, FIRST_BYTES = 1 << 20 };

/* Noise gives a candidate every few minutes, which must not push out those of alert level. */
static void drop_one(json_t *lines)
{
    size_t dropped = 0, alerts = 0;
    for (size_t i = 0; i < json_array_size(lines); i++)
        if (!json_is_true(json_object_get(json_array_get(lines, i), "alert_level")) ||
            ++alerts > KEPT_ALERTS)
            dropped = i;
    json_array_remove(lines, dropped);
}

static bool agree(const json_t *a, const json_t *b, const char *member)
{
    return json_equal(json_object_get(a, member), json_object_get(b, member));
}

/* A candidate is written again once it has been followed up, which is no news. */
static bool absorb_repeat(json_t *lines, json_t *line)
{
    for (size_t i = 0; i < json_array_size(lines); i++) {
        json_t *old = json_array_get(lines, i);
        if (agree(old, line, "event_id") && agree(old, line, "gps") && agree(old, line, "stat"))
            return json_object_update(old, line) == 0;
    }
    return false;
}

static void add(chirp_recent *recent, json_t *line, const chirp_alert_policy *policy)
{
    json_object_set_new(line, "alert_level", json_boolean(chirp_policy_selects(policy, line)));
    if (absorb_repeat(recent->lines, line))
        return;
    bool is_update = false;
    for (size_t i = 0; i < json_array_size(recent->lines); i++)
        is_update |= agree(json_array_get(recent->lines, i), line, "event_id");
    if (recent->offset > recent->first_new) {
        recent->events += !is_update;
        recent->updates += is_update;
        recent->early_warnings += chirp_line_is_early_warning(line);
    }
    const chirp_gps time = chirp_gps_from_seconds(json_number_value(json_object_get(line, "gps")));
    json_object_set_new(line, "utc", json_string(chirp_utc_text(time).text));
    json_object_set_new(line, "update", json_boolean(is_update));
    json_array_insert(recent->lines, 0, line);
    if (json_array_size(recent->lines) > KEPT)
        drop_one(recent->lines);
}

bool chirp_recent_read(chirp_recent *recent, const char *folder, const chirp_alert_policy *policy)
{
    chirp_error err; /* the alerts read the same file, and report its troubles */
    if (chirp_line_file_refresh(&recent->file, folder, &err) != CHIRP_OK)
        return false;
    if (!recent->lines) {
        recent->lines = json_array();
        recent->first_new = recent->file.size;
        recent->offset = CHIRP_MAX(recent->file.size - FIRST_BYTES, 0);
    }
    const int64_t start = recent->offset;
    for (int64_t before = -1; before != recent->offset;) {
        json_t *line;
        before = recent->offset;
        if (chirp_line_file_read(&recent->file, &recent->offset, &line, &err) == CHIRP_OK && line)
            add(recent, line, policy);
        json_decref(line);
    }
    return recent->offset != start;
}

void chirp_recent_free(chirp_recent *recent)
{
    chirp_line_file_close(&recent->file);
    json_decref(recent->lines);
}

json_t *chirp_recent_status(const chirp_recent *recent)
{
    return json_pack("{sI sI sI so}", "events", (json_int_t)recent->events, "updates",
                     (json_int_t)recent->updates, "early_warnings",
                     (json_int_t)recent->early_warnings, "latest",
                     recent->lines ? json_deep_copy(recent->lines) : json_array());
}
