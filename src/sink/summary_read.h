/* Reads summary.json back. */
#ifndef CHIRP_SINK_SUMMARY_READ_H
#define CHIRP_SINK_SUMMARY_READ_H

#include "chirp/error.h"

#include <jansson.h>

/* The summary of the run in an output folder, with what a daemon has moved to history/ put back at
 * the ends of its lists. It has an object `analysed`. The caller releases *out, even on failure. */
chirp_status chirp_summary_read(const char *folder, json_t **out, chirp_error *err);

#endif
