/* The part of a bank that warns of a merger early. */
#ifndef CHIRP_PLACE_THIN_H
#define CHIRP_PLACE_THIN_H

#include "chirp/bank.h"

#include <stdint.h>

/* A template warns only if it passes the cut this long before its merger. */
#define CHIRP_LEAST_LEAD_S 2.0

typedef struct {
    size_t count;
    uint32_t *rows; /* of the bank */
    float *leads_s; /* from the cut to the merger */
} chirp_thinned;

/* Between f_low_hz and cut_hz, many of a bank's templates are alike. Chooses some that stand for
 * all that warn, at a match of about 0.98. The caller frees *out, even on failure. */
chirp_status chirp_thin_bank(const chirp_bank *bank, double f_low_hz, double cut_hz,
                             chirp_thinned *out, chirp_error *err);
void chirp_thinned_free(chirp_thinned *thinned);

#endif
