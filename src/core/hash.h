// A 64-bit hash for state and checksums. It finds accidents, not forgeries.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define M3_HASH_SEED 0x9e3779b97f4a7c15u

// A bijection in which every input bit reaches every output bit (the finalizer of SplitMix64).
static inline uint64_t m3Scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
    return x ^ (x >> 31);
}

static inline uint64_t m3HashWord(uint64_t hash, uint64_t word) {
    return m3Scramble(hash + M3_HASH_SEED) ^ word;
}

uint64_t m3HashBytes(uint64_t hash, const void* bytes, size_t size);
