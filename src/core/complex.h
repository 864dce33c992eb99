/* Single-precision complex arithmetic for the host and the device. */
#ifndef CHIRP_CORE_COMPLEX_H
#define CHIRP_CORE_COMPLEX_H

#include "core/hd.h"

#include <math.h>

/* Laid out like fftwf_complex and cufftComplex. */
typedef struct __attribute__((aligned(8))) {
    float re, im;
} chirp_complex;

CHIRP_HD chirp_complex chirp_cmake(float re, float im)
{
    const chirp_complex z = {re, im};
    return z;
}

CHIRP_HD chirp_complex chirp_cadd(chirp_complex a, chirp_complex b)
{
    return chirp_cmake(a.re + b.re, a.im + b.im);
}

CHIRP_HD chirp_complex chirp_csub(chirp_complex a, chirp_complex b)
{
    return chirp_cmake(a.re - b.re, a.im - b.im);
}

CHIRP_HD chirp_complex chirp_cmul(chirp_complex a, chirp_complex b)
{
    return chirp_cmake(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

CHIRP_HD chirp_complex chirp_cscale(chirp_complex a, float factor)
{
    return chirp_cmake(a.re * factor, a.im * factor);
}

CHIRP_HD float chirp_cpower(chirp_complex a)
{
    return a.re * a.re + a.im * a.im;
}

/* exp(2 pi i cycles), to about 1e-6 and a few roundings of `cycles`. A GPU drops the whole cycles
 * by itself. The host form is a polynomial, which vectorises. */
CHIRP_HD chirp_complex chirp_turnf(float cycles)
{
#ifdef __CUDA_ARCH__
    const float angle = (float)(2 * CHIRP_PI) * cycles;
    return chirp_cmake(__cosf(angle), __sinf(angle));
#else
    /* Taylor series at half the angle, then one squaring. */
    const float x = (float)CHIRP_PI * (cycles - rintf(cycles)), u = x * x;
    const float s_tail = -1.f / 5040 + u * (1.f / 362880 + u * (-1.f / 39916800));
    const float c_tail = -1.f / 720 + u * (1.f / 40320 + u * (-1.f / 3628800 + u * 2.06e-9f));
    const float s = x * (1 + u * (-1.f / 6 + u * (1.f / 120 + u * s_tail)));
    const float c = 1 + u * (-0.5f + u * (1.f / 24 + u * c_tail));
    return chirp_cmake(c * c - s * s, 2 * s * c);
#endif
}

/* The same for a phase of many cycles, which is reduced before it is narrowed. */
CHIRP_HD chirp_complex chirp_turn(double cycles)
{
    return chirp_turnf((float)(cycles - rint(cycles)));
}

#endif
