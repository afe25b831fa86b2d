// Eight lanes. Included by core/lanes.h, in code that is compiled for AVX2.
#pragma once

#include <immintrin.h>

typedef __m256 m3Lanes;
typedef __m256 m3LaneMask;

M3_LANE_INLINE m3Lanes m3LaneSplat(float a) {
    return _mm256_set1_ps(a);
}
M3_LANE_INLINE m3Lanes m3LaneLoad(const float* from) {
    return _mm256_loadu_ps(from);
}
M3_LANE_INLINE void m3LaneStore(float* to, m3Lanes a) {
    _mm256_storeu_ps(to, a);
}
M3_LANE_INLINE m3Lanes m3LaneMin(m3Lanes a, m3Lanes b) {
    return _mm256_min_ps(a, b);
}
M3_LANE_INLINE m3Lanes m3LaneMax(m3Lanes a, m3Lanes b) {
    return _mm256_max_ps(a, b);
}
M3_LANE_INLINE m3Lanes m3LaneSqrt(m3Lanes a) {
    return _mm256_sqrt_ps(a);
}
M3_LANE_INLINE m3LaneMask m3LaneGreater(m3Lanes a, m3Lanes b) {
    return _mm256_cmp_ps(a, b, _CMP_GT_OQ);
}
M3_LANE_INLINE bool m3LaneAny(m3LaneMask mask) {
    return _mm256_movemask_ps(mask) != 0;
}
M3_LANE_INLINE m3Lanes m3LaneSelect(m3LaneMask mask, m3Lanes yes, m3Lanes no) {
    return _mm256_blendv_ps(no, yes, mask);
}

// Transposes the low halves and the high halves, each on their own.
M3_LANE_INLINE void m3TransposeHalves(const m3Lanes in[4], m3Lanes out[4]) {
    m3Lanes low01 = _mm256_unpacklo_ps(in[0], in[1]), low23 = _mm256_unpacklo_ps(in[2], in[3]);
    m3Lanes high01 = _mm256_unpackhi_ps(in[0], in[1]), high23 = _mm256_unpackhi_ps(in[2], in[3]);
    out[0] = _mm256_shuffle_ps(low01, low23, 0x44);
    out[1] = _mm256_shuffle_ps(low01, low23, 0xee);
    out[2] = _mm256_shuffle_ps(high01, high23, 0x44);
    out[3] = _mm256_shuffle_ps(high01, high23, 0xee);
}

// The loads and stores do the crossing between halves, which is slow as a shuffle.
M3_LANE_INLINE void m3GatherLanes(float* const records[8], int32_t offset, m3Lanes lanes[4]) {
    m3Lanes pairs[4] = {_mm256_loadu2_m128(records[4] + offset, records[0] + offset),
                        _mm256_loadu2_m128(records[5] + offset, records[1] + offset),
                        _mm256_loadu2_m128(records[6] + offset, records[2] + offset),
                        _mm256_loadu2_m128(records[7] + offset, records[3] + offset)};
    m3TransposeHalves(pairs, lanes);
}

M3_LANE_INLINE void m3ScatterLanes(float* const records[8], int32_t offset,
                                   const m3Lanes lanes[4]) {
    m3Lanes pairs[4];
    m3TransposeHalves(lanes, pairs);
    _mm256_storeu2_m128(records[4] + offset, records[0] + offset, pairs[0]);
    _mm256_storeu2_m128(records[5] + offset, records[1] + offset, pairs[1]);
    _mm256_storeu2_m128(records[6] + offset, records[2] + offset, pairs[2]);
    _mm256_storeu2_m128(records[7] + offset, records[3] + offset, pairs[3]);
}
