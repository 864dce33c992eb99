#include "engine/cpu/screen.h"

#include "engine/cpu/fixed.h"
#include "engine/cpu/memory.h"
#include "engine/cpu/spread.h"
#include "engine/steps/hits.h"

/* In noise, rounding moves the screen's z by 0.0035 rms times the filter's largest gain. Above this
 * gain that is more than the margins allow for. Louder blocks have wider margins. */
#define MOST_GAIN 4.25f

enum { COLUMNS = CHIRP_FIXED_COLUMNS, OFFSETS = CHIRP_SCREEN_OFFSETS, WORD = 64 };

/* Members that take each block in turn, so that it comes from afar only once for them all. */
enum { TOGETHER = 8 };

/* The points between two samples: their real parts, then their imaginary parts. */
typedef float gap_points __attribute__((vector_size(2 * OFFSETS * sizeof(float))));

struct chirp_cpu_screen {
    chirp_fixed_work work;
    chirp_fixed_bins filters[TOGETHER];
    float re[CHIRP_SCREEN_LENGTH], im[CHIRP_SCREEN_LENGTH]; /* a filter, before it is rounded */
    gap_points taps_for_re[CHIRP_SCREEN_TAPS], taps_for_im[CHIRP_SCREEN_TAPS];
    chirp_fixed_invert *invert;
};

/* One block of one member. */
typedef struct {
    int slot, start;
    const chirp_limits *limits; /* of each row */
    float unit2;                /* turns the work's |z|^2 into the limits' */
} block_view;

chirp_cpu_screen *chirp_cpu_screen_create(const chirp_screen_tables *tables)
{
    chirp_cpu_screen *screen = chirp_cpu_allocate(sizeof *screen);
    if (!screen)
        return NULL;
    chirp_fixed_invert *versions[CHIRP_FIXED_VERSIONS];
    screen->invert = versions[chirp_fixed_versions(versions) - 1];
    chirp_fixed_work_init(&screen->work);
    for (int i = 0; i < CHIRP_SCREEN_TAPS; i++)
        for (int offset = 0; offset < OFFSETS; offset++) {
            const chirp_complex tap = tables->taps[offset * CHIRP_SCREEN_TAPS + i];
            screen->taps_for_re[i][offset] = screen->taps_for_im[i][OFFSETS + offset] = tap.re;
            screen->taps_for_re[i][OFFSETS + offset] = tap.im;
            screen->taps_for_im[i][offset] = -tap.im;
        }
    return screen;
}

void chirp_cpu_pack(const chirp_job *job, int block)
{
    chirp_fixed_block_fill((chirp_fixed_block *)job->fast.packed + block,
                           job->fast.screen_spectra +
                               (size_t)block * (job->fast.screen.length / 2));
}

/* Gives the filter's largest gain, which becomes CHIRP_FIXED_ONE, or just under. */
CHIRP_HD float make_filter(chirp_cpu_screen *screen, const chirp_job *job, int slot,
                           chirp_fixed_bins *filter)
{
    const chirp_screen_tables *tables = job->fast.tables;
    const chirp_screen_view view = chirp_screen_view_of(job, slot);
    float *re = screen->re, *im = screen->im, most = 1e-12f;
    chirp_cpu_spread_ratio(&job->fast.ratios[slot], tables->positions, CHIRP_SCREEN_LENGTH, re, im);
    CHIRP_SIMD(reduction(max : most))
    for (int k = 0; k < CHIRP_SCREEN_LENGTH; k++) {
        const chirp_polar ratio = {re[k], im[k]};
        const chirp_complex value = chirp_screen_filter(view, k, ratio, tables->window[k]);
        re[k] = value.re, im[k] = value.im;
        most = CHIRP_MAX(most, chirp_cpower(value));
    }
    const float gain = 1.001f * sqrtf(most), scale = CHIRP_FIXED_ONE / gain;
    CHIRP_SIMD()
    for (int k = 0; k < CHIRP_SCREEN_LENGTH; k++) {
        filter->re[k] = (int16_t)(int)rintf(re[k] * scale);
        filter->im[k] = (int16_t)(int)rintf(im[k] * scale);
    }
    return gain;
}

/* The largest |z|^2 of the points between samples n and n + 1. */
CHIRP_HD float gap_power(const chirp_cpu_screen *screen, int n)
{
    const int first = n + 1 - CHIRP_SCREEN_TAPS / 2;
    float re[CHIRP_SCREEN_TAPS], im[CHIRP_SCREEN_TAPS], most = 0;
    CHIRP_INDEPENDENT
    for (int i = 0; i < CHIRP_SCREEN_TAPS; i++)
        re[i] = screen->work.re[first + i], im[i] = screen->work.im[first + i];
    gap_points even = {0}, odd = {0};
    for (int i = 0; i < CHIRP_SCREEN_TAPS; i += 2) {
        even += re[i] * screen->taps_for_re[i] + im[i] * screen->taps_for_im[i];
        odd += re[i + 1] * screen->taps_for_re[i + 1] + im[i + 1] * screen->taps_for_im[i + 1];
    }
    const gap_points z = even + odd, squares = z * z;
    for (int offset = 0; offset < OFFSETS; offset++)
        most = CHIRP_MAX(most, squares[offset] + squares[OFFSETS + offset]);
    return most;
}

CHIRP_HD int highest_peak(const int16_t *peaks, int count)
{
    int16_t most = 0;
    CHIRP_INDEPENDENT
    for (int i = 0; i < count; i++)
        most = CHIRP_MAX(most, peaks[i]);
    return most;
}

/* Infinite if no row is searched. */
CHIRP_HD float least_limit(const block_view *view)
{
    float least = INFINITY;
    for (int row = 1; row < CHIRP_SCREEN_ROWS - 1; row++)
        least = CHIRP_MIN(least, view->limits[row].sampled);
    return least;
}

/* Sets a bit for each sample of the column that is above its limit. */
CHIRP_HD void mark_column(const chirp_fixed_work *work, const block_view *view, unsigned column,
                          uint64_t *over)
{
    for (unsigned n = column; n < CHIRP_SCREEN_LENGTH; n += COLUMNS) {
        const float power = (float)(work->re[n] * work->re[n] + work->im[n] * work->im[n]);
        over[n / WORD] |=
            (uint64_t)(power * view->unit2 > view->limits[n / CHIRP_SCREEN_ROW].sampled)
            << n % WORD;
    }
}

CHIRP_HD void mark_samples(const chirp_fixed_work *work, const block_view *view, int least,
                           uint64_t *over)
{
    enum { RUN = 32 };
    for (int first = 0; first < COLUMNS; first += RUN) {
        uint32_t columns = 0;
        CHIRP_INDEPENDENT
        for (int i = 0; i < RUN; i++)
            columns |= (uint32_t)(work->peaks[first + i] >= least) << i;
        for (; columns; columns &= columns - 1)
            mark_column(work, view, first + __builtin_ctz(columns), over);
    }
}

CHIRP_HD void list_hits(const chirp_cpu_screen *screen, const chirp_job *job,
                        const block_view *view, const uint64_t *over, int row)
{
    enum { WORDS = CHIRP_SCREEN_ROW / WORD };
    chirp_hit_maker maker = {.count = &job->fast.ratios[view->slot].hit_count};
    for (int word = row * WORDS, gap = 0; word < (row + 1) * WORDS; word++)
        for (uint64_t bits = over[word]; bits; bits &= bits - 1) {
            const int sample = word * WORD + __builtin_ctzll(bits);
            for (gap = CHIRP_MAX(gap, sample - 1); gap <= sample; gap++) {
                const float power = gap_power(screen, gap) * view->unit2;
                if (power > view->limits[row].interpolated)
                    chirp_add_gap(job, view->slot, view->start + gap * job->fast.step, power,
                                  &maker);
            }
        }
    chirp_close_hit(job, view->slot, &maker);
}

CHIRP_HD void screen_block(chirp_cpu_screen *screen, const chirp_job *job, int slot, int block,
                           const chirp_fixed_bins *filter, float gain)
{
    const size_t group = chirp_group_of(job, slot);
    const chirp_fixed_block *data =
        (const chirp_fixed_block *)job->fast.packed + group * job->fast.screen.count + block;
    const float unit = data->unit * gain;
    const block_view view = {slot, chirp_screen_start(job, slot, block),
                             chirp_limits_at(job, slot, block), unit * unit};
    const float limit = least_limit(&view);
    if (limit == INFINITY)
        return;
    /* A column whose peak is under this has no sample above its limit. */
    const int least = (int)fminf(limit / (view.unit2 * CHIRP_FIXED_ONE), CHIRP_FIXED_ONE);
    screen->invert(&data->bins, filter, &screen->work);
    if (highest_peak(screen->work.peaks, COLUMNS) < least)
        return;
    uint64_t over[CHIRP_SCREEN_LENGTH / WORD] = {0};
    mark_samples(&screen->work, &view, least, over);
    for (int row = 1; row < CHIRP_SCREEN_ROWS - 1; row++)
        list_hits(screen, job, &view, over, row);
}

CHIRP_VECTORISED static void screen_together(chirp_cpu_screen *screen, const chirp_job *job,
                                             int first, int count)
{
    const chirp_ratio *ratios = job->fast.ratios + first;
    float gains[TOGETHER];
    for (int i = 0; i < count; i++) {
        gains[i] = ratios[i].skipped ? 0 : make_filter(screen, job, first + i, &screen->filters[i]);
        if (gains[i] > MOST_GAIN)
            chirp_reject(job, first + i);
    }
    for (int block = 0; block < job->fast.screen.count; block++)
        for (int i = 0; i < count; i++)
            if (!ratios[i].skipped)
                screen_block(screen, job, first + i, block, &screen->filters[i], gains[i]);
}

void chirp_cpu_screen_members(chirp_cpu_screen *screen, const chirp_job *job, int count)
{
    for (int first = 0; first < count; first += TOGETHER)
        screen_together(screen, job, first, CHIRP_MIN(count - first, TOGETHER));
}
