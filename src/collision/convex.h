// The calls of collider.h for pairs with no cells, and the parts that they are made of.
//
// A convex collider is a core (a point, a segment or a polyhedron) grown by a radius. Everything
// is in A's frame.
#pragma once

#include "collision/collider.h"
#include "geometry/hull.h"

static inline bool m3IsRound(const m3Collider* collider) {
    return collider->type == m3_sphereCollider || collider->type == m3_capsuleCollider;
}

static inline float m3CoreRadius(const m3Collider* collider) {
    if (collider->type == m3_sphereCollider) {
        return collider->sphere.radius;
    }
    return collider->type == m3_capsuleCollider ? collider->capsule.radius : 0.0f;
}

// The core's farthest point along a direction of any length. Not for a plane.
static inline m3Vec3 m3CoreSupport(const m3Collider* collider, m3Vec3 direction) {
    switch (collider->type) {
    case m3_sphereCollider:
        return collider->sphere.center;
    case m3_capsuleCollider: {
        const m3Capsule* capsule = &collider->capsule;
        bool second = m3Dot(m3Sub(capsule->center2, capsule->center1), direction) > 0.0f;
        return second ? capsule->center2 : capsule->center1;
    }
    case m3_boxCollider: {
        m3Vec3 half = collider->halfExtents;
        return (m3Vec3){direction.x < 0.0f ? -half.x : half.x,
                        direction.y < 0.0f ? -half.y : half.y,
                        direction.z < 0.0f ? -half.z : half.z};
    }
    default:
        return collider->hull->vertices[m3Hull_Support(collider->hull, direction)];
    }
}

// A box or a hull as a hull, which may be kept in `storage`.
static inline const m3Hull* m3AsHull(const m3Collider* collider, m3BoxHull* storage) {
    return collider->type == m3_hullCollider ? collider->hull
                                             : m3MakeBoxHull(storage, collider->halfExtents);
}

// Where a whole line is inside a solid, in fractions of a translation.
typedef struct m3Chord {
    double enter, exit;
    m3Vec3 normal; // where it enters
} m3Chord;

bool m3FindChord(const m3Collider* collider, m3Vec3 origin, m3Vec3 translation, m3Chord* chord);

typedef struct m3Distance {
    float distance; // zero when the cores touch or overlap, and then the rest means nothing
    m3Vec3 normal;  // from A to B
    m3Vec3 pointA, pointB;
} m3Distance;

// The nearest points of two cores, by GJK. Neither is a plane.
m3Distance m3CoreDistance(const m3Collider* a, const m3Collider* b, m3Transform bInA);

// False if they are not within `margin`. Sets the patch's materials to 0.
bool m3CollideConvex(const m3Collider* a, const m3Collider* b, m3Transform bInA, float margin,
                     m3PairHint* hint, m3Patch* patch);

// Gives a patch that has its normal up to four of the points: the deepest, and then those that
// span the most area, with a bias to the ones that touch.
void m3ReducePoints(m3Patch* patch, const m3PatchPoint* points, int32_t count);

// How much deeper than it started a shape may go before that is an impact, in metres.
static inline float m3ImpactAllowance(const m3Collider* b) {
    return m3Min(2.0f * M3_LINEAR_SLOP, 0.5f * m3Collider_InnerRadius(b));
}

// The axis, from A to B, along which the two are farthest apart or overlap least.
typedef m3Vec3 m3BestNormalFn(const m3Collider* a, const m3Collider* b, m3Transform bInA,
                              const void* context);

// The time of impact with any A that has m3CoreSupport and such a function.
float m3ImpactAlongAxes(const m3Collider* a, const m3Collider* b, const m3Sweep* sweep,
                        m3BestNormalFn* bestNormal, const void* context);

float m3ConvexTimeOfImpact(const m3Collider* a, const m3Collider* b, const m3Sweep* sweep);
