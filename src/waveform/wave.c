#include "waveform/wave.h"

#include "waveform/phenomd.h"
#include "waveform/taylorf2.h"

void chirp_wave_init(const chirp_template *tmpl, chirp_wave *wave)
{
    const chirp_binary binary = chirp_binary_of(tmpl);
    *wave = (chirp_wave){.model = binary.model,
                         .f_lower_hz = tmpl->f_lower_hz,
                         .f_end_hz = chirp_binary_f_end_hz(&binary),
                         .amplitude = chirp_binary_amplitude(&binary)};
    for (int region = 0; region < CHIRP_WAVE_REGIONS; region++)
        wave->region_end_hz[region] = INFINITY;
    chirp_taylorf2_set_phase(&binary, wave);
    if (binary.model == CHIRP_MODEL_IMRPHENOMD)
        chirp_phenomd_extend(&binary, wave);
}

void chirp_wave_time_from(chirp_wave *wave, double f_hz)
{
    const double lead_s = chirp_wave_delay_s(wave, f_hz);
    if (wave->model == CHIRP_MODEL_TAYLORT3)
        wave->model = CHIRP_MODEL_TAYLORF2;
    wave->region_end_hz[CHIRP_REGION_TAYLOR] = 0; /* the next has its formula, and the term */
    wave->inspiral.rising[3] += lead_s;
    wave->intermediate.linear += lead_s;
    wave->merger.linear += lead_s;
}
