// Floors that are made of separate tiles.
//
// A body that slides or rolls towards the next tile is level with that tile's top, and a contact
// with its edge or side would trip it. Such a patch is only a guess while it is not yet touching,
// and thinner than a graze once it is, so it is not needed.
#pragma once

#include "collision/collider.h"

// Whether a patch between a box, which is A, and B is such a one.
bool m3TripsOnBox(m3Vec3 half, const m3Collider* b, m3Transform bInA, float margin,
                  const m3Patch* patch);

// The same for a hull. It costs too much to ask of the hulls in a pile.
bool m3TripsOnHull(const m3Hull* hull, const m3Collider* b, m3Transform bInA, float margin,
                   const m3Patch* patch);
