// The calls of collision/collider.h for a collider that is a set of cells. They keep its promises.
#pragma once

#include "collision/cells/view.h"

// Measures. An empty set is a point at its origin.

m3Aabb m3Cells_Bounds(const m3CellView* view, m3Transform transform);
float m3Cells_InnerRadius(const m3CellView* view);
float m3Cells_Reach(const m3CellView* view, m3Vec3 from);
float m3Cells_ShadowArea(const m3CellView* view, m3Vec3 direction);

// Queries

bool m3Cells_ClosestPoint(const m3CellView* view, m3Vec3 point, m3Vec3* closest);

// A ray that starts in a solid cell passes out of the solid, and may hit it again further on.
// It never hits a face that a welded neighbour covers.
bool m3Cells_CastRay(const m3CellView* view, m3Vec3 origin, m3Vec3 translation, float maxFraction,
                     m3LocalHit* hit);

// A stretch of a ray through solid cells of one material, as fractions of its translation.
typedef struct m3CellSpan {
    float enter, exit;
    uint8_t material; // the palette index, or 0 without a palette
    int32_t cell[3];  // the first of them
} m3CellSpan;

typedef void m3CellSpanFn(const m3CellSpan* span, void* context);

// Reports each span between the fractions 0 and 1, in order.
void m3Cells_Trace(const m3CellView* view, m3Vec3 origin, m3Vec3 translation, m3CellSpanFn* report,
                   void* context);

// Pairs in which A, or B, or both are cells

int32_t m3Cells_Collide(const m3Collider* a, const m3Collider* b, m3Transform bInA, float margin,
                        m3Patch patches[M3_MAX_PATCHES]);

float m3Cells_TimeOfImpact(const m3Collider* a, const m3Collider* b, const m3Sweep* sweep);
