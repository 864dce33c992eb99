/* Growing arrays, and searching sorted ones. */
#ifndef CHIRP_CORE_ARRAY_H
#define CHIRP_CORE_ARRAY_H

#include "chirp/error.h"

#include <stddef.h>

/* Makes room for `needed` items in the malloc'd array whose pointer is at `items_address`,
 * at least doubling it when it grows. On failure the array is as it was. */
chirp_status chirp_reserve(void *items_address, size_t *capacity, size_t needed, size_t item_size,
                           chirp_error *err);

void chirp_sort_doubles(double *values, size_t count); /* into rising order */

/* Advances the size_t variable `index` by bisection, at most to `end`, until the expression
 * `is_before` is false of it. Once false, that must stay so for all greater values. */
#define CHIRP_BISECT(index, end, is_before)                                                        \
    for (size_t low_ = (index), high_ = (end); (index) = (low_ + high_) / 2, low_ < high_;)        \
    (is_before) ? (low_ = (index) + 1) : (high_ = (index))

#endif
