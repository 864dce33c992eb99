#include "engine/cpu/transform.h"

#include "dsp/fft.h"
#include "engine/cpu/dft16.h"
#include "engine/cpu/memory.h"

#include <string.h>

enum {
    RADIX = CHIRP_FFT_COLUMNS,
    MOST_PASSES = 7,
    MOST_KEPT = 8, /* transforms in a list */
    PAD = 24       /* between the last pass's rows, or they would share one set of the cache */
};

struct chirp_cpu_transform {
    chirp_fft_kind kind;
    int n;
    int points;   /* complex ones */
    int leaf;     /* points in each of FFTW's transforms */
    int passes;   /* pass p joins rows of leaf * RADIX^p points */
    size_t pitch; /* of the last pass's rows */
    chirp_complex *rows, *tile;
    chirp_complex *turns[MOST_PASSES]; /* for each column, its share of a cycle of the joined row */
    fftwf_plan plan;
    chirp_cpu_transform *next;
};

static void fill_turns(chirp_complex *turns, int count)
{
    for (int i = 0; i < count; i++) {
        const double angle = 2 * CHIRP_PI * i / RADIX / count;
        turns[i] = chirp_cmake((float)cos(angle), (float)sin(angle));
    }
}

static chirp_cpu_transform *create(chirp_fft_kind kind, int n)
{
    chirp_cpu_transform own = {.kind = kind, .n = n, .passes = 1};
    own.points = kind == CHIRP_FFT_REAL ? n / 2 : n;
    own.leaf = own.points / RADIX;
    own.pitch = (size_t)own.leaf + PAD;
    for (; own.leaf % (RADIX * RADIX) == 0; own.leaf /= RADIX)
        own.passes++;

    const size_t head = (sizeof own + 63) / 64 * 64;
    const size_t points = (RADIX + 2) * own.pitch + (size_t)RADIX * own.leaf;
    chirp_cpu_transform *transform = chirp_cpu_allocate(head + points * sizeof(chirp_complex));
    if (!transform)
        return NULL;
    own.rows = (chirp_complex *)((char *)transform + head);
    own.tile = own.rows + RADIX * own.pitch;
    chirp_complex *turns = own.tile + (size_t)RADIX * own.leaf;
    for (int pass = 0; pass < own.passes; pass++) {
        own.turns[pass] = turns;
        fill_turns(turns, own.leaf << 4 * pass);
        turns += own.leaf << 4 * pass;
    }
    own.plan = chirp_fftf_plan_columns(own.leaf, own.pitch,
                                       kind == CHIRP_FFT_INVERSE ? FFTW_BACKWARD : FFTW_FORWARD,
                                       own.tile, own.rows);
    *transform = own;
    return transform;
}

const chirp_cpu_transform *chirp_cpu_transform_for(chirp_cpu_transform **list, chirp_fft_kind kind,
                                                   int n)
{
    chirp_cpu_transform **end = list;
    for (int kept = 1; *end; kept++, end = &(*end)->next) {
        if ((*end)->kind == kind && (*end)->n == n)
            return *end;
        if (kept == MOST_KEPT) {
            chirp_cpu_transforms_free(*list);
            *(end = list) = NULL;
            break;
        }
    }
    return *end = create(kind, n);
}

void chirp_cpu_transforms_free(chirp_cpu_transform *list)
{
    while (list) {
        chirp_cpu_transform *next = list->next;
        chirp_cpu_release(list);
        list = next;
    }
}

/* With real and imaginary parts swapped, an inverse transform is a forward one. */
CHIRP_HD void join_columns(const chirp_complex *in, size_t pitch, const chirp_complex *turns,
                           size_t count, chirp_complex *out, int forward)
{
    CHIRP_INDEPENDENT
    for (size_t column = 0; column < count; column++) {
        chirp_complex v[RADIX];
        CHIRP_UNROLL
        for (int k = 0; k < RADIX; k++) {
            const float re = in[k * pitch + column].re, im = in[k * pitch + column].im;
            v[k] = chirp_cmake(forward ? im : re, forward ? re : im);
        }
        chirp_dft16(v, chirp_cmake(turns[column].re, turns[column].im));
        CHIRP_UNROLL
        for (int n = 0; n < RADIX; n++) {
            const float re = v[chirp_reversed(n)].re, im = v[chirp_reversed(n)].im;
            out[n * count + column].re = forward ? im : re;
            out[n * count + column].im = forward ? re : im;
        }
    }
}

CHIRP_VECTORISED static void join(const chirp_cpu_transform *transform, int pass,
                                  const chirp_complex *in, size_t pitch, chirp_complex *out)
{
    const size_t count = (size_t)transform->leaf << 4 * pass;
    if (transform->kind == CHIRP_FFT_INVERSE)
        join_columns(in, pitch, transform->turns[pass], count, out, 0);
    else
        join_columns(in, pitch, transform->turns[pass], count, out, 1);
}

/* Reverses the order of `count` hexadecimal digits. */
static size_t reverse_digits(size_t index, int count)
{
    size_t reversed = 0;
    for (; count > 0; count--, index /= RADIX)
        reversed = reversed * RADIX + index % RADIX;
    return reversed;
}

CHIRP_VECTORISED static void transform_leaves(const chirp_cpu_transform *transform,
                                              const chirp_complex *in)
{
    const size_t leaf = transform->leaf, stride = transform->points / leaf;
    for (size_t tile = 0; tile < stride / RADIX; tile++) {
        for (size_t i = 0; i < leaf; i++)
            memcpy(transform->tile + i * RADIX, in + i * stride + tile * RADIX, RADIX * sizeof *in);
        chirp_complex *out = transform->rows + reverse_digits(tile, transform->passes - 1) * leaf;
        fftwf_execute_dft(transform->plan, (fftwf_complex *)transform->tile, (fftwf_complex *)out);
    }
}

/* All passes but the last, for one of the last pass's rows. Each joins as soon as its rows are
 * ready, while they are in the cache. */
static void join_row(const chirp_cpu_transform *transform, chirp_complex *row)
{
    const size_t first = (size_t)transform->leaf * RADIX;
    for (size_t done = first; done <= (size_t)transform->points / RADIX; done += first)
        for (size_t pass = 0, size = first; done % size == 0; pass++, size *= RADIX)
            join(transform, (int)pass, row + done - size, size / RADIX, row + done - size);
}

/* From the transform of the samples taken in pairs, to theirs. */
CHIRP_VECTORISED static void untangle(chirp_complex *restrict bins, int half,
                                      chirp_complex *restrict mirror)
{
    bins[half] = bins[0];
    for (int k = 0; k <= half; k++)
        memcpy(&mirror[k], &bins[half - k], sizeof *mirror);
    const float per_bin = 0.5f / (float)half;
    for (int k = 0; k <= half; k++) {
        const chirp_complex odd = {bins[k].im + mirror[k].im, mirror[k].re - bins[k].re};
        const chirp_complex turned = chirp_cmul(odd, chirp_turnf((float)-k * per_bin));
        bins[k].re = (bins[k].re + mirror[k].re + turned.re) / 2;
        bins[k].im = (bins[k].im - mirror[k].im + turned.im) / 2;
    }
}

void chirp_cpu_transform_run(const chirp_cpu_transform *transform, const chirp_complex *in,
                             chirp_complex *out)
{
    transform_leaves(transform, in);
    for (int row = 0; row < RADIX; row++)
        join_row(transform, transform->rows + row * transform->pitch);
    join(transform, transform->passes - 1, transform->rows, transform->pitch, out);
    if (transform->kind == CHIRP_FFT_REAL)
        untangle(out, transform->points, transform->rows);
}
