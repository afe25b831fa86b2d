// The passes over joints. Part of the kernels; see kernels.h.
//
// Each pass measures a joint's axes anew, and makes them independent by Gram-Schmidt, in the metric
// of the inverse masses W: from each Jacobian it takes its share of every locked axis before it,
//
//     Q_j = J_j - sum share_ji Q_i,   share_ji = Q_j . W Q_i / Q_i . W Q_i
//
// An impulse along Q_j then disturbs no lock. So one sweep solves all the locks exactly, and a
// limit, motor or spring feels the true mass of what it moves: a door's about its hinge. Working on
// the Jacobians, and not on J W J^T, loses only half as many digits to a long lever.
#pragma once

#include "dynamics/solver/joint_axes.h"

// The most error, in metres or radians, that a limit or a length answers to. A rope that is
// suddenly made much shorter then hauls its load in, and does not fling it.
#define MOST_ERROR 0.25f

typedef enum JointStage {
    warmStage,  // applies the impulses that the last step ended with
    pushStage,  // before the bodies move
    relaxStage, // after
} JointStage;

// A joint while it is being solved. Its Jacobians are the Q.
typedef struct Solving {
    Axes axes;
    Pair responses[M3_AXIS_COUNT]; // W Q
    m3Lanes masses[M3_AXIS_COUNT];
    m3Lanes shares[M3_AXIS_COUNT][M3_AXIS_COUNT];
    m3Lanes totals[M3_AXIS_COUNT]; // the impulse along each Q
    Pair pair;
} Solving;

M3_LANE_INLINE uint32_t lowestAxis(uint32_t axes) {
    return (uint32_t)__builtin_ctz(axes | M3_OWN_AXIS);
}

// Runs over the axes that are bits of a set, from the lowest up. A known set of three is unrolled.
#define FOR_AXES(axis, set)                                                                        \
    _Pragma("GCC unroll 3") for (uint32_t axis##s = (set), (axis) = lowestAxis(axis##s);           \
                                 axis##s != 0;                                                     \
                                 axis##s &= axis##s - 1, (axis) = lowestAxis(axis##s))

M3_LANE_INLINE m3Lanes dotPairs(const Pair* p, const Pair* q) {
    return (m3LaneDot(p->a.linear, q->a.linear) + m3LaneDot(p->b.linear, q->b.linear)) +
           (m3LaneDot(p->a.angular, q->a.angular) + m3LaneDot(p->b.angular, q->b.angular));
}

// p += s q
M3_LANE_INLINE void addScaled(Pair* p, m3Lanes s, const Pair* q) {
    p->a.linear = m3LaneMulAdd(p->a.linear, s, q->a.linear);
    p->a.angular = m3LaneMulAdd(p->a.angular, s, q->a.angular);
    p->b.linear = m3LaneMulAdd(p->b.linear, s, q->b.linear);
    p->b.angular = m3LaneMulAdd(p->b.angular, s, q->b.angular);
}

M3_LANE_INLINE Pair subPairs(const Pair* p, const Pair* q) {
    return (Pair){{m3LaneSub(p->a.linear, q->a.linear), m3LaneSub(p->a.angular, q->a.angular)},
                  {m3LaneSub(p->b.linear, q->b.linear), m3LaneSub(p->b.angular, q->b.angular)}};
}

M3_LANE_INLINE Motion responseOf(const Side* side, const Motion* impulse) {
    return (Motion){m3LaneMulEach(side->inverseMass, impulse->linear),
                    m3LaneMulTensor(&side->inverseInertia, impulse->angular)};
}

M3_LANE_INLINE bool isAngle(m3JointLayout layout, uint32_t axis) {
    return axis == m3_ownAxis ? layout.type == m3_sphericalJoint || layout.type == m3_gearJoint
                              : axis < m3_linearXAxis;
}

// The locks that an axis is made independent of.
M3_LANE_INLINE uint32_t locksBefore(m3JointLayout layout, uint32_t axis) {
    return layout.locked >> axis & 1 ? layout.locked & ((1u << axis) - 1) : layout.locked;
}

// The impulse along its own Jacobian that the row holds for an axis.
M3_LANE_INLINE m3Lanes impulseOf(const JointRow* row, m3JointLayout layout, uint32_t axis) {
    m3Lanes impulse = row->impulses[m3_stopForce][axis];
    if (!(layout.locked >> axis & 1)) {
        impulse += row->impulses[m3_driveForce][axis] + row->impulses[m3_motorForce][axis];
    }
    return impulse;
}

// A lock's position becomes the error that is its own to undo.
M3_LANE_INLINE void separateAxis(Solving* s, const JointRow* row, m3JointLayout layout,
                                 uint32_t axis) {
    const bool isLocked = layout.locked >> axis & 1;
    const m3Lanes impulse = impulseOf(row, layout, axis);
    Pair q = s->axes.jacobians[axis];
    m3Lanes position = s->axes.positions[axis];
    if (isLocked && !isPlainBall(layout)) {
        position -= row->targets[axis];
    }
    if (isLocked && axis == m3_ownAxis) {
        position = m3LaneClamp(position, m3LaneSplat(-MOST_ERROR), m3LaneSplat(MOST_ERROR));
    }
    FOR_AXES(lock, locksBefore(layout, axis)) {
        m3Lanes share = s->masses[lock] * dotPairs(&q, &s->responses[lock]);
        addScaled(&q, -share, &s->axes.jacobians[lock]);
        s->shares[axis][lock] = share;
        s->totals[lock] += share * impulse;
        if (isLocked) {
            position -= share * s->axes.positions[lock];
        }
    }
    Pair response = {responseOf(&row->a, &q.a), responseOf(&row->b, &q.b)};

    // No lever lessens the yield of a locked angle, so it can ignore more: the rounding in a frame
    // that nearly lines up with a body's motion locks.
    m3Lanes least = isAngle(layout, axis) ? row->leastSpin : row->leastSlide;
    least *= isLocked && axis < m3_linearXAxis ? 1e4f : 1.0f;
    m3Lanes yield = dotPairs(&q, &response);
    s->masses[axis] = m3LaneSelect(m3LaneGreater(yield, least), 1.0f / yield, m3LaneSplat(0.0f));
    s->axes.jacobians[axis] = q;
    s->axes.positions[axis] = position;
    s->responses[axis] = response;
    s->totals[axis] = impulse;
}

// Back from the impulses along the Q to those along the Jacobians, which the next pass starts from.
M3_LANE_INLINE void keepLockImpulses(const Solving* s, JointRow* row, m3JointLayout layout) {
#pragma GCC unroll 3
    for (uint32_t locks = layout.locked; locks;) {
        uint32_t lock = 31 - (uint32_t)__builtin_clz(locks);
        m3Lanes impulse = s->totals[lock];
        FOR_AXES(axis, m3AxesInUse(layout) & ~locks) {
            impulse -= s->shares[axis][lock] * impulseOf(row, layout, axis);
        }
        row->impulses[m3_stopForce][lock] = impulse;
        locks ^= 1u << lock;
    }
}

M3_LANE_INLINE m3Lanes speedOf(const Solving* s, uint32_t axis) {
    return dotPairs(&s->axes.jacobians[axis], &s->pair);
}

// Makes `total` the impulse of one of an axis's parts.
M3_LANE_INLINE void setPart(Solving* s, uint32_t axis, m3Lanes* impulse, m3Lanes total) {
    m3Lanes change = total - *impulse;
    *impulse = total;
    s->totals[axis] += change;
    addScaled(&s->pair, change, &s->responses[axis]);
}

// A lock is a stiff spring while it pushes, and rigid while it relaxes:
//
//     impulse = massScale (impulse - mass (speed + biasRate error))
M3_LANE_INLINE void solveLock(Solving* s, uint32_t axis, m3Softness softness) {
    m3Lanes speed = speedOf(s, axis) + softness.biasRate * s->axes.positions[axis];
    m3Lanes total = softness.massScale * (s->totals[axis] - s->masses[axis] * speed);
    addScaled(&s->pair, total - s->totals[axis], &s->responses[axis]);
    s->totals[axis] = total;
}

// One end of a limit, as a contact: it may close a gap in one substep, and undoes an overlap as a
// lock would. The impulse, the speed and the result count away from that end.
M3_LANE_INLINE m3Lanes stopAt(m3Lanes gap, m3Lanes impulse, m3Lanes mass, m3Lanes speed,
                              m3Softness softness, float h) {
    m3Lanes closing = impulse - mass * (speed + (1.0f / h) * gap);
    m3Lanes bias = softness.biasRate * m3LaneMax(gap, m3LaneSplat(-MOST_ERROR));
    m3Lanes undoing = softness.massScale * (impulse - mass * (speed + bias));
    const m3Lanes zero = m3LaneSplat(0.0f);
    return m3LaneMax(m3LaneSelect(m3LaneGreater(gap, zero), closing, undoing), zero);
}

// An angle is measured from the middle of its range, so that it wraps as far from both ends as can
// be.
static void solveLimit(Solving* s, JointRow* row, uint32_t axis, m3Softness softness, float h) {
    m3Lanes position = s->axes.positions[axis], lower = row->lowers[axis],
            upper = row->uppers[axis];
    if (axis < m3_linearXAxis) {
        m3Lanes middle = 0.5f * (lower + upper);
        position = middle + m3LaneWrap(position - middle);
    }
    m3Lanes* impulse = &row->impulses[m3_stopForce][axis];
    m3Lanes speed = speedOf(s, axis), mass = s->masses[axis];
    setPart(s, axis, impulse,
            stopAt(position - lower, *impulse, mass, speed, softness, h) -
                stopAt(upper - position, -*impulse, mass, -speed, softness, h));
}

// impulse -= mass (speed - motorSpeed), within the budget.
static void solveMotor(Solving* s, JointRow* row, uint32_t axis) {
    m3Lanes* impulse = &row->impulses[m3_motorForce][axis];
    m3Lanes total = *impulse - s->masses[axis] * (speedOf(s, axis) - row->motorSpeed);
    setPart(s, axis, impulse, m3LaneClamp(total, -row->motorBudget, row->motorBudget));
}

M3_LANE_INLINE m3Lanes errorOf(const Solving* s, const JointRow* row, uint32_t axis) {
    m3Lanes error = s->axes.positions[axis] - row->targets[axis];
    if (axis < m3_linearXAxis) {
        error = m3LaneWrap(error);
    }
    return error;
}

// See fillSpring.
static void solveSpring(Solving* s, JointRow* row, uint32_t axis) {
    m3Lanes* impulse = &row->impulses[m3_driveForce][axis];
    m3Lanes mass = s->masses[axis];
    setPart(s, axis, impulse,
            row->springScale * (*impulse - mass * speedOf(s, axis)) -
                mass * row->springRate * errorOf(s, row, axis));
}

// A motor that heads for its target no faster than half its budget can stop it: v^2 = a |error|.
static void solveServo(Solving* s, JointRow* row, uint32_t axis, const m3Solver* solver) {
    m3Lanes* impulse = &row->impulses[m3_driveForce][axis];
    m3Lanes error = errorOf(s, row, axis);
    m3Lanes budget = axis < m3_linearXAxis ? row->angularBudget : row->linearBudget;
    m3Lanes braking = budget * dotPairs(&s->axes.jacobians[axis], &s->responses[axis]) / solver->h;
    m3Lanes most =
        m3LaneMin(m3LaneSqrt(braking * m3LaneMax(error, -error)), m3LaneSplat(M3_SPEED_LIMIT));
    m3Lanes bias = m3LaneClamp(0.5f * solver->jointSoftness.biasRate * error, -most, most);
    setPart(s, axis, impulse, *impulse - s->masses[axis] * (speedOf(s, axis) + bias));
}

// Without overflow, for any finite vector.
M3_LANE_INLINE m3Lanes lengthOf(m3LaneVec3 v) {
    m3Lanes most = m3LaneMax(m3LaneMax(m3LaneMax(v.x, -v.x), m3LaneMax(v.y, -v.y)),
                             m3LaneMax(m3LaneMax(v.z, -v.z), m3LaneSplat(1e-30f)));
    v = m3LaneScale(1.0f / most, v);
    return most * m3LaneSqrt(m3LaneDot(v, v));
}

// What to scale a vector by so that it is no longer than `most`.
M3_LANE_INLINE m3Lanes shareWithin(m3LaneVec3 v, m3Lanes most) {
    m3Lanes length = lengthOf(v);
    return m3LaneSelect(m3LaneGreater(length, most), most / length, m3LaneSplat(1.0f));
}

// Holds the drives of three axes, as one vector, to a budget.
static void holdToBudget(Solving* s, JointRow* row, uint32_t driven, uint32_t first, m3Lanes most) {
    m3Lanes* drives = row->impulses[m3_driveForce];
    m3Lanes share =
        shareWithin((m3LaneVec3){drives[first], drives[first + 1], drives[first + 2]}, most);
    FOR_AXES(axis, driven & 7u << first) {
        setPart(s, axis, &drives[axis], share * drives[axis]);
    }
}

static void solveDrives(Solving* s, JointRow* row, m3JointLayout layout, JointStage stage,
                        const m3Solver* solver) {
    const uint32_t sprung = stage == pushStage ? layout.sprung : 0;
    const uint32_t budgeted = layout.served | (layout.type == m3_motorJoint ? sprung : 0);
    for (uint32_t first = 0; first < M3_AXIS_COUNT; first += 3) {
        FOR_AXES(axis, sprung & 7u << first) {
            solveSpring(s, row, axis);
        }
        FOR_AXES(axis, layout.served & 7u << first) {
            solveServo(s, row, axis, solver);
        }
        if (budgeted & 7u << first) {
            holdToBudget(s, row, budgeted, first,
                         first == m3_angularXAxis ? row->angularBudget : row->linearBudget);
        }
    }
}

// The force on B, and the torque about its anchor.
M3_LANE_INLINE Motion reactionOf(const Solving* s, m3JointLayout layout, float h) {
    Motion sum = {zeroVec3(), zeroVec3()};
    FOR_AXES(axis, m3AxesInUse(layout)) {
        m3Lanes force = (1.0f / h) * s->totals[axis];
        sum.linear = m3LaneMulAdd(sum.linear, force, s->axes.jacobians[axis].b.linear);
        sum.angular = m3LaneMulAdd(sum.angular, force, s->axes.jacobians[axis].b.angular);
    }
    return (Motion){sum.linear, m3LaneSub(sum.angular, m3LaneCross(s->axes.armB, sum.linear))};
}

// A joint that needs more than it can bear gives just that much in this substep, and nothing after
// it. So what tears it off keeps the rest of its speed. `without` is the pair had it given nothing.
static void breakOverloaded(Solving* s, JointRow* row, m3JointLayout layout, JointStage stage,
                            float h, const Pair* without) {
    const m3Lanes zero = m3LaneSplat(0.0f), one = m3LaneSplat(1.0f);
    const m3LaneMask wasBroken = m3LaneGreater(row->isBroken, zero);
    Motion reaction = reactionOf(s, layout, h);
    row->force = m3LaneSelectVec3(wasBroken, row->force, reaction.linear);
    row->torque = m3LaneSelectVec3(wasBroken, row->torque, reaction.angular);

    m3Lanes share = m3LaneMin(shareWithin(reaction.linear, row->breakForce),
                              shareWithin(reaction.angular, row->breakTorque));
    share = m3LaneSelect(wasBroken, zero, share);
    const m3LaneMask isBroken = m3LaneGreater(one, share);
    row->isBroken = m3LaneSelect(isBroken, one, zero);

    Pair effect = subPairs(&s->pair, without), broken = *without;
    addScaled(&broken, share, &effect);
    if (stage == relaxStage) {
        addScaled(&broken, m3LaneSelect(wasBroken, one, zero), &row->effect);
    }
    s->pair = (Pair){selectMotion(isBroken, &broken.a, &s->pair.a),
                     selectMotion(isBroken, &broken.b, &s->pair.b)};
}

M3_LANE_INLINE void solveAxes(Solving* s, JointRow* row, m3JointLayout layout, JointStage stage,
                              const m3Solver* solver) {
    const m3Softness softness = stage == pushStage ? solver->jointSoftness : (m3Softness){0, 1};
    if (layout.sprung | layout.served) {
        solveDrives(s, row, layout, stage, solver);
    }
    FOR_AXES(axis, layout.motored) {
        solveMotor(s, row, axis);
    }
    FOR_AXES(axis, layout.limited) {
        solveLimit(s, row, axis, softness, solver->h);
    }
    FOR_AXES(axis, layout.locked) {
        solveLock(s, axis, softness);
    }
    keepLockImpulses(s, row, layout);
}

M3_LANE_INLINE Pair loadJointPair(m3Velocity* array, const JointRow* row) {
    return (Pair){loadMotion(array, row->a.records), loadMotion(array, row->b.records)};
}

// A side that is not dynamic does not change, and other workers are reading it.
M3_LANE_INLINE void storeJointPair(const m3Pass* pass, const m3JointBatch* batch,
                                   const JointRow* row, const Pair* pair) {
    const m3JointSchedule* schedule = &pass->solver->joints;
    const bool isShared = pass->colour == M3_SHARED_COLOUR;
    for (int32_t side = 0; side < 2; ++side) {
        const int32_t* records = side == 0 ? row->a.records : row->b.records;
        int32_t copies[M3_LANE_COUNT];
        if (!batch->moves[side]) {
            continue;
        }
        for (int32_t lane = 0; isShared && lane < M3_LANE_COUNT; ++lane) {
            copies[lane] =
                schedule->copies[2 * (placeOf(batch, lane) - schedule->sharedStart) + side];
        }
        storeMotion(pass->solver->velocities, isShared ? copies : records,
                    side == 0 ? &pair->a : &pair->b);
    }
}

// The bodies' own warm start has repeated the joint's last effect. But its axes have turned since,
// so a push first swaps that for the effect of the same impulses along the axes as they now are.
M3_LANE_INLINE void solveJoints(const m3Pass* pass, const m3JointBatch* batch, JointRow* row,
                                m3JointLayout layout, JointStage stage) {
    m3Solver* solver = pass->solver;
    Solving s;
    measureAxes(solver, row, layout, &s.axes);
    if (layout.type == m3_gearJoint && stage == relaxStage) {
        Pair moves = loadJointPair(solver->moves, row);
        row->slip += solver->h * dotPairs(&s.axes.jacobians[m3_ownAxis], &moves);
    }
    FOR_AXES(axis, layout.locked) {
        separateAxis(&s, row, layout, axis);
    }
    FOR_AXES(axis, m3AxesInUse(layout) & ~layout.locked) {
        separateAxis(&s, row, layout, axis);
    }

    s.pair = loadJointPair(solver->velocities, row);
    const Pair without = subPairs(&s.pair, &row->effect);
    if (stage != relaxStage) {
        s.pair = without;
        FOR_AXES(axis, m3AxesInUse(layout)) {
            addScaled(&s.pair, s.totals[axis], &s.responses[axis]);
        }
    }
    if (stage != warmStage) {
        solveAxes(&s, row, layout, stage, solver);
    }

    const bool isLast = stage == relaxStage && solver->isLastSubstep;
    if (layout.isBreakable && stage != warmStage) {
        breakOverloaded(&s, row, layout, stage, solver->h, &without);
    } else if (isLast) {
        Motion reaction = reactionOf(&s, layout, solver->h);
        row->force = reaction.linear;
        row->torque = reaction.angular;
    }
    row->effect = subPairs(&s.pair, &without);
    storeJointPair(pass, batch, row, &s.pair);
    if (isLast) {
        emptyJointRow(solver, batch, row);
    }
}

// One copy for every other layout, whatever the stage.
static __attribute__((noinline)) void solveAnyJoints(const m3Pass* pass, const m3JointBatch* batch,
                                                     JointRow* row, JointStage stage) {
    solveJoints(pass, batch, row, batch->layout, stage);
}

M3_LANE_INLINE void sweepJoints(int32_t begin, int32_t end, const m3Pass* pass, JointStage stage) {
    const m3JointSchedule* schedule = &pass->solver->joints;
    const int32_t first = schedule->colourStarts[pass->colour];
    for (int32_t index = first + begin; index < first + end; ++index) {
        const m3JointBatch* batch = &schedule->batches[index];
        JointRow* row = jointRowAt(pass->solver, index);
        if (stage == warmStage) {
            fillJointRow(pass, batch, row);
        }
        if (index + 1 < first + end) {
            const bool needsJoints =
                stage == warmStage || (stage == relaxStage && pass->solver->isLastSubstep);
            prefetchBatch(pass->solver, batch + 1, row + 1, needsJoints);
        }
        // The same source twice: the compiler unrolls it for the links of chains and nets.
        if (isPlainBall(batch->layout)) {
            solveJoints(pass, batch, row,
                        (m3JointLayout){.type = m3_sphericalJoint, .locked = M3_LINEAR_AXES},
                        stage);
        } else {
            solveAnyJoints(pass, batch, row, stage);
        }
    }
}

static void prepareJoints(int32_t begin, int32_t end, void* context) {
    sweepJoints(begin, end, context, warmStage);
}

static void pushJoints(int32_t begin, int32_t end, void* context) {
    sweepJoints(begin, end, context, pushStage);
}

static void relaxJoints(int32_t begin, int32_t end, void* context) {
    sweepJoints(begin, end, context, relaxStage);
}

// For a pass in which only contacts act. The shared colour's copies must still be up to date.
static void idleJoints(int32_t begin, int32_t end, void* context) {
    const m3Pass* pass = context;
    const m3JointSchedule* schedule = &pass->solver->joints;
    const int32_t first = schedule->colourStarts[pass->colour];
    for (int32_t i = first + begin; pass->colour == M3_SHARED_COLOUR && i < first + end; ++i) {
        const JointRow* row = jointRowAt(pass->solver, i);
        Pair pair = loadJointPair(pass->solver->velocities, row);
        storeJointPair(pass, &schedule->batches[i], row, &pair);
    }
}
