#include "sink/summary.h"

#include "chirp/candidate.h"
#include "sink/folder.h"
#include "sink/json.h"

#include <math.h>

static json_t *analysed_json(const chirp_ledger *ledger)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ledger->count; i++) {
        const chirp_account *entry = &ledger->entries[i];
        if (!entry->reason)
            list = chirp_json_appended(list, json_pack("[ff]", chirp_gps_seconds(entry->span.start),
                                                       chirp_gps_seconds(entry->span.end)));
    }
    return list;
}

static json_t *skipped_json(const chirp_ledger *ledger)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ledger->count; i++) {
        const chirp_account *entry = &ledger->entries[i];
        if (entry->reason)
            list = chirp_json_appended(
                list, json_pack("{sf sf ss}", "start", chirp_gps_seconds(entry->span.start), "end",
                                chirp_gps_seconds(entry->span.end), "reason", entry->reason));
    }
    return list;
}

static json_t *gates_json(const chirp_ledger *ledger)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ledger->gate_count; i++) {
        const chirp_gate *gate = &ledger->gates[i];
        list = chirp_json_appended(
            list, json_pack("{sf sf sf sf sf}", "gps", chirp_gps_seconds(gate->peak), "start",
                            chirp_gps_seconds(gate->zeroed.start), "end",
                            chirp_gps_seconds(gate->zeroed.end), "taper_s", CHIRP_TAPER_S,
                            "peak_sigma", round(fmin(gate->peak_sigma, 1e300))));
    }
    return list;
}

static json_t *by_detector(const chirp_summary *summary, json_t *(*part)(const chirp_ledger *))
{
    json_t *object = json_object();
    for (int d = 0; d < summary->detector_count; d++)
        if (json_object_set_new(object, summary->detectors[d], part(&summary->ledgers[d])) != 0) {
            json_decref(object);
            return NULL;
        }
    return object;
}

double chirp_far_level_hz(int level)
{
    return CHIRP_REPORTED_FAR_HZ * (level % 2 ? 0.3 : 1) * pow(10, -floor(level / 2.0));
}

static json_t *counts_json(const chirp_significance *s)
{
    json_t *list = json_array();
    for (int level = 0; s->observed && level < CHIRP_FAR_LEVELS; level++) {
        const double far_hz = chirp_far_level_hz(level);
        if (far_hz * s->background_s > 1)
            list = chirp_json_appended(list, json_pack("{sf sf sI}", "far_hz",
                                                       chirp_json_rounded(far_hz), "expected",
                                                       chirp_json_rounded(far_hz * s->foreground_s),
                                                       "observed", (json_int_t)s->observed[level]));
    }
    return list;
}

static double to_milliseconds(double time_s)
{
    return round(time_s * 1e3) / 1e3;
}

json_t *chirp_summary_devices(const chirp_summary *summary)
{
    json_t *devices = json_array();
    for (int i = 0; i < summary->device_count; i++)
        devices = chirp_json_appended(devices, json_string(summary->devices[i]));
    return devices;
}

static json_t *summary_json(const chirp_summary *summary)
{
    /* clang-format off */
    return json_pack("{si ss ss ss so sI sf sf sf so so so so so*}",
        "format_version", CHIRP_OUTPUT_FORMAT,
        "version", CHIRP_VERSION,
        "state", summary->state,
        "engine", summary->engine,
        "devices", chirp_summary_devices(summary),
        "templates", (json_int_t)summary->templates,
        "wall_s", to_milliseconds(summary->wall_s),
        "foreground_s", to_milliseconds(summary->significance.foreground_s),
        "background_s", to_milliseconds(summary->significance.background_s),
        "far_counts", counts_json(&summary->significance),
        "analysed", by_detector(summary, analysed_json),
        "skipped", by_detector(summary, skipped_json),
        "gates", by_detector(summary, gates_json),
        "history", summary->history_count > 0 ? json_integer(summary->history_count) : NULL);
    /* clang-format on */
}

chirp_status chirp_summary_write(const chirp_summary *summary, const char *path, chirp_error *err)
{
    return chirp_json_write(summary_json(summary), JSON_INDENT(2), path, err);
}
