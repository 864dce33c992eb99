/* Reads a search's output folder, and matches its candidates to the injections. */
#include "chirp/campaign.h"
#include "chirp/segments.h"
#include "sink/folder.h"
#include "sink/summary_read.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static chirp_status take_spans(json_t *spans, const char *path, const char *name,
                               chirp_segments *out, chirp_error *err)
{
    for (size_t i = 0; i < json_array_size(spans); i++) {
        double start_s, end_s;
        json_error_t cause;
        if (json_unpack_ex(json_array_get(spans, i), &cause, 0, "[FF]", &start_s, &end_s) != 0)
            return chirp_fail(err, CHIRP_ERR_INPUT, "%s: analysed.%s: %s", path, name, cause.text);
        CHIRP_TRY(chirp_segments_add(
            out, (chirp_segment){chirp_gps_from_seconds(start_s), chirp_gps_from_seconds(end_s)},
            err));
    }
    return CHIRP_OK;
}

static chirp_status take_summary(json_t *summary, const char *path, chirp_segments *analysed,
                                 chirp_campaign *out, chirp_error *err)
{
    json_t *detectors, *spans;
    const char *name;
    json_error_t cause;
    if (json_unpack_ex(summary, &cause, 0, "{sF so}", "background_s", &out->background_s,
                       "analysed", &detectors) != 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", path, cause.text);
    json_object_foreach(detectors, name, spans)
    {
        chirp_segments own = {0};
        chirp_status status = take_spans(spans, path, name, &own, err);
        if (status == CHIRP_OK)
            status = chirp_segments_add_all(analysed, own.items, own.count, err);
        chirp_segments_free(&own);
        CHIRP_TRY(status);
    }
    const char *state = json_string_value(json_object_get(summary, "state"));
    if (state && strcmp(state, "running") == 0)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: the search has not ended", path);
    out->analysed_s =
        chirp_gps_seconds(chirp_segments_length(analysed, (chirp_segment){0, INT64_MAX}));
    return CHIRP_OK;
}

static chirp_status read_summary(const char *folder, chirp_segments *analysed, chirp_campaign *out,
                                 chirp_error *err)
{
    json_t *summary;
    chirp_status status = chirp_summary_read(folder, &summary, err);
    if (status == CHIRP_OK)
        status = take_summary(summary, folder, analysed, out, err);
    json_decref(summary);
    return status;
}

static int by_time(const void *first, const void *second)
{
    const chirp_outcome *a = first, *b = second;
    if (a->injection.gps_s != b->injection.gps_s)
        return a->injection.gps_s < b->injection.gps_s ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static chirp_status list_outcomes(const chirp_injections *injections,
                                  const chirp_segments *analysed, chirp_campaign *out,
                                  chirp_error *err)
{
    out->outcomes = calloc(injections->count + 1, sizeof *out->outcomes);
    if (!out->outcomes)
        return chirp_fail_memory(err, "the injections");
    for (size_t row = 0; row < injections->count; row++) {
        const chirp_gps time = chirp_gps_from_seconds(injections->items[row].gps_s);
        if (chirp_segments_hold(analysed, time))
            out->outcomes[out->count++] =
                (chirp_outcome){injections->items[row], row, INFINITY, NAN, NAN};
    }
    qsort(out->outcomes, out->count, sizeof *out->outcomes, by_time);
    return CHIRP_OK;
}

/* The injection nearest to a time. There is at least one. */
static chirp_outcome *nearest(const chirp_campaign *campaign, double gps_s)
{
    chirp_outcome *low = campaign->outcomes, *high = low + campaign->count - 1;
    while (high - low > 1) {
        chirp_outcome *middle = low + (high - low) / 2;
        *(middle->injection.gps_s < gps_s ? &low : &high) = middle;
    }
    return gps_s - low->injection.gps_s < high->injection.gps_s - gps_s ? low : high;
}

static bool take_candidate(const char *text, double window_s, chirp_campaign *campaign,
                           json_error_t *cause)
{
    double gps_s, stat, snr;
    json_t *far, *line = json_loads(text, 0, cause);
    const bool valid =
        line && json_unpack_ex(line, cause, 0, "{sF sF sF so}", "gps", &gps_s, "stat", &stat,
                               "network_snr", &snr, "far_hz", &far) == 0;
    /* An early warning is of another search, with a background of its own. */
    if (valid && json_is_number(far) && !json_is_true(json_object_get(line, "early_warning"))) {
        chirp_outcome *outcome = nearest(campaign, gps_s);
        if (fabs(outcome->injection.gps_s - gps_s) <= window_s &&
            json_number_value(far) < outcome->far_hz) {
            outcome->far_hz = json_number_value(far);
            outcome->stat = stat;
            outcome->network_snr = snr;
        }
    }
    json_decref(line);
    return valid;
}

static chirp_status read_candidates(const char *folder, double window_s, chirp_campaign *campaign,
                                    chirp_error *err)
{
    chirp_path path;
    CHIRP_TRY(chirp_output_path(folder, CHIRP_OUTPUT_CANDIDATES, &path, err));
    FILE *file = fopen(path.text, "re");
    if (!file)
        return chirp_fail(err, CHIRP_ERR_INPUT, "%s: %s", path.text, strerror(errno));
    char *text = NULL;
    chirp_status status = CHIRP_OK;
    for (size_t size = 0, line = 1; status == CHIRP_OK && getline(&text, &size, file) > 0; line++) {
        json_error_t cause;
        if (text[strspn(text, " \t\r\n")] && !take_candidate(text, window_s, campaign, &cause))
            status = chirp_fail(err, CHIRP_ERR_INPUT, "%s:%zu: %s", path.text, line, cause.text);
    }
    if (status == CHIRP_OK && ferror(file))
        status = chirp_fail(err, CHIRP_ERR_IO, "%s: %s", path.text, strerror(errno));
    free(text);
    fclose(file);
    return status;
}

chirp_status chirp_campaign_load(const char *folder, const chirp_injections *injections,
                                 double window_s, chirp_campaign *out, chirp_error *err)
{
    *out = (chirp_campaign){0};
    chirp_segments analysed = {0};
    chirp_status status = read_summary(folder, &analysed, out, err);
    if (status == CHIRP_OK)
        status = list_outcomes(injections, &analysed, out, err);
    chirp_segments_free(&analysed);
    CHIRP_TRY(status);
    if (out->count == 0)
        return chirp_fail(err, CHIRP_ERR_INPUT,
                          "%s: none of the %zu injections merges in the time that was searched",
                          folder, injections->count);
    return read_candidates(folder, window_s, out, err);
}

void chirp_campaign_free(chirp_campaign *campaign)
{
    free(campaign->outcomes);
    *campaign = (chirp_campaign){0};
}
