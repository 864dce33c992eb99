/* The cut-offs of early warning. */
#include "chirp/config.h"
#include "config/value.h"

#include <string.h>

static const char SEPARATORS[] = ",; \t[]()";

static chirp_status add_cut(const chirp_config *config, const char *word, chirp_early_cuts *cuts,
                            chirp_error *err)
{
    if (cuts->count == CHIRP_MAX_EARLY_CUTS)
        return chirp_fail(err, CHIRP_ERR_CONFIG, "must be at most %d", CHIRP_MAX_EARLY_CUTS);
    double hz;
    CHIRP_TRY(chirp_value_number(word, CHIRP_LEAST_CUT_RATIO * config->engine.f_low_hz,
                                 config->engine.sample_rate_hz / 2.0, &hz, err));
    size_t i = cuts->count++;
    for (; i > 0 && cuts->hz[i - 1] >= hz; i--) {
        if (cuts->hz[i - 1] == hz)
            return chirp_fail(err, CHIRP_ERR_CONFIG, "must not name %g twice", hz);
        cuts->hz[i] = cuts->hz[i - 1];
    }
    cuts->hz[i] = hz;
    return CHIRP_OK;
}

chirp_status chirp_config_early_cuts(const chirp_config *config, chirp_early_cuts *out,
                                     chirp_error *err)
{
    *out = (chirp_early_cuts){0};
    for (const char *at = config->early_frequencies; at && *(at += strspn(at, SEPARATORS));) {
        char word[64];
        const size_t length = strcspn(at, SEPARATORS);
        snprintf(word, sizeof word, "%.*s", (int)length, at);
        if (add_cut(config, word, out, err) != CHIRP_OK)
            return chirp_fail(err, CHIRP_ERR_CONFIG, "early_warning.frequencies %s", err->message);
        at += length;
    }
    return CHIRP_OK;
}
