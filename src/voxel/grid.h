// A set of cells with a pool of its own, which grows.
#pragma once

#include <mortar/grid.h>

#include "voxel/edit.h"

struct m3Grid {
    m3Memory memory;
    m3BrickPool pool;
    m3CellSet cells;
    m3Error error;
};

// What one write to a brick may take.
#define M3_WRITE_USAGE ((m3CellUsage){1, M3_VALUE_BITS, M3_MAX_SET_DEPTH, 0})

// Null if the allocator refuses.
m3Grid* m3NewGrid(m3Cell size, const m3Allocator* allocator);

// Makes sure that the pool can take this much more. False if the allocator refuses.
bool m3Grid_MakeRoom(m3Grid* grid, m3CellUsage usage);

// Makes the grid a copy of a set. False, with nothing changed, if the allocator refuses.
bool m3Grid_Assign(m3Grid* grid, const m3CellSet* set, const m3BrickPool* pool);

m3Voxel m3CellSet_Voxel(const m3CellSet* set, const m3BrickPool* pool, m3Cell cell);

// Writes the first `capacity` cells, moved by `offset`.
void m3CellSet_List(const m3CellSet* set, const m3BrickPool* pool, m3Cell offset,
                    m3PlacedVoxel* voxels, int32_t capacity);

// Whether every payload is from 1 to 255.
bool m3CellSet_HasOnlyIndices(const m3CellSet* set, const m3BrickPool* pool);
