// Changing and reading joints. A setter changes a copy, which takes the joint's place if it is
// sound.
#include "world/joint.h"

#include "dynamics/joints/measure.h"

static const m3Joint* jointOf(const m3World* world, int32_t joint) {
    return &m3DynamicsOf(world)->joints.joints[joint];
}

static uint8_t withBit(uint8_t bits, int32_t bit, bool isSet) {
    return (uint8_t)((bits & ~(1 << bit)) | isSet << bit);
}

void m3SetLimited(m3Joint* joint, int32_t axis, bool isLimited) {
    joint->limited = withBit(joint->limited, axis, isLimited);
}

void m3SetAxisRange(m3Joint* joint, m3JointAxis axis, m3AxisRange range) {
    joint->locked = withBit(joint->locked, (int32_t)axis, range.mode == m3_lockedAxis);
    m3SetLimited(joint, (int32_t)axis, range.mode == m3_limitedAxis);
    joint->lowers[axis] = range.lower;
    joint->uppers[axis] = range.upper;
}

// A's frame is where B's axes should be, so the angles' targets are zero.
void m3SetMotorTarget(m3Joint* joint, m3Vec3 position, m3Quat rotation) {
    joint->frames[0] = m3NormalizeQuat(rotation);
    m3Vec3 offset = m3InvRotate(joint->frames[0], position);
    memcpy(&joint->targets[m3_linearXAxis], &offset, sizeof offset);
}

void m3MeasurePulley(const m3Dynamics* dynamics, m3Joint* joint) {
    float length =
        m3PulleyLength(dynamics, joint, 0) + joint->ratio * m3PulleyLength(dynamics, joint, 1);
    joint->targets[m3_ownAxis] = m3Min(length, M3_CAST_LIMIT);
}

// Refuses unless the joint has the part. `field` is the argument to blame for a fault.
static m3Result change(m3World* world, int32_t joint, const m3Joint* changed, bool hasPart,
                       const char* part, const char* field) {
    if (!hasPart) {
        return m3Misuse(world, m3_errorInvalid, "joint", "is a %s joint, which has no %s",
                        m3KindOf(changed)->name, part);
    }
    m3JointFault fault = m3CheckJoint(changed);
    if (fault.field) {
        return m3Misuse(world, m3_errorInvalid, field, "%s", fault.words);
    }
    // A script that repeats a setting on every step must not keep the bodies awake.
    if (!m3HaveSameSettings(changed, jointOf(world, joint))) {
        m3ChangeJoint(m3DynamicsOf(world), joint, changed);
    }
    return m3_success;
}

// The lowest of a set of axes, or any if it is empty.
static int32_t firstAxis(uint8_t axes) {
    return __builtin_ctz(axes | (uint32_t)M3_OWN_AXIS);
}

m3Result m3DestroyJointOp(m3World* world, int32_t joint) {
    m3NoticeJoint(&world->state->destruction, joint);
    m3RemoveJoint(m3DynamicsOf(world), joint);
    return m3_success;
}

m3Result m3Joint_EnableLimitOp(m3World* world, int32_t joint, bool enable) {
    m3Joint copy = *jointOf(world, joint);
    m3SetLimited(&copy, firstAxis(m3KindOf(&copy)->limit), enable);
    return change(world, joint, &copy, m3KindOf(&copy)->limit, "limit of its own", "enable");
}

m3Result m3Joint_SetLimitsOp(m3World* world, int32_t joint, float lower, float upper) {
    m3Joint copy = *jointOf(world, joint);
    int32_t axis = firstAxis(m3KindOf(&copy)->limit);
    copy.lowers[axis] = lower;
    copy.uppers[axis] = upper;
    const char* field =
        lower <= upper && upper > M3_PI && axis < m3_linearXAxis ? "upper" : "lower";
    return change(world, joint, &copy, m3KindOf(&copy)->limit, "limit of its own", field);
}

m3Result m3Joint_EnableMotorOp(m3World* world, int32_t joint, bool enable) {
    m3Joint copy = *jointOf(world, joint);
    copy.enableMotor = enable;
    return change(world, joint, &copy, m3KindOf(&copy)->motor, "motor", "enable");
}

m3Result m3Joint_SetMotorSpeedOp(m3World* world, int32_t joint, float motorSpeed) {
    m3Joint copy = *jointOf(world, joint);
    copy.motorSpeed = motorSpeed;
    return change(world, joint, &copy, m3KindOf(&copy)->motor, "motor", "motorSpeed");
}

m3Result m3Joint_SetMaxMotorEffortOp(m3World* world, int32_t joint, float maxMotorEffort) {
    m3Joint copy = *jointOf(world, joint);
    copy.maxMotorEffort = maxMotorEffort;
    return change(world, joint, &copy, m3KindOf(&copy)->motor, "motor", "maxMotorEffort");
}

m3Result m3Joint_EnableSpringOp(m3World* world, int32_t joint, bool enable) {
    m3Joint copy = *jointOf(world, joint);
    copy.enableSpring = enable;
    return change(world, joint, &copy, m3KindOf(&copy)->spring, "spring", "enable");
}

m3Result m3Joint_SetSpringOp(m3World* world, int32_t joint, float hertz, float dampingRatio) {
    m3Joint copy = *jointOf(world, joint);
    copy.hertz = hertz;
    copy.dampingRatio = dampingRatio;
    return change(world, joint, &copy, m3KindOf(&copy)->spring, "spring", "hertz");
}

m3Result m3Joint_SetSpringTargetOp(m3World* world, int32_t joint, float target) {
    m3Joint copy = *jointOf(world, joint);
    uint8_t axes = m3KindOf(&copy)->spring;
    copy.targets[firstAxis(axes)] = target;
    bool hasTarget = __builtin_popcount(axes) == 1 && axes != M3_OWN_AXIS;
    return change(world, joint, &copy, hasTarget, "spring target", "target");
}

static bool isRope(const m3Joint* joint) {
    return joint->limited && !joint->enableSpring;
}

m3Result m3Joint_SetLengthOp(m3World* world, int32_t joint, float length) {
    m3Joint copy = *jointOf(world, joint);
    copy.targets[m3_ownAxis] = length;
    if (isRope(&copy)) {
        copy.lowers[m3_ownAxis] = m3Min(copy.lowers[m3_ownAxis], length);
        copy.uppers[m3_ownAxis] = length;
    }
    return change(world, joint, &copy, copy.type == m3_distanceJoint, "length", "length");
}

m3Result m3Joint_EnableConeOp(m3World* world, int32_t joint, bool enable) {
    m3Joint copy = *jointOf(world, joint);
    m3SetLimited(&copy, m3_ownAxis, enable);
    return change(world, joint, &copy, copy.type == m3_sphericalJoint, "cone", "enable");
}

m3Result m3Joint_SetConeAngleOp(m3World* world, int32_t joint, float coneAngle) {
    m3Joint copy = *jointOf(world, joint);
    copy.uppers[m3_ownAxis] = coneAngle;
    return change(world, joint, &copy, copy.type == m3_sphericalJoint, "cone", "coneAngle");
}

m3Result m3Joint_SetSteeringOp(m3World* world, int32_t joint, float steeringAngle,
                               float maxSteeringTorque) {
    m3Joint copy = *jointOf(world, joint);
    copy.enableSteering = true;
    copy.targets[m3_angularYAxis] = steeringAngle;
    copy.maxTorque = maxSteeringTorque;
    return change(world, joint, &copy, copy.type == m3_wheelJoint, "steering", "steeringAngle");
}

m3Result m3Joint_SetTargetOp(m3World* world, int32_t joint, m3Vec3 targetPosition,
                             m3Quat targetRotation) {
    m3Joint copy = *jointOf(world, joint);
    // B's frame is no longer its own axes once the end has moved to a fragment's body.
    m3SetMotorTarget(&copy, targetPosition, m3MulQuat(targetRotation, copy.frames[1]));
    return change(world, joint, &copy, copy.type == m3_motorJoint, "target pose", "joint");
}

m3Result m3Joint_SetBudgetsOp(m3World* world, int32_t joint, float maxForce, float maxTorque) {
    m3Joint copy = *jointOf(world, joint);
    copy.maxForce = maxForce;
    copy.maxTorque = maxTorque;
    return change(world, joint, &copy, copy.type == m3_motorJoint, "budgets", "maxForce");
}

m3Result m3Joint_SetRatioOp(m3World* world, int32_t joint, float ratio) {
    m3Joint copy = *jointOf(world, joint);
    bool isNew = ratio != copy.ratio;
    copy.ratio = ratio;
    if (copy.type == m3_pulleyJoint && isNew) {
        if (copy.loose) {
            return m3Refuse(world, m3_errorState,
                            "the pulley has lost the cell at one of its ends");
        }
        m3MeasurePulley(m3DynamicsOf(world), &copy);
    }
    bool hasRatio = copy.type == m3_gearJoint || copy.type == m3_pulleyJoint;
    return change(world, joint, &copy, hasRatio, "ratio", "ratio");
}

m3Result m3Joint_SetAxisRangeOp(m3World* world, int32_t joint, m3JointAxis axis,
                                m3AxisRange range) {
    m3Joint copy = *jointOf(world, joint);
    m3SetAxisRange(&copy, axis, range);
    return change(world, joint, &copy, copy.type == m3_genericJoint, "choice of axes", "range");
}

m3Result m3Joint_SetBreakLimitsOp(m3World* world, int32_t joint, float breakForce,
                                  float breakTorque) {
    m3Joint copy = *jointOf(world, joint);
    copy.breakForce = breakForce;
    copy.breakTorque = breakTorque;
    return change(world, joint, &copy, true, NULL, "breakForce");
}

m3Result m3Joint_SetCollideConnectedOp(m3World* world, int32_t joint, bool collide) {
    m3Joint copy = *jointOf(world, joint);
    copy.collideConnected = collide;
    return change(world, joint, &copy, true, NULL, "collide");
}

bool m3Joint_IsValidQuery(const m3World* world, m3JointId joint) {
    const m3Slots* slots = &m3DynamicsOf(world)->joints.slots;
    return m3Slots_Find(slots, joint.index1, joint.generation) != M3_NONE;
}

m3JointType m3Joint_GetTypeQuery(const m3World* world, int32_t joint) {
    return jointOf(world, joint)->type;
}

m3BodyId m3Joint_GetBodyAQuery(const m3World* world, int32_t joint) {
    return jointOf(world, joint)->bodyIds[0];
}

m3BodyId m3Joint_GetBodyBQuery(const m3World* world, int32_t joint) {
    return jointOf(world, joint)->bodyIds[1];
}

static m3Pos3 anchorOf(const m3World* world, int32_t joint, int32_t side) {
    if (jointOf(world, joint)->bodies[side] == M3_NONE) {
        return world->state->destruction.pins.jointPins[2 * joint + side].position;
    }
    return m3JointFrame(m3DynamicsOf(world), jointOf(world, joint), side).position;
}

m3Pos3 m3Joint_GetAnchorAQuery(const m3World* world, int32_t joint) {
    return anchorOf(world, joint, 0);
}

m3Pos3 m3Joint_GetAnchorBQuery(const m3World* world, int32_t joint) {
    return anchorOf(world, joint, 1);
}

m3Vec3 m3Joint_GetReactionForceQuery(const m3World* world, int32_t joint) {
    return jointOf(world, joint)->force;
}

m3Vec3 m3Joint_GetReactionTorqueQuery(const m3World* world, int32_t joint) {
    return jointOf(world, joint)->torque;
}

static m3JointAngles anglesOf(const m3World* world, int32_t joint) {
    const m3Joint* record = jointOf(world, joint);
    return record->loose ? (m3JointAngles){0} : m3JointAnglesOf(m3DynamicsOf(world), record);
}

float m3Joint_GetAngleQuery(const m3World* world, int32_t joint) {
    return anglesOf(world, joint).twist;
}

float m3Joint_GetSwingAngleQuery(const m3World* world, int32_t joint) {
    return anglesOf(world, joint).swing;
}

float m3Joint_GetSteeringAngleQuery(const m3World* world, int32_t joint) {
    return jointOf(world, joint)->type == m3_wheelJoint ? anglesOf(world, joint).steering : 0.0f;
}

float m3Joint_GetTranslationQuery(const m3World* world, int32_t joint) {
    const m3Joint* record = jointOf(world, joint);
    if (record->loose) {
        return 0.0f;
    }
    if (record->type == m3_pulleyJoint) {
        return m3PulleyLength(m3DynamicsOf(world), record, 1);
    }
    m3Vec3 offset = m3JointOffset(m3DynamicsOf(world), record);
    if (record->type == m3_distanceJoint) {
        return m3Length(offset);
    }
    return record->type == m3_wheelJoint ? offset.y : offset.x;
}

float m3Joint_GetLengthQuery(const m3World* world, int32_t joint) {
    const m3Joint* record = jointOf(world, joint);
    if (record->type != m3_distanceJoint) {
        m3Misuse(world, m3_errorInvalid, "joint", "is a %s joint, which has no length",
                 m3KindOf(record)->name);
        return 0.0f;
    }
    return (isRope(record) ? record->uppers : record->targets)[m3_ownAxis];
}

float m3Joint_GetMotorSpeedQuery(const m3World* world, int32_t joint) {
    return jointOf(world, joint)->motorSpeed;
}

float m3Joint_GetMotorEffortQuery(const m3World* world, int32_t joint) {
    const m3Joint* record = jointOf(world, joint);
    return record->forces[m3_motorForce * M3_AXIS_COUNT + record->motorAxis];
}

bool m3Joint_IsLimitEnabledQuery(const m3World* world, int32_t joint) {
    return jointOf(world, joint)->limited & m3KindOf(jointOf(world, joint))->limit;
}

bool m3Joint_IsMotorEnabledQuery(const m3World* world, int32_t joint) {
    return jointOf(world, joint)->enableMotor;
}

bool m3Joint_IsSpringEnabledQuery(const m3World* world, int32_t joint) {
    return jointOf(world, joint)->enableSpring;
}

int32_t m3Body_GetJointsQuery(const m3World* world, int32_t body, m3JointId* joints,
                              int32_t capacity) {
    const m3Joints* all = &m3DynamicsOf(world)->joints;
    int32_t place = m3BodyAt(world, body)->jointCount;
    for (int32_t end = m3BodyAt(world, body)->firstJointEnd; place > 0; end = m3NextEnd(all, end)) {
        if (--place < capacity) {
            joints[place] = m3JointIdOf(all, end >> 1);
        }
    }
    return m3BodyAt(world, body)->jointCount;
}

int32_t m3World_GetJointsQuery(const m3World* world, m3JointId* joints, int32_t capacity) {
    const m3Joints* all = &m3DynamicsOf(world)->joints;
    for (int32_t slot = 0, count = 0; slot < all->slots.end && count < capacity; ++slot) {
        if (m3Slots_IsLive(&all->slots, slot)) {
            joints[count++] = m3JointIdOf(all, slot);
        }
    }
    return all->slots.liveCount;
}

m3JointEvents m3World_GetJointEventsQuery(const m3World* world) {
    const m3Joints* joints = &m3DynamicsOf(world)->joints;
    return (m3JointEvents){joints->events, joints->eventCount};
}
