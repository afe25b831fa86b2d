// The passes over bodies. Part of the kernels; see kernels.h.
#pragma once

#include "dynamics/solver/row.h"

// Adds a substep's gravity and forces, and warm-starts it.
//
// A warm start applies each contact's last impulse again. Masses and arms are fixed for the step,
// so for one body those add up to exactly what the contacts did to it in the last substep, which is
// its velocity less its unpushed velocity. That saves a sweep over the rows in every substep.
static void accelerate(int32_t begin, int32_t end, void* context) {
    const m3Solver* solver = ((const m3Pass*)context)->solver;
    const int32_t words = sizeof(m3Velocity) / sizeof(float);
    float *velocities = (float*)solver->velocities, *unpushed = (float*)solver->unpushed;
    const float *gains = (const float*)solver->gains, *drags = (const float*)solver->drags;
    for (int32_t i = words * begin; i < words * end; i += M3_LANE_COUNT) {
        m3Lanes velocity = m3LaneLoad(velocities + i);
        m3Lanes pushed = velocity - m3LaneLoad(unpushed + i);
        m3Lanes coasting = (velocity + m3LaneLoad(gains + i)) * m3LaneLoad(drags + i);
        m3LaneStore(unpushed + i, coasting);
        m3LaneStore(velocities + i, coasting + pushed);
    }
}

// Holds a velocity to its cap, and keeps the share that the contacts gave.
M3_LANE_INLINE void capSpeed(m3LaneVec3* velocity, m3LaneVec3* unpushed, m3Lanes cap) {
    m3Lanes squared = m3LaneDot(*velocity, *velocity);
    m3LaneMask over = m3LaneGreater(squared, cap * cap);
    m3LaneVec3 capped = m3LaneScale(cap / m3LaneSqrt(squared), *velocity);
    m3LaneVec3 pushed = m3LaneSub(*velocity, *unpushed);
    *unpushed = m3LaneSelectVec3(over, m3LaneSub(capped, pushed), *unpushed);
    *velocity = m3LaneSelectVec3(over, capped, *velocity);
}

// Turns q by the angle |spin| h: the turn is (tan(angle / 2) axis, 1) before it is normalised.
M3_LANE_INLINE m3LaneQuad turnBy(m3LaneQuad q, m3LaneVec3 spin, float h) {
    m3LaneVec3 half = m3LaneScale(m3LaneSplat(0.5f * h), spin);
    m3Lanes x2 = m3LaneMin(m3LaneDot(half, half), m3LaneSplat(4.0f));
    m3LaneVec3 axis = m3LaneScale(1.0f + x2 * (1.0f / 3.0f + x2 * (2.0f / 15.0f)), half);

    m3LaneVec3 v = m3LaneAdd(m3LaneMulAdd(q.v, q.w, axis), m3LaneCross(axis, q.v));
    m3Lanes w = q.w - m3LaneDot(axis, q.v);
    m3Lanes scale = 1.0f / m3LaneSqrt(m3LaneDot(v, v) + w * w);
    return (m3LaneQuad){m3LaneScale(scale, v), scale * w};
}

// Moves the bodies by a substep.
static void advance(int32_t begin, int32_t end, void* context) {
    const m3Solver* solver = ((const m3Pass*)context)->solver;
    for (int32_t first = begin; first < end; first += M3_LANE_COUNT) {
        int32_t records[M3_LANE_COUNT];
        for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
            records[i] = first + i;
        }
        Motion motion = loadMotion(solver->velocities, records);
        m3LaneRecords responses = recordsAt(solver->responses, sizeof(m3Response), records);
        m3Lanes maxLinear = m3GatherQuad(&responses, WORD(m3Response, inverseMass)).w;
        m3Lanes maxAngular = m3GatherQuad(&responses, WORD(m3Response, inverseMoments)).w;
        if (m3LaneAny(
                m3LaneGreater(m3LaneDot(motion.linear, motion.linear), maxLinear * maxLinear)) ||
            m3LaneAny(m3LaneGreater(m3LaneDot(motion.angular, motion.angular),
                                    maxAngular * maxAngular))) {
            Motion unpushed = loadMotion(solver->unpushed, records);
            capSpeed(&motion.linear, &unpushed.linear, maxLinear);
            capSpeed(&motion.angular, &unpushed.angular, maxAngular);
            storeMotion(solver->unpushed, records, &unpushed);
            storeMotion(solver->velocities, records, &motion);
        }
        for (int32_t i = first; i < first + M3_LANE_COUNT; ++i) {
            solver->moves[i] = solver->velocities[i];
        }

        m3LaneRecords progress = recordsAt(solver->progress, sizeof(m3Progress), records);
        m3LaneQuad shift = m3GatherQuad(&progress, WORD(m3Progress, shift));
        shift.v = m3LaneMulAdd(shift.v, m3LaneSplat(solver->h), motion.linear);
        m3ScatterQuad(&progress, WORD(m3Progress, shift), shift.v, shift.w);
        m3LaneQuad rotation = m3GatherQuad(&progress, WORD(m3Progress, rotation));
        rotation = turnBy(rotation, motion.angular, solver->h);
        m3ScatterQuad(&progress, WORD(m3Progress, rotation), rotation.v, rotation.w);
    }
}
