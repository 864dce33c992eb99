/* Splitting one line of a text table. */
#ifndef CHIRP_CORE_FIELDS_H
#define CHIRP_CORE_FIELDS_H

#include <stdbool.h>

enum { CHIRP_FIELDS_MAX = 512 };

typedef struct {
    int count;  /* may exceed CHIRP_FIELDS_MAX, but no more are kept */
    int filled; /* the count without empty fields at the end */
    char *items[CHIRP_FIELDS_MAX];
} chirp_fields;

/* Splits `line` in place, up to any # outside quotes. Fields lose their quotes and the blanks
 * around them. A separator of ' ' stands for any run of blanks, but for one before a bracket. */
void chirp_fields_split(char *line, char separator, chirp_fields *out);

/* Whether the whole field is a number. Between semicolons, a comma is a decimal point. */
bool chirp_field_number(const char *field, char separator, double *out);

/* Whether it has as many digits as a GPS time, however they are grouped, and nothing else. */
bool chirp_field_is_large(const char *field);

/* The field with one of `names`, as for chirp_table_find, or -1. */
int chirp_fields_find(char *const *fields, int count, const char *names);

#endif
