// A rotation as three angles, in lanes: a twist about x, followed by a swing about an axis that is
// square to x. Define M3_LANE_COUNT first.
#pragma once

#include "core/lanes.h"
#include "core/math.h"

// atan2, to within 3e-7; zero at the origin. Folding into the first octant, and then halving by
// tan(a / 2) = sin a / (1 + cos a), leaves a tangent under 0.42 for the series.
M3_LANE_INLINE m3Lanes m3LaneAtan2(m3Lanes y, m3Lanes x) {
    const m3Lanes zero = m3LaneSplat(0.0f);
    m3Lanes across = m3LaneMax(y, -y), along = m3LaneMax(x, -x);
    m3Lanes small = m3LaneMin(across, along), large = m3LaneMax(across, along);
    m3Lanes t = small / m3LaneMax(large + m3LaneSqrt(x * x + y * y), m3LaneSplat(FLT_MIN));
    m3Lanes t2 = t * t, sum = zero;
#pragma GCC unroll 8
    for (int32_t n = 15; n > 0; n -= 2) {
        sum = 1.0f / (float)n - t2 * sum;
    }
    m3Lanes angle = 2.0f * t * sum;
    angle = m3LaneSelect(m3LaneGreater(across, along), 0.5f * M3_PI - angle, angle);
    angle = m3LaneSelect(m3LaneGreater(zero, x), M3_PI - angle, angle);
    return m3LaneSelect(m3LaneGreater(zero, y), -angle, angle);
}

// Brings an angle that is within three half turns to within one.
M3_LANE_INLINE m3Lanes m3LaneWrap(m3Lanes angle) {
    angle = m3LaneSelect(m3LaneGreater(angle, m3LaneSplat(M3_PI)), angle - 2.0f * M3_PI, angle);
    return m3LaneSelect(m3LaneGreater(m3LaneSplat(-M3_PI), angle), angle + 2.0f * M3_PI, angle);
}

// Renames the axes in a cycle, so that `first` becomes x.
M3_LANE_INLINE m3LaneVec3 m3LaneCycle(m3LaneVec3 v, int32_t first) {
    return first == 0 ? v : first == 1 ? (m3LaneVec3){v.y, v.z, v.x} : (m3LaneVec3){v.z, v.x, v.y};
}

typedef struct m3LaneTurn {
    m3Lanes twist, swing;
    m3LaneVec3 tip;   // where x has gone
    m3Lanes sine;     // of the swing
    m3LaneVec3 pivot; // the swing's axis; y if there is no swing
} m3LaneTurn;

M3_LANE_INLINE m3LaneTurn m3SplitTurn(m3LaneQuad q) {
    const m3Lanes zero = m3LaneSplat(0.0f), one = m3LaneSplat(1.0f);
    m3LaneTurn turn;
    turn.twist = m3LaneAtan2(2.0f * q.w * q.v.x, q.w * q.w - q.v.x * q.v.x);
    turn.tip =
        (m3LaneVec3){1.0f - 2.0f * (q.v.y * q.v.y + q.v.z * q.v.z),
                     2.0f * (q.v.x * q.v.y + q.w * q.v.z), 2.0f * (q.v.x * q.v.z - q.w * q.v.y)};
    turn.sine = m3LaneSqrt(turn.tip.y * turn.tip.y + turn.tip.z * turn.tip.z);
    turn.swing = m3LaneAtan2(turn.sine, turn.tip.x);

    m3LaneMask swings = m3LaneGreater(turn.sine, m3LaneSplat(1e-12f));
    m3Lanes scale = 1.0f / m3LaneSelect(swings, turn.sine, one);
    turn.pivot = (m3LaneVec3){zero, m3LaneSelect(swings, -turn.tip.z * scale, one),
                              m3LaneSelect(swings, turn.tip.y * scale, zero)};
    return turn;
}
