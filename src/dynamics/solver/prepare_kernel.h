// From manifolds to rows, and back. Part of the kernels; see kernels.h.
#pragma once

#include "dynamics/solver/row.h"

M3_LANE_INLINE m3LaneRecords manifoldsOf(const m3Solver* solver, int32_t index) {
    m3LaneRecords records;
    for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
        records.at[i] =
            (float*)&solver->manifolds[solver->sources[index * M3_LANE_COUNT + i].manifold];
    }
    return records;
}

// A copy in the shared colour has its share of the body's mass.
M3_LANE_INLINE void loadResponse(const m3Pass* pass, Side* side) {
    m3LaneRecords records = recordsAt(pass->solver->responses, sizeof(m3Response), side->records);
    m3LaneVec3 mass = m3GatherQuad(&records, WORD(m3Response, inverseMass)).v;
    m3LaneVec3 moments = m3GatherQuad(&records, WORD(m3Response, inverseMoments)).v;
    m3LaneQuad products = m3GatherQuad(&records, WORD(m3Response, inverseProducts));
    if (pass->colour == M3_SHARED_COLOUR) {
        mass = m3LaneScale(products.w, mass);
        moments = m3LaneScale(products.w, moments);
        products.v = m3LaneScale(products.w, products.v);
    }
    side->inverseMass = mass;
    side->inverseInertia =
        (m3LaneTensor){moments.x, moments.y, moments.z, products.v.x, products.v.y, products.v.z};
}

M3_LANE_INLINE m3LaneQuad loadRotation(const m3Solver* solver, const Side* side) {
    m3LaneRecords records = recordsAt(solver->progress, sizeof(m3Progress), side->records);
    return m3GatherQuad(&records, WORD(m3Progress, rotation));
}

// Turns the manifold's frames into the world's axes. Returns how the gap has changed since the
// manifold was made, in the same three numbers as an approach.
M3_LANE_INLINE m3LaneVec3 placeRow(const m3Solver* solver, Row* row, const m3LaneRecords* manifolds,
                                   const m3LaneRecords* links) {
    m3LaneQuad normalA = m3GatherQuad(manifolds, WORD(m3Manifold, normalA));
    m3LaneQuad tangentA = m3GatherQuad(manifolds, WORD(m3Manifold, tangentA));
    m3LaneQuad rotationA = loadRotation(solver, &row->a);
    row->normal = m3LaneRotate(rotationA, normalA.v);
    row->tangent = m3LaneRotate(rotationA, tangentA.v);
    row->friction = normalA.w;

    m3LaneQuad anchorB = m3GatherQuad(manifolds, WORD(m3Manifold, anchorB));
    m3LaneQuad normalB = m3GatherQuad(manifolds, WORD(m3Manifold, normalB));
    m3LaneQuad rotationB = loadRotation(solver, &row->b);
    row->b.arm = m3LaneRotate(rotationB, anchorB.v);
    row->a.arm = m3LaneAdd(row->b.arm, m3GatherQuad(links, WORD(m3Link, offset)).v);
    row->twistRadius = anchorB.w;
    row->impulseCap = normalB.w;

    m3LaneVec3 drift = m3GatherQuad(links, WORD(m3Link, drift)).v;
    m3LaneVec3 tilt = m3LaneCross(row->normal, m3LaneRotate(rotationB, normalB.v));
    m3Lanes swing = m3LaneDot(row->b.arm, row->normal) - m3LaneDot(anchorB.v, normalB.v);
    return (m3LaneVec3){m3LaneDot(drift, normalA.v) + swing, m3LaneDot(tilt, row->tangent),
                        m3LaneDot(tilt, bitangentOf(row))};
}

// The Jacobian of the anchor's speed along a direction, and what an impulse there does.
typedef struct Axis {
    m3LaneVec3 direction, leverA, leverB;
    m3LaneVec3 push, turnA, turnB;
} Axis;

M3_LANE_INLINE Axis axisOf(const Row* row, m3LaneVec3 direction) {
    m3LaneVec3 leverA = m3LaneCross(row->a.arm, direction);
    m3LaneVec3 leverB = m3LaneCross(row->b.arm, direction);
    return (Axis){direction,
                  leverA,
                  leverB,
                  m3LaneMulEach(m3LaneAdd(row->a.inverseMass, row->b.inverseMass), direction),
                  m3LaneMulTensor(&row->a.inverseInertia, leverA),
                  m3LaneMulTensor(&row->b.inverseInertia, leverB)};
}

// The speed along one axis that a unit impulse along another makes.
M3_LANE_INLINE m3Lanes coupling(const Axis* felt, const Axis* pushed) {
    return m3LaneDot(felt->direction, pushed->push) + m3LaneDot(felt->leverA, pushed->turnA) +
           m3LaneDot(felt->leverB, pushed->turnB);
}

M3_LANE_INLINE void weighRow(Row* row) {
    const m3LaneTensor *a = &row->a.inverseInertia, *b = &row->b.inverseInertia;
    m3LaneTensor both = {a->xx + b->xx, a->yy + b->yy, a->zz + b->zz,
                         a->yz + b->yz, a->xz + b->xz, a->xy + b->xy};
    m3LaneVec3 t1 = row->tangent, t2 = bitangentOf(row);

    Axis normal = axisOf(row, row->normal);
    m3LaneVec3 turn = m3LaneAdd(normal.turnA, normal.turnB), spin1 = m3LaneMulTensor(&both, t1);
    row->k = (m3LaneTensor){.xx = coupling(&normal, &normal),
                            .xy = m3LaneDot(t1, turn),
                            .xz = m3LaneDot(t2, turn),
                            .yy = m3LaneDot(t1, spin1),
                            .yz = m3LaneDot(t2, spin1),
                            .zz = m3LaneDot(t2, m3LaneMulTensor(&both, t2))};
    row->twistMass = massFrom(m3LaneDot(row->normal, m3LaneMulTensor(&both, row->normal)));

    Axis slide1 = axisOf(row, t1), slide2 = axisOf(row, t2);
    row->slideMass = planeMassFrom(coupling(&slide1, &slide1), coupling(&slide1, &slide2),
                                   coupling(&slide2, &slide2));
}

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
                                     m3LaneVec3 gap, float h, m3Lanes* duration) {
    m3Lanes arms1[4], arms2[4], separations[4], forces[4];
    m3GatherLanes(manifolds->at, WORD(m3Manifold, arms1), arms1);
    m3GatherLanes(manifolds->at, WORD(m3Manifold, arms2), arms2);
    m3GatherLanes(manifolds->at, WORD(m3Manifold, separations), separations);
    m3GatherLanes(manifolds->at, WORD(m3Manifold, normalForces), forces);
    m3LaneVec3 friction = m3GatherQuad(manifolds, WORD(m3Manifold, frictionForces)).v;

    m3Lanes size = sizeOf(friction.x) + sizeOf(friction.y) + sizeOf(friction.z);
    for (int32_t i = 0; i < count; ++i) {
        size += forces[i] * (1.0f + sizeOf(arms1[i]) + sizeOf(arms2[i]));
    }
    *duration = h * warmShare(&row->a, &row->b, h * size);
    row->frictionImpulse = m3LaneScale(*duration, friction);
    for (int32_t i = 0; i < M3_PATCH_POINTS; ++i) {
        row->impulses[i] = *duration * forces[i];
    }

    m3LaneVec3 wrench = zeroVec3();
    for (int32_t i = 0; i < count; ++i) {
        Point* point = &row->points[i];
        point->arm1 = arms1[i];
        point->arm2 = arms2[i];
        point->mass = massFrom(atPoint(point, yieldOf(row, point)));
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

M3_LANE_INLINE uint8_t prepareRolling(Row* row, const m3LaneRecords* manifolds, m3Lanes radius,
                                      m3Lanes duration, Pair* pair) {
    if (!m3LaneAny(isPositive(radius))) {
        return 0;
    }
    m3LaneVec3 impulse =
        m3LaneScale(duration, m3GatherQuad(manifolds, WORD(m3Manifold, rollingForces)).v);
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
        Row* row = rowAt(solver, index);
        m3LaneRecords manifolds = manifoldsOf(solver, index), links;
        const m3Source* next =
            &solver->sources[m3MinInt(index + 1, pass->firstRow + end - 1) * M3_LANE_COUNT];
        for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
            m3Prefetch(&solver->manifolds[next[i].manifold], sizeof(m3Manifold));
            __builtin_prefetch(&solver->links[next[i].link]);
            m3Link* link = &solver->links[solver->sources[index * M3_LANE_COUNT + i].link];
            links.at[i] = (float*)link;
            row->a.records[i] = solver->records[link->bodyA];
            row->b.records[i] = solver->records[link->bodyB];
        }
        loadResponse(pass, &row->a);
        loadResponse(pass, &row->b);
        m3LaneVec3 gap = placeRow(solver, row, &manifolds, &links), bitangent = bitangentOf(row);
        weighRow(row);

        Pair first = loadPair(solver->moves, row);
        m3LaneVec3 rare = m3GatherQuad(&manifolds, WORD(m3Manifold, slips)).v;
        aimFriction(solver, row, &first, rare);

        m3Lanes duration;
        m3LaneVec3 wrench =
            loadPoints(row, solver->rowPoints[index], &manifolds, gap, solver->h, &duration);
        m3LaneVec3 friction = row->frictionImpulse;
        row->load = m3LaneSplat(0.0f);
        Pair pair = loadPair(solver->velocities, row);
        applyImpulse(
            row, &pair,
            m3LaneMulAdd(inPlane(row, bitangent, friction.x, friction.y), wrench.x, row->normal),
            m3LaneMulAdd(inPlane(row, bitangent, wrench.y, wrench.z), friction.z, row->normal));
        solver->rowExtras[index] = prepareBounce(solver, row, &manifolds, &first) |
                                   prepareRolling(row, &manifolds, rare.z, duration, &pair);
        storePair(pass, index, &pair);
    }
}

M3_LANE_INLINE m3Lanes finiteOrZero(m3Lanes impulse) {
    m3Lanes size = sizeOf(impulse);
    return m3LaneSelect(m3LaneGreater(m3LaneSplat(M3_CONTACT_IMPULSE_LIMIT), size), impulse,
                        m3LaneSplat(0.0f));
}

// Leaves the forces in the manifolds, for the next step to start with.
static void save(int32_t begin, int32_t end, void* context) {
    const m3Solver* solver = ((const m3Pass*)context)->solver;
    const float rate = 1.0f / solver->h;
    for (int32_t index = begin; index < end; ++index) {
        const Row* row = rowAt(solver, index);
        m3LaneRecords manifolds = manifoldsOf(solver, index);
        m3LaneVec3 friction = {finiteOrZero(rate * row->frictionImpulse.x),
                               finiteOrZero(rate * row->frictionImpulse.y),
                               finiteOrZero(rate * row->frictionImpulse.z)};
        m3Lanes forces[M3_PATCH_POINTS];
        for (int32_t i = 0; i < M3_PATCH_POINTS; ++i) {
            forces[i] = finiteOrZero(rate * row->impulses[i]);
        }
        m3ScatterLanes(manifolds.at, WORD(m3Manifold, normalForces), forces);
        m3ScatterQuad(&manifolds, WORD(m3Manifold, frictionForces), friction,
                      finiteOrZero(row->load));
        if (solver->rowExtras[index] & M3_ROW_ROLLS) {
            m3LaneVec3 rolling = {finiteOrZero(rate * row->rollingImpulse1),
                                  finiteOrZero(rate * row->rollingImpulse2), m3LaneSplat(0.0f)};
            m3ScatterQuad(&manifolds, WORD(m3Manifold, rollingForces),
                          m3LaneSelectVec3(isPositive(row->rollingRadius), rolling, zeroVec3()),
                          rolling.z);
        }
    }
}
