/* Each detector's spectrum, and its range over time. */
#include "sink/noise.h"
#include "core/array.h"
#include "core/hd.h"
#include "report/page.h"

#include <dirent.h>
#include <math.h>
#include <stdlib.h>

enum {
    MOST_FILES = 400,
    MOST_STEPS = 2000 /* of range, for each detector; beyond that a file is one dot */
};

typedef struct {
    const chirp_page *page;
    size_t file_count, count;    /* in the folder, and of those read */
    chirp_noise_record *records; /* for each file that was read, those of the detectors */
    chirp_error problem;         /* of the last that could not be */
} survey;

static const chirp_noise_record *record_of(const survey *s, size_t file, int detector)
{
    return &s->records[file * (size_t)s->page->detector_count + (size_t)detector];
}

static int is_noise_file(const struct dirent *entry)
{
    return entry->d_name[0] >= '0' && entry->d_name[0] <= '9';
}

static void read_file(survey *s, const char *name)
{
    const chirp_page *page = s->page;
    chirp_path path;
    if (chirp_path_join(page->paths[CHIRP_OUTPUT_NOISE].text, name, &path, &s->problem) ==
            CHIRP_OK &&
        chirp_noise_read(path.text, page->detectors, page->detector_count,
                         &s->records[s->count * (size_t)page->detector_count],
                         &s->problem) == CHIRP_OK)
        s->count++;
}

/* Reads an even sample of the files, in time order. */
static chirp_status read_files(survey *s, chirp_error *err)
{
    struct dirent **names;
    const int found =
        scandir(s->page->paths[CHIRP_OUTPUT_NOISE].text, &names, is_noise_file, versionsort);
    if (found < 0)
        return CHIRP_OK;
    s->file_count = (size_t)found;
    const size_t wanted = CHIRP_MIN(s->file_count, MOST_FILES);
    s->records = calloc(wanted * (size_t)s->page->detector_count + 1, sizeof *s->records);
    for (size_t i = 0; s->records && i < wanted; i++)
        read_file(s, names[i * s->file_count / wanted]->d_name);
    for (int i = 0; i < found; i++)
        free(names[i]);
    free((void *)names);
    return s->records ? CHIRP_OK : chirp_fail_memory(err, "the spectra");
}

/* Each is NaN if there are no values. */
typedef struct {
    double low, median, high;
} spread;

static spread spread_of(double *values, size_t count)
{
    if (count == 0)
        return (spread){NAN, NAN, NAN};
    chirp_sort_doubles(values, count);
    return (spread){values[count / 20], (values[(count - 1) / 2] + values[count / 2]) / 2,
                    values[count - 1 - count / 20]};
}

static spread asd_at(const survey *s, int detector, int bin)
{
    double values[MOST_FILES];
    size_t count = 0;
    for (size_t i = 0; i < s->count; i++)
        if (record_of(s, i, detector)->asd[bin] > 0)
            values[count++] = record_of(s, i, detector)->asd[bin];
    return spread_of(values, count);
}

static void draw_spectrum(chirp_plot *plot, const spread *asd, const char *colour)
{
    chirp_plot_path(plot, CHIRP_PLOT_BAND, colour);
    for (int i = 0; i < 2 * CHIRP_NOISE_BINS; i++) {
        const int bin = i < CHIRP_NOISE_BINS ? i : 2 * CHIRP_NOISE_BINS - 1 - i;
        if (asd[bin].median > 0)
            chirp_plot_point(plot, chirp_noise_bin_hz(bin),
                             i == bin ? asd[bin].high : asd[bin].low);
    }
    chirp_plot_path_end(plot);
    chirp_plot_path(plot, CHIRP_PLOT_LINE, colour);
    for (int bin = 0; bin < CHIRP_NOISE_BINS; bin++)
        if (asd[bin].median > 0)
            chirp_plot_point(plot, chirp_noise_bin_hz(bin), asd[bin].median);
    chirp_plot_path_end(plot);
}

static chirp_status draw_spectra(const survey *s, chirp_error *err)
{
    const chirp_page *page = s->page;
    spread(*asd)[CHIRP_NOISE_BINS] = calloc(CHIRP_MAX_DETECTORS, sizeof *asd);
    if (!asd)
        return chirp_fail_memory(err, "the spectra");
    chirp_plot plot = {page->to,
                       {.label = "Frequency (Hz)", .min = INFINITY, .log = true},
                       {.label = "Strain noise (1/&radic;Hz)", .min = INFINITY, .log = true},
                       .height_px = 260};
    for (int d = 0; d < page->detector_count; d++)
        for (int bin = 0; bin < CHIRP_NOISE_BINS; bin++) {
            asd[d][bin] = asd_at(s, d, bin);
            chirp_axis_include(&plot.y, asd[d][bin].median);
            if (asd[d][bin].median > 0)
                chirp_axis_include(&plot.x, chirp_noise_bin_hz(bin));
        }
    /* At least two ticks, and no more than three decades for tall lines. */
    plot.y.min /= 1.5;
    plot.y.max = fmin(fmax(plot.y.max, 12 * pow(10, ceil(log10(plot.y.min)))), 1000 * plot.y.min);
    chirp_figure_begin(page->to, "Amplitude spectral density");
    chirp_page_detector_keys(page);
    chirp_plot_begin(&plot);
    for (int d = 0; d < page->detector_count; d++)
        draw_spectrum(&plot, asd[d], chirp_page_colour(page->detectors[d]));
    chirp_plot_end(&plot);
    chirp_figure_end(page->to);
    free(asd);
    return CHIRP_OK;
}

static double median_range_mpc(const survey *s, int detector, size_t first, size_t end)
{
    double values[MOST_FILES * CHIRP_NOISE_STEPS];
    size_t count = 0;
    for (size_t i = first; i < end; i++)
        for (size_t step = 0; step < record_of(s, i, detector)->count; step++)
            values[count++] = record_of(s, i, detector)->range_mpc[step];
    return spread_of(values, count).median;
}

static void draw_range_steps(const survey *s, int detector, const chirp_run_clock *clock,
                             chirp_plot *plot)
{
    double end_s = 0;
    for (size_t i = 0; i < s->count; i++) {
        const chirp_noise_record *r = record_of(s, i, detector);
        for (size_t step = 0; step < r->count; step++) {
            plot->pen_down = plot->pen_down && r->start_s[step] < end_s + 1;
            end_s = r->end_s[step];
            chirp_plot_point(plot, chirp_run_clock_at(clock, r->start_s[step]), r->range_mpc[step]);
            chirp_plot_point(plot, chirp_run_clock_at(clock, end_s), r->range_mpc[step]);
        }
    }
}

static void draw_ranges(const survey *s)
{
    const chirp_page *page = s->page;
    chirp_run_clock clock;
    chirp_page_clock(page, &clock);
    chirp_plot plot = {page->to, clock.axis, {.label = "Range (Mpc)"}, .height_px = 260};
    for (size_t i = 0; i < s->count * (size_t)page->detector_count; i++)
        for (size_t step = 0; step < s->records[i].count; step++)
            chirp_axis_include(&plot.y, 1.15 * s->records[i].range_mpc[step]);
    chirp_figure_begin(page->to, "Neutron-star range");
    for (int d = 0; d < page->detector_count; d++) {
        char text[64];
        const double median_mpc = median_range_mpc(s, d, 0, s->count);
        snprintf(text, sizeof text, "%s %.*f Mpc", page->detectors[d], median_mpc < 10, median_mpc);
        if (!isnan(median_mpc))
            chirp_figure_key(page->to, CHIRP_PLOT_LINE, chirp_page_colour(page->detectors[d]),
                             text);
    }
    const bool as_dots = page->end_s - page->start_s > MOST_STEPS * CHIRP_NOISE_STEP_S;
    chirp_plot_begin(&plot);
    for (int d = 0; d < page->detector_count; d++) {
        chirp_plot_path(&plot, as_dots ? CHIRP_PLOT_DOTS : CHIRP_PLOT_LINE,
                        chirp_page_colour(page->detectors[d]));
        for (size_t i = 0; as_dots && i < s->count; i++)
            chirp_plot_dot(&plot, chirp_run_clock_at(&clock, record_of(s, i, d)->start_s[0]),
                           median_range_mpc(s, d, i, i + 1));
        if (!as_dots)
            draw_range_steps(s, d, &clock, &plot);
        chirp_plot_path_end(&plot);
    }
    chirp_plot_end(&plot);
    chirp_figure_end(page->to);
}

static chirp_status draw(const survey *s, chirp_error *err)
{
    FILE *to = s->page->to;
    fputs("<div class=grid>", to);
    CHIRP_TRY(draw_spectra(s, err));
    draw_ranges(s);
    fputs(
        "</div>\n<p class=aside>From the spectra that the strain was whitened with: their median "
        "over stretches of 2048&nbsp;s, and a band from 5% to 95%. The range is the mean distance "
        "at which 1.4 + 1.4 M<sub>&odot;</sub> give SNR 8 in the band searched; the key has its "
        "median.",
        to);
    if (s->file_count > MOST_FILES)
        fprintf(to, " An even sample of %zu of the %zu stretches is shown.", s->count,
                s->file_count);
    fputs("</p>\n", to);
    return CHIRP_OK;
}

chirp_status chirp_section_noise(const chirp_page *page, chirp_error *err)
{
    survey s = {.page = page};
    fputs("<h2>Noise</h2>\n", page->to);
    CHIRP_TRY(read_files(&s, err));
    const chirp_status status = s.count > 0 ? draw(&s, err) : CHIRP_OK;
    if (s.file_count == 0)
        chirp_html_note(page->to,
                        "The folder has no spectra or ranges. A run writes them to noise/ "
                        "every few minutes of strain; chirpd 0.1.0 wrote none.");
    if (s.problem.message[0])
        chirp_html_note(page->to, "Some spectra are left out: %s.", s.problem.message);
    free(s.records);
    return status;
}
