// A row of joints: filling it, and emptying it. Part of the kernels; see kernels.h.
#pragma once

#include "dynamics/dynamics.h"
#include "dynamics/solver/prepare_kernel.h"

// In the order in which layouts need them, so that a plain joint leaves most cache lines alone.
// A side's arm and frame are in the axes of its record: the body's own, or the world's if it is
// still.
typedef struct JointRow {
    Side a, b;
    m3LaneVec3 offset;             // from A's centre to B's, when the step began
    m3Lanes leastSpin, leastSlide; // an axis that yields less than this cannot move at all
    Pair effect;                   // what the joint has added to the velocities in this substep
    m3Lanes impulses[M3_AXIS_FORCES][M3_AXIS_COUNT];
    m3Lanes targets[M3_AXIS_COUNT];

    m3LaneQuad frameA, frameB;
    m3Lanes lowers[M3_AXIS_COUNT], uppers[M3_AXIS_COUNT];
    m3Lanes motorSpeed, motorBudget; // budgets are impulses
    m3Lanes springScale, springRate;
    m3Lanes linearBudget, angularBudget;
    m3Lanes ratio, slip;
    m3LaneVec3 groundA, groundB; // from the centres, when the step began

    m3Lanes breakForce, breakTorque;
    m3Lanes isBroken; // 1 or 0
    m3LaneVec3 force, torque;
} JointRow;

_Static_assert(sizeof(JointRow) == M3_JOINT_ROW_WORDS * sizeof(m3Lanes), "as much as is reserved");

M3_LANE_INLINE JointRow* jointRowAt(const m3Solver* solver, int32_t index) {
    return (JointRow*)solver->joints.rows + index;
}

M3_LANE_INLINE int32_t placeOf(const m3JointBatch* batch, int32_t lane) {
    return batch->first + m3MinInt(lane, batch->count - 1);
}

M3_LANE_INLINE m3Joint* jointIn(const m3Solver* solver, const m3JointBatch* batch, int32_t lane) {
    return &solver->dynamics->joints.joints[solver->joints.order[placeOf(batch, lane)].value];
}

M3_LANE_INLINE void setLane(m3Lanes* lanes, int32_t lane, float value) {
    ((float*)lanes)[lane] = value;
}

M3_LANE_INLINE float getLane(const m3Lanes* lanes, int32_t lane) {
    return ((const float*)lanes)[lane];
}

M3_LANE_INLINE void setVec3(m3LaneVec3* lanes, int32_t lane, m3Vec3 v) {
    setLane(&lanes->x, lane, v.x);
    setLane(&lanes->y, lane, v.y);
    setLane(&lanes->z, lane, v.z);
}

M3_LANE_INLINE m3Vec3 getVec3(const m3LaneVec3* lanes, int32_t lane) {
    return (m3Vec3){getLane(&lanes->x, lane), getLane(&lanes->y, lane), getLane(&lanes->z, lane)};
}

// A ball joint with no parts needs neither frames nor settings.
M3_LANE_INLINE bool isPlainBall(m3JointLayout layout) {
    return layout.type == m3_sphericalJoint && m3AxesInUse(layout) == M3_LINEAR_AXES &&
           !layout.isBreakable;
}

M3_LANE_INLINE void fillSide(const m3Solver* solver, JointRow* row, int32_t lane,
                             const m3Joint* joint, int32_t index, bool hasFrame) {
    const int32_t slot = joint->bodies[index];
    const m3Body* body = &solver->dynamics->bodies[slot];
    const bool isActive = m3Bitset_Has(&solver->dynamics->activeBodies, slot);
    Side* side = index == 0 ? &row->a : &row->b;
    m3Vec3 arm = m3Sub(joint->anchors[index], body->localCenter);
    side->records[lane] =
        isActive ? solver->records[M3_FIRST_BODY_RECORD + slot] : M3_STATIC_RECORD;
    setVec3(&side->arm, lane, isActive ? arm : m3Rotate(body->rotation, arm));
    if (hasFrame) {
        m3Quat q =
            isActive ? joint->frames[index] : m3MulQuat(body->rotation, joint->frames[index]);
        m3LaneQuad* frame = index == 0 ? &row->frameA : &row->frameB;
        setVec3(&frame->v, lane, (m3Vec3){q.x, q.y, q.z});
        setLane(&frame->w, lane, q.w);
        setVec3(index == 0 ? &row->groundA : &row->groundB, lane,
                m3SubPos(joint->grounds[index], body->center));
    }
}

// Over a substep, a spring of frequency w and damping ratio z gives
//
//     impulse = -mass h (w^2 (position + theta h speed) + 2 z w speed)
//
// at the new speed. Theta = 0 is symplectic Euler, which loses no energy, and theta = 1 is implicit
// Euler, which is stable at any stiffness. Theta = (h w)^2 is each where it is needed.
static void fillSpring(JointRow* row, int32_t lane, const m3Joint* joint, float h) {
    float omega = 2.0f * M3_PI * joint->hertz, turn = h * omega;
    float drag = turn * (2.0f * joint->dampingRatio + m3Min(turn * turn, 1.0f) * turn);
    setLane(&row->springScale, lane, drag / (1.0f + drag));
    setLane(&row->springRate, lane, turn * omega / (1.0f + drag));
}

static void fillSettings(JointRow* row, int32_t lane, const m3Joint* joint, float h) {
    for (int32_t axis = 0; axis < M3_AXIS_COUNT; ++axis) {
        setLane(&row->targets[axis], lane, joint->targets[axis]);
        setLane(&row->lowers[axis], lane, joint->lowers[axis]);
        setLane(&row->uppers[axis], lane, joint->uppers[axis]);
        setLane(&row->impulses[m3_driveForce][axis], lane,
                h * joint->forces[m3_driveForce * M3_AXIS_COUNT + axis]);
        setLane(&row->impulses[m3_motorForce][axis], lane,
                h * joint->forces[m3_motorForce * M3_AXIS_COUNT + axis]);
    }
    // A distance or a swing passes through zero freely.
    if (joint->lowers[m3_ownAxis] == 0.0f) {
        setLane(&row->lowers[m3_ownAxis], lane, -M3_CAST_LIMIT);
    }
    fillSpring(row, lane, joint, h);
    setLane(&row->motorSpeed, lane, joint->motorSpeed);
    setLane(&row->motorBudget, lane, h * joint->maxMotorEffort);
    setLane(&row->linearBudget, lane, h * joint->maxForce);
    setLane(&row->angularBudget, lane, h * joint->maxTorque);
    setLane(&row->ratio, lane, joint->ratio);
    setLane(&row->slip, lane, joint->slip);
    setLane(&row->breakForce, lane, joint->breakForce > 0.0f ? joint->breakForce : FLT_MAX);
    setLane(&row->breakTorque, lane, joint->breakTorque > 0.0f ? joint->breakTorque : FLT_MAX);
    setLane(&row->isBroken, lane, 0.0f);
}

M3_LANE_INLINE m3Lanes slideBound(const Side* side) {
    return (side->inverseMass.x + side->inverseMass.y + side->inverseMass.z) +
           traceOf(&side->inverseInertia) * m3LaneDot(side->arm, side->arm);
}

M3_LANE_INLINE void holdWarmStart(JointRow* row, int32_t parts) {
    m3Lanes size = m3LaneSplat(0.0f);
    for (int32_t part = 0; part < parts; ++part) {
        for (int32_t axis = 0; axis < M3_AXIS_COUNT; ++axis) {
            size += sizeOf(row->impulses[part][axis]);
        }
    }
    m3Lanes share = warmShare(&row->a, &row->b, size);
    for (int32_t part = 0; part < parts; ++part) {
        for (int32_t axis = 0; axis < M3_AXIS_COUNT; ++axis) {
            row->impulses[part][axis] *= share;
        }
    }
}

static void fillJointRow(const m3Pass* pass, const m3JointBatch* batch, JointRow* row) {
    const m3Solver* solver = pass->solver;
    const m3Body* bodies = solver->dynamics->bodies;
    const bool isPlain = isPlainBall(batch->layout);
    for (int32_t lane = 0; lane < M3_LANE_COUNT; ++lane) {
        const m3Joint* joint = jointIn(solver, batch, lane);
        fillSide(solver, row, lane, joint, 0, !isPlain);
        fillSide(solver, row, lane, joint, 1, !isPlain);
        setVec3(&row->offset, lane,
                m3SubPos(bodies[joint->bodies[1]].center, bodies[joint->bodies[0]].center));
        for (int32_t axis = 0; axis < M3_AXIS_COUNT; ++axis) {
            setLane(&row->impulses[m3_stopForce][axis], lane, solver->h * joint->forces[axis]);
        }
        if (!isPlain) {
            fillSettings(row, lane, joint, solver->h);
        }
    }
    loadResponse(pass, &row->a);
    loadResponse(pass, &row->b);
    holdWarmStart(row, isPlain ? 1 : M3_AXIS_FORCES);
    row->effect = (Pair){{zeroVec3(), zeroVec3()}, {zeroVec3(), zeroVec3()}};

    // Rounding leaves a dependent axis about 1e-14 of what the bodies could yield, and the limit on
    // lever ratios leaves a true one 1e-10.
    const m3Lanes least = m3LaneSplat(1e-30f);
    m3Lanes spin = traceOf(&row->a.inverseInertia) + traceOf(&row->b.inverseInertia);
    row->leastSpin = m3LaneMax(1e-12f * spin, least);
    row->leastSlide = m3LaneMax(1e-12f * (slideBound(&row->a) + slideBound(&row->b)), least);
}

M3_LANE_INLINE float boundedOrZero(float value) {
    return m3Abs(value) < M3_JOINT_FORCE_LIMIT ? value : 0.0f;
}

M3_LANE_INLINE m3Vec3 boundedVec3(m3Vec3 v) {
    return (m3Vec3){boundedOrZero(v.x), boundedOrZero(v.y), boundedOrZero(v.z)};
}

// Leaves the forces in the joints, for the next step to start with.
static void emptyJointRow(m3Solver* solver, const m3JointBatch* batch, const JointRow* row) {
    const bool isPlain = isPlainBall(batch->layout);
    const int32_t parts = isPlain ? 1 : M3_AXIS_FORCES;
    const float rate = 1.0f / solver->h;
    for (int32_t lane = 0; lane < batch->count; ++lane) {
        m3Joint* joint = jointIn(solver, batch, lane);
        for (int32_t part = 0; part < parts; ++part) {
            for (int32_t axis = 0; axis < M3_AXIS_COUNT; ++axis) {
                joint->forces[part * M3_AXIS_COUNT + axis] =
                    boundedOrZero(rate * getLane(&row->impulses[part][axis], lane));
            }
        }
        joint->force = boundedVec3(getVec3(&row->force, lane));
        joint->torque = boundedVec3(getVec3(&row->torque, lane));
        if (batch->layout.type == m3_gearJoint) {
            joint->slip = boundedOrZero(getLane(&row->slip, lane));
        }
        if (batch->layout.isBreakable && getLane(&row->isBroken, lane) > 0.0f) {
            joint->isBroken = true;
            solver->joints.anyBroke = true;
        }
    }
}

// Asks for what a plain joint needs of a row, and of the records that it is filled from. Rows lie
// too far apart for the processor to guess the next.
M3_LANE_INLINE void prefetchBatch(const m3Solver* solver, const m3JointBatch* batch,
                                  const JointRow* row, bool needsJoints) {
    for (size_t at = 0; at < offsetof(JointRow, impulses[m3_driveForce]); at += 64) {
        __builtin_prefetch((const char*)row + at);
    }
    for (int32_t lane = 0; needsJoints && lane < batch->count; ++lane) {
        __builtin_prefetch(jointIn(solver, batch, lane));
        __builtin_prefetch(jointIn(solver, batch, lane)->forces);
    }
}
