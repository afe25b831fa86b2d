// Random convex colliders, and slow but plain answers about them to test against.
#pragma once

#include "check.h"
#include "collision/convex.h"

static const m3Allocator plainAllocator = {0};

static inline m3Vec3 randomDirection(Random* random) {
    return m3Rotate(randomRotation(random), m3AlongAxis(randomInt(random, 0, 2), 1.0f));
}

static inline m3Hull* buildHull(const m3Vec3* points, int32_t count) {
    m3Hull* hull = NULL;
    const char* reason = NULL;
    assert_int_equal(m3BuildHull(&plainAllocator, points, count, &hull, &reason), m3_success);
    return hull;
}

static inline m3Collider boxCollider(float x, float y, float z) {
    return (m3Collider){.type = m3_boxCollider, .halfExtents = {x, y, z}};
}
static inline m3Collider sphereCollider(float radius) {
    return (m3Collider){.type = m3_sphereCollider, .sphere = {M3_ZERO_VEC3, radius}};
}

// Along x.
static inline m3Collider capsuleCollider(float halfLength, float radius) {
    return (m3Collider){.type = m3_capsuleCollider,
                        .capsule = {{-halfLength, 0, 0}, {halfLength, 0, 0}, radius}};
}

static inline m3Collider boxShapedHull(m3Vec3 half) {
    m3BoxHull box;
    return (m3Collider){.type = m3_hullCollider,
                        .hull = buildHull(m3MakeBoxHull(&box, half)->vertices, 8)};
}

// About a metre across, around the origin.
static inline m3Collider randomCollider(Random* random, m3ColliderType type) {
    m3Collider collider = {.type = type};
    m3Vec3 size = randomVec3(random, 0.05f, 0.8f), center = randomVec3(random, -0.1f, 0.1f);
    if (type == m3_sphereCollider) {
        collider.sphere = (m3Sphere){center, size.x};
    } else if (type == m3_capsuleCollider) {
        m3Vec3 arm = m3Scale(size.y, randomDirection(random));
        collider.capsule = (m3Capsule){m3Sub(center, arm), m3Add(center, arm), 0.5f * size.x};
    } else if (type == m3_boxCollider) {
        collider.halfExtents = size;
    } else if (type == m3_planeCollider) {
        collider.plane = (m3Plane){randomDirection(random), center.x};
    } else {
        m3Vec3 points[40];
        int32_t count = randomInt(random, 6, 40);
        for (int32_t i = 0; i < count; i++) {
            points[i] = m3Add(center, m3MulEach(size, randomDirection(random)));
        }
        collider.hull = buildHull(points, count);
    }
    return collider;
}

static inline void freeCollider(m3Collider* collider) {
    if (collider->type == m3_hullCollider) {
        m3FreeHull(&plainAllocator, (m3Hull*)collider->hull);
    }
}

// A placed core: its points, and the normals and edge directions that may part it from another.
typedef struct Core {
    m3Vec3 points[M3_HULL_MAX_VERTICES], normals[M3_HULL_MAX_FACES], edges[M3_HULL_MAX_EDGES];
    int32_t pointCount, normalCount, edgeCount;
    float radius;
} Core;

static inline Core placeCore(const m3Collider* collider, m3Transform at) {
    Core core = {.radius = m3CoreRadius(collider)};
    if (collider->type == m3_sphereCollider) {
        core.points[core.pointCount++] = m3TransformPoint(at, collider->sphere.center);
    } else if (collider->type == m3_capsuleCollider) {
        core.points[core.pointCount++] = m3TransformPoint(at, collider->capsule.center1);
        core.points[core.pointCount++] = m3TransformPoint(at, collider->capsule.center2);
        core.edges[core.edgeCount++] = m3Sub(core.points[1], core.points[0]);
    } else {
        m3BoxHull box;
        const m3Hull* hull = m3AsHull(collider, &box);
        for (int32_t i = 0; i < hull->vertexCount; i++) {
            core.points[core.pointCount++] = m3TransformPoint(at, hull->vertices[i]);
        }
        for (int32_t i = 0; i < hull->faceCount; i++) {
            core.normals[core.normalCount++] = m3Rotate(at.rotation, hull->planes[i].normal);
        }
        for (int32_t i = 0; i < hull->edgeCount; i++) {
            core.edges[core.edgeCount++] =
                m3Sub(core.points[hull->edges[i].head], core.points[hull->edges[i].tail]);
        }
    }
    return core;
}

static inline float reachAlong(const Core* core, m3Vec3 direction) {
    float most = -FLT_MAX;
    for (int32_t i = 0; i < core->pointCount; i++) {
        most = m3Max(most, m3Dot(core->points[i], direction));
    }
    return most + core->radius;
}

static inline float gapAlong(const Core* a, const Core* b, m3Vec3 normal) {
    return m3IsZero(normal) ? -FLT_MAX : -reachAlong(b, m3Neg(normal)) - reachAlong(a, normal);
}

// The greatest gap along any face normal or cross product of edges.
static inline float bestAxisGap(const Core* a, const Core* b) {
    float best = -FLT_MAX;
    for (int32_t i = 0; i < a->normalCount; i++) {
        best = m3Max(best, gapAlong(a, b, a->normals[i]));
    }
    for (int32_t i = 0; i < b->normalCount; i++) {
        best = m3Max(best, gapAlong(a, b, m3Neg(b->normals[i])));
    }
    for (int32_t i = 0; i < a->edgeCount; i++) {
        for (int32_t j = 0; j < b->edgeCount; j++) {
            m3Vec3 across = m3Normalize(m3Cross(a->edges[i], b->edges[j]));
            best = m3Max(best, m3Max(gapAlong(a, b, across), gapAlong(a, b, m3Neg(across))));
        }
    }
    return best;
}

// The distance, or minus the depth.
static inline float signedDistance(const m3Collider* a, const m3Collider* b, m3Transform bInA) {
    Core coreB = placeCore(b, bInA);
    if (a->type == m3_planeCollider) {
        return -reachAlong(&coreB, m3Neg(a->plane.normal)) - a->plane.offset;
    }
    Core coreA = placeCore(a, M3_IDENTITY_TRANSFORM);
    float apart = m3CoreDistance(a, b, bInA).distance;
    bool areRound = m3IsRound(a) && m3IsRound(b);
    return apart > 0.0f || areRound ? apart - coreA.radius - coreB.radius
                                    : bestAxisGap(&coreA, &coreB);
}

// How far a point is outside a collider.
static inline float distanceTo(const m3Collider* collider, m3Vec3 point) {
    m3Vec3 closest;
    assert_true(m3Collider_ClosestPoint(collider, point, &closest));
    return m3Length(m3Sub(point, closest));
}
