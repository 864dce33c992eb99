/* Hashes, and random numbers made from them. */
#ifndef CHIRP_PLACE_HASH_H
#define CHIRP_PLACE_HASH_H

#include "core/hash.h"

/* Number `index` of the SplitMix64 sequence from `seed`. */
static inline uint64_t place_hash(uint64_t seed, uint64_t index)
{
    return chirp_hash_scramble(seed + (index + 1) * 0x9e3779b97f4a7c15U);
}

/* In [0, 1). */
static inline double place_uniform(uint64_t seed, uint64_t index)
{
    return (double)(place_hash(seed, index) >> 11) * 0x1p-53;
}

#endif
