#include "core/array.h"

#include "core/hd.h"
#include "core/pages.h"

#include <stdlib.h>
#include <string.h>

/* From here on, rounding up to a huge page wastes little. */
enum { LEAST_HUGE_BYTES = 8 * CHIRP_HUGE_PAGE };

chirp_status chirp_reserve(void *items_address, size_t *capacity, size_t needed, size_t item_size,
                           chirp_error *err)
{
    if (needed <= *capacity)
        return CHIRP_OK;
    const size_t grown = CHIRP_MAX(needed, 2 * *capacity);
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = reallocarray(items, grown, item_size);
    if (!items)
        return chirp_fail(err, CHIRP_ERR_MEMORY, "out of memory for %zu items of %zu bytes", grown,
                          item_size);
    if (grown * item_size >= LEAST_HUGE_BYTES)
        chirp_ask_huge_pages(items);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return CHIRP_OK;
}

static int by_value(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

void chirp_sort_doubles(double *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value);
}
