/* The output folder, which belongs to one run. */
#ifndef CHIRP_SINK_FOLDER_H
#define CHIRP_SINK_FOLDER_H

#include "core/file.h"

#include <stdbool.h>

enum { CHIRP_OUTPUT_FORMAT = 1 }; /* the version of the files in it */

typedef enum {
    CHIRP_OUTPUT_CANDIDATES,
    CHIRP_OUTPUT_TRIGGERS, /* a folder */
    CHIRP_OUTPUT_FOLLOWUP, /* a folder */
    CHIRP_OUTPUT_COINC,    /* a folder */
    CHIRP_OUTPUT_NOISE,    /* a folder */
    CHIRP_OUTPUT_BANK,
    CHIRP_OUTPUT_SUMMARY,
    CHIRP_OUTPUT_SETTINGS,
    CHIRP_OUTPUT_INJECTED,
    CHIRP_OUTPUT_REPORT,
    CHIRP_OUTPUT_CHUNKS,  /* a folder */
    CHIRP_OUTPUT_HISTORY, /* a folder */
    CHIRP_OUTPUT_JOURNAL,
    CHIRP_OUTPUT_RECORD,     /* lets a search resume */
    CHIRP_OUTPUT_CHECKPOINT, /* lets a daemon resume */
    CHIRP_OUTPUTS
} chirp_output;

const char *chirp_output_name(chirp_output output);
/* In any folder, held or not. */
chirp_status chirp_output_path(const char *folder, chirp_output output, chirp_path *out,
                               chirp_error *err);
bool chirp_output_exists(const char *folder, chirp_output output);

typedef struct chirp_folder chirp_folder;

/* Makes the folder if need be, and holds it until it is closed. Refuses one that another run holds,
 * or that has outputs but not `marker`, with which a run resumes. On failure *out is NULL. */
chirp_status chirp_folder_open(const char *path, chirp_output marker, chirp_folder **out,
                               chirp_error *err);

bool chirp_folder_has(const chirp_folder *folder, chirp_output output);
const char *chirp_folder_path(const chirp_folder *folder, chirp_output output);

/* Removes the temporary files of a run that was killed. */
void chirp_folder_sweep(const chirp_folder *folder);

/* Takes back the outputs of a run that wrote no triggers. */
void chirp_folder_discard(chirp_folder *folder);

/* Accepts NULL. A folder that this run made and left empty is removed. */
void chirp_folder_close(chirp_folder *folder);

#endif
