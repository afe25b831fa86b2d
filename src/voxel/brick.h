// A brick: one bit for each of 8 by 8 by 8 cells, in one cache line.
//
// Cell (x, y, z) is bit x + 8 y of word z, so a shift by 1 moves along x and a shift by 8 along y.
#pragma once

#include "voxel/cell.h"

typedef struct m3Brick {
    uint64_t words[8];
} m3Brick;

// The cells of a word with x = 0, and those with y = 0.
#define M3_BRICK_COLUMN UINT64_C(0x0101010101010101)
#define M3_BRICK_ROW UINT64_C(0xff)

extern const m3Brick m3_emptyBrick, m3_fullBrick;

// Spelled out, since the builtin is a library call on x86-64's baseline.
static inline int32_t m3CountBits(uint64_t word) {
    word -= (word >> 1) & 0x5555555555555555u;
    word = (word & 0x3333333333333333u) + ((word >> 2) & 0x3333333333333333u);
    return (int32_t)((((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fu) * M3_BRICK_COLUMN) >> 56);
}

// Neither is defined for a zero word.
static inline int32_t m3LowestBit(uint64_t word) {
    return __builtin_ctzll(word);
}
static inline int32_t m3HighestBit(uint64_t word) {
    return 63 - __builtin_clzll(word);
}

// These take a cell's coordinates modulo 8.
static inline bool m3Brick_Has(const m3Brick* brick, m3Cell cell) {
    return (brick->words[cell.z & 7] >> ((cell.x & 7) + 8 * (cell.y & 7))) & 1;
}
static inline void m3Brick_Add(m3Brick* brick, m3Cell cell) {
    brick->words[cell.z & 7] |= UINT64_C(1) << ((cell.x & 7) + 8 * (cell.y & 7));
}

static inline bool m3Brick_IsEmpty(const m3Brick* brick) {
    uint64_t any = 0;
    for (int32_t z = 0; z < 8; ++z) {
        any |= brick->words[z];
    }
    return any == 0;
}

static inline bool m3Brick_Meets(const m3Brick* a, const m3Brick* b) {
    uint64_t any = 0;
    for (int32_t z = 0; z < 8; ++z) {
        any |= a->words[z] & b->words[z];
    }
    return any != 0;
}

static inline bool m3Brick_Equals(const m3Brick* a, const m3Brick* b) {
    uint64_t difference = 0;
    for (int32_t z = 0; z < 8; ++z) {
        difference |= a->words[z] ^ b->words[z];
    }
    return difference == 0;
}

static inline m3Brick m3Brick_And(const m3Brick* a, const m3Brick* b) {
    m3Brick result;
    for (int32_t z = 0; z < 8; ++z) {
        result.words[z] = a->words[z] & b->words[z];
    }
    return result;
}

static inline m3Brick m3Brick_Or(const m3Brick* a, const m3Brick* b) {
    m3Brick result;
    for (int32_t z = 0; z < 8; ++z) {
        result.words[z] = a->words[z] | b->words[z];
    }
    return result;
}

static inline m3Brick m3Brick_Minus(const m3Brick* a, const m3Brick* b) {
    m3Brick result;
    for (int32_t z = 0; z < 8; ++z) {
        result.words[z] = a->words[z] & ~b->words[z];
    }
    return result;
}

// Removes the lowest cell and gives its coordinates, 0 to 7. False if there was none.
static inline bool m3Brick_Pop(m3Brick* brick, m3Cell* cell) {
    for (int32_t z = 0; z < 8; ++z) {
        if (brick->words[z]) {
            int32_t bit = m3LowestBit(brick->words[z]);
            brick->words[z] &= brick->words[z] - 1;
            *cell = (m3Cell){bit & 7, bit >> 3, z};
            return true;
        }
    }
    return false;
}

int32_t m3Brick_Count(const m3Brick* brick);

// Within 0 to 7. The brick is not empty.
m3CellBox m3Brick_Bounds(const m3Brick* brick);

static inline m3CellBox m3Brick_BoundsAt(const m3Brick* brick, m3Cell place) {
    return m3CellBox_Shift(m3Brick_Bounds(brick), m3BrickOrigin(place));
}

// The cells of the brick at `place` that lie in a box of cells.
m3Brick m3Brick_FromBox(m3Cell place, m3CellBox box);

// The cells of the next brick beyond a face that share a face with these.
m3Brick m3Brick_Across(const m3Brick* brick, int32_t face);

// These cells, and those of the same brick that share a face with them.
m3Brick m3Brick_Dilate(const m3Brick* brick);

// The cells of `solid` that a path through `solid`, face to face, links to a cell of `seeds`.
m3Brick m3Brick_Flood(const m3Brick* solid, const m3Brick* seeds);

// The same for the lowest seed alone: one part. That seed is a cell of `solid`.
m3Brick m3Brick_FirstPart(const m3Brick* solid, const m3Brick* seeds);

// How many groups, linked face to face, the cells make.
int32_t m3Brick_CountParts(const m3Brick* brick);
