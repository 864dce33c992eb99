#include "chirp/segments.h"
#include "support/support.h"

#include <stdbool.h>

static void samples_and_times_convert_exactly(void **state)
{
    (void)state;
    for (int rate = 512; rate <= 65536; rate *= 2) {
        const int64_t first = INT64_C(1126259640) * rate;
        for (int64_t i = first - rate; i <= first + rate; i++) {
            const chirp_gps time = chirp_gps_of_sample(i, rate);
            assert_true(chirp_gps_to_sample(time, rate) == i);
            assert_true(chirp_gps_to_sample(time + 1, rate) == i + 1);
        }
    }
    assert_true(chirp_gps_of_sample(INT64_C(1126259640) * 4096 + 1024, 4096) ==
                INT64_C(1126259640250000000));
    assert_true(chirp_gps_to_sample(INT64_C(5100000000), 10) == 51);
    assert_true(chirp_gps_of_sample(-1, 512) == -1953125);
    assert_true(chirp_gps_to_sample(-1953125, 512) == -1);
}

static void sets_agree_with_a_table_of_flags(void **state)
{
    (void)state;
    enum { N = 64 };
    bool flags[N] = {false};
    chirp_segments set = {0}, clipped = {0};
    chirp_error err;
    uint32_t random = 1;
    for (int step = 0; step < 5000; step++) {
        random = random * 1664525 + 1013904223;
        const int64_t start = (random >> 8) % (N - 8);
        const chirp_segment segment = {start, start + (random >> 20) % 8};
        const bool add = random >> 31;
        assert_ok((add ? chirp_segments_add : chirp_segments_remove)(&set, segment, &err), err);
        for (int64_t t = segment.start; t < segment.end; t++)
            flags[t] = add;

        const chirp_segment within = {10, 50};
        assert_ok(chirp_segments_clip(&set, within, &clipped, &err), err);
        size_t runs = 0;
        for (int64_t t = 0; t < N; t++) {
            const chirp_segment unit = {t, t + 1};
            runs += flags[t] && (t == 0 || !flags[t - 1]);
            assert_int_equal(chirp_segments_length(&set, unit), flags[t]);
            assert_int_equal(chirp_segments_length(&clipped, unit),
                             flags[t] && t >= within.start && t < within.end);
        }
        assert_int_equal(set.count, runs);
    }
    chirp_segments_free(&set);
    chirp_segments_free(&clipped);
}

static void many_are_added_in_any_order(void **state)
{
    (void)state;
    const chirp_segment many[] = {{30, 40}, {7, 7}, {12, 20}, {32, 34}, {1, 2}, {9, 8}, {40, 41}};
    const chirp_segment want[] = {{1, 2}, {10, 20}, {30, 41}};
    chirp_segments set = {0};
    chirp_error err;
    assert_ok(chirp_segments_add_all(&set, NULL, 0, &err), err);
    assert_ok(chirp_segments_add(&set, (chirp_segment){10, 15}, &err), err);
    assert_ok(chirp_segments_add_all(&set, many, sizeof many / sizeof *many, &err), err);
    assert_int_equal(set.count, 3);
    assert_memory_equal(set.items, want, sizeof want);
    chirp_segments_free(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_and_times_convert_exactly),
        cmocka_unit_test(sets_agree_with_a_table_of_flags),
        cmocka_unit_test(many_are_added_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
