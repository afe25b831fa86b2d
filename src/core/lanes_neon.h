// Four lanes, for every AArch64 processor. Included by core/lanes.h.
#pragma once

#include <arm_neon.h>

typedef float32x4_t m3Lanes;
typedef uint32x4_t m3LaneMask;

M3_LANE_INLINE m3Lanes m3LaneSplat(float a) {
    return vdupq_n_f32(a);
}
M3_LANE_INLINE m3Lanes m3LaneLoad(const float* from) {
    return vld1q_f32(from);
}
M3_LANE_INLINE void m3LaneStore(float* to, m3Lanes a) {
    vst1q_f32(to, a);
}
M3_LANE_INLINE m3Lanes m3LaneSqrt(m3Lanes a) {
    return vsqrtq_f32(a);
}
M3_LANE_INLINE m3LaneMask m3LaneGreater(m3Lanes a, m3Lanes b) {
    return vcgtq_f32(a, b);
}
M3_LANE_INLINE bool m3LaneAny(m3LaneMask mask) {
    return vmaxvq_u32(mask) != 0;
}
M3_LANE_INLINE m3Lanes m3LaneSelect(m3LaneMask mask, m3Lanes yes, m3Lanes no) {
    return vbslq_f32(mask, yes, no);
}

// NEON's own minimum and maximum treat NaNs and the two zeros unlike the other back ends'.
M3_LANE_INLINE m3Lanes m3LaneMin(m3Lanes a, m3Lanes b) {
    return m3LaneSelect(m3LaneGreater(b, a), a, b);
}
M3_LANE_INLINE m3Lanes m3LaneMax(m3Lanes a, m3Lanes b) {
    return m3LaneSelect(m3LaneGreater(a, b), a, b);
}

M3_LANE_INLINE void m3TransposeLanes(const m3Lanes in[4], m3Lanes out[4]) {
    m3Lanes low02 = vzip1q_f32(in[0], in[2]), low13 = vzip1q_f32(in[1], in[3]);
    m3Lanes high02 = vzip2q_f32(in[0], in[2]), high13 = vzip2q_f32(in[1], in[3]);
    out[0] = vzip1q_f32(low02, low13);
    out[1] = vzip2q_f32(low02, low13);
    out[2] = vzip1q_f32(high02, high13);
    out[3] = vzip2q_f32(high02, high13);
}

M3_LANE_INLINE void m3GatherLanes(float* const records[4], int32_t offset, m3Lanes lanes[4]) {
    m3Lanes quads[4] = {vld1q_f32(records[0] + offset), vld1q_f32(records[1] + offset),
                        vld1q_f32(records[2] + offset), vld1q_f32(records[3] + offset)};
    m3TransposeLanes(quads, lanes);
}

M3_LANE_INLINE void m3ScatterLanes(float* const records[4], int32_t offset,
                                   const m3Lanes lanes[4]) {
    m3Lanes quads[4];
    m3TransposeLanes(lanes, quads);
    vst1q_f32(records[0] + offset, quads[0]);
    vst1q_f32(records[1] + offset, quads[1]);
    vst1q_f32(records[2] + offset, quads[2]);
    vst1q_f32(records[3] + offset, quads[3]);
}
