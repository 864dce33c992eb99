#include "chirp/condition.h"
#include "dsp/fft.h"
#include "support/program.h"
#include "support/strain_files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 1024, RAW_RATE = 2048, SECONDS = 1024 };

static chirp_psd design;
static double noise[SECONDS * RAW_RATE], strain[SECONDS * RAW_RATE];
static chirp_conditioned got, other;
static const chirp_condition_options defaults = {RATE, 24, 50, 4, 1, .drift_window_s = 16};

static int set_up(void **state)
{
    (void)state;
    chirp_noise *maker;
    chirp_error err;
    assert_ok(chirp_psd_design(RAW_RATE / 2.0, &design, &err), err);
    assert_ok(chirp_noise_create(&design, RAW_RATE, 7, "H1", &maker, &err), err);
    chirp_noise_fill(maker, TEST_GPS_S * RAW_RATE, CHIRP_COUNT(noise), noise);
    chirp_noise_free(maker);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    chirp_psd_free(&design);
    chirp_conditioned_free(&got);
    chirp_conditioned_free(&other);
    return 0;
}

static test_series part_of(const double *samples, double from_s, double to_s)
{
    return (test_series){"H1:STRAIN",
                         (double)TEST_GPS_S + from_s,
                         RAW_RATE,
                         samples + (size_t)(from_s * RAW_RATE),
                         (size_t)((to_s - from_s) * RAW_RATE),
                         false};
}

/* Conditions the strides up to `end_s` in turn, and keeps the last. Frees the source. */
static void condition_source(chirp_source *source, const chirp_condition_options *options,
                             int64_t start_s, int64_t stride_s, int64_t end_s,
                             chirp_conditioned *out)
{
    chirp_conditioner *conditioner;
    chirp_error err;
    assert_ok(chirp_conditioner_create(options, source, 0, &conditioner, &err), err);
    for (int64_t t = start_s; t < end_s; t += stride_s)
        assert_ok(chirp_condition(conditioner, t, t + stride_s, out, &err), err);
    chirp_conditioner_free(conditioner);
    chirp_source_free(source);
}

static void condition(test_series series, const chirp_condition_options *options, int from_s,
                      int to_s, chirp_conditioned *out)
{
    condition_source(test_open_files(test_write_series("strain.h5", series).text), options,
                     TEST_GPS_S + from_s, to_s - from_s, TEST_GPS_S + to_s, out);
}

static size_t index_of(const chirp_conditioned *c, double offset_s)
{
    return (size_t)lround(((double)(TEST_GPS_S - c->epoch_s) + offset_s) * RATE);
}

/* The mean of |z|^2 for an inspiral's f^(-7/6) amplitude, over all the covered time. */
static double mean_z_squared(const chirp_block *block)
{
    const size_t n = block->length;
    float *samples = fftwf_alloc_real(n);
    chirp_complex *spectrum = fftwf_malloc((n / 2 + 1) * sizeof *spectrum);
    memcpy(samples, block->whitened, n * sizeof *samples);
    chirp_fftf_r2c(n, samples, spectrum);
    double covered = 0, sum = 0, norm = 0;
    for (size_t i = 0; i < n / CHIRP_CELL; i++)
        covered += (double)block->coverage[i] * CHIRP_CELL;
    for (size_t k = 24 * n / RATE; k < n / 2; k++) {
        const double f_hz = (double)k * RATE / (double)n;
        const double weight = pow(f_hz, -7.0 / 3) / chirp_psd_at(block->psd, f_hz);
        sum += weight * chirp_cpower(spectrum[k]);
        norm += weight;
    }
    fftwf_free(samples);
    fftwf_free(spectrum);
    return 2 * sum / (norm * covered);
}

static double peak_between(const chirp_conditioned *c, double from_s, double to_s)
{
    double peak = 0;
    for (size_t i = index_of(c, from_s); i < index_of(c, to_s); i++) {
        assert_true(isfinite(c->block.whitened[i]));
        peak = fmax(peak, fabsf(c->block.whitened[i]));
    }
    return peak;
}

static void gaussian_noise_gives_a_mean_z_squared_of_two(void **state)
{
    (void)state;
    const int lengths_s[] = {12, 32, 256};
    for (size_t i = 0; i < CHIRP_COUNT(lengths_s); i++) {
        const int length = lengths_s[i], count = SECONDS / length;
        double mean = 0;
        for (int t = 0; t < count * length; t += length) {
            condition(part_of(noise, t, t + length), &defaults, t, t + length, &got);
            assert_int_equal(got.gate_count, 0);
            mean += mean_z_squared(&got.block) / count;
        }
        assert_near(mean, 2, 0.02);
    }
    chirp_condition_options options = defaults;
    options.psd = &design;
    condition(part_of(noise, 0, SECONDS), &options, 0, SECONDS, &got);
    assert_near(mean_z_squared(&got.block), 2, 0.02);
}

static double burst(double t_s, double f_hz, double width_s)
{
    return exp(-t_s * t_s / (2 * width_s * width_s)) * cos(2 * CHIRP_PI * f_hz * t_s);
}

/* With a flat PSD whitening only scales, so the right output is known sample by sample. */
static void a_signal_keeps_its_time_and_size_at_any_rate(void **state)
{
    (void)state;
    const double level = 1e-46, amplitude = 1e-21, gain = sqrt(2 / (RATE * level));
    double values[] = {level, level};
    const chirp_psd flat = {RATE, 2, values};
    chirp_condition_options options = defaults;
    options.psd = &flat;
    for (int rate = RATE; rate <= 16384; rate *= 4) {
        const double start_s = 3.0 / rate;
        for (int i = 0; i < 8 * rate; i++) {
            const double t_s = start_s + (double)i / rate;
            const double alias = rate > RATE ? sin(2 * CHIRP_PI * 900 * t_s) : 0;
            strain[i] = amplitude * (burst(t_s - 4.0003, 150, 0.01) + alias + 100);
        }
        condition(
            (test_series){"H1:X", (double)TEST_GPS_S + start_s, rate, strain, 8 * rate, false},
            &options, 0, 8, &got);
        for (int i = 3 * RATE; i < 5 * RATE; i++)
            assert_near(got.block.whitened[index_of(&got, 0) + i] / (gain * amplitude),
                        burst((double)i / RATE - 4.0003, 150, 0.01), 1e-3);
        assert_near(chirp_psd_at(got.block.psd, 150) / level, 1, 1e-3);
        assert_true(isinf(chirp_psd_at(got.block.psd, 20)));
    }
}

static void assert_same_block(double tolerance)
{
    assert_true(got.epoch_s == other.epoch_s && got.block.length > 0);
    assert_int_equal(got.block.length, other.block.length);
    for (size_t i = 0; i < got.block.length; i++)
        assert_near(got.block.whitened[i], other.block.whitened[i], tolerance);
}

static void blocks_do_not_depend_on_files_or_on_where_a_run_starts(void **state)
{
    (void)state;
    memcpy(strain, noise, sizeof strain);
    strain[(size_t)(375.3 * RAW_RATE)] = NAN;
    strain[390 * RAW_RATE] = 1e-17;
    condition(part_of(strain, 0, 700), &defaults, 384, 448, &got);
    const double cuts_s[] = {0, 100, 383.125, 384, 385, 385 + 1.0 / 256, 447.5, 700};
    for (size_t i = 0; i + 1 < CHIRP_COUNT(cuts_s); i++) {
        char name[32];
        snprintf(name, sizeof name, "cuts/%zu.h5", 9 - i);
        test_write_series(name, part_of(strain, cuts_s[i], cuts_s[i + 1]));
    }
    condition_source(test_open_files(test_scratch("cuts").text), &defaults, TEST_GPS_S, 64,
                     TEST_GPS_S + 448, &other);
    assert_same_block(0);
    assert_int_equal(got.gate_count, 1);
}

static void float_and_double_strain_agree(void **state)
{
    (void)state;
    test_series series = part_of(noise, 0, 32);
    condition(series, &defaults, 0, 32, &got);
    series.as_float = true;
    condition(series, &defaults, 0, 32, &other);
    assert_same_block(1e-3);
}

static void assert_skipped(size_t i, double from_s, double to_s, chirp_skip_reason reason)
{
    assert_true(i < got.skipped_count);
    assert_near(chirp_gps_seconds(got.skipped[i].span.start - test_gps(0)), from_s, 0);
    assert_near(chirp_gps_seconds(got.skipped[i].span.end - test_gps(0)), to_s, 0);
    assert_int_equal(got.skipped[i].reason, reason);
}

static void nan_is_a_gap_and_every_second_is_accounted_for(void **state)
{
    (void)state;
    condition(part_of(noise, 0, 256), &defaults, -64, 320, &other);
    memcpy(strain, noise, sizeof strain);
    for (int i = 100 * RAW_RATE; i < 101 * RAW_RATE; i++)
        strain[i] = NAN;
    condition(part_of(strain, 0, 256), &defaults, -64, 320, &got);
    assert_int_equal(got.skipped_count, 5);
    assert_skipped(0, 0, 0.25, CHIRP_SKIP_EDGE);
    assert_skipped(1, 99.75, 100, CHIRP_SKIP_EDGE);
    assert_skipped(2, 100, 101, CHIRP_SKIP_NOT_FINITE);
    assert_skipped(3, 101, 101.25, CHIRP_SKIP_EDGE);
    assert_skipped(4, 255.75, 256, CHIRP_SKIP_EDGE);
    assert_true(chirp_segments_length(&got.analysed, (chirp_segment){0, INT64_MAX}) ==
                254 * CHIRP_SECOND);
    assert_near(peak_between(&got, 99.75, 101.25), 0, 0);
    assert_near(got.block.coverage[index_of(&got, 100.5) / CHIRP_CELL], 0, 0);
    assert_near(got.block.coverage[index_of(&got, 101.375) / CHIRP_CELL], 1, 0);
    for (size_t i = index_of(&got, 101.5); i < got.block.end; i++)
        assert_near(got.block.whitened[i], other.block.whitened[i], 0.25);
}

static void a_change_of_sample_rate_costs_only_its_edges(void **state)
{
    (void)state;
    for (size_t i = 0; i < 32 * RATE; i++)
        strain[i] = noise[2 * i];
    const test_series slow = {"H1:STRAIN", (double)TEST_GPS_S, RATE, strain, 32 * RATE, false};
    condition_source(test_open_files(test_write_series("slow.h5", slow).text,
                                     test_write_series("fast.h5", part_of(noise, 32, 64)).text),
                     &defaults, TEST_GPS_S, 64, TEST_GPS_S + 64, &got);
    assert_int_equal(got.skipped_count, 3);
    assert_skipped(1, 31.75, 32.25, CHIRP_SKIP_EDGE);
}

/* The sum of the squares of a whitened signal is its squared SNR. */
static void an_injection_without_noise_has_its_expected_snr(void **state)
{
    (void)state;
    chirp_injection injection = {
        .binary = {12, 9, 0, 0, 20, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
        .gps_s = (double)TEST_GPS_S + 20.3,
        .distance_mpc = 400};
    chirp_condition_options options = defaults;
    options.psd = &design;
    options.injections = &(chirp_injections){&injection, 1};
    options.sample_rate_hz = RAW_RATE;
    options.gate_threshold = 0;
    memset(strain, 0, 32 * RAW_RATE * sizeof *strain);
    condition(part_of(strain, 0, 32), &options, 0, 32, &got);
    const double want = chirp_injection_snr(&injection, chirp_detector_find("H1"), &design, 24);
    double sum = 0;
    for (size_t i = 0; i < got.block.length; i++)
        sum += pow(got.block.whitened[i], 2);
    assert_near(sqrt(sum) / want, 1, 0.01);
}

static void strain_that_cannot_be_whitened_is_skipped_with_the_reason(void **state)
{
    (void)state;
    condition(part_of(noise, 0, 8), &defaults, 0, 256, &got);
    assert_int_equal(got.block.length, 0);
    assert_int_equal(got.analysed.count, 0);
    assert_skipped(1, 0.25, 7.75, CHIRP_SKIP_NO_PSD);

    for (size_t i = 0; i < 32 * RAW_RATE; i++)
        strain[i] = 1000 * noise[i];
    chirp_condition_options options = defaults;
    options.psd = &design;
    condition(part_of(strain, 0, 32), &options, 0, 256, &got);
    assert_int_equal(got.block.length, 0);
    assert_skipped(1, 0.25, 31.75, CHIRP_SKIP_MISFIT);

    for (size_t i = 0; i < 32 * RAW_RATE; i++)
        strain[i] = 1e21 * noise[i];
    condition(part_of(strain, 0, 32), &defaults, 0, 256, &got);
    assert_int_equal(got.block.length, 0);
    assert_skipped(1, 0.25, 31.75, CHIRP_SKIP_NOT_STRAIN);

    for (size_t i = 0; i < 64 * RAW_RATE; i++)
        strain[i] = (i / RAW_RATE / 8 == 3 ? 1000 : 1) * noise[i];
    condition(part_of(strain, 0, 64), &options, 0, 256, &got);
    assert_int_equal(got.skipped[1].reason, CHIRP_SKIP_LOUD);
    assert_near(chirp_gps_seconds(got.skipped[1].span.end - got.skipped[1].span.start), 9, 1);
}

static void a_line_that_a_psd_file_lacks_is_no_glitch(void **state)
{
    (void)state;
    for (int i = 0; i < 32 * RAW_RATE; i++)
        strain[i] = 2 * noise[i];
    chirp_condition_options options = defaults;
    options.psd = &design;
    condition(part_of(strain, 0, 32), &options, 0, 32, &got);
    assert_near(got.misfit, 2, 0.1);

    for (int i = 0; i < 32 * RAW_RATE; i++)
        strain[i] = noise[i] + 1e-20 * sin(2 * CHIRP_PI * 490.1 * i / RAW_RATE);
    strain[20 * RAW_RATE] += 1e-17;
    condition(part_of(strain, 0, 32), &options, 0, 32, &got);
    assert_true(peak_between(&got, 4, 16) > 2 * options.gate_threshold);
    assert_int_equal(got.skipped_count, 2);
    assert_int_equal(got.gate_count, 1);
    assert_true(got.gates[0].peak == test_gps(20));
}

static void glitches_are_gated_at_any_size_and_stride(void **state)
{
    (void)state;
    const double times_s[] = {20, 40, 40.375, 40.875}, sizes[] = {3e-20, 1e-18, 1e-15, 1};
    for (size_t s = 0; s < CHIRP_COUNT(sizes); s++) {
        const int from_s = s % 2 ? 16 : 0, to_s = s % 2 ? 48 : 64;
        condition(part_of(noise, 0, 64), &defaults, from_s, to_s, &other);
        memcpy(strain, noise, 64 * RAW_RATE * sizeof *strain);
        for (size_t i = 0; i < CHIRP_COUNT(times_s); i++)
            strain[(size_t)(times_s[i] * RAW_RATE)] += sizes[s];
        condition(part_of(strain, 0, 64), &defaults, from_s, to_s, &got);
        assert_int_equal(got.gate_count, CHIRP_COUNT(times_s));
        for (size_t i = 0; i < CHIRP_COUNT(times_s); i++) {
            const chirp_gate gate = got.gates[i];
            assert_true(gate.peak == test_gps(times_s[i]));
            /* A corrupt sample's rounding errors spoil its whole second, wherever in it it falls.
             */
            if (sizes[s] < 1)
                assert_near(chirp_gps_seconds(gate.peak - gate.zeroed.start),
                            chirp_gps_seconds(gate.zeroed.end - gate.peak), 0.05);
            assert_near(peak_between(&got, times_s[i] - 0.03, times_s[i] + 0.03), 0, 0);
        }
        assert_int_equal(got.analysed.count, 1);
        assert_true(peak_between(&got, 16, 48) < 5.5);
        for (size_t i = index_of(&got, 22); i < index_of(&got, 38); i++)
            assert_near(got.block.whitened[i], other.block.whitened[i], 0.5);
    }
}

static void strong_lines_do_not_ring_at_edges_or_gates(void **state)
{
    (void)state;
    for (int i = 0; i < 64 * RAW_RATE; i++) {
        const double phase = 2 * CHIRP_PI * i / RAW_RATE;
        strain[i] = noise[i] + 1e-18 + 1e-19 * sin(7.1 * phase) + 1e-20 * sin(16.3 * phase) +
                    3e-21 * sin(35.9 * phase) + 1e-21 * sin(60.1 * phase) +
                    3e-21 * sin(502.4 * phase);
    }
    strain[30 * RAW_RATE] += 5e-20;
    condition(part_of(strain, 0, 64), &defaults, 0, 64, &got);
    assert_int_equal(got.gate_count, 1);
    assert_true(peak_between(&got, 0, 64) < 5.5);
    assert_near(mean_z_squared(&got.block), 2, 0.06);
}

/* The mean square of the whitened strain, over what the coverage expects. */
static double variance_between(const chirp_conditioned *c, double from_s, double to_s)
{
    double sum = 0, covered = 0;
    for (size_t i = index_of(c, from_s); i < index_of(c, to_s); i++) {
        sum += pow(c->block.whitened[i], 2);
        covered += c->block.coverage[i / CHIRP_CELL];
    }
    return sum / covered / ((RATE / 2.0 - 12 - 24) / (RATE / 2.0));
}

static void drift_is_divided_out_and_sigmasq_follows_it(void **state)
{
    (void)state;
    for (int i = 0; i < 256 * RAW_RATE; i++)
        strain[i] = noise[i] * sqrt(1 + 0.3 * sin(2 * CHIRP_PI * i / (128 * RAW_RATE)));
    chirp_condition_options options = defaults;
    options.drift_window_s = 0;
    condition(part_of(strain, 0, 256), &options, 0, 256, &other);
    condition(part_of(strain, 0, 256), &defaults, 0, 256, &got);
    for (int t = 32; t < 256; t += 64) {
        const double before = variance_between(&other, t - 8, t + 8);
        assert_true(fabs(before - 1) > 0.2);
        assert_near(variance_between(&got, t - 8, t + 8), 1, 0.07);
        chirp_trigger trigger = {.sample = (uint32_t)index_of(&got, t), .sigmasq = 1};
        chirp_drift_correct(&got.drift, &(chirp_triggers){&trigger, 1, 1});
        assert_near(trigger.sigmasq * before, 1, 0.07);
    }
}

static void steady_noise_is_left_nearly_alone(void **state)
{
    (void)state;
    condition(part_of(noise, 0, SECONDS), &defaults, 256, 512, &got);
    double squares = 0;
    for (size_t i = 0; i < 512; i++)
        squares += pow(got.drift.variances[index_of(&got, 256) / got.drift.step + i] - 1, 2);
    assert_near(sqrt(squares / 512), 0, 0.01);
}

static void a_signal_is_not_taken_for_drift(void **state)
{
    (void)state;
    const double masses[] = {1.4, 5, 30}, snrs[] = {10, 30, 100};
    for (size_t i = 0; i < CHIRP_COUNT(masses) * CHIRP_COUNT(snrs); i++) {
        const double mass = masses[i % CHIRP_COUNT(masses)];
        chirp_injection injection = {
            .binary = {mass, mass, 0, 0, 24, CHIRP_MODEL_IMRPHENOMD, CHIRP_ORDER_35PN},
            .gps_s = (double)TEST_GPS_S + 130.3,
            .distance_mpc = 1};
        injection.distance_mpc =
            chirp_injection_snr(&injection, chirp_detector_find("H1"), &design, 24) /
            snrs[i / CHIRP_COUNT(masses)];
        chirp_condition_options options = defaults;
        options.injections = &(chirp_injections){&injection, 1};
        condition(part_of(noise, 0, 256), &options, 0, 256, &got);
        for (int t = 120; t <= 131; t++)
            assert_near(got.drift.variances[index_of(&got, t) / got.drift.step], 1, 0.04);
    }
}

/* What a gate changes in the whitened strain beyond its tapers, as a squared SNR: no template can
 * gain more than its root from the gate. */
static double ringing(const char *file, int64_t start_s, double at_s, double half_width_s)
{
    const chirp_gps centre = start_s * CHIRP_SECOND + (chirp_gps)(at_s * CHIRP_SECOND);
    const chirp_gps reach = (chirp_gps)(half_width_s * CHIRP_SECOND);
    chirp_segment zeroed = {centre - reach, centre + reach};
    const chirp_quality quality = {.gated = {&zeroed, 1, 1}};
    chirp_condition_options options = defaults;
    options.sample_rate_hz = RAW_RATE;
    chirp_conditioned first = {0};
    condition_source(test_open_files(file), &options, start_s, 32, start_s + 32, &first);
    options.psd = &first.psd;
    condition_source(test_open_files(file), &options, start_s, 32, start_s + 32, &other);
    options.quality = &quality;
    condition_source(test_open_files(file), &options, start_s, 32, start_s + 32, &got);
    chirp_conditioned_free(&first);
    double sum = 0;
    for (size_t i = 0; i < got.block.length; i++)
        if (got.block.coverage[i / CHIRP_CELL] == 1)
            sum += pow(got.block.whitened[i] - other.block.whitened[i], 2);
    assert_int_equal(got.gate_count, 1);
    return sum;
}

static void a_gate_in_real_noise_rings_no_lines(void **state)
{
    (void)state;
    const struct {
        const char *name;
        int64_t start_s;
    } files[] = {{"strain/H-H1_GWOSC_4KHZ_R1-1126259447-32.hdf5", 1126259447},
                 {"strain/L-L1_LOSC_4_V2-1135136334-32.hdf5", 1135136334},
                 {"strain/H-H1_GWOSC_4KHZ_R1-1187008867-32.hdf5", 1187008867},
                 {"strain/V-V1_GWOSC_4KHZ_R1-1187008867-32.hdf5", 1187008867}};
    for (size_t i = 0; i < CHIRP_COUNT(files); i++) {
        const test_path file = test_data(files[i].name);
        /* Linear prediction alone leaves up to 363. What remains is noise that the gate hid. */
        assert_near(ringing(file.text, files[i].start_s, 9.3, 0.25), 0, 30);
        assert_near(ringing(file.text, files[i].start_s, 22, 0.0625), 0, 10);
    }
}

static void a_followed_source_starts_with_12_s_and_needs_no_more_than_its_lookahead(void **state)
{
    (void)state;
    char input[1100];
    const char *inputs[] = {input};
    snprintf(input, sizeof input, "H1:%s", test_scratch("live").text);
    for (int landed_s = 12; landed_s <= 64; landed_s += 52) {
        test_write_series("live/a.h5", part_of(noise, 0, landed_s));
        chirp_source *source;
        chirp_conditioner *conditioner;
        chirp_error err;
        assert_ok(chirp_source_open(&(chirp_source_options){.follow = true, .timeout_s = 1}, inputs,
                                    1, &source, &err),
                  err);
        assert_ok(chirp_source_poll(source, 0, &err), err);
        assert_ok(chirp_conditioner_create(&defaults, source, 0, &conditioner, &err), err);
        assert_int_equal(chirp_conditioner_lookahead(conditioner), CHIRP_SECOND / 2);
        const chirp_gps end = (TEST_GPS_S + 12) * CHIRP_SECOND - CHIRP_SECOND / 2;
        assert_ok(chirp_condition_span(conditioner, (chirp_segment){end - CHIRP_SECOND, end},
                                       landed_s == 12 ? &got : &other, &err),
                  err);
        chirp_conditioner_free(conditioner);
        chirp_source_free(source);
    }
    assert_same_block(0);
}

static void the_typical_psd_is_the_harmonic_mean(void **state)
{
    (void)state;
    for (size_t i = 0; i < 600 * RAW_RATE; i++)
        strain[i] = i < 64 * RAW_RATE ? 2 * noise[i] : NAN;
    test_series livingston = part_of(strain, 0, 600);
    livingston.channel = "L1:STRAIN";
    chirp_source *source = test_open_files(test_write_series("h.h5", part_of(noise, 0, 600)).text,
                                           test_write_series("l.h5", livingston).text);
    const chirp_condition_options options[] = {defaults, defaults};
    chirp_psd psd;
    chirp_error err;
    assert_ok(chirp_condition_typical_psd(options, source, &psd, &err), err);
    double ratio = 0;
    for (int f_hz = 50; f_hz < 450; f_hz++)
        ratio += chirp_psd_at(&psd, f_hz) / chirp_psd_at(&design, f_hz) / 400;
    assert_near(ratio, 2 / (1 + 0.25), 0.03);
    chirp_psd_free(&psd);
    chirp_source_free(source);
}

static void strain_below_the_sample_rate_is_refused(void **state)
{
    (void)state;
    chirp_source *source = test_open_files(test_write_series("h.h5", part_of(noise, 0, 32)).text);
    chirp_condition_options options = defaults;
    options.sample_rate_hz = 2 * RAW_RATE;
    chirp_conditioner *conditioner;
    chirp_error err;
    assert_ok(chirp_conditioner_create(&options, source, 0, &conditioner, &err), err);
    assert_int_equal(chirp_condition(conditioner, TEST_GPS_S, TEST_GPS_S + 32, &got, &err),
                     CHIRP_ERR_INPUT);
    assert_contains(err.message, "filter.sample_rate");
    chirp_conditioner_free(conditioner);
    chirp_source_free(source);
}

static void real_events_are_gated_only_where_there_is_a_glitch(void **state)
{
    (void)state;
    condition_source(
        test_open_files(test_data("strain/H-H1_GWOSC_4KHZ_R1-1126259447-32.hdf5").text), &defaults,
        1126259447, 32, 1126259479, &got);
    assert_int_equal(got.gate_count, 0);
    assert_near(mean_z_squared(&got.block), 2, 0.1);
    condition_source(
        test_open_files(test_data("strain/L-L1_GWOSC_4KHZ_R1-1187008867-32.hdf5").text), &defaults,
        1187008867, 32, 1187008899, &got);
    assert_int_equal(got.gate_count, 1);
    assert_near(chirp_gps_seconds(got.gates[0].peak), 1187008881.39, 0.01);
    assert_true(got.gates[0].zeroed.end - got.gates[0].zeroed.start < CHIRP_SECOND / 2);
    assert_near(mean_z_squared(&got.block), 2, 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gaussian_noise_gives_a_mean_z_squared_of_two),
        cmocka_unit_test(a_signal_keeps_its_time_and_size_at_any_rate),
        cmocka_unit_test(blocks_do_not_depend_on_files_or_on_where_a_run_starts),
        cmocka_unit_test(float_and_double_strain_agree),
        cmocka_unit_test(nan_is_a_gap_and_every_second_is_accounted_for),
        cmocka_unit_test(a_change_of_sample_rate_costs_only_its_edges),
        cmocka_unit_test(an_injection_without_noise_has_its_expected_snr),
        cmocka_unit_test(strain_that_cannot_be_whitened_is_skipped_with_the_reason),
        cmocka_unit_test(a_line_that_a_psd_file_lacks_is_no_glitch),
        cmocka_unit_test(glitches_are_gated_at_any_size_and_stride),
        cmocka_unit_test(strong_lines_do_not_ring_at_edges_or_gates),
        cmocka_unit_test(drift_is_divided_out_and_sigmasq_follows_it),
        cmocka_unit_test(steady_noise_is_left_nearly_alone),
        cmocka_unit_test(a_signal_is_not_taken_for_drift),
        cmocka_unit_test(a_gate_in_real_noise_rings_no_lines),
        cmocka_unit_test(a_followed_source_starts_with_12_s_and_needs_no_more_than_its_lookahead),
        cmocka_unit_test(the_typical_psd_is_the_harmonic_mean),
        cmocka_unit_test(strain_below_the_sample_rate_is_refused),
        cmocka_unit_test(real_events_are_gated_only_where_there_is_a_glitch),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
