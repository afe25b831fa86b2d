// A group of floats that kernels work on as one. Define M3_LANE_COUNT as 1, 4 or 8 first.
//
// The arithmetic operators work on m3Lanes as they do on float, and every operation here gives
// each lane the bits that it would get alone. So one kernel source serves all widths, and the
// width cannot change a result.
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define M3_LANE_INLINE static inline __attribute__((always_inline))

// A quad is four floats on a 16-byte boundary. Gathering turns a quad from each lane's record, at
// `offset` floats into it, into four m3Lanes; scattering does the reverse.
#if M3_LANE_COUNT == 1
#include "core/lanes_scalar.h"
#elif M3_LANE_COUNT == 4 && defined(__aarch64__)
#include "core/lanes_neon.h"
#elif M3_LANE_COUNT == 4
#include "core/lanes_sse2.h"
#elif M3_LANE_COUNT == 8
#include "core/lanes_avx2.h"
#endif

typedef struct m3LaneVec3 {
    m3Lanes x, y, z;
} m3LaneVec3;

// A quaternion, or a vector and a number.
typedef struct m3LaneQuad {
    m3LaneVec3 v;
    m3Lanes w;
} m3LaneQuad;

// A symmetric matrix.
typedef struct m3LaneTensor {
    m3Lanes xx, yy, zz, yz, xz, xy;
} m3LaneTensor;

// Where each lane's record is.
typedef struct m3LaneRecords {
    float* at[M3_LANE_COUNT];
} m3LaneRecords;

M3_LANE_INLINE m3LaneQuad m3GatherQuad(const m3LaneRecords* records, int32_t offset) {
    m3Lanes lanes[4];
    m3GatherLanes(records->at, offset, lanes);
    return (m3LaneQuad){{lanes[0], lanes[1], lanes[2]}, lanes[3]};
}

M3_LANE_INLINE void m3ScatterQuad(const m3LaneRecords* records, int32_t offset, m3LaneVec3 v,
                                  m3Lanes w) {
    m3ScatterLanes(records->at, offset, (m3Lanes[4]){v.x, v.y, v.z, w});
}

// A NaN gives `low`.
M3_LANE_INLINE m3Lanes m3LaneClamp(m3Lanes a, m3Lanes low, m3Lanes high) {
    return m3LaneMin(m3LaneMax(a, low), high);
}
M3_LANE_INLINE m3LaneVec3 m3LaneAdd(m3LaneVec3 a, m3LaneVec3 b) {
    return (m3LaneVec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
M3_LANE_INLINE m3LaneVec3 m3LaneSub(m3LaneVec3 a, m3LaneVec3 b) {
    return (m3LaneVec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
M3_LANE_INLINE m3LaneVec3 m3LaneScale(m3Lanes s, m3LaneVec3 a) {
    return (m3LaneVec3){s * a.x, s * a.y, s * a.z};
}

// a + s * b
M3_LANE_INLINE m3LaneVec3 m3LaneMulAdd(m3LaneVec3 a, m3Lanes s, m3LaneVec3 b) {
    return m3LaneAdd(a, m3LaneScale(s, b));
}
M3_LANE_INLINE m3LaneVec3 m3LaneMulEach(m3LaneVec3 a, m3LaneVec3 b) {
    return (m3LaneVec3){a.x * b.x, a.y * b.y, a.z * b.z};
}
M3_LANE_INLINE m3Lanes m3LaneDot(m3LaneVec3 a, m3LaneVec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
M3_LANE_INLINE m3LaneVec3 m3LaneCross(m3LaneVec3 a, m3LaneVec3 b) {
    return (m3LaneVec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

M3_LANE_INLINE m3LaneVec3 m3LaneSelectVec3(m3LaneMask mask, m3LaneVec3 yes, m3LaneVec3 no) {
    return (m3LaneVec3){m3LaneSelect(mask, yes.x, no.x), m3LaneSelect(mask, yes.y, no.y),
                        m3LaneSelect(mask, yes.z, no.z)};
}

M3_LANE_INLINE m3LaneVec3 m3LaneRotate(m3LaneQuad q, m3LaneVec3 v) {
    m3LaneVec3 half = m3LaneCross(q.v, m3LaneMulAdd(m3LaneCross(q.v, v), q.w, v));
    return m3LaneAdd(v, m3LaneAdd(half, half));
}

M3_LANE_INLINE m3LaneVec3 m3LaneMulTensor(const m3LaneTensor* t, m3LaneVec3 v) {
    return (m3LaneVec3){t->xx * v.x + t->xy * v.y + t->xz * v.z,
                        t->xy * v.x + t->yy * v.y + t->yz * v.z,
                        t->xz * v.x + t->yz * v.y + t->zz * v.z};
}
