/* Segment, veto and gate lists from text tables. */
#include "chirp/quality.h"

#include "chirp/log.h"
#include "core/array.h"
#include "core/table.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 1 << 24 };

/* Columns; -1 for one that is absent. */
typedef struct {
    int detector;
    int start, end, duration;
    int centre, half_width, taper;
} layout;

static chirp_status find_segment_columns(const chirp_table *table, const char *path, layout *at,
                                         chirp_error *err)
{
    const int columns = chirp_table_columns(table);
    at->start = chirp_table_find(table, "start|gpsstart|starttime|startgps|begin|from");
    at->end = chirp_table_find(table, "end|stop|gpsend|gpsstop|endtime|stoptime|endgps|to");
    at->duration = chirp_table_find(table, "duration|dur|length");
    if (at->start >= 0 && (at->end >= 0 || at->duration >= 0))
        return CHIRP_OK;
    if (columns < 2 || columns > 4)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: has %d columns; it needs GPS start and end, or a header that names "
                          "them",
                          path, columns);
    at->start = columns == 4;
    at->end = at->start + 1;
    at->duration = columns > 2 ? columns - 1 : -1;
    return CHIRP_OK;
}

static chirp_status find_gate_columns(const chirp_table *table, const char *path, layout *at,
                                      chirp_error *err)
{
    const int columns = chirp_table_columns(table);
    at->centre = chirp_table_find(table, "time|gps|centre|center|gpstime|gpscentre|gpscenter");
    at->half_width = chirp_table_find(table, "halfwidth|width|window");
    at->taper = chirp_table_find(table, "taper|pad|taperwidth");
    if (at->centre >= 0 && at->half_width >= 0)
        return CHIRP_OK;
    if (columns < 2 || columns > 3)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: has %d columns; it needs GPS time and half-width, or a header that "
                          "names them",
                          path, columns);
    at->centre = 0;
    at->half_width = 1;
    at->taper = columns == 3 ? 2 : -1;
    return CHIRP_OK;
}

/* Leaves *out as it is if the column is absent. */
static chirp_status read_seconds(const chirp_table *table, int column, const char *name, double max,
                                 double *out, chirp_error *err)
{
    if (column < 0)
        return CHIRP_OK;
    CHIRP_TRY(chirp_table_number(table, column, out, err));
    if (!(*out >= 0 && *out <= max))
        return chirp_table_fail(table, err, "the %s is %.15g, but must be from 0 to %g s", name,
                                *out, max);
    return CHIRP_OK;
}

static chirp_status read_segment(const chirp_table *table, const layout *at, chirp_segment *out,
                                 chirp_error *err)
{
    double start = 0, duration = 0;
    CHIRP_TRY(read_seconds(table, at->start, "start", CHIRP_GPS_MAX_S, &start, err));
    CHIRP_TRY(read_seconds(table, at->duration, "duration", CHIRP_GPS_MAX_S, &duration, err));
    double end = fmin(start + duration, CHIRP_GPS_MAX_S);
    CHIRP_TRY(read_seconds(table, at->end, "end", CHIRP_GPS_MAX_S, &end, err));
    if (end < start)
        return chirp_table_fail(table, err, "the end (%.15g) is before the start (%.15g)", end,
                                start);
    if (at->duration >= 0 && fabs(end - start - duration) > 1)
        return chirp_table_fail(table, err, "the duration (%.15g) is not the end less the start",
                                duration);
    *out = (chirp_segment){chirp_gps_from_seconds(start), chirp_gps_from_seconds(end)};
    return CHIRP_OK;
}

/* Gates get the conditioner's own taper. A listed one that is nearly all taper keeps its width. */
static chirp_status read_gate(const chirp_table *table, const layout *at, chirp_segment *out,
                              chirp_error *err)
{
    const double longest_s = 1e5;
    double centre = 0, half_width = 0, taper = 0;
    CHIRP_TRY(read_seconds(table, at->centre, "time", CHIRP_GPS_MAX_S, &centre, err));
    CHIRP_TRY(read_seconds(table, at->half_width, "half-width", longest_s, &half_width, err));
    CHIRP_TRY(read_seconds(table, at->taper, "taper", longest_s, &taper, err));
    const chirp_gps reach = chirp_gps_from_seconds(fmax(half_width, taper / 2));
    *out = (chirp_segment){chirp_gps_from_seconds(centre) - reach,
                           chirp_gps_from_seconds(centre) + reach};
    return CHIRP_OK;
}

/* A field that names no detector would lose its row for all of them. */
static chirp_status check_detector(const chirp_table *table, int column, chirp_error *err)
{
    const char *names = chirp_table_text(table, column);
    for (const char *c = names; *c; c++)
        if (isalpha((unsigned char)c[0]) && isdigit((unsigned char)c[1]))
            return CHIRP_OK;
    return chirp_table_fail(table, err, "the detector is \"%.40s\", not a name such as H1", names);
}

/* `rows` is in the file's order, and may overlap. */
static chirp_status read_rows(chirp_table *table, const char *path, bool gates,
                              const char *detector, chirp_segments *rows, chirp_error *err)
{
    if (chirp_table_columns(table) == 0) {
        chirp_log_warn("%s: the list for %s is empty", path, detector);
        return CHIRP_OK;
    }
    layout at = {.detector = chirp_table_find(table, "ifo|detector|instrument")};
    CHIRP_TRY((gates ? find_gate_columns : find_segment_columns)(table, path, &at, err));
    for (;;) {
        bool found;
        chirp_segment row;
        CHIRP_TRY(chirp_table_next(table, &found, err));
        if (!found)
            return CHIRP_OK;
        CHIRP_TRY((gates ? read_gate : read_segment)(table, &at, &row, err));
        if (at.detector >= 0)
            CHIRP_TRY(check_detector(table, at.detector, err));
        if (at.detector >= 0 && !strcasestr(chirp_table_text(table, at.detector), detector))
            continue;
        if (rows->count == MAX_ROWS)
            return chirp_table_fail(table, err, "more than the limit of %d rows", MAX_ROWS);
        CHIRP_TRY(chirp_reserve(&rows->items, &rows->capacity, rows->count + 1, sizeof row, err));
        rows->items[rows->count++] = row;
    }
}

static chirp_status list_only(const chirp_segments *rows, chirp_segments *unlisted,
                              chirp_error *err)
{
    chirp_segments listed = {0};
    CHIRP_TRY(chirp_segments_add(unlisted, (chirp_segment){INT64_MIN, INT64_MAX}, err));
    chirp_status status = chirp_segments_add_all(&listed, rows->items, rows->count, err);
    for (size_t i = 0; i < listed.count && status == CHIRP_OK; i++)
        status = chirp_segments_remove(unlisted, listed.items[i], err);
    chirp_segments_free(&listed);
    return status;
}

static chirp_status add_rows(chirp_segments *rows, chirp_list_kind kind, chirp_quality *quality,
                             chirp_error *err)
{
    if (kind == CHIRP_LIST_SEGMENTS)
        return list_only(rows, &quality->unlisted, err);
    size_t vetoes = kind == CHIRP_LIST_VETOES ? rows->count : 0; /* they are moved to the front */
    for (size_t i = vetoes; i < rows->count; i++) {
        const chirp_segment row = rows->items[i];
        if (row.end - row.start >= CHIRP_LONG_GATE_S * CHIRP_SECOND) {
            rows->items[i] = rows->items[vetoes];
            rows->items[vetoes++] = row;
        }
    }
    if (vetoes < rows->count)
        CHIRP_TRY(chirp_segments_add_all(&quality->gated, rows->items + vetoes,
                                         rows->count - vetoes, err));
    return chirp_segments_add_all(&quality->vetoed, rows->items, vetoes, err);
}

chirp_status chirp_quality_read(const char *path, chirp_list_kind kind, const char *detector,
                                chirp_quality *quality, chirp_error *err)
{
    chirp_table *table;
    chirp_segments rows = {0};
    CHIRP_TRY(chirp_table_open(path, &table, err));
    chirp_status status = read_rows(table, path, kind == CHIRP_LIST_GATES, detector, &rows, err);
    chirp_table_close(table);
    if (status == CHIRP_OK)
        status = add_rows(&rows, kind, quality, err);
    chirp_segments_free(&rows);
    return status;
}

void chirp_quality_free(chirp_quality *quality)
{
    chirp_segments_free(&quality->vetoed);
    chirp_segments_free(&quality->unlisted);
    chirp_segments_free(&quality->gated);
}
