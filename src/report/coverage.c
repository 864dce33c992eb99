/* What was analysed, skipped and gated. */
#include "core/hd.h"
#include "report/page.h"

#include <math.h>
#include <string.h>

enum { COLUMNS = 800, MOST_REASONS = 16, MOST_GATES = 10 };

static const char SKIPPED[] = "#c3c9d2", GATED[] = "#1c2430";

static double seconds_of(chirp_segment span)
{
    return chirp_gps_seconds(span.end - span.start);
}

static double total_s(const json_t *list)
{
    double sum_s = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        sum_s += seconds_of(chirp_page_span(json_array_get(list, i)));
    return sum_s;
}

/* Adds the share of each column of the plot that the list's entries cover. */
static void add_shares(const json_t *list, const chirp_run_clock *clock, double *shares)
{
    const double scale = COLUMNS / clock->axis.max;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const chirp_segment span = chirp_page_span(json_array_get(list, i));
        const double left =
            fmax(0, scale * chirp_run_clock_at(clock, chirp_gps_seconds(span.start)));
        const double right = scale * chirp_run_clock_at(clock, chirp_gps_seconds(span.end));
        for (int c = (int)fmin(left, COLUMNS); c < COLUMNS && c < right; c++)
            shares[c] += fmin(right, c + 1) - fmax(left, c);
    }
}

static void scale_to_greatest(double *shares)
{
    double greatest = 0;
    for (int c = 0; c < COLUMNS; c++)
        greatest = fmax(greatest, shares[c]);
    for (int c = 0; c < COLUMNS && greatest > 0; c++)
        shares[c] /= greatest;
}

/* Bars as high as the shares, to a twentieth of `height`. A share that is not 0 is at least
 * `least`. */
static void draw_bars(chirp_plot *plot, const double *shares, double bottom, double height,
                      double least, const char *colour)
{
    const double width = plot->x.max / COLUMNS;
    double level = 0;
    chirp_plot_path(plot, CHIRP_PLOT_AREA, colour);
    for (int c = 0, first = 0; c <= COLUMNS; c++) {
        const double next =
            c < COLUMNS && shares[c] > 0 ? fmax(least, round(20 * fmin(shares[c], 1)) / 20) : 0;
        if (next == level)
            continue;
        if (level > 0)
            chirp_plot_box(plot, first * width, c * width, bottom, bottom + level * height);
        first = c;
        level = next;
    }
    chirp_plot_path_end(plot);
}

static void draw_lane(const chirp_page *page, int detector, const chirp_run_clock *clock,
                      chirp_plot *plot)
{
    double analysed[COLUMNS] = {0}, all[COLUMNS], gated[COLUMNS] = {0};
    add_shares(chirp_page_list(page, "analysed", detector), clock, analysed);
    memcpy(all, analysed, sizeof all);
    add_shares(chirp_page_list(page, "skipped", detector), clock, all);
    add_shares(chirp_page_list(page, "gates", detector), clock, gated);
    scale_to_greatest(gated);
    draw_bars(plot, all, -detector - 0.35, 0.5, 0, SKIPPED);
    draw_bars(plot, analysed, -detector - 0.35, 0.5, 0,
              chirp_page_colour(page->detectors[detector]));
    draw_bars(plot, gated, -detector + 0.19, 0.26, 0.4, GATED);
}

static void draw_timeline(const chirp_page *page)
{
    const int count = page->detector_count;
    chirp_tick names[CHIRP_MAX_DETECTORS];
    chirp_run_clock clock;
    chirp_page_clock(page, &clock);
    for (int d = 0; d < count; d++)
        names[d] = (chirp_tick){-d - 0.1, page->detectors[d]};
    chirp_plot plot = {
        page->to,
        clock.axis,
        {.min = 0.5 - count, .max = 0.5, .ticks = names, .tick_count = (size_t)count},
        .height_px = 44 * count};
    chirp_figure_begin(page->to, "Analysed time, in colour");
    chirp_figure_key(page->to, CHIRP_PLOT_AREA, SKIPPED, "skipped");
    chirp_figure_key(page->to, CHIRP_PLOT_AREA, GATED, "gates");
    chirp_plot_begin(&plot);
    for (int d = 0; d < count; d++)
        draw_lane(page, d, &clock, &plot);
    chirp_plot_end(&plot);
    chirp_figure_end(page->to);
}

static void write_reasons(FILE *to, const json_t *skipped)
{
    const char *reasons[MOST_REASONS];
    double sums_s[MOST_REASONS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(skipped); i++) {
        const json_t *entry = json_array_get(skipped, i);
        const char *reason = chirp_page_string(entry, "reason");
        size_t r = 0;
        while (r < count && r + 1 < MOST_REASONS && strcmp(reasons[r], reason) != 0)
            r++;
        reasons[r] = r + 1 < MOST_REASONS ? reason : "other reasons";
        sums_s[r] += seconds_of(chirp_page_span(entry));
        count = CHIRP_MAX(count, r + 1);
    }
    for (size_t r = 0; r < count; r++) {
        fprintf(to, "%s%s: ", r > 0 ? "<br>" : "", chirp_words_duration(sums_s[r]).text);
        chirp_html_text(to, reasons[r]);
    }
}

static void write_totals(const chirp_page *page)
{
    FILE *to = page->to;
    chirp_html_table(to, "Detector|Analysed|Share|Gates|Gated|Skipped");
    for (int d = 0; d < page->detector_count; d++) {
        const json_t *skipped = chirp_page_list(page, "skipped", d);
        const json_t *gates = chirp_page_list(page, "gates", d);
        const double analysed_s = total_s(chirp_page_list(page, "analysed", d));
        fputs("<tr><td>", to);
        chirp_html_text(to, page->detectors[d]);
        fprintf(to, "<td>%s<td>%.1f%%<td>%zu<td>%s<td>", chirp_words_duration(analysed_s).text,
                analysed_s > 0 ? 100 * analysed_s / (analysed_s + total_s(skipped)) : 0,
                json_array_size(gates), chirp_words_duration(total_s(gates)).text);
        write_reasons(to, skipped);
        fputc('\n', to);
    }
    chirp_html_table_end(to);
}

typedef struct {
    const json_t *entry;
    int detector;
    double sigma;
} gate;

/* Gives how many there are, up to MOST_GATES, loudest first. */
static size_t find_loudest(const chirp_page *page, gate loudest[MOST_GATES + 1])
{
    size_t count = 0;
    for (int d = 0; d < page->detector_count; d++) {
        const json_t *gates = chirp_page_list(page, "gates", d);
        for (size_t i = 0; i < json_array_size(gates); i++) {
            const json_t *entry = json_array_get(gates, i);
            const gate next = {entry, d, chirp_page_number(entry, "peak_sigma")};
            size_t at = count;
            for (; at > 0 && loudest[at - 1].sigma < next.sigma; at--)
                loudest[at] = loudest[at - 1];
            loudest[at] = next;
            count += count < MOST_GATES;
        }
    }
    return count;
}

static void write_gates(const chirp_page *page)
{
    FILE *to = page->to;
    gate loudest[MOST_GATES + 1];
    const size_t count = find_loudest(page, loudest);
    if (count == 0)
        return;
    chirp_html_table(to, "Loudest gates|GPS time|UTC|Cut out|Peak of the whitened strain");
    for (size_t i = 0; i < count; i++) {
        const double gps_s = chirp_page_number(loudest[i].entry, "gps");
        fputs("<tr><td>", to);
        chirp_html_text(to, page->detectors[loudest[i].detector]);
        fprintf(to, "<td>%.3f<td>%s<td>%s<td>", gps_s, chirp_words_utc(gps_s).text,
                chirp_words_duration(seconds_of(chirp_page_span(loudest[i].entry))).text);
        if (loudest[i].sigma > 0)
            fprintf(to, "%g&sigma;\n", loudest[i].sigma);
        else
            fputs("from a list\n", to);
    }
    chirp_html_table_end(to);
}

void chirp_section_coverage(const chirp_page *page)
{
    fputs("<h2>Data</h2>\n", page->to);
    if (page->end_s == page->start_s) {
        chirp_html_note(page->to, "No strain has been analysed or skipped.");
        return;
    }
    draw_timeline(page);
    write_totals(page);
    write_gates(page);
    fputs("<p class=aside>Short gates count as analysed. summary.json lists every stretch and "
          "gate.</p>\n",
          page->to);
}
