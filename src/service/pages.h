/* What the daemon's HTTP server answers. docs/operations.md describes each path. */
#ifndef CHIRP_SERVICE_PAGES_H
#define CHIRP_SERVICE_PAGES_H

#include "service/http.h"

chirp_http_handler chirp_pages_answer; /* its context is a chirp_service */

#endif
