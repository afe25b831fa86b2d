// Making and destroying convex shapes and planes, and the properties of every shape.
#include "geometry/cylinder.h"
#include "geometry/double3.h"
#include "geometry/hull.h"
#include "world/limits.h"
#include "world/shape_def.h"
#include "world/voxel.h"

static m3Result checkMassGain(const m3World* world, int32_t body, float gain) {
    const m3Body* record = m3BodyAt(world, body);
    bool isDynamic = record->type == m3_dynamicBody;
    return isDynamic ? m3CheckBodyMass(world, (double)record->mass + (double)gain) : m3_success;
}

static m3Result addShape(m3World* world, int32_t body, const m3ShapeDef* def, m3ShapeType type,
                         m3Geometry geometry, float unitMass, m3ShapeId* id) {
    m3Shape shape = m3ShapeFromDef(body, type, def);
    shape.geometry = geometry;
    m3Result result = m3DensityFor(world, def, unitMass, &shape.density);
    if (result == m3_success) {
        result = m3CheckShapeRoom(world, 1);
    }
    if (result == m3_success) {
        result = checkMassGain(world, body, shape.density * unitMass);
    }
    if (result == m3_success) {
        result = m3CheckLeversWith(world, m3Slots_Peek(&m3DynamicsOf(world)->shapeSlots), &shape);
    }
    if (result == m3_success) {
        *id = m3ShapeIdOf(m3DynamicsOf(world), m3AddShape(m3DynamicsOf(world), &shape, NULL));
        m3NoticeShape(&world->state->destruction, id->index1 - 1);
    }
    return result;
}

m3Result m3CreateSphereShapeOp(m3World* world, int32_t body, const m3ShapeDef* def,
                               const m3Sphere* sphere, m3ShapeId* id) {
    m3Collider collider = {.type = m3_sphereCollider, .sphere = *sphere};
    m3Geometry geometry = {.first = sphere->center, .size = sphere->radius};
    return addShape(world, body, def, m3_sphereShape, geometry, m3Collider_Mass(&collider).mass,
                    id);
}

m3Result m3CreateCapsuleShapeOp(m3World* world, int32_t body, const m3ShapeDef* def,
                                const m3Capsule* capsule, m3ShapeId* id) {
    m3Collider collider = {.type = m3_capsuleCollider, .capsule = *capsule};
    m3Geometry geometry = {
        .first = capsule->center1, .second = capsule->center2, .size = capsule->radius};
    return addShape(world, body, def, m3_capsuleShape, geometry, m3Collider_Mass(&collider).mass,
                    id);
}

m3Result m3CreateBoxShapeOp(m3World* world, int32_t body, const m3ShapeDef* def, m3Vec3 halfExtents,
                            m3ShapeId* id) {
    m3Collider collider = {.type = m3_boxCollider, .halfExtents = halfExtents};
    m3Geometry geometry = {.first = halfExtents};
    return addShape(world, body, def, m3_boxShape, geometry, m3Collider_Mass(&collider).mass, id);
}

// `field` is what is blamed for points that make no hull.
static m3Result addHull(m3World* world, int32_t body, const m3ShapeDef* def, const m3Vec3* points,
                        int32_t pointCount, const char* field, m3ShapeId* id) {
    // There is a hull's slot for each shape's, so that one is seen to be free first.
    m3Result result = m3CheckShapeRoom(world, 1);
    if (result != m3_success) {
        return result;
    }
    m3Hulls* hulls = &m3DynamicsOf(world)->hulls;
    m3Geometry geometry = {0};
    const char* reason = "";
    result = m3Hulls_Acquire(hulls, points, pointCount, &geometry.content, &reason);
    if (result == m3_errorCapacity) {
        return m3Refuse(world, result, "cannot make the hull: %s", reason);
    }
    if (result != m3_success) {
        return m3Misuse(world, result, field, "make no hull: %s", reason);
    }
    float unitMass = hulls->shared[geometry.content].hull->mass.mass;
    result = addShape(world, body, def, m3_hullShape, geometry, unitMass, id);
    if (result != m3_success) {
        m3Hulls_Release(hulls, geometry.content);
    }
    return result;
}

m3Result m3CreateHullShapeOp(m3World* world, int32_t body, const m3ShapeDef* def,
                             const m3Vec3* points, int32_t pointCount, m3ShapeId* id) {
    return addHull(world, body, def, points, pointCount, "points", id);
}

m3Result m3CreateCylinderShapeOp(m3World* world, int32_t body, const m3ShapeDef* def, float radius,
                                 float halfHeight, int32_t segments, m3ShapeId* id) {
    m3Vec3 points[2 * M3_MAX_CYLINDER_SEGMENTS];
    m3CylinderPoints(radius, halfHeight, segments, points);
    return addHull(world, body, def, points, 2 * segments, "radius and halfHeight", id);
}

m3Result m3CreatePlaneShapeOp(m3World* world, int32_t body, const m3ShapeDef* def,
                              const m3Plane* plane, m3ShapeId* id) {
    if (m3BodyAt(world, body)->type != m3_staticBody) {
        return m3Misuse(world, m3_errorInvalid, "body", "must be static to carry a plane");
    }
    if (m3IsZero(plane->normal)) {
        return m3Misuse(world, m3_errorInvalid, "plane.normal", "is zero");
    }
    if (def->mass > 0.0f) {
        return m3Misuse(world, m3_errorInvalid, "def.mass", "is set, but a plane has no mass");
    }
    // The offset is scaled with the normal, so that the solid is still where the host said.
    m3Double3 normal = m3Widen(plane->normal);
    double scale = 1.0 / m3LengthD(normal);
    double offset = scale * (double)plane->offset;
    if (fabs(offset) > (double)M3_STATIC_EXTENT_LIMIT) {
        return m3Misuse(world, m3_errorLimit, "plane.offset",
                        "is %g for a unit normal, past the limit of %g", offset,
                        (double)M3_STATIC_EXTENT_LIMIT);
    }
    m3Geometry geometry = {.first = m3Narrow(m3ScaleD(scale, normal)), .size = (float)offset};
    return addShape(world, body, def, m3_planeShape, geometry, 0.0f, id);
}

m3Result m3DestroyShapeOp(m3World* world, int32_t shape) {
    m3Result result = m3CheckLeversWith(world, shape, NULL);
    if (result == m3_success) {
        m3Destruction_RemoveShape(&world->state->destruction, shape);
    }
    return result;
}

static m3Result reshape(m3World* world, int32_t shape, m3ShapeType type, m3Geometry geometry,
                        const m3Collider* collider) {
    const m3Shape* record = m3ShapeAt(world, shape);
    if (!m3IsRoundShape(record)) {
        return m3Misuse(world, m3_errorInvalid, "shape", "is not a sphere or a capsule");
    }
    float gain = record->density * m3Collider_Mass(collider).mass - record->mass.mass;
    m3Result result = checkMassGain(world, record->body, gain);
    m3Shape changed = *record;
    changed.type = (uint8_t)type;
    changed.geometry = geometry;
    result = result == m3_success ? m3CheckLeversWith(world, shape, &changed) : result;
    if (result == m3_success) {
        m3Destruction_Reshape(&world->state->destruction, shape, type, geometry);
    }
    return result;
}

m3Result m3Shape_SetSphereOp(m3World* world, int32_t shape, const m3Sphere* sphere) {
    m3Collider collider = {.type = m3_sphereCollider, .sphere = *sphere};
    m3Geometry geometry = {.first = sphere->center, .size = sphere->radius};
    return reshape(world, shape, m3_sphereShape, geometry, &collider);
}

m3Result m3Shape_SetCapsuleOp(m3World* world, int32_t shape, const m3Capsule* capsule) {
    m3Collider collider = {.type = m3_capsuleCollider, .capsule = *capsule};
    m3Geometry geometry = {
        .first = capsule->center1, .second = capsule->center2, .size = capsule->radius};
    return reshape(world, shape, m3_capsuleShape, geometry, &collider);
}

m3Result m3Shape_SetDensityOp(m3World* world, int32_t shape, float density) {
    m3Shape* record = m3ShapeAt(world, shape);
    if (record->type == m3_volumeShape) {
        return m3SetVolumeMaterial(world, shape, density, record->surface);
    }
    if (m3BodyAt(world, record->body)->type == m3_dynamicBody) {
        float gain = (density - record->density) * m3Collider_Mass(&record->collider).mass;
        m3Shape changed = *record;
        changed.density = density;
        m3Result result = checkMassGain(world, record->body, gain);
        result = result == m3_success ? m3CheckLeversWith(world, shape, &changed) : result;
        if (result != m3_success) {
            return result;
        }
    }
    record->density = density;
    if (record->type == m3_voxelChunkShape) {
        m3RefreshVoxelShape(&world->state->destruction, shape);
    } else {
        m3RefreshDensity(m3DynamicsOf(world), shape);
    }
    return m3_success;
}

static m3Result setSurface(m3World* world, int32_t shape, m3Surface surface) {
    m3Shape* record = m3ShapeAt(world, shape);
    if (record->type == m3_volumeShape) {
        return m3SetVolumeMaterial(world, shape, record->density, surface);
    }
    record->surface = surface;
    m3ExpireManifolds(m3DynamicsOf(world), shape);
    return m3_success;
}

m3Result m3Shape_SetFrictionOp(m3World* world, int32_t shape, float friction) {
    m3Surface surface = m3ShapeAt(world, shape)->surface;
    surface.friction = friction;
    return setSurface(world, shape, surface);
}

m3Result m3Shape_SetRestitutionOp(m3World* world, int32_t shape, float restitution) {
    m3Surface surface = m3ShapeAt(world, shape)->surface;
    surface.restitution = restitution;
    return setSurface(world, shape, surface);
}

m3Result m3Shape_SetRollingResistanceOp(m3World* world, int32_t shape, float rollingResistance) {
    m3ShapeAt(world, shape)->surface.rollingResistance = rollingResistance;
    m3ExpireManifolds(m3DynamicsOf(world), shape);
    return m3_success;
}

// A belt that starts must move what sleeps on it.
m3Result m3Shape_SetSurfaceVelocityOp(m3World* world, int32_t shape, m3Vec3 surfaceVelocity) {
    m3ShapeAt(world, shape)->surface.velocity = surfaceVelocity;
    m3ExpireManifolds(m3DynamicsOf(world), shape);
    if (!m3IsZero(surfaceVelocity)) {
        m3WakeAround(m3DynamicsOf(world), shape);
        m3DisturbShape(&world->state->destruction, shape);
    }
    return m3_success;
}

m3Result m3Shape_EnableHitEventsOp(m3World* world, int32_t shape, bool enable) {
    m3DynamicsOf(world)->hitShapeCount += enable - m3ShapeAt(world, shape)->enableHitEvents;
    m3ShapeAt(world, shape)->enableHitEvents = enable;
    return m3_success;
}

m3Result m3Shape_EnablePreSolveOp(m3World* world, int32_t shape, bool enable) {
    m3ShapeAt(world, shape)->enablePreSolve = enable;
    return m3_success;
}

m3Result m3Shape_SetFilterOp(m3World* world, int32_t shape, uint64_t categoryBits,
                             uint64_t maskBits, int32_t groupIndex) {
    m3Shape changed = *m3ShapeAt(world, shape);
    changed.categoryBits = categoryBits;
    changed.maskBits = maskBits;
    changed.groupIndex = groupIndex;
    m3Result result = m3HasCells(&changed) ? m3_success : m3CheckLeversWith(world, shape, &changed);
    if (result == m3_success) {
        *m3ShapeAt(world, shape) = changed;
        m3RefreshFilter(m3DynamicsOf(world), shape);
        m3DisturbShape(&world->state->destruction, shape);
    }
    return result;
}

// Asking another kind of shape is a misuse, and gives zeros.
static m3Geometry geometryOf(const m3World* world, int32_t shape, m3ShapeType type,
                             const char* kind) {
    if (m3ShapeAt(world, shape)->type == type) {
        return m3ShapeAt(world, shape)->geometry;
    }
    m3Misuse(world, m3_errorInvalid, "shape", "is not a %s", kind);
    return (m3Geometry){.content = M3_NONE};
}

m3Sphere m3Shape_GetSphereQuery(const m3World* world, int32_t shape) {
    m3Geometry geometry = geometryOf(world, shape, m3_sphereShape, "sphere");
    return (m3Sphere){geometry.first, geometry.size};
}

m3Capsule m3Shape_GetCapsuleQuery(const m3World* world, int32_t shape) {
    m3Geometry geometry = geometryOf(world, shape, m3_capsuleShape, "capsule");
    return (m3Capsule){geometry.first, geometry.second, geometry.size};
}

m3Vec3 m3Shape_GetHalfExtentsQuery(const m3World* world, int32_t shape) {
    return geometryOf(world, shape, m3_boxShape, "box").first;
}

m3Plane m3Shape_GetPlaneQuery(const m3World* world, int32_t shape) {
    m3Geometry geometry = geometryOf(world, shape, m3_planeShape, "plane");
    return (m3Plane){geometry.first, geometry.size};
}

int32_t m3Shape_GetHullPointsQuery(const m3World* world, int32_t shape, m3Vec3* points,
                                   int32_t capacity) {
    int32_t content = geometryOf(world, shape, m3_hullShape, "hull").content;
    if (content == M3_NONE) {
        return 0;
    }
    const m3Hull* hull = m3DynamicsOf(world)->hulls.shared[content].hull;
    for (int32_t i = 0; i < m3MinInt(capacity, hull->vertexCount); ++i) {
        points[i] = hull->vertices[i];
    }
    return hull->vertexCount;
}

bool m3Shape_IsValidQuery(const m3World* world, m3ShapeId shape) {
    const m3Slots* slots = &m3DynamicsOf(world)->shapeSlots;
    return m3Slots_Find(slots, shape.index1, shape.generation) != M3_NONE;
}

float m3Shape_GetMassQuery(const m3World* world, int32_t shape) {
    const m3Shape* record = m3ShapeAt(world, shape);
    if (!m3HasCells(record)) {
        return record->mass.mass;
    }
    return m3CellInfoOf(&world->state->destruction, shape, record->density).mass.mass;
}

m3ShapeType m3Shape_GetTypeQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->type;
}

m3BodyId m3Shape_GetBodyQuery(const m3World* world, int32_t shape) {
    return m3BodyIdOf(m3DynamicsOf(world), m3ShapeAt(world, shape)->body);
}

m3Bounds m3Shape_GetBoundsQuery(const m3World* world, int32_t shape) {
    return m3ShapeBounds(m3DynamicsOf(world), m3ShapeAt(world, shape));
}

float m3Shape_GetDensityQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->density;
}

float m3Shape_GetFrictionQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->surface.friction;
}

float m3Shape_GetRestitutionQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->surface.restitution;
}

float m3Shape_GetRollingResistanceQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->surface.rollingResistance;
}

m3Vec3 m3Shape_GetSurfaceVelocityQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->surface.velocity;
}

bool m3Shape_AreHitEventsEnabledQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->enableHitEvents;
}

bool m3Shape_IsPreSolveEnabledQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->enablePreSolve;
}

bool m3Shape_IsSensorQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->isSensor;
}

uint64_t m3Shape_GetCategoryBitsQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->categoryBits;
}

uint64_t m3Shape_GetMaskBitsQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->maskBits;
}

int32_t m3Shape_GetGroupIndexQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->groupIndex;
}

m3Vec3 m3Shape_GetLocalPositionQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->local.position;
}

m3Quat m3Shape_GetLocalRotationQuery(const m3World* world, int32_t shape) {
    return m3ShapeAt(world, shape)->local.rotation;
}
