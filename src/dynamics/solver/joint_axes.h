// Where each axis of a joint stands, and how the bodies move it. Part of the kernels; see
// kernels.h.
//
// An axis has a position C, and a Jacobian J: with the velocities as one vector of twelve,
// (vA, wA, vB, wB), C' = J . velocities, and an impulse P along the axis gives the bodies P J.
// Below, rA and rB are the arms, and d runs from A's anchor to B's.
#pragma once

#include "dynamics/joints/turn.h"
#include "dynamics/solver/joint_row.h"

typedef struct Axes {
    Pair jacobians[M3_AXIS_COUNT];
    m3Lanes positions[M3_AXIS_COUNT];
    m3LaneVec3 armB;
} Axes;

// A side as the substeps have left it, in the world's axes.
typedef struct Stance {
    m3LaneVec3 shift, arm;
    m3LaneQuad rotation;
} Stance;

M3_LANE_INLINE Stance stanceOf(const m3Solver* solver, const Side* side) {
    m3LaneRecords records = recordsAt(solver->progress, sizeof(m3Progress), side->records);
    m3LaneQuad rotation = m3GatherQuad(&records, WORD(m3Progress, rotation));
    return (Stance){m3GatherQuad(&records, WORD(m3Progress, shift)).v,
                    m3LaneRotate(rotation, side->arm), rotation};
}

M3_LANE_INLINE m3LaneVec3 negate(m3LaneVec3 v) {
    return (m3LaneVec3){-v.x, -v.y, -v.z};
}

M3_LANE_INLINE m3LaneVec3 unitAlong(int32_t axis) {
    return (m3LaneVec3){m3LaneSplat((float)(axis == 0)), m3LaneSplat((float)(axis == 1)),
                        m3LaneSplat((float)(axis == 2))};
}

M3_LANE_INLINE m3LaneQuad mulQuats(m3LaneQuad p, m3LaneQuad q) {
    return (m3LaneQuad){m3LaneMulAdd(m3LaneMulAdd(m3LaneCross(p.v, q.v), p.w, q.v), q.w, p.v),
                        p.w * q.w - m3LaneDot(p.v, q.v)};
}

// Of the speed along u of the point at an arm: (u, r x u).
M3_LANE_INLINE Motion pushAt(m3LaneVec3 arm, m3LaneVec3 u) {
    return (Motion){u, m3LaneCross(arm, u)};
}

M3_LANE_INLINE Pair slideAlong(m3LaneVec3 armA, m3LaneVec3 armB, m3LaneVec3 u) {
    return (Pair){pushAt(armA, negate(u)), pushAt(armB, u)};
}

M3_LANE_INLINE Pair turnAbout(m3LaneVec3 u) {
    return (Pair){{zeroVec3(), negate(u)}, {zeroVec3(), u}};
}

// Returns its length. A vector that has none points up.
M3_LANE_INLINE m3Lanes makeUnit(m3LaneVec3* v) {
    m3Lanes length = m3LaneSqrt(m3LaneDot(*v, *v));
    m3LaneMask isLong = m3LaneGreater(length, m3LaneSplat(1e-9f));
    *v = m3LaneSelectVec3(isLong, m3LaneScale(1.0f / length, *v), unitAlong(1));
    return length;
}

// A point, along the world's axes e:  C = d . e,  J = (-e, -rA x e, e, rB x e).
M3_LANE_INLINE void measurePoint(Axes* axes, const Stance* a, const Stance* b, m3LaneVec3 d) {
    const m3Lanes zero = m3LaneSplat(0.0f);
    const m3LaneVec3 p = a->arm, q = b->arm;
    axes->jacobians[m3_linearXAxis] =
        (Pair){{negate(unitAlong(0)), {zero, -p.z, p.y}}, {unitAlong(0), {zero, q.z, -q.y}}};
    axes->jacobians[m3_linearYAxis] =
        (Pair){{negate(unitAlong(1)), {p.z, zero, -p.x}}, {unitAlong(1), {-q.z, zero, q.x}}};
    axes->jacobians[m3_linearZAxis] =
        (Pair){{negate(unitAlong(2)), {-p.y, p.x, zero}}, {unitAlong(2), {q.y, -q.x, zero}}};
    axes->positions[m3_linearXAxis] = d.x;
    axes->positions[m3_linearYAxis] = d.y;
    axes->positions[m3_linearZAxis] = d.z;
}

// Slides along the axes u of A's frame, which turn with A:
//
//     C = d . u,  J = (-u, -(rA + d) x u, u, rB x u)
static void measureSlides(Axes* axes, const Stance* a, const Stance* b, m3LaneVec3 d,
                          m3LaneQuad frameA) {
    for (int32_t i = 0; i < 3; ++i) {
        m3LaneVec3 u = m3LaneRotate(frameA, unitAlong(i));
        axes->jacobians[m3_linearXAxis + i] = slideAlong(m3LaneAdd(a->arm, d), b->arm, u);
        axes->positions[m3_linearXAxis + i] = m3LaneDot(d, u);
    }
}

// Each angle has J = (0, -u, 0, u). In A's frame, with x the twist's axis, t where B has taken it,
// s the swing and n the swing's axis:
//
//     twist       u = (x + t) / (1 + x . t)
//     swing s     u = n
//     swing s n   u = n n^T + (s / sin s) (x x n) (t x n)^T, a row for each of y and z
//
// Near a swing of half a turn the twist means nothing, so the two quotients are held in check.
static void measureAngles(Axes* axes, m3LaneQuad frameA, m3LaneQuad frameB, int32_t twistAxis) {
    m3LaneQuad relative = mulQuats((m3LaneQuad){negate(frameA.v), frameA.w}, frameB);
    m3LaneTurn turn = m3SplitTurn((m3LaneQuad){m3LaneCycle(relative.v, twistAxis), relative.w});
    const m3LaneVec3 n = turn.pivot;
    m3Lanes spread = 1.0f / m3LaneMax(1.0f + turn.tip.x, m3LaneSplat(0.01f));
    m3Lanes stretch =
        m3LaneMax(turn.swing / m3LaneMax(turn.sine, m3LaneSplat(0.05f)), m3LaneSplat(1.0f));
    m3LaneVec3 sideways = m3LaneScale(stretch, m3LaneCross(turn.tip, n));

    const m3LaneVec3 rates[] = {{m3LaneSplat(1.0f), spread * turn.tip.y, spread * turn.tip.z},
                                m3LaneMulAdd(m3LaneScale(n.y, n), -n.z, sideways),
                                m3LaneMulAdd(m3LaneScale(n.z, n), n.y, sideways),
                                n};
    const m3Lanes angles[] = {turn.twist, turn.swing * n.y, turn.swing * n.z, turn.swing};
    for (int32_t i = 0; i < 4; ++i) {
        int32_t axis = i < 3 ? (twistAxis + i) % 3 : m3_ownAxis;
        m3LaneVec3 u = m3LaneCycle(rates[i], (3 - twistAxis) % 3);
        axes->jacobians[axis] = turnAbout(m3LaneRotate(frameA, u));
        axes->positions[axis] = angles[i];
    }
}

// C = |d|,  J = (-u, -rA x u, u, rB x u), with u along d.
static void measureDistance(Axes* axes, const Stance* a, const Stance* b, m3LaneVec3 d) {
    axes->positions[m3_ownAxis] = makeUnit(&d);
    axes->jacobians[m3_ownAxis] = slideAlong(a->arm, b->arm, d);
}

// C = |pA| + ratio |pB|,  J = (uA, rA x uA, ratio uB, ratio rB x uB), with each p running from the
// ground anchor to the anchor, and u along it.
static void measurePulley(Axes* axes, const JointRow* row, const Stance* a, const Stance* b) {
    m3LaneVec3 uA = m3LaneAdd(m3LaneSub(a->shift, row->groundA), a->arm);
    m3LaneVec3 uB = m3LaneAdd(m3LaneSub(b->shift, row->groundB), b->arm);
    m3Lanes lengthA = makeUnit(&uA), lengthB = makeUnit(&uB);
    axes->positions[m3_ownAxis] = lengthA + row->ratio * lengthB;
    axes->jacobians[m3_ownAxis] =
        (Pair){pushAt(a->arm, uA), pushAt(b->arm, m3LaneScale(row->ratio, uB))};
}

// J = (0, xA, 0, ratio xB). No pose tells how often a gear has gone round, so C is the sum of
// h J . velocities over all the substeps that have moved it.
static void measureGear(Axes* axes, const JointRow* row, m3LaneQuad frameA, m3LaneQuad frameB) {
    m3LaneVec3 xA = m3LaneRotate(frameA, unitAlong(0)), xB = m3LaneRotate(frameB, unitAlong(0));
    axes->positions[m3_ownAxis] = row->slip;
    axes->jacobians[m3_ownAxis] =
        (Pair){{zeroVec3(), xA}, {zeroVec3(), m3LaneScale(row->ratio, xB)}};
}

M3_LANE_INLINE void measureAxes(const m3Solver* solver, const JointRow* row, m3JointLayout layout,
                                Axes* axes) {
    const Stance a = stanceOf(solver, &row->a), b = stanceOf(solver, &row->b);
    const m3LaneVec3 d =
        m3LaneAdd(m3LaneAdd(row->offset, m3LaneSub(b.arm, a.arm)), m3LaneSub(b.shift, a.shift));
    axes->armB = b.arm;
    if (layout.type == m3_distanceJoint) {
        measureDistance(axes, &a, &b, d);
        return;
    }
    if (layout.type == m3_pulleyJoint) {
        measurePulley(axes, row, &a, &b);
        return;
    }
    const bool isPoint = layout.type == m3_sphericalJoint || layout.type == m3_revoluteJoint;
    if (isPoint) {
        measurePoint(axes, &a, &b, d);
        if (m3AxesInUse(layout) == M3_LINEAR_AXES) {
            return;
        }
    }
    m3LaneQuad frameA = mulQuats(a.rotation, row->frameA),
               frameB = mulQuats(b.rotation, row->frameB);
    if (layout.type == m3_gearJoint) {
        measureGear(axes, row, frameA, frameB);
        return;
    }
    measureAngles(axes, frameA, frameB, layout.twistAxis);
    if (!isPoint) {
        measureSlides(axes, &a, &b, d, frameA);
    }
}
