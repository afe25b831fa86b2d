// Whole-number coordinates, of cells or of bricks, and boxes of them. Boxes are inclusive.
#pragma once

#include "core/math.h"

typedef struct m3Cell {
    int32_t x, y, z;
} m3Cell;

typedef struct m3CellBox {
    m3Cell lower, upper;
} m3CellBox;

// Joining it with another box gives that box.
#define M3_EMPTY_CELL_BOX ((m3CellBox){{1 << 30, 1 << 30, 1 << 30}, {-1, -1, -1}})

static inline m3Cell m3CellFromArray(const int32_t xyz[3]) {
    return (m3Cell){xyz[0], xyz[1], xyz[2]};
}
static inline void m3CellToArray(m3Cell cell, int32_t xyz[3]) {
    xyz[0] = cell.x;
    xyz[1] = cell.y;
    xyz[2] = cell.z;
}
static inline m3Cell m3AddCells(m3Cell a, m3Cell b) {
    return (m3Cell){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline m3Cell m3SubCells(m3Cell a, m3Cell b) {
    return (m3Cell){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline m3Cell m3MinCells(m3Cell a, m3Cell b) {
    return (m3Cell){m3MinInt(a.x, b.x), m3MinInt(a.y, b.y), m3MinInt(a.z, b.z)};
}
static inline m3Cell m3MaxCells(m3Cell a, m3Cell b) {
    return (m3Cell){m3MaxInt(a.x, b.x), m3MaxInt(a.y, b.y), m3MaxInt(a.z, b.z)};
}
static inline bool m3SameCell(m3Cell a, m3Cell b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// Faces are numbered -x, +x, -y, +y, -z, +z, so face ^ 1 is the opposite one.
static inline m3Cell m3CellBeyond(m3Cell cell, int32_t face) {
    int32_t axis = face >> 1;
    int32_t step = face & 1 ? 1 : -1;
    return m3AddCells(cell, (m3Cell){(axis == 0) * step, (axis == 1) * step, (axis == 2) * step});
}

// The brick that holds a cell, and the first cell of a brick.
static inline m3Cell m3BrickOfCell(m3Cell cell) {
    return (m3Cell){cell.x >> 3, cell.y >> 3, cell.z >> 3};
}
static inline m3Cell m3BrickOrigin(m3Cell brick) {
    return (m3Cell){brick.x * 8, brick.y * 8, brick.z * 8};
}

// The bricks that a box of cells meets, and the cells of a brick.
static inline m3CellBox m3BricksOfBox(m3CellBox box) {
    return (m3CellBox){m3BrickOfCell(box.lower), m3BrickOfCell(box.upper)};
}
static inline m3CellBox m3BoxOfBrick(m3Cell brick) {
    m3Cell origin = m3BrickOrigin(brick);
    return (m3CellBox){origin, m3AddCells(origin, (m3Cell){7, 7, 7})};
}

// Steps through a box that is not empty, along x first. False after its last cell.
static inline bool m3CellBox_Advance(m3CellBox box, m3Cell* cell) {
    if (++cell->x <= box.upper.x) {
        return true;
    }
    cell->x = box.lower.x;
    if (++cell->y <= box.upper.y) {
        return true;
    }
    cell->y = box.lower.y;
    return ++cell->z <= box.upper.z;
}

static inline bool m3CellBox_IsEmpty(m3CellBox box) {
    return box.lower.x > box.upper.x || box.lower.y > box.upper.y || box.lower.z > box.upper.z;
}
static inline bool m3CellBox_Holds(m3CellBox box, m3Cell cell) {
    return box.lower.x <= cell.x && cell.x <= box.upper.x && box.lower.y <= cell.y &&
           cell.y <= box.upper.y && box.lower.z <= cell.z && cell.z <= box.upper.z;
}
static inline m3CellBox m3CellBox_Join(m3CellBox a, m3CellBox b) {
    return (m3CellBox){m3MinCells(a.lower, b.lower), m3MaxCells(a.upper, b.upper)};
}
static inline m3CellBox m3CellBox_Intersect(m3CellBox a, m3CellBox b) {
    return (m3CellBox){m3MaxCells(a.lower, b.lower), m3MinCells(a.upper, b.upper)};
}
static inline m3CellBox m3CellBox_Shift(m3CellBox box, m3Cell by) {
    return (m3CellBox){m3AddCells(box.lower, by), m3AddCells(box.upper, by)};
}
static inline m3CellBox m3CellBox_Grow(m3CellBox box, int32_t margin) {
    m3Cell by = {margin, margin, margin};
    return (m3CellBox){m3SubCells(box.lower, by), m3AddCells(box.upper, by)};
}

// The space that the cells take up, in metres.
static inline m3Aabb m3CellBox_Extent(m3CellBox box, float cellSize) {
    m3Vec3 lower = {(float)box.lower.x, (float)box.lower.y, (float)box.lower.z};
    m3Vec3 upper = {(float)(box.upper.x + 1), (float)(box.upper.y + 1), (float)(box.upper.z + 1)};
    return (m3Aabb){m3Scale(cellSize, lower), m3Scale(cellSize, upper)};
}
