// From the patches that collision finds to the manifolds that the solver takes.
#pragma once

#include "dynamics/contact.h"
#include "dynamics/shape.h"

// How the frame of a patch, which is shape A's, lies against the two bodies.
typedef struct m3PatchFrame {
    m3Vec3 centerB; // B's centre of mass, in that frame
    m3Quat toAxesOfA, toAxesOfB;
} m3PatchFrame;

// A manifold with no impulses yet.
m3Manifold m3MakeManifold(const m3Patch* patch, const m3PatchFrame* frame, const m3Shape* a,
                          const m3Shape* b);

// Manifolds of one contact, with their point counts.
typedef struct m3ManifoldSet {
    m3Manifold manifolds[M3_MAX_PATCHES];
    int32_t pointCounts[M3_MAX_PATCHES];
    int32_t count;
} m3ManifoldSet;

// Hands the impulses of a contact's old manifolds to the new ones that take their place.
void m3InheritImpulses(m3ManifoldSet* fresh, const m3ManifoldSet* old);
