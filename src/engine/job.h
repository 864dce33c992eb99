/* What the host tells a device: one block, one batch of templates, and where everything lies.
 * Every pointer here is in the device's memory. Compiles as C11 and as CUDA C++. */
#ifndef CHIRP_ENGINE_JOB_H
#define CHIRP_ENGINE_JOB_H

#include "chirp/engine.h"
#include "core/complex.h"
#include "waveform/taylort3.h"
#include "waveform/wave.h"

#include <stdint.h>

enum {
    CHIRP_INTERVALS = 256, /* log-spaced, from the low cut-off to the Nyquist frequency */
    CHIRP_QUANTILES = 64,  /* equal shares of a template's power, along its track */

    CHIRP_SCREEN_LENGTH = 4096, /* samples in a screen block */
    CHIRP_SCREEN_ROW = 256,     /* samples that share their limits */
    CHIRP_SCREEN_ROWS = CHIRP_SCREEN_LENGTH / CHIRP_SCREEN_ROW,
    CHIRP_SCREEN_OFFSETS = 4, /* points interpolated between two screen samples */
    CHIRP_SCREEN_TAPS = 32,

    CHIRP_OUTER_BLOCKS = 32, /* either side of the screen's; only their loudness is measured */

    CHIRP_HIT_SPAN = 16,    /* samples that one hit stands for */
    CHIRP_NARROW_BANDS = 32 /* into which refinement divides the frequencies */
};

/* A template gives no trigger with less than this share of its power in valid data. */
#define CHIRP_LEAST_KEPT 0.1f

/* The noise between two nodes. */
typedef struct __attribute__((aligned(16))) {
    float low_hz, high_hz;
    float power;    /* the integral of p(f) */
    float centroid; /* where that is centred, from 0 to 1 */
} chirp_interval;

/* The noise, as the power density p(f) of a template of amplitude f^(-7/6), with integral 1. */
typedef struct {
    const float *density;     /* at k * df_hz, linear in between */
    const double *cumulative; /* the integral of p below (k - 1/2) * df_hz; count + 1 values */
    const chirp_freq *nodes;  /* the ends of the intervals */
    const chirp_interval *intervals;
    int count;
    double df_hz, per_df;
    double sigmasq; /* of that template, with unit amplitude */
} chirp_noise_table;

/* How one template's power is spread over frequency and time, under this block's noise. */
typedef struct {
    int k_low, k_high; /* its bins; k_high is excluded */
    int k_first;   /* the first that is filtered, which is later if the block's history is short */
    float power;   /* the integral of p(f) times its amplitude squared */
    float sigmasq; /* at 1 Mpc */
    float amplitude[CHIRP_INTERVALS + 1];  /* at each node, relative to f^(-7/6) */
    float cumulative[CHIRP_INTERVALS + 1]; /* share of the power below each node */
    float track[CHIRP_QUANTILES + 1];      /* cells from each quantile to t = 0 */
} chirp_shape;

/* The largest sample of one cell of a direct SNR series. */
typedef struct {
    float snr2; /* 0 unless it is above the threshold */
    float gain; /* turns a raw |z|^2 of this cell into SNR^2 */
    int sample;
} chirp_cell_peak;

/* A trigger that has no chi-squared yet. */
typedef struct {
    int slot; /* in the batch */
    int sample;
    chirp_complex z; /* raw: divide by sqrt(power * kept) for the SNR */
    float kept;
} chirp_peak;

/* A hit at the full sample rate. */
typedef struct {
    chirp_peak peak; /* its largest sample */
    int first, end;
    int index; /* among the member's hits */
    int is_trigger;
    float peak_snr2, snr2[CHIRP_HIT_SPAN];
} chirp_refined;

/* A template of the fast engine. Its SNR series is its reference's, filtered and then delayed. */
typedef struct {
    int group;
    int shift;  /* the delay in samples, which centres the filter's response */
    int filler; /* repeats the member before it, to make the group's size even */
} chirp_member;

/* member / reference over two intervals, as quadratics in log frequency. */
typedef struct __attribute__((aligned(8))) {
    float cycles[3], amplitude[3];
} chirp_ratio_piece;

/* What a screen that misses part of a template's power can be off by. */
typedef struct {
    float loss;   /* of the mean, as a share of the template's power */
    float spread; /* standard deviation about that mean */
    float treble; /* the part of that which comes from the high band */
} chirp_slack;

typedef struct {
    chirp_ratio_piece pieces[CHIRP_INTERVALS / 2];
    chirp_slack sampled, interpolated;
    int hit_count; /* may exceed the room for hits */
    int first_peak, peak_count;
    int is_brief; /* its filter is short enough, at high frequencies, for a brief block */
    int skipped;  /* a filler, or handed to the direct path */
} chirp_ratio;

/* What the screen's |z|^2 must exceed in one row. */
typedef struct __attribute__((aligned(8))) {
    float sampled, interpolated;
} chirp_limits;

typedef struct __attribute__((aligned(16))) {
    int sample;      /* the first of CHIRP_HIT_SPAN */
    float low, high; /* the screen leaves its |z| in low; selection makes them bounds on SNR */
    short span;      /* the samples that the reading holds for */
    char is_chosen;  /* for refinement, as it may hold a trigger */
    char leads;      /* see chirp_leads_crowd */
} chirp_hit;

/* One member's ratio at each of the fine positions. Only the CPU keeps this. */
typedef struct {
    int *slot;
    float *cycles, *amplitude;
} chirp_ratio_cache;

/* For each bin of a screen block, its position (see chirp_ratio_in) and its weight; and for each
 * point between two samples, the taps that interpolate it. */
typedef struct {
    float positions[CHIRP_SCREEN_LENGTH], window[CHIRP_SCREEN_LENGTH];
    chirp_complex taps[CHIRP_SCREEN_OFFSETS * CHIRP_SCREEN_TAPS];
} chirp_screen_tables;

/* Lengths of the lists that the device fills. */
typedef struct {
    int refined, peaks, glare_peaks, exact_peaks, rejected, triggers;
} chirp_counts;

/* How a reference's SNR series, which has half the block's sample rate, is cut into blocks. */
typedef struct {
    int origin;      /* the sample at which the first block starts; may be negative */
    int length, hop; /* in samples */
    int count;
} chirp_cut;

typedef struct {
    int first_group, group_count;
    const uint32_t *reference_ids; /* of every group */
    const uint32_t *all_ids;       /* of every member */
    const chirp_member *all_members;
    const chirp_member *members; /* this batch's */

    int step;      /* samples for each screen sample */
    int edge_rows; /* at each end of a screen block, which wrap-around spoils */
    chirp_cut screen, fine;
    /* Short blocks, in which refinement takes the frequencies from the narrow band `brief_band` up;
     * there may be none. */
    chirp_cut brief;
    int brief_band;
    const chirp_screen_tables *tables;
    const float *fine_positions; /* for each bin of a fine block, and then of a brief one */

    int k_treble;        /* the first bin that the screen partly misses */
    float treble_power;  /* the integral of p(f) from there */
    int treble_reach;    /* samples that a template spends above it, at most */
    float *treble_peaks; /* for each cell, the largest |z|^2 of that band */
    float *unrest;       /* for each cell, standard deviations to add to the screen's margins */

    double *reference_cycles;      /* [group][node] */
    int *reference_firsts;         /* for each group; see k_first */
    chirp_complex *series;         /* [group][length / 2] */
    chirp_complex *screen_spectra; /* [group][block][screen.length / 2] */
    chirp_complex *fine_spectra;   /* [group][block][fine.length / 2] */
    chirp_complex *brief_spectra;  /* likewise */
    void *packed;    /* the screen's bins, in the form that the device's screen reads */
    float *loudness; /* raw SNR of what each block holds beyond noise; see chirp_loudness_of */

    chirp_ratio *ratios;
    chirp_limits *limits; /* [slot][block][row] */

    chirp_hit *hits; /* [slot][hit_room] */
    int hit_room;
    chirp_refined *refined;
    int refined_room;   /* for each member; with more, the direct path is quicker */
    chirp_peak *peaks;  /* triggers whose chi-squared a fine block can give */
    uint32_t *rejected; /* templates for the direct path */
    chirp_ratio_cache cache;
} chirp_fast_job;

typedef struct {
    int rate_hz, length;
    double duration_s, df_hz, f_low_hz;
    double history_s;       /* see chirp_block */
    int first, end, window; /* samples */
    float threshold;
    int chisq_bins;

    chirp_noise_table noise;
    const double *missing;   /* cells of missing data before each cell edge; NULL for none at all */
    chirp_freq *freqs;       /* for each bin */
    chirp_complex *data;     /* the strain's spectrum times the Newtonian template's weights */
    const chirp_wave *waves; /* for each template of the bank */

    int count;           /* templates in the batch */
    const uint32_t *ids; /* of each slot */
    chirp_shape *shapes;
    chirp_peak *exact_peaks; /* triggers whose chi-squared comes from the whole block */
    chirp_trigger *triggers;
    chirp_counts *counts;

    /* The direct path. A slot's samples are dealt out to its rows in turn; see chirp_z_at. */
    chirp_complex *z;
    int rows;
    chirp_cell_peak *cells; /* [slot][cell] */
    int series_stride;      /* see chirp_samples */
    chirp_complex *moments; /* [power][band] of a window */

    /* Time-domain templates; t3 is NULL unless the batch holds them. */
    const chirp_t3 *t3;
    float *t3_samples;         /* [slot][length] */
    chirp_complex *t3_spectra; /* [slot][length / 2 + 1] */
    float *t3_flatten;         /* for each bin, what turns a spectrum into a relative amplitude */
    float *t3_weights;         /* for each bin, what turns its square into power */

    chirp_fast_job fast;
} chirp_job;

#endif
