/* What the sections of the page share. */
#ifndef CHIRP_REPORT_PAGE_H
#define CHIRP_REPORT_PAGE_H

#include "chirp/segments.h"
#include "chirp/source.h"
#include "report/events.h"
#include "report/html.h"
#include "report/plot.h"
#include "report/report.h"
#include "sink/folder.h"

typedef struct {
    FILE *to;
    const chirp_report_options *options;
    chirp_path paths[CHIRP_OUTPUTS];
    json_t *summary;
    chirp_event_list events;
    chirp_segments injected; /* the times near injections */
    int detector_count;
    const char *detectors[CHIRP_MAX_DETECTORS];
    double start_s, end_s; /* of all that was analysed or skipped; equal if nothing was */
} chirp_page;

/* Reads the folder. The caller frees the page, even on failure. */
chirp_status chirp_page_load(const chirp_report_options *options, chirp_page *page,
                             chirp_error *err);
void chirp_page_free(chirp_page *page);

/* A member of an object: 0, or "", if it has none. */
double chirp_page_number(const json_t *object, const char *key);
const char *chirp_page_string(const json_t *object, const char *key);

/* A detector's list in the summary: "analysed", "skipped" or "gates". May be NULL. */
const json_t *chirp_page_list(const chirp_page *page, const char *kind, int detector);
/* The time of an entry in any of them. */
chirp_segment chirp_page_span(const json_t *entry);

/* The colour that the field uses for a detector. */
const char *chirp_page_colour(const char *detector);
void chirp_page_detector_keys(const chirp_page *page);

/* The run's time, in a unit that suits it. The axis points into this: do not copy it. */
typedef struct {
    chirp_axis axis;
    double start_s, unit_s;
    char label[80];
} chirp_run_clock;

void chirp_page_clock(const chirp_page *page, chirp_run_clock *out);
double chirp_run_clock_at(const chirp_run_clock *clock, double gps_s);

/* The parts of the page, in order. */
void chirp_section_head(const chirp_page *page);
void chirp_section_candidates(const chirp_page *page);
chirp_status chirp_section_significance(const chirp_page *page, chirp_error *err);
void chirp_section_injections(const chirp_page *page);
chirp_status chirp_section_noise(const chirp_page *page, chirp_error *err);
void chirp_section_coverage(const chirp_page *page);

/* The pictures and SNR series of one candidate's line, within the section of candidates. */
void chirp_section_closeup(const chirp_page *page, const json_t *candidate);

#endif
