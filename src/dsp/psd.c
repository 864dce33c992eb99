#include "chirp/psd.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

chirp_status chirp_psd_create(double df_hz, double f_high_hz, chirp_psd *out, chirp_error *err)
{
    const size_t count = (size_t)ceil(f_high_hz / df_hz) + 1;
    *out = (chirp_psd){0};
    double *values = malloc(count * sizeof *values);
    if (!values)
        return chirp_fail_memory(err, "a PSD");
    for (size_t k = 0; k < count; k++)
        values[k] = INFINITY;
    *out = (chirp_psd){df_hz, count, values};
    return CHIRP_OK;
}

void chirp_psd_free(chirp_psd *psd)
{
    free(psd->values);
    *psd = (chirp_psd){0};
}

chirp_status chirp_psd_copy(const chirp_psd *from, chirp_psd *to, chirp_error *err)
{
    double *values = reallocarray(to->values, from->count, sizeof *values);
    if (!values)
        return chirp_fail_memory(err, "a PSD");
    memcpy(values, from->values, from->count * sizeof *values);
    *to = (chirp_psd){from->df_hz, from->count, values};
    return CHIRP_OK;
}

double chirp_psd_at(const chirp_psd *psd, double f_hz)
{
    const double position = f_hz / psd->df_hz;
    if (!(position >= 0 && position <= (double)psd->count - 1))
        return INFINITY;
    const size_t k = (size_t)position;
    const double part = position - (double)k;
    return part == 0 ? psd->values[k] : (1 - part) * psd->values[k] + part * psd->values[k + 1];
}

/* A least-squares fit of power laws to the ZERO_DET_high_P table of LIGO-T0900288. From 10 Hz to
 * 8 kHz it is within 1.2% of the table, away from the table's narrow violin modes. */
static double design_psd(double f_hz)
{
    const double x = f_hz / 10, log_x = log(x);
    const double wall = 10743.3 * exp(-35.5919 * log_x) + 9401.08 * exp(-11.9134 * log_x);
    const double slopes = 6684.61 * exp(-4.30437 * log_x) + 26.7661 * exp(-0.659968 * log_x);
    const double shot = 9.49066 + 1.84860e-3 * x * x;
    return 1e-48 * (wall + slopes + shot);
}

chirp_status chirp_psd_design(double f_high_hz, chirp_psd *out, chirp_error *err)
{
    enum { BINS_PER_HZ = 16, F_START_HZ = 9 };
    CHIRP_TRY(chirp_psd_create(1.0 / BINS_PER_HZ, f_high_hz, out, err));
    for (size_t k = F_START_HZ * BINS_PER_HZ; k < out->count; k++)
        out->values[k] = design_psd((double)k * out->df_hz);
    return CHIRP_OK;
}
