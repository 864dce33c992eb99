/* The amplitude is smooth, though the PSD is not, so it is taken once for each step of bins. */
#include "sim/snr.h"

#include "core/array.h"
#include "waveform/wave.h"

#include <stdlib.h>

enum { STEPS_AN_E_FOLD = 256 };

typedef struct chirp_snr_step {
    size_t end;
    chirp_freq middle;
    double weight; /* the sum of f^(-7/3) / PSD */
} step;

static size_t first_bin_from(const chirp_psd *psd, double f_hz)
{
    return (size_t)fmin((double)psd->count, ceil(f_hz / psd->df_hz));
}

static step step_from(const chirp_psd *psd, size_t first, size_t end)
{
    const size_t count = CHIRP_MIN(1 + first / STEPS_AN_E_FOLD, end - first);
    const chirp_freq at = chirp_freq_at(((double)first + (double)(count - 1) / 2) * psd->df_hz);
    double inverse_psd = 0;
    for (size_t k = first; k < first + count; k++)
        inverse_psd += 1 / psd->values[k];
    return (step){first + count, at, inverse_psd / (at.f * at.f * at.cbrt)};
}

static double power_in(const chirp_wave *wave, const step *s)
{
    const double relative = chirp_wave_relative_amplitude(wave, s->middle);
    return relative * relative * s->weight;
}

chirp_status chirp_snr_table_create(const chirp_psd *psd, double f_low_hz, chirp_snr_table *out,
                                    chirp_error *err)
{
    *out = (chirp_snr_table){.psd = psd, .f_low_hz = f_low_hz};
    size_t capacity = 0;
    for (size_t k = first_bin_from(psd, f_low_hz); k < psd->count;
         k = out->steps[out->count++].end) {
        CHIRP_TRY(chirp_reserve(&out->steps, &capacity, out->count + 1, sizeof *out->steps, err));
        out->steps[out->count] = step_from(psd, k, psd->count);
    }
    return CHIRP_OK;
}

void chirp_snr_table_free(chirp_snr_table *table)
{
    free(table->steps);
    *table = (chirp_snr_table){0};
}

double chirp_snr_table_face_on(const chirp_snr_table *table, const chirp_template *binary)
{
    const chirp_psd *psd = table->psd;
    chirp_wave wave;
    chirp_wave_init(binary, &wave);
    const size_t end = first_bin_from(psd, wave.f_end_hz);
    size_t k = first_bin_from(psd, table->f_low_hz);
    double sum = 0;
    for (size_t i = 0; i < table->count && table->steps[i].end <= end; k = table->steps[i++].end)
        sum += power_in(&wave, &table->steps[i]);
    while (k < end) {
        const step next = step_from(psd, k, end);
        sum += power_in(&wave, &next);
        k = next.end;
    }
    return wave.amplitude * sqrt(4 * psd->df_hz * sum);
}

double chirp_face_on_snr(const chirp_template *binary, const chirp_psd *psd, double f_low_hz)
{
    const chirp_snr_table empty = {.psd = psd, .f_low_hz = fmax(f_low_hz, binary->f_lower_hz)};
    return chirp_snr_table_face_on(&empty, binary);
}
