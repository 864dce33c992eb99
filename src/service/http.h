/* A read-only HTTP server, on a thread of its own. */
#ifndef CHIRP_SERVICE_HTTP_H
#define CHIRP_SERVICE_HTTP_H

#include "chirp/error.h"

#include <stdbool.h>
#include <stdio.h>

/* Writes the body for a path, sets its media type unless that is plain text, and gives the HTTP
 * status. One call at a time. */
typedef int chirp_http_handler(void *context, const char *path, FILE *body, const char **type);

typedef struct chirp_http chirp_http;

/* `address` is HOST:PORT. Unless `is_required`, a port that is taken gives way to a free one, and a
 * host or a build that cannot serve at all leaves *out NULL with a message. The caller frees *out.
 */
chirp_status chirp_http_start(const char *address, bool is_required, chirp_http_handler *handler,
                              void *context, chirp_http **out, chirp_error *err);
void chirp_http_free(chirp_http *http); /* accepts NULL */

#endif
