/* Shares a block's templates out among the workers. */
#ifndef CHIRP_ENGINE_QUEUE_H
#define CHIRP_ENGINE_QUEUE_H

#include "engine/batch.h"

/* Filters the round's block with every template. A failure is left in its worker's status. */
void chirp_queue_run(chirp_worker *workers, const chirp_round *round);

#endif
