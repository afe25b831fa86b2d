// A row: as many manifolds as there are lanes. Part of the kernels; see kernels.h.
//
// All points of a manifold share a normal n, so the bodies meet them through only three numbers,
// the "approach": their relative speed along n at the anchor, and their relative spin about the
// tangents t1 and t2. A point whose lever (point - anchor) x n is arm1 t1 + arm2 t2 closes at
//
//     (1, arm1, arm2) . approach
//
// and an impulse P there adds the wrench P (1, arm1, arm2), which changes the approach by
// K wrench. So the points are solved one after another on three numbers, and the bodies are read
// and written once. Friction takes the other three: sliding along t1 and t2, and twist about n.
#pragma once

#include "core/lanes.h"
#include "dynamics/solver/solver.h"

// Where a field is in its record, in floats.
#define WORD(type, field) ((int32_t)(offsetof(type, field) / sizeof(float)))

typedef struct Motion {
    m3LaneVec3 linear, angular;
} Motion;

typedef struct Side {
    int32_t records[M3_LANE_COUNT];
    m3LaneVec3 arm; // from the centre of mass to the anchor
    m3LaneVec3 inverseMass;
    m3LaneTensor inverseInertia;
} Side;

typedef struct Point {
    m3Lanes arm1, arm2, mass;
} Point;

typedef struct PlaneMass {
    m3Lanes m11, m12, m22;
} PlaneMass;

// What a pass needs lies together, so that it leaves whole cache lines alone.
typedef struct Row {
    // The frame, which is fixed for the step.
    PlaneMass slideMass;
    m3Lanes twistMass;
    m3Lanes friction, twistRadius;

    Side a, b;
    m3LaneVec3 normal, tangent;
    m3LaneTensor k;
    m3Lanes impulseCap;
    Point points[M3_PATCH_POINTS];

    // The tail.
    m3Lanes impulses[M3_PATCH_POINTS], separations[M3_PATCH_POINTS];

    m3LaneVec3 frictionImpulse; // along t1 and t2, and about n
    m3Lanes slip1, slip2;       // the sliding speed that friction aims for
    m3Lanes load;               // the normal impulses of the substeps so far

    m3Lanes restitution;
    m3LaneVec3 firstApproach;
    m3Lanes rollingRadius, rollingImpulse1, rollingImpulse2;
} Row;

_Static_assert(sizeof(Row) == M3_ROW_WORDS * sizeof(m3Lanes), "the solver reserves this much");
_Static_assert(sizeof(Row) - offsetof(Row, impulses) == M3_TAIL_WORDS * sizeof(m3Lanes),
               "and this");

M3_LANE_INLINE m3LaneRecords recordsAt(void* array, size_t size, const int32_t* indices) {
    m3LaneRecords records;
#pragma GCC unroll 8
    for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
        records.at[i] = (float*)((char*)array + size * (size_t)indices[i]);
    }
    return records;
}

M3_LANE_INLINE Motion loadMotion(m3Velocity* array, const int32_t* indices) {
    m3LaneRecords records = recordsAt(array, sizeof *array, indices);
    return (Motion){m3GatherQuad(&records, WORD(m3Velocity, linear)).v,
                    m3GatherQuad(&records, WORD(m3Velocity, angular)).v};
}

M3_LANE_INLINE void storeMotion(m3Velocity* array, const int32_t* indices, const Motion* motion) {
    m3LaneRecords records = recordsAt(array, sizeof *array, indices);
    m3ScatterQuad(&records, WORD(m3Velocity, linear), motion->linear, m3LaneSplat(0.0f));
    m3ScatterQuad(&records, WORD(m3Velocity, angular), motion->angular, m3LaneSplat(0.0f));
}

M3_LANE_INLINE Motion selectMotion(m3LaneMask mask, const Motion* yes, const Motion* no) {
    return (Motion){m3LaneSelectVec3(mask, yes->linear, no->linear),
                    m3LaneSelectVec3(mask, yes->angular, no->angular)};
}

// The velocities of a row's two bodies.
typedef struct Pair {
    Motion a, b;
} Pair;

M3_LANE_INLINE Pair loadPair(m3Velocity* array, const Row* row) {
    return (Pair){loadMotion(array, row->a.records), loadMotion(array, row->b.records)};
}

M3_LANE_INLINE void storePair(const m3Pass* pass, int32_t index, const Row* row, const Pair* pair) {
    const m3Solver* solver = pass->solver;
    const int32_t *a = row->a.records, *b = row->b.records;
    int32_t copyA[M3_LANE_COUNT], copyB[M3_LANE_COUNT];
    if (pass->colour == M3_SHARED_COLOUR) {
        for (int32_t i = 0; i < M3_LANE_COUNT; ++i) {
            const m3Copies* copies = &solver->copies[(index - pass->firstRow) * M3_LANE_COUNT + i];
            copyA[i] = copies->records[0];
            copyB[i] = copies->records[1];
        }
        a = copyA;
        b = copyB;
    }
    // The A of an anchored colour does not change, and other workers are reading it.
    if (pass->colour < M3_FIRST_ANCHORED_COLOUR) {
        storeMotion(solver->velocities, a, &pair->a);
    }
    storeMotion(solver->velocities, b, &pair->b);
}

// B's motion against A's, at the anchor.
M3_LANE_INLINE Motion relativeMotion(const Row* row, const Pair* pair) {
    m3LaneVec3 a = m3LaneAdd(pair->a.linear, m3LaneCross(pair->a.angular, row->a.arm));
    m3LaneVec3 b = m3LaneAdd(pair->b.linear, m3LaneCross(pair->b.angular, row->b.arm));
    return (Motion){m3LaneSub(b, a), m3LaneSub(pair->b.angular, pair->a.angular)};
}

M3_LANE_INLINE m3LaneVec3 bitangentOf(const Row* row) {
    return m3LaneCross(row->normal, row->tangent);
}

M3_LANE_INLINE m3LaneVec3 approachOf(const Row* row, const Pair* pair, m3LaneVec3 bitangent) {
    Motion motion = relativeMotion(row, pair);
    return (m3LaneVec3){m3LaneDot(motion.linear, row->normal),
                        m3LaneDot(motion.angular, row->tangent),
                        m3LaneDot(motion.angular, bitangent)};
}

M3_LANE_INLINE m3Lanes atPoint(const Point* point, m3LaneVec3 approach) {
    return approach.x + (point->arm1 * approach.y + point->arm2 * approach.z);
}

// K (1, arm1, arm2): what a unit impulse at the point adds to the approach.
M3_LANE_INLINE m3LaneVec3 yieldOf(const Row* row, const Point* point) {
    const m3LaneTensor* k = &row->k;
    return (m3LaneVec3){atPoint(point, (m3LaneVec3){k->xx, k->xy, k->xz}),
                        atPoint(point, (m3LaneVec3){k->xy, k->yy, k->yz}),
                        atPoint(point, (m3LaneVec3){k->xz, k->yz, k->zz})};
}

M3_LANE_INLINE m3LaneVec3 addToWrench(m3LaneVec3 wrench, const Point* point, m3Lanes impulse) {
    return (m3LaneVec3){wrench.x + impulse, wrench.y + impulse * point->arm1,
                        wrench.z + impulse * point->arm2};
}

// Gives B an impulse at the anchor and an angular impulse, and A their opposites.
M3_LANE_INLINE void applyImpulse(const Row* row, Pair* pair, m3LaneVec3 linear,
                                 m3LaneVec3 angular) {
    m3LaneVec3 turnA = m3LaneAdd(m3LaneCross(row->a.arm, linear), angular);
    pair->a.linear = m3LaneSub(pair->a.linear, m3LaneMulEach(row->a.inverseMass, linear));
    pair->a.angular = m3LaneSub(pair->a.angular, m3LaneMulTensor(&row->a.inverseInertia, turnA));

    m3LaneVec3 turnB = m3LaneAdd(m3LaneCross(row->b.arm, linear), angular);
    pair->b.linear = m3LaneAdd(pair->b.linear, m3LaneMulEach(row->b.inverseMass, linear));
    pair->b.angular = m3LaneAdd(pair->b.angular, m3LaneMulTensor(&row->b.inverseInertia, turnB));
}

M3_LANE_INLINE m3LaneVec3 inPlane(const Row* row, m3LaneVec3 bitangent, m3Lanes along1,
                                  m3Lanes along2) {
    return m3LaneMulAdd(m3LaneScale(along1, row->tangent), along2, bitangent);
}

M3_LANE_INLINE void applyWrench(const Row* row, Pair* pair, m3LaneVec3 bitangent,
                                m3LaneVec3 wrench) {
    applyImpulse(row, pair, m3LaneScale(wrench.x, row->normal),
                 inPlane(row, bitangent, wrench.y, wrench.z));
}

M3_LANE_INLINE void applyFriction(const Row* row, Pair* pair, m3LaneVec3 bitangent,
                                  m3LaneVec3 impulse) {
    applyImpulse(row, pair, inPlane(row, bitangent, impulse.x, impulse.y),
                 m3LaneScale(impulse.z, row->normal));
}

M3_LANE_INLINE m3LaneVec3 zeroVec3(void) {
    return (m3LaneVec3){m3LaneSplat(0.0f), m3LaneSplat(0.0f), m3LaneSplat(0.0f)};
}

// Applies a wrench in some lanes. Even a zero one could flip the sign of a zero in the others, and
// so make their bits depend on which manifolds share their row.
M3_LANE_INLINE void applyWrenchWhere(m3LaneMask mask, const Row* row, Pair* pair,
                                     m3LaneVec3 wrench) {
    Pair changed = *pair;
    applyWrench(row, &changed, bitangentOf(row), wrench);
    pair->a = selectMotion(mask, &changed.a, &pair->a);
    pair->b = selectMotion(mask, &changed.b, &pair->b);
}

M3_LANE_INLINE m3LaneMask isPositive(m3Lanes a) {
    return m3LaneGreater(a, m3LaneSplat(0.0f));
}

// Zero where nothing yields, as along a locked axis.
M3_LANE_INLINE m3Lanes massFrom(m3Lanes yield) {
    return m3LaneSelect(m3LaneGreater(yield, m3LaneSplat(1e-30f)), 1.0f / yield, m3LaneSplat(0.0f));
}

// The inverse of a symmetric 2 by 2 block. It is taken at a trace of 1, to stay in float range, and
// a little stiffened, since locks can leave the block singular.
M3_LANE_INLINE PlaneMass planeMassFrom(m3Lanes k11, m3Lanes k12, m3Lanes k22) {
    m3Lanes scale = massFrom(k11 + k22);
    k11 = scale * k11 + 1e-5f;
    k12 = scale * k12;
    k22 = scale * k22 + 1e-5f;
    scale = scale * massFrom(k11 * k22 - k12 * k12);
    return (PlaneMass){scale * k22, -(scale * k12), scale * k11};
}

M3_LANE_INLINE m3Lanes traceOf(const m3LaneTensor* t) {
    return t->xx + t->yy + t->zz;
}

M3_LANE_INLINE m3Lanes sizeOf(m3Lanes a) {
    return m3LaneMax(a, -a);
}

// At least what a unit impulse at the arm, or a unit angular one, adds to a velocity or a spin.
M3_LANE_INLINE m3Lanes kickBound(const Side* side) {
    m3Lanes lever = 1.0f + sizeOf(side->arm.x) + sizeOf(side->arm.y) + sizeOf(side->arm.z);
    return (side->inverseMass.x + side->inverseMass.y + side->inverseMass.z) +
           lever * traceOf(&side->inverseInertia);
}

// The share of a stored impulse of this size that a warm start may apply: all of it, unless at
// this step's masses and levers that could take a velocity near the end of float range.
M3_LANE_INLINE m3Lanes warmShare(const Side* a, const Side* b, m3Lanes size) {
    const m3Lanes most = 1e13f / m3LaneMax(kickBound(a), kickBound(b));
    return m3LaneSelect(m3LaneGreater(size, most), most / size, m3LaneSplat(1.0f));
}
