/* A scan as a picture in false colour. */
#ifndef CHIRP_REPORT_PICTURE_H
#define CHIRP_REPORT_PICTURE_H

#include "report/plot.h"
#include "report/scan.h"

/* Fills the plot. Colours run from an energy of 0 to `brightest`. */
chirp_status chirp_picture_draw(chirp_plot *plot, const chirp_scan *scan, double brightest,
                                chirp_error *err);

/* The key to those colours. */
void chirp_picture_key(FILE *to, double brightest);

#endif
