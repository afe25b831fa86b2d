// The storage behind cell sets: bricks, their value planes, and the nodes of the trees over them.
//
// Bricks and nodes are counted references and never change while shared. A cell's value has up to
// 24 bits. The bits on which all of a brick's solid cells agree are stored once, and each other bit
// has a plane of its own, zero at the empty cells; so equal contents are stored alike. Index 0 of
// each array names nothing, and no result depends on an index.
#pragma once

#include "core/marks.h"
#include "voxel/brick.h"

// Zero for an empty brick, M3_UNIFORM_BRICK | value for a full one of one value, else an index.
typedef uint32_t m3BrickRef;
#define M3_UNIFORM_BRICK 0x80000000u

// A value is a payload, of which a palette index is the low byte, under 255 less the cell's fill.
enum {
    M3_VALUE_BITS = 24,
    M3_INDEX_MASK = 0xff,
    M3_PAYLOAD_MASK = 0xffff,
    M3_FILL_MASK = 0xff0000
};

static inline int32_t m3FillOfValue(uint32_t value) {
    return 255 - (int32_t)(value >> 16);
}
static inline uint32_t m3ValueOfFill(int32_t fill) {
    return (uint32_t)(255 - fill) << 16;
}

typedef struct m3BrickInfo {
    uint64_t hash;
    uint32_t references;
    uint32_t common;  // the value bits that every solid cell has
    uint32_t varying; // the value bits that have a plane
    uint32_t planes;  // the plane of the lowest varying bit; the others follow by `nextPlane`
    uint16_t cellCount;
    uint16_t partCount;
} m3BrickInfo;

// 4 by 4 by 4 children, at x + 4 y + 16 z: bricks on the lowest level, nodes above it.
typedef struct m3CellNode {
    uint64_t present; // the children that are not zero; a node without any does not exist
    uint32_t references;
    uint32_t children[64];
} m3CellNode;

// Hands out indices: given-back ones first, so that untouched memory stays untouched.
typedef struct m3Shelf {
    uint32_t capacity, used, firstFree;
    int32_t end; // the highest index so far
    m3Marks* marks;
} m3Shelf;

typedef struct m3BrickPool {
    m3Brick* bricks;
    m3BrickInfo* infos;
    m3Brick* planes;
    uint32_t* nextPlane;
    m3CellNode* nodes;
    m3Shelf brickShelf, planeShelf, nodeShelf;
} m3BrickPool;

static inline void m3Shelf_Touch(const m3Shelf* shelf, uint32_t index) {
    m3MarkSet_Add(&shelf->marks->unsaved, (int32_t)index);
}

// A node that is about to be written to.
static inline m3CellNode* m3BrickPool_ChangeNode(m3BrickPool* pool, uint32_t node) {
    m3Shelf_Touch(&pool->nodeShelf, node);
    return pool->nodes + node;
}

// A brick unpacked for editing, in the same form as it is stored.
typedef struct m3BrickData {
    m3Brick solid;
    uint32_t common, varying;
    m3Brick planes[M3_VALUE_BITS]; // by bit; only the varying ones are set
} m3BrickData;

// The calls that take storage expect their caller to have made sure of the room.
void m3BrickPool_Reserve(m3BrickPool* pool, m3Memory* memory, uint32_t bricks, uint32_t planes,
                         uint32_t nodes);

// Fills a fresh pool that is at least as large, so that every index means what it did.
void m3BrickPool_Copy(m3BrickPool* to, const m3BrickPool* from);

static inline const m3Brick* m3BrickPool_Solid(const m3BrickPool* pool, m3BrickRef ref) {
    return ref & M3_UNIFORM_BRICK ? &m3_fullBrick : ref ? pool->bricks + ref : &m3_emptyBrick;
}

// The value of a solid cell, whose coordinates are taken modulo 8.
static inline uint32_t m3BrickPool_Value(const m3BrickPool* pool, m3BrickRef ref, m3Cell cell) {
    if (ref & M3_UNIFORM_BRICK) {
        return ref & ~M3_UNIFORM_BRICK;
    }
    const m3BrickInfo* info = pool->infos + ref;
    uint32_t value = info->common;
    uint32_t plane = info->planes;
    for (uint32_t bits = info->varying; bits; bits &= bits - 1) {
        value |= (uint32_t)m3Brick_Has(pool->planes + plane, cell) << m3LowestBit(bits);
        plane = pool->nextPlane[plane];
    }
    return value;
}

// The hash and the counts of any brick, stored or not.
m3BrickInfo m3BrickPool_Info(const m3BrickPool* pool, m3BrickRef ref);

void m3BrickPool_Load(const m3BrickPool* pool, m3BrickRef ref, m3BrickData* data);

// Gives the caller one reference.
m3BrickRef m3BrickPool_Store(m3BrickPool* pool, const m3BrickData* data);

// The same for a brick of another pool.
m3BrickRef m3BrickPool_Import(m3BrickPool* pool, const m3BrickPool* from, m3BrickRef ref);

// The same for the cells of a brick that lie in `keep`: the brick itself, if that is all of them.
m3BrickRef m3BrickPool_Select(m3BrickPool* pool, m3BrickRef ref, const m3Brick* keep);

void m3BrickPool_Retain(m3BrickPool* pool, m3BrickRef ref);
void m3BrickPool_Release(m3BrickPool* pool, m3BrickRef ref);

// A node with one reference and no children.
uint32_t m3BrickPool_NewNode(m3BrickPool* pool);

// `level` is 0 for a node of bricks.
void m3BrickPool_ReleaseNode(m3BrickPool* pool, uint32_t node, int32_t level);

// Makes these cells solid, and sets the bits of their values that are in `mask`. The other bits
// stay as they were, which in an empty cell is zero.
void m3BrickData_Paint(m3BrickData* data, const m3Brick* cells, uint32_t value, uint32_t mask);

// The solid cells whose values agree with `value` on the bits in `mask`.
m3Brick m3BrickData_Matching(const m3BrickData* data, uint32_t value, uint32_t mask);

// Empties every cell outside `keep`.
void m3BrickData_Keep(m3BrickData* data, const m3Brick* keep);

// Finds `common` and `varying` anew, for planes that were written by hand.
void m3BrickData_Settle(m3BrickData* data);

// Moves to `same` the cells of `left` that have the value of its lowest, and returns that value.
// `left` holds solid cells only, and at least one.
uint32_t m3BrickData_TakeValue(const m3BrickData* data, m3Brick* left, m3Brick* same);
