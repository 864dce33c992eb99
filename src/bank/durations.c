#include "bank/durations.h"

#include "core/hd.h"

#include <stdlib.h>

chirp_status chirp_bank_durations(const chirp_bank *bank, double f_low_hz, chirp_durations *out,
                                  chirp_error *err)
{
    const size_t count = chirp_bank_count(bank);
    const chirp_template *templates = chirp_bank_templates(bank);
    float *each_s = calloc(count, sizeof *each_s), longest_s = 0;
    if (!each_s)
        return chirp_fail_memory(err, "template durations");
#pragma omp parallel for reduction(max : longest_s) schedule(static, 1024) if (count > 1024)
    for (size_t i = 0; i < count; i++) {
        each_s[i] = (float)chirp_template_duration_s(&templates[i], f_low_hz);
        longest_s = CHIRP_MAX(longest_s, each_s[i]);
    }
    *out = (chirp_durations){each_s, longest_s};
    return CHIRP_OK;
}
