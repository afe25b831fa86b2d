// A set of solid cells with values, as a tree of bricks in a pool. This is the side that reads.
//
// Cells run from 0 to size - 1 on each axis, and the solid ones may lie anywhere in that range. The
// tree's depth follows from the size: one node holds up to 32 cells a side. Any coordinates at all
// may be asked for; outside the range, cells are empty.
#pragma once

#include "voxel/pool.h"

enum {
    M3_MAX_SET_DEPTH = 5,
    M3_MAX_SET_SIDE = 8 << 2 * M3_MAX_SET_DEPTH
};

// What a set takes, counted as if it shared nothing, so that it follows from the cells alone.
typedef struct m3CellUsage {
    int32_t bricks; // those that are stored
    int32_t planes;
    int32_t nodes;
    int32_t parts; // groups of linked cells within a brick; a uniform brick is one
} m3CellUsage;

// a + sign * b
static inline m3CellUsage m3AddUsage(m3CellUsage a, int32_t sign, m3CellUsage b) {
    return (m3CellUsage){a.bricks + sign * b.bricks, a.planes + sign * b.planes,
                         a.nodes + sign * b.nodes, a.parts + sign * b.parts};
}

typedef struct m3CellSet {
    uint32_t root; // zero when no cell is solid
    int32_t depth;
    m3Cell size;
    m3CellBox bounds; // exactly those of the solid cells, or M3_EMPTY_CELL_BOX
    m3CellUsage usage;
    int32_t brickCount; // those that are not empty
    int64_t cellCount;
    uint64_t hash; // a sum over the bricks, so it changes with any cell and knows no history
} m3CellSet;

static inline int32_t m3ChildIndex(m3Cell brick, int32_t level) {
    int32_t shift = 2 * level;
    return (brick.x >> shift & 3) + 4 * (brick.y >> shift & 3) + 16 * (brick.z >> shift & 3);
}

static inline m3BrickRef m3CellSet_Ref(const m3CellSet* set, const m3BrickPool* pool,
                                       m3Cell brick) {
    if ((uint32_t)(brick.x | brick.y | brick.z) >> 2 * set->depth) {
        return 0;
    }
    uint32_t child = set->root;
    for (int32_t level = set->depth - 1; level >= 0 && child; --level) {
        child = pool->nodes[child].children[m3ChildIndex(brick, level)];
    }
    return child;
}

// Never null.
static inline const m3Brick* m3CellSet_Brick(const m3CellSet* set, const m3BrickPool* pool,
                                             m3Cell brick) {
    return m3BrickPool_Solid(pool, m3CellSet_Ref(set, pool, brick));
}

static inline bool m3CellSet_Has(const m3CellSet* set, const m3BrickPool* pool, m3Cell cell) {
    return m3Brick_Has(m3CellSet_Brick(set, pool, m3BrickOfCell(cell)), cell);
}

// Zero for an empty cell. A volume's value is its palette index.
static inline uint32_t m3CellSet_Value(const m3CellSet* set, const m3BrickPool* pool, m3Cell cell) {
    m3BrickRef ref = m3CellSet_Ref(set, pool, m3BrickOfCell(cell));
    return m3Brick_Has(m3BrickPool_Solid(pool, ref), cell) ? m3BrickPool_Value(pool, ref, cell) : 0;
}

// Walks the bricks that hold a solid cell and meet a box of cells, in an order that depends on
// their places alone. The set must not change meanwhile.
//
//     m3BrickCursor at;
//     for (m3BrickCursor_Start(&at, set, pool, box); m3BrickCursor_Next(&at);) { ... }
typedef struct m3BrickCursor {
    m3Cell place; // of the brick that Next found
    m3BrickRef ref;
    const m3Brick* solid;

    const m3BrickPool* pool;
    m3CellBox range; // in bricks
    int32_t level, depth;
    struct {
        const m3CellNode* node;
        uint64_t left;
        m3Cell origin;
    } stack[M3_MAX_SET_DEPTH];
} m3BrickCursor;

void m3BrickCursor_Start(m3BrickCursor* cursor, const m3CellSet* set, const m3BrickPool* pool,
                         m3CellBox cells);
bool m3BrickCursor_Next(m3BrickCursor* cursor);

// Whether any cell of a box is solid.
bool m3CellSet_Meets(const m3CellSet* set, const m3BrickPool* pool, m3CellBox box);
