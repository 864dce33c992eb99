/* The count of candidates against inverse false-alarm rate, beside what noise would give. */
#include "chirp/candidate.h"
#include "core/hd.h"
#include "report/page.h"
#include "report/poisson.h"

#include <math.h>
#include <stdlib.h>

enum { EXACT_POINTS = 100 }; /* later ones have no dot, and are thinned to one in each 1% */

static const double YEAR_S = 31557600;
static const char NOISE[] = "#566070", FOUND[] = "#1560b3", LIMIT[] = "#e02424";

typedef struct {
    double ifar_s;
    bool is_limit;
} point;

static int by_falling_ifar(const void *first, const void *second)
{
    const point *a = first, *b = second;
    return (a->ifar_s < b->ifar_s) - (a->ifar_s > b->ifar_s);
}

/* Early warnings have backgrounds of their own. */
static size_t list_points(const chirp_page *page, point *points)
{
    size_t count = 0;
    for (size_t i = 0; i < page->events.count; i++) {
        const chirp_listed_event *event = &page->events.items[i];
        if (event->far_hz > 0 && event->is_coincident && !event->is_early_warning &&
            !event->is_injected)
            points[count++] = (point){1 / event->far_hz, event->far_is_limit};
    }
    qsort(points, count, sizeof *points, by_falling_ifar);
    return count;
}

/* Out along the upper edge, and back along the lower. */
static void draw_band(chirp_plot *plot, double foreground_s, int sigmas)
{
    enum { STEPS = 1000 };
    const double tail = erfc(sigmas / sqrt(2)) / 2;
    double last = plot->y.min;
    chirp_plot_path(plot, CHIRP_PLOT_BAND, NOISE);
    for (int i = 0; i <= 2 * STEPS; i++) {
        const double share = 1 - fabs((double)i / STEPS - 1);
        const double ifar_s = plot->x.min * pow(plot->x.max / plot->x.min, share);
        const double count = fmax(plot->y.min, chirp_poisson_quantile(foreground_s / ifar_s,
                                                                      i < STEPS ? 1 - tail : tail));
        if (count != last || i % STEPS == 0) {
            chirp_plot_point(plot, ifar_s, last);
            chirp_plot_point(plot, ifar_s, count);
        }
        last = count;
    }
    chirp_plot_path_end(plot);
}

static void draw_dots(chirp_plot *plot, const point *points, size_t count, bool limits)
{
    chirp_plot_path(plot, CHIRP_PLOT_DOTS, limits ? LIMIT : FOUND);
    for (size_t i = 0; i < count && i < EXACT_POINTS; i++)
        if (points[i].is_limit == limits)
            chirp_plot_dot(plot, points[i].ifar_s, (double)i + 1);
    chirp_plot_path_end(plot);
}

static void draw_counts(chirp_plot *plot, const point *points, size_t count)
{
    double louder = plot->y.min;
    chirp_plot_path(plot, CHIRP_PLOT_LINE, FOUND);
    for (size_t i = 0; i < count; i += 1 + i / EXACT_POINTS) {
        chirp_plot_point(plot, points[i].ifar_s, louder);
        louder = (double)i + 1;
        chirp_plot_point(plot, points[i].ifar_s, louder);
    }
    chirp_plot_point(plot, plot->x.min, count > 0 ? (double)count : NAN);
    chirp_plot_path_end(plot);
    draw_dots(plot, points, count, false);
    draw_dots(plot, points, count, true);
}

static void draw(const chirp_page *page, const point *points, size_t count)
{
    const chirp_tick ticks[] = {{1, "1 s"},
                                {100, "100 s"},
                                {3600, "1 hour"},
                                {86400, "1 day"},
                                {YEAR_S, "1 yr"},
                                {100 * YEAR_S, "100 yr"},
                                {1e4 * YEAR_S, "10\u2074 yr"}};
    const double foreground_s = chirp_page_number(page->summary, "foreground_s");
    chirp_plot plot = {page->to,
                       {"Inverse false-alarm rate", 1 / CHIRP_REPORTED_FAR_HZ, 3600, true, ticks,
                        CHIRP_COUNT(ticks)},
                       {.label = "Number as significant or more", .log = true},
                       .height_px = 280};
    chirp_axis_include(&plot.x,
                       fmin(chirp_page_number(page->summary, "background_s"), 1000 * foreground_s));
    for (size_t i = 0; i < count; i++)
        chirp_axis_include(&plot.x, points[i].ifar_s);
    plot.x.max *= 2;
    plot.y.min = foreground_s / plot.x.min < 10 ? 0.01 : 0.1;
    plot.y.max = fmax(10, 2 * fmax((double)count, foreground_s / plot.x.min));
    chirp_figure_begin(page->to, "Coincident candidates");
    chirp_figure_key(page->to, CHIRP_PLOT_DOTS, FOUND, "observed");
    chirp_figure_key(page->to, CHIRP_PLOT_DOTS, LIMIT, "louder than all background");
    chirp_figure_key(page->to, CHIRP_PLOT_DASHES, NOISE, "expected from noise");
    chirp_figure_key(page->to, CHIRP_PLOT_BAND, NOISE, "1, 2 and 3\u03c3");
    chirp_plot_begin(&plot);
    for (int sigmas = 1; sigmas <= 3; sigmas++)
        draw_band(&plot, foreground_s, sigmas);
    chirp_plot_path(&plot, CHIRP_PLOT_DASHES, NOISE);
    chirp_plot_point(&plot, plot.x.min, foreground_s / plot.x.min);
    chirp_plot_point(&plot, plot.x.max, foreground_s / plot.x.max);
    chirp_plot_path_end(&plot);
    draw_counts(&plot, points, count);
    chirp_plot_end(&plot);
    chirp_figure_end(page->to);
}

chirp_status chirp_section_significance(const chirp_page *page, chirp_error *err)
{
    fputs("<h2>Significance</h2>\n", page->to);
    if (!(chirp_page_number(page->summary, "background_s") > 0 &&
          chirp_page_number(page->summary, "foreground_s") > 0)) {
        chirp_html_note(
            page->to,
            "There is no background to compare with: time slides need two detectors at once. A "
            "lone detector's candidates are rated only against its other triggers.");
        return CHIRP_OK;
    }
    point *points = calloc(page->events.count + 1, sizeof *points);
    if (!points)
        return chirp_fail_memory(err, "the report");
    const size_t count = list_points(page, points);
    draw(page, points, count);
    free(points);
    fprintf(
        page->to,
        "<p class=aside>Counted here: %zu. Noise alone follows the dashes, within Poisson bands; "
        "signals stand out to the right. A red point is a lower limit on its IFAR.%s</p>\n",
        count,
        page->injected.count > 0
            ? " Injections are left out. Each hides the noise near it, which lowers the count."
            : "");
    return CHIRP_OK;
}
