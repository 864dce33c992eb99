/* What names say: of detectors, and of files named SITE-TYPE-START-DURATION.EXTENSION. */
#ifndef CHIRP_SOURCE_NAMES_H
#define CHIRP_SOURCE_NAMES_H

#include "chirp/segments.h"

enum { CHIRP_MAX_FILE_S = 1 << 24 };

typedef struct {
    char text[3];
} chirp_ifo;

/* The detector that text such as "H1" or "H1:STRAIN" starts with, or "". */
chirp_ifo chirp_ifo_parse(const char *text);
bool chirp_ifo_equal(chirp_ifo a, chirp_ifo b);

/* An input with its prefix taken off. */
typedef struct {
    chirp_ifo ifo; /* "" for none */
    const char *path;
} chirp_input;

chirp_input chirp_input_parse(const char *text);

typedef enum { CHIRP_FILE_OTHER, CHIRP_FILE_HDF5, CHIRP_FILE_GWF } chirp_file_format;

chirp_file_format chirp_name_format(const char *name); /* by its extension */

/* Whether a file in a folder is looked at: it has a strain file's extension, and is not hidden. */
bool chirp_name_is_candidate(const char *name);

typedef struct {
    chirp_segment span; /* empty for a name of another form */
    int stem_length;    /* of all before START; the name may be a whole path */
    const char *tail;   /* all after START */
} chirp_name;

chirp_name chirp_name_parse(const char *name);

/* The span that a name would give for this start and duration, or an empty one. */
chirp_segment chirp_name_span(double start_s, double duration_s);

#endif
