// Derives a view's list of boxes and its core from the cells.
#include "collision/cells/cover.h"

enum {
    MOST_LISTED_BRICKS = 512, // within the bounds; past this, a list would make edits slow
    CORE_CANDIDATES = 64
};

static bool isAllSolid(const m3CellView* view, m3LatticeBox box) {
    m3IntQuad last = box.upper - 1;
    for (int32_t y = box.lower[1]; y <= last[1]; y = (y | 7) + 1) {
        uint64_t rows =
            ~UINT64_C(0) << 8 * (y & 7) & ~UINT64_C(0) >> 8 * (7 - (m3MinInt(last[1], y | 7) & 7));
        for (int32_t x = box.lower[0]; x <= last[0]; x = (x | 7) + 1) {
            uint64_t row = (2u << (m3MinInt(last[0], x | 7) & 7)) - (1u << (x & 7));
            uint64_t wanted = rows & row * M3_BRICK_COLUMN;
            const m3Brick* brick = NULL;
            for (int32_t z = box.lower[2]; z <= last[2]; ++z) {
                if (brick == NULL || (z & 7) == 0) {
                    brick =
                        m3CellSet_Brick(view->set, view->pool, m3BrickOfCell((m3Cell){x, y, z}));
                }
                if ((wanted & ~brick->words[z & 7]) != 0) {
                    return false;
                }
            }
        }
    }
    return true;
}

// Moves one face of a solid box outwards by `cells`, if all that it would gain is solid.
static bool pushFace(const m3CellView* view, m3LatticeBox* box, int32_t face, int32_t cells) {
    int32_t axis = face >> 1;
    m3IntQuad onAxis = (m3IntQuad){0, 1, 2, 3} == axis;
    m3LatticeBox grown = *box, gain = *box;
    if (face & 1) {
        gain.lower = m3SelectInts(onAxis, box->upper, box->lower);
        gain.upper = grown.upper = box->upper + (onAxis & cells);
    } else {
        gain.upper = m3SelectInts(onAxis, box->lower, box->upper);
        gain.lower = grown.lower = box->lower - (onAxis & cells);
    }
    if (gain.lower[axis] < view->lower[axis] || gain.upper[axis] > view->upper[axis] ||
        !isAllSolid(view, gain)) {
        return false;
    }
    *box = grown;
    return true;
}

static m3LatticeBox growBox(const m3CellView* view, m3LatticeBox box) {
    for (int32_t face = 0; face < 6; ++face) {
        for (bool grew = true; grew;) {
            grew = pushFace(view, &box, face, 1);
            while (grew && pushFace(view, &box, face, 8)) {
            }
        }
    }
    return box;
}

static void uncover(m3Brick* cells, m3Cell place, m3LatticeBox box) {
    m3CellBox range = {m3CellOfQuad(box.lower), m3CellOfQuad(box.upper - 1)};
    m3Brick inBox = m3Brick_FromBox(place, range);
    *cells = m3Brick_Minus(cells, &inBox);
}

// Grows a box from each cell that no earlier box covers: first through other such cells, which
// leaves fewer boxes, then through any solid. Returns 0 if it would take too many.
static int32_t findBoxes(const m3CellView* view, m3LatticeBox boxes[M3_LISTED_BOXES]) {
    int32_t count = 0;
    m3BrickCursor at;
    m3BrickCursor_Start(&at, view->set, view->pool, view->set->bounds);
    while (m3BrickCursor_Next(&at)) {
        m3Brick uncovered = *at.solid;
        for (int32_t i = 0; i < count; ++i) {
            uncover(&uncovered, at.place, boxes[i]);
        }
        m3IntQuad origin = m3QuadOfCell(m3BrickOrigin(at.place));
        for (m3Cell seed; m3Brick_Pop(&uncovered, &seed); ++count) {
            if (count == M3_LISTED_BOXES) {
                return 0;
            }
            m3Brick fresh = uncovered;
            m3Brick_Add(&fresh, seed);
            m3LatticeBox box = m3GrowInBrick(&fresh, seed, &uncovered);
            boxes[count] = growBox(view, (m3LatticeBox){origin + box.lower, origin + box.upper});
            uncover(&uncovered, at.place, boxes[count]);
        }
    }
    return count;
}

// Marks the features of `box` that `other` covers or, if it is earlier, has too.
static void markSpare(m3LatticeBox box, m3LatticeBox other, bool isEarlier,
                      m3SpareFeatures* spare) {
    // The features at the lower end of each axis. Those along it and at its upper end follow.
    const m3IntQuad atLower = {0x1249249, 0x01c0e07, 0x00001ff, 0};
    const m3IntQuad along = {0x2492492, 0x0e07038, 0x003fe00, 0};
    const m3IntQuad atUpper = {0x4924924, 0x70381c0, 0x7fc0000, 0};

    m3IntQuad spans = (other.lower <= box.lower) & (other.upper >= box.upper) & along;
    m3IntQuad holds = ((other.lower <= box.lower) & (other.upper > box.lower) & atLower) | spans |
                      ((other.lower < box.upper) & (other.upper >= box.upper) & atUpper);
    m3IntQuad passes = ((other.lower < box.lower) & (other.upper >= box.lower) & atLower) |
                       ((other.lower <= box.upper) & (other.upper > box.upper) & atUpper);
    spare->covered |=
        (uint32_t)((passes[0] & holds[1] & holds[2]) | (holds[0] & passes[1] & holds[2]) |
                   (holds[0] & holds[1] & passes[2]));
    spare->shared |= isEarlier ? (uint32_t)(holds[0] & holds[1] & holds[2]) : 0;
}

static int32_t findSoleMaterial(const m3CellView* view) {
    uint32_t inAll = UINT8_MAX, inAny = 0;
    m3BrickCursor at;
    m3BrickCursor_Start(&at, view->set, view->pool, view->set->bounds);
    while (m3BrickCursor_Next(&at)) {
        m3BrickInfo info = m3BrickPool_Info(view->pool, at.ref);
        inAll &= info.common;
        inAny |= (info.common | info.varying) & UINT8_MAX;
    }
    return inAll == inAny ? (int32_t)inAll : -1;
}

static void listBoxes(m3CellView* view) {
    m3LatticeBox bounds = m3Cells_Lattice(view);
    m3IntQuad bricks = ((bounds.upper + 7) >> 3) - (bounds.lower >> 3);
    if (m3AnyAxis(bounds.upper - bounds.lower > (int32_t)M3_LISTED_SIDE) ||
        bricks[0] * bricks[1] * bricks[2] > MOST_LISTED_BRICKS) {
        return;
    }
    m3LatticeBox boxes[M3_LISTED_BOXES];
    view->boxCount = findBoxes(view, boxes);
    for (int32_t slot = 0; slot < 4 * m3QuadCount(view->boxCount); ++slot) {
        int32_t i = slot < view->boxCount ? slot : 0;
        m3SpareFeatures spare = {0};
        for (int32_t j = 0; j < view->boxCount; ++j) {
            markSpare(boxes[i], boxes[j], j < i, &spare);
        }
        m3ListedBoxes* four = &view->list->boxes[slot >> 2];
        four->lower[slot & 3] = m3PackCorner(boxes[i].lower - bounds.lower);
        four->upper[slot & 3] = m3PackCorner(boxes[i].upper - bounds.lower);
        view->list->spare[slot] = spare;
    }
}

// The middle of the thickest of the first few boxes.
static void findCore(m3CellView* view) {
    m3BoxCursor at;
    m3BoxCursor_Start(&at, view, m3Cells_Extent(view));
    for (int32_t i = 0; i < CORE_CANDIDATES && m3BoxCursor_Next(&at); ++i) {
        m3Quad sides = m3QuadFromInts(at.cells.upper - at.cells.lower);
        float radius = 0.5f * view->cellSize * m3MinComponent(m3VecOf(sides));
        if (radius > view->coreRadius) {
            view->coreRadius = radius;
            view->core = m3VecOf(m3QuadBoxCenter(at.extent));
        }
    }
}

void m3CellView_Refresh(m3CellView* view) {
    m3CellBox bounds = view->set->bounds;
    bool isEmpty = m3CellBox_IsEmpty(bounds);
    m3Cell zero = {0, 0, 0};
    m3CellToArray(isEmpty ? zero : bounds.lower, view->lower);
    m3CellToArray(isEmpty ? zero : m3AddCells(bounds.upper, (m3Cell){1, 1, 1}), view->upper);
    view->core = M3_ZERO_VEC3;
    view->coreRadius = 0.0f;
    view->boxCount = 0;
    view->soleMaterial = 0;
    if (!isEmpty) {
        listBoxes(view);
        if (view->hasPalette) {
            view->soleMaterial = view->boxCount > 0 ? findSoleMaterial(view) : -1;
        }
        findCore(view);
    }
}
