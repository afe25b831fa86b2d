// A sphere, a capsule or a hull against cells.
#include "collision/cells/cover.h"
#include "collision/cells/gather.h"
#include "collision/convex.h"
#include "collision/seams.h"

// A normal that leans less than this towards a covered face is let through. At a seam it turns
// this share of a sliding body's speed upwards.
#define IGNORED_LEAN 0.001f

typedef struct Convex {
    const m3Collider* collider;
    m3Transform transform;
    float margin;
} Convex;

// The touch is in the frame of the cells.
static bool touchBox(const Convex* convex, m3QuadBox extent, m3Touch* touch) {
    m3Vec3 center = m3VecOf(m3QuadBoxCenter(extent));
    m3Collider box = {.type = m3_boxCollider, .halfExtents = m3VecOf(m3QuadBoxHalf(extent))};
    m3Transform inBox = {m3Sub(convex->transform.position, center), convex->transform.rotation};
    m3PairHint hint = 0;
    m3Patch patch;
    if (!m3CollideConvex(&box, convex->collider, inBox, convex->margin, &hint, &patch) ||
        m3TripsOnBox(box.halfExtents, convex->collider, inBox, convex->margin, &patch)) {
        return false;
    }
    touch->normal = patch.normal;
    touch->pointCount = patch.pointCount;
    for (int32_t i = 0; i < patch.pointCount; ++i) {
        touch->points[i] = patch.points[i];
        touch->points[i].position = m3Add(center, patch.points[i].position);
    }
    return true;
}

// Keeps the points that lie on the box itself. Returns the deepest of them.
static m3Quad keepPointsOn(m3QuadBox extent, m3Touch* touch) {
    m3Quad deepest = m3QuadSplat(0.0f);
    int32_t kept = 0;
    touch->separation = FLT_MAX;
    for (int32_t i = 0; i < touch->pointCount; ++i) {
        m3PatchPoint point = touch->points[i];
        m3Quad onBox = m3QuadOf(m3MulAdd(point.position, -0.5f * point.separation, touch->normal));
        if (!m3AnyAxis(m3QuadBoxGaps(extent, (m3QuadBox){onBox, onBox}) > 0.0f)) {
            touch->points[kept++] = point;
            deepest = point.separation < touch->separation ? onBox : deepest;
            touch->separation = m3Min(touch->separation, point.separation);
        }
    }
    touch->pointCount = kept;
    return deepest;
}

// When a box's normal points at a covered face, the box is stretched through that face, so that it
// has no such face to offer, and is tested again.
static void gatherBox(const m3BoxCursor* at, const Convex* convex, m3QuadBox around,
                      m3PatchSet* set) {
    m3QuadBox stretched = at->extent;
    m3QuadBox valid = {m3QuadSplat(-FLT_MAX), m3QuadSplat(FLT_MAX)};
    float deepest = -FLT_MAX;
    m3Touch touch;
    for (int32_t attempt = 0; attempt < 4 && touchBox(convex, stretched, &touch); ++attempt) {
        m3Quad outwards = m3QuadOf(touch.normal), witness = keepPointsOn(valid, &touch);
        if (touch.pointCount == 0 || touch.separation < deepest) {
            return;
        }
        uint32_t covered =
            m3Cells_CoveredAxes(at->view, &at->cells, witness, outwards, IGNORED_LEAN, touch.cells);
        if (covered == 0) {
            touch.cells[1] = touch.cells[0];
            m3PatchSet_Add(set, &touch);
            return;
        }
        if (attempt == 0) {
            deepest = m3DeepestFallback(touch.separation) - M3_LINEAR_SLOP;
        }
        m3IntQuad isCovered = ((m3IntQuad){1, 2, 4, 0} & (int32_t)covered) != 0;
        m3IntQuad up = isCovered & (outwards > 0.0f), down = isCovered & (outwards < 0.0f);
        m3QuadBox beyond = m3JoinQuadBoxes(at->extent, around);
        m3QuadBox itself = m3GrowQuadBox(at->extent, 0.1f * M3_LINEAR_SLOP);
        stretched.upper = m3QuadSelect(up, beyond.upper, stretched.upper);
        stretched.lower = m3QuadSelect(down, beyond.lower, stretched.lower);
        valid.upper = m3QuadSelect(up, itself.upper, valid.upper);
        valid.lower = m3QuadSelect(down, itself.lower, valid.lower);
    }
}

void m3GatherConvex(const m3CellView* view, const m3Collider* convex, m3Transform oneInZero,
                    float margin, m3PatchSet* set) {
    Convex placed = {convex, oneInZero, margin};
    m3QuadBox bounds = m3GrowQuadBox(m3QuadBoxOf(m3Collider_Bounds(convex, oneInZero)), margin);
    m3QuadBox around = m3GrowQuadBox(bounds, view->cellSize);
    m3BoxCursor at;
    for (m3BoxCursor_Start(&at, view, bounds); m3BoxCursor_Next(&at);) {
        gatherBox(&at, &placed, around, set);
    }
}
