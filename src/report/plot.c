#include "report/plot.h"

#include "report/html.h"

#include <math.h>

enum { SIZE = 4000 }; /* of the data's box, in whole units */

static bool can_hold(const chirp_axis *axis, double value)
{
    return isfinite(value) && (!axis->log || value > 0);
}

void chirp_axis_include(chirp_axis *axis, double value)
{
    if (!can_hold(axis, value))
        return;
    axis->min = fmin(axis->min, value);
    axis->max = fmax(axis->max, value);
}

void chirp_axis_pad(chirp_axis *axis)
{
    const double factor = fmax(1.15, pow(axis->max / axis->min, 0.04));
    axis->min /= factor;
    axis->max *= factor;
}

/* From 0 at one end to 1 at the other. */
static double share_of(const chirp_axis *axis, double value)
{
    return axis->log ? log(value / axis->min) / log(axis->max / axis->min)
                     : (value - axis->min) / (axis->max - axis->min);
}

void chirp_figure_begin(FILE *to, const char *title)
{
    fputs("<figure><b>", to);
    chirp_html_text(to, title);
    fputs("</b>", to);
}

void chirp_figure_key(FILE *to, const char *kind, const char *colour, const char *text)
{
    fprintf(to, " <span class=key><i class=%s style='color:%s'></i>", kind, colour);
    chirp_html_text(to, text);
    fputs("</span>", to);
}

void chirp_figure_end(FILE *to)
{
    fputs("</figure>\n", to);
}

/* Draws a grid line, and opens its label. */
static bool begin_tick(const chirp_plot *plot, const chirp_axis *axis, double value)
{
    const double at = 100 * share_of(axis, value);
    if (!(at > -0.01 && at < 100.01))
        return false;
    if (axis == &plot->x)
        fprintf(plot->to,
                "<line x1='%.2f%%' x2='%.2f%%' y2='100%%'/><text x='%.2f%%' y='100%%' dy=17>", at,
                at, at);
    else
        fprintf(plot->to,
                "<line y1='%.2f%%' y2='%.2f%%' x2='100%%'/><text class=y x=-6 y='%.2f%%' dy=4>",
                100 - at, 100 - at, 100 - at);
    return true;
}

static void number_tick(const chirp_plot *plot, const chirp_axis *axis, double value)
{
    if (begin_tick(plot, axis, value))
        fprintf(plot->to, "%s%g</text>", value < 0 ? "&minus;" : "", fabs(value));
}

static void linear_ticks(const chirp_plot *plot, const chirp_axis *axis)
{
    const double least = (axis->max - axis->min) / 6, power = pow(10, floor(log10(least)));
    const double step = power * (least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    for (int i = 0; i <= 6; i++)
        number_tick(plot, axis, (ceil(axis->min / step) + i) * step);
}

static void log_ticks(const chirp_plot *plot, const chirp_axis *axis)
{
    const int first = (int)floor(log10(axis->min)), last = (int)ceil(log10(axis->max));
    const double decades = log10(axis->max / axis->min);
    const bool plain = axis->min > 1e-4 && axis->max < 1e5;
    if (plain && decades < 0.7) {
        linear_ticks(plot, axis);
        return;
    }
    for (int power = first; power <= last; power += 1 + (int)(decades / 8)) {
        const double value = pow(10, power);
        if (plain)
            number_tick(plot, axis, value);
        else if (begin_tick(plot, axis, value))
            fprintf(plot->to, "10<tspan dy=-5>%s%g</tspan></text>", power < 0 ? "&minus;" : "",
                    fabs((double)power));
        if (plain && decades < 2.5) {
            number_tick(plot, axis, 2 * value);
            number_tick(plot, axis, 5 * value);
        }
    }
}

static void draw_ticks(const chirp_plot *plot, const chirp_axis *axis)
{
    for (size_t i = 0; i < axis->tick_count; i++)
        if (begin_tick(plot, axis, axis->ticks[i].value)) {
            chirp_html_text(plot->to, axis->ticks[i].text);
            fputs("</text>", plot->to);
        }
    if (axis->ticks || !(axis->max > axis->min && isfinite(axis->max)))
        return;
    if (axis->log)
        log_ticks(plot, axis);
    else
        linear_ticks(plot, axis);
}

void chirp_plot_begin(chirp_plot *plot)
{
    FILE *to = plot->to;
    fprintf(to, "\n<div class=plot><svg role=img height=%d>", plot->height_px);
    draw_ticks(plot, &plot->x);
    draw_ticks(plot, &plot->y);
    fprintf(to, "<text class=label x='50%%' y='100%%' dy=36>%s</text>", plot->x.label);
    if (plot->y.label)
        fprintf(to,
                "<svg y='50%%'><text class=label transform='translate(-44)rotate(-90)'>%s</text>"
                "</svg>",
                plot->y.label);
    fprintf(to, "\n<svg class=data viewBox='0 0 %d %d' preserveAspectRatio=none>", SIZE, SIZE);
}

void chirp_plot_end(chirp_plot *plot)
{
    fputs("</svg><rect width='100%' height='100%'/></svg></div>", plot->to);
}

void chirp_plot_path(chirp_plot *plot, const char *kind, const char *colour)
{
    fprintf(plot->to, "<path class=%s color='%s' d='", kind, colour);
    plot->pen_down = false;
}

void chirp_plot_path_end(chirp_plot *plot)
{
    fputs("'/>\n", plot->to);
}

static long units_of(double share)
{
    return lround(SIZE * fmax(-10, fmin(share, 10)));
}

void chirp_plot_point(chirp_plot *plot, double x, double y)
{
    const bool held = can_hold(&plot->x, x) && can_hold(&plot->y, y);
    if (held)
        fprintf(plot->to, "%c%ld %ld", plot->pen_down ? 'L' : 'M', units_of(share_of(&plot->x, x)),
                units_of(1 - share_of(&plot->y, y)));
    plot->pen_down = held;
}

/* A dot is the round cap of a line with no length, which stretching leaves round. */
void chirp_plot_dot(chirp_plot *plot, double x, double y)
{
    plot->pen_down = false;
    chirp_plot_point(plot, x, y);
    if (plot->pen_down)
        fputs("h.01", plot->to);
}

void chirp_plot_box(chirp_plot *plot, double left, double right, double bottom, double top)
{
    plot->pen_down = false;
    chirp_plot_point(plot, left, bottom);
    chirp_plot_point(plot, left, top);
    chirp_plot_point(plot, right, top);
    chirp_plot_point(plot, right, bottom);
}

void chirp_plot_picture(chirp_plot *plot, const char *base64)
{
    fprintf(
        plot->to,
        "<image width=%d height=%d preserveAspectRatio=none href='data:image/png;base64,%s'/>\n",
        SIZE, SIZE, base64);
}
