/* Hashes, which are the same on every machine. None is proof against forgery. */
#ifndef CHIRP_CORE_HASH_H
#define CHIRP_CORE_HASH_H

#include <stdint.h>

/* The finaliser of SplitMix64 (Steele, Lea and Flood 2014). */
static inline uint64_t chirp_hash_scramble(uint64_t x)
{
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}

/* The digest of some words, and then one more. Start from 0. */
static inline uint64_t chirp_hash_mix(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * 0x9e3779b97f4a7c15U + 1;
    return digest ^ digest >> 32;
}

#endif
