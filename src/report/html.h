/* Text for the page. */
#ifndef CHIRP_REPORT_HTML_H
#define CHIRP_REPORT_HTML_H

#include "core/utc.h"

#include <stdio.h>

/* Writes text so that it stays text, in an element or a quoted attribute. Accepts NULL. */
void chirp_html_text(FILE *to, const char *text);

/* A paragraph that says why something is not shown. It too stays text. */
void chirp_html_note(FILE *to, const char *fmt, ...) __attribute__((format(printf, 2, 3)));

/* Opens a table under a row of headings, which are HTML and are separated by '|'. */
void chirp_html_table(FILE *to, const char *headings);
void chirp_html_table_end(FILE *to);

typedef struct {
    char text[48];
} chirp_words;

typedef struct {
    const char *name;
    double seconds;
} chirp_time_unit;

/* The largest unit of which there are at least two in a duration. */
chirp_time_unit chirp_time_unit_for(double duration_s);

chirp_words chirp_words_duration(double duration_s); /* such as "3.2 days" */
chirp_utc chirp_words_utc(double gps_s);             /* such as "2015-09-14 09:50:45" */

#endif
