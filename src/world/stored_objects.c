// The durable state of the dynamics: settings, bodies and shapes.
//
// Each list follows its struct's order, so that neighbours are copied together. The ranges are
// those of the calls that set the fields.
#include "geometry/hull.h"
#include "world/limits.h"
#include "world/stored.h"

#define SETTING(member, ...) M3_STORED(m3Settings, member, __VA_ARGS__)
#define BODY(member, ...) M3_STORED(m3Body, member, __VA_ARGS__)
#define SHAPE(member, ...) M3_STORED(m3Shape, member, __VA_ARGS__)

#define POSITIVE M3_FROM(0), .excludesMin = true

static const m3Field settingFields[] = {
    SETTING(gravity, .limit = M3_ACCELERATION_LIMIT),
    SETTING(wind, .limit = M3_SPEED_LIMIT),
    SETTING(contactHertz, POSITIVE, .limit = M3_FREQUENCY_LIMIT),
    SETTING(contactDampingRatio, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    SETTING(contactPushSpeed, M3_FROM(0), .limit = M3_SPEED_LIMIT),
    SETTING(restitutionThreshold, M3_FROM(0), .limit = M3_SPEED_LIMIT),
    SETTING(hitEventThreshold, M3_FROM(0), .limit = M3_SPEED_LIMIT),
    SETTING(maxLinearSpeed, POSITIVE, .limit = M3_SPEED_LIMIT),
    SETTING(maxAngularSpeed, POSITIVE, .limit = M3_SPEED_LIMIT),
    SETTING(enableSleep, M3_ANY),
    SETTING(enableContinuous, M3_ANY),
};

static const m3Field bodyFields[] = {
    BODY(position, .limit = M3_POSITION_LIMIT),
    BODY(rotation, M3_ANY),
    BODY(linearVelocity, .limit = M3_SPEED_LIMIT),
    BODY(angularVelocity, .limit = M3_SPEED_LIMIT),
    BODY(force, M3_ANY),
    BODY(torque, M3_ANY),
    BODY(gravityScale, .limit = M3_RATIO_LIMIT),
    BODY(linearDamping, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    BODY(angularDamping, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    BODY(sleepThreshold, M3_FROM(0), .limit = M3_SPEED_LIMIT),
    BODY(restTime, M3_RANGE(0, M3_TIME_TO_SLEEP)),
    BODY(slickTime, M3_RANGE(0, M3_MAX_SLICK_TIME)),
    BODY(enableSleep, M3_ANY),
    BODY(enableBullet, M3_ANY),
    BODY(enableFastRotation, M3_ANY),
    BODY(hasTarget, M3_ANY),
    BODY(type, M3_RANGE(m3_staticBody, m3_dynamicBody)),
    BODY(locks, M3_RANGE(0, m3_allLocks)),
    BODY(isAsleep, M3_ANY),
    BODY(isEnabled, M3_ANY),
    BODY(target.position, .limit = M3_POSITION_LIMIT),
    BODY(target.rotation, .isOptional = true),
};

static const m3Field labelFields[] = {
    M3_STORED(m3BodyLabel, name, .isUnhashed = true),
    M3_STORED(m3BodyLabel, tags, .isUnhashed = true),
};

// A hull's points or a mesh follow its row; a chunk or a volume is found by its shape's slot.
static const m3Field shapeFields[] = {
    SHAPE(body, M3_FROM(0)),
    SHAPE(type, M3_RANGE(m3_sphereShape, m3_heightFieldShape)),
    SHAPE(isSensor, M3_ANY),
    SHAPE(enableHitEvents, M3_ANY),
    SHAPE(enablePreSolve, M3_ANY),
    SHAPE(groupIndex, M3_ANY),
    SHAPE(categoryBits, M3_ANY),
    SHAPE(maskBits, M3_ANY),
    SHAPE(local.position, .limit = M3_OFFSET_LIMIT),
    SHAPE(local.rotation, M3_ANY),
    SHAPE(geometry.first, .limit = M3_OFFSET_LIMIT),
    SHAPE(geometry.second, .limit = M3_OFFSET_LIMIT),
    SHAPE(geometry.size, .limit = M3_STATIC_EXTENT_LIMIT),
    SHAPE(surface.friction, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    SHAPE(surface.restitution, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    SHAPE(surface.rollingResistance, M3_FROM(0), .limit = M3_RATIO_LIMIT),
    SHAPE(surface.velocity, .limit = M3_SPEED_LIMIT),
    SHAPE(density, M3_FROM(0), .limit = M3_DENSITY_LIMIT),
};

static const m3Schema settingsTable = M3_TABLE("settings", m3Settings, settingFields);
const m3Schema m3_bodyTable = M3_TABLE("body", m3Body, bodyFields);
static const m3Schema labelTable = M3_TABLE("label", m3BodyLabel, labelFields);
static const m3Schema shapeTable = M3_TABLE("shape", m3Shape, shapeFields);

void m3WriteSettings(m3Writer* writer, const m3State* state) {
    m3Table table;
    m3WriteTable(writer, &settingsTable, &table);
    m3WriteRow(writer, &table, &state->dynamics.settings);
    if (writer->purpose != m3_hashing) {
        M3_WRITE(writer, state->stepCount);
    }
}

void m3ReadSettings(m3Reader* reader, m3State* state) {
    m3Table table;
    m3ReadTable(reader, &settingsTable, &table);
    m3ReadRow(reader, &table, &state->dynamics.settings);
    M3_READ(reader, state->stepCount);
}

typedef struct BodyRows {
    const m3Dynamics* dynamics;
    m3Table body, label;
} BodyRows;

static void writeBody(m3Writer* writer, int32_t slot, const void* context) {
    const BodyRows* rows = context;
    m3WriteRow(writer, &rows->body, &rows->dynamics->bodies[slot]);
    m3WriteRow(writer, &rows->label, &rows->dynamics->labels[slot]);
}

void m3WriteBodies(m3Writer* writer, const m3State* state) {
    BodyRows rows = {.dynamics = &state->dynamics};
    m3BeginObjects(writer, &state->dynamics.bodySlots);
    m3WriteTable(writer, &m3_bodyTable, &rows.body);
    m3WriteTable(writer, &labelTable, &rows.label);
    m3WriteObjects(writer, &state->dynamics.bodySlots, writeBody, &rows);
}

// What the step would take up must be there only if a call could have put it there.
static void checkPending(m3Reader* reader, const m3Body* body) {
    bool takesForce = body->type == m3_dynamicBody && body->isEnabled && !body->isAsleep;
    if (!takesForce && !(m3IsZero(body->force) && m3IsZero(body->torque))) {
        m3Reader_Fail(reader, m3_errorFormat, "a body that the step does not move holds a force");
    }
    if (body->hasTarget && m3DotQuat(body->target.rotation, body->target.rotation) == 0.0f) {
        m3Reader_Fail(reader, m3_errorFormat, "a target has no rotation");
    }
    if (body->hasTarget && !m3IsWithinReach(body->position, body->target.position)) {
        m3Reader_Fail(reader, m3_errorLimit, "a target is too far from its body");
    }
}

void m3ReadBodies(m3Reader* reader, m3State* state) {
    m3Slots* slots = &state->dynamics.bodySlots;
    m3Table bodies, labels;
    m3ReadSlots(reader, slots, "bodyCapacity");
    m3ReadTable(reader, &m3_bodyTable, &bodies);
    m3ReadTable(reader, &labelTable, &labels);
    for (int32_t slot = 0; slot < slots->end && !m3Reader_Failed(reader); ++slot) {
        m3Body* body = &state->dynamics.bodies[slot];
        if (m3Slots_IsLive(slots, slot) && m3ReadRow(reader, &bodies, body)) {
            checkPending(reader, body);
            m3ReadRow(reader, &labels, &state->dynamics.labels[slot]);
        }
    }
}

static void writeHull(m3Writer* writer, const m3Hull* hull) {
    if (writer->purpose == m3_hashing) {
        M3_WRITE(writer, hull->hash);
    } else {
        m3WriteCount(writer, (uint64_t)hull->pointCount);
        m3Write(writer, hull->points, (size_t)hull->pointCount * sizeof *hull->points);
    }
}

static void readHull(m3Reader* reader, m3Hulls* hulls, int32_t* slot) {
    m3Vec3 points[M3_MAX_HULL_POINTS];
    int32_t count = (int32_t)m3ReadCount(reader, M3_MAX_HULL_POINTS);
    m3Read(reader, points, (size_t)count * sizeof *points);
    for (int32_t i = 0; i < count; ++i) {
        if (m3MaxComponent(m3AbsEach(points[i])) > M3_OFFSET_LIMIT) {
            m3Reader_Fail(reader, m3_errorLimit, "a hull's point is past the limit");
        }
    }
    if (m3Reader_Failed(reader)) {
        return;
    }
    const char* reason = "";
    m3Result result = m3Hulls_Acquire(hulls, points, count, slot, &reason);
    if (result != m3_success) {
        m3Reader_Fail(reader, result == m3_errorCapacity ? result : m3_errorFormat,
                      "a hull cannot be built: %s", reason);
    }
}

static void writeShape(m3Writer* writer, int32_t slot, const void* context) {
    const m3Rows* rows = context;
    const m3Dynamics* dynamics = &rows->state->dynamics;
    const m3Shape* shape = &dynamics->shapes[slot];
    m3WriteRow(writer, &rows->table, shape);
    if (shape->type == m3_hullShape) {
        writeHull(writer, dynamics->hulls.shared[shape->geometry.content].hull);
    } else if (m3HasMesh(shape)) {
        m3WriteMesh(writer, dynamics, slot);
    }
}

void m3WriteShapes(m3Writer* writer, const m3State* state) {
    m3Rows rows = {.state = state};
    m3BeginObjects(writer, &state->dynamics.shapeSlots);
    m3WriteTable(writer, &shapeTable, &rows.table);
    m3BeginWritingMeshes(writer, &state->dynamics.meshes);
    m3WriteObjects(writer, &state->dynamics.shapeSlots, writeShape, &rows);
}

// Whether a create could have left it so.
static bool isGeometryOf(m3ShapeType type, m3Geometry geometry) {
    bool hasRadius = geometry.size > 0.0f && geometry.size <= M3_OFFSET_LIMIT;
    if (type == m3_capsuleShape) {
        return hasRadius;
    }
    if (!m3IsZero(geometry.second)) {
        return false;
    }
    switch (type) {
    case m3_sphereShape:
        return hasRadius;
    case m3_boxShape:
        return m3MinComponent(geometry.first) > 0.0f && geometry.size == 0.0f;
    case m3_planeShape:
        return m3Abs(m3LengthSquared(geometry.first) - 1.0f) < 1e-5f;
    default:
        return m3IsZero(geometry.first) && geometry.size == 0.0f;
    }
}

void m3ReadShapes(m3Reader* reader, m3State* state) {
    m3Dynamics* dynamics = &state->dynamics;
    m3Table table;
    m3ReadSlots(reader, &dynamics->shapeSlots, "shapeCapacity");
    m3ReadTable(reader, &shapeTable, &table);
    for (int32_t slot = 0; slot < dynamics->shapeSlots.end && !m3Reader_Failed(reader); ++slot) {
        m3Shape* shape = &dynamics->shapes[slot];
        if (!m3Slots_IsLive(&dynamics->shapeSlots, slot) || !m3ReadRow(reader, &table, shape)) {
            continue;
        }
        if (!isGeometryOf(shape->type, shape->geometry)) {
            m3Reader_Fail(reader, m3_errorFormat, "a shape's geometry does not suit its type");
        } else if (shape->type == m3_hullShape) {
            readHull(reader, &dynamics->hulls, &shape->geometry.content);
        } else if (m3HasMesh(shape)) {
            m3ReadMesh(reader, dynamics, slot);
        }
    }
}
