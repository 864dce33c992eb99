/* The report that a run leaves in its folder. */
#ifndef CHIRP_CLI_REPORT_H
#define CHIRP_CLI_REPORT_H

#include "chirp/sim.h"

/* Writes the page for a run that has just ended, and keeps its injections beside it. A failure is
 * only a warning: the results are whole, and 'chirpd report' can try again. */
void cli_report_after(const char *folder, const chirp_injections *signals);

#endif
