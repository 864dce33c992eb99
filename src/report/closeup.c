/* One candidate's time-frequency pictures and SNR series. */
#include "report/page.h"
#include "report/picture.h"
#include "sink/series.h"
#include "waveform/wave.h"

#include <stdlib.h>

static const double SHORTEST_S = 0.5, LONGEST_S = 16;
static const double SNR_REACH_MS = 100;

typedef struct {
    const chirp_page *page;
    double gps_s;
    const json_t *exact; /* the follow-up's values for each detector */
    chirp_template tmpl;
    chirp_series series;
    int count;

    chirp_scan_view view;            /* times are from gps_s */
    double track_s[CHIRP_SCAN_ROWS]; /* when the template passes each row; NaN after its end */
} closeup;

static double exact_value(const closeup *c, int index, const char *key)
{
    return chirp_page_number(json_object_get(c->exact, c->series.detectors[index].name), key);
}

/* How long after the candidate's time the signal reaches a detector. */
static double delay_s(const closeup *c, int index)
{
    return exact_value(c, index, "gps") - c->gps_s;
}

/* Long enough for the chirp from where detectors hear well, if there is strain for it. */
static void choose_view(closeup *c)
{
    double held_s = 0, rate_hz = 0;
    for (int i = 0; i < c->count; i++) {
        const chirp_curve *strain = &c->series.detectors[i].whitened;
        if (strain->count == 0)
            continue;
        held_s = fmax(held_s, c->gps_s - strain->start);
        rate_hz = 1 / strain->step;
    }
    const double chirp_s = chirp_template_duration_s(&c->tmpl, 35);
    double span_s = SHORTEST_S;
    while (span_s < LONGEST_S && span_s < 1.3 * chirp_s && 1.5 * span_s < held_s)
        span_s *= 2;
    c->view = (chirp_scan_view){.start_s = fmax(0.125, span_s / 16) - span_s,
                                .span_s = span_s,
                                .f_min_hz = fmin(20, chirp_template_f_end_hz(&c->tmpl) / 8),
                                .f_max_hz = fmin(512, rate_hz / 2),
                                .chirp_mass = chirp_template_chirp_mass(&c->tmpl)};
}

/* The track ends where the template does, or where it turns back in time at the ringdown. */
static void follow_track(closeup *c)
{
    chirp_wave wave;
    chirp_wave_init(&c->tmpl, &wave);
    double last_s = -INFINITY;
    for (int row = 0; row < CHIRP_SCAN_ROWS; row++) {
        const double f_hz = chirp_scan_row_hz(&c->view, row);
        const double time_s = -chirp_wave_delay_s(&wave, f_hz);
        last_s = c->track_s[row] = f_hz < wave.f_end_hz && time_s > last_s ? time_s : NAN;
    }
}

static double brightest_on_track(const closeup *c, int index, const chirp_scan *scan)
{
    double most = 0;
    for (int row = 0; row < CHIRP_SCAN_ROWS; row++) {
        const double share =
            (c->track_s[row] + delay_s(c, index) - c->view.start_s) / c->view.span_s;
        if (share >= 0 && share < 1)
            most = fmax(most, scan->energy[row][(int)(share * CHIRP_SCAN_COLUMNS)]);
    }
    return most;
}

/* A line on the track would hide a faint chirp, so one runs on either side of it. */
static void draw_track(const closeup *c, int index, chirp_plot *plot)
{
    const double aside_s = 0.02 * c->view.span_s, aside = 1.1;
    for (int side = -1; side <= 1; side += 2) {
        chirp_plot_path(plot, CHIRP_PLOT_DASHES, "#ffffffb0");
        for (int row = 0; row < CHIRP_SCAN_ROWS; row += 3)
            chirp_plot_point(plot, c->track_s[row] + delay_s(c, index) - side * aside_s,
                             chirp_scan_row_hz(&c->view, row) * pow(aside, side));
        chirp_plot_path_end(plot);
    }
}

static chirp_status draw_picture(const closeup *c, int index, const chirp_scan *scan,
                                 double brightest, chirp_error *err)
{
    const chirp_scan_view *view = &c->view;
    char title[64], label[64];
    snprintf(title, sizeof title, "%s: SNR %.1f", c->series.detectors[index].name,
             exact_value(c, index, "snr"));
    snprintf(label, sizeof label, "Time from GPS %.3f (s)", c->gps_s);
    chirp_plot plot = {
        c->page->to,
        {.label = label, .min = view->start_s, .max = view->start_s + view->span_s},
        {.label = "Frequency (Hz)", .min = view->f_min_hz, .max = view->f_max_hz, .log = true},
        .height_px = 240};
    chirp_figure_begin(plot.to, title);
    chirp_picture_key(plot.to, brightest);
    chirp_plot_begin(&plot);
    const chirp_status status = chirp_picture_draw(&plot, scan, brightest, err);
    draw_track(c, index, &plot);
    chirp_plot_end(&plot);
    chirp_figure_end(plot.to);
    return status;
}

static chirp_status compute_scan(const closeup *c, int index, chirp_scan *out, chirp_error *err)
{
    const chirp_curve *strain = &c->series.detectors[index].whitened;
    return chirp_scan_compute(&c->view, strain->values, strain->count, strain->start - c->gps_s,
                              1 / strain->step, out, err);
}

static bool has_strain(const closeup *c, int index)
{
    return c->series.detectors[index].whitened.count > 0;
}

/* All share one scale of colour, which a glitch away from the track does not set. */
static chirp_status draw_pictures(closeup *c, chirp_error *err)
{
    chirp_scan *scans = calloc((size_t)c->count + 1, sizeof *scans);
    if (!scans)
        return chirp_fail_memory(err, "the pictures");
    choose_view(c);
    follow_track(c);
    double brightest = 15;
    chirp_status status = CHIRP_OK;
    for (int i = 0; i < c->count && status == CHIRP_OK; i++)
        if (has_strain(c, i)) {
            status = compute_scan(c, i, &scans[i], err);
            brightest = fmax(brightest, round(0.7 * brightest_on_track(c, i, &scans[i])));
        }
    for (int i = 0; i < c->count && status == CHIRP_OK; i++)
        if (has_strain(c, i))
            status = draw_picture(c, i, &scans[i], brightest, err);
    free(scans);
    return status;
}

static void draw_snr(const closeup *c)
{
    char label[64];
    snprintf(label, sizeof label, "Time from GPS %.3f (ms)", c->gps_s);
    chirp_plot plot = {c->page->to,
                       {.label = label, .min = -SNR_REACH_MS, .max = SNR_REACH_MS},
                       {.label = "SNR", .max = 6},
                       .height_px = c->count % 2 ? 240 : 160};
    chirp_figure_begin(plot.to, "Matched filter");
    for (int i = 0; i < c->count; i++) {
        const chirp_detector_series *d = &c->series.detectors[i];
        chirp_figure_key(plot.to, CHIRP_PLOT_LINE, chirp_page_colour(d->name), d->name);
        for (size_t k = 0; k < d->snr.count; k++)
            chirp_axis_include(&plot.y, 1.1 * d->snr.values[k]);
    }
    chirp_plot_begin(&plot);
    for (int i = 0; i < c->count; i++) {
        const chirp_curve *snr = &c->series.detectors[i].snr;
        chirp_plot_path(&plot, CHIRP_PLOT_LINE, chirp_page_colour(c->series.detectors[i].name));
        for (size_t k = 0; k < snr->count; k++)
            chirp_plot_point(&plot, 1e3 * (snr->start - c->gps_s + (double)k * snr->step),
                             snr->values[k]);
        chirp_plot_path_end(&plot);
    }
    chirp_plot_end(&plot);
    chirp_figure_end(plot.to);
}

static chirp_status draw(closeup *c, chirp_error *err)
{
    FILE *to = c->page->to;
    bool any_strain = false;
    for (; c->count < CHIRP_MAX_DETECTORS && c->series.detectors[c->count].name[0]; c->count++)
        any_strain = any_strain || has_strain(c, c->count);
    fputs("<div class='grid closeup'>", to);
    const chirp_status status = any_strain ? draw_pictures(c, err) : CHIRP_OK;
    draw_snr(c);
    fputs("</div>\n", to);
    if (any_strain)
        fputs("<p class=aside>A Q-transform of the whitened strain. A gate leaves a dark stripe. "
              "Noise has a mean "
              "energy of 1. <label><input type=checkbox checked> The template's track runs between "
              "the dashes.</label></p>\n",
              to);
    else
        chirp_html_note(to, "There is no time-frequency picture: a run keeps strain only for its "
                            "best candidates, and chirpd 0.1.0 kept none.");
    return status;
}

static chirp_status load(closeup *c, const json_t *candidate, const char *file, chirp_error *err)
{
    CHIRP_TRY(chirp_series_read(c->page->paths[CHIRP_OUTPUT_FOLLOWUP].text, chirp_path_name(file),
                                &c->series, err));
    c->tmpl = (chirp_template){.mass1 = chirp_page_number(candidate, "mass1"),
                               .mass2 = chirp_page_number(candidate, "mass2"),
                               .spin1z = chirp_page_number(candidate, "spin1z"),
                               .spin2z = chirp_page_number(candidate, "spin2z"),
                               .model = c->series.model,
                               .order = c->series.order};
    return chirp_template_resolve(&c->tmpl, err);
}

void chirp_section_closeup(const chirp_page *page, const json_t *candidate)
{
    const json_t *followup = json_object_get(candidate, "followup");
    const char *file = chirp_page_string(followup, "file");
    closeup c = {.page = page,
                 .gps_s = chirp_page_number(candidate, "gps"),
                 .exact = json_object_get(followup, "detectors")};
    chirp_error err;
    if (!file[0])
        chirp_html_note(page->to, "It was not followed up, so there is nothing to plot.");
    else if (load(&c, candidate, file, &err) != CHIRP_OK || draw(&c, &err) != CHIRP_OK)
        chirp_html_note(page->to, "It cannot be plotted: %s.", err.message);
    chirp_series_free(&c.series);
}
