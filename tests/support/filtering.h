/* Blocks of noise and signals for the engines' tests, each of which runs on the CPU and on a GPU.
 */
#ifndef CHIRP_TESTS_FILTERING_H
#define CHIRP_TESTS_FILTERING_H

#include "support/support.h"

#include "chirp/engine.h"

#define ON_CPU(test)                                                                               \
    {                                                                                              \
#test " (cpu)", test, NULL, NULL, "cpu"                                                    \
    }
#define ON_GPU(test)                                                                               \
    {                                                                                              \
#test " (gpu)", test, NULL, NULL, "0"                                                      \
    }
#define ON_BOTH(test) ON_CPU(test), ON_GPU(test)

/* A search's defaults on the test's device. Skips the test if that is absent. */
chirp_engine_options test_engine_options(void **state, chirp_engine_kind kind);

typedef struct {
    chirp_block block;
    chirp_psd psd;
    float *samples, *coverage;
    int rate_hz;
} test_block;

/* Whitened noise, or zeros if the seed is 0, for the design curve. All of it is searched. */
test_block *test_block_create(int seconds, int rate_hz, uint64_t seed);
void test_block_free(test_block *block);

/* Replaces the samples with this strain, whitened from f_low_hz up. It is overwritten. */
void test_block_whiten(test_block *block, double *strain, double f_low_hz);

/* Adds the part of a signal above f_low_hz, of this SNR, with its t = 0 at time_s. */
void test_block_add_signal(test_block *block, chirp_template binary, double f_low_hz, double snr,
                           double time_s);
/* Adds a sine-Gaussian of this SNR. */
void test_block_add_glitch(test_block *block, double f_hz, double width_s, double snr,
                           double time_s);
/* Zeroes a stretch, with a taper either side, and marks it in the coverage. */
void test_block_cut(test_block *block, double start_s, double end_s);

/* Sorted triggers from a new engine. The caller frees them. */
chirp_triggers test_filter(const chirp_engine_options *options, const chirp_template *templates,
                           size_t count, const chirp_block *block);
chirp_triggers test_snr_series(const chirp_engine_options *options, const chirp_template *tmpl,
                               const chirp_block *block, int stride);
chirp_trigger test_loudest(const chirp_triggers *triggers);

#endif
