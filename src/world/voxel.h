// What the other ops need to know of chunks and volumes.
#pragma once

#include "world/world.h"

// A misuse unless the shape is a chunk or a volume.
m3Result m3CheckHasCells(const m3World* world, int32_t shape);

// Refuses a chunk, and a volume that is too large for a body that moves.
m3Result m3CheckCellsCanMove(const m3World* world, int32_t shape);

// Sets a volume's own density, friction and restitution: those of the cells whose palette index is
// not listed. It may allocate, and refuses if it cannot.
m3Result m3SetVolumeMaterial(m3World* world, int32_t shape, float density, m3Surface surface);

// The refusal of an edit that found the brick pool full, which it counts.
m3Result m3RefuseEdit(m3World* world);

// In m, along the longest side of its range.
static inline float m3ExtentOfCells(const m3CellSet* cells, float cellSize) {
    return cellSize * (float)m3MaxInt(cells->size.x, m3MaxInt(cells->size.y, cells->size.z));
}

// Refuses cells that are more than one analysis holds.
m3Result m3CheckStressRoom(const m3World* world, const m3CellSet* cells);
