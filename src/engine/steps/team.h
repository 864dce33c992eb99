/* Teams let a step be written once. On a GPU a team is a thread block, whose lanes share the
 * step's loops; on the CPU it is one thread, whose loops are vectorised. Every lane of a team
 * must reach each chirp_team_* and chirp_lanes_* call. */
#ifndef CHIRP_ENGINE_STEPS_TEAM_H
#define CHIRP_ENGINE_STEPS_TEAM_H

#include "core/complex.h"

#define CHIRP_PRAGMA(text) _Pragma(#text)

#ifdef __CUDACC__

#define CHIRP_TEAM static __device__ __forceinline__
#define CHIRP_TEAM_SHARED __shared__
#define CHIRP_LANE ((int)threadIdx.x)
#define CHIRP_LANES ((int)blockDim.x)
#define CHIRP_SQUADS 4
#define CHIRP_SQUAD_LANES 8
#define CHIRP_SIMD(clauses) CHIRP_PRAGMA(unroll 4)

CHIRP_TEAM void chirp_team_sync(void)
{
    __syncthreads();
}

/* Over the lanes of a warp whose numbers differ only in the bits from `least` to below `end`. */
CHIRP_TEAM float chirp_lanes_sum(float value, int least, int end)
{
#pragma unroll
    for (int distance = end / 2; distance >= least; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

/* Every lane gets the sum, added up in a fixed order. */
CHIRP_TEAM float chirp_team_sum(float value)
{
    __shared__ float parts[32];
    value = chirp_lanes_sum(value, 1, 32);
    if (CHIRP_LANES == 32)
        return value;
    __syncthreads();
    if (CHIRP_LANE % 32 == 0)
        parts[CHIRP_LANE / 32] = value;
    __syncthreads();
    return chirp_lanes_sum(CHIRP_LANE % 32 < CHIRP_LANES / 32 ? parts[CHIRP_LANE % 32] : 0, 1, 32);
}

/* The sum over this lane and those before it. Only for a team of one warp. */
CHIRP_TEAM float chirp_team_prefix(float value)
{
#pragma unroll
    for (int distance = 1; distance < 32; distance *= 2) {
        const float before = __shfl_up_sync(~0u, value, distance);
        value += CHIRP_LANE >= distance ? before : 0;
    }
    return value;
}

/* Asks for items that will soon be read. */
CHIRP_TEAM void chirp_team_prefetch(const chirp_complex *items, int first, int end)
{
    enum { LINE = 128 / sizeof *items };
#pragma unroll 1
    for (int i = first + LINE * CHIRP_LANE; i < end; i += LINE * CHIRP_LANES)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(items + i));
}

/* Takes `count` places in a list that other teams fill too, and gives the first. */
CHIRP_TEAM int chirp_take(int *length, int count)
{
    return atomicAdd(length, count);
}

#else

#define CHIRP_TEAM CHIRP_HD
#define CHIRP_TEAM_SHARED
#define CHIRP_LANE 0
#define CHIRP_LANES 1
#define CHIRP_SQUADS 1
#define CHIRP_SQUAD_LANES 1
#define CHIRP_SIMD(clauses) CHIRP_PRAGMA(omp simd clauses)
/* For a loop whose body has arrays of its own, which `omp simd` would keep out of registers. */
#ifdef __clang__
#define CHIRP_INDEPENDENT CHIRP_PRAGMA(clang loop vectorize(assume_safety))
#else
#define CHIRP_INDEPENDENT CHIRP_PRAGMA(GCC ivdep) CHIRP_PRAGMA(GCC unroll 1)
#endif

CHIRP_TEAM void chirp_team_sync(void)
{
}

CHIRP_TEAM float chirp_lanes_sum(float value, int least, int end)
{
    (void)least, (void)end;
    return value;
}

CHIRP_TEAM float chirp_team_sum(float value)
{
    return value;
}

CHIRP_TEAM float chirp_team_prefix(float value)
{
    return value;
}

CHIRP_TEAM void chirp_team_prefetch(const chirp_complex *items, int first, int end)
{
    (void)items, (void)first, (void)end; /* a core sees the stream by itself */
}

CHIRP_TEAM int chirp_take(int *length, int count)
{
    *length += count;
    return *length - count;
}

#endif

/* A loop over first <= i < end that the lanes share. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): i is declared here */
#define CHIRP_SHARE(i, first, end) for (int i = (first) + CHIRP_LANE; i < (end); i += CHIRP_LANES)

CHIRP_TEAM chirp_complex chirp_team_csum(float re, float im)
{
    return chirp_cmake(chirp_team_sum(re), chirp_team_sum(im));
}

/* A team of one warp may part into squads, which take short sums side by side. */
#define CHIRP_WARP_LANES (CHIRP_SQUADS * CHIRP_SQUAD_LANES)
#define CHIRP_SQUAD (CHIRP_LANE / CHIRP_SQUAD_LANES)
#define CHIRP_SQUAD_LANE (CHIRP_LANE % CHIRP_SQUAD_LANES)

CHIRP_TEAM chirp_complex chirp_lanes_csum(float re, float im, int least, int end)
{
    return chirp_cmake(chirp_lanes_sum(re, least, end), chirp_lanes_sum(im, least, end));
}

/* A long array is handed out in chunks, one to a team. */
enum { CHIRP_CHUNK = 2048 };

CHIRP_HD int chirp_chunks(int length)
{
    return (length + CHIRP_CHUNK - 1) / CHIRP_CHUNK;
}

typedef struct {
    int row, first, end;
} chirp_chunk;

/* The item-th chunk of an array of rows of `length`. */
CHIRP_HD chirp_chunk chirp_chunk_at(int item, int length)
{
    const int first = item % chirp_chunks(length) * CHIRP_CHUNK;
    const chirp_chunk chunk = {item / chirp_chunks(length), first,
                               CHIRP_MIN(first + CHIRP_CHUNK, length)};
    return chunk;
}

#endif
