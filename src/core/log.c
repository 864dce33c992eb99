#include "chirp/log.h"

#include "core/clock.h"
#include "core/text.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

enum { LONGEST_LINE = 8192 };

/* The lock on stderr guards this too. */
static struct {
    bool shown;
    double share, started_s;
} bar;

static void draw_bar(void)
{
    static const char full[] = "########################################";
    const int width = sizeof full - 1;
    fprintf(stderr, ERASE_LINE "[%-*.*s] %3d%%", width, (int)(bar.share * width), full,
            (int)(bar.share * 100));
    if (bar.share > 0) {
        const long left_s = (long)((chirp_clock_s() - bar.started_s) * (1 / bar.share - 1));
        fprintf(stderr, "  %ld:%02ld:%02ld left", left_s / 3600, left_s / 60 % 60, left_s % 60);
    }
}

void chirp_log_progress(double share)
{
    if (!isatty(STDERR_FILENO))
        return;
    flockfile(stderr);
    if (!bar.shown)
        bar.started_s = chirp_clock_s();
    bar.share = share;
    bar.shown = share < 1;
    if (bar.shown)
        draw_bar();
    else
        fputs(ERASE_LINE, stderr);
    funlockfile(stderr);
}

static void write_line(const char *prefix, const char *fmt, va_list args)
{
    char text[LONGEST_LINE];
    chirp_line_format(text, sizeof text, fmt, args);
    flockfile(stderr);
    if (bar.shown)
        fputs(ERASE_LINE, stderr);
    fprintf(stderr, "%s%s\n", prefix, text);
    if (bar.shown)
        draw_bar();
    funlockfile(stderr);
}

void chirp_log_info(const char *fmt, ...)
{
    va_list args;
    va_start(args, fmt);
    write_line("chirpd: ", fmt, args);
    va_end(args);
}

void chirp_log_warn(const char *fmt, ...)
{
    va_list args;
    va_start(args, fmt);
    write_line("chirpd: warning: ", fmt, args);
    va_end(args);
}
