// Solid cells as boxes. Each box is grown as far as the solid allows, so boxes may overlap.
#pragma once

#include "collision/cells/occupancy.h"

enum {
    M3_LISTED_BITS = 10,
    M3_LISTED_SIDE = (1 << (M3_LISTED_BITS - 1)) - 1
};

static inline int32_t m3PackCorner(m3IntQuad corner) {
    return corner[0] | corner[1] << M3_LISTED_BITS | corner[2] << 2 * M3_LISTED_BITS;
}

// The fields are masked where they lie and scaled down as floats, as SSE2 shifts all lanes alike.
static inline m3Quad m3UnpackCorner(int32_t packed) {
    const m3IntQuad units = {1, 1 << M3_LISTED_BITS, 1 << 2 * M3_LISTED_BITS, 1};
    const m3IntQuad fields = (m3IntQuad){M3_LISTED_SIDE, M3_LISTED_SIDE, M3_LISTED_SIDE, 0} * units;
    return m3QuadFromInts(fields & packed) * (1.0f / m3QuadFromInts(units));
}

// A listed box's corners, in cells.
static inline m3QuadBox m3Cells_ListedBox(const m3CellView* view, int32_t index) {
    m3Quad origin = m3QuadFromInts(m3Cells_Lattice(view).lower);
    const m3ListedBoxes* four = &view->list->boxes[index >> 2];
    return (m3QuadBox){origin + m3UnpackCorner(four->lower[index & 3]),
                       origin + m3UnpackCorner(four->upper[index & 3])};
}

// One coordinate of four packed corners.
static inline m3Quad m3UnpackAxis(m3IntQuad corners, int32_t axis) {
    return m3QuadFromInts(corners >> M3_LISTED_BITS * axis & ((1 << M3_LISTED_BITS) - 1));
}

// Which of four listed boxes have a lower corner of at most `high` and an upper one of at least
// `low`, on every axis. A field's spare bit is set before the subtraction, and survives it unless
// the field borrows.
static inline m3IntQuad m3ListedBetween(const m3ListedBoxes* four, int32_t low, int32_t high) {
    const int32_t spare = m3PackCorner((m3IntQuad){1, 1, 1, 0} * (M3_LISTED_SIDE + 1));
    return (((high | spare) - four->lower) & ((four->upper | spare) - low) & spare) == spare;
}

// A box's faces, edges and corners are bits x + 3 y + 9 z, where each of x, y and z is 0 at the
// lower end of its axis, 2 at the upper end, and 1 for a feature that runs along it. This is the
// one that lies on a set of faces: bits 0 to 2 for the upper ones, and 4 to 6 for the lower.
static inline uint32_t m3FeatureBit(uint32_t faces) {
    static const uint8_t steps[8] = {0, 1, 3, 4, 9, 10, 12, 13};
    return 1u << (13 + steps[faces & 7] - steps[faces >> 4 & 7]);
}

// How far each listed box reaches along a direction, in metres times its length.
typedef struct m3Heights {
    float top;
    m3Quad boxes[M3_LISTED_BOXES / 4];
} m3Heights;

void m3Cells_MeasureHeights(const m3CellView* view, m3Quad direction, m3Heights* heights);

// A bit for each listed box that reaches `level`.
uint64_t m3Cells_BoxesAbove(const m3CellView* view, const m3Heights* heights, float level);

// Grows a cell of `solid` along x, then y, then z, within its brick, and takes that box out of
// `uncovered`, which has no cell before the seed.
m3LatticeBox m3GrowInBrick(const m3Brick* solid, m3Cell seed, m3Brick* uncovered);

// Walks boxes that together cover every solid cell that meets a window. They come from the view's
// list if it has one, and otherwise from each brick in turn.
//
//     m3BoxCursor at;
//     for (m3BoxCursor_Start(&at, view, window); m3BoxCursor_Next(&at);) { ... }
typedef struct m3BoxCursor {
    m3LatticeBox cells; // the box that Next found
    m3QuadBox extent;   // the same in metres
    m3SpareFeatures spare;

    const m3CellView* view;
    uint64_t listed; // a bit for each listed box that is still to come
    m3CellBox window;
    m3Brick uncovered;
    m3BrickCursor bricks;
} m3BoxCursor;

_Static_assert(M3_LISTED_BOXES < 64, "a cursor keeps a bit for each listed box");

// The window is in metres, and may be any size.
void m3BoxCursor_Start(m3BoxCursor* cursor, const m3CellView* view, m3QuadBox window);

bool m3BoxCursor_NextInBricks(m3BoxCursor* cursor);

static inline bool m3BoxCursor_Next(m3BoxCursor* cursor) {
    const m3CellView* view = cursor->view;
    if (cursor->listed == 0) {
        return view->boxCount == 0 && m3BoxCursor_NextInBricks(cursor);
    }
    int32_t index = m3LowestBit(cursor->listed);
    m3QuadBox box = m3Cells_ListedBox(view, index);
    cursor->spare = view->list->spare[index];
    cursor->listed &= cursor->listed - 1;
    cursor->cells = (m3LatticeBox){m3TruncateQuad(box.lower), m3TruncateQuad(box.upper)};
    cursor->extent = (m3QuadBox){box.lower * view->cellSize, box.upper * view->cellSize};
    return true;
}
