// Making and destroying bodies, and their properties. What moves them is in body_motion.c.
#include "world/limits.h"
#include "world/voxel.h"

static uint8_t lockBits(m3MotionLocks locks) {
    int32_t linear = locks.linearX | locks.linearY << 1 | locks.linearZ << 2;
    int32_t angular = locks.angularX | locks.angularY << 1 | locks.angularZ << 2;
    return (uint8_t)(linear * m3_lockLinearX | angular * m3_lockAngularX);
}

// The text may be null, or the very one that it replaces.
static void setText(char* to, size_t capacity, const char* text) {
    size_t size = text ? strlen(text) + 1 : 0;
    if (text) {
        memmove(to, text, size);
    }
    memset(to + size, 0, capacity - size);
}

m3Result m3CreateBodyOp(m3World* world, const m3BodyDef* def, m3BodyId* id) {
    m3Dynamics* dynamics = m3DynamicsOf(world);
    if (m3Slots_Room(&dynamics->bodySlots) == 0) {
        return m3Refuse(world, m3_errorCapacity, "there is no room for a body: bodyCapacity is %d",
                        dynamics->bodySlots.capacity);
    }
    bool maySleep = def->type == m3_dynamicBody && def->enableSleep && def->isEnabled &&
                    dynamics->settings.enableSleep;
    m3Body body = {
        .type = (uint8_t)def->type,
        .position = def->position,
        .rotation = m3NormalizeQuat(def->rotation),
        .locks = lockBits(def->motionLocks),
        .isAsleep = maySleep && !def->isAwake,
        .isEnabled = def->isEnabled,
        .gravityScale = def->gravityScale,
        .linearDamping = def->linearDamping,
        .angularDamping = def->angularDamping,
        .sleepThreshold = def->sleepThreshold,
        .enableSleep = def->enableSleep,
        .enableBullet = def->enableBullet,
        .enableFastRotation = def->enableFastRotation,
    };
    m3BodyLabel label;
    setText(label.name, sizeof label.name, def->name);
    setText(label.tags, sizeof label.tags, def->tags);
    int32_t slot = m3AddBody(dynamics, &body);
    *m3ChangeLabel(dynamics, slot) = label;
    m3SetVelocities(dynamics, slot, def->linearVelocity, def->angularVelocity);
    *id = m3BodyIdOf(dynamics, slot);
    return m3_success;
}

m3Result m3DestroyBodyOp(m3World* world, int32_t body) {
    m3Destruction_RemoveBody(&world->state->destruction, body);
    return m3_success;
}

static m3Result checkCanMove(const m3World* world, int32_t body, m3BodyType type) {
    double mass = 0.0;
    for (int32_t slot = m3BodyAt(world, body)->firstShape; slot != M3_NONE;) {
        const m3Shape* shape = m3ShapeAt(world, slot);
        if (shape->type == m3_planeShape) {
            return m3Refuse(world, m3_errorState, "a body with a plane stays static");
        }
        if (m3HasMesh(shape)) {
            return m3Refuse(world, m3_errorState,
                            "a body with a mesh or a height field stays static");
        }
        m3Result result = m3HasCells(shape) ? m3CheckCellsCanMove(world, slot) : m3_success;
        if (result != m3_success) {
            return result;
        }
        mass += (double)m3Shape_GetMassQuery(world, slot);
        slot = shape->next;
    }
    return type == m3_dynamicBody ? m3CheckBodyMass(world, mass) : m3_success;
}

m3Result m3Body_SetTypeOp(m3World* world, int32_t body, m3BodyType type) {
    if (type == m3BodyAt(world, body)->type) {
        return m3_success;
    }
    m3Result result = type == m3_staticBody ? m3_success : checkCanMove(world, body, type);
    if (result == m3_success) {
        result = m3CheckLevers(world, m3LeverExcessAs(m3DynamicsOf(world), body, type));
    }
    if (result == m3_success) {
        m3Destruction_SetBodyType(&world->state->destruction, body, type);
    }
    return result;
}

m3Result m3Body_EnableOp(m3World* world, int32_t body, bool enable) {
    m3Destruction_EnableBody(&world->state->destruction, body, enable);
    return m3_success;
}

m3Result m3Body_SetAwakeOp(m3World* world, int32_t body, bool awake) {
    const m3Body* record = m3BodyAt(world, body);
    if (record->type != m3_dynamicBody) {
        return m3Refuse(world, m3_errorState, "only a dynamic body sleeps or wakes");
    }
    if (awake) {
        m3WakeBody(m3DynamicsOf(world), body);
    } else if (!record->isAsleep) {
        m3SleepIsland(m3DynamicsOf(world), body);
    }
    return m3_success;
}

m3Result m3Body_EnableSleepOp(m3World* world, int32_t body, bool enable) {
    m3BodyAt(world, body)->enableSleep = enable;
    if (!enable) {
        m3WakeBody(m3DynamicsOf(world), body);
    }
    return m3_success;
}

m3Result m3Body_SetGravityScaleOp(m3World* world, int32_t body, float gravityScale) {
    m3Body* record = m3BodyAt(world, body);
    if (record->isAsleep && gravityScale != record->gravityScale) {
        m3WakeBody(m3DynamicsOf(world), body);
    }
    record->gravityScale = gravityScale;
    return m3_success;
}

m3Result m3Body_SetMotionLocksOp(m3World* world, int32_t body, m3MotionLocks locks) {
    m3Body* record = m3BodyAt(world, body);
    if (record->locks != lockBits(locks)) {
        record->locks = lockBits(locks);
        m3WakeBody(m3DynamicsOf(world), body);
        m3SetVelocities(m3DynamicsOf(world), body, record->linearVelocity, record->angularVelocity);
    }
    return m3_success;
}

m3Result m3Body_SetNameOp(m3World* world, int32_t body, const char* name) {
    m3BodyLabel* label = m3ChangeLabel(m3DynamicsOf(world), body);
    setText(label->name, sizeof label->name, name);
    return m3_success;
}

m3Result m3Body_SetTagsOp(m3World* world, int32_t body, const char* tags) {
    m3BodyLabel* label = m3ChangeLabel(m3DynamicsOf(world), body);
    setText(label->tags, sizeof label->tags, tags);
    return m3_success;
}

m3Result m3Body_SetSleepThresholdOp(m3World* world, int32_t body, float sleepThreshold) {
    m3BodyAt(world, body)->sleepThreshold = sleepThreshold;
    return m3_success;
}

m3Result m3Body_SetLinearDampingOp(m3World* world, int32_t body, float linearDamping) {
    m3BodyAt(world, body)->linearDamping = linearDamping;
    return m3_success;
}

m3Result m3Body_SetAngularDampingOp(m3World* world, int32_t body, float angularDamping) {
    m3BodyAt(world, body)->angularDamping = angularDamping;
    return m3_success;
}

m3Result m3Body_EnableBulletOp(m3World* world, int32_t body, bool enable) {
    m3BodyAt(world, body)->enableBullet = enable;
    return m3_success;
}

m3Result m3Body_EnableFastRotationOp(m3World* world, int32_t body, bool enable) {
    m3BodyAt(world, body)->enableFastRotation = enable;
    return m3_success;
}

bool m3Body_IsValidQuery(const m3World* world, m3BodyId body) {
    return m3Slots_Find(&m3DynamicsOf(world)->bodySlots, body.index1, body.generation) != M3_NONE;
}

int32_t m3World_GetBodiesQuery(const m3World* world, m3BodyId* bodies, int32_t capacity) {
    const m3Dynamics* dynamics = m3DynamicsOf(world);
    for (int32_t slot = 0, count = 0; slot < dynamics->bodySlots.end && count < capacity; ++slot) {
        if (m3Slots_IsLive(&dynamics->bodySlots, slot)) {
            bodies[count++] = m3BodyIdOf(dynamics, slot);
        }
    }
    return dynamics->bodySlots.liveCount;
}

int32_t m3Body_GetShapesQuery(const m3World* world, int32_t body, m3ShapeId* shapes,
                              int32_t capacity) {
    int32_t slot = m3BodyAt(world, body)->firstShape;
    for (int32_t count = 0; slot != M3_NONE && count < capacity; ++count) {
        shapes[count] = m3ShapeIdOf(m3DynamicsOf(world), slot);
        slot = m3ShapeAt(world, slot)->next;
    }
    return m3BodyAt(world, body)->shapeCount;
}

m3Bounds m3Body_GetBoundsQuery(const m3World* world, int32_t body) {
    const m3Body* record = m3BodyAt(world, body);
    m3Bounds bounds = {record->position, record->position};
    for (int32_t slot = record->firstShape; slot != M3_NONE; slot = m3ShapeAt(world, slot)->next) {
        m3Bounds own = m3ShapeBounds(m3DynamicsOf(world), m3ShapeAt(world, slot));
        bounds = slot == record->firstShape ? own : m3JoinBounds(bounds, own);
    }
    return bounds;
}

m3MotionLocks m3Body_GetMotionLocksQuery(const m3World* world, int32_t body) {
    uint8_t locks = m3BodyAt(world, body)->locks;
    int32_t linear = locks / m3_lockLinearX, angular = locks / m3_lockAngularX;
    return (m3MotionLocks){linear & 1,  linear & 2,  linear & 4,
                           angular & 1, angular & 2, angular & 4};
}

m3BodyType m3Body_GetTypeQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->type;
}

float m3Body_GetMassQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->mass;
}

m3Vec3 m3Body_GetLocalCenterQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->localCenter;
}

m3Mat3 m3Body_GetCentralInertiaQuery(const m3World* world, int32_t body) {
    return m3ScaleM(m3BodyAt(world, body)->mass, m3BodyAt(world, body)->unitInertia);
}

float m3Body_GetGravityScaleQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->gravityScale;
}

float m3Body_GetLinearDampingQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->linearDamping;
}

float m3Body_GetAngularDampingQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->angularDamping;
}

float m3Body_GetSleepThresholdQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->sleepThreshold;
}

bool m3Body_IsAwakeQuery(const m3World* world, int32_t body) {
    return !m3BodyAt(world, body)->isAsleep;
}

bool m3Body_IsEnabledQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->isEnabled;
}

bool m3Body_IsSleepEnabledQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->enableSleep;
}

bool m3Body_IsBulletEnabledQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->enableBullet;
}

bool m3Body_IsFastRotationEnabledQuery(const m3World* world, int32_t body) {
    return m3BodyAt(world, body)->enableFastRotation;
}

const char* m3Body_GetNameQuery(const m3World* world, int32_t body) {
    return m3DynamicsOf(world)->labels[body].name;
}

const char* m3Body_GetTagsQuery(const m3World* world, int32_t body) {
    return m3DynamicsOf(world)->labels[body].tags;
}
