// A collider's bounds, mass, radii and shadow. A plane, which has none, measures as a point.
#include "collision/cells/cells.h"
#include "collision/convex.h"
#include "geometry/mesh.h"

static m3Aabb hullBounds(const m3Hull* hull, m3Transform transform) {
    m3Mat3 rows = m3Transpose(m3MatrixFromQuat(transform.rotation));
    m3Quad far = m3QuadSplat(FLT_MAX);
    m3QuadVec3 lower = {far, far, far}, upper = {-far, -far, -far};
    for (int32_t i = 0; i < m3QuadCount(hull->vertexCount); i++) {
        const m3QuadVec3* vertices = &hull->vertexQuads[i];
        m3Quad x = m3QuadDot(vertices, rows.cx);
        m3Quad y = m3QuadDot(vertices, rows.cy);
        m3Quad z = m3QuadDot(vertices, rows.cz);
        lower = (m3QuadVec3){m3QuadMin(lower.x, x), m3QuadMin(lower.y, y), m3QuadMin(lower.z, z)};
        upper = (m3QuadVec3){m3QuadMax(upper.x, x), m3QuadMax(upper.y, y), m3QuadMax(upper.z, z)};
    }
    m3Vec3 below = {m3QuadTop(-lower.x)[0], m3QuadTop(-lower.y)[0], m3QuadTop(-lower.z)[0]};
    m3Vec3 above = {m3QuadTop(upper.x)[0], m3QuadTop(upper.y)[0], m3QuadTop(upper.z)[0]};
    return (m3Aabb){m3Sub(transform.position, below), m3Add(transform.position, above)};
}

m3Aabb m3Collider_Bounds(const m3Collider* collider, m3Transform transform) {
    switch (collider->type) {
    case m3_sphereCollider: {
        m3Vec3 center = m3TransformPoint(transform, collider->sphere.center);
        return m3GrowAabb((m3Aabb){center, center}, collider->sphere.radius);
    }
    case m3_capsuleCollider: {
        m3Vec3 a = m3TransformPoint(transform, collider->capsule.center1);
        m3Vec3 b = m3TransformPoint(transform, collider->capsule.center2);
        return m3GrowAabb((m3Aabb){m3MinEach(a, b), m3MaxEach(a, b)}, collider->capsule.radius);
    }
    case m3_boxCollider: {
        m3Vec3 half = m3MulMV(m3AbsM(m3MatrixFromQuat(transform.rotation)), collider->halfExtents);
        return (m3Aabb){m3Sub(transform.position, half), m3Add(transform.position, half)};
    }
    case m3_hullCollider:
        return hullBounds(collider->hull, transform);
    case m3_cellCollider:
        return m3Cells_Bounds(collider->cells, transform);
    case m3_meshCollider:
        return m3Mesh_Bounds(collider->mesh.mesh, transform);
    default:
        return (m3Aabb){transform.position, transform.position};
    }
}

// A cylinder and two half balls, each of whose centres of mass is 3r/8 beyond the cylinder's end.
static m3MassData capsuleMass(m3Capsule capsule) {
    m3Vec3 along = m3Sub(capsule.center2, capsule.center1);
    float h = m3Length(along), r = capsule.radius;
    float height = h + (4.0f / 3.0f) * r; // of a cylinder of the same volume
    float shaft = h / height, ends = 1.0f - shaft;
    float axial = (0.5f * shaft + 0.4f * ends) * r * r;
    float transverse = shaft * (0.25f * r * r + h * h / 12.0f) +
                       ends * (0.4f * r * r + 0.25f * h * h + 0.375f * h * r);

    m3Vec3 u = m3Normalize(along);
    m3Mat3 onAxis = {m3Scale(u.x, u), m3Scale(u.y, u), m3Scale(u.z, u)};
    return (m3MassData){
        M3_PI * r * r * height, m3MulAdd(capsule.center1, 0.5f, along),
        m3AddMM(m3Diagonal(m3Splat(transverse)), m3ScaleM(axial - transverse, onAxis))};
}

m3MassData m3Collider_Mass(const m3Collider* collider) {
    switch (collider->type) {
    case m3_sphereCollider: {
        float r = collider->sphere.radius;
        return (m3MassData){(4.0f / 3.0f) * M3_PI * r * r * r, collider->sphere.center,
                            m3Diagonal(m3Splat(0.4f * r * r))};
    }
    case m3_capsuleCollider:
        return capsuleMass(collider->capsule);
    case m3_boxCollider: {
        m3Vec3 h = collider->halfExtents, s = m3MulEach(h, h);
        m3Vec3 moments = {(s.y + s.z) / 3.0f, (s.x + s.z) / 3.0f, (s.x + s.y) / 3.0f};
        return (m3MassData){8.0f * h.x * h.y * h.z, M3_ZERO_VEC3, m3Diagonal(moments)};
    }
    case m3_hullCollider:
        return collider->hull->mass;
    default:
        return (m3MassData){0};
    }
}

float m3Collider_InnerRadius(const m3Collider* collider) {
    switch (collider->type) {
    case m3_boxCollider:
        return m3MinComponent(collider->halfExtents);
    case m3_hullCollider:
        return collider->hull->innerRadius;
    case m3_cellCollider:
        return m3Cells_InnerRadius(collider->cells);
    default:
        return m3CoreRadius(collider);
    }
}

float m3Collider_Reach(const m3Collider* collider, m3Vec3 from) {
    switch (collider->type) {
    case m3_sphereCollider:
        return m3Length(m3Sub(collider->sphere.center, from)) + collider->sphere.radius;
    case m3_capsuleCollider: {
        const m3Capsule* capsule = &collider->capsule;
        return capsule->radius + m3Max(m3Length(m3Sub(capsule->center1, from)),
                                       m3Length(m3Sub(capsule->center2, from)));
    }
    case m3_boxCollider:
        return m3Length(m3Add(m3AbsEach(from), collider->halfExtents));
    case m3_hullCollider:
        return m3Hull_Reach(collider->hull, from);
    case m3_cellCollider:
        return m3Cells_Reach(collider->cells, from);
    default:
        return 0.0f;
    }
}

// The faces towards the light cover the shadow once, and those away from it once more.
static float hullShadow(const m3Hull* hull, m3Vec3 direction) {
    float sum = 0.0f;
    for (int32_t face = 0; face < hull->faceCount; face++) {
        int32_t first = hull->faceStarts[face];
        m3Vec3 origin = hull->vertices[hull->corners[first].vertex];
        for (int32_t i = first + 2; i < hull->faceStarts[face + 1]; i++) {
            m3Vec3 a = m3Sub(hull->vertices[hull->corners[i - 1].vertex], origin);
            m3Vec3 b = m3Sub(hull->vertices[hull->corners[i].vertex], origin);
            sum += m3Abs(m3Dot(m3Cross(a, b), direction));
        }
    }
    return 0.25f * sum;
}

float m3Collider_ShadowArea(const m3Collider* collider, m3Vec3 direction) {
    float r = m3CoreRadius(collider);
    switch (collider->type) {
    case m3_sphereCollider:
        return M3_PI * r * r;
    case m3_capsuleCollider: {
        m3Vec3 along = m3Sub(collider->capsule.center2, collider->capsule.center1);
        return M3_PI * r * r + 2.0f * r * m3Length(m3Cross(along, direction));
    }
    case m3_boxCollider: {
        m3Vec3 h = collider->halfExtents;
        return 4.0f * m3Dot((m3Vec3){h.y * h.z, h.x * h.z, h.x * h.y}, m3AbsEach(direction));
    }
    case m3_hullCollider:
        return hullShadow(collider->hull, direction);
    case m3_cellCollider:
        return m3Cells_ShadowArea(collider->cells, direction);
    default:
        return 0.0f;
    }
}
