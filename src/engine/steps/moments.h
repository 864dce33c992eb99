/* Three sums over a narrow band give its part of z at every time near the one they are made for. */
#ifndef CHIRP_ENGINE_STEPS_MOMENTS_H
#define CHIRP_ENGINE_STEPS_MOMENTS_H

#include "engine/steps/team.h"

/* A band's terms of z, summed with their distance from its middle to the powers 0, 1 and 2. */
typedef struct {
    chirp_complex plain, linear, square;
} chirp_moments;

/* Sets `sums` from the bins [first, end). `lanes` share them: a squad's or a warp's. `term` gives
 * that of bin `k`, which is `x` bins above `middle`. */
#define CHIRP_SUM_MOMENTS(sums, lanes, first, end, middle, term)                                   \
    do {                                                                                           \
        float re0 = 0, im0 = 0, re1 = 0, im1 = 0, re2 = 0, im2 = 0;                                \
        CHIRP_SIMD(reduction(+ : re0, im0, re1, im1, re2, im2))                                    \
        for (int k = (first) + CHIRP_LANE % (lanes); k < (end); k += (lanes)) {                    \
            const float x = (float)(k - (middle));                                                 \
            const chirp_complex own = (term);                                                      \
            re0 += own.re, im0 += own.im;                                                          \
            re1 += x * own.re, im1 += x * own.im;                                                  \
            re2 += x * x * own.re, im2 += x * x * own.im;                                          \
        }                                                                                          \
        (sums).plain = chirp_lanes_csum(re0, im0, 1, lanes);                                       \
        (sums).linear = chirp_lanes_csum(re1, im1, 1, lanes);                                      \
        (sums).square = chirp_lanes_csum(re2, im2, 1, lanes);                                      \
    } while (0)

/* Their sum at a time when each bin has turned this much further than the one below it. They come
 * apart, or a loop over bands would not vectorise. */
CHIRP_HD chirp_complex chirp_moments_at(chirp_complex plain, chirp_complex linear,
                                        chirp_complex square, float radians)
{
    return chirp_cmake(plain.re - radians * (linear.im + radians / 2 * square.re),
                       plain.im + radians * (linear.re - radians / 2 * square.im));
}

#endif
