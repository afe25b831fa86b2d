// The volume that light is traced through: one bit a cell, along the world's axes, 2048 by 1024 by
// 2048 cells around what the camera looks at. A directory names the page of each 16 cells a side;
// a page is 4x4x4 words of 4x4x4 cells. Empty pages are slot 0, and full ones share a slot.
//
// A change makes the pages under it dirty. Those are emptied, and written again by all that
// reaches into them.
#pragma once

#include "render/stage.h"

// Inclusive. It is empty if any lower is past its upper.
typedef struct m3CellRange {
    int32_t lower[3], upper[3];
} m3CellRange;

typedef struct m3Occupancy {
    m3Pos3 origin;
    float cellSize;    // zero until it is placed
    float focus;       // the camera's, when it was placed
    m3CellRange used;  // around all the pages that were ever filled
    m3CellRange dirty; // around the dirty pages
    m3IndexList directory;
    M3_LIST(bool) isDirty;
    m3Atlas pages;
    int32_t fullPage;
    GLuint directoryTexture;
} m3Occupancy;

enum {
    m3_pageSide = 16,
    m3_pagesAcross = 128,
    m3_pagesHigh = 64
};

void m3Occupancy_Start(m3Occupancy* volume);
void m3Occupancy_Free(m3Occupancy* volume);

// Takes in a stage's changes. `focus` is the distance from the eye to `target`, and `detail` how
// many cells that should be. Leaves the directory bound to the active unit.
void m3Occupancy_Update(m3Occupancy* volume, const m3Stage* stage, m3Pos3 target, float focus,
                        float detail);

// The cells that a box reaches, which is given in cells from the origin. False if none is dirty.
bool m3Occupancy_DirtyCells(const m3Occupancy* volume, m3Vec3 lower, m3Vec3 upper,
                            m3CellRange* cells);

// Sets bits of the word that holds a cell, unless its page is clean.
void m3Occupancy_SetBits(m3Occupancy* volume, int32_t x, int32_t y, int32_t z, uint64_t bits);

// Sets all of the page that holds a cell.
void m3Occupancy_FillPage(m3Occupancy* volume, int32_t x, int32_t y, int32_t z);

static inline int32_t m3PageOf(int32_t x, int32_t y, int32_t z) {
    return (x >> 4) + m3_pagesAcross * ((y >> 4) + m3_pagesHigh * (z >> 4));
}

// A cell's bit in its word. Each byte is a cube of two cells a side.
static inline uint64_t m3BitOf(int32_t x, int32_t y, int32_t z) {
    return 1ull << ((x & 1) + 2 * (y & 1) + 4 * (z & 1) + 4 * (x & 2) + 8 * (y & 2) + 16 * (z & 2));
}

// Loops over the aligned cubes of `side` cells that a range reaches, by their first cells.
#define M3_FOR_CUBES(x, y, z, range, side)                                                         \
    for (int32_t z = (range).lower[2] & -(side); (z) <= (range).upper[2]; (z) += (side))           \
        for (int32_t y = (range).lower[1] & -(side); (y) <= (range).upper[1]; (y) += (side))       \
            for (int32_t x = (range).lower[0] & -(side); (x) <= (range).upper[0]; (x) += (side))
