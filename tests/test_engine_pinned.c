/* The direct engine against PyCBC's matched filter of GW151226. */
#include "support/filtering.h"

#include "core/table.h"
#include "dsp/fft.h"
#include "h5/h5.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 4096, SECONDS = 32, LENGTH = RATE * SECONDS };

static double number(const chirp_table *table, const char *name)
{
    chirp_error err;
    double value = 0;
    assert_ok(chirp_table_number(table, chirp_table_find(table, name), &value, &err), err);
    return value;
}

static const char *text(const chirp_table *table, const char *name)
{
    return chirp_table_text(table, chirp_table_find(table, name));
}

static void read_psd(const char *detector, chirp_psd *psd)
{
    char name[64];
    snprintf(name, sizeof name, "expected/gw151226_psd_%s.txt", detector);
    chirp_error err;
    chirp_psd coarse;
    chirp_table *table;
    assert_ok(chirp_table_open(test_data(name).text, &table, &err), err);
    assert_ok(chirp_psd_create(0.125, RATE / 2.0, &coarse, &err), err);
    for (bool found; chirp_table_next(table, &found, &err) == CHIRP_OK && found;)
        coarse.values[lround(8 * strtod(chirp_table_text(table, 0), NULL))] =
            strtod(chirp_table_text(table, 1), NULL);
    chirp_table_close(table);
    assert_ok(chirp_psd_create(1.0 / SECONDS, RATE / 2.0, psd, &err), err);
    for (int k = 0; k < 1024 * SECONDS; k++)
        psd->values[k] = chirp_psd_at(&coarse, (double)k / SECONDS);
    chirp_psd_free(&coarse);
}

/* The reference's high-pass is left out: it moves no result by more than 3e-5. */
static test_block *read_block(const char *detector)
{
    char name[64];
    snprintf(name, sizeof name, "strain/%c-%s_LOSC_4_V2-1135136334-32.hdf5", detector[0], detector);
    chirp_error err;
    chirp_h5 *file;
    assert_ok(chirp_h5_open(test_data(name).text, &file, &err), err);
    double *strain = fftw_alloc_real(LENGTH);
    assert_ok(chirp_h5_read(file, "strain/Strain", CHIRP_H5_F64, 0, LENGTH, strain, &err), err);
    chirp_h5_close(file);
    for (int i = 0; i < RATE; i++) {
        const double window = (1 - cos(CHIRP_PI * i / RATE)) / 2;
        strain[i] *= window;
        strain[LENGTH - 1 - i] *= window;
    }
    test_block *block = test_block_create(SECONDS, RATE, 0);
    chirp_psd_free(&block->psd);
    read_psd(detector, &block->psd);
    test_block_whiten(block, strain, 0);
    fftw_free(strain);
    return block;
}

static chirp_template template_of(const chirp_table *row)
{
    const char *name = text(row, "template");
    return (chirp_template){number(row, "mass1"),
                            number(row, "mass2"),
                            number(row, "spin1z"),
                            number(row, "spin2z"),
                            30,
                            strcmp(name, "imrphenomd") ? CHIRP_MODEL_TAYLORF2
                                                       : CHIRP_MODEL_IMRPHENOMD,
                            strcmp(name, "taylorf2_2pn") ? CHIRP_ORDER_35PN : CHIRP_ORDER_2PN};
}

static void assert_series(const chirp_table *result, const chirp_triggers *series)
{
    chirp_error err;
    chirp_table *row;
    assert_ok(chirp_table_open(test_data("expected/gw151226_snr_series.csv").text, &row, &err),
              err);
    size_t count = 0;
    for (bool found; chirp_table_next(row, &found, &err) == CHIRP_OK && found;) {
        if (strcmp(text(row, "ifo"), text(result, "ifo")) != 0 ||
            strcmp(text(row, "template"), text(result, "template")) != 0)
            continue;
        assert_true(count < series->count);
        const chirp_trigger got = series->items[count++];
        assert_int_equal(got.sample, number(row, "index"));
        assert_near(got.snr * cosf(got.phase_rad), number(row, "z_re"), 0.005 * got.snr);
        assert_near(got.snr * sinf(got.phase_rad), number(row, "z_im"), 0.005 * got.snr);
        assert_near(got.chisq / number(row, "chisq"), 1, 0.01);
    }
    assert_int_equal(count, series->count);
    chirp_table_close(row);
}

static void trigger_and_series_are_pycbcs(void **state)
{
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_DIRECT);
    options.sample_rate_hz = RATE;
    chirp_error err;
    chirp_table *row;
    assert_ok(chirp_table_open(test_data("expected/gw151226_filter.csv").text, &row, &err), err);
    int rows = 0;
    for (bool found; chirp_table_next(row, &found, &err) == CHIRP_OK && found; rows++) {
        test_block *block = read_block(text(row, "ifo"));
        const chirp_template tmpl = template_of(row);
        chirp_triggers triggers = test_filter(&options, &tmpl, 1, &block->block);
        const chirp_trigger got = test_loudest(&triggers);
        assert_int_equal(got.sample, number(row, "index"));
        assert_near(got.snr / number(row, "snr"), 1, 0.005);
        assert_near(got.sigmasq / number(row, "sigmasq"), 1, 0.005);
        assert_near(got.phase_rad, number(row, "phase"), 0.01);
        assert_near(got.chisq / number(row, "chisq"), 1, 0.01);
        assert_near(chirp_trigger_reweighted_snr(&got) / number(row, "reweighted_snr"), 1, 0.005);
        chirp_triggers_free(&triggers);

        block->block.first = got.sample - 32;
        block->block.end = got.sample + 33;
        triggers = test_snr_series(&options, &tmpl, &block->block, 1);
        assert_series(row, &triggers);
        chirp_triggers_free(&triggers);
        test_block_free(block);
    }
    assert_int_equal(rows, 6);
    chirp_table_close(row);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_BOTH(trigger_and_series_are_pycbcs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
