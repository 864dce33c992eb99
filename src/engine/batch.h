/* What the direct and the fast path share: loading a block, and starting and ending a batch. */
#ifndef CHIRP_ENGINE_BATCH_H
#define CHIRP_ENGINE_BATCH_H

#include "engine/plan.h"
#include "engine/tables.h"
#include "engine/worker.h"

/* One call of chirp_engine_filter, which all its workers share. */
typedef struct {
    const chirp_plan *plan;
    const chirp_block *block;
    const chirp_tables *tables;
    chirp_triggers *out;
    int workers;
} chirp_round;

/* Puts the block on the device, and the first time the bank too. */
void chirp_load_block(chirp_worker *worker, const chirp_round *round);

/* Starts a batch of `count` templates whose ids are on the device, in room for `room`. */
void chirp_start_batch(chirp_worker *worker, const uint32_t *ids, int count, int room);

/* The lengths of the device's lists so far; all zero after a failure. */
chirp_counts chirp_batch_counts(chirp_worker *worker, const chirp_round *round);

/* Gives the batch's peaks their chi-squared, and fetches them for the round's triggers. */
void chirp_end_batch(chirp_worker *worker, const chirp_round *round);

/* Many triggers wait in pinned memory, and are added to the round's while the device works on the
 * next batch. Call this after the last. */
void chirp_deliver_triggers(chirp_worker *worker, const chirp_round *round);

#endif
