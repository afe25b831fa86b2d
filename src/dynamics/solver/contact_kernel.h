// The passes over rows. Part of the kernels; see kernels.h.
#pragma once

#include "dynamics/solver/row_frame.h"

// The normal rows of a manifold while they are being solved.
typedef struct Normals {
    m3LaneVec3 approach, wrench;
} Normals;

// The total impulse at a point that would bring its closing speed plus `bias` to zero.
M3_LANE_INLINE m3Lanes rigidImpulse(const Row* row, int32_t i, const Normals* normals,
                                    m3Lanes bias) {
    const Point* point = &row->points[i];
    return row->impulses[i] - point->mass * (atPoint(point, normals->approach) + bias);
}

// Makes `total` the point's impulse, as far as a contact can push. Returns what it became.
M3_LANE_INLINE m3Lanes setImpulse(const Row* row, int32_t i, Normals* normals, m3Lanes total) {
    const Point* point = &row->points[i];
    total = m3LaneClamp(total, m3LaneSplat(0.0f), row->impulseCap);
    m3Lanes change = total - row->impulses[i];
    normals->approach = m3LaneMulAdd(normals->approach, change, yieldOf(row, point));
    normals->wrench = addToWrench(normals->wrench, point, change);
    return total;
}

// What a pass asks of each point: impulse = scale (impulse - mass (speed + bias)).
typedef struct Goals {
    m3Lanes biases[M3_PATCH_POINTS], scales[M3_PATCH_POINTS];
} Goals;

// One sweep is enough to hold a load, which the warm start has nearly right. In an impact it would
// leave most of the blow on the first point, and a box that lands flat would leave spinning.
M3_LANE_INLINE void shareImpact(Row* row, int32_t count, Normals* normals, const Goals* goals) {
    const float leastSpeed = 0.25f; // m/s
    m3LaneMask struck =
        m3LaneGreater(sizeOf(normals->wrench.x * row->k.xx), m3LaneSplat(leastSpeed));
    if (count == 1 || !m3LaneAny(struck)) {
        return;
    }
    for (int32_t sweep = 1; sweep < count; ++sweep) {
        for (int32_t i = 0; i < count; ++i) {
            m3Lanes total = goals->scales[i] * rigidImpulse(row, i, normals, goals->biases[i]);
            row->impulses[i] =
                setImpulse(row, i, normals, m3LaneSelect(struck, total, row->impulses[i]));
        }
    }
}

M3_LANE_INLINE m3LaneMask isStatic(const Side* side) {
    float flags[M3_LANE_COUNT];
    for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
        flags[i] = (float)(side->records[i] == M3_STATIC_RECORD);
    }
    return isPositive(m3LaneLoad(flags));
}

// Before the bodies move. A point that is still apart may close just its gap; one that overlaps is
// a damped spring.
static void push(int32_t begin, int32_t end, void* context) {
    const m3Pass* pass = context;
    const m3Solver* solver = pass->solver;
    const m3Lanes closeRate = m3LaneSplat(1.0f / solver->h);
    const m3Lanes leastBias = m3LaneSplat(-solver->pushSpeed);
    for (int32_t index = pass->firstRow + begin; index < pass->firstRow + end; ++index) {
        Row room, *row = openRow(pass, index, &room);
        prefetchRow(solver, index, offsetof(Row, a), offsetof(Row, frictionImpulse));
        m3Lanes biasRate = m3LaneSplat(solver->softness.biasRate);
        m3Lanes massScale = m3LaneSplat(solver->softness.massScale);
        if (pass->colour >= M3_SHARED_COLOUR) {
            m3LaneMask stiff = isStatic(&row->a);
            biasRate = m3LaneSelect(stiff, m3LaneSplat(solver->staticSoftness.biasRate), biasRate);
            massScale =
                m3LaneSelect(stiff, m3LaneSplat(solver->staticSoftness.massScale), massScale);
        }
        m3LaneVec3 bitangent = bitangentOf(row);
        Pair pair = loadPair(solver->velocities, row);
        Normals normals = {approachOf(row, &pair, bitangent), zeroVec3()};
        Goals goals;
        const int32_t count = solver->rowPoints[index];
        for (int32_t i = 0; i < count; ++i) {
            m3Lanes separation = row->separations[i];
            m3LaneMask apart = isPositive(separation);
            goals.biases[i] =
                m3LaneMax(m3LaneSelect(apart, closeRate, biasRate) * separation, leastBias);
            goals.scales[i] = m3LaneSelect(apart, m3LaneSplat(1.0f), massScale);
            m3Lanes total = goals.scales[i] * rigidImpulse(row, i, &normals, goals.biases[i]);
            row->impulses[i] = setImpulse(row, i, &normals, total);
        }
        shareImpact(row, count, &normals, &goals);
        applyWrench(row, &pair, bitangent, normals.wrench);
        closeRow(pass, index, row, &pair);
    }
}

// Adds to a pair of impulses what would stop a pair of speeds, and holds them within a circle, so
// that the limit is the same on every heading.
M3_LANE_INLINE void resist(m3Lanes* impulse1, m3Lanes* impulse2, PlaneMass mass, m3Lanes speed1,
                           m3Lanes speed2, m3Lanes limit) {
    m3Lanes x = *impulse1 - (mass.m11 * speed1 + mass.m12 * speed2);
    m3Lanes y = *impulse2 - (mass.m12 * speed1 + mass.m22 * speed2);
    m3Lanes squared = x * x + y * y;
    m3LaneMask slips = m3LaneGreater(squared, limit * limit);
    if (m3LaneAny(slips)) {
        m3Lanes scale = limit / m3LaneSqrt(squared);
        x = m3LaneSelect(slips, scale * x, x);
        y = m3LaneSelect(slips, scale * y, y);
    }
    *impulse1 = x;
    *impulse2 = y;
}

M3_LANE_INLINE void solveFriction(Row* row, Pair* pair, m3LaneVec3 bitangent, m3Lanes grip,
                                  m3Lanes twistGrip) {
    Motion motion = relativeMotion(row, pair);
    m3LaneVec3 total = row->frictionImpulse;
    resist(&total.x, &total.y, row->slideMass, m3LaneDot(motion.linear, row->tangent) - row->slip1,
           m3LaneDot(motion.linear, bitangent) - row->slip2, grip);
    total.z = m3LaneClamp(total.z - row->twistMass * m3LaneDot(motion.angular, row->normal),
                          -twistGrip, twistGrip);
    applyFriction(row, pair, bitangent, m3LaneSub(total, row->frictionImpulse));
    row->frictionImpulse = total;
}

// Rolling resistance is a torque of at most the load times the rolling radius.
M3_LANE_INLINE void solveRolling(Row* row, Pair* pair, m3Lanes limit) {
    m3LaneVec3 spin = approachOf(row, pair, bitangentOf(row));
    m3LaneVec3 before = {m3LaneSplat(0.0f), row->rollingImpulse1, row->rollingImpulse2},
               total = before;
    resist(&total.y, &total.z, planeMassFrom(row->k.yy, row->k.yz, row->k.zz), spin.y, spin.z,
           limit);
    applyWrenchWhere(isPositive(row->rollingRadius), row, pair, m3LaneSub(total, before));
    row->rollingImpulse1 = total.y;
    row->rollingImpulse2 = total.z;
}

// After the bodies have moved: takes back the speed that the springs gave, and applies friction.
static void relax(int32_t begin, int32_t end, void* context) {
    const m3Pass* pass = context;
    const m3Solver* solver = pass->solver;
    const m3Lanes h = m3LaneSplat(solver->h), closeRate = m3LaneSplat(1.0f / solver->h);
    for (int32_t index = pass->firstRow + begin; index < pass->firstRow + end; ++index) {
        Row room, *row = openRow(pass, index, &room);
        prefetchRow(solver, index, 0, offsetof(Row, restitution));
        m3LaneVec3 bitangent = bitangentOf(row);
        Pair moves = loadPair(solver->moves, row);
        m3LaneVec3 opening = m3LaneScale(h, approachOf(row, &moves, bitangent));

        Pair pair = loadPair(solver->velocities, row);
        Normals normals = {approachOf(row, &pair, bitangent), zeroVec3()};
        Goals goals;
        const int32_t count = solver->rowPoints[index];
        for (int32_t i = 0; i < count; ++i) {
            row->separations[i] += atPoint(&row->points[i], opening);
            goals.biases[i] = closeRate * m3LaneMax(row->separations[i], m3LaneSplat(0.0f));
            goals.scales[i] = m3LaneSplat(1.0f);
            row->impulses[i] =
                setImpulse(row, i, &normals, rigidImpulse(row, i, &normals, goals.biases[i]));
        }
        shareImpact(row, count, &normals, &goals);
        applyWrench(row, &pair, bitangent, normals.wrench);
        m3Lanes load =
            (row->impulses[0] + row->impulses[1]) + (row->impulses[2] + row->impulses[3]);
        row->load += load;

        m3Lanes grip = row->friction * load, twistGrip = grip * row->twistRadius;
        if (solver->rowExtras[index] & M3_ROW_ROLLS) {
            m3Lanes limit = row->rollingRadius * load;
            solveRolling(row, &pair, limit);
            twistGrip = m3LaneMax(limit, twistGrip); // or a ball would spin on the spot for ever
        }
        solveFriction(row, &pair, bitangent, grip, twistGrip);
        closeRow(pass, index, row, &pair);
    }
}

// The speed at which a point must leave, or zero. It bounces if it came in faster than the
// threshold, the manifold pushed, and the point is within a substep's travel of touching.
M3_LANE_INLINE m3Lanes reboundAt(const m3Solver* solver, const Row* row, int32_t i) {
    const m3Lanes zero = m3LaneSplat(0.0f);
    m3Lanes speed = -atPoint(&row->points[i], row->firstApproach);
    m3Lanes rebound = m3LaneMin(row->restitution * speed, m3LaneSplat(M3_SPEED_LIMIT));
    rebound = m3LaneSelect(m3LaneGreater(speed, m3LaneSplat(solver->restitutionThreshold)), rebound,
                           zero);
    rebound = m3LaneSelect(isPositive(row->load), rebound, zero);
    return m3LaneSelect(m3LaneGreater(solver->h * speed, row->separations[i]), rebound, zero);
}

// A bounce is over when the step is, so it works on a copy of the row's impulses, and the next step
// does not start with it. Several sweeps share it evenly among the points. Returns its impulse.
M3_LANE_INLINE m3Lanes bounceRow(const m3Solver* solver, Row row, int32_t count, Pair* pair) {
    m3Lanes rebounds[M3_PATCH_POINTS];
    for (int32_t i = 0; i < count; ++i) {
        rebounds[i] = reboundAt(solver, &row, i);
    }
    Normals normals = {approachOf(&row, pair, bitangentOf(&row)), zeroVec3()};
    for (int32_t sweep = 0; sweep < 4 * count - 3; ++sweep) {
        for (int32_t i = 0; i < count; ++i) {
            m3Lanes total = rigidImpulse(&row, i, &normals, -rebounds[i]);
            row.impulses[i] = setImpulse(
                &row, i, &normals, m3LaneSelect(isPositive(rebounds[i]), total, row.impulses[i]));
        }
    }
    applyWrenchWhere(isPositive(row.restitution), &row, pair, normals.wrench);
    return m3LaneSelect(isPositive(row.restitution), m3LaneMax(normals.wrench.x, m3LaneSplat(0.0f)),
                        m3LaneSplat(0.0f));
}

// After the last substep.
static void bounce(int32_t begin, int32_t end, void* context) {
    const m3Pass* pass = context;
    const m3Solver* solver = pass->solver;
    for (int32_t index = pass->firstRow + begin; index < pass->firstRow + end; ++index) {
        // The shared colour's copies must all be written, since they are all averaged.
        bool bounces = solver->rowExtras[index] & M3_ROW_BOUNCES;
        if (bounces || pass->colour == M3_SHARED_COLOUR) {
            Row room, *row = openRow(pass, index, &room);
            Pair pair = loadPair(solver->velocities, row);
            if (bounces) {
                row->load += bounceRow(solver, *row, solver->rowPoints[index], &pair);
            }
            closeRow(pass, index, row, &pair);
        }
    }
}
