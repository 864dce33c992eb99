/* Backgrounds and ledgers, saved and read back. */
#include "support/support.h"

#include "coinc/background.h"
#include "h5/stored.h"
#include "sink/ledger.h"

static chirp_error err;

static chirp_h5 *create(void)
{
    chirp_h5 *file;
    assert_ok(chirp_h5_create(test_scratch("stored.h5").text, &file, &err), err);
    return file;
}

static chirp_h5 *reopen(chirp_h5 *file)
{
    assert_ok(chirp_h5_commit(file, &err), err);
    chirp_h5_close(file);
    assert_ok(chirp_h5_open(test_scratch("stored.h5").text, &file, &err), err);
    return file;
}

static void loaded_backgrounds_pool(void **state)
{
    (void)state;
    static chirp_background empty, saved = {.live_s = 100}, loaded;
    chirp_background_add(&saved, 5);
    chirp_background_add_above(&saved, 300, 20);
    chirp_h5 *file = create();
    assert_ok(chirp_background_save(&saved, file, "a/b", &err), err);
    assert_ok(chirp_background_save(&empty, file, "empty", &err), err);
    file = reopen(file);
    assert_ok(chirp_background_load(&loaded, file, "a/b", &err), err);
    assert_ok(chirp_background_load(&loaded, file, "empty", &err), err);
    assert_ok(chirp_background_load(&loaded, file, "a/b", &err), err);
    chirp_h5_close(file);
    assert_near(loaded.live_s, 200, 0);
    assert_int_equal(chirp_background_louder(&loaded, 4), 2);
    assert_int_equal(chirp_background_louder(&loaded, 10), 0);
    assert_int_equal(chirp_background_louder(&loaded, 30), 2);
}

static void the_parts_of_a_ledger_join_up(void **state)
{
    (void)state;
    chirp_ledger saved = {0}, loaded = {0};
    const chirp_gate gates[] = {{15, 60, {14, 16}}, {45, 1e9, {44, 46}}};
    assert_ok(chirp_ledger_enter(&saved, (chirp_segment){10, 20}, NULL, &err), err);
    assert_ok(chirp_ledger_enter(&saved, (chirp_segment){25, 40}, "rain", &err), err);
    assert_ok(chirp_ledger_enter(&saved, (chirp_segment){40, 50}, NULL, &err), err);
    assert_ok(chirp_ledger_add_gates(&saved, gates, 2, &err), err);
    const char *const groups[] = {"none", "early", "late"};
    const chirp_segment parts[] = {{0, 5}, {5, 30}, {30, 99}};
    chirp_h5 *file = create();
    for (int i = 0; i < 3; i++)
        assert_ok(chirp_ledger_save(&saved, parts[i], file, groups[i], &err), err);
    file = reopen(file);
    for (int i = 0; i < 3; i++)
        assert_ok(chirp_ledger_load(&loaded, file, groups[i], &err), err);
    chirp_h5_close(file);
    assert_int_equal(loaded.count, 4);
    for (size_t i = 0; i < 4; i++)
        assert_memory_equal(&loaded.entries[i].span, &saved.entries[i].span, sizeof(chirp_segment));
    assert_null(loaded.entries[0].reason);
    assert_string_equal(loaded.entries[1].reason, "no data");
    assert_string_equal(loaded.entries[2].reason, "rain");
    assert_int_equal(loaded.gate_count, 2);
    assert_memory_equal(loaded.gates, gates, sizeof gates);
    chirp_ledger_free(&saved);
    chirp_ledger_free(&loaded);
}

static void a_later_format_is_refused(void **state)
{
    (void)state;
    chirp_h5 *file = create();
    chirp_h5_write_version(file, 2);
    file = reopen(file);
    assert_ok(chirp_h5_check_version(file, 2, &err), err);
    assert_int_equal(chirp_h5_check_version(file, 1, &err), CHIRP_ERR_INPUT);
    chirp_h5_close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loaded_backgrounds_pool),
        cmocka_unit_test(the_parts_of_a_ledger_join_up),
        cmocka_unit_test(a_later_format_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
