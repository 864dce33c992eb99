/* Text that names strain files, one a line: as [IFO:]PATH, or as a LAL cache's
 * SITE TYPE START DURATION URL. */
#ifndef CHIRP_SOURCE_LISTFILE_H
#define CHIRP_SOURCE_LISTFILE_H

#include "source/names.h"

typedef struct {
    chirp_input input;
    const char *type;   /* a cache line's site and type, or "" */
    chirp_segment span; /* a cache line's, or empty */
} chirp_list_line;

typedef chirp_status (*chirp_list_action)(void *context, const chirp_list_line *, chirp_error *);

/* Calls `act` for each line, with a path that can be opened as it is. A line that names no
 * detector gets the list's, and one that names another is passed over. */
chirp_status chirp_list_file_read(chirp_input list, chirp_list_action act, void *context,
                                  chirp_error *err);

#endif
