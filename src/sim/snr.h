/* The SNR that a matched filter expects of a binary that is face-on and overhead at 1 Mpc. */
#ifndef CHIRP_SIM_SNR_H
#define CHIRP_SIM_SNR_H

#include "chirp/psd.h"
#include "chirp/template.h"

double chirp_face_on_snr(const chirp_template *binary, const chirp_psd *psd, double f_low_hz);

/* The part of that work which does not depend on the binary. */
typedef struct {
    const chirp_psd *psd;
    double f_low_hz;
    struct chirp_snr_step *steps;
    size_t count;
} chirp_snr_table;

/* The PSD must outlive it. The caller frees *out, even on failure. */
chirp_status chirp_snr_table_create(const chirp_psd *psd, double f_low_hz, chirp_snr_table *out,
                                    chirp_error *err);
void chirp_snr_table_free(chirp_snr_table *table); /* accepts all zeros */

/* The same SNR, from the table's f_low_hz, whatever the binary's own cut-off. */
double chirp_snr_table_face_on(const chirp_snr_table *table, const chirp_template *binary);

#endif
