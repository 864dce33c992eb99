#include "support/ramp.h"

#include "source/names.h"

#include <stdio.h>

double ramp[SECONDS * RATE];

int fill_ramp(void **state)
{
    (void)state;
    for (size_t i = 0; i < CHIRP_COUNT(ramp); i++)
        ramp[i] = (double)i + 1;
    return 0;
}

test_path write_ramp(const char *name, const char *channel, int from_s, int to_s)
{
    return test_write_series(name, (test_series){channel, (double)(TEST_GPS_S + from_s), RATE,
                                                 ramp + from_s * RATE,
                                                 (size_t)(to_s - from_s) * RATE, false});
}

test_path write_without_strain(const char *name)
{
    const test_path path = test_scratch(name);
    chirp_h5 *file;
    chirp_error err;
    assert_ok(chirp_h5_create(path.text, &file, &err), err);
    chirp_h5_write(file, "mass1", CHIRP_H5_F64, ramp, 4);
    assert_ok(chirp_h5_commit(file, &err), err);
    chirp_h5_close(file);
    return path;
}

test_path frame_name(const char *folder, int second)
{
    test_path name;
    snprintf(name.text, sizeof name.text, "%s/X-TEST-%lld-1.hdf5", folder,
             (long long)(TEST_GPS_S + second));
    return name;
}

void check_stretches(chirp_source *source, const stretch *want, size_t count)
{
    const stretch *end = want + count;
    chirp_reader *reader;
    chirp_error err;
    assert_ok(chirp_reader_create(source, 0, true, &reader, &err), err);
    for (chirp_gps time = test_gps(0); want < end;) {
        chirp_strain got;
        assert_ok(chirp_reader_read(reader, (chirp_segment){time, test_gps(SECONDS)}, &got, &err),
                  err);
        assert_true(got.span.start == time && got.span.end > time);
        assert_true(got.span.end <= test_gps(want->end_s));
        assert_int_equal(got.reason, want->reason);
        for (size_t i = 0; !got.reason && i < got.count; i++)
            assert_near(got.samples[i], (double)(got.first - TEST_GPS_S * RATE) + (double)i + 1, 0);
        time = got.span.end;
        if (time == test_gps(want->end_s))
            want++;
    }
    chirp_reader_free(reader);
}

void assert_not_opened_with(const chirp_source_options *options, const char *input,
                            const char *text)
{
    chirp_source *source;
    chirp_error err;
    const chirp_status status = chirp_source_open(options, &input, 1, &source, &err);
    assert_true(status == CHIRP_ERR_INPUT || status == CHIRP_ERR_CONFIG);
    assert_null(source);
    assert_contains(err.message, chirp_input_parse(input).path);
    assert_contains(err.message, text);
}

void assert_not_opened(const char *input, bool follow, const char *text)
{
    assert_not_opened_with(&(chirp_source_options){.follow = follow}, input, text);
}

chirp_source *open_with(const chirp_source_options *options, const char *input)
{
    chirp_source *source;
    chirp_error err;
    assert_ok(chirp_source_open(options, &input, 1, &source, &err), err);
    return source;
}
