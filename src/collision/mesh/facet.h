// One triangle of a mesh against one convex shape, in that shape's frame.
//
// Alone, a triangle would push along any normal of its edges and corners, and a body that slides
// onto it would stumble. So such a normal is permitted only if the mesh falls away on every side of
// that edge or corner. Otherwise the triangle's own normal is tried in its place.
//
// In a point's id, the low half is the triangle's feature: corner k, edge k, or 0 for its face.
#pragma once

#include "collision/cells/patch_set.h"
#include "collision/manifold.h"
#include "geometry/mesh.h"

// The sine of the angle by which the mesh may rise beside a contact and still count as level.
#define M3_IGNORED_RISE 0.001f

typedef struct m3Facet {
    const m3Mesh* mesh;
    int32_t triangle;
    const m3Frame* frame; // of the shape, in the mesh's

    m3Plane plane;
    m3Vec3 corners[3];

    m3Plane walls[3]; // upright on each edge, facing out
} m3Facet;

static inline void m3Touch_Clear(m3Touch* touch) {
    touch->pointCount = 0;
    touch->separation = FLT_MAX;
}
static inline void m3Touch_Add(m3Touch* touch, m3PatchPoint point) {
    touch->points[touch->pointCount++] = point;
    touch->separation = m3Min(touch->separation, point.separation);
}

// Whether it has a point as near as the shape is known to come, so that no other normal is better.
static inline bool m3Touch_Confirms(const m3Touch* touch, float separation) {
    return touch->separation <= separation + 0.5f * M3_AXIS_BIAS;
}

// Sets only the plane, which rules most triangles out. m3Facet_Outline sets the rest.
m3Facet m3MakeFacet(const m3Mesh* mesh, int32_t triangle, const m3Frame* frame);

// For a shape that is still clear of the plane, the wall of a concave edge stands further out,
// where the plane is under the neighbour. So what comes up to a slope meets it before it is in it.
void m3Facet_Outline(m3Facet* facet, bool isClear);

// What only grazes the plane slides over an open edge, which may be the seam with another mesh.
bool m3Facet_Permits(const m3Facet* facet, uint32_t feature, m3Vec3 normal, bool isGrazing);

// A shape is on the side that its centre is on.
static inline bool m3Facet_Faces(const m3Facet* facet, m3Vec3 center) {
    return m3PlaneDistance(facet->plane, center) >= -M3_AXIS_BIAS;
}

static inline bool m3Facet_IsUnder(const m3Facet* facet, m3Vec3 point) {
    return m3PlaneDistance(facet->walls[0], point) <= M3_AXIS_BIAS &&
           m3PlaneDistance(facet->walls[1], point) <= M3_AXIS_BIAS &&
           m3PlaneDistance(facet->walls[2], point) <= M3_AXIS_BIAS;
}

// Whether a touch along the triangle's normal may stand in for a shorter way out that is not
// permitted. One that is far deeper belongs to a shape that is beside the triangle, not on it.
bool m3Facet_Believes(const m3Facet* facet, const m3Touch* touch, m3Vec3 center, float separation);

// The axis of greatest separation, or one that is past `margin`. Its kind is m3_noAxis for the
// triangle's back.
m3Axis m3Facet_FindAxis(const m3Facet* facet, const m3Hull* hull, float margin);

// These take a facet with no outline, and leave the touch without points if there is no contact.
void m3Facet_TouchHull(m3Facet* facet, const m3Hull* hull, float margin, m3Touch* touch);
void m3Facet_TouchRound(m3Facet* facet, m3Capsule round, float margin, m3Touch* touch);
void m3Facet_Touch(m3Facet* facet, const m3Collider* convex, float margin, m3Touch* touch);
