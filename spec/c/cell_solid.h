// A set of cells for tests, with a plain array beside it that brute force reads.
#pragma once

#include <stdlib.h>

#include "check.h"
#include "collision/cells/cells.h"
#include "voxel/edit.h"

typedef struct Solid {
    m3Memory memory;
    m3BrickPool pool;
    m3CellSet set;
    m3CellView view;
    m3Collider collider;
    uint8_t* values; // 0 for an empty cell
} Solid;

#define FOR_CELLS(cell, box)                                                                       \
    for (m3Cell cell = (box).lower; (cell).z <= (box).upper.z; (cell) = nextCell(cell, box))

static inline m3Cell nextCell(m3Cell cell, m3CellBox box) {
    if (cell.x < box.upper.x) {
        return (m3Cell){cell.x + 1, cell.y, cell.z};
    }
    return cell.y < box.upper.y ? (m3Cell){box.lower.x, cell.y + 1, cell.z}
                                : (m3Cell){box.lower.x, box.lower.y, cell.z + 1};
}

static inline m3CellBox rangeOf(const Solid* solid) {
    return m3CellSet_Range(&solid->set);
}

static inline uint8_t* slotOf(const Solid* solid, m3Cell cell) {
    return &solid->values[cell.x + solid->set.size.x * (cell.y + solid->set.size.y * cell.z)];
}

static inline uint8_t valueAt(const Solid* solid, m3Cell cell) {
    return m3CellBox_Holds(rangeOf(solid), cell) ? *slotOf(solid, cell) : 0;
}

static inline m3Aabb cubeOf(const Solid* solid, m3Cell cell) {
    return m3CellBox_Extent((m3CellBox){cell, cell}, solid->view.cellSize);
}

static inline Solid* makeSolid(m3Cell size, float cellSize) {
    Solid* solid = calloc(1, sizeof *solid);
    assert_non_null(solid);
    m3BrickPool_Reserve(&solid->pool, &solid->memory, 2048, 8192, 512);
    solid->set = m3MakeCellSet(size);
    solid->values = calloc((size_t)size.x * (size_t)size.y * (size_t)size.z, 1);
    solid->view = (m3CellView){.pool = &solid->pool,
                               .set = &solid->set,
                               .list = m3Reserve(&solid->memory, 1, sizeof(m3BoxList)),
                               .cellSize = cellSize,
                               .hasPalette = true};
    solid->collider = (m3Collider){.type = m3_cellCollider, .cells = &solid->view};
    m3CellView_Refresh(&solid->view);
    return solid;
}

static inline void freeSolid(Solid* solid) {
    m3ReleaseAll(&solid->memory);
    free(solid->values);
    free(solid);
}

// A value of 0 empties the cells.
static inline void paint(Solid* solid, m3CellBox box, uint8_t value) {
    box = m3CellBox_Intersect(box, rangeOf(solid));
    m3CellBox bricks = {m3BrickOfCell(box.lower), m3BrickOfCell(box.upper)};
    FOR_CELLS(place, bricks) {
        m3Brick cells = m3Brick_FromBox(place, box);
        if (value != 0) {
            m3CellSet_PaintBits(&solid->set, &solid->pool, place, &cells, value, M3_PAYLOAD_MASK);
        } else {
            m3CellSet_Erase(&solid->set, &solid->pool, place, &cells);
        }
    }
    FOR_CELLS(cell, box) {
        *slotOf(solid, cell) = value;
    }
    m3CellSet_Tighten(&solid->set, &solid->pool);
    m3CellView_Refresh(&solid->view);
}

static inline Solid* makeBlock(m3Cell size, float cellSize) {
    Solid* solid = makeSolid(size, cellSize);
    paint(solid, rangeOf(solid), 1);
    return solid;
}

static inline m3Cell randomCell(Random* random, m3Cell size) {
    int32_t x = randomInt(random, 0, size.x - 1), y = randomInt(random, 0, size.y - 1);
    return (m3Cell){x, y, randomInt(random, 0, size.z - 1)};
}

static inline void paintAtRandom(Solid* solid, Random* random, int32_t longest, uint8_t value) {
    m3Cell lower = randomCell(random, solid->set.size);
    m3Cell sides = randomCell(random, (m3Cell){longest, longest, longest});
    paint(solid, (m3CellBox){lower, m3AddCells(lower, sides)}, value);
}

// A cube with bites taken out of it. With many of them it has too many boxes for a list.
static inline Solid* makeRagged(Random* random, int32_t side, float cellSize, int32_t bites) {
    Solid* solid = makeBlock((m3Cell){side, side, side}, cellSize);
    for (int32_t i = 0; i < bites; ++i) {
        paintAtRandom(solid, random, 3, 0);
    }
    paintAtRandom(solid, random, 2, 2);
    return solid;
}

static inline float distanceTo(const Solid* solid, m3Vec3 point) {
    float least = FLT_MAX;
    FOR_CELLS(cell, rangeOf(solid)) {
        if (valueAt(solid, cell) != 0) {
            m3Aabb cube = cubeOf(solid, cell);
            m3Vec3 nearest = m3MinEach(m3MaxEach(point, cube.lower), cube.upper);
            least = m3Min(least, m3Length(m3Sub(nearest, point)));
        }
    }
    return least;
}
