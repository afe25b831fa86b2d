// From manifolds to rows, and back. Part of the kernels; see kernels.h.
#pragma once

#include "dynamics/solver/row_frame.h"

// The arms are fixed for the step, so two bodies that turn together would part along a tangent.
// Aiming for the chord instead, half a step's centripetal change, keeps a load on its circle.
M3_LANE_INLINE void aimFriction(const m3Solver* solver, Row* row, const Pair* first,
                                m3LaneVec3 belt) {
    m3LaneVec3 spinA = first->a.angular, spinB = first->b.angular;
    m3LaneVec3 spin = m3LaneSelectVec3(
        m3LaneGreater(m3LaneDot(spinA, spinA), m3LaneDot(spinB, spinB)), spinB, spinA);
    m3LaneVec3 inward = m3LaneCross(spin, m3LaneCross(spin, m3LaneSub(row->a.arm, row->b.arm)));
    row->slip1 = belt.x + 0.5f * solver->dt * m3LaneDot(inward, row->tangent);
    row->slip2 = belt.y + 0.5f * solver->dt * m3LaneDot(inward, bitangentOf(row));
}

// Turns the manifold's forces into the row's impulses, and returns the wrench of the points'.
M3_LANE_INLINE m3LaneVec3 loadPoints(Row* row, int32_t count, const m3LaneRecords* manifolds,
                                     const m3LaneRecords* forces, m3LaneVec3 gap, float h,
                                     m3Lanes* duration) {
    m3Lanes separations[4], pushes[4];
    m3GatherLanes(manifolds->at, WORD(m3Manifold, separations), separations);
    m3GatherLanes(forces->at, WORD(m3Forces, normal), pushes);
    m3LaneVec3 friction = m3GatherQuad(forces, WORD(m3Forces, friction)).v;

    m3Lanes size = sizeOf(friction.x) + sizeOf(friction.y) + sizeOf(friction.z);
    for (int32_t i = 0; i < count; ++i) {
        size += pushes[i] * (1.0f + sizeOf(row->points[i].arm1) + sizeOf(row->points[i].arm2));
    }
    *duration = h * warmShare(&row->a, &row->b, h * size);
    row->frictionImpulse = m3LaneScale(*duration, friction);
    for (int32_t i = 0; i < M3_PATCH_POINTS; ++i) {
        row->impulses[i] = *duration * pushes[i];
    }

    m3LaneVec3 wrench = zeroVec3();
    for (int32_t i = 0; i < count; ++i) {
        const Point* point = &row->points[i];
        row->separations[i] = separations[i] + atPoint(point, gap);
        wrench = addToWrench(wrench, point, row->impulses[i]);
    }
    return wrench;
}

M3_LANE_INLINE uint8_t prepareBounce(m3Solver* solver, Row* row, const m3LaneRecords* manifolds,
                                     const Pair* first) {
    m3Lanes restitution = m3GatherQuad(manifolds, WORD(m3Manifold, tangentA)).w;
    if (!m3LaneAny(isPositive(restitution))) {
        return 0;
    }
    row->restitution = restitution;
    row->firstApproach = approachOf(row, first, bitangentOf(row));
    if (!solver->anyBounces) {
        solver->anyBounces = true;
    }
    return M3_ROW_BOUNCES;
}

M3_LANE_INLINE uint8_t prepareRolling(Row* row, const m3LaneRecords* forces, m3Lanes radius,
                                      m3Lanes duration, Pair* pair) {
    if (!m3LaneAny(isPositive(radius))) {
        return 0;
    }
    m3LaneVec3 impulse = m3LaneScale(duration, m3GatherQuad(forces, WORD(m3Forces, rolling)).v);
    row->rollingRadius = radius;
    row->rollingImpulse1 = impulse.x;
    row->rollingImpulse2 = impulse.y;
    applyWrenchWhere(isPositive(radius), row, pair,
                     (m3LaneVec3){m3LaneSplat(0.0f), impulse.x, impulse.y});
    return M3_ROW_ROLLS;
}

// Fills rows, and applies the forces that the last step ended with.
static void prepare(int32_t begin, int32_t end, void* context) {
    const m3Pass* pass = context;
    m3Solver* solver = pass->solver;
    for (int32_t index = pass->firstRow + begin; index < pass->firstRow + end; ++index) {
        Row room, *row = openRow(pass, index, &room);
        prefetchRow(solver, index, 0, offsetof(Row, restitution));
        m3LaneRecords manifolds = manifoldsOf(solver, index), forces = forcesOf(solver, index);
        const m3Source* next =
            &solver->sources[m3MinInt(index + 2, pass->firstRow + end - 1) * M3_LANE_COUNT];
        for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
            m3Prefetch(&solver->manifolds[next[i].manifold], sizeof(m3Manifold));
            __builtin_prefetch(&solver->forces[next[i].manifold]);
            __builtin_prefetch(&solver->links[next[i].link]);
        }
        m3LaneVec3 gap = frameRow(pass, index, row, &manifolds), bitangent = bitangentOf(row);

        Pair first = loadPair(solver->moves, row);
        m3LaneVec3 rare = m3GatherQuad(&forces, WORD(m3Forces, slips)).v;
        aimFriction(solver, row, &first, rare);

        m3Lanes duration;
        m3LaneVec3 wrench = loadPoints(row, solver->rowPoints[index], &manifolds, &forces, gap,
                                       solver->h, &duration);
        m3LaneVec3 friction = row->frictionImpulse;
        row->load = m3LaneSplat(0.0f);
        Pair pair = loadPair(solver->velocities, row);
        applyImpulse(
            row, &pair,
            m3LaneMulAdd(inPlane(row, bitangent, friction.x, friction.y), wrench.x, row->normal),
            m3LaneMulAdd(inPlane(row, bitangent, wrench.y, wrench.z), friction.z, row->normal));
        solver->rowExtras[index] = prepareBounce(solver, row, &manifolds, &first) |
                                   prepareRolling(row, &forces, rare.z, duration, &pair);
        closeRow(pass, index, row, &pair);
    }
}

M3_LANE_INLINE m3Lanes finiteOrZero(m3Lanes impulse) {
    m3Lanes size = sizeOf(impulse);
    return m3LaneSelect(m3LaneGreater(m3LaneSplat(M3_CONTACT_IMPULSE_LIMIT), size), impulse,
                        m3LaneSplat(0.0f));
}

// Leaves the forces for the next step to start with.
static void save(int32_t begin, int32_t end, void* context) {
    const m3Solver* solver = ((const m3Pass*)context)->solver;
    const float rate = 1.0f / solver->h;
    for (int32_t index = begin; index < end; ++index) {
        Row room;
        const Row* row = openRow(context, index, &room);
        prefetchRow(solver, index, offsetof(Row, impulses), offsetof(Row, restitution));
        const m3Source* next = &solver->sources[m3MinInt(index + 3, end - 1) * M3_LANE_COUNT];
        for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
            __builtin_prefetch(&solver->forces[next[i].manifold]);
        }
        m3LaneRecords forces = forcesOf(solver, index);
        m3LaneVec3 friction = {finiteOrZero(rate * row->frictionImpulse.x),
                               finiteOrZero(rate * row->frictionImpulse.y),
                               finiteOrZero(rate * row->frictionImpulse.z)};
        m3Lanes pushes[M3_PATCH_POINTS];
        for (int32_t i = 0; i < M3_PATCH_POINTS; ++i) {
            pushes[i] = finiteOrZero(rate * row->impulses[i]);
        }
        m3ScatterLanes(forces.at, WORD(m3Forces, normal), pushes);
        m3ScatterQuad(&forces, WORD(m3Forces, friction), friction, finiteOrZero(row->load));
        if (solver->rowExtras[index] & M3_ROW_ROLLS) {
            m3LaneVec3 rolling = {finiteOrZero(rate * row->rollingImpulse1),
                                  finiteOrZero(rate * row->rollingImpulse2), m3LaneSplat(0.0f)};
            m3ScatterQuad(&forces, WORD(m3Forces, rolling),
                          m3LaneSelectVec3(isPositive(row->rollingRadius), rolling, zeroVec3()),
                          rolling.z);
        }
    }
}
