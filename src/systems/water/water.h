// Boxes of water, and what they do to the bodies in them.
//
// A box's surface is the face that gravity points away from. Where boxes overlap, the water is that
// of the lowest slot.
#pragma once

#include "systems/reactions.h"

// Stored.
typedef struct m3Water {
    m3Bounds bounds;
    m3Vec3 flow;
    float density, drag, formDrag, waveDrag;
} m3Water;

typedef struct m3Waters {
    m3Slots slots;
    m3Water* waters;
} m3Waters;

void m3Waters_Reserve(m3Waters* waters, m3Memory* memory, int32_t capacity);

static inline bool m3HasVolume(m3Bounds bounds) {
    return bounds.lower.x < bounds.upper.x && bounds.lower.y < bounds.upper.y &&
           bounds.lower.z < bounds.upper.z;
}

// The first slot, from `from` on, whose box meets the bounds, or M3_NONE.
int32_t m3Waters_Next(const m3Waters* waters, int32_t from, const m3Bounds* bounds);

// The water that a point is in, or M3_NONE.
static inline int32_t m3Waters_At(const m3Waters* waters, m3Pos3 point) {
    return m3Waters_Next(waters, 0, &(m3Bounds){point, point});
}

// Which face is a box's surface, numbered -x, +x, -y, +y, -z, +z.
int32_t m3SurfaceFace(m3Vec3 gravity);

static inline m3Vec3 m3FaceNormal(int32_t face) {
    return m3AlongAxis(face >> 1, face & 1 ? 1.0f : -1.0f);
}

// In m^3.
double m3Waters_Displaced(const m3Waters* waters, const m3Dynamics* dynamics, const m3Body* body);

// Adds this step's buoyancy and drag to the forces of the awake bodies.
void m3Waters_Push(const m3Waters* waters, m3Reactions* reactions, float dt);
