// The three ways of finding where a shape touches cells. Each adds to a set of patches, in the
// frame of side 0; `oneInZero` places side 1 there.
#pragma once

#include "collision/cells/patch_set.h"

// Each side is cells or a box. Side 0 should be the larger: its normal is the one that two nearly
// parallel faces get, and only the part of it that is near side 1 is looked at.
void m3GatherBoxes(const m3Collider* const sides[2], m3Transform oneInZero, float margin,
                   m3PatchSet* set);

// Side 1 is a sphere, a capsule or a hull.
void m3GatherConvex(const m3CellView* view, const m3Collider* convex, m3Transform oneInZero,
                    float margin, m3PatchSet* set);

void m3GatherPlane(m3Plane plane, const m3CellView* view, m3Transform oneInZero, float margin,
                   m3PatchSet* set);
