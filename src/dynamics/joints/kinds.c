#include "dynamics/joints/joint.h"

enum {
    TURN_X = 1 << m3_angularXAxis,
    TURN_Y = 1 << m3_angularYAxis,
    SLIDE_X = 1 << m3_linearXAxis,
    SLIDE_Y = 1 << m3_linearYAxis,
    SWING = M3_ANGULAR_AXES & ~TURN_X,
    POSE = M3_ANGULAR_AXES | M3_LINEAR_AXES,
};

// A frame's x is the def's axis. A wheel's is the axle, and its y the suspension.
static const m3JointKind kinds[] = {
    // name, locked, limit, motor, spring, hasAnchors, keepsLeverRatio
    [m3_sphericalJoint] = {"spherical", M3_LINEAR_AXES, TURN_X, 0, M3_ANGULAR_AXES, true, true},
    [m3_revoluteJoint] = {"revolute", POSE & ~TURN_X, TURN_X, TURN_X, TURN_X, true, true},
    [m3_prismaticJoint] = {"prismatic", POSE & ~SLIDE_X, SLIDE_X, SLIDE_X, SLIDE_X, true, true},
    [m3_weldJoint] = {"weld", POSE, 0, 0, 0, true, true},
    [m3_distanceJoint] = {"distance", M3_OWN_AXIS, M3_OWN_AXIS, 0, M3_OWN_AXIS, true, false},
    [m3_genericJoint] = {"generic", 0, 0, POSE, 0, true, false},
    [m3_wheelJoint] = {"wheel", POSE & ~(TURN_X | SLIDE_Y), SLIDE_Y, TURN_X, SLIDE_Y, true, true},
    [m3_filterJoint] = {"filter", 0, 0, 0, 0, false, false},
    [m3_parallelJoint] = {"parallel", SWING, 0, 0, 0, false, false},
    [m3_motorJoint] = {"motor", 0, 0, 0, POSE, true, true},
    [m3_gearJoint] = {"gear", M3_OWN_AXIS, 0, 0, 0, false, false},
    [m3_pulleyJoint] = {"pulley", M3_OWN_AXIS, 0, 0, 0, true, false},
};

const m3JointKind* m3KindOf(const m3Joint* joint) {
    return &kinds[joint->type];
}

// A twist can go round and round, but a swing only to half a turn. So a generic joint twists about
// the axis that is the odd one out, or else about its motor's.
static uint8_t twistAxisOf(const m3Joint* joint) {
    uint32_t locked = joint->locked & M3_ANGULAR_AXES;
    if (locked != 0 && locked != M3_ANGULAR_AXES) {
        return (uint8_t)__builtin_ctz(__builtin_popcount(locked) == 1 ? locked : ~locked);
    }
    return joint->motorAxis < m3_linearXAxis ? joint->motorAxis : m3_angularXAxis;
}

m3JointLayout m3LayoutOf(const m3Joint* joint) {
    const m3JointKind* kind = m3KindOf(joint);
    m3JointLayout layout = {
        .type = joint->type,
        .limited = joint->limited,
        .motored = (uint8_t)(joint->enableMotor ? 1 << joint->motorAxis & ~joint->locked : 0),
        .sprung = joint->enableSpring ? kind->spring : 0,
        .twistAxis = joint->type == m3_genericJoint ? twistAxisOf(joint) : m3_angularXAxis,
        .isBreakable = joint->breakForce > 0.0f || joint->breakTorque > 0.0f};
    if (joint->type == m3_motorJoint && !joint->enableSpring) {
        layout.served = POSE;
    } else if (joint->enableSteering) {
        layout.served = TURN_Y;
    }
    layout.locked = (uint8_t)((kind->locked | joint->locked) & ~m3AxesInUse(layout));
    return layout;
}

static bool hasOnlyItsParts(const m3Joint* joint) {
    const m3JointKind* kind = m3KindOf(joint);
    int32_t lockable = joint->type == m3_genericJoint ? POSE : 0;
    int32_t limitable = kind->limit | (lockable & ~joint->locked) |
                        (joint->type == m3_sphericalJoint ? M3_OWN_AXIS : 0);
    return !(joint->locked & ~lockable) && !(joint->limited & ~limitable) &&
           (!joint->enableMotor || (kind->motor >> joint->motorAxis & 1)) &&
           (!joint->enableSpring || kind->spring) &&
           (!joint->enableSteering || joint->type == m3_wheelJoint);
}

static m3JointFault checkRange(const m3Joint* joint, int32_t axis) {
    static const char* const genericFields[] = {"angularX", "angularY", "angularZ",
                                                "linearX",  "linearY",  "linearZ"};
    bool isAngle = axis < m3_linearXAxis;
    const char* field = axis == m3_ownAxis               ? "minLength"
                        : joint->type == m3_genericJoint ? genericFields[axis]
                        : isAngle                        ? "lowerAngle"
                                                         : "lowerTranslation";
    if (joint->lowers[axis] > joint->uppers[axis]) {
        return (m3JointFault){field, "starts a range above its upper end"};
    }
    if (isAngle && (joint->lowers[axis] < -M3_PI || joint->uppers[axis] > M3_PI)) {
        bool isUpper = joint->type != m3_genericJoint && joint->uppers[axis] > M3_PI;
        return (m3JointFault){isUpper ? "upperAngle" : field, "must be from -pi to pi"};
    }
    if (axis == m3_ownAxis && joint->lowers[axis] < 0.0f) {
        return (m3JointFault){field, "is negative"};
    }
    return (m3JointFault){0};
}

m3JointFault m3CheckJoint(const m3Joint* joint) {
    if (!hasOnlyItsParts(joint)) {
        return (m3JointFault){"type", "has no such part"};
    }
    if (joint->type == m3_sphericalJoint && joint->uppers[m3_ownAxis] > M3_PI) {
        return (m3JointFault){"coneAngle", "must be at most pi"};
    }
    if (m3Abs(joint->targets[m3_angularXAxis]) > M3_PI) {
        return (m3JointFault){"targetAngle", "must be from -pi to pi"};
    }
    if (m3Abs(joint->targets[m3_angularYAxis]) > 0.5f * M3_PI) {
        return (m3JointFault){"steeringAngle", "must be from -pi / 2 to pi / 2"};
    }
    if (joint->type == m3_gearJoint && joint->ratio == 0.0f) {
        return (m3JointFault){"ratio", "must not be zero"};
    }
    if (joint->type == m3_pulleyJoint && joint->ratio <= 0.0f) {
        return (m3JointFault){"ratio", "must be above zero"};
    }
    m3JointFault fault = {0};
    for (int32_t axis = 0; axis < M3_AXIS_COUNT && !fault.field; ++axis) {
        fault = checkRange(joint, axis);
    }
    return fault;
}
