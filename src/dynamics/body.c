#include "dynamics/dynamics.h"

int32_t m3AddBody(m3Dynamics* dynamics, const m3Body* stored) {
    int32_t slot = m3Slots_Take(&dynamics->bodySlots);
    dynamics->bodies[slot] = *stored;
    m3AttachBody(dynamics, slot);
    m3UpdateMass(dynamics, slot);
    m3UpdateActivity(dynamics, slot);
    return slot;
}

void m3AttachBody(m3Dynamics* dynamics, int32_t slot) {
    m3Body* body = &dynamics->bodies[slot];
    body->firstShape = body->lastShape = M3_NONE;
    body->firstJointEnd = M3_NONE;
    body->shapeCount = body->jointCount = 0;
    body->colours = 0;
    body->localCenter = M3_ZERO_VEC3;
    dynamics->scratch.bodyMarks[slot] = 0;
}

void m3RemoveBody(m3Dynamics* dynamics, int32_t slot) {
    dynamics->bodies[slot].isEnabled = false;
    m3UpdateActivity(dynamics, slot);
    m3Slots_Give(&dynamics->bodySlots, slot);
}

void m3PlaceCenter(m3Body* body, m3Pos3 center, m3Quat rotation) {
    m3Vec3 offset = m3Rotate(rotation, body->localCenter);
    m3Pos3 p = m3HoldPosition(m3Offset(center, m3Neg(offset)));
    body->position = p;
    body->rotation = rotation;
    body->center = m3Offset(p, offset); // from the stored position, as a restore derives it
}

// Takes an enabled body out of the broad phase and of the step.
static void withdraw(m3Dynamics* dynamics, int32_t slot) {
    m3Body* body = &dynamics->bodies[slot];
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        m3WakeAround(dynamics, s);
        m3RemoveProxy(dynamics, s);
    }
    m3WakeBody(dynamics, slot);
    body->isEnabled = false;
    body->force = body->torque = M3_ZERO_VEC3;
    m3UpdateActivity(dynamics, slot);
}

static void enter(m3Dynamics* dynamics, int32_t slot) {
    m3Body* body = &dynamics->bodies[slot];
    body->isEnabled = true;
    body->isAsleep = false;
    m3UpdateActivity(dynamics, slot);
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        m3AddProxy(dynamics, s);
        m3WakeAround(dynamics, s);
    }
}

void m3EnableBody(m3Dynamics* dynamics, int32_t slot, bool enable) {
    if (enable == dynamics->bodies[slot].isEnabled) {
        return;
    }
    if (enable) {
        enter(dynamics, slot);
    } else {
        withdraw(dynamics, slot);
    }
    m3ReviewJointsOf(dynamics, slot);
}

void m3TeleportBody(m3Dynamics* dynamics, int32_t slot, m3Pose pose) {
    m3Body* body = &dynamics->bodies[slot];
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        m3WakeAround(dynamics, s);
    }
    body->position = pose.position;
    body->rotation = pose.rotation;
    body->center = m3WorldPoint(pose, body->localCenter);
    m3WakeBody(dynamics, slot);
    m3WakeJointedTo(dynamics, slot);
    for (int32_t s = body->firstShape; s != M3_NONE; s = dynamics->shapes[s].next) {
        m3ExpireManifolds(dynamics, s);
        m3RefreshProxy(dynamics, s);
        m3WakeAround(dynamics, s);
    }
}

void m3SetBodyType(m3Dynamics* dynamics, int32_t slot, m3BodyType type) {
    m3Body* body = m3ChangeBody(dynamics, slot);
    if (body->type == type) {
        return;
    }
    bool wasEnabled = body->isEnabled;
    m3EnableBody(dynamics, slot, false);

    body->type = (uint8_t)type;
    body->isAsleep = body->hasTarget = false;
    body->target = (m3Pose){0};
    body->restTime = body->slickTime = 0.0f;
    if (type == m3_staticBody) {
        body->linearVelocity = body->angularVelocity = M3_ZERO_VEC3;
    }
    m3UpdateMass(dynamics, slot);

    m3EnableBody(dynamics, slot, wasEnabled);
}

void m3SetVelocities(m3Dynamics* dynamics, int32_t slot, m3Vec3 linear, m3Vec3 angular) {
    m3Body* body = &dynamics->bodies[slot];
    if (body->type == m3_staticBody) {
        return;
    }
    body->linearVelocity = m3Unlocked(linear, body->locks / m3_lockLinearX);
    body->angularVelocity = m3Unlocked(angular, body->locks / m3_lockAngularX);
    if (!m3IsZero(body->linearVelocity) || !m3IsZero(body->angularVelocity)) {
        m3WakeBody(dynamics, slot);
    }
    m3UpdateActivity(dynamics, slot);
}

void m3SetMotion(m3Dynamics* dynamics, int32_t slot, const m3Motion* motion) {
    const float limit = M3_SPEED_LIMIT * (1.0f - 1e-6f); // so that rounding cannot pass it
    m3SetVelocities(dynamics, slot, m3HoldLength(motion->linear, limit),
                    m3HoldLength(motion->angular, limit));
}

m3Motion m3MotionAfterImpulse(const m3Body* body, m3Vec3 impulse, m3Vec3 arm, m3Vec3 angular) {
    m3Vec3 inverseMass = m3InverseMassOf(body);
    m3Mat3 inverseInertia = m3InverseInertiaOf(body);

    double turn[3];
    for (int32_t i = 0; i < 3; ++i) {
        int32_t j = (i + 1) % 3, k = (i + 2) % 3;
        turn[i] = (double)m3Component(angular, i) +
                  (double)m3Component(arm, j) * m3Component(impulse, k) -
                  (double)m3Component(arm, k) * m3Component(impulse, j);
    }
    m3Motion motion;
    for (int32_t i = 0; i < 3; ++i) {
        motion.linear[i] = m3Component(body->linearVelocity, i) +
                           (double)m3Component(inverseMass, i) * m3Component(impulse, i);
        motion.angular[i] = m3Component(body->angularVelocity, i) +
                            turn[0] * m3Component(inverseInertia.cx, i) +
                            turn[1] * m3Component(inverseInertia.cy, i) +
                            turn[2] * m3Component(inverseInertia.cz, i);
    }
    return motion;
}
