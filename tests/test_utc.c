/* UTC as people type it. The GPS times are LAL's. */
#include "support/support.h"

#include "config/value.h"
#include "core/hd.h"
#include "core/utc.h"

static chirp_error err;

static void dates_are_read_in_their_usual_forms(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double gps_s;
    } cases[] = {
        {"1187008882.4", 1187008882.4},
        {"2017-08-17 12:41:04.4", 1187008882.4},
        {"2017-08-17T12:41:04Z", 1187008882},
        {"2017-08-17 12:41:04 UTC", 1187008882},
        {"2017-08-17T14:41:04+02:00", 1187008882},
        {"2017-08-17 07:41:04 -0500", 1187008882},
        {"2017/08/17 12:41", 1187008878},
        {"Aug 17 2017 12:41:04 GMT", 1187008882},
        {"August 17, 2017, 12:41:04 utc", 1187008882},
        {"17 aug 2017 12:41:04", 1187008882},
        {"2017-8-17", 1186963218},
        {"2015-09-14 09:50:45", 1126259462},
        {"2016-12-31 23:59:59", 1167264016},
        {"2016-12-31 23:59:60", 1167264017},
        {"2017-01-01", 1167264018},
        {"1980-01-06 00:00:01", 1},
    };
    for (size_t i = 0; i < CHIRP_COUNT(cases); i++) {
        double gps_s;
        assert_ok(chirp_value_time(cases[i].text, &gps_s, &err), err);
        assert_near(gps_s, cases[i].gps_s, 1e-6);
    }
}

static void what_is_no_date_or_is_ambiguous_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "08/09/2017", "17-08-09",         "2017-02-30",          "2017-13-01",
        "1979-12-31", "2017-08-17 25:00", "2017-08-17 12:41:60", "2017-08-17 12:41 CEST",
        "-5",         "yesterday",        "2017-08-17 12",       "2017-08-17 1:41 pm",
        "1e300"};
    for (size_t i = 0; i < CHIRP_COUNT(texts); i++) {
        double gps_s;
        if (chirp_value_time(texts[i], &gps_s, &err) != CHIRP_ERR_CONFIG)
            fail_msg("'%s' was taken as GPS %.0f", texts[i], gps_s);
    }
}

static void times_are_written_through_a_leap_second(void **state)
{
    (void)state;
    assert_string_equal(chirp_utc_text(1187008882 * CHIRP_SECOND + 9).text, "2017-08-17 12:41:04");
    assert_string_equal(chirp_utc_text(1167264016 * CHIRP_SECOND).text, "2016-12-31 23:59:59");
    assert_string_equal(chirp_utc_text(1167264017 * CHIRP_SECOND).text, "2016-12-31 23:59:60");
    assert_string_equal(chirp_utc_text(1167264018 * CHIRP_SECOND).text, "2017-01-01 00:00:00");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dates_are_read_in_their_usual_forms),
        cmocka_unit_test(what_is_no_date_or_is_ambiguous_is_refused),
        cmocka_unit_test(times_are_written_through_a_leap_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
