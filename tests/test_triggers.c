/* Lists of triggers. */
#include "support/support.h"

#include "chirp/engine.h"

#include <omp.h>
#include <stdlib.h>

/* Trigger i of the sorted list, in which template 3 t has 2 t + 1. */
static chirp_trigger trigger_at(uint32_t i)
{
    const uint32_t t = (uint32_t)sqrt(i);
    return (chirp_trigger){.template_id = 3 * t, .sample = i - t * t, .chisq_bins = i};
}

/* The longest list is sorted by three threads. */
static void sorting_undoes_any_shuffle(void **state)
{
    (void)state;
    static const uint32_t counts[] = {0, 1, 2, 1000, 2200001};
    omp_set_num_threads(4);
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        const uint32_t count = counts[c];
        chirp_triggers list = {calloc(count + 1, sizeof *list.items), count, count + 1};
        assert_non_null(list.items);
        for (uint32_t i = 0; i < count; i++)
            list.items[i] = trigger_at((uint32_t)((i + 1) * UINT64_C(1000003) % count));
        chirp_error err;
        assert_int_equal(chirp_triggers_sort(&list, &err), CHIRP_OK);
        assert_int_equal(list.count, count);
        uint32_t in_place = 0;
        for (uint32_t i = 0; i < count; i++)
            in_place += list.items[i].chisq_bins == i;
        assert_int_equal(in_place, count);
        chirp_triggers_free(&list);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sorting_undoes_any_shuffle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
