// The colouring of manifolds. Joints take the same colours, by the same rules.
//
// Two manifolds of one colour share no dynamic body, so a colour can be solved in any order, at
// any width, on any number of workers. The colours are solved in ascending order:
//
//   paired    both bodies are dynamic
//   shared    found no free colour, so works on copies of its bodies; see solver/schedule.h
//   anchored  A is static or kinematic; last, so that nothing is left pressed into the ground
//
// A manifold keeps its colour while it lasts, asleep too, which makes colours part of the state.
#pragma once

#include "dynamics/body.h"

enum {
    M3_SHARED_COLOUR = 36,
    M3_FIRST_ANCHORED_COLOUR = M3_SHARED_COLOUR + 1,
    M3_COLOUR_COUNT = M3_FIRST_ANCHORED_COLOUR + 12,

    // A bucket is the manifolds of one colour that have the same number of points.
    M3_BUCKET_COUNT = 4 * M3_COLOUR_COUNT,
};

static inline uint8_t m3Bucket(int32_t colour, int32_t pointCount) {
    return (uint8_t)(4 * colour + pointCount - 1);
}

static inline int32_t m3BucketColour(int32_t bucket) {
    return bucket >> 2;
}

static inline int32_t m3BucketPoints(int32_t bucket) {
    return (bucket & 3) + 1;
}

// The colours, as bits, that a new manifold between these bodies may take, the shared one aside.
static inline uint64_t m3FreeColours(const m3Body* a, const m3Body* b) {
    const uint64_t paired = (UINT64_C(1) << M3_SHARED_COLOUR) - 1;
    const uint64_t anchored =
        (UINT64_C(1) << M3_COLOUR_COUNT) - (UINT64_C(1) << M3_FIRST_ANCHORED_COLOUR);
    return (a->type == m3_dynamicBody ? paired : anchored) & ~(a->colours | b->colours);
}

// Marks a free colour as taken by the two bodies, or a taken one as free.
static inline void m3FlipColour(m3Body* a, m3Body* b, int32_t colour) {
    uint64_t bit = colour == M3_SHARED_COLOUR ? 0 : UINT64_C(1) << colour;
    a->colours ^= a->type == m3_dynamicBody ? bit : 0;
    b->colours ^= bit;
}
