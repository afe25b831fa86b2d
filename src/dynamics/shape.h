// Shapes: a body's geometry, material and filter.
//
// As with bodies, the fields marked "stored" are durable state and the others are derived.
#pragma once

#include <mortar/mortar.h>

#include "collision/collider.h"

typedef struct m3Dynamics m3Dynamics;

typedef struct m3Surface {
    float friction, restitution, rollingResistance;
    m3Vec3 velocity; // of a conveyor, in the shape's axes
} m3Surface;

// A shape's geometry as it is stored. What its type does not use is zero.
typedef struct m3Geometry {
    m3Vec3 first;    // a centre, a box's half extents, or a plane's unit normal
    m3Vec3 second;   // a capsule's other centre
    float size;      // a radius, or a plane's offset
    int32_t content; // a slot among the hulls or the meshes
} m3Geometry;

// What the owner of a shape's cells knows about them. The pointers last as long as the shape.
typedef struct m3CellInfo {
    const m3CellView* view;
    const m3Surface* surfaces; // by palette index, or null to use the shape's own
    m3MassData mass;           // in kg, in the shape's frame; read only on a dynamic body
} m3CellInfo;

typedef struct m3Shape {
    // Stored.
    _Alignas(64) int32_t body;
    uint8_t type; // an m3ShapeType
    bool isSensor, enableHitEvents, enablePreSolve;
    int32_t groupIndex;
    uint64_t categoryBits, maskBits;
    m3Transform local;
    m3Geometry geometry;
    m3Surface surface;
    float density;
    struct m3MeshPaint* paint; // a mesh's own materials, or null

    // Cache: holds the shape and its next move, with room to spare. Zero for a plane, and on a
    // disabled body.
    m3Bounds fatBounds;

    m3Collider collider;
    const m3Surface* cellSurfaces;
    m3MassData mass;
    float innerRadius;
    int32_t previous, next; // on its body
    int32_t firstEdge;      // of its contacts; see dynamics/contact.h
    int32_t contactCount;
} m3Shape;

static inline bool m3HasMesh(const m3Shape* shape) {
    return shape->type == m3_meshShape || shape->type == m3_heightFieldShape;
}

static inline bool m3IsRoundShape(const m3Shape* shape) {
    return shape->type == m3_sphereShape || shape->type == m3_capsuleShape;
}

// Takes a slot, which the caller has seen to be free, for a shape with these stored fields, and
// updates its body's mass. `cells` is null unless the shape is a chunk or a volume.
int32_t m3AddShape(m3Dynamics* dynamics, const m3Shape* stored, const m3CellInfo* cells);

// Wakes what it touched, lets go of its hull or mesh, and updates its body's mass.
void m3RemoveShape(m3Dynamics* dynamics, int32_t slot);

// Removes all of a body's shapes, at a cost that follows their number.
void m3RemoveShapesOf(m3Dynamics* dynamics, int32_t body);

// After an edit: takes the new bounds and mass, and ends the reuse of the shape's manifolds. It
// wakes the shape's own body; the caller wakes what is near the edited cells.
void m3RefreshCells(m3Dynamics* dynamics, int32_t slot, const m3CellInfo* cells);

// Has the shape's manifolds made anew when they are next needed: for a new material or weld.
void m3ExpireManifolds(m3Dynamics* dynamics, int32_t slot);

// Gives a sphere or a capsule the geometry of either, and wakes what was or is near it.
void m3Reshape(m3Dynamics* dynamics, int32_t slot, m3ShapeType type, m3Geometry geometry);

// Gives a mesh a paint, or none, in place of the one that it had.
void m3RepaintMesh(m3Dynamics* dynamics, int32_t slot, struct m3MeshPaint* paint);

// After a change to the stored field.
void m3RefreshDensity(m3Dynamics* dynamics, int32_t slot);
void m3RefreshFilter(m3Dynamics* dynamics, int32_t slot);

// Sets a shape's derived fields from its stored ones, and links it to its body.
void m3AttachShape(m3Dynamics* dynamics, int32_t slot, const m3CellInfo* cells);

// Only the list of its body's shapes, and the counts.
void m3LinkShape(m3Dynamics* dynamics, int32_t slot);
void m3UnlinkShape(m3Dynamics* dynamics, int32_t slot);

m3Pose m3ShapePose(const m3Dynamics* dynamics, const m3Shape* shape);

// The tight bounds. A plane's are all of space.
m3Bounds m3ShapeBounds(const m3Dynamics* dynamics, const m3Shape* shape);
m3Bounds m3BoundsWith(const m3Shape* shape, m3Pose bodyPose);

// A shape's collider in a frame that floats can work in near `point`. That is the shape's own
// frame, except that a plane's slides along it to lie under the point.
m3Collider m3ColliderNear(const m3Shape* shape, m3Pose bodyPose, m3Pos3 point, m3Pose* frame);

// Whether their filters, bodies and joints let the two shapes collide.
bool m3CanCollide(const m3Dynamics* dynamics, const m3Shape* a, const m3Shape* b);

// Whether they can collide, or one can sense the other.
bool m3CanPair(const m3Dynamics* dynamics, const m3Shape* a, const m3Shape* b);
