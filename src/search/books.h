/* The daemon's lasting record: trigger files, summary.json, the checkpoint and the journal. A span
 * is done once its sheet is in the journal. Whenever the daemon dies, the checkpoint and the sheets
 * give all the rest again. */
#ifndef CHIRP_SEARCH_BOOKS_H
#define CHIRP_SEARCH_BOOKS_H

#include "search/checkpoint.h"
#include "sink/journal.h"
#include "sink/triggers.h"

/* Set what the checkpoint asks for, and leave the rest zero. */
typedef struct {
    chirp_checkpoint checkpoint;
    chirp_sheet_journal journal;
    chirp_trigger_writer *writers[CHIRP_MAX_DETECTORS];
    chirp_segments analysed[CHIRP_MAX_DETECTORS]; /* of the sheet in hand */
    double earlier_wall_s;                        /* of the runs before this one */
    double retention_s;                           /* of trigger files; 0 for ever */
} chirp_books;

/* Writes the files that a run starts with, or recovers those of the run before. The caller frees
 * the books, even on failure. */
chirp_status chirp_books_open(chirp_books *books, chirp_error *err);
void chirp_books_free(chirp_books *books);

/* Takes each sheet in turn. */
chirp_status chirp_books_add(chirp_books *books, const chirp_sheet *sheet, chirp_error *err);

chirp_status chirp_books_save_checkpoint(chirp_books *books, chirp_error *err);
chirp_status chirp_books_write_summary(chirp_books *books, const char *state, chirp_error *err);

/* Completes the trigger files, and empties the journal. */
chirp_status chirp_books_settle(chirp_books *books, chirp_error *err);

#endif
