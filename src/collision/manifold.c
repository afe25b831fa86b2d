// Picks the routine for a convex pair, meets planes, and cuts a patch down to four points.
#include "collision/manifold.h"

// Each choice must beat an earlier one by this ratio, so that rounding cannot swap equals.
#define CLEARLY 1.02f

// What a point's spread is worth: all when it touches, less the farther above the deepest it is.
static float worthOf(const m3PatchPoint* point, float floor) {
    return M3_LINEAR_SLOP / (M3_LINEAR_SLOP + m3Max(point->separation - floor, 0.0f));
}

// Twice the area that a point adds on the outside of the patch's polygon, and at which side.
static float areaOutside(const m3Patch* patch, m3Vec3 point, int32_t* side) {
    float most = 0.0f;
    for (int32_t i = 0; i < patch->pointCount; i++) {
        m3Vec3 from = patch->points[i].position;
        m3Vec3 to = patch->points[i + 1 < patch->pointCount ? i + 1 : 0].position;
        float area = m3Dot(m3Cross(m3Sub(point, from), m3Sub(to, from)), patch->normal);
        if (area > most) {
            most = area;
            *side = i;
        }
    }
    return most;
}

// Adds the point that widens the patch most, and keeps its points counter-clockwise.
static bool widen(m3Patch* patch, const m3PatchPoint* points, int32_t count, float floor) {
    int32_t best = -1, bestSide = 0;
    float bestScore = 1e-10f;
    for (int32_t i = 0; i < count; i++) {
        int32_t side = 0;
        m3Vec3 offset = m3Sub(points[i].position, patch->points[0].position);
        float spread = patch->pointCount == 1 ? m3LengthSquared(m3Cross(offset, patch->normal))
                                              : areaOutside(patch, points[i].position, &side);
        float score = spread * worthOf(&points[i], floor);
        if (score > CLEARLY * bestScore) {
            best = i;
            bestSide = side;
            bestScore = score;
        }
    }
    if (best < 0) {
        return false;
    }
    for (int32_t i = patch->pointCount++; i > bestSide + 1; i--) {
        patch->points[i] = patch->points[i - 1];
    }
    patch->points[bestSide + 1] = points[best];
    return true;
}

void m3ReducePoints(m3Patch* patch, const m3PatchPoint* points, int32_t count) {
    if (count <= M3_PATCH_POINTS) {
        patch->pointCount = count;
        for (int32_t i = 0; i < count; i++) {
            patch->points[i] = points[i];
        }
        return;
    }
    float least = points[0].separation;
    for (int32_t i = 1; i < count; i++) {
        least = m3Min(least, points[i].separation);
    }

    // Of the points that are as good as the deepest, an outermost one, the same in every step.
    m3Vec3 sideways = m3Cross(patch->normal, (m3Vec3){0.83f, 0.31f, 0.47f});
    int32_t first = 0;
    float farthest = -FLT_MAX;
    for (int32_t i = 0; i < count; i++) {
        float reach = m3Dot(points[i].position, sideways);
        if (points[i].separation <= least + 0.4f * M3_AXIS_BIAS && reach > farthest) {
            first = i;
            farthest = reach;
        }
    }
    patch->points[0] = points[first];
    patch->pointCount = 1;
    while (patch->pointCount < M3_PATCH_POINTS && widen(patch, points, count, m3Max(least, 0.0f))) {
    }
}

// A sphere is a capsule of no length.
static m3Capsule placeRound(const m3Collider* round, m3Transform transform) {
    if (round->type == m3_sphereCollider) {
        m3Vec3 center = m3TransformPoint(transform, round->sphere.center);
        return (m3Capsule){center, center, round->sphere.radius};
    }
    return (m3Capsule){m3TransformPoint(transform, round->capsule.center1),
                       m3TransformPoint(transform, round->capsule.center2), round->capsule.radius};
}

// Only the vertices of the face that is turned to the plane count, or a small hull's far side
// would be among them.
static void collidePlaneHull(m3Plane plane, const m3Hull* hull, m3Transform bInA, float margin,
                             m3Patch* patch) {
    m3Vec3 down = m3InvRotate(bInA.rotation, m3Neg(plane.normal));
    float height = m3PlaneDistance(plane, bInA.position);
    int32_t face = m3Hull_FaceAt(hull, m3Hull_Support(hull, down), down);
    m3PatchPoint points[M3_HULL_MAX_VERTICES];
    int32_t count = 0;
    for (int32_t i = hull->faceStarts[face]; i < hull->faceStarts[face + 1]; i++) {
        uint32_t vertex = hull->corners[i].vertex;
        float separation = height - m3Dot(down, hull->vertices[vertex]);
        if (separation <= margin) {
            m3Vec3 position = m3TransformPoint(bInA, hull->vertices[vertex]);
            points[count++] = (m3PatchPoint){m3MulAdd(position, -0.5f * separation, plane.normal),
                                             separation, (M3_VERTEX_FEATURE | vertex) << 16};
        }
    }
    patch->normal = plane.normal;
    m3ReducePoints(patch, points, count);
}

// Rounding in a rotation moves a large box's corners far more than a small one's.
static bool isMuchLargerBox(const m3Collider* a, const m3Collider* b) {
    return a->type == m3_boxCollider && b->type == m3_boxCollider &&
           m3MaxComponent(a->halfExtents) > 16.0f * m3MaxComponent(b->halfExtents);
}

static void collideInOrder(const m3Collider* a, const m3Collider* b, m3Transform bInA, float margin,
                           m3PairHint* hint, m3Patch* patch) {
    m3BoxHull boxA, boxB;
    if (m3IsRound(b)) {
        m3CollideRound(a, placeRound(b, bInA), margin, patch);
    } else if (a->type == m3_planeCollider) {
        collidePlaneHull(a->plane, m3AsHull(b, &boxB), bInA, margin, patch);
    } else if (a->type == m3_boxCollider && b->type == m3_boxCollider) {
        m3Frame frame = m3MakeFrame(bInA);
        m3CollideBoxes(a->halfExtents, b->halfExtents, &frame, margin, hint, patch);
    } else {
        m3HullPair pair = {m3AsHull(a, &boxA), m3AsHull(b, &boxB), m3MakeFrame(bInA)};
        m3CollideHulls(&pair, margin, hint, patch);
    }
}

bool m3CollideConvex(const m3Collider* a, const m3Collider* b, m3Transform bInA, float margin,
                     m3PairHint* hint, m3Patch* patch) {
    patch->normal = M3_ZERO_VEC3;
    patch->pointCount = 0;
    patch->materialA = patch->materialB = 0;
    if ((m3IsRound(a) && !m3IsRound(b)) || isMuchLargerBox(b, a)) {
        collideInOrder(b, a, m3InvertTransform(bInA), margin, hint, patch);
        m3Frame frame = m3MakeFrame(bInA);
        m3Patch_Flip(patch, &frame);
    } else {
        collideInOrder(a, b, bInA, margin, hint, patch);
    }
    return patch->pointCount > 0;
}
