#include "voxel/pool.h"

#include <assert.h>
#include <string.h>

#include "core/hash.h"

static m3Shelf reserveShelf(m3Memory* memory, uint32_t capacity) {
    return (m3Shelf){.capacity = capacity, .marks = m3ReserveMarks(memory, (int32_t)capacity)};
}

#define RESERVE_ON(memory, array, shelf)                                                           \
    M3_RESERVE_STATE(memory, array, (size_t)(shelf).capacity + 1, &(shelf).end, .bias = 1,         \
                     .marks = (shelf).marks)

void m3BrickPool_Reserve(m3BrickPool* pool, m3Memory* memory, uint32_t bricks, uint32_t planes,
                         uint32_t nodes) {
    pool->brickShelf = reserveShelf(memory, bricks);
    pool->planeShelf = reserveShelf(memory, planes);
    pool->nodeShelf = reserveShelf(memory, nodes);
    RESERVE_ON(memory, pool->bricks, pool->brickShelf);
    RESERVE_ON(memory, pool->infos, pool->brickShelf);
    RESERVE_ON(memory, pool->planes, pool->planeShelf);
    RESERVE_ON(memory, pool->nextPlane, pool->planeShelf);
    RESERVE_ON(memory, pool->nodes, pool->nodeShelf);
}

// Returns the number of its indices.
static size_t copyShelf(m3Shelf* to, const m3Shelf* from) {
    *to = (m3Shelf){to->capacity, from->used, from->firstFree, from->end, to->marks};
    return (size_t)from->end;
}

void m3BrickPool_Copy(m3BrickPool* to, const m3BrickPool* from) {
    size_t bricks = copyShelf(&to->brickShelf, &from->brickShelf);
    size_t planes = copyShelf(&to->planeShelf, &from->planeShelf);
    size_t nodes = copyShelf(&to->nodeShelf, &from->nodeShelf);
    memcpy(to->bricks + 1, from->bricks + 1, bricks * sizeof *to->bricks);
    memcpy(to->infos + 1, from->infos + 1, bricks * sizeof *to->infos);
    memcpy(to->planes + 1, from->planes + 1, planes * sizeof *to->planes);
    memcpy(to->nextPlane + 1, from->nextPlane + 1, planes * sizeof *to->nextPlane);
    memcpy(to->nodes + 1, from->nodes + 1, nodes * sizeof *to->nodes);
}

// A free item keeps the index of the next in a field of its own: `link` is that of the first.
static uint32_t take(m3Shelf* shelf, const uint32_t* link) {
    assert(shelf->used < shelf->capacity);
    shelf->used += 1;
    uint32_t index = shelf->firstFree;
    if (index) {
        shelf->firstFree = *link;
    } else {
        index = (uint32_t)++shelf->end;
    }
    m3Shelf_Touch(shelf, index);
    return index;
}

static void give(m3Shelf* shelf, uint32_t index, uint32_t* link) {
    m3Shelf_Touch(shelf, index);
    *link = shelf->firstFree;
    shelf->firstFree = index;
    shelf->used -= 1;
}

static bool isStored(m3BrickRef ref) {
    return ref != 0 && !(ref & M3_UNIFORM_BRICK);
}

m3BrickInfo m3BrickPool_Info(const m3BrickPool* pool, m3BrickRef ref) {
    if (isStored(ref)) {
        return pool->infos[ref];
    }
    return (m3BrickInfo){.hash = ref,
                         .common = ref & ~M3_UNIFORM_BRICK,
                         .cellCount = ref ? 512 : 0,
                         .partCount = ref ? 1 : 0};
}

void m3BrickPool_Load(const m3BrickPool* pool, m3BrickRef ref, m3BrickData* data) {
    m3BrickInfo info = m3BrickPool_Info(pool, ref);
    data->solid = *m3BrickPool_Solid(pool, ref);
    data->common = info.common;
    data->varying = info.varying;
    uint32_t plane = info.planes;
    for (uint32_t bits = info.varying; bits; bits &= bits - 1) {
        data->planes[m3LowestBit(bits)] = pool->planes[plane];
        plane = pool->nextPlane[plane];
    }
}

static m3BrickRef place(m3BrickPool* pool, const m3BrickData* data, m3BrickInfo info) {
    m3BrickRef ref = take(&pool->brickShelf, &pool->infos[pool->brickShelf.firstFree].planes);
    info.references = 1;
    uint32_t* link = &info.planes;
    for (uint32_t bits = data->varying; bits; bits &= bits - 1) {
        *link = take(&pool->planeShelf, pool->nextPlane + pool->planeShelf.firstFree);
        pool->planes[*link] = data->planes[m3LowestBit(bits)];
        link = pool->nextPlane + *link;
    }
    *link = 0;
    pool->bricks[ref] = data->solid;
    pool->infos[ref] = info;
    return ref;
}

m3BrickRef m3BrickPool_Store(m3BrickPool* pool, const m3BrickData* data) {
    int32_t cellCount = m3Brick_Count(&data->solid);
    if (cellCount == 0 || (cellCount == 512 && !data->varying)) {
        return cellCount ? M3_UNIFORM_BRICK | data->common : 0;
    }
    uint64_t hash = (uint64_t)data->varying << 32 | data->common;
    hash = m3HashBytes(hash, &data->solid, sizeof data->solid);
    for (uint32_t bits = data->varying; bits; bits &= bits - 1) {
        hash = m3HashBytes(hash, data->planes + m3LowestBit(bits), sizeof(m3Brick));
    }
    return place(pool, data,
                 (m3BrickInfo){.hash = hash,
                               .common = data->common,
                               .varying = data->varying,
                               .cellCount = (uint16_t)cellCount,
                               .partCount = (uint16_t)m3Brick_CountParts(&data->solid)});
}

m3BrickRef m3BrickPool_Import(m3BrickPool* pool, const m3BrickPool* from, m3BrickRef ref) {
    if (!isStored(ref)) {
        return ref;
    }
    m3BrickData data;
    m3BrickPool_Load(from, ref, &data);
    return place(pool, &data, from->infos[ref]);
}

m3BrickRef m3BrickPool_Select(m3BrickPool* pool, m3BrickRef ref, const m3Brick* keep) {
    m3Brick lost = m3Brick_Minus(m3BrickPool_Solid(pool, ref), keep);
    if (m3Brick_IsEmpty(&lost)) {
        m3BrickPool_Retain(pool, ref);
        return ref;
    }
    m3BrickData data;
    m3BrickPool_Load(pool, ref, &data);
    m3BrickData_Keep(&data, keep);
    return m3BrickPool_Store(pool, &data);
}

void m3BrickPool_Retain(m3BrickPool* pool, m3BrickRef ref) {
    if (isStored(ref)) {
        m3Shelf_Touch(&pool->brickShelf, ref);
        pool->infos[ref].references += 1;
    }
}

void m3BrickPool_Release(m3BrickPool* pool, m3BrickRef ref) {
    if (!isStored(ref)) {
        return;
    }
    m3Shelf_Touch(&pool->brickShelf, ref);
    if (--pool->infos[ref].references > 0) {
        return;
    }
    for (uint32_t plane = pool->infos[ref].planes; plane;) {
        uint32_t next = pool->nextPlane[plane];
        give(&pool->planeShelf, plane, pool->nextPlane + plane);
        plane = next;
    }
    give(&pool->brickShelf, ref, &pool->infos[ref].planes);
}

uint32_t m3BrickPool_NewNode(m3BrickPool* pool) {
    uint32_t node = take(&pool->nodeShelf, pool->nodes[pool->nodeShelf.firstFree].children);
    pool->nodes[node] = (m3CellNode){.references = 1};
    return node;
}

void m3BrickPool_ReleaseNode(m3BrickPool* pool, uint32_t node, int32_t level) {
    if (!node || --m3BrickPool_ChangeNode(pool, node)->references > 0) {
        return;
    }
    m3CellNode* record = pool->nodes + node;
    for (uint64_t left = record->present; left; left &= left - 1) {
        uint32_t child = record->children[m3LowestBit(left)];
        if (level == 0) {
            m3BrickPool_Release(pool, child);
        } else {
            m3BrickPool_ReleaseNode(pool, child, level - 1);
        }
    }
    give(&pool->nodeShelf, node, record->children);
}

void m3BrickData_Settle(m3BrickData* data) {
    data->common &= ~data->varying;
    for (uint32_t bits = data->varying; bits; bits &= bits - 1) {
        int32_t bit = m3LowestBit(bits);
        m3Brick* plane = data->planes + bit;
        *plane = m3Brick_And(plane, &data->solid);
        bool all = m3Brick_Equals(plane, &data->solid);
        if (all || m3Brick_IsEmpty(plane)) {
            data->varying &= ~(1u << bit);
            data->common |= (uint32_t)all << bit;
        }
    }
}

void m3BrickData_Paint(m3BrickData* data, const m3Brick* cells, uint32_t value, uint32_t mask) {
    uint32_t varying = data->varying | (data->common ^ (value & mask));
    for (uint32_t bits = varying; bits; bits &= bits - 1) {
        int32_t bit = m3LowestBit(bits);
        m3Brick* plane = data->planes + bit;
        if (!(data->varying >> bit & 1)) {
            *plane = data->common >> bit & 1 ? data->solid : m3_emptyBrick;
        }
        if (mask >> bit & 1) {
            *plane = value >> bit & 1 ? m3Brick_Or(plane, cells) : m3Brick_Minus(plane, cells);
        }
    }
    data->solid = m3Brick_Or(&data->solid, cells);
    data->varying = varying;
    m3BrickData_Settle(data);
}

m3Brick m3BrickData_Matching(const m3BrickData* data, uint32_t value, uint32_t mask) {
    m3Brick same = (data->common ^ value) & mask & ~data->varying ? m3_emptyBrick : data->solid;
    for (uint32_t bits = data->varying & mask; bits; bits &= bits - 1) {
        int32_t bit = m3LowestBit(bits);
        const m3Brick* plane = data->planes + bit;
        same = value >> bit & 1 ? m3Brick_And(&same, plane) : m3Brick_Minus(&same, plane);
    }
    return same;
}

void m3BrickData_Keep(m3BrickData* data, const m3Brick* keep) {
    data->solid = m3Brick_And(&data->solid, keep);
    m3BrickData_Settle(data);
}

uint32_t m3BrickData_TakeValue(const m3BrickData* data, m3Brick* left, m3Brick* same) {
    m3Cell first = {0, 0, 0};
    *same = *left;
    m3Brick_Pop(left, &first);
    uint32_t value = data->common;
    for (uint32_t bits = data->varying; bits; bits &= bits - 1) {
        const m3Brick* plane = data->planes + m3LowestBit(bits);
        bool isSet = m3Brick_Has(plane, first);
        value |= (uint32_t)isSet << m3LowestBit(bits);
        *same = isSet ? m3Brick_And(same, plane) : m3Brick_Minus(same, plane);
    }
    *left = m3Brick_Minus(left, same);
    return value;
}
