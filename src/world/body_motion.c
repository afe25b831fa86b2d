// Poses, velocities, forces and impulses.
//
// A body that cannot take a velocity, a force or an impulse ignores it, so that a host may push
// whatever a ray has hit.
#include "geometry/double3.h"
#include "world/limits.h"

// The most that a sum of forces or torques may reach: any more would leave float range.
#define MAX_FORCE_SUM 1e38

static double largestComponent(m3Double3 v) {
    return m3MaxDouble(fabs(v.x), m3MaxDouble(fabs(v.y), fabs(v.z)));
}

m3Result m3Body_SetTransformOp(m3World* world, int32_t body, m3Pos3 position, m3Quat rotation) {
    m3Body* record = m3BodyAt(world, body);
    if (record->hasTarget && !m3IsWithinReach(position, record->target.position)) {
        return m3Refuse(world, m3_errorLimit, "the body would be more than %g m from its target",
                        M3_TARGET_DISTANCE_LIMIT);
    }
    m3Pose pose = {position, m3NormalizeQuat(rotation)};
    m3Destruction_TeleportBody(&world->state->destruction, body, pose);
    return m3_success;
}

m3Result m3Body_SetTargetTransformOp(m3World* world, int32_t body, m3Pos3 position,
                                     m3Quat rotation) {
    m3Body* record = m3BodyAt(world, body);
    if (record->type != m3_kinematicBody) {
        return m3Refuse(world, m3_errorState, "only a kinematic body takes a target");
    }
    if (!m3IsWithinReach(record->position, position)) {
        return m3Refuse(world, m3_errorLimit, "the target is more than %g m away",
                        M3_TARGET_DISTANCE_LIMIT);
    }
    if (record->isEnabled) {
        record->target = (m3Pose){position, m3NormalizeQuat(rotation)};
        record->hasTarget = true;
        m3UpdateActivity(m3DynamicsOf(world), body);
    }
    return m3_success;
}

static m3Result setVelocities(m3World* world, int32_t body, m3Vec3 linear, m3Vec3 angular) {
    m3SetVelocities(m3DynamicsOf(world), body, linear, angular);
    return m3_success;
}

m3Result m3Body_SetLinearVelocityOp(m3World* world, int32_t body, m3Vec3 linearVelocity) {
    return setVelocities(world, body, linearVelocity, m3BodyAt(world, body)->angularVelocity);
}

m3Result m3Body_SetAngularVelocityOp(m3World* world, int32_t body, m3Vec3 angularVelocity) {
    return setVelocities(world, body, m3BodyAt(world, body)->linearVelocity, angularVelocity);
}

static m3Result addForce(m3World* world, int32_t body, m3Vec3 force, m3Double3 torque) {
    m3Body* record = m3BodyAt(world, body);
    bool isZero = m3IsZero(force) && largestComponent(torque) == 0.0;
    if (record->type != m3_dynamicBody || !record->isEnabled || isZero) {
        return m3_success;
    }
    m3Double3 forceSum = m3AddD(m3Widen(record->force), m3Widen(force));
    m3Double3 torqueSum = m3AddD(m3Widen(record->torque), torque);
    if (m3MaxDouble(largestComponent(forceSum), largestComponent(torqueSum)) > MAX_FORCE_SUM) {
        return m3Refuse(world, m3_errorLimit, "the forces on the body would sum to more than %g",
                        MAX_FORCE_SUM);
    }
    m3WakeBody(m3DynamicsOf(world), body);
    record->force = m3Narrow(forceSum);
    record->torque = m3Narrow(torqueSum);
    return m3_success;
}

m3Result m3Body_ApplyForceOp(m3World* world, int32_t body, m3Vec3 force) {
    return addForce(world, body, force, m3Widen(M3_ZERO_VEC3));
}

m3Result m3Body_ApplyForceAtPointOp(m3World* world, int32_t body, m3Vec3 force, m3Pos3 point) {
    m3Double3 arm = m3Between(m3BodyAt(world, body)->center, point);
    return addForce(world, body, force, m3CrossD(arm, m3Widen(force)));
}

m3Result m3Body_ApplyTorqueOp(m3World* world, int32_t body, m3Vec3 torque) {
    return addForce(world, body, M3_ZERO_VEC3, m3Widen(torque));
}

// Fails on NaN too.
static bool narrowSpeed(const double exact[3], m3Vec3* speed) {
    for (int32_t axis = 0; axis < 3; ++axis) {
        if (!(fabs(exact[axis]) <= (double)M3_SPEED_LIMIT)) {
            return false;
        }
    }
    *speed = (m3Vec3){(float)exact[0], (float)exact[1], (float)exact[2]};
    return true;
}

static m3Result strike(m3World* world, int32_t body, m3Vec3 impulse, m3Vec3 arm, m3Vec3 angular) {
    const m3Body* record = m3BodyAt(world, body);
    if (record->type != m3_dynamicBody || (m3IsZero(impulse) && m3IsZero(angular))) {
        return m3_success;
    }
    m3Motion motion = m3MotionAfterImpulse(record, impulse, arm, angular);
    m3Vec3 velocity, spin;
    if (!narrowSpeed(motion.linear, &velocity) || !narrowSpeed(motion.angular, &spin)) {
        return m3Refuse(world, m3_errorLimit,
                        "the impulse would take the body past %g m/s or rad/s",
                        (double)M3_SPEED_LIMIT);
    }
    m3WakeBody(m3DynamicsOf(world), body);
    return setVelocities(world, body, velocity, spin);
}

m3Result m3Body_ApplyLinearImpulseOp(m3World* world, int32_t body, m3Vec3 impulse) {
    return strike(world, body, impulse, M3_ZERO_VEC3, M3_ZERO_VEC3);
}

m3Result m3Body_ApplyLinearImpulseAtPointOp(m3World* world, int32_t body, m3Vec3 impulse,
                                            m3Pos3 point) {
    m3Vec3 arm = m3SubPos(point, m3BodyAt(world, body)->center);
    return strike(world, body, impulse, arm, M3_ZERO_VEC3);
}

m3Result m3Body_ApplyAngularImpulseOp(m3World* world, int32_t body, m3Vec3 impulse) {
    return strike(world, body, M3_ZERO_VEC3, M3_ZERO_VEC3, impulse);
}

m3Pos3 m3Body_GetPositionQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->position;
}

m3Quat m3Body_GetRotationQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->rotation;
}

m3Pose m3Body_GetTransformQuery(const m3World* world, int32_t body) {
    return m3PoseOf(m3BodyAt(world, body));
}

m3Pos3 m3Body_GetWorldCenterQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->center;
}

m3Vec3 m3Body_GetLinearVelocityQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->linearVelocity;
}

m3Vec3 m3Body_GetAngularVelocityQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->angularVelocity;
}
