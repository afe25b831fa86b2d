// The passes over rows. Part of the kernels; see kernels.h.
#pragma once

#include "dynamics/solver/row.h"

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

M3_LANE_INLINE m3LaneMask isStatic(const Side* side) {
    float flags[M3_LANE_COUNT];
    for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
        flags[i] = (float)(side->records[i] == M3_STATIC_RECORD);
    }
    return m3LaneGreater(m3LaneLoad(flags), m3LaneSplat(0.0f));
}

// Before the bodies move. A point that is still apart may close just its gap; one that overlaps is
// a damped spring:
//
//     impulse = massScale (impulse - mass (speed + biasRate separation))
static void push(int32_t begin, int32_t end, void* context) {
    const m3Pass* pass = context;
    const m3Solver* solver = pass->solver;
    const m3Lanes closeRate = m3LaneSplat(1.0f / solver->h);
    const m3Lanes leastBias = m3LaneSplat(-solver->pushSpeed);
    for (int32_t index = pass->firstRow + begin; index < pass->firstRow + end; ++index) {
        Row* row = rowAt(solver, index);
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
        for (int32_t i = 0, count = solver->rowPoints[index]; i < count; ++i) {
            m3Lanes separation = row->separations[i];
            m3LaneMask apart = m3LaneGreater(separation, m3LaneSplat(0.0f));
            m3Lanes bias =
                m3LaneMax(m3LaneSelect(apart, closeRate, biasRate) * separation, leastBias);
            m3Lanes scale = m3LaneSelect(apart, m3LaneSplat(1.0f), massScale);
            row->impulses[i] =
                setImpulse(row, i, &normals, scale * rigidImpulse(row, i, &normals, bias));
        }
        applyWrench(row, &pair, bitangent, normals.wrench);
        storePair(pass, index, &pair);
    }
}

// Coulomb friction on a circle, so that it is the same on every heading, and twist beside it.
M3_LANE_INLINE void solveFriction(Row* row, Pair* pair, m3LaneVec3 bitangent, m3Lanes load) {
    Motion motion = relativeMotion(row, pair);
    m3Lanes slide1 = m3LaneDot(motion.linear, row->tangent) - row->slip1;
    m3Lanes slide2 = m3LaneDot(motion.linear, bitangent) - row->slip2;
    m3LaneVec3 before = row->frictionImpulse;
    m3LaneVec3 total = {before.x - (row->slideMass11 * slide1 + row->slideMass12 * slide2),
                        before.y - (row->slideMass12 * slide1 + row->slideMass22 * slide2),
                        before.z - row->twistMass * m3LaneDot(motion.angular, row->normal)};

    m3Lanes grip = row->friction * load;
    m3Lanes squared = total.x * total.x + total.y * total.y;
    m3LaneMask slips = m3LaneGreater(squared, grip * grip);
    if (m3LaneAny(slips)) {
        m3Lanes scale = grip / m3LaneSqrt(squared);
        total.x = m3LaneSelect(slips, scale * total.x, total.x);
        total.y = m3LaneSelect(slips, scale * total.y, total.y);
    }
    m3Lanes twistGrip = grip * row->twistRadius;
    total.z = m3LaneClamp(total.z, -twistGrip, twistGrip);

    row->frictionImpulse = total;
    applyFriction(row, pair, bitangent, m3LaneSub(total, before));
}

// After the bodies have moved: takes back the speed that the springs gave, and applies friction.
static void relax(int32_t begin, int32_t end, void* context) {
    const m3Pass* pass = context;
    const m3Solver* solver = pass->solver;
    const m3Lanes h = m3LaneSplat(solver->h), closeRate = m3LaneSplat(1.0f / solver->h);
    for (int32_t index = pass->firstRow + begin; index < pass->firstRow + end; ++index) {
        Row* row = rowAt(solver, index);
        m3LaneVec3 bitangent = bitangentOf(row);
        Pair moves = loadPair(solver->moves, row);
        m3LaneVec3 opening = m3LaneScale(h, approachOf(row, &moves, bitangent));

        Pair pair = loadPair(solver->velocities, row);
        Normals normals = {approachOf(row, &pair, bitangent), zeroVec3()};
        m3Lanes load = m3LaneSplat(0.0f);
        for (int32_t i = 0, count = solver->rowPoints[index]; i < count; ++i) {
            row->separations[i] += atPoint(&row->points[i], opening);
            m3Lanes bias = closeRate * m3LaneMax(row->separations[i], m3LaneSplat(0.0f));
            row->impulses[i] = setImpulse(row, i, &normals, rigidImpulse(row, i, &normals, bias));
            load += row->impulses[i];
        }
        applyWrench(row, &pair, bitangent, normals.wrench);
        solveFriction(row, &pair, bitangent, load);
        storePair(pass, index, &pair);
    }
}

// A point bounces if it came in faster than the threshold, and the step has closed its gap.
M3_LANE_INLINE m3LaneMask bouncesAt(const m3Solver* solver, const Row* row, int32_t i,
                                    m3Lanes* rebound) {
    const m3Lanes zero = m3LaneSplat(0.0f);
    m3Lanes speed = -atPoint(&row->points[i], row->firstApproach);
    m3LaneMask fast = m3LaneGreater(speed, m3LaneSplat(solver->restitutionThreshold));
    m3LaneMask met = m3LaneGreater(m3LaneSplat(0.25f * M3_LINEAR_SLOP), row->separations[i]);
    *rebound = m3LaneMin(row->restitution * speed, m3LaneSplat(M3_SPEED_LIMIT));
    return m3LaneGreater(m3LaneSelect(met, m3LaneSelect(fast, *rebound, zero), zero), zero);
}

// After the last substep. A bounce is over when the step is, so its impulse is not kept to start
// the next one. Several sweeps share it evenly among the points.
static void bounce(int32_t begin, int32_t end, void* context) {
    const m3Pass* pass = context;
    const m3Solver* solver = pass->solver;
    for (int32_t index = pass->firstRow + begin; index < pass->firstRow + end; ++index) {
        if (!solver->rowBounces[index] && pass->colour != M3_SHARED_COLOUR) {
            continue;
        }
        Row row = *rowAt(solver, index);
        Pair pair = loadPair(solver->velocities, &row);
        if (solver->rowBounces[index]) {
            Pair bounced = pair;
            m3LaneVec3 bitangent = bitangentOf(&row);
            Normals normals = {approachOf(&row, &pair, bitangent), zeroVec3()};
            const int32_t count = solver->rowPoints[index];
            for (int32_t visit = 0; visit < 4 * count * count; ++visit) {
                int32_t i = visit % count;
                m3Lanes rebound;
                m3LaneMask bounces = bouncesAt(solver, &row, i, &rebound);
                m3Lanes total = rigidImpulse(&row, i, &normals, -rebound);
                row.impulses[i] =
                    setImpulse(&row, i, &normals, m3LaneSelect(bounces, total, row.impulses[i]));
            }
            applyWrench(&row, &bounced, bitangent, normals.wrench);

            // Even a zero impulse could flip the sign of a zero, and so show the lane count.
            m3LaneMask elastic = m3LaneGreater(row.restitution, m3LaneSplat(0.0f));
            pair.a = selectMotion(elastic, &bounced.a, &pair.a);
            pair.b = selectMotion(elastic, &bounced.b, &pair.b);
        }
        storePair(pass, index, &pair);
    }
}
