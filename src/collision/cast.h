// Moving a convex shape along a line until it meets a collider.
//
// A cast finds the exact first touch. A touch that would never go deeper than M3_CAST_SKIN is no
// hit, so a shape can slide along the floor that it rests on, and over the seams in it.
#pragma once

#include "collision/convex.h"

// In metres, and less for a shape that is smaller than ten times this.
#define M3_CAST_SKIN 0.001f

// As much of a hull as its support function reads. The points may be flat, or lie inside.
typedef struct m3PointCloud {
    m3Hull hull;
    m3Vec3 vertices[M3_HULL_MAX_POINTS];
    m3QuadVec3 quads[M3_HULL_MAX_POINTS / 4];
} m3PointCloud;

// The shape that moves. It points into itself, so it cannot be copied.
typedef struct m3Caster {
    m3Collider whole;
    m3Collider inner; // less its skin
    float reach;      // from its origin
    m3PointCloud clouds[2];
} m3Caster;

// For a sphere, a capsule or a box.
void m3Caster_Set(m3Caster* caster, m3Collider collider);
void m3Caster_SetPoints(m3Caster* caster, const m3Vec3* points, int32_t count);

// The box around it, when it is turned about its origin.
m3Aabb m3Caster_Bounds(const m3Caster* caster, m3Quat rotation);

// One cast, in the frame of the collider that it may meet.
typedef struct m3Cast {
    const m3Caster* caster;
    m3Transform start;
    m3Vec3 translation;

    // The earliest hit so far. One that starts buried is at 0, and faces against the translation.
    bool hasHit;
    float fraction; // until there is one, the most that is wanted
    m3Vec3 point, normal;
} m3Cast;

// Returns hasHit.
bool m3Collider_Cast(const m3Collider* collider, m3Cast* cast);

// Keeps the hit on one convex part of a collider, whose origin is at `place`, if it is earlier.
void m3CastAtPart(m3Cast* cast, const m3Collider* part, m3Vec3 place);
