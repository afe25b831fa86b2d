#include "voxel/edit.h"

#include "core/hash.h"

m3CellSet m3MakeCellSet(m3Cell size) {
    int32_t side = m3MaxInt(size.x, m3MaxInt(size.y, size.z));
    int32_t depth = 1;
    while (8 << 2 * depth < side) {
        ++depth;
    }
    return (m3CellSet){.depth = depth, .size = size, .bounds = M3_EMPTY_CELL_BOX};
}

m3CellSet m3CellSet_Share(const m3CellSet* set, m3BrickPool* pool) {
    if (set->root) {
        m3BrickPool_ChangeNode(pool, set->root)->references += 1;
    }
    return *set;
}

void m3CellSet_Release(m3CellSet* set, m3BrickPool* pool) {
    m3BrickPool_ReleaseNode(pool, set->root, set->depth - 1);
    *set = m3MakeCellSet(set->size);
}

// Makes `link` name a node that nothing else does.
static m3CellNode* ownNode(m3CellSet* set, m3BrickPool* pool, uint32_t* link, int32_t level) {
    m3CellNode* shared = m3BrickPool_ChangeNode(pool, *link);
    if (!*link) {
        *link = m3BrickPool_NewNode(pool);
        set->usage.nodes += 1;
    } else if (shared->references > 1) {
        *link = m3BrickPool_NewNode(pool);
        pool->nodes[*link] = *shared;
        pool->nodes[*link].references = 1;
        shared->references -= 1;
        for (uint64_t left = shared->present; left; left &= left - 1) {
            uint32_t child = shared->children[m3LowestBit(left)];
            if (level == 0) {
                m3BrickPool_Retain(pool, child);
            } else {
                m3BrickPool_ChangeNode(pool, child)->references += 1;
            }
        }
    }
    return pool->nodes + *link;
}

static void plant(m3CellSet* set, m3BrickPool* pool, uint32_t* link, int32_t level, m3Cell place,
                  m3BrickRef ref) {
    m3CellNode* node = ownNode(set, pool, link, level);
    int32_t index = m3ChildIndex(place, level);
    if (level == 0) {
        m3BrickPool_Release(pool, node->children[index]);
        node->children[index] = ref;
    } else {
        plant(set, pool, node->children + index, level - 1, place, ref);
    }
    uint64_t bit = UINT64_C(1) << index;
    node->present = node->children[index] ? node->present | bit : node->present & ~bit;
    if (!node->present) {
        m3BrickPool_ReleaseNode(pool, *link, level);
        *link = 0;
        set->usage.nodes -= 1;
    }
}

// Adds a brick to the set's totals, or with a `sign` of -1 takes it away.
static void tally(m3CellSet* set, const m3BrickPool* pool, m3Cell place, m3BrickRef ref,
                  int32_t sign) {
    if (!ref) {
        return;
    }
    m3BrickInfo info = m3BrickPool_Info(pool, ref);
    uint64_t where = (uint64_t)place.x | (uint64_t)place.y << 16 | (uint64_t)place.z << 32;
    set->hash += (uint64_t)sign * m3Scramble(m3HashWord(where, info.hash));
    set->cellCount += (int64_t)sign * info.cellCount;
    set->brickCount += sign;
    set->usage.planes += sign * m3CountBits(info.varying);
    set->usage.parts += sign * info.partCount;
    set->usage.bricks += ref & M3_UNIFORM_BRICK ? 0 : sign;
}

void m3CellSet_Put(m3CellSet* set, m3BrickPool* pool, m3Cell place, m3BrickRef ref) {
    m3BrickRef old = m3CellSet_Ref(set, pool, place);
    if (old == ref) {
        m3BrickPool_Release(pool, ref);
        return;
    }
    tally(set, pool, place, old, -1);
    tally(set, pool, place, ref, 1);
    plant(set, pool, &set->root, set->depth - 1, place, ref);
    if (ref) {
        m3CellBox bounds = m3Brick_Bounds(m3BrickPool_Solid(pool, ref));
        set->bounds = m3CellBox_Join(set->bounds, m3CellBox_Shift(bounds, m3BrickOrigin(place)));
    }
}

void m3CellSet_PaintBits(m3CellSet* set, m3BrickPool* pool, m3Cell place, const m3Brick* cells,
                         uint32_t value, uint32_t mask) {
    m3BrickData data;
    m3BrickPool_Load(pool, m3CellSet_Ref(set, pool, place), &data);
    if (!((data.common | data.varying) & ~mask) && m3Brick_Equals(cells, &m3_fullBrick)) {
        m3CellSet_Put(set, pool, place, M3_UNIFORM_BRICK | (value & mask));
        return;
    }
    m3BrickData_Paint(&data, cells, value, mask);
    m3CellSet_Put(set, pool, place, m3BrickPool_Store(pool, &data));
}

void m3CellSet_Erase(m3CellSet* set, m3BrickPool* pool, m3Cell place, const m3Brick* cells) {
    m3Brick keep = m3Brick_Minus(&m3_fullBrick, cells);
    m3BrickRef rest = m3BrickPool_Select(pool, m3CellSet_Ref(set, pool, place), &keep);
    m3CellSet_Put(set, pool, place, rest);
}

static int32_t* sideOf(m3CellBox* box, int32_t face) {
    m3Cell* corner = face & 1 ? &box->upper : &box->lower;
    return face < 2 ? &corner->x : face < 4 ? &corner->y : &corner->z;
}

// Each side moves in until its layer holds a cell. One that already does costs one descent.
void m3CellSet_Tighten(m3CellSet* set, const m3BrickPool* pool) {
    if (!set->root) {
        set->bounds = M3_EMPTY_CELL_BOX;
        return;
    }
    for (int32_t face = 0; face < 6; ++face) {
        for (;; *sideOf(&set->bounds, face) += face & 1 ? -1 : 1) {
            m3CellBox layer = set->bounds;
            *sideOf(&layer, face ^ 1) = *sideOf(&layer, face);
            if (m3CellSet_Meets(set, pool, layer)) {
                break;
            }
        }
    }
}

static uint32_t importNode(m3BrickPool* pool, const m3BrickPool* from, uint32_t node,
                           int32_t level) {
    uint32_t copy = m3BrickPool_NewNode(pool);
    pool->nodes[copy].present = from->nodes[node].present;
    for (uint64_t left = from->nodes[node].present; left; left &= left - 1) {
        uint32_t child = from->nodes[node].children[m3LowestBit(left)];
        pool->nodes[copy].children[m3LowestBit(left)] =
            level == 0 ? m3BrickPool_Import(pool, from, child)
                       : importNode(pool, from, child, level - 1);
    }
    return copy;
}

m3CellSet m3CellSet_Import(m3BrickPool* pool, const m3CellSet* set, const m3BrickPool* from) {
    m3CellSet copy = *set;
    copy.root = set->root ? importNode(pool, from, set->root, set->depth - 1) : 0;
    return copy;
}
