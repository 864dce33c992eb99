/* report.html: one self-contained page about an output folder. */
#ifndef CHIRP_REPORT_REPORT_H
#define CHIRP_REPORT_REPORT_H

#include "chirp/error.h"
#include "chirp/sim.h"

typedef struct {
    const char *folder;
    const chirp_injections *injections; /* that the strain held; the count may be 0 */
    const char *injections_problem;     /* why they could not be read, or NULL */
} chirp_report_options;

/* Replaces the folder's page. It only reads the rest, so the run may still be going. It needs the
 * summary and sound candidates; of anything else that is missing or damaged, the page tells. */
chirp_status chirp_report_write(const chirp_report_options *options, chirp_error *err);

#endif
