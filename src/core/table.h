/* Text tables, plain or gzipped, read a row at a time.
 *
 * Fields are separated by blanks, tabs, commas, semicolons or bars, and may be quoted. A byte-order
 * mark, any line ending, empty rows, comments (from # or %) and title rows are passed over. The
 * data start at the first row that begins with a number, is mostly numbers, or has a GPS time under
 * a row of words. The header is the last row before it with as many fields, or else the last such
 * comment. */
#ifndef CHIRP_CORE_TABLE_H
#define CHIRP_CORE_TABLE_H

#include "chirp/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct chirp_table chirp_table;

/* A table with no data opens, and has no columns. On failure *out is NULL. */
chirp_status chirp_table_open(const char *path, chirp_table **out, chirp_error *err);
void chirp_table_close(chirp_table *table); /* accepts NULL */

int chirp_table_columns(const chirp_table *table);

/* The column with one of `names`, such as "mass1|m1", or -1. Only letters and digits count, case
 * does not, and neither does a unit: "Mass_1 (Msun)" and "mass1_msun" are mass1. */
int chirp_table_find(const chirp_table *table, const char *names);

/* Moves to the next row (at first, the first) and sets *found to whether there is one. A row with
 * another number of fields than the first is an error. */
chirp_status chirp_table_next(chirp_table *table, bool *found, chirp_error *err);

/* The line of the file that holds the current row, counted from 1. */
size_t chirp_table_line(const chirp_table *table);

/* A field of the current row. It lasts until the next row. */
const char *chirp_table_text(const chirp_table *table, int column);

/* The same as a number, which may be NaN or infinite if the field says so. A column whose header
 * gives a unit that chirpd does not use is an error. */
chirp_status chirp_table_number(const chirp_table *table, int column, double *out,
                                chirp_error *err);

/* Puts "PATH:LINE: " for the current row before err->message, and gives CHIRP_ERR_INPUT. */
#define chirp_table_fail(table, err, ...)                                                          \
    (chirp_error_set((err), __VA_ARGS__), chirp_table_locate((table), (err)), CHIRP_ERR_INPUT)
void chirp_table_locate(const chirp_table *table, chirp_error *err);

#endif
