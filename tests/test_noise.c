#include "chirp/sim.h"
#include "dsp/fft.h"
#include "support/support.h"

#include <stdlib.h>

enum { RATE_HZ = 1024, WHITE = 1 << 21 };
static const int64_t first_sample = INT64_C(1400000001) * RATE_HZ;

static float white[WHITE], other[WHITE];

static double correlation(const float *a, const float *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum / (double)count;
}

/* Each limit is 4.5 standard deviations. */
static void white_noise_is_gaussian(void **state)
{
    (void)state;
    chirp_gaussian_fill(1, 0, first_sample, WHITE, white);
    const double limit = 4.5 / sqrt(WHITE);
    assert_near(correlation(white, white, WHITE), 1, sqrt(2) * limit);
    for (int level = -4; level <= 4; level++) {
        size_t above = 0;
        for (size_t i = 0; i < WHITE; i++)
            above += white[i] > (float)level;
        const double want = erfc(level / sqrt(2)) / 2;
        assert_near((double)above / WHITE, want, sqrt(want * (1 - want)) * limit);
    }
}

static void samples_seeds_and_streams_are_independent(void **state)
{
    (void)state;
    const double limit = 4.5 / sqrt(WHITE);
    chirp_gaussian_fill(1, 0, 0, WHITE, white);
    for (size_t lag = 1; lag <= 1024; lag *= 2)
        assert_near(correlation(white, white + lag, WHITE - lag), 0, limit);
    const uint64_t high = UINT64_C(1) << 32;
    const uint64_t changes[][3] = {
        {2, 0, 0}, {1 + high, 0, 0}, {1, 1, 0}, {1, high, 0}, {1, 0, 4 * high}};
    for (size_t i = 0; i < CHIRP_COUNT(changes); i++) {
        chirp_gaussian_fill(changes[i][0], changes[i][1], (int64_t)changes[i][2], WHITE, other);
        assert_near(correlation(white, other, WHITE), 0, limit);
    }
}

static void white_noise_can_be_entered_anywhere(void **state)
{
    (void)state;
    chirp_gaussian_fill(1, 0, -500, 2000, white);
    for (int skip = 0; skip < 1000; skip += 37) {
        chirp_gaussian_fill(1, 0, skip - 500, 700, other);
        assert_memory_equal(other, white + skip, 700 * sizeof *white);
    }
}

static chirp_noise *design_noise(const char *detector, chirp_psd *psd)
{
    chirp_noise *noise;
    chirp_error err;
    assert_ok(chirp_psd_design(RATE_HZ / 2.0, psd, &err), err);
    assert_ok(chirp_noise_create(psd, RATE_HZ, 7, detector, &noise, &err), err);
    return noise;
}

/* The segments straddle the generator's blocks, where a seam would leak the loud low band. */
static void coloured_noise_has_the_spectrum(void **state)
{
    (void)state;
    enum { SEGMENT_S = 8, N = SEGMENT_S * RATE_HZ, SEGMENTS = 256 };
    static double ratio[N / 2 + 1];
    chirp_psd psd;
    chirp_noise *noise = design_noise("H1", &psd);
    double *strain = fftw_alloc_real(N);
    fftw_complex *bins = fftw_alloc_complex(N / 2 + 1);
    for (int64_t segment = 0; segment < SEGMENTS; segment++) {
        chirp_noise_fill(noise, first_sample + 3 * RATE_HZ + segment * N, N, strain);
        for (int i = 0; i < N; i++)
            strain[i] *= (1 - cos(2 * CHIRP_PI * i / N)) / 2;
        chirp_fft_r2c(N, strain, bins);
        for (int k = 0; k <= N / 2; k++)
            ratio[k] +=
                2 * (bins[k][0] * bins[k][0] + bins[k][1] * bins[k][1]) /
                (RATE_HZ * 0.375 * N * chirp_psd_at(&psd, (double)k / SEGMENT_S) * SEGMENTS);
    }
    for (int low = 15 * SEGMENT_S; low < N / 2; low *= 2) {
        const int high = CHIRP_MIN(2 * low, N / 2);
        double mean = 0;
        for (int k = low; k < high; k++)
            mean += ratio[k] / (high - low);
        assert_near(mean, 1, 4.5 * sqrt(2.0 / (SEGMENTS * (high - low))));
    }
    fftw_free(strain);
    fftw_free(bins);
    chirp_noise_free(noise);
    chirp_psd_free(&psd);
}

static void coloured_noise_is_the_same_however_it_is_cut(void **state)
{
    (void)state;
    enum { PIECE = 31 * RATE_HZ + 7, PIECES = 4 };
    static double whole[PIECES * PIECE], pieces[PIECES * PIECE];
    chirp_psd psd[3];
    chirp_noise *noise[] = {design_noise("H1", &psd[0]), design_noise("H1", &psd[1]),
                            design_noise("L1", &psd[2])};
    chirp_noise_fill(noise[0], first_sample, CHIRP_COUNT(whole), whole);
    for (int i = PIECES - 1; i >= 0; i--)
        chirp_noise_fill(noise[1], first_sample + i * PIECE, PIECE, pieces + i * PIECE);
    assert_memory_equal(whole, pieces, sizeof whole);
    chirp_noise_fill(noise[2], first_sample, 1, pieces);
    assert_true(pieces[0] != whole[0]);
    for (int i = 0; i < 3; i++) {
        chirp_noise_free(noise[i]);
        chirp_psd_free(&psd[i]);
    }
}

/* As in the Einstein Telescope's spectrum. A Gaussian window has no leakage of its own to speak of.
 */
static void a_seismic_wall_does_not_leak_into_the_band(void **state)
{
    (void)state;
    enum { SECONDS = 16, LENGTH = SECONDS * RATE_HZ, WINDOWS = 24 };
    const double floor = 1e-48;
    chirp_error err;
    chirp_psd psd;
    chirp_noise *noise;
    assert_ok(chirp_psd_create(1.0 / 32, RATE_HZ / 2.0, &psd, &err), err);
    for (size_t k = 32; k < psd.count; k++)
        psd.values[k] = k < 48 ? 1e15 * floor : floor;
    assert_ok(chirp_noise_create(&psd, RATE_HZ, 1, "H1", &noise, &err), err);
    double *strain = fftw_alloc_real(LENGTH), power = 0;
    fftw_complex *bins = fftw_alloc_complex(LENGTH / 2 + 1);
    for (int64_t i = 0; i < WINDOWS; i++) {
        double squares = 0;
        chirp_noise_fill(noise, first_sample + i * 5 * RATE_HZ, LENGTH, strain);
        for (size_t n = 0; n < LENGTH; n++) {
            const double weight = exp(-pow(10 * ((double)n / LENGTH - 0.5), 2));
            strain[n] *= weight;
            squares += weight * weight;
        }
        chirp_fft_r2c(LENGTH, strain, bins);
        for (size_t k = 5 * SECONDS; k < 15 * SECONDS; k++)
            power += 2 * (pow(bins[k][0], 2) + pow(bins[k][1], 2)) / (RATE_HZ * squares);
    }
    assert_near(power / (WINDOWS * 10 * SECONDS) / floor, 1, 0.15);
    fftw_free(strain);
    fftw_free(bins);
    chirp_noise_free(noise);
    chirp_psd_free(&psd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(white_noise_is_gaussian),
        cmocka_unit_test(a_seismic_wall_does_not_leak_into_the_band),
        cmocka_unit_test(samples_seeds_and_streams_are_independent),
        cmocka_unit_test(white_noise_can_be_entered_anywhere),
        cmocka_unit_test(coloured_noise_has_the_spectrum),
        cmocka_unit_test(coloured_noise_is_the_same_however_it_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
