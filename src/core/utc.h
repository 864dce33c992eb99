/* GPS time against the calendar. */
#ifndef CHIRP_CORE_UTC_H
#define CHIRP_CORE_UTC_H

#include "chirp/gps.h"

#include <stdbool.h>

/* GPS minus UTC. */
int chirp_leap_seconds(double gps_s);

typedef struct {
    char text[32];
} chirp_utc;

/* The second that holds a time, as "2017-08-17 12:41:04". */
chirp_utc chirp_utc_text(chirp_gps time);

/* Reads a date such as 2017-08-17, 17 Aug 2017 or August 17, 2017, with or without a time of day
 * and a zone (Z, UTC, GMT or an offset). With no zone it is UTC. False if it is no such date. */
bool chirp_utc_read(const char *text, double *gps_s);

#endif
