/* The matched filter: blocks of whitened strain in, single-detector triggers out. */
#ifndef CHIRP_ENGINE_H
#define CHIRP_ENGINE_H

#include "chirp/error.h"
#include "chirp/psd.h"
#include "chirp/template.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CHIRP_MAX_DEVICES = 64,
    CHIRP_MAX_CHISQ_BINS = 256,
    CHIRP_CELL = 64 /* samples that share one coverage value and one norm */
};

/* A cut for early warning is at least this many times the low cut-off. */
#define CHIRP_LEAST_CUT_RATIO 1.1

/* Where the work runs. A GPU may be listed twice, and then gets two workers. */
typedef struct {
    int gpu_count; /* 0: the CPU, with one worker for each OpenMP thread */
    int gpus[CHIRP_MAX_DEVICES];
} chirp_devices;

/* Reads "auto" (every GPU, else the CPU), "cpu", or a list such as "0,1". */
chirp_status chirp_devices_parse(const char *text, chirp_devices *out, chirp_error *err);

typedef enum {
    CHIRP_ENGINE_FAST, /* two-level; templates that it does not suit take the direct path */
    CHIRP_ENGINE_DIRECT
} chirp_engine_kind;

typedef struct {
    chirp_engine_kind kind;
    chirp_devices devices;
    int sample_rate_hz; /* a power of two, 512 to 16384 */
    double f_low_hz;
    double snr_threshold;
    double cluster_window_s;  /* at least 0.125 */
    int chisq_bins;           /* 0 for no chi-squared, else 2 to CHIRP_MAX_CHISQ_BINS */
    size_t device_memory_max; /* bytes that one worker may take; 0 for what is free */
    /* For early warning, unless it is 0: templates fade out just below this frequency, and a
     * template's t = 0 is the moment that it passes it. */
    double cut_hz;
} chirp_engine_options;

/* One detector's strain. Filtering is circular, so the caller leaves room, as data or as zeros,
 * for the longest template before `first` and for the whitening filter around everything. */
typedef struct {
    /* Noise of the spectrum `psd` has unit variance here, before it is band-limited: this is the
     * strain filtered, with zero phase, by sqrt(2 / (sample rate * psd)). */
    const float *whitened;
    size_t length; /* from chirp_engine_block_length */

    /* Up to the Nyquist frequency, at most 1 Hz apart, and finely enough for 1 / psd to be linear
     * in between. */
    const chirp_psd *psd;

    /* For each CHIRP_CELL samples, the share of the noise variance that is there: 1 in valid data,
     * 0 before a start, in a gap or in a gate, and the window squared in a taper. NULL for all 1.
     * A trigger's norm and chi-squared bins count only the covered part of its track. */
    const float *coverage;

    /* Triggers are reported for samples first <= i < end. They are clustered against the samples
     * that the block holds for a cluster window either side of that. */
    size_t first, end;

    /* Unless it is 0, templates need room only for this long before their t = 0. What they hold
     * earlier counts as missing, so nothing may be covered from about half as long before. */
    double history_s;
} chirp_block;

typedef struct {
    uint32_t template_id; /* index into the templates that the engine was given */
    uint32_t sample;      /* where in the block the template's t = 0 falls */
    float snr, phase_rad; /* modulus and argument of z */
    float sigmasq;        /* of the covered part of the template at 1 Mpc */
    float chisq;          /* raw; 0 with no chi-squared */
    uint32_t chisq_bins;  /* p, for 2p - 2 degrees of freedom; 0 with no chi-squared */
} chirp_trigger;

/* Start from all zeros; a list can be filled again and again, and keeps its memory. */
typedef struct {
    chirp_trigger *items;
    size_t count, capacity;
} chirp_triggers;

/* Orders a list by template, then sample, in time linear in its length. */
chirp_status chirp_triggers_sort(chirp_triggers *triggers, chirp_error *err);
void chirp_triggers_free(chirp_triggers *triggers);

/* chisq / (2p - 2); 1 with no chi-squared. */
float chirp_trigger_reduced_chisq(const chirp_trigger *trigger);
/* SNR ((1 + r^3) / 2)^(-1/6) where the reduced chi-squared r exceeds 1, else the SNR. */
float chirp_trigger_reweighted_snr(const chirp_trigger *trigger);

typedef struct chirp_engine chirp_engine; /* one thread at a time may use it */

/* Copies what it needs of its arguments. A template with nothing between its low cut-off and its
 * end gives no triggers. The caller frees *out; on failure *out is NULL. */
chirp_status chirp_engine_create(const chirp_engine_options *options,
                                 const chirp_template *templates, size_t count, chirp_engine **out,
                                 chirp_error *err);
/* Another engine like it, for another thread. The original must outlive it. On the CPU the two
 * share one limit on memory; on a GPU, divide it with device_memory_max. */
chirp_status chirp_engine_twin(const chirp_engine *original, chirp_engine **out, chirp_error *err);
void chirp_engine_free(chirp_engine *engine); /* accepts NULL */

/* The least block length of at least `samples` that the engine takes. Each new length costs the
 * engine new plans and buffers, so keep to one. */
size_t chirp_engine_block_length(size_t samples, int sample_rate_hz);

/* Filters one block with every template. Replaces the contents of `out`, in no set order. The
 * set of triggers does not depend on the number of devices or threads. */
chirp_status chirp_engine_filter(chirp_engine *engine, const chirp_block *block,
                                 chirp_triggers *out, chirp_error *err);

/* One template's exact SNR, phase and chi-squared at every stride-th sample from the block's
 * `first` to its `end`, in order, with no threshold. Replaces the contents of `out`. The SNR is 0
 * where too little of the template is covered. */
chirp_status chirp_engine_series(chirp_engine *engine, const chirp_block *block, size_t template_id,
                                 int stride, chirp_triggers *out, chirp_error *err);

/* The same in two parts, for many series from one block: load it, and then sample any templates,
 * until another block is loaded or filtered. */
typedef struct {
    size_t first, end;
    int stride;
    bool with_chisq; /* which costs a pass over the block for each sample */
} chirp_samples;
chirp_status chirp_engine_load(chirp_engine *engine, const chirp_block *block, chirp_error *err);
chirp_status chirp_engine_sample(chirp_engine *engine, size_t template_id, chirp_samples samples,
                                 chirp_triggers *out, chirp_error *err);
/* One sample of the latest series again, with its chi-squared. Replaces the contents of `out`. */
chirp_status chirp_engine_chisq(chirp_engine *engine, size_t index, chirp_triggers *out,
                                chirp_error *err);

/* "fast" or "direct": what runs, which is direct when the fast engine suits no template. */
const char *chirp_engine_name(const chirp_engine *engine);
/* Workers, and what each runs on, such as "cpu" or "gpu 0: NVIDIA H100 80GB HBM3". */
int chirp_engine_worker_count(const chirp_engine *engine);
const char *chirp_engine_worker_name(const chirp_engine *engine, int worker);

#ifdef __cplusplus
}
#endif
#endif
