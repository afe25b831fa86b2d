// One lane, for any processor. Included by core/lanes.h.
#pragma once

typedef float m3Lanes;
typedef bool m3LaneMask;

M3_LANE_INLINE m3Lanes m3LaneSplat(float a) {
    return a;
}
M3_LANE_INLINE m3Lanes m3LaneLoad(const float* from) {
    return *from;
}
M3_LANE_INLINE void m3LaneStore(float* to, m3Lanes a) {
    *to = a;
}
M3_LANE_INLINE m3Lanes m3LaneMin(m3Lanes a, m3Lanes b) {
    return a < b ? a : b;
}
M3_LANE_INLINE m3Lanes m3LaneMax(m3Lanes a, m3Lanes b) {
    return a > b ? a : b;
}
M3_LANE_INLINE m3Lanes m3LaneSqrt(m3Lanes a) {
    return sqrtf(a);
}
M3_LANE_INLINE m3LaneMask m3LaneGreater(m3Lanes a, m3Lanes b) {
    return a > b;
}
M3_LANE_INLINE bool m3LaneAny(m3LaneMask mask) {
    return mask;
}
M3_LANE_INLINE m3Lanes m3LaneSelect(m3LaneMask mask, m3Lanes yes, m3Lanes no) {
    return mask ? yes : no;
}

M3_LANE_INLINE void m3GatherLanes(float* const records[1], int32_t offset, m3Lanes lanes[4]) {
    for (int32_t i = 0; i < 4; ++i) {
        lanes[i] = records[0][offset + i];
    }
}

M3_LANE_INLINE void m3ScatterLanes(float* const records[1], int32_t offset,
                                   const m3Lanes lanes[4]) {
    for (int32_t i = 0; i < 4; ++i) {
        records[0][offset + i] = lanes[i];
    }
}
