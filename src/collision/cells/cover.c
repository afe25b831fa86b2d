// Finding the boxes in a window, and covering a brick with boxes by whole words.
#include "collision/cells/cover.h"

void m3Cells_MeasureHeights(const m3CellView* view, m3Quad direction, m3Heights* heights) {
    const int32_t x = M3_LISTED_SIDE, y = x << M3_LISTED_BITS, z = y << M3_LISTED_BITS;
    int32_t upperFields = (direction[0] > 0.0f ? x : 0) | (direction[1] > 0.0f ? y : 0) |
                          (direction[2] > 0.0f ? z : 0);
    m3Quad perCell = direction * view->cellSize, top = m3QuadSplat(-FLT_MAX);
    float base = m3Dot(m3VecOf(perCell), m3VecOf(m3QuadFromInts(m3Cells_Lattice(view).lower)));
    for (int32_t i = 0; i < m3QuadCount(view->boxCount); ++i) {
        const m3ListedBoxes* four = &view->list->boxes[i];
        m3IntQuad corners = (four->upper & upperFields) | (four->lower & ~upperFields);
        heights->boxes[i] = base + m3UnpackAxis(corners, 0) * perCell[0] +
                            m3UnpackAxis(corners, 1) * perCell[1] +
                            m3UnpackAxis(corners, 2) * perCell[2];
        top = m3QuadMax(top, heights->boxes[i]);
    }
    heights->top = m3QuadTop(top)[0];
}

uint64_t m3Cells_BoxesAbove(const m3CellView* view, const m3Heights* heights, float level) {
    uint64_t above = 0;
    for (int32_t i = 0; i < m3QuadCount(view->boxCount); ++i) {
        above |= (uint64_t)m3QuadBits(heights->boxes[i] >= level) << 4 * i;
    }
    return above;
}

// The window is in cells, counted as the list is.
static uint64_t listedIn(const m3CellView* view, m3QuadBox window) {
    const m3Quad least = m3QuadSplat(0.0f), most = m3QuadSplat(M3_LISTED_SIDE);
    if (m3AnyAxis((window.upper < least) | (window.lower > most))) {
        return 0;
    }
    m3Quad lower = m3QuadClamp(window.lower, least, most);
    m3IntQuad first = m3TruncateQuad(lower);
    int32_t low = m3PackCorner(first - (m3QuadFromInts(first) < lower));
    int32_t high = m3PackCorner(m3TruncateQuad(m3QuadClamp(window.upper, least, most)));
    uint64_t listed = 0;
    for (int32_t i = 0; i < m3QuadCount(view->boxCount); ++i) {
        listed |= (uint64_t)m3QuadBits(m3ListedBetween(&view->list->boxes[i], low, high)) << 4 * i;
    }
    return listed & ((UINT64_C(1) << view->boxCount) - 1);
}

void m3BoxCursor_Start(m3BoxCursor* cursor, const m3CellView* view, m3QuadBox window) {
    m3QuadBox inCells = {window.lower / view->cellSize, window.upper / view->cellSize};
    cursor->view = view;
    if (view->boxCount > 0) {
        m3Quad origin = m3QuadFromInts(m3Cells_Lattice(view).lower);
        cursor->listed =
            listedIn(view, (m3QuadBox){inCells.lower - origin, inCells.upper - origin});
        return;
    }

    // Moved up by two cells, so that truncating rounds down.
    const m3Quad least = m3QuadSplat(0.0f), most = m3QuadSplat(2.0f * M3_MAX_SET_SIDE);
    m3IntQuad first = m3TruncateQuad(m3QuadClamp(inCells.lower + 2.0f, least, most)) - 2;
    m3IntQuad last = m3TruncateQuad(m3QuadClamp(inCells.upper + 2.0f, least, most)) - 2;
    cursor->listed = 0;
    cursor->spare = (m3SpareFeatures){0};
    cursor->window = (m3CellBox){m3CellOfQuad(first), m3CellOfQuad(last)};
    cursor->uncovered = m3_emptyBrick;
    m3BrickCursor_Start(&cursor->bricks, view->set, view->pool, cursor->window);
}

m3LatticeBox m3GrowInBrick(const m3Brick* solid, m3Cell seed, m3Brick* uncovered) {
    uint64_t layer = solid->words[seed.z];
    uint32_t gaps = ~(uint32_t)(layer >> 8 * seed.y & M3_BRICK_ROW);
    int32_t x0 = m3HighestBit((gaps & ((1u << seed.x) - 1)) << 1 | 1);
    int32_t x1 = seed.x + m3LowestBit(gaps >> seed.x);
    uint64_t row = (1u << x1) - (1u << x0);

    int32_t y0 = seed.y, y1 = seed.y + 1;
    uint64_t rectangle = row << 8 * seed.y;
    while (y0 > 0 && (~layer >> 8 * (y0 - 1) & row) == 0) {
        rectangle |= row << 8 * --y0;
    }
    while (y1 < 8 && (~layer >> 8 * y1 & row) == 0) {
        rectangle |= row << 8 * y1++;
    }

    int32_t z0 = seed.z, z1 = seed.z;
    while (z0 > 0 && (~solid->words[z0 - 1] & rectangle) == 0) {
        --z0;
    }
    while (z1 < 8 && (~solid->words[z1] & rectangle) == 0) {
        uncovered->words[z1++] &= ~rectangle;
    }
    return (m3LatticeBox){{x0, y0, z0, 0}, {x1, y1, z1, 0}};
}

bool m3BoxCursor_NextInBricks(m3BoxCursor* cursor) {
    m3BrickCursor* bricks = &cursor->bricks;
    m3Cell seed;
    while (!m3Brick_Pop(&cursor->uncovered, &seed)) {
        if (!m3BrickCursor_Next(bricks)) {
            return false;
        }
        m3Brick inWindow = m3Brick_FromBox(bricks->place, cursor->window);
        cursor->uncovered = m3Brick_And(bricks->solid, &inWindow);
    }
    m3LatticeBox box = m3GrowInBrick(bricks->solid, seed, &cursor->uncovered);
    m3IntQuad origin = m3QuadOfCell(m3BrickOrigin(bricks->place));
    cursor->cells = (m3LatticeBox){origin + box.lower, origin + box.upper};
    cursor->extent = m3LatticeBox_Extent(cursor->cells, cursor->view->cellSize);
    return true;
}
