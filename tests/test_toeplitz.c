#include "core/hd.h"
#include "dsp/toeplitz.h"
#include "support/program.h"

#include <math.h>

enum { MOST = 5000 };
static double correlation[MOST], right[MOST], found[MOST], wanted[MOST];

static double row_times(size_t row, const double *values, size_t count)
{
    double sum = 0;
    for (size_t j = 0; j < count; j++)
        sum += correlation[row > j ? row - j : j - row] * values[j];
    return sum;
}

/* As in inpainting, there is next to nothing outside a band. So the solution is ill determined, and
 * what must be small is the power that its error leaves in the band. */
static void band_limited_systems_are_solved(void **state)
{
    (void)state;
    static const size_t counts[] = {1, 2, 3, 700, 1025, 1026, 2051, MOST};
    correlation[0] = (2.8 - 0.07) * (1 + 1e-9);
    for (int i = 1; i < MOST; i++)
        correlation[i] = (sin(2.8 * i) - sin(0.07 * i)) / i;
    for (int i = 0; i < MOST; i++)
        wanted[i] = sin(0.37 * i * i + 1);
    for (size_t c = 0; c < CHIRP_COUNT(counts); c++) {
        const size_t count = counts[c];
        for (size_t i = 0; i < count; i++)
            right[i] = row_times(i, wanted, count);
        chirp_error err;
        assert_ok(chirp_toeplitz_solve(correlation, right, count, found, &err), err);
        double power = 0, left = 0;
        for (size_t i = 0; i < count; i++) {
            power += wanted[i] * right[i];
            left += (found[i] - wanted[i]) * (row_times(i, found, count) - right[i]);
        }
        assert_near(left / power, 0, 1e-10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(band_limited_systems_are_solved)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
