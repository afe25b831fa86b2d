// Which cells are solid, a welded neighbour's included, and so which faces are exposed.
#pragma once

#include "collision/cells/quad_box.h"
#include "collision/cells/view.h"

// A box between two corners of the cell lattice: the cells from lower to upper - 1.
typedef struct m3LatticeBox {
    m3IntQuad lower, upper;
} m3LatticeBox;

static inline m3Cell m3CellOfQuad(m3IntQuad cell) {
    return (m3Cell){cell[0], cell[1], cell[2]};
}
static inline m3IntQuad m3QuadOfCell(m3Cell cell) {
    return (m3IntQuad){cell.x, cell.y, cell.z, 0};
}
static inline m3QuadBox m3LatticeBox_Extent(m3LatticeBox box, float cellSize) {
    return (m3QuadBox){m3QuadFromInts(box.lower) * cellSize, m3QuadFromInts(box.upper) * cellSize};
}

static inline bool m3Cells_IsEmpty(const m3CellView* view) {
    return view->upper[0] == 0;
}
static inline m3LatticeBox m3Cells_Lattice(const m3CellView* view) {
    return (m3LatticeBox){{view->lower[0], view->lower[1], view->lower[2], 0},
                          {view->upper[0], view->upper[1], view->upper[2], 0}};
}
static inline m3QuadBox m3Cells_Extent(const m3CellView* view) {
    return m3LatticeBox_Extent(m3Cells_Lattice(view), view->cellSize);
}

// Of a solid cell.
static inline uint8_t m3Cells_Material(const m3CellView* view, m3IntQuad cell) {
    return view->soleMaterial >= 0
               ? (uint8_t)view->soleMaterial
               : (uint8_t)m3CellSet_Value(view->set, view->pool, m3CellOfQuad(cell));
}

// Whether solid lies against a face of one of the view's cells.
bool m3Cells_IsCovered(const m3CellView* view, m3IntQuad cell, int32_t face);

// Takes the cell of `box` that lies farthest along the unit vector `outwards`, and otherwise
// nearest to `point`, and returns a bit for each axis on which its outward face is covered. A
// normal is permitted when there is none. Components of at most `ignored` count as zero.
uint32_t m3Cells_CoveredAxes(const m3CellView* view, const m3LatticeBox* box, m3Quad point,
                             m3Quad outwards, float ignored, m3IntQuad* cell);

// When the shortest way out of a box is covered, the least separation at which another is believed.
// A corner that has sunk into a seam is at least 1 / sqrt(3) of its true depth in one of the boxes
// there, so anything much deeper is a way out through the far side.
static inline float m3DeepestFallback(float separation) {
    return 2.0f * m3Min(separation, 0.0f);
}

// A point deep inside any collider but a plane. The collider is buried when this point is.
m3Vec3 m3CoreOf(const m3Collider* collider);

// The nearest open face straight along an axis from a point in the solid.
typedef struct m3Escape {
    m3Vec3 direction;
    float distance;
    m3IntQuad cell; // that holds the point
} m3Escape;

// False if the point is not in a solid cell.
bool m3Cells_FindEscape(const m3CellView* view, m3Vec3 point, m3Escape* escape);
