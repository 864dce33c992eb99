/* The thread that keeps the daemon's state, so that no candidate waits for the disk. */
#ifndef CHIRP_SEARCH_DAEMON_STATE_WRITER_H
#define CHIRP_SEARCH_DAEMON_STATE_WRITER_H

#include "search/daemon/state.h"

typedef struct chirp_state_writer chirp_state_writer; /* one thread at a time may use it */

/* The state is open, and is the writer's alone until the caller frees *out, even on failure. */
chirp_status chirp_state_writer_create(chirp_state *state, chirp_state_writer **out,
                                       chirp_error *err);
void chirp_state_writer_free(chirp_state_writer *writer); /* accepts NULL */

/* Takes each span in turn, once its candidates are written, and passes over time that the state
 * has. Gives the failure of any earlier span. */
chirp_status chirp_state_writer_add(chirp_state_writer *writer, chirp_segment span,
                                    const chirp_conditioned *blocks, const chirp_singles *singles,
                                    chirp_error *err);

/* Waits until the state has every span. */
chirp_status chirp_state_writer_finish(chirp_state_writer *writer, chirp_error *err);

/* Gives its thread's failure, if there is one. Any thread may ask. */
chirp_status chirp_state_writer_check(const chirp_state_writer *writer, chirp_error *err);

#endif
