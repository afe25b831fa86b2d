// Sends each query on a collider to the code for cells, for meshes or for convex shapes.
#include "collision/cells/cells.h"
#include "collision/convex.h"
#include "collision/mesh/mesh_collider.h"
#include "collision/seams.h"
#include "geometry/segment.h"

static m3Vec3 closestInBall(m3Vec3 center, float radius, m3Vec3 point) {
    m3Vec3 offset = m3Sub(point, center);
    float distance = m3Length(offset);
    return distance <= radius ? point : m3MulAdd(center, radius / distance, offset);
}

static m3Vec3 closestInHull(const m3Collider* collider, m3Vec3 point) {
    const m3Hull* hull = collider->hull;
    if (m3PlaneDistance(hull->planes[m3Hull_FaceToward(hull, point)], point) <= 0.0f) {
        return point;
    }
    m3Collider speck = {.type = m3_sphereCollider, .sphere = {point, 0.0f}};
    m3Distance nearest = m3CoreDistance(collider, &speck, M3_IDENTITY_TRANSFORM);
    return nearest.distance > 0.0f ? nearest.pointA : point;
}

bool m3Collider_ClosestPoint(const m3Collider* collider, m3Vec3 point, m3Vec3* closest) {
    switch (collider->type) {
    case m3_sphereCollider:
        *closest = closestInBall(collider->sphere.center, collider->sphere.radius, point);
        return true;
    case m3_capsuleCollider: {
        m3Segment core = {collider->capsule.center1, collider->capsule.center2};
        *closest = closestInBall(m3Segment_Nearest(core, point), collider->capsule.radius, point);
        return true;
    }
    case m3_boxCollider:
        *closest = m3MinEach(m3MaxEach(point, m3Neg(collider->halfExtents)), collider->halfExtents);
        return true;
    case m3_hullCollider:
        *closest = closestInHull(collider, point);
        return true;
    case m3_planeCollider: {
        float height = m3Max(m3PlaneDistance(collider->plane, point), 0.0f);
        *closest = m3MulAdd(point, -height, collider->plane.normal);
        return true;
    }
    case m3_meshCollider:
        *closest = m3Mesh_ClosestPoint(collider->mesh.mesh, point);
        return true;
    default:
        return m3Cells_ClosestPoint(collider->cells, point, closest);
    }
}

bool m3Collider_CastRay(const m3Collider* collider, m3Vec3 origin, m3Vec3 translation,
                        float maxFraction, m3LocalHit* hit) {
    if (collider->type == m3_cellCollider) {
        return m3Cells_CastRay(collider->cells, origin, translation, maxFraction, hit);
    }
    if (collider->type == m3_meshCollider) {
        return m3Mesh_CastRay(collider->mesh.mesh, origin, translation, maxFraction, hit);
    }
    m3Chord chord;
    if (!m3FindChord(collider, origin, translation, &chord) || chord.enter < 0.0) {
        return false;
    }

    // Compared as a float, so that a hit is found again when its own fraction is the limit.
    float fraction = m3Abs((float)m3MinDouble(chord.enter, (double)FLT_MAX));
    if (fraction > maxFraction) {
        return false;
    }
    *hit = (m3LocalHit){.fraction = fraction, .normal = chord.normal};
    return true;
}

void m3Collider_Trace(const m3Collider* collider, m3Vec3 origin, m3Vec3 translation,
                      m3SpanFn* visit, void* context) {
    m3Chord chord;
    if (collider->type == m3_cellCollider) {
        m3Cells_Trace(collider->cells, origin, translation, visit, context);
    } else if (collider->type == m3_meshCollider) {
        m3Mesh_Trace(collider->mesh.mesh, origin, translation, visit, context);
    } else if (m3FindChord(collider, origin, translation, &chord) && chord.exit > 0.0 &&
               chord.enter < 1.0) {
        m3LocalSpan span = {m3MaxDouble(chord.enter, 0.0), m3MinDouble(chord.exit, 1.0), 0};
        visit(&span, context);
    }
}

int32_t m3Collide(const m3Collider* a, const m3Collider* b, m3Transform bInA, float margin,
                  m3PairHint* hint, m3Patch patches[M3_MAX_PATCHES]) {
    if (a->type == m3_meshCollider) {
        return m3Mesh_Collide(a->mesh, b, bInA, margin, patches);
    }
    if (a->type == m3_cellCollider || b->type == m3_cellCollider) {
        return m3Cells_Collide(a, b, bInA, margin, patches);
    }
    if (!m3CollideConvex(a, b, bInA, margin, hint, patches)) {
        return 0;
    }

    // Two boxes have seen to this already.
    bool mayTrip = a->type == m3_boxCollider && b->type != m3_boxCollider;
    return !(mayTrip && m3TripsOnBox(a->halfExtents, b, bInA, margin, patches));
}

float m3TimeOfImpact(const m3Collider* a, const m3Collider* b, const m3Sweep* sweep) {
    if (a->type == m3_cellCollider || b->type == m3_cellCollider) {
        return m3Cells_TimeOfImpact(a, b, sweep);
    }
    return a->type == m3_meshCollider ? m3Mesh_TimeOfImpact(a->mesh.mesh, b, sweep)
                                      : m3ConvexTimeOfImpact(a, b, sweep);
}
