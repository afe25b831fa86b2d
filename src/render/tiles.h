// A voxel shape as the shaders march it. It is cut into tiles of 128 cells a side. A tile is a node
// of 4x4x4 groups, a group is a node of 4x4x4 bricks, and a brick is 8x8x8 palette indices. Empty
// ones are not stored and equal ones are stored once, so memory follows the number of bricks.
#pragma once

#include "render/atlas.h"

#include <mortar/mortar.h>

typedef struct m3DrawnBrick {
    uint8_t values[M3_BRICK_CELLS];
    uint8_t lower[3], upper[3]; // around its cells; upper is exclusive
    // These two depend on which values are glass.
    uint64_t glassKey;
    uint8_t opaque[M3_BRICK_SIDE][M3_BRICK_SIDE]; // [z][y], with a bit for each x
    bool hasGlass;
} m3DrawnBrick;

typedef struct m3PlacedBrick {
    int32_t place[3];
    int32_t slot;
    uint8_t heat; // 0, or its stress from 1 to 255
} m3PlacedBrick;

typedef struct m3Tile {
    int32_t corner[3];          // in the shape's cells
    int32_t lower[3], upper[3]; // around its cells, from the corner
    int32_t node;
    bool hasGlass;
} m3Tile;

typedef struct m3Tiling {
    M3_LIST(m3PlacedBrick) bricks; // tile by tile
    M3_LIST(m3Tile) tiles;
    m3IndexList nodes; // those that it holds a reference to
    int32_t palette;
} m3Tiling;

typedef struct m3TileStore {
    m3Atlas bricks, nodes, palettes;
    M3_LIST(m3BrickView) listed;
    m3Tiling replaced; // keeps its bricks while the next takes those that it shares
} m3TileStore;

void m3TileStore_Start(m3TileStore* store);
void m3TileStore_Free(m3TileStore* store);

// Reads a shape. Only the bricks that the store lacks are fetched.
void m3Tiling_Load(m3Tiling* tiling, m3TileStore* store, const m3World* world,
                   const m3ShapeView* view);

// The brick that holds a cell, or null.
m3PlacedBrick* m3Tiling_BrickAt(const m3Tiling* tiling, const int32_t cell[3]);

// Makes the nodes again, after a change to the bricks' heat.
void m3Tiling_Link(m3Tiling* tiling, m3TileStore* store);

// One of a tiling's bricks, with its opaque cells worked out.
const m3DrawnBrick* m3Tiling_Brick(const m3Tiling* tiling, m3TileStore* store, int32_t slot);

// Gives back its bricks, and leaves it empty.
void m3Tiling_Clear(m3Tiling* tiling, m3TileStore* store);
