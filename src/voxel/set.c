#include "voxel/set.h"

// The children from `lower` to `upper` along an axis on which neighbours are `stride` bits apart,
// within one row of that axis.
static uint64_t childSpan(int32_t lower, int32_t upper, int32_t level, int32_t stride) {
    int32_t first = m3MaxInt(lower, 0) >> 2 * level;
    int32_t last = m3MinInt(upper >> 2 * level, 3);
    return (UINT64_MAX << first * stride) & (UINT64_MAX >> (64 - (last + 1) * stride));
}

// The node meets the cursor's range.
static void enter(m3BrickCursor* cursor, int32_t level, uint32_t node, m3Cell origin) {
    m3Cell lower = m3SubCells(cursor->range.lower, origin);
    m3Cell upper = m3SubCells(cursor->range.upper, origin);
    uint64_t wanted = childSpan(lower.x, upper.x, level, 1) * 0x1111111111111111u &
                      childSpan(lower.y, upper.y, level, 4) * 0x0001000100010001u &
                      childSpan(lower.z, upper.z, level, 16);
    cursor->level = level;
    cursor->stack[level].node = cursor->pool->nodes + node;
    cursor->stack[level].left = cursor->pool->nodes[node].present & wanted;
    cursor->stack[level].origin = origin;
}

void m3BrickCursor_Start(m3BrickCursor* cursor, const m3CellSet* set, const m3BrickPool* pool,
                         m3CellBox cells) {
    cells = m3CellBox_Intersect(cells, set->bounds);
    cursor->pool = pool;
    cursor->level = cursor->depth = set->depth;
    if (set->root && !m3CellBox_IsEmpty(cells)) {
        cursor->range = m3BricksOfBox(cells);
        enter(cursor, set->depth - 1, set->root, (m3Cell){0, 0, 0});
    }
}

bool m3BrickCursor_Next(m3BrickCursor* cursor) {
    while (cursor->level < cursor->depth) {
        int32_t level = cursor->level;
        uint64_t left = cursor->stack[level].left;
        if (!left) {
            cursor->level += 1;
            continue;
        }
        cursor->stack[level].left = left & (left - 1);
        int32_t index = m3LowestBit(left);
        int32_t shift = 2 * level;
        m3Cell offset = {(index & 3) << shift, (index >> 2 & 3) << shift, (index >> 4) << shift};
        m3Cell place = m3AddCells(cursor->stack[level].origin, offset);
        uint32_t child = cursor->stack[level].node->children[index];
        if (level == 0) {
            cursor->place = place;
            cursor->ref = child;
            cursor->solid = m3BrickPool_Solid(cursor->pool, child);
            return true;
        }
        enter(cursor, level - 1, child, place);
    }
    return false;
}

bool m3CellSet_Meets(const m3CellSet* set, const m3BrickPool* pool, m3CellBox box) {
    m3BrickCursor at;
    for (m3BrickCursor_Start(&at, set, pool, box); m3BrickCursor_Next(&at);) {
        m3Brick inside = m3Brick_FromBox(at.place, box);
        if (m3Brick_Meets(&inside, at.solid)) {
            return true;
        }
    }
    return false;
}
