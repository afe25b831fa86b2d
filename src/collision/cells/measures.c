// Bounds, reach, shadow and closest point of a set of cells.
#include "collision/cells/cells.h"
#include "collision/cells/cover.h"

static m3QuadBox listedExtent(const m3CellView* view, int32_t index) {
    m3QuadBox box = m3Cells_ListedBox(view, index);
    return (m3QuadBox){box.lower * view->cellSize, box.upper * view->cellSize};
}

static m3Quad tops(m3Quad x, m3Quad y, m3Quad z) {
    return (m3Quad){m3QuadTop(x)[0], m3QuadTop(y)[0], m3QuadTop(z)[0], 0.0f};
}

// The least and the greatest of each coordinate over the listed boxes, four boxes at a time.
static m3QuadBox placeListedBoxes(const m3CellView* view, const m3QuadFrame* frame) {
    m3QuadBox ranges[3] = {M3_NO_QUAD_BOX, M3_NO_QUAD_BOX, M3_NO_QUAD_BOX};
    for (int32_t i = 0; i < m3QuadCount(view->boxCount); ++i) {
        // Twice each box's centre and half extents. A field's spare bit takes the carry.
        m3IntQuad sums = view->list->boxes[i].upper + view->list->boxes[i].lower;
        m3IntQuad sides = view->list->boxes[i].upper - view->list->boxes[i].lower;
        m3QuadVec3 center = {m3UnpackAxis(sums, 0), m3UnpackAxis(sums, 1), m3UnpackAxis(sums, 2)};
        m3QuadVec3 half = {m3UnpackAxis(sides, 0), m3UnpackAxis(sides, 1), m3UnpackAxis(sides, 2)};
        for (int32_t axis = 0; axis < 3; ++axis) {
            m3Vec3 row = {frame->axes[0][axis], frame->axes[1][axis], frame->axes[2][axis]};
            m3Quad middle = m3QuadDot(&center, row), reach = m3QuadDot(&half, m3AbsEach(row));
            ranges[axis] =
                m3JoinQuadBoxes(ranges[axis], (m3QuadBox){middle - reach, middle + reach});
        }
    }
    m3Quad origin = m3PlacePoint(frame, m3Cells_Extent(view).lower);
    m3Quad lower = -tops(-ranges[0].lower, -ranges[1].lower, -ranges[2].lower);
    m3Quad upper = tops(ranges[0].upper, ranges[1].upper, ranges[2].upper);
    float scale = 0.5f * view->cellSize;
    return (m3QuadBox){origin + scale * lower, origin + scale * upper};
}

// A rounded piece is far smaller than its turned bounds, so its boxes are used when it has a list.
m3Aabb m3Cells_Bounds(const m3CellView* view, m3Transform transform) {
    m3QuadFrame frame = m3QuadFrameOf(transform);
    m3QuadBox bounds = view->boxCount > 1 ? placeListedBoxes(view, &frame)
                                          : m3PlaceBox(&frame, m3Cells_Extent(view));
    return (m3Aabb){m3VecOf(bounds.lower), m3VecOf(bounds.upper)};
}

float m3Cells_InnerRadius(const m3CellView* view) {
    return m3Max(view->coreRadius, 0.5f * view->cellSize);
}

static float squaredReach(m3QuadBox box, m3Quad from) {
    return m3LengthSquared(m3VecOf(m3QuadMax(from - box.lower, box.upper - from)));
}

float m3Cells_Reach(const m3CellView* view, m3Vec3 from) {
    float most = view->boxCount > 0 ? 0.0f : squaredReach(m3Cells_Extent(view), m3QuadOf(from));
    for (int32_t i = 0; i < view->boxCount; ++i) {
        most = m3Max(most, squaredReach(listedExtent(view, i), m3QuadOf(from)));
    }
    return sqrtf(most);
}

// A bit for each of the 64 lines along an axis that meets a cell of the brick.
static uint64_t brickShadow(const m3Brick* brick, int32_t axis) {
    uint64_t shadow = 0;
    for (int32_t z = 0; z < 8; ++z) {
        uint64_t word = brick->words[z];
        if (axis == 2) {
            shadow |= word;
            continue;
        }
        int32_t stride = axis == 0 ? 1 : 8;
        word |= word >> 4 * stride;
        word |= word >> 2 * stride;
        word |= word >> stride;
        shadow |= axis == 0 ? (word & M3_BRICK_COLUMN) << z : (word & M3_BRICK_ROW) << 8 * z;
    }
    return shadow;
}

// In cells, of the part of the set within `box`. Halving the box across the axis, down to one line
// of bricks, passes quickly over what is empty.
static int64_t countShadow(const m3CellView* view, m3LatticeBox box, int32_t axis) {
    m3IntQuad bricks = ((box.upper + 7) >> 3) - (box.lower >> 3);
    int32_t u = (axis + 1) % 3, v = (axis + 2) % 3, wider = bricks[u] > bricks[v] ? u : v;
    m3BrickCursor at;
    m3CellBox range = {m3CellOfQuad(box.lower), m3CellOfQuad(box.upper - 1)};
    uint64_t shadow = 0;
    for (m3BrickCursor_Start(&at, view->set, view->pool, range); m3BrickCursor_Next(&at);) {
        if (bricks[wider] > 1) {
            m3LatticeBox first = box, second = box;
            int32_t middle = 8 * ((box.lower[wider] >> 3) + bricks[wider] / 2);
            first.upper[wider] = second.lower[wider] = middle;
            return countShadow(view, first, axis) + countShadow(view, second, axis);
        }
        shadow |= brickShadow(at.solid, axis);
    }
    return m3CountBits(shadow);
}

float m3Cells_ShadowArea(const m3CellView* view, m3Vec3 direction) {
    float cells = 0.0f;
    for (int32_t axis = 0; axis < 3 && !m3Cells_IsEmpty(view); ++axis) {
        cells += m3Abs(m3Component(direction, axis)) *
                 (float)countShadow(view, m3Cells_Lattice(view), axis);
    }
    return cells * view->cellSize * view->cellSize;
}

// Searches ever larger windows around the point of the bounds that is nearest. Any cell at a
// distance r from that point is at least sqrt(r^2 + d^2) from a point d outside the bounds.
bool m3Cells_ClosestPoint(const m3CellView* view, m3Vec3 point, m3Vec3* closest) {
    if (m3Cells_IsEmpty(view)) {
        return false;
    }
    m3QuadBox bounds = m3Cells_Extent(view);
    m3Quad target = m3QuadOf(point), start = m3QuadClamp(target, bounds.lower, bounds.upper);
    float least = FLT_MAX; // the squared distance less d^2, which keeps its digits when d is large
    *closest = m3VecOf(start);
    float radius = 8.0f * view->cellSize;
    for (int32_t cells = 8; cells <= 2 * M3_MAX_SET_SIDE; cells *= 2) {
        m3BoxCursor at;
        m3BoxCursor_Start(&at, view, m3GrowQuadBox((m3QuadBox){start, start}, radius));
        while (m3BoxCursor_Next(&at)) {
            m3Quad nearest = m3QuadClamp(target, at.extent.lower, at.extent.upper);
            m3Quad step = nearest - start;
            float excess = m3Dot(m3VecOf(step), m3VecOf(step + 2.0f * (start - target)));
            if (excess < least) {
                least = excess;
                *closest = m3VecOf(nearest);
            }
        }
        if (least <= radius * radius || !m3AnyAxis(bounds.upper - bounds.lower > radius)) {
            break;
        }
        radius *= 2.0f;
    }
    return true;
}
