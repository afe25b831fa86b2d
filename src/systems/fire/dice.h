// Chance, as state: the draws follow from their count alone.
#pragma once

#include "core/hash.h"
#include "core/math.h"

typedef struct m3Dice {
    uint64_t count;
} m3Dice;

static inline uint32_t m3Dice_Bits(m3Dice* dice) {
    return (uint32_t)(m3Scramble(++dice->count * M3_HASH_SEED) >> 32);
}

// From 0 up to 1.
static inline float m3Dice_Share(m3Dice* dice) {
    return (float)(m3Dice_Bits(dice) >> 8) * 0x1p-24f;
}

// A unit vector for any bits. It leans a little towards the diagonals.
static inline m3Vec3 m3DirectionOfBits(uint32_t bits) {
    m3Vec3 point = {(float)(bits & 1023), (float)(bits >> 10 & 1023), (float)(bits >> 20 & 1023)};
    return m3Normalize(m3Sub(point, m3Splat(511.5f)));
}
