// Filling in what queries return.
#pragma once

#include "world/world.h"

// A hit with only its ids set.
static inline m3RayHit m3HitOn(const m3Dynamics* dynamics, int32_t shape) {
    return (m3RayHit){.shape = m3ShapeIdOf(dynamics, shape),
                      .body = m3BodyIdOf(dynamics, dynamics->shapes[shape].body)};
}

// If the collider has cells, these name a solid one and its value: the one given, or the one in or
// on which a point of the collider's frame lies.
void m3SetHitCell(m3RayHit* hit, const m3Collider* collider, const int32_t cell[3]);
void m3SetHitCellAt(m3RayHit* hit, const m3Collider* collider, m3Vec3 point);

// Visits the points of each of a shape's contacts, as that shape sees them. The contacts come in no
// fixed order.
typedef void m3ContactPointFn(const m3ContactPoint* point, void* context);
void m3VisitContactPoints(const m3Dynamics* dynamics, int32_t shape, m3ContactPointFn* visit,
                          void* context);
