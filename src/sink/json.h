/* What the JSON outputs share. */
#ifndef CHIRP_SINK_JSON_H
#define CHIRP_SINK_JSON_H

#include "chirp/error.h"

#include <jansson.h>

/* The value as text that ends in a newline, with GPS times to the microsecond. Takes over `value`,
 * which is NULL if it could not be built. `path` is for the message. The caller frees *text. */
chirp_status chirp_json_text(json_t *value, size_t flags, const char *path, char **text,
                             chirp_error *err);

/* Replaces the file with that text, whole or not at all. */
chirp_status chirp_json_write(json_t *value, size_t flags, const char *path, chirp_error *err);

/* Jansson's calls take NULL for a value that could not be built, so a failure travels up. */
json_t *chirp_json_appended(json_t *array, json_t *item);

/* Drops the digits that a measurement in single precision does not have. */
double chirp_json_rounded(double value);

#endif
