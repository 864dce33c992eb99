#include "dsp/predict.h"

#include "dsp/fir.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

CHIRP_VECTORISED static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(32)
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* One step of the Levinson-Durbin recursion: from the m weights at `w` to the m + 1 at w - 1. It
 * refuses if rounding would make the predictor unstable. */
CHIRP_VECTORISED static bool raise_order(const double *correlation, size_t m, double *restrict w,
                                         double *restrict previous, double *error)
{
    const double reflection = (correlation[m + 1] - dot(w, correlation + 1, m)) / *error;
    if (!(fabs(reflection) < 1))
        return false;
    memcpy(previous, w, m * sizeof *w);
    for (size_t i = 0; i < m; i++)
        w[i] -= reflection * previous[m - 1 - i];
    w[-1] = reflection;
    *error *= 1 - reflection * reflection;
    return true;
}

static void find_weights(const double *correlation, size_t order, double *weights, double *previous)
{
    double error = correlation[0];
    for (size_t m = 0; m < order; m++)
        if (!raise_order(correlation, m, weights + order - m, previous, &error))
            return;
}

chirp_status chirp_predictor_create(const chirp_psd *psd, size_t order, size_t reach,
                                    chirp_predictor *out, chirp_error *err)
{
    const size_t n = 2 * (psd->count - 1);
    *out = (chirp_predictor){order, calloc(order, sizeof(double)),
                             calloc(order + reach, sizeof(double))};
    fftw_complex *spectrum = fftw_alloc_complex(psd->count);
    double *correlation = fftw_alloc_real(n);
    chirp_status status = CHIRP_OK;
    if (out->weights && out->work && spectrum && correlation) {
        for (size_t k = 0; k < psd->count; k++) {
            spectrum[k][0] = psd->values[k];
            spectrum[k][1] = 0;
        }
        chirp_fft_c2r(n, spectrum, correlation);
        find_weights(correlation, order, out->weights, out->work);
    } else {
        status = chirp_fail_memory(err, "a predictor");
    }
    fftw_free(spectrum);
    fftw_free(correlation);
    return status;
}

void chirp_predictor_free(chirp_predictor *predictor)
{
    free(predictor->weights);
    free(predictor->work);
    *predictor = (chirp_predictor){0};
}

void chirp_predict(chirp_predictor *predictor, double *edge, ptrdiff_t step, size_t count)
{
    const size_t order = predictor->order;
    double *work = predictor->work;
    if (count == 0)
        return;
    for (size_t i = 0; i < order; i++)
        work[order - 1 - i] = edge[-step * (ptrdiff_t)i];
    for (size_t i = 0; i < count; i++) {
        work[order + i] = dot(predictor->weights, work + i, order);
        edge[step * (ptrdiff_t)(i + 1)] +=
            work[order + i] * chirp_ramp(1 - ((double)i + 0.5) / (double)count);
    }
}
