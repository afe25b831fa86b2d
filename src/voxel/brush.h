// The cells of a box, a sphere or a capsule, a brick at a time.
//
// Points are in cell coordinates, in which cell (x, y, z) is the point (x, y, z). A cell on the
// boundary is inside.
#pragma once

#include "geometry/double3.h"
#include "voxel/brick.h"

// From a brick's middle to its farthest cell, 3.5 sqrt(3), rounded up.
#define M3_BRICK_REACH 6.07

typedef struct m3Brush {
    m3CellBox box; // holds all its cells, and may be empty
    bool isRound;
    m3Double3 start, travel;
    double radius;
} m3Brush;

static inline m3Double3 m3PointOfCell(m3Cell cell) {
    return (m3Double3){cell.x, cell.y, cell.z};
}

// The cell whose cube, from (x, y, z) to (x + 1, y + 1, z + 1), holds a point. Any point will do:
// a far one gives a cell that is outside every set.
static inline int32_t m3FloorCoordinate(double value) {
    double held = m3MinDouble(m3MaxDouble(value, -1e9), 1e9);
    int32_t truncated = (int32_t)held;
    return truncated - (truncated > held);
}
static inline m3Cell m3FloorToCell(m3Double3 point) {
    return (m3Cell){m3FloorCoordinate(point.x), m3FloorCoordinate(point.y),
                    m3FloorCoordinate(point.z)};
}

// The cells whose coordinates lie between two points.
m3CellBox m3CellsBetween(m3Double3 lower, m3Double3 upper);

static inline m3Brush m3BoxBrush(m3CellBox box) {
    return (m3Brush){.box = box};
}

// The cells of `range` within `radius` of the segment from `start` to `start + travel`.
m3Brush m3RoundBrush(m3Double3 start, m3Double3 travel, double radius, m3CellBox range);

// Those of `among`, in the brick at `place`, that the brush covers.
m3Brick m3Brush_Cells(const m3Brush* brush, m3Cell place, const m3Brick* among);
