/* The thread that keeps the daemon's books, so that no candidate waits for the disk. */
#ifndef CHIRP_SEARCH_KEEPER_H
#define CHIRP_SEARCH_KEEPER_H

#include "search/books.h"

typedef struct chirp_keeper chirp_keeper; /* one thread at a time may use it */

/* The books are open, and are the keeper's alone until the caller frees *out, even on failure. */
chirp_status chirp_keeper_create(chirp_books *books, chirp_keeper **out, chirp_error *err);
void chirp_keeper_free(chirp_keeper *keeper); /* accepts NULL */

/* Takes each span in turn, once its candidates are written, and passes over time that the books
 * have. Gives the failure of any earlier span. */
chirp_status chirp_keeper_add(chirp_keeper *keeper, chirp_segment span,
                              const chirp_conditioned *blocks, const chirp_singles *singles,
                              chirp_error *err);

/* Waits until the books have every span. */
chirp_status chirp_keeper_finish(chirp_keeper *keeper, chirp_error *err);

/* Gives its thread's failure, if there is one. Any thread may ask. */
chirp_status chirp_keeper_check(const chirp_keeper *keeper, chirp_error *err);

#endif
