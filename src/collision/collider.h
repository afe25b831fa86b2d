// A shape's geometry in its own frame, and everything that the engine asks of it.
//
// These calls know nothing of bodies or worlds. Each is a pure function of its arguments that
// allocates nothing, so any number of workers may run them at once.
#pragma once

#include "geometry/mass.h"

typedef struct m3Hull m3Hull;         // geometry/hull.h
typedef struct m3CellView m3CellView; // collision/cells/view.h
typedef struct m3Mesh m3Mesh;         // geometry/mesh.h

typedef struct m3MeshView {
    const m3Mesh* mesh;
    const uint8_t* materials; // from 0 to 7 for each triangle, or null
} m3MeshView;

typedef enum m3ColliderType {
    m3_sphereCollider,
    m3_capsuleCollider,
    m3_boxCollider,
    m3_hullCollider,
    m3_planeCollider,
    m3_cellCollider, // a chunk or a volume
    m3_meshCollider, // or a height field: a surface with a front, and no inside
} m3ColliderType;

typedef struct m3Collider {
    m3ColliderType type;
    union {
        m3Sphere sphere;
        m3Capsule capsule;
        m3Vec3 halfExtents;
        const m3Hull* hull;
        m3Plane plane;
        const m3CellView* cells;
        m3MeshView mesh;
    };
} m3Collider;

// Measures. A plane has none of them, and a mesh has only bounds.

// The box around a collider that has been placed by `transform`.
m3Aabb m3Collider_Bounds(const m3Collider* collider, m3Transform transform);

// At a density of 1. Not for cells, whose mass comes from their palette.
m3MassData m3Collider_Mass(const m3Collider* collider);

// Half its least thickness: a move shorter than this cannot carry it through anything.
float m3Collider_InnerRadius(const m3Collider* collider);

// How far it reaches from a point, or a little more.
float m3Collider_Reach(const m3Collider* collider, m3Vec3 from);

// The area of its shadow along a unit direction.
float m3Collider_ShadowArea(const m3Collider* collider, m3Vec3 direction);

// Queries

// The solid's nearest point, which is `point` itself when that is inside. False if it is empty.
bool m3Collider_ClosestPoint(const m3Collider* collider, m3Vec3 point, m3Vec3* closest);

typedef struct m3LocalHit {
    float fraction;
    m3Vec3 normal;
    int32_t cell[3]; // zero unless the collider has cells
} m3LocalHit;

// Where origin + fraction * translation first enters the solid, for fractions up to `maxFraction`.
// A ray does not hit the solid that it starts in.
bool m3Collider_CastRay(const m3Collider* collider, m3Vec3 origin, m3Vec3 translation,
                        float maxFraction, m3LocalHit* hit);

// A stretch of a ray that is inside the solid, in fractions from 0 to 1.
typedef struct m3LocalSpan {
    double enter, exit;
    uint8_t material; // the palette index of a collider that has one, else 0
} m3LocalSpan;

// Returns false to end the trace.
typedef bool m3SpanFn(const m3LocalSpan* span, void* context);

// Visits the spans in order. A ray that starts inside enters at 0; one that ends inside exits at 1.
void m3Collider_Trace(const m3Collider* collider, m3Vec3 origin, m3Vec3 translation,
                      m3SpanFn* visit, void* context);

// Contacts

enum {
    M3_PATCH_POINTS = 4,
    M3_MAX_PATCHES = 8
};

typedef struct m3PatchPoint {
    m3Vec3 position;  // midway between the two surfaces
    float separation; // negative when they overlap
    uint32_t id;      // the same from step to step while the same features meet
} m3PatchPoint;

// Points of contact that share a normal.
typedef struct m3Patch {
    m3Vec3 normal; // from A to B
    int32_t pointCount;
    m3PatchPoint points[M3_PATCH_POINTS];
    uint8_t materialA, materialB; // a side's palette index or mesh material, else 0
} m3Patch;

// What one call leaves to speed up the next on the same pair. It starts as zero, and comes back
// from snapshots, so any bits at all must be safe.
typedef uint32_t m3PairHint;

// Where two colliders are within `margin` of each other, in A's frame, deepest patch first.
// Two convex shapes give at most one. B is never a plane or a mesh.
int32_t m3Collide(const m3Collider* a, const m3Collider* b, m3Transform bInA, float margin,
                  m3PairHint* hint, m3Patch patches[M3_MAX_PATCHES]);

// Continuous collision

// A collider's motion over a step: the pivot moves along a line, and the rotation by m3LerpQuat.
typedef struct m3Sweep {
    m3Vec3 localPivot; // in the collider's frame
    m3Vec3 pivot1, pivot2;
    m3Quat rotation1, rotation2;
} m3Sweep;

static inline m3Transform m3SweepAt(const m3Sweep* sweep, float fraction) {
    m3Quat rotation = m3LerpQuat(sweep->rotation1, sweep->rotation2, fraction);
    m3Vec3 pivot = m3Lerp(sweep->pivot1, sweep->pivot2, fraction);
    return (m3Transform){m3Sub(pivot, m3Rotate(rotation, sweep->localPivot)), rotation};
}

// The fraction of B's sweep, given in A's frame, at which it must stop so as not to go deep into
// or through A; 1 if it need not. There the two are within M3_LINEAR_SLOP of each other, or
// overlap a little. Sliding or rolling along a surface, over its seams too, is no impact.
float m3TimeOfImpact(const m3Collider* a, const m3Collider* b, const m3Sweep* sweep);
