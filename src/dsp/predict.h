/* Linear prediction: the likeliest continuation of noise with a known spectrum. */
#ifndef CHIRP_DSP_PREDICT_H
#define CHIRP_DSP_PREDICT_H

#include "chirp/psd.h"

#include <stddef.h>

typedef struct {
    size_t order;
    double *weights; /* of the last `order` samples, oldest first */
    double *work;
} chirp_predictor;

/* The PSD is positive and finite from 0 to the Nyquist frequency, and has more bins than `order`.
 * It predicts up to `reach` samples. The caller frees *out, even on failure. */
chirp_status chirp_predictor_create(const chirp_psd *psd, size_t order, size_t reach,
                                    chirp_predictor *out, chirp_error *err);
void chirp_predictor_free(chirp_predictor *predictor); /* accepts all zeros */

/* Continues the `order` samples that end at *edge, forwards (step 1) or backwards (step -1), and
 * adds the result, fading to nothing, to the `count` samples beyond it. */
void chirp_predict(chirp_predictor *predictor, double *edge, ptrdiff_t step, size_t count);

#endif
