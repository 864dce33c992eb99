#include "engine/cpu/direct.h"

#include "engine/steps/peaks.h"
#include "engine/steps/product.h"

#include <string.h>

CHIRP_HD void correlate_region(const chirp_job *job, const chirp_wave *wave, int region, int first,
                               int end, chirp_complex *z)
{
    CHIRP_SIMD()
    for (int k = first; k < end; k++)
        z[k] = chirp_product(wave, region, job->freqs[k], job->data[k], 0);
}

CHIRP_VECTORISED void chirp_cpu_correlate(const chirp_job *job, int slot)
{
    const chirp_wave wave = job->waves[job->ids[slot]];
    const int first = job->shapes[slot].k_first, end = job->shapes[slot].k_high;
    chirp_complex *z = job->z + (size_t)slot * job->length;
    memset(z, 0, first * sizeof *z);
    memset(z + end, 0, (job->length - end) * sizeof *z);
    if (!job->t3) {
        CHIRP_BY_REGION(job, &wave, first, end, correlate_region(job, &wave, region, from, to, z));
        return;
    }
    const chirp_complex *spectrum = chirp_t3_spectrum(job, slot);
    CHIRP_SIMD()
    for (int k = first; k < end; k++)
        z[k] = chirp_t3_product(job, k, spectrum[k]);
}

CHIRP_HD chirp_cell_peak peak_of_cell(const chirp_job *job, const chirp_shape *shape,
                                      const chirp_complex *z, int first)
{
    float power[CHIRP_CELL], most = 0;
    CHIRP_SIMD(reduction(max : most))
    for (int i = 0; i < CHIRP_CELL; i++) {
        power[i] = chirp_cpower(z[first + i]);
        most = CHIRP_MAX(most, power[i]);
    }
    chirp_cell_peak peak = chirp_weigh_cell(job, shape, most, first);
    while (peak.snr2 > 0 && power[peak.sample - first] < most)
        peak.sample++;
    return peak;
}

CHIRP_VECTORISED void chirp_cpu_maxima(const chirp_job *job, int slot)
{
    const int count = job->length / CHIRP_CELL;
    const chirp_complex *z = job->z + (size_t)slot * job->length;
    chirp_cell_peak *cells = job->cells + (size_t)slot * count;
    for (int cell = 0; cell < count; cell++)
        cells[cell] = chirp_cell_is_searched(job, cell)
                          ? peak_of_cell(job, &job->shapes[slot], z, cell * CHIRP_CELL)
                          : (chirp_cell_peak){0};
}
