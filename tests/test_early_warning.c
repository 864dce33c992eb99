/* Neutron stars are announced before they merge. */
#include "support/results.h"

#include "chirp/sim.h"
#include "core/file.h"
#include "core/hd.h"
#include "place/thin.h"
#include "support/filtering.h"
#include "support/waiting.h"

#include <signal.h>
#include <stdlib.h>

enum { START_S = 1400000000 };
static const double MERGER_S = 120.3;

static void write_frames(const char *folder, const char *duration)
{
    char signals[1100];
    snprintf(signals, sizeof signals, "injections.file=%s", test_scratch("signal.txt").text);
    test_run_ok("simulate", "--sample-rate=2048", "--duration", duration, "-s", signals, "-o",
                folder);
}

/* The daemon gets no strain later than 12 s before the merger, which leaves 2 s for latency. */
static void a_binary_of_snr_30_is_announced_from_strain_that_ends_12_s_early(void **state)
{
    (void)state;
    const test_process listed =
        test_run_ok("simulate", "--sample-rate=2048", "--duration=124", "--signal=1.4,1.4",
                    "--merger=120.3", "--snr=30", "-o", test_scratch("whole").text);
    test_write_text("signal.txt", listed.out);
    const test_path frames = test_scratch("frames"), out = test_scratch("out");
    write_frames(frames.text, "108");
    const test_path bank = test_scratch("bank.h5");
    test_run_ok("bank", "-s", "bank.mass_min=1.37", "-s", "bank.mass_max=1.43", "-o", bank.text);

    chirp_error err;
    chirp_path h1, l1;
    assert_ok(chirp_path_format(&h1, &err, "H1:%s", frames.text), err);
    assert_ok(chirp_path_format(&l1, &err, "L1:%s", frames.text), err);
    const test_path settings =
        test_write_text("early.cfg", "early_warning = { frequencies = [49, 38]; };");
    const test_process daemon = test_start("serve", "-c", settings.text, "--bank", bank.text, "-o",
                                           out.text, h1.text, l1.text);
    assert_eventually(test_count_in_file(test_log_path(daemon).text, "caught up") > 0);
    test_succeeded(test_finish(daemon, SIGTERM));

    json_t *near = test_near(test_candidates(out.text), START_S + MERGER_S, 1);
    json_t *first = json_array_get(near, 0),
           *last = json_array_get(near, json_array_size(near) - 1);
    assert_true(json_is_true(test_member(last, "early_warning")));
    assert_true(json_equal(test_member(first, "event_id"), test_member(last, "event_id")));
    assert_near(test_number(last, "cutoff_hz"), 49, 0);
    assert_near(test_number(last, "gps"), START_S + MERGER_S, 0.2);
    assert_near(test_number(last, "chirp_mass"), 1.4 * pow(2, -0.2), 0.002);
    assert_in_range(test_number(last, "network_snr"), 12, 19);
}

/* Each signal is a template of the whole bank, and the thinned one must ring nearly as loudly. */
static void a_thinned_bank_loses_little(void **state)
{
    enum { COUNT = 3000 };
    static chirp_template all[COUNT], kept[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        double u[3];
        chirp_uniform_fill(3, 0, i, 3, u);
        all[i] = (chirp_template){2.2 + 0.04 * u[0],    1.8 + 0.03 * u[1], 0.1 * u[2] - 0.05, 0, 0,
                                  CHIRP_MODEL_TAYLORF2, CHIRP_ORDER_35PN};
    }
    chirp_error err;
    chirp_bank *bank;
    chirp_thinned thinned;
    chirp_engine_options options = test_engine_options(state, CHIRP_ENGINE_FAST);
    options.cut_hz = 49;
    assert_ok(chirp_bank_create(all, COUNT, &bank, &err), err);
    assert_ok(chirp_thin_bank(bank, options.f_low_hz, options.cut_hz, &thinned, &err), err);
    assert_in_range(thinned.count, 10, COUNT / 10);
    for (size_t i = 0; i < thinned.count; i++)
        kept[i] = all[thinned.rows[i]];
    for (size_t i = 0; i < 5; i++) {
        test_block *block = test_block_create(64, options.sample_rate_hz, 0);
        test_block_add_signal(block, all[i], options.f_low_hz, 20, 62);
        chirp_triggers own = test_filter(&options, &all[i], 1, &block->block);
        chirp_triggers best = test_filter(&options, kept, thinned.count, &block->block);
        assert_true(test_loudest(&best).snr > 0.97 * test_loudest(&own).snr);
        chirp_triggers_free(&own);
        chirp_triggers_free(&best);
        test_block_free(block);
    }
    chirp_thinned_free(&thinned);
    chirp_bank_free(bank);
}

static void cuts_that_cannot_warn_are_refused(void **state)
{
    (void)state;
    assert_refused(test_run("config", "-s", "early_warning.frequencies=25"), 2, "26.4");
    assert_refused(test_run("config", "-s", "early_warning.frequencies=38 38"), 2, "twice");
    assert_refused(test_run("config", "-s", "early_warning.frequencies=38,soon"), 2, "soon");
    chirp_error err;
    chirp_path h1;
    assert_ok(chirp_path_format(&h1, &err, "H1:%s", test_scratch("empty").text), err);
    assert_ok(chirp_make_folders(h1.text + 3, &err), err);
    assert_refused(test_run("serve", "-s", "early_warning.frequencies=49", "--bank",
                            test_write_text("heavy.txt", "mass1 mass2\n30 30\n").text, "-o",
                            test_scratch("refused").text, h1.text),
                   2, "before its merger");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_binary_of_snr_30_is_announced_from_strain_that_ends_12_s_early),
        ON_CPU(a_thinned_bank_loses_little),
        cmocka_unit_test(cuts_that_cannot_warn_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
