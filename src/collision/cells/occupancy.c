// Looking at single cells, across welds too.
#include "collision/cells/occupancy.h"

#include "collision/cells/cover.h"
#include "geometry/hull.h"

// A cell of a view or, after steps across welds, of one of its neighbours.
typedef struct Walker {
    const m3CellView* view;
    m3Cell cell;
} Walker;

// Steps through a face. Returns whether the cell beyond is solid.
static inline bool stepThrough(Walker* walker, int32_t face) {
    m3Cell cell = m3CellBeyond(walker->cell, face);
    const m3CellView* weld = walker->view->welds[face];
    if (weld != NULL && (uint32_t)(cell.x | cell.y | cell.z) >= M3_WELD_CELLS) {
        const int32_t wrap = M3_WELD_CELLS - 1;
        cell = (m3Cell){cell.x & wrap, cell.y & wrap, cell.z & wrap};
        walker->view = weld;
    }
    walker->cell = cell;
    return m3CellSet_Has(walker->view->set, walker->view->pool, cell);
}

// The list answers without a walk through the tree. The cell is within the view's bounds.
static inline bool isListed(const m3CellView* view, m3IntQuad cell) {
    int32_t corner = m3PackCorner(cell - m3Cells_Lattice(view).lower);
    int32_t opposite = corner + m3PackCorner((m3IntQuad){1, 1, 1, 0});
    m3IntQuad holds = {0};
    for (int32_t i = 0; i < m3QuadCount(view->boxCount); ++i) {
        holds |= m3ListedBetween(&view->list->boxes[i], opposite, corner);
    }
    return m3QuadBits(holds) != 0;
}

static inline bool isCovered(const m3CellView* view, m3IntQuad cell, int32_t face) {
    static const m3IntQuad steps[6] = {{-1, 0, 0, 0}, {1, 0, 0, 0},  {0, -1, 0, 0},
                                       {0, 1, 0, 0},  {0, 0, -1, 0}, {0, 0, 1, 0}};
    if (view->boxCount == 0 || view->welds[face] != NULL) {
        Walker walker = {view, m3CellOfQuad(cell)};
        return stepThrough(&walker, face);
    }
    m3IntQuad beyond = cell + steps[face];
    m3LatticeBox bounds = m3Cells_Lattice(view);
    return !m3AnyAxis((beyond < bounds.lower) | (beyond >= bounds.upper)) && isListed(view, beyond);
}

bool m3Cells_IsCovered(const m3CellView* view, m3IntQuad cell, int32_t face) {
    return isCovered(view, cell, face);
}

uint32_t m3Cells_CoveredAxes(const m3CellView* view, const m3LatticeBox* box, m3Quad point,
                             m3Quad outwards, float ignored, m3IntQuad* cell) {
    m3IntQuad last = box->upper - 1;
    m3IntQuad nearest = m3TruncateQuad(
        m3QuadClamp(point / view->cellSize, m3QuadFromInts(box->lower), m3QuadFromInts(last)));
    m3IntQuad up = outwards > ignored, down = outwards < -ignored;
    *cell = m3SelectInts(up, last, m3SelectInts(down, box->lower, nearest));

    uint32_t covered = 0;
    for (uint32_t axes = m3QuadBits(up | down) & 7; axes != 0; axes &= axes - 1) {
        int32_t axis = __builtin_ctz(axes);
        covered |= (uint32_t)isCovered(view, *cell, 2 * axis - up[axis]) << axis;
    }
    return covered;
}

m3Vec3 m3CoreOf(const m3Collider* collider) {
    switch (collider->type) {
    case m3_sphereCollider:
        return collider->sphere.center;
    case m3_capsuleCollider:
        return m3Lerp(collider->capsule.center1, collider->capsule.center2, 0.5f);
    case m3_hullCollider:
        return collider->hull->mass.center;
    case m3_cellCollider:
        return collider->cells->core;
    default:
        return M3_ZERO_VEC3;
    }
}

bool m3Cells_FindEscape(const m3CellView* view, m3Vec3 point, m3Escape* escape) {
    m3Quad place = m3QuadOf(point) / view->cellSize;
    m3LatticeBox bounds = m3Cells_Lattice(view);
    m3IntQuad within =
        (place >= m3QuadFromInts(bounds.lower)) & (place < m3QuadFromInts(bounds.upper));
    if (m3AnyAxis(~within)) {
        return false;
    }
    escape->cell = m3TruncateQuad(place);
    if (view->boxCount > 0 ? !isListed(view, escape->cell)
                           : !m3CellSet_Has(view->set, view->pool, m3CellOfQuad(escape->cell))) {
        return false;
    }

    // All six go a cell at a time, so the work follows the shortest way out. Upwards wins a tie.
    static const int32_t faces[6] = {3, 0, 1, 4, 5, 2};
    Walker walkers[6];
    for (int32_t i = 0; i < 6; ++i) {
        walkers[i] = (Walker){view, m3CellOfQuad(escape->cell)};
    }
    m3Quad inCell = place - m3QuadFromInts(escape->cell);
    float least = FLT_MAX;
    for (int32_t steps = 0; least == FLT_MAX; ++steps) {
        for (int32_t i = 0; i < 6; ++i) {
            int32_t axis = faces[i] >> 1;
            bool isUp = (faces[i] & 1) != 0;
            float cells = (float)steps + (isUp ? 1.0f - inCell[axis] : inCell[axis]);
            if (!stepThrough(&walkers[i], faces[i]) && cells < least) {
                least = cells;
                escape->direction = m3AlongAxis(axis, isUp ? 1.0f : -1.0f);
            }
        }
    }
    escape->distance = least * view->cellSize;
    return true;
}
