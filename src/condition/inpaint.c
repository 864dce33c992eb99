/* A change to the strain in a hole adds its whitened form to the samples. The best change solves a
 * Toeplitz system in the whitening filter's autocorrelation. */
#include "condition/inpaint.h"

#include "dsp/toeplitz.h"

#include <string.h>

enum { SWEEPS = 3 }; /* over holes that are near enough to affect each other */

/* Keeps the system regular, though the filter passes nothing outside the band. */
static const double RIDGE = 1e-9;

typedef struct {
    chirp_fir *filter;
    int64_t reach;
    chirp_segment wanted;
    const chirp_whitened *whitened;
    double *correlation;
} painter;

chirp_segment chirp_inpaint_hole(const chirp_band *band, const chirp_segments *runs, size_t run)
{
    const int64_t start = runs->items[run].end;
    const bool is_short = run + 1 < runs->count && runs->items[run + 1].start - start <=
                                                       (int64_t)CHIRP_LONG_GATE_S * band->rate_hz;
    return (chirp_segment){start, is_short ? runs->items[run + 1].start : start};
}

static void correlate(const painter *p)
{
    chirp_fir *filter = p->filter;
    for (size_t k = 0; k <= filter->out_length / 2; k++) {
        filter->spectrum[k][0] = filter->gain[k] * filter->gain[k] / (double)filter->out_length;
        filter->spectrum[k][1] = 0;
    }
    chirp_fft_c2r(filter->out_length, filter->spectrum, p->correlation);
    p->correlation[0] *= 1 + RIDGE;
}

static chirp_status paint(const painter *p, chirp_segment hole, chirp_error *err)
{
    chirp_fir *filter = p->filter;
    const int64_t first = hole.start - p->reach;
    const chirp_segment felt =
        chirp_segment_overlap((chirp_segment){first, hole.end + p->reach}, p->wanted);
    memset(filter->in, 0, filter->in_length * sizeof(double));
    for (int64_t i = felt.start; i < felt.end; i++)
        filter->in[i - first] = p->whitened->samples[i - p->whitened->origin];
    chirp_fir_apply(filter);

    memset(filter->in, 0, filter->in_length * sizeof(double));
    CHIRP_TRY(chirp_toeplitz_solve(p->correlation, filter->out + p->reach,
                                   (size_t)(hole.end - hole.start), filter->in + p->reach, err));
    chirp_fir_apply(filter);
    for (int64_t i = felt.start; i < felt.end; i++)
        p->whitened->samples[i - p->whitened->origin] -= (float)filter->out[i - first];
    return CHIRP_OK;
}

static bool has_neighbour(const painter *p, const chirp_segments *runs, size_t run)
{
    const chirp_segment before = runs->items[run], after = runs->items[run + 1];
    return (run > 0 && before.end - before.start < 2 * p->reach) ||
           (run + 2 < runs->count && after.end - after.start < 2 * p->reach);
}

static chirp_status paint_all(const painter *p, const chirp_band *band, const chirp_segments *runs,
                              chirp_error *err)
{
    correlate(p);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t i = 0; i < runs->count; i++) {
            const chirp_segment hole = chirp_inpaint_hole(band, runs, i);
            if (hole.end > hole.start && (sweep == 0 || has_neighbour(p, runs, i)))
                CHIRP_TRY(paint(p, hole, err));
        }
    }
    return CHIRP_OK;
}

chirp_status chirp_inpaint(chirp_fir *filter, const chirp_band *band, const chirp_segments *runs,
                           chirp_segment wanted, const chirp_whitened *whitened, chirp_error *err)
{
    if (runs->count < 2)
        return CHIRP_OK;
    const painter p = {.filter = filter,
                       .reach = (int64_t)CHIRP_WHITEN_REACH_S * band->rate_hz,
                       .wanted = wanted,
                       .whitened = whitened,
                       .correlation = fftw_alloc_real(filter->out_length)};
    if (!p.correlation)
        return chirp_fail_memory(err, "inpainting");
    const chirp_status status = paint_all(&p, band, runs, err);
    fftw_free(p.correlation);
    return status;
}
