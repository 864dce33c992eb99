/* The files in coinc/: each is one candidate as the coinc.xml that GraceDB and BAYESTAR read. */
#ifndef CHIRP_SINK_GRACEDB_H
#define CHIRP_SINK_GRACEDB_H

#include "sink/series.h"

/* If the candidate's rate may be under `far_hz`, writes the file and gives the candidate its name,
 * which follows that of its file in followup/. */
chirp_status chirp_gracedb_write(const char *output_folder, chirp_candidate *candidate,
                                 const chirp_series *series, double far_hz, chirp_error *err);

#endif
