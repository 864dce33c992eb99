/* How far a detector sees. */
#ifndef CHIRP_SIM_RANGE_H
#define CHIRP_SIM_RANGE_H

#include "chirp/psd.h"

/* The binary neutron-star range: the radius of the sphere whose volume is that in which 1.4 + 1.4
 * Msun reach SNR 8, averaged over the sky and orientations, in flat space. It counts the band from
 * f_low_hz to the PSD's end or the ISCO. */
double chirp_bns_range_mpc(const chirp_psd *psd, double f_low_hz);

#endif
