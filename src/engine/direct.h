/* The direct path: generate, normalise, correlate, inverse FFT, find peaks, chi-squared. */
#ifndef CHIRP_ENGINE_DIRECT_H
#define CHIRP_ENGINE_DIRECT_H

#include "engine/batch.h"

/* How many templates the worker filters at once. */
int chirp_direct_batch_size(const chirp_worker *worker, const chirp_round *round);

/* Filters a list of any length. */
void chirp_direct_filter(chirp_worker *worker, const chirp_round *round, chirp_direct_list list);

/* See chirp_engine_sample. */
void chirp_direct_series(chirp_worker *worker, const chirp_round *round, chirp_direct_list one,
                         int stride);

/* Adds some samples of the latest series to the round's triggers. */
void chirp_direct_samples(chirp_worker *worker, const chirp_round *round, int first, int count);

#endif
