/* One detector's raw strain to the engine's blocks: band-pass, resample, PSD, gate, whiten. */
#ifndef CHIRP_CONDITION_H
#define CHIRP_CONDITION_H

#include "chirp/engine.h"
#include "chirp/error.h"
#include "chirp/gps.h"
#include "chirp/psd.h"
#include "chirp/quality.h"
#include "chirp/segments.h"
#include "chirp/sim.h"
#include "chirp/source.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    int sample_rate_hz; /* a power of two, 512 to 16384 */
    double f_low_hz;
    double gate_threshold; /* in sigma of the whitened strain; 0 for no gates */
    double history_s;      /* the longest template */
    double margin_s;       /* the cluster window */
    /* NULL to estimate it: around each block, or behind it if the source follows folders. */
    const chirp_psd *psd;
    const chirp_injections *injections; /* or NULL */
    const chirp_quality *quality;       /* or NULL; it must outlive the conditioner */
    double drift_window_s; /* over which drift from an estimated PSD is measured; 0 for never */

    double lookahead_s; /* when following: see chirp_conditioner_lookahead, which may be more */

    /* What an earlier run estimated at that GPS time, or NULL. It stands in for a few minutes while
     * there is too little strain for an estimate, and must outlive the conditioner. */
    const chirp_psd *earlier_psd;
    int64_t earlier_psd_s;
} chirp_condition_options;

typedef struct {
    chirp_gps peak;       /* the glitch's loudest sample */
    double peak_sigma;    /* its size in the whitened strain; 0 for a listed gate */
    chirp_segment zeroed; /* a taper of CHIRP_TAPER_S lies on either side */
} chirp_gate;

#define CHIRP_TAPER_S 0.125

typedef struct {
    chirp_segment span;
    chirp_skip_reason reason;
} chirp_skip;

/* The variance, against the block's PSD, that was divided out of its samples. */
typedef struct {
    size_t step; /* samples between values, from sample 0; 0 if there are none */
    float *variances;
    size_t capacity;
} chirp_drift;

/* Makes the sigmasq of the block's triggers, which is that of its PSD, that of their moment. */
void chirp_drift_correct(const chirp_drift *drift, chirp_triggers *triggers);

/* A block and its accounts. Start from all zeros; it can be filled again and again, and keeps its
 * memory. It shares nothing with the conditioner, but points into itself: do not copy it. */
typedef struct {
    chirp_block block; /* its length is 0 if nothing is analysed */
    int64_t epoch_s;   /* the GPS time of the block's sample 0 */
    chirp_drift drift;
    double misfit; /* how many times too large a given PSD makes SNRs; 0 if that is not known */

    /* Between them they hold the span asked for, once and in order. For a list of files, time
     * before the detector's first sample or after its last is in neither. */
    chirp_segments analysed;
    chirp_skip *skipped;
    size_t skipped_count;

    chirp_gate
        *gates; /* those whose peak is in the span, in order; their time counts as analysed */
    size_t gate_count;

    /* Storage. */
    chirp_psd psd;
    float *samples;
    size_t samples_capacity, skipped_capacity, gate_capacity;
} chirp_conditioned;

void chirp_conditioned_free(chirp_conditioned *conditioned);

/* One thread at a time may use it. Any number may share a list of files, even for one detector. A
 * followed source takes one for each detector, which lets go of the files that it has passed. */
typedef struct chirp_conditioner chirp_conditioner;

/* Copies what it needs of the options. The source must outlive it. The caller frees *out; on
 * failure *out is NULL. */
chirp_status chirp_conditioner_create(const chirp_condition_options *options, chirp_source *source,
                                      int detector, chirp_conditioner **out, chirp_error *err);
void chirp_conditioner_free(chirp_conditioner *conditioner); /* accepts NULL */

/* When following, a block is made from no more strain than this far past its span, rounded up to a
 * whole second. The span may be asked for once chirp_source_ready has got there. */
chirp_gps chirp_conditioner_lookahead(const chirp_conditioner *conditioner);

/* The block whose triggers are those of GPS seconds start_s <= t < end_s. It depends only on the
 * span and the strain, not on earlier calls, though calls in time order are the quickest. Spans of
 * one length give blocks of one length, unless the data that is there fits in half of it. */
chirp_status chirp_condition(chirp_conditioner *conditioner, int64_t start_s, int64_t end_s,
                             chirp_conditioned *out, chirp_error *err);
/* The same for a span whose edges are any samples. */
chirp_status chirp_condition_span(chirp_conditioner *conditioner, chirp_segment asked,
                                  chirp_conditioned *out, chirp_error *err);

/* One PSD for the whole input, on which to place a bank: the harmonic mean over the detectors of
 * an estimate from the middle of each one's data, or of its own PSD where it has one. `options` has
 * an entry for each detector; injections are left out. When following it uses the latest strain
 * that is ready. While no detector has enough, it succeeds with out->count 0. The caller frees
 * *out. */
chirp_status chirp_condition_typical_psd(const chirp_condition_options *options,
                                         chirp_source *source, chirp_psd *out, chirp_error *err);

#ifdef __cplusplus
}
#endif
#endif
