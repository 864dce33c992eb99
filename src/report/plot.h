/* Plots, as SVG in the page. Axes are laid out in percent and data are stretched to fit them, so a
 * plot takes any width while its text, lines and dots keep their size. */
#ifndef CHIRP_REPORT_PLOT_H
#define CHIRP_REPORT_PLOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef struct {
    double value;
    const char *text;
} chirp_tick;

typedef struct {
    const char *label; /* with its unit; NULL for none */
    double min, max;
    bool log;
    const chirp_tick *ticks; /* NULL for round numbers */
    size_t tick_count;
} chirp_axis;

/* Widens an axis to hold a value, if it can show it. Start from min = INFINITY and max = 0. */
void chirp_axis_include(chirp_axis *axis, double value);
/* Leaves some room past both ends of a logarithmic axis. */
void chirp_axis_pad(chirp_axis *axis);

typedef struct {
    FILE *to;
    chirp_axis x, y;
    int height_px;
    bool pen_down;
} chirp_plot;

/* The values are the classes in the style sheet. */
#define CHIRP_PLOT_LINE "line"
#define CHIRP_PLOT_DASHES "dashes"
#define CHIRP_PLOT_DOTS "dots"
#define CHIRP_PLOT_AREA "area"
#define CHIRP_PLOT_BAND "band" /* a pale area */

/* A figure holds a title, then keys, then plots. The title and the keys stay text. */
void chirp_figure_begin(FILE *to, const char *title);
void chirp_figure_key(FILE *to, const char *kind, const char *colour, const char *text);
void chirp_figure_end(FILE *to);

void chirp_plot_begin(chirp_plot *plot);
void chirp_plot_end(chirp_plot *plot);

/* A path is made of the marks between these. */
void chirp_plot_path(chirp_plot *plot, const char *kind, const char *colour);
void chirp_plot_path_end(chirp_plot *plot);

/* Joins a point to the one before. One that the axes cannot hold, such as NaN, breaks the line. */
void chirp_plot_point(chirp_plot *plot, double x, double y);
void chirp_plot_dot(chirp_plot *plot, double x, double y);
void chirp_plot_box(chirp_plot *plot, double left, double right, double bottom, double top);

/* Fills the plot with a PNG picture. */
void chirp_plot_picture(chirp_plot *plot, const char *base64);

#endif
