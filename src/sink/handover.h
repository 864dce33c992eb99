/* The files that one run leaves to another. */
#ifndef CHIRP_SINK_HANDOVER_H
#define CHIRP_SINK_HANDOVER_H

#include "sink/folder.h"

#include <stdint.h>

/* Removes what a search that resumes at a GPS second will write again: its candidates and their
 * files, and the trigger files from then on. */
chirp_status chirp_handover_clear(const char *folder, int64_t from_s, chirp_error *err);

/* Gives one output folder the files in a subfolder of another, if that is there: as hard links
 * where the file system allows, else as copies. */
chirp_status chirp_handover_share(const char *from, chirp_output output, const char *to,
                                  chirp_error *err);

#endif
