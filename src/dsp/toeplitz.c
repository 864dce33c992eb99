/* Schur's recursion gives the filter that leaves the error of linear prediction. Any number of its
 * steps is a 2 x 2 matrix of polynomials, so it can be taken by halves and joined by FFT. That
 * filter then gives the inverse of the system, by the Gohberg-Semencul formula. */
#include "dsp/toeplitz.h"

#include "core/hd.h"
#include "dsp/fft.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { PLAIN_STEPS = 1024 }; /* up to here, steps are quicker one by one */

typedef struct {
    double error;   /* the power that prediction leaves, after the steps so far */
    bool exhausted; /* rounding would make a further step unstable */
    double *samples;
    fftw_complex *spectra[2];
} solver;

typedef struct {
    const double *terms;
    size_t count;
    bool reversed;
} polynomial;

/* The recursion's forward and backward errors, or the first column of a matrix of steps. The
 * second column is the first, reversed and upside down. */
typedef struct {
    double *upper, *lower;
} pair;

static void transform(const solver *s, polynomial p, size_t length, fftw_complex *out)
{
    for (size_t i = 0; i < p.count; i++)
        s->samples[i] = p.terms[p.reversed ? p.count - 1 - i : i];
    memset(s->samples + p.count, 0, (length - p.count) * sizeof(double));
    chirp_fft_r2c(length, s->samples, out);
}

/* Adds `count` terms of the product, from the term `first`. */
static void add_product(const solver *s, polynomial a, polynomial b, size_t first, size_t count,
                        double *out)
{
    const size_t length = chirp_fft_size(CHIRP_MAX(a.count + b.count - 1 - first, first + count));
    fftw_complex *x = s->spectra[0], *y = s->spectra[1];
    transform(s, a, length, x);
    transform(s, b, length, y);
    for (size_t k = 0; k <= length / 2; k++) {
        const double re = x[k][0] * y[k][0] - x[k][1] * y[k][1];
        x[k][1] = x[k][0] * y[k][1] + x[k][1] * y[k][0];
        x[k][0] = re;
    }
    chirp_fft_c2r(length, x, s->samples);
    const double scale = 1 / (double)length;
    for (size_t i = 0; i < count; i++)
        out[i] += scale * s->samples[first + i];
}

/* Gives `count` terms, from the term `first`, of a matrix of steps times a pair. */
static void multiply(const solver *s, pair matrix, size_t steps, pair in, size_t in_count,
                     size_t first, size_t count, pair out)
{
    const polynomial upper = {in.upper, in_count, false}, lower = {in.lower, in_count, false};
    memset(out.upper, 0, count * sizeof(double));
    memset(out.lower, 0, count * sizeof(double));
    add_product(s, (polynomial){matrix.upper, steps + 1, false}, upper, first, count, out.upper);
    add_product(s, (polynomial){matrix.lower, steps + 1, true}, lower, first, count, out.upper);
    add_product(s, (polynomial){matrix.lower, steps + 1, false}, upper, first, count, out.lower);
    add_product(s, (polynomial){matrix.upper, steps + 1, true}, lower, first, count, out.lower);
}

CHIRP_VECTORISED static void reflect(double *restrict upper, double *restrict lower,
                                     double reflection, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double was = upper[i];
        upper[i] += reflection * lower[i];
        lower[i] += reflection * was;
    }
}

static void step_singly(solver *s, pair errors, size_t steps, pair matrix, double *work)
{
    double *forward = memcpy(work, errors.upper, steps * sizeof *work);
    double *backward = memcpy(work + steps, errors.lower, steps * sizeof *work);
    memset(matrix.upper, 0, (steps + 1) * sizeof(double));
    memset(matrix.lower, 0, (steps + 1) * sizeof(double));
    matrix.upper[0] = 1;
    for (size_t m = 0; m < steps; m++) {
        const double reflection = -forward[m] / backward[0];
        s->exhausted |= !(fabs(reflection) < 1);
        if (s->exhausted)
            continue;
        reflect(forward + m, backward, reflection, steps - m);
        reflect(matrix.upper, matrix.lower + steps - m, reflection, m + 1);
        s->error *= 1 - reflection * reflection;
    }
}

static pair take_pair(double **work, size_t count)
{
    const pair taken = {*work, *work + count};
    *work += 2 * count;
    return taken;
}

/* `work` has room for 8 values for each step. */
static void step(solver *s, pair errors, size_t steps, pair matrix, // NOLINT(misc-no-recursion)
                 double *work)
{
    if (steps <= PLAIN_STEPS) {
        step_singly(s, errors, steps, matrix, work);
        return;
    }
    const size_t half = steps / 2, rest = steps - half;
    const pair early = take_pair(&work, half + 1), late = take_pair(&work, rest + 1);
    const pair midway = take_pair(&work, rest);
    step(s, errors, half, early, work);
    multiply(s, early, half, errors, steps, half, rest, midway);
    step(s, midway, rest, late, work);
    multiply(s, late, rest, early, half + 1, 0, steps + 1, matrix);
}

/* Adds L times its transpose times `right`, where L is lower triangular with that first column. */
static void add_square(const solver *s, const double *column, const double *right, size_t count,
                       double *out, double *work)
{
    memset(work, 0, count * sizeof *work);
    add_product(s, (polynomial){column, count, true}, (polynomial){right, count, false}, count - 1,
                count, work);
    add_product(s, (polynomial){column, count, false}, (polynomial){work, count, false}, 0, count,
                out);
}

static void solve(solver *s, const double *correlation, const double *right, size_t count,
                  double *out, double *work)
{
    const pair matrix = take_pair(&work, count);
    step(s, (pair){(double *)correlation + 1, (double *)correlation}, count - 1, matrix, work);
    double *filter = matrix.upper, *mirror = matrix.lower;
    for (size_t i = 1; i < count; i++)
        filter[i] += matrix.lower[count - i];
    for (size_t i = 0; i < count; i++)
        mirror[i] = i > 0 ? filter[count - i] : 0;

    memset(out, 0, count * sizeof *out);
    add_square(s, mirror, right, count, out, work);
    for (size_t i = 0; i < count; i++)
        out[i] = -out[i];
    add_square(s, filter, right, count, out, work);
    for (size_t i = 0; i < count; i++)
        out[i] /= s->error;
}

chirp_status chirp_toeplitz_solve(const double *correlation, const double *right, size_t count,
                                  double *out, chirp_error *err)
{
    const size_t length = chirp_fft_size(2 * count);
    solver s = {
        .error = correlation[0],
        .samples = fftw_alloc_real(length),
        .spectra = {fftw_alloc_complex(length / 2 + 1), fftw_alloc_complex(length / 2 + 1)}};
    double *work = fftw_alloc_real(10 * count);
    const bool has_room = s.samples && s.spectra[0] && s.spectra[1] && work;
    if (has_room)
        solve(&s, correlation, right, count, out, work);
    fftw_free(s.samples);
    fftw_free(s.spectra[0]);
    fftw_free(s.spectra[1]);
    fftw_free(work);
    return has_room ? CHIRP_OK : chirp_fail_memory(err, "a Toeplitz system");
}
