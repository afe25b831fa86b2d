// From each type's def to a joint.
#include "dynamics/joints/measure.h"
#include "geometry/double3.h"
#include "world/joint.h"
#include "world/limits.h"

// The fields that every def starts with.
typedef struct Common {
    m3BodyId bodyIds[2];
    m3Vec3 anchors[2], axes[2];
    bool collideConnected;
    float breakForce, breakTorque;
    m3Vec3 normal; // where the y of A's frame should point; zero for anywhere
} Common;

#define COMMON(def)                                                                                \
    ((Common){.bodyIds = {(def)->bodyIdA, (def)->bodyIdB},                                         \
              .anchors = {(def)->localAnchorA, (def)->localAnchorB},                               \
              .axes = {(def)->localAxisA, (def)->localAxisB},                                      \
              .collideConnected = (def)->collideConnected,                                         \
              .breakForce = (def)->breakForce,                                                     \
              .breakTorque = (def)->breakTorque})

#define SPRING(def)                                                                                \
    .enableSpring = (def)->enableSpring, .hertz = (def)->hertz, .dampingRatio = (def)->dampingRatio

#define MOTOR(def, axis)                                                                           \
    .enableMotor = (def)->enableMotor, .motorAxis = (uint8_t)(axis),                               \
    .motorSpeed = (def)->motorSpeed, .maxMotorEffort = (def)->maxMotorEffort

static m3Vec3 unitOf(m3Vec3 v) {
    m3Double3 wide = m3Widen(v);
    return m3IsZero(v) ? v : m3Narrow(m3ScaleD(1.0 / sqrt(m3DotD(wide, wide)), wide));
}

// The least turn from one unit vector to another; half a turn about `spare` if they are opposed.
static m3Quat turnBetween(m3Vec3 from, m3Vec3 to, m3Vec3 spare) {
    m3Vec3 middle = m3Add(from, to);
    if (m3LengthSquared(middle) < 1e-10f) {
        return (m3Quat){spare.x, spare.y, spare.z, 0.0f};
    }
    m3Vec3 axis = m3Cross(from, middle);
    return m3NormalizeQuat((m3Quat){axis.x, axis.y, axis.z, 0.5f * m3LengthSquared(middle)});
}

// Turns a frame as little as it can, so that its x lies along a unit vector.
static m3Quat aimFrame(m3Quat frame, m3Vec3 x) {
    m3Quat turn = turnBetween(m3Rotate(frame, m3AlongAxis(0, 1.0f)), x,
                              m3Rotate(frame, m3AlongAxis(1, 1.0f)));
    return m3NormalizeQuat(m3MulQuat(turn, frame));
}

// The frame with this x whose y is nearest to `normal`. Both are unit vectors, or the normal zero.
static m3Quat frameAlong(m3Vec3 x, m3Vec3 normal) {
    m3Quat frame = aimFrame(M3_IDENTITY_QUAT, x);
    m3Vec3 local = m3InvRotate(frame, normal);
    local.x = 0.0f;
    if (m3LengthSquared(local) < 1e-8f) {
        return frame;
    }
    m3Quat twist = turnBetween(m3AlongAxis(1, 1.0f), m3Normalize(local), m3AlongAxis(0, 1.0f));
    return m3NormalizeQuat(m3MulQuat(frame, twist));
}

// B's frame is A's as it now lies, aimed along B's axis, which makes the twist zero.
static m3Result placeFrames(const m3World* world, const Common* common, m3Joint* joint) {
    m3Quat aInB = m3InvMulQuat(m3BodyAt(world, joint->bodies[1])->rotation,
                               m3BodyAt(world, joint->bodies[0])->rotation);
    m3Vec3 axisA = unitOf(common->axes[0]), axisB = unitOf(common->axes[1]);
    m3Vec3 normal = unitOf(common->normal);
    if (joint->type == m3_wheelJoint) {
        normal = axisA;
        axisA = m3InvRotate(aInB, axisB);
        axisA = m3MulAdd(axisA, -m3Dot(axisA, normal), normal);
        if (m3LengthSquared(axisA) < 1e-6f) {
            return m3Misuse(world, m3_errorInvalid, "def.localAxisB",
                            "is the axle, so it must not lie along the suspension");
        }
        axisA = m3Normalize(axisA);
    }
    joint->frames[0] = frameAlong(axisA, normal);
    joint->frames[1] = m3NormalizeQuat(m3MulQuat(aInB, joint->frames[0]));
    if (joint->type != m3_weldJoint) {
        joint->frames[1] = aimFrame(joint->frames[1], axisB);
    }
    return m3_success;
}

// Fills in what every joint has.
static m3Result place(const m3World* world, const Common* common, m3Joint* joint) {
    if (common->bodyIds[0].index1 == common->bodyIds[1].index1) {
        return m3Misuse(world, m3_errorInvalid, "def.bodyIdB", "is the body at the other end too");
    }
    for (int32_t side = 0; side < 2; ++side) {
        if (m3IsZero(common->axes[side])) {
            return m3Misuse(world, m3_errorInvalid, side == 0 ? "def.localAxisA" : "def.localAxisB",
                            "is zero");
        }
        joint->bodyIds[side] = common->bodyIds[side];
        joint->bodies[side] = common->bodyIds[side].index1 - 1;
        joint->anchors[side] = common->anchors[side];
    }
    joint->collideConnected = common->collideConnected;
    joint->breakForce = common->breakForce;
    joint->breakTorque = common->breakTorque;
    return placeFrames(world, common, joint);
}

// Some types hold what they find.
static m3Result takeMeasures(const m3World* world, m3Joint* joint) {
    const m3Dynamics* dynamics = m3DynamicsOf(world);
    float span = 0.0f;
    if (joint->type == m3_weldJoint) {
        m3Vec3 offset = m3JointOffset(dynamics, joint);
        memcpy(&joint->targets[m3_linearXAxis], &offset, sizeof offset);
        span = m3MaxComponent(m3AbsEach(offset));
    } else if (joint->type == m3_distanceJoint && joint->targets[m3_ownAxis] == 0.0f) {
        span = joint->targets[m3_ownAxis] = m3Length(m3JointOffset(dynamics, joint));
    } else if (joint->type == m3_pulleyJoint) {
        m3MeasurePulley(dynamics, joint);
        span = m3Max(m3PulleyLength(dynamics, joint, 0), m3PulleyLength(dynamics, joint, 1));
    }
    if (span > M3_OFFSET_LIMIT) {
        return m3Refuse(world, m3_errorLimit, "the joint would span %g m, past the limit of %g",
                        (double)span, (double)M3_OFFSET_LIMIT);
    }
    return m3_success;
}

static m3Result add(m3World* world, m3Joint* joint, m3JointId* id) {
    m3Dynamics* dynamics = m3DynamicsOf(world);
    m3JointFault fault = m3CheckJoint(joint);
    if (fault.field) {
        return m3Misuse(world, m3_errorInvalid, fault.field, "%s", fault.words);
    }
    m3Result result = takeMeasures(world, joint);
    if (result != m3_success) {
        return result;
    }
    double ratio = m3JointLeverRatio(dynamics, joint);
    if (ratio > M3_JOINT_LEVER_LIMIT) {
        return m3CheckLevers(world, (m3LeverExcess){ratio, M3_JOINT_LEVER_LIMIT});
    }
    int32_t slot = m3Slots_Peek(&dynamics->joints.slots);
    if (slot == M3_NONE) {
        return m3Refuse(world, m3_errorCapacity, "the world is full: its jointCapacity is %d",
                        world->def.jointCapacity);
    }
    m3PinJoint(&world->state->destruction, slot, joint);
    *id = m3JointIdOf(&dynamics->joints, m3AddJoint(dynamics, joint));
    return m3_success;
}

static m3Result create(m3World* world, Common common, m3Joint joint, m3JointId* id) {
    m3Result result = place(world, &common, &joint);
    return result == m3_success ? add(world, &joint, id) : result;
}

static void limit(m3Joint* joint, int32_t axis, bool isLimited, float lower, float upper) {
    m3SetLimited(joint, axis, isLimited);
    joint->lowers[axis] = lower;
    joint->uppers[axis] = upper;
}

m3Result m3CreateSphericalJointOp(m3World* world, const m3SphericalJointDef* def, m3JointId* id) {
    m3Joint joint = {.type = m3_sphericalJoint, SPRING(def)};
    limit(&joint, m3_angularXAxis, def->enableLimit, def->lowerAngle, def->upperAngle);
    limit(&joint, m3_ownAxis, def->enableCone, 0.0f, def->coneAngle);
    return create(world, COMMON(def), joint, id);
}

m3Result m3CreateRevoluteJointOp(m3World* world, const m3RevoluteJointDef* def, m3JointId* id) {
    m3Joint joint = {.type = m3_revoluteJoint, SPRING(def), MOTOR(def, m3_angularXAxis)};
    limit(&joint, m3_angularXAxis, def->enableLimit, def->lowerAngle, def->upperAngle);
    joint.targets[m3_angularXAxis] = def->targetAngle;
    return create(world, COMMON(def), joint, id);
}

m3Result m3CreatePrismaticJointOp(m3World* world, const m3PrismaticJointDef* def, m3JointId* id) {
    m3Joint joint = {.type = m3_prismaticJoint, SPRING(def), MOTOR(def, m3_linearXAxis)};
    limit(&joint, m3_linearXAxis, def->enableLimit, def->lowerTranslation, def->upperTranslation);
    joint.targets[m3_linearXAxis] = def->targetTranslation;
    return create(world, COMMON(def), joint, id);
}

m3Result m3CreateWeldJointOp(m3World* world, const m3WeldJointDef* def, m3JointId* id) {
    return create(world, COMMON(def), (m3Joint){.type = m3_weldJoint}, id);
}

m3Result m3CreateDistanceJointOp(m3World* world, const m3DistanceJointDef* def, m3JointId* id) {
    m3Joint joint = {.type = m3_distanceJoint, SPRING(def)};
    limit(&joint, m3_ownAxis, def->minLength > 0.0f || def->maxLength > 0.0f, def->minLength,
          def->maxLength > 0.0f ? def->maxLength : M3_OFFSET_LIMIT);
    joint.targets[m3_ownAxis] = def->length;
    return create(world, COMMON(def), joint, id);
}

m3Result m3CreateGenericJointOp(m3World* world, const m3GenericJointDef* def, m3JointId* id) {
    m3Joint joint = {.type = m3_genericJoint, MOTOR(def, def->motorAxis)};
    const m3AxisRange ranges[] = {def->angularX, def->angularY, def->angularZ,
                                  def->linearX,  def->linearY,  def->linearZ};
    for (m3JointAxis axis = m3_angularXAxis; axis <= m3_linearZAxis; ++axis) {
        m3SetAxisRange(&joint, axis, ranges[axis]);
    }
    Common common = COMMON(def);
    common.normal = def->localNormalA;
    return create(world, common, joint, id);
}

m3Result m3CreateWheelJointOp(m3World* world, const m3WheelJointDef* def, m3JointId* id) {
    m3Joint joint = {.type = m3_wheelJoint,
                     SPRING(def),
                     MOTOR(def, m3_angularXAxis),
                     .enableSteering = def->enableSteering,
                     .maxTorque = def->maxSteeringTorque};
    limit(&joint, m3_linearYAxis, def->enableLimit, def->lowerTranslation, def->upperTranslation);
    joint.targets[m3_linearYAxis] = def->targetTranslation;
    joint.targets[m3_angularYAxis] = def->enableSteering ? def->steeringAngle : 0.0f;
    return create(world, COMMON(def), joint, id);
}

m3Result m3CreateFilterJointOp(m3World* world, const m3FilterJointDef* def, m3JointId* id) {
    return create(world, COMMON(def), (m3Joint){.type = m3_filterJoint}, id);
}

m3Result m3CreateParallelJointOp(m3World* world, const m3ParallelJointDef* def, m3JointId* id) {
    return create(world, COMMON(def), (m3Joint){.type = m3_parallelJoint}, id);
}

m3Result m3CreateMotorJointOp(m3World* world, const m3MotorJointDef* def, m3JointId* id) {
    m3Joint joint = {
        .type = m3_motorJoint, SPRING(def), .maxForce = def->maxForce, .maxTorque = def->maxTorque};
    m3Result result = place(world, &COMMON(def), &joint);
    joint.frames[1] = M3_IDENTITY_QUAT;
    m3SetMotorTarget(&joint, def->targetPosition, def->targetRotation);
    return result == m3_success ? add(world, &joint, id) : result;
}

m3Result m3CreateGearJointOp(m3World* world, const m3GearJointDef* def, m3JointId* id) {
    return create(world, COMMON(def), (m3Joint){.type = m3_gearJoint, .ratio = def->ratio}, id);
}

m3Result m3CreatePulleyJointOp(m3World* world, const m3PulleyJointDef* def, m3JointId* id) {
    m3Joint joint = {.type = m3_pulleyJoint,
                     .ratio = def->ratio,
                     .grounds = {def->groundAnchorA, def->groundAnchorB}};
    return create(world, COMMON(def), joint, id);
}
