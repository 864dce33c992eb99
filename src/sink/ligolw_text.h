/* Writing LIGO_LW XML. Nothing is escaped: names and values must be chirpd's own words. */
#ifndef CHIRP_SINK_LIGOLW_TEXT_H
#define CHIRP_SINK_LIGOLW_TEXT_H

#include "chirp/gps.h"

#include <stdio.h>

/* A field of a row. The column's type says which value counts; a number that is NaN is null. */
typedef struct {
    const char *name, *type;
    double number;
    const char *text;
} chirp_xml_field;

void chirp_xml_begin_document(FILE *to);
void chirp_xml_begin(FILE *to, const char *name);
void chirp_xml_end(FILE *to); /* of either */

/* A table is its rows, numbered from 0 and all with the same columns, and then its end. */
void chirp_xml_row(FILE *to, const char *table, int row, const chirp_xml_field *fields,
                   size_t count);
void chirp_xml_end_table(FILE *to);

/* A LAL series, in an element of its own that is left open for further parameters. */
typedef struct {
    const char *kind, *name, *unit;
    const char *axis, *axis_unit, *columns;
    chirp_gps epoch;
    double f0_hz, step;
    size_t count;
    int parts; /* 1, or 2 for real and imaginary */
    const double *values;
} chirp_xml_series;

void chirp_xml_begin_series(FILE *to, const chirp_xml_series *series);
void chirp_xml_parameter(FILE *to, chirp_xml_field parameter);

#endif
