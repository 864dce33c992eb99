#include "report/page.h"

#include "coinc/injected.h"
#include "core/hd.h"
#include "sink/summary.h"
#include "sink/summary_read.h"

#include <math.h>
#include <string.h>

double chirp_page_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

const char *chirp_page_string(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const json_t *chirp_page_list(const chirp_page *page, const char *kind, int detector)
{
    return json_object_get(json_object_get(page->summary, kind), page->detectors[detector]);
}

static chirp_gps edge_of(const json_t *entry, size_t index, const char *key)
{
    return chirp_gps_from_seconds(json_is_array(entry)
                                      ? json_number_value(json_array_get(entry, index))
                                      : chirp_page_number(entry, key));
}

chirp_segment chirp_page_span(const json_t *entry)
{
    return (chirp_segment){edge_of(entry, 0, "start"), edge_of(entry, 1, "end")};
}

const char *chirp_page_colour(const char *detector)
{
    static const char sites[] = "HLVKIG";
    static const char *const colours[] = {"#e02424", "#2f8be6", "#9b59b6", "#e69500",
                                          "#5a9e2f", "#555555", "#0f9d8f", "#a0622d"};
    const char *site = detector[0] ? strchr(sites, detector[0]) : NULL;
    if (site && detector[1] == '1')
        return colours[site - sites];
    return colours[CHIRP_COUNT(colours) - 1 - (detector[0] ? detector[1] & 3 : 0)];
}

void chirp_page_detector_keys(const chirp_page *page)
{
    for (int d = 0; d < page->detector_count; d++)
        chirp_figure_key(page->to, CHIRP_PLOT_LINE, chirp_page_colour(page->detectors[d]),
                         page->detectors[d]);
}

void chirp_page_clock(const chirp_page *page, chirp_run_clock *out)
{
    const double start_s = floor(page->start_s), span_s = fmax(page->end_s - start_s, 1);
    const chirp_time_unit unit = chirp_time_unit_for(span_s);
    *out = (chirp_run_clock){.axis = {.label = out->label, .max = span_s / unit.seconds},
                             .start_s = start_s,
                             .unit_s = unit.seconds};
    snprintf(out->label, sizeof out->label, "Time from %s UTC (%s)", chirp_words_utc(start_s).text,
             unit.name);
}

double chirp_run_clock_at(const chirp_run_clock *clock, double gps_s)
{
    return (gps_s - clock->start_s) / clock->unit_s;
}

/* The page is about the run's own time, which may be an hour of a year's input. */
static void drop_others_time(json_t *skipped)
{
    for (size_t i = json_array_size(skipped); i-- > 0;) {
        const char *reason = chirp_page_string(json_array_get(skipped, i), "reason");
        if (strcmp(reason, CHIRP_OUT_OF_RANGE) == 0 || strcmp(reason, CHIRP_OTHER_SHARD) == 0)
            json_array_remove(skipped, i);
    }
}

static chirp_status read_summary(chirp_page *page, chirp_error *err)
{
    CHIRP_TRY(chirp_summary_read(page->options->folder, &page->summary, err));
    json_t *analysed = json_object_get(page->summary, "analysed"), *spans;
    const char *name;
    json_object_foreach(analysed, name, spans)
    {
        drop_others_time(json_object_get(json_object_get(page->summary, "skipped"), name));
        if (page->detector_count < CHIRP_MAX_DETECTORS)
            page->detectors[page->detector_count++] = name;
    }
    return CHIRP_OK;
}

static void include_spans(const json_t *list, chirp_segment *extent)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const chirp_segment span = chirp_page_span(json_array_get(list, i));
        extent->start = CHIRP_MIN(extent->start, span.start);
        extent->end = CHIRP_MAX(extent->end, span.end);
    }
}

static void find_extent(chirp_page *page)
{
    chirp_segment extent = {INT64_MAX, 0};
    for (int d = 0; d < page->detector_count; d++) {
        include_spans(chirp_page_list(page, "analysed", d), &extent);
        include_spans(chirp_page_list(page, "skipped", d), &extent);
    }
    page->start_s = chirp_gps_seconds(CHIRP_MIN(extent.start, extent.end));
    page->end_s = chirp_gps_seconds(extent.end);
}

chirp_status chirp_page_load(const chirp_report_options *options, chirp_page *page,
                             chirp_error *err)
{
    *page = (chirp_page){.options = options};
    for (int i = 0; i < CHIRP_OUTPUTS; i++)
        CHIRP_TRY(chirp_output_path(options->folder, i, &page->paths[i], err));
    CHIRP_TRY(read_summary(page, err));
    find_extent(page);
    CHIRP_TRY(chirp_injected_time(options->injections, &page->injected, err));
    return chirp_event_list_read(page->paths[CHIRP_OUTPUT_CANDIDATES].text, &page->injected,
                                 &page->events, err);
}

void chirp_page_free(chirp_page *page)
{
    json_decref(page->summary);
    chirp_event_list_free(&page->events);
    chirp_segments_free(&page->injected);
}
