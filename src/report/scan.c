#include "report/scan.h"

#include "dsp/fft.h"
#include "waveform/constants.h"

#include <stdbool.h>
#include <string.h>

/* Half of the view's span is transformed on either side of it, so that nothing wraps into it. */
enum { POINTS = 2 * CHIRP_SCAN_COLUMNS, MARGIN = CHIRP_SCAN_COLUMNS / 2 };

static const double Q_MIN = 6, Q_MAX = 120;

double chirp_scan_row_hz(const chirp_scan_view *view, int row)
{
    return view->f_min_hz * pow(view->f_max_hz / view->f_min_hz, (row + 0.5) / CHIRP_SCAN_ROWS);
}

/* The standard deviation of the Gaussian window. One of 1 / sqrt(2 pi df/dt) gathers the most of a
 * chirp, and df/dt is the quadrupole formula's. */
static double window_s(const chirp_scan_view *view, double f_hz)
{
    const double mass_s = view->chirp_mass * CHIRP_MSUN_S;
    const double sweep = 19.2 * CHIRP_PI * f_hz * f_hz * pow(CHIRP_PI * mass_s * f_hz, 5.0 / 3);
    const double per_q_s = 1 / (sqrt(8) * CHIRP_PI * f_hz);
    const double best_s = fmin(1 / sqrt(2 * CHIRP_PI * sweep), Q_MAX * per_q_s);
    return fmax(best_s, fmax(Q_MIN * per_q_s, view->span_s / CHIRP_SCAN_COLUMNS));
}

typedef struct {
    size_t length;
    float *strain;
    chirp_complex *spectrum, *band, *series;
} buffers;

/* Folding the band into POINTS bins samples its series at the columns. */
static void scan_row(const chirp_scan_view *view, const buffers *b, int row, float *energy)
{
    const double f_hz = chirp_scan_row_hz(view, row), duration_s = 2 * view->span_s;
    const double centre = f_hz * duration_s;
    const double width = duration_s / (2 * CHIRP_PI * window_s(view, f_hz));
    const size_t first = (size_t)fmax(1, centre - 4 * width);
    const size_t end = CHIRP_MIN((size_t)(centre + 4 * width) + 2, b->length / 2);
    memset(b->band, 0, POINTS * sizeof *b->band);
    float norm = 0;
    for (size_t k = first; k < end; k++) {
        const float x = (float)(((double)k - centre) / width), weight = expf(-x * x / 2);
        b->band[k % POINTS].re += weight * b->spectrum[k].re;
        b->band[k % POINTS].im += weight * b->spectrum[k].im;
        norm += weight * weight * (float)b->length;
    }
    chirp_fftf_inverse(POINTS, b->band, b->series);
    const float scale = norm > 0 ? 1 / norm : 0;
    for (int column = 0; column < CHIRP_SCAN_COLUMNS; column++) {
        const chirp_complex z = b->series[MARGIN + column];
        energy[column] = (z.re * z.re + z.im * z.im) * scale;
    }
}

chirp_status chirp_scan_compute(const chirp_scan_view *view, const double *samples, size_t count,
                                double first_s, double rate_hz, chirp_scan *out, chirp_error *err)
{
    const size_t length = (size_t)round(2 * view->span_s * rate_hz);
    const buffers b = {
        length, fftwf_alloc_real(length), fftwf_malloc((length / 2 + 1) * sizeof(chirp_complex)),
        fftwf_malloc(POINTS * sizeof(chirp_complex)), fftwf_malloc(POINTS * sizeof(chirp_complex))};
    const bool allocated = b.strain && b.spectrum && b.band && b.series;
    if (allocated) {
        /* Each column stands for its middle. */
        const double start_s = view->start_s - view->span_s * (MARGIN - 0.5) / CHIRP_SCAN_COLUMNS;
        const size_t offset = (size_t)llround((start_s - first_s) * rate_hz); /* may wrap */
        for (size_t i = 0; i < length; i++)
            b.strain[i] = offset + i < count ? (float)samples[offset + i] : 0;
        chirp_fftf_r2c(length, b.strain, b.spectrum);
        for (int row = 0; row < CHIRP_SCAN_ROWS; row++)
            scan_row(view, &b, row, out->energy[row]);
    }
    fftwf_free(b.strain);
    fftwf_free(b.spectrum);
    fftwf_free(b.band);
    fftwf_free(b.series);
    return allocated ? CHIRP_OK : chirp_fail_memory(err, "a time-frequency picture");
}
