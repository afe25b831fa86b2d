// From the patches that collision finds to the manifolds that the solver takes.
#pragma once

#include "dynamics/contact.h"
#include "dynamics/shape.h"

// How the frame of a patch, which is shape A's, lies against the two bodies.
typedef struct m3PatchFrame {
    m3Vec3 centerB; // B's centre of mass, in that frame
    m3Quat toAxesOfA, toAxesOfB;
    m3Quat fromShapeB;
} m3PatchFrame;

// The surface of a palette index or a mesh material, or else the shape's own.
m3Surface m3SurfaceOf(const m3Shape* shape, uint8_t material);

// Manifolds of one contact, with their point counts.
typedef struct m3ManifoldSet {
    m3Manifold manifolds[M3_MAX_PATCHES];
    m3Forces forces[M3_MAX_PATCHES];
    int32_t pointCounts[M3_MAX_PATCHES];
    int32_t count;
} m3ManifoldSet;

// Adds the manifold of a patch, with no forces yet.
void m3AddManifold(m3ManifoldSet* set, const m3Patch* patch, const m3PatchFrame* frame,
                   const m3Shape* a, const m3Shape* b);

// Hands the forces of a contact's old manifolds to the new ones that take their place.
void m3InheritForces(m3ManifoldSet* fresh, const m3ManifoldSet* old);

void m3ForgetForces(m3Forces* forces);

// From a manifold's anchor to one of its points, given its tangents in any axes.
static inline m3Vec3 m3ArmOf(const m3Manifold* manifold, int32_t point, m3Vec3 tangent,
                             m3Vec3 bitangent) {
    return m3MulAdd(m3Scale(manifold->arms1[point], bitangent), -manifold->arms2[point], tangent);
}

// A manifold where its bodies are now.
typedef struct m3WorldManifold {
    m3Vec3 normal;  // from A to B
    m3Vec3 tangent; // the first
    m3Pos3 anchor, points[M3_PATCH_POINTS];
    float separations[M3_PATCH_POINTS];
    int32_t pointCount;
    float impulse; // along the normal, over the last step
} m3WorldManifold;

m3WorldManifold m3PlaceManifold(const m3Dynamics* dynamics, int32_t slot, int32_t index);
