#include "sim/range.h"

#include "sim/snr.h"

double chirp_bns_range_mpc(const chirp_psd *psd, double f_low_hz)
{
    const double snr = 8, horizon_over_range = 2.2648; /* Finn and Chernoff 1993 */
    const chirp_template binary = {
        .mass1 = 1.4, .mass2 = 1.4, .model = CHIRP_MODEL_TAYLORF2, .order = CHIRP_ORDER_35PN};
    return chirp_face_on_snr(&binary, psd, f_low_hz) / (snr * horizon_over_range);
}
