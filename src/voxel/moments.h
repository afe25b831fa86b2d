// The moments of a set of cells, from which its mass, centre and inertia follow.
//
// They are sums of whole numbers, so taking cells away is exact, and they do not depend on the
// order in which cells came and went.
#pragma once

#include "geometry/double3.h"
#include "geometry/mass.h"
#include "voxel/set.h"

typedef struct m3Sum128 {
    uint64_t low, high;
} m3Sum128;

// A cell counts with its weight times its fill.
typedef struct m3Moments {
    m3Sum128 sums[10]; // of 1, x, y, z, xx, yy, zz, xy, xz and yz
    int64_t fills;     // the fills alone
} m3Moments;

// Adds the cells of the brick at `place` that are among `cells`, or with a `sign` of -1 takes them
// away. `weights` goes by palette index; without it, each weight is 1.
void m3Moments_Add(m3Moments* moments, const m3BrickPool* pool, m3BrickRef ref, m3Cell place,
                   const m3Brick* cells, const uint32_t* weights, int32_t sign);

m3Moments m3MomentsOf(const m3CellSet* set, const m3BrickPool* pool, const uint32_t* weights);

// For the cells of `whole` that are not in `part`.
m3Moments m3Moments_Minus(const m3Moments* whole, const m3Moments* part);

// The sum of weight * fill / 255.
double m3Moments_Weight(const m3Moments* moments);

// In cells, from the corner of cell (0, 0, 0). There is at least one cell.
m3Double3 m3Moments_Center(const m3Moments* moments);

// For cubes whose density is their weight times `densityPerWeight`. Zero for no cells.
m3MassData m3Moments_Mass(const m3Moments* moments, float cellSize, double densityPerWeight);
