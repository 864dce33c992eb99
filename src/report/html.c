#include "report/html.h"

#include "core/hd.h"

#include <stdarg.h>
#include <string.h>

void chirp_html_text(FILE *to, const char *text)
{
    for (const char *c = text; c && *c; c++)
        if (strchr("<>&\"'", *c))
            fprintf(to, "&#%d;", *c);
        else
            fputc(*c, to);
}

void chirp_html_note(FILE *to, const char *fmt, ...)
{
    char text[2048];
    va_list args;
    va_start(args, fmt);
    vsnprintf(text, sizeof text, fmt, args);
    va_end(args);
    fputs("<p class=note>", to);
    chirp_html_text(to, text);
    fputs("</p>\n", to);
}

void chirp_html_table(FILE *to, const char *headings)
{
    fputs("<div class=scroll><table>\n<tr><th>", to);
    for (const char *c = headings; *c; c++)
        if (*c == '|')
            fputs("<th>", to);
        else
            fputc(*c, to);
    fputc('\n', to);
}

void chirp_html_table_end(FILE *to)
{
    fputs("</table></div>\n", to);
}

chirp_time_unit chirp_time_unit_for(double duration_s)
{
    static const chirp_time_unit units[] = {
        {"s", 1}, {"min", 60}, {"hours", 3600}, {"days", 86400}, {"years", 31557600}};
    size_t i = CHIRP_COUNT(units) - 1;
    while (i > 0 && duration_s < 2 * units[i].seconds)
        i--;
    return units[i];
}

chirp_words chirp_words_duration(double duration_s)
{
    const chirp_time_unit unit = chirp_time_unit_for(duration_s);
    const double count = duration_s / unit.seconds;
    chirp_words out;
    snprintf(out.text, sizeof out.text, count < 999 ? "%.3g&nbsp;%s" : "%.0f&nbsp;%s", count,
             unit.name);
    return out;
}

chirp_utc chirp_words_utc(double gps_s)
{
    return chirp_utc_text(chirp_gps_from_seconds(gps_s));
}
