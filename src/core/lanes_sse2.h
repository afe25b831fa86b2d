// Four lanes, for every x86-64 processor. Included by core/lanes.h.
#pragma once

#include <emmintrin.h>

typedef __m128 m3Lanes;
typedef __m128 m3LaneMask;

M3_LANE_INLINE m3Lanes m3LaneSplat(float a) {
    return _mm_set1_ps(a);
}
M3_LANE_INLINE m3Lanes m3LaneLoad(const float* from) {
    return _mm_loadu_ps(from);
}
M3_LANE_INLINE void m3LaneStore(float* to, m3Lanes a) {
    _mm_storeu_ps(to, a);
}
M3_LANE_INLINE m3Lanes m3LaneMin(m3Lanes a, m3Lanes b) {
    return _mm_min_ps(a, b);
}
M3_LANE_INLINE m3Lanes m3LaneMax(m3Lanes a, m3Lanes b) {
    return _mm_max_ps(a, b);
}
M3_LANE_INLINE m3Lanes m3LaneSqrt(m3Lanes a) {
    return _mm_sqrt_ps(a);
}
M3_LANE_INLINE m3LaneMask m3LaneGreater(m3Lanes a, m3Lanes b) {
    return _mm_cmpgt_ps(a, b);
}
M3_LANE_INLINE bool m3LaneAny(m3LaneMask mask) {
    return _mm_movemask_ps(mask) != 0;
}
M3_LANE_INLINE m3Lanes m3LaneSelect(m3LaneMask mask, m3Lanes yes, m3Lanes no) {
    return _mm_or_ps(_mm_and_ps(mask, yes), _mm_andnot_ps(mask, no));
}

M3_LANE_INLINE void m3GatherLanes(float* const records[4], int32_t offset, m3Lanes lanes[4]) {
    lanes[0] = _mm_load_ps(records[0] + offset);
    lanes[1] = _mm_load_ps(records[1] + offset);
    lanes[2] = _mm_load_ps(records[2] + offset);
    lanes[3] = _mm_load_ps(records[3] + offset);
    _MM_TRANSPOSE4_PS(lanes[0], lanes[1], lanes[2], lanes[3]);
}

M3_LANE_INLINE void m3ScatterLanes(float* const records[4], int32_t offset,
                                   const m3Lanes lanes[4]) {
    m3Lanes a = lanes[0], b = lanes[1], c = lanes[2], d = lanes[3];
    _MM_TRANSPOSE4_PS(a, b, c, d);
    _mm_store_ps(records[0] + offset, a);
    _mm_store_ps(records[1] + offset, b);
    _mm_store_ps(records[2] + offset, c);
    _mm_store_ps(records[3] + offset, d);
}
