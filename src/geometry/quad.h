// Four floats side by side, for the inner loops of collision.
//
// Every operation is the scalar one of core/math.h in each lane, so all targets give the same bits.
#pragma once

#include "core/math.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Aligned only as a float is, since hulls live in blocks from the host's allocator.
typedef float m3Quad __attribute__((vector_size(16), aligned(4)));

// What comparing two quads gives: all ones in the lanes where it holds.
typedef int32_t m3QuadMask __attribute__((vector_size(16), aligned(4)));

typedef struct m3QuadVec3 {
    m3Quad x, y, z;
} m3QuadVec3;

static inline int32_t m3QuadCount(int32_t count) {
    return (count + 3) >> 2;
}
static inline m3Quad m3QuadSplat(float s) {
    return (m3Quad){s, s, s, s};
}
static inline m3Quad m3QuadSelect(m3QuadMask mask, m3Quad a, m3Quad b) {
    return (m3Quad)((mask & (m3QuadMask)a) | (~mask & (m3QuadMask)b));
}

#ifdef __SSE2__

static inline m3Quad m3QuadMin(m3Quad a, m3Quad b) {
    return _mm_min_ps(a, b);
}
static inline m3Quad m3QuadMax(m3Quad a, m3Quad b) {
    return _mm_max_ps(a, b);
}
static inline m3Quad m3QuadSqrt(m3Quad a) {
    return _mm_sqrt_ps(a);
}

// Bit i is lane i.
static inline uint32_t m3QuadBits(m3QuadMask mask) {
    return (uint32_t)_mm_movemask_ps((m3Quad)mask);
}

#else

static inline m3Quad m3QuadMin(m3Quad a, m3Quad b) {
    return m3QuadSelect(a < b, a, b);
}
static inline m3Quad m3QuadMax(m3Quad a, m3Quad b) {
    return m3QuadSelect(a > b, a, b);
}
static inline m3Quad m3QuadSqrt(m3Quad a) {
    return (m3Quad){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}
static inline uint32_t m3QuadBits(m3QuadMask mask) {
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
}

#endif

static inline m3Quad m3QuadAbs(m3Quad a) {
    return (m3Quad)((m3QuadMask)a & INT32_MAX);
}

// The greatest lane, in every lane.
static inline m3Quad m3QuadTop(m3Quad a) {
    m3Quad pairs = m3QuadMax(a, __builtin_shufflevector(a, a, 2, 3, 0, 1));
    return m3QuadMax(pairs, __builtin_shufflevector(pairs, pairs, 1, 0, 3, 2));
}

// The first of the greatest lanes.
static inline int32_t m3QuadTopLane(m3Quad a) {
    return __builtin_ctz(m3QuadBits(a == m3QuadTop(a)) | 16u) & 3;
}

static inline m3Quad m3QuadDot(const m3QuadVec3* a, m3Vec3 b) {
    return a->x * b.x + a->y * b.y + a->z * b.z;
}

static inline void m3QuadSetLane(m3QuadVec3* quad, int32_t lane, m3Vec3 v) {
    quad->x[lane] = v.x;
    quad->y[lane] = v.y;
    quad->z[lane] = v.z;
}

// A search for the greatest of a list of values that is fed four at a time. Indices are kept as
// floats, so that neither a branch nor a blend is needed.
typedef struct m3QuadPeak {
    m3Quad value, index, next;
} m3QuadPeak;

static inline m3QuadPeak m3QuadPeak_Empty(void) {
    return (m3QuadPeak){m3QuadSplat(-FLT_MAX), m3QuadSplat(0.0f), {0.0f, 1.0f, 2.0f, 3.0f}};
}
static inline m3QuadPeak m3QuadPeak_Start(m3Quad first) {
    return (m3QuadPeak){first, {0.0f, 1.0f, 2.0f, 3.0f}, {4.0f, 5.0f, 6.0f, 7.0f}};
}

static inline void m3QuadPeak_Feed(m3QuadPeak* peak, m3Quad values) {
    m3Quad raised = (m3Quad)((values > peak->value) & (m3QuadMask)peak->next);
    peak->index = m3QuadMax(peak->index, raised);
    peak->value = m3QuadMax(peak->value, values);
    peak->next += 4.0f;
}

// A tie goes to the lowest lane, so padding that repeats the list's last value never wins.
static inline int32_t m3QuadPeak_Index(const m3QuadPeak* peak) {
    return (int32_t)peak->index[m3QuadTopLane(peak->value)];
}
