// The calls of collision/collider.h for a collider that is a set of cells. They keep its promises.
#pragma once

#include "collision/cells/view.h"

// Measures. An empty set is a point at its origin.

m3Aabb m3Cells_Bounds(const m3CellView* view, m3Transform transform);
float m3Cells_InnerRadius(const m3CellView* view);
float m3Cells_Reach(const m3CellView* view, m3Vec3 from);

// Made up of its shadows along its three axes, so it is exact along those, and for a box.
float m3Cells_ShadowArea(const m3CellView* view, m3Vec3 direction);

// Queries

bool m3Cells_ClosestPoint(const m3CellView* view, m3Vec3 point, m3Vec3* closest);

// A ray that starts in a solid cell passes out of the solid, and may hit it again further on.
// It never hits a face that a welded neighbour covers.
bool m3Cells_CastRay(const m3CellView* view, m3Vec3 origin, m3Vec3 translation, float maxFraction,
                     m3LocalHit* hit);

// A span ends where the solid does, or where its material changes.
void m3Cells_Trace(const m3CellView* view, m3Vec3 origin, m3Vec3 translation, m3SpanFn* visit,
                   void* context);

// Pairs in which A, or B, or both are cells

int32_t m3Cells_Collide(const m3Collider* a, const m3Collider* b, m3Transform bInA, float margin,
                        m3Patch patches[M3_MAX_PATCHES]);

float m3Cells_TimeOfImpact(const m3Collider* a, const m3Collider* b, const m3Sweep* sweep);
