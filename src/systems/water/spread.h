// The parts of simple solids that lie in a box, measured exactly.
#pragma once

#include "geometry/double3.h"

// The integrals of 1, of x and of x x^T, over a volume or an area.
typedef struct m3Spread {
    double size;
    m3Double3 first;
    m3Double3 second[3]; // symmetric
} m3Spread;

// The integral of (a . x) (b . x).
static inline double m3Spread_Product(const m3Spread* spread, m3Double3 a, m3Double3 b) {
    return a.x * m3DotD(spread->second[0], b) + a.y * m3DotD(spread->second[1], b) +
           a.z * m3DotD(spread->second[2], b);
}

typedef struct m3Immersion {
    m3Spread volume;     // under water
    m3Spread waterplane; // the cut that the surface makes
} m3Immersion;

// A box of water, and the sum of what has been dipped into it.
typedef struct m3Basin {
    double walls[6]; // how far each face lies along its normal; see m3SurfaceFace
    int32_t surface; // the face that is open to the air
    m3Immersion* sum;
} m3Basin;

// `edges` are half its three edges, at right angles.
void m3DipBox(const m3Basin* basin, m3Double3 center, const m3Double3 edges[3]);

void m3DipTetrahedron(const m3Basin* basin, const m3Double3 corners[4]);

// A ball that only the surface cuts is exact. Otherwise it is taken as a polyhedron of the same
// volume. With its two centres in one place it is a ball.
void m3DipCapsule(const m3Basin* basin, m3Double3 center1, m3Double3 center2, double radius);
