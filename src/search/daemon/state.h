/* The daemon's lasting record: trigger files, summary.json, the checkpoint and the journal. A span
 * is done once its record is in the journal. Whenever the daemon dies, the checkpoint and the span
 * records give all the rest again. */
#ifndef CHIRP_SEARCH_DAEMON_STATE_H
#define CHIRP_SEARCH_DAEMON_STATE_H

#include "search/daemon/checkpoint.h"
#include "sink/journal.h"
#include "sink/triggers.h"

/* Set what the checkpoint asks for, and leave the rest zero. */
typedef struct {
    chirp_checkpoint checkpoint;
    chirp_journal journal;
    chirp_trigger_writer *writers[CHIRP_MAX_DETECTORS];
    chirp_segments analysed[CHIRP_MAX_DETECTORS]; /* of the span record in hand */
    double earlier_wall_s;                        /* of the runs before this one */
    double retention_s;                           /* of trigger files; 0 for ever */
} chirp_state;

/* Writes the files that a run starts with, or recovers those of the run before. The caller frees
 * the state, even on failure. */
chirp_status chirp_state_open(chirp_state *state, chirp_error *err);
void chirp_state_free(chirp_state *state);

/* Takes each span record in turn. */
chirp_status chirp_state_add(chirp_state *state, const chirp_span_record *record, chirp_error *err);

chirp_status chirp_state_save_checkpoint(chirp_state *state, chirp_error *err);
chirp_status chirp_state_write_summary(chirp_state *state, const char *progress, chirp_error *err);

/* Completes the trigger files, and empties the journal. */
chirp_status chirp_state_settle(chirp_state *state, chirp_error *err);

#endif
