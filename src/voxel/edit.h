// Writing to cell sets.
//
// A write copies the nodes and the brick that it would change if they are shared, so a set that was
// shared before an edit is a way back from it. Each write to one brick needs room in the pool for
// one brick, its planes and M3_MAX_SET_DEPTH nodes.
#pragma once

#include "voxel/set.h"

// An empty set. Each side is 1 to M3_MAX_SET_SIDE.
m3CellSet m3MakeCellSet(m3Cell size);

static inline m3CellBox m3CellSet_Range(const m3CellSet* set) {
    return (m3CellBox){{0, 0, 0}, m3SubCells(set->size, (m3Cell){1, 1, 1})};
}

// A second set with the same cells, at no cost.
m3CellSet m3CellSet_Share(const m3CellSet* set, m3BrickPool* pool);

// Empties a set, and gives back what it held.
void m3CellSet_Release(m3CellSet* set, m3BrickPool* pool);

// Replaces a brick, taking over the caller's reference. Bounds only grow here: after emptying
// cells, call m3CellSet_Tighten.
void m3CellSet_Put(m3CellSet* set, m3BrickPool* pool, m3Cell place, m3BrickRef ref);

// As m3BrickData_Paint.
void m3CellSet_PaintBits(m3CellSet* set, m3BrickPool* pool, m3Cell place, const m3Brick* cells,
                         uint32_t value, uint32_t mask);

void m3CellSet_Erase(m3CellSet* set, m3BrickPool* pool, m3Cell place, const m3Brick* cells);

void m3CellSet_Tighten(m3CellSet* set, const m3BrickPool* pool);

// A copy of a set of another pool. This pool has room for its usage.
m3CellSet m3CellSet_Import(m3BrickPool* pool, const m3CellSet* set, const m3BrickPool* from);
