#include "collision/seams.h"

#include "collision/manifold.h"

// The cosine to a face's normal below which the patch is not that face's own. A patch of several
// points may belong to a face of B that is about to settle flat.
static float trippingCosine(const m3Patch* patch) {
    float lean = patch->pointCount == 1 ? 0.99999f : 0.9f;
    return m3Patch_Separation(patch) > 0.0f ? lean : 0.1f;
}

bool m3TripsOnBox(m3Vec3 half, const m3Collider* b, m3Transform bInA, float margin,
                  const m3Patch* patch) {
    m3Vec3 point = patch->points[0].position, heights = m3Sub(m3AbsEach(point), half);
    if ((heights.x > -margin) + (heights.y > -margin) + (heights.z > -margin) < 2) {
        return false;
    }
    float graze = m3GrazeDepth(m3Min(m3MinComponent(half), m3Collider_InnerRadius(b)));
    float tripping = trippingCosine(patch);
    m3Aabb bounds = m3Collider_Bounds(b, bInA);
    m3Vec3 gaps = m3Sub(m3MaxEach(bounds.lower, m3Neg(bounds.upper)), half);
    for (int32_t axis = 0; axis < 3; axis++) {
        if (m3Abs(m3Component(gaps, axis)) < graze &&
            m3Abs(m3Component(patch->normal, axis)) < tripping) {
            return true;
        }
    }
    return false;
}

// Of B's lowest point, from its bounds in a frame in which the plane's normal lies along y.
static float heightOver(m3Plane plane, const m3Collider* b, m3Transform bInA) {
    m3Vec3 up = plane.normal.y < 0.0f ? m3Neg(plane.normal) : plane.normal;
    m3Quat level = m3NormalizeQuat((m3Quat){-up.z, 0.0f, up.x, 1.0f + up.y});
    m3Aabb bounds =
        m3Collider_Bounds(b, (m3Transform){M3_ZERO_VEC3, m3MulQuat(level, bInA.rotation)});
    return m3PlaneDistance(plane, bInA.position) +
           (plane.normal.y < 0.0f ? -bounds.upper.y : bounds.lower.y);
}

bool m3TripsOnHull(const m3Hull* hull, const m3Collider* b, m3Transform bInA, float margin,
                   const m3Patch* patch) {
    float graze = m3GrazeDepth(m3Min(hull->innerRadius, m3Collider_InnerRadius(b)));
    float tripping = trippingCosine(patch);
    for (int32_t face = 0; face < hull->faceCount; face++) {
        m3Plane plane = hull->planes[face];
        if (m3PlaneDistance(plane, patch->points[0].position) > -margin &&
            m3Dot(plane.normal, patch->normal) < tripping &&
            m3Abs(heightOver(plane, b, bInA)) < graze) {
            return true;
        }
    }
    return false;
}
