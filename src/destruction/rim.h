// The ragged rim of a blast's carve: how far it is drawn in, by direction. Going by direction alone
// leaves no islands.
//
// Directions are points on a sphere within a small lattice of random values, which are blended.
#pragma once

#include "geometry/double3.h"

enum {
    M3_RIM_RADIUS = 4, // of that sphere, so the rim is smooth over a quarter of a radian
    M3_RIM_SIDE = 2 * M3_RIM_RADIUS + 2
};

// The most that the depth changes for a unit of distance between two directions: 1 along each axis
// of the lattice.
#define M3_RIM_SLOPE (M3_RIM_RADIUS * 1.7321)

typedef struct m3Rim {
    uint16_t values[M3_RIM_SIDE][M3_RIM_SIDE][M3_RIM_SIDE]; // by z, y and x
} m3Rim;

void m3Rim_Seed(m3Rim* rim, uint32_t seed);

// From 0 to 1. The direction has a length of 1, or is zero.
double m3Rim_Depth(const m3Rim* rim, m3Double3 direction);
