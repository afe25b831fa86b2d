// A row's frame, which follows from its manifolds and from the bodies as the step found them. Part
// of the kernels; see kernels.h.
//
// Bodies that are heaped into one another can have far more manifolds than any real pile. Whole
// rows for all of those would double a world's memory, so rows past the solver's room are folded:
// they keep only their tail, and each pass works out the frame again, to the same bits.
#pragma once

#include <string.h>

#include "dynamics/solver/row.h"

// A row's records in an array by manifold slot.
M3_LANE_INLINE m3LaneRecords recordsOfRow(const m3Solver* solver, int32_t index, void* array,
                                          size_t size) {
    int32_t slots[M3_LANE_COUNT];
    for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
        slots[i] = solver->sources[index * M3_LANE_COUNT + i].manifold;
    }
    return recordsAt(array, size, slots);
}

M3_LANE_INLINE m3LaneRecords manifoldsOf(const m3Solver* solver, int32_t index) {
    return recordsOfRow(solver, index, solver->manifolds, sizeof(m3Manifold));
}

M3_LANE_INLINE m3LaneRecords forcesOf(const m3Solver* solver, int32_t index) {
    return recordsOfRow(solver, index, solver->forces, sizeof(m3Forces));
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
    m3LaneRecords records = recordsAt(solver->responses, sizeof(m3Response), side->records);
    return m3GatherQuad(&records, WORD(m3Response, rotation));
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

// Returns the change of the gap, as placeRow does.
M3_LANE_INLINE m3LaneVec3 frameRow(const m3Pass* pass, int32_t index, Row* row,
                                   const m3LaneRecords* manifolds) {
    const m3Solver* solver = pass->solver;
    m3LaneRecords links;
    for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
        m3Link* link = &solver->links[solver->sources[index * M3_LANE_COUNT + i].link];
        links.at[i] = (float*)link;
        row->a.records[i] = solver->records[link->bodyA];
        row->b.records[i] = solver->records[link->bodyB];
    }
    loadResponse(pass, &row->a);
    loadResponse(pass, &row->b);
    m3LaneVec3 gap = placeRow(solver, row, manifolds, &links);
    weighRow(row);

    m3Lanes arms1[4], arms2[4];
    m3GatherLanes(manifolds->at, WORD(m3Manifold, arms1), arms1);
    m3GatherLanes(manifolds->at, WORD(m3Manifold, arms2), arms2);
    for (int32_t i = 0, count = solver->rowPoints[index]; i < count; ++i) {
        Point* point = &row->points[i];
        point->arm1 = arms1[i];
        point->arm2 = arms2[i];
        point->mass = massFrom(atPoint(point, yieldOf(row, point)));
    }
    return gap;
}

M3_LANE_INLINE m3Lanes* tailAt(const m3Solver* solver, int32_t index) {
    return (m3Lanes*)solver->tails + (size_t)(index - solver->wholeRowCount) * M3_TAIL_WORDS;
}

static __attribute__((noinline)) Row* unfold(const m3Pass* pass, int32_t index, Row* row) {
    m3LaneRecords manifolds = manifoldsOf(pass->solver, index);
    frameRow(pass, index, row, &manifolds);
    memcpy((char*)row + offsetof(Row, impulses), tailAt(pass->solver, index),
           M3_TAIL_WORDS * sizeof(m3Lanes));
    return row;
}

// A row to work on: the stored one, or a folded one laid out in `room`.
M3_LANE_INLINE Row* openRow(const m3Pass* pass, int32_t index, Row* room) {
    return __builtin_expect(index < pass->solver->wholeRowCount, 1)
               ? (Row*)pass->solver->rows + index
               : unfold(pass, index, room);
}

// A large pile's rows outgrow the cache, and the processor's own look-ahead falls short of them.
// Asks for a later row's bytes between two offsets, less the points that it lacks.
M3_LANE_INLINE void prefetchRow(const m3Solver* solver, int32_t index, size_t from, size_t to) {
    const int32_t later = index + 32 / M3_LANE_COUNT;
    if (later < solver->wholeRowCount) {
        const char* row = (const char*)((Row*)solver->rows + later);
        size_t pointsEnd = offsetof(Row, points) + solver->rowPoints[later] * sizeof(Point);
        if (from < pointsEnd) {
            m3Prefetch(row + from, pointsEnd - from);
        }
        m3Prefetch(row + offsetof(Row, impulses), to - offsetof(Row, impulses));
    }
}

// Keeps what a pass has made of a row and of its bodies' velocities.
M3_LANE_INLINE void closeRow(const m3Pass* pass, int32_t index, const Row* row, const Pair* pair) {
    storePair(pass, index, row, pair);
    if (__builtin_expect(index >= pass->solver->wholeRowCount, 0)) {
        memcpy(tailAt(pass->solver, index), (const char*)row + offsetof(Row, impulses),
               M3_TAIL_WORDS * sizeof(m3Lanes));
    }
}
