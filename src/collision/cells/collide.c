// Contacts for any pair with cells in it: puts the pair in order, and frees what is buried.
#include "collision/cells/cells.h"
#include "collision/cells/gather.h"
#include "collision/cells/occupancy.h"

static const m3CellView* viewOf(const m3Collider* collider) {
    return collider->type == m3_cellCollider ? collider->cells : NULL;
}

static bool isEmpty(const m3Collider* collider) {
    return collider->type == m3_cellCollider && m3Cells_IsEmpty(collider->cells);
}

// Planes come first, then cells and boxes by size, then the shapes that have no grid of their own.
static float rankOf(const m3Collider* collider) {
    switch (collider->type) {
    case m3_planeCollider:
        return FLT_MAX;
    case m3_cellCollider:
        return m3LengthSquared(m3VecOf(m3QuadBoxHalf(m3Cells_Extent(collider->cells))));
    case m3_boxCollider:
        return m3LengthSquared(collider->halfExtents);
    default:
        return -1.0f;
    }
}

// Deep in the solid every normal is covered, so the way out is searched for instead. A core less
// than half a cell in is left to the ordinary contacts, if there are any, since they hold it level.
static void freeIfBuried(const m3CellView* view, const m3Collider* other, m3Transform oneInZero,
                         m3PatchSet* set) {
    m3Vec3 core = m3CoreOf(other), point = m3TransformPoint(oneInZero, core);
    m3Escape escape;
    if (!m3Cells_FindEscape(view, point, &escape) ||
        (set->count > 0 && escape.distance < 0.5f * view->cellSize)) {
        return;
    }
    float depth = m3Min(escape.distance + m3Collider_InnerRadius(other), 2.0f * view->cellSize);
    m3Touch touch = {.normal = escape.direction, .separation = -depth, .pointCount = 1};
    touch.points[0] = (m3PatchPoint){point, -depth, 0};
    touch.cells[0] = escape.cell;
    if (other->type == m3_cellCollider) {
        touch.cells[1] = m3TruncateQuad(m3QuadOf(core) / other->cells->cellSize);
    }
    set->count = 0;
    m3PatchSet_Add(set, &touch);
}

static void swapSides(m3Patch* patch, const m3QuadFrame* bInA) {
    patch->normal = m3VecOf(-m3QuadCombine(bInA->axes, m3QuadOf(patch->normal)));
    for (int32_t i = 0; i < patch->pointCount; ++i) {
        m3Vec3* position = &patch->points[i].position;
        *position = m3VecOf(m3PlacePoint(bInA, m3QuadOf(*position)));
    }
    uint8_t material = patch->materialA;
    patch->materialA = patch->materialB;
    patch->materialB = material;
}

int32_t m3Cells_Collide(const m3Collider* a, const m3Collider* b, m3Transform bInA, float margin,
                        m3Patch patches[M3_MAX_PATCHES]) {
    if (isEmpty(a) || isEmpty(b)) {
        return 0;
    }
    bool isSwapped = rankOf(b) > rankOf(a);
    const m3Collider* sides[2] = {isSwapped ? b : a, isSwapped ? a : b};
    m3Transform oneInZero = isSwapped ? m3InvertTransform(bInA) : bInA;

    m3PatchSet set;
    set.count = 0;
    if (sides[0]->type == m3_planeCollider) {
        m3GatherPlane(sides[0]->plane, sides[1]->cells, oneInZero, margin, &set);
    } else if (sides[1]->type == m3_cellCollider || sides[1]->type == m3_boxCollider) {
        m3GatherBoxes(sides, oneInZero, margin, &set);
    } else {
        m3GatherConvex(sides[0]->cells, sides[1], oneInZero, margin, &set);
    }
    if (sides[0]->type == m3_cellCollider) {
        freeIfBuried(sides[0]->cells, sides[1], oneInZero, &set);
    }

    int32_t count = m3PatchSet_Finish(&set, viewOf(sides[0]), viewOf(sides[1]), patches);
    if (isSwapped && count > 0) {
        m3QuadFrame frame = m3QuadFrameOf(bInA);
        for (int32_t i = 0; i < count; ++i) {
            swapSides(&patches[i], &frame);
        }
    }
    return count;
}
