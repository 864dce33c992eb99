/* How long the templates of a bank last. */
#ifndef CHIRP_BANK_DURATIONS_H
#define CHIRP_BANK_DURATIONS_H

#include "chirp/bank.h"

typedef struct {
    float *each_s; /* for each row */
    double longest_s;
} chirp_durations;

/* From f_low_hz, as chirp_template_duration_s gives them. The caller frees out->each_s. */
chirp_status chirp_bank_durations(const chirp_bank *bank, double f_low_hz, chirp_durations *out,
                                  chirp_error *err);

#endif
