// The contact between one box of a shape and one box of another, where a shape is a set of cells
// or a single plain box. All boxes of a shape share its axes, so what depends only on the rotation
// is worked out once for the two shapes.
#pragma once

#include "collision/cells/cover.h"
#include "collision/cells/patch_set.h"

typedef struct m3BoxPair {
    const m3CellView* views[2]; // null for a plain box
    m3QuadFrame frames[2];      // each side as seen from the other
    m3Quad edgeScales[3];       // [i][j] is 1 / |axis i of side 0 x axis j of side 1|, or 0
    float margin;
    float skin; // boxes that overlap sideways by less than this slip past each other
} m3BoxPair;

typedef struct m3PlacedBox {
    m3QuadBox in[2];    // its bounds in each side's frame; in its own, they are the box itself
    m3LatticeBox cells; // for a plain box, the one cell at the origin
    m3SpareFeatures spare;
} m3PlacedBox;

// Whether a gap along one of the six face normals is wider than the margin.
static inline bool m3FacesSeparate(const m3PlacedBox* a, const m3PlacedBox* b, float margin) {
    m3Quad gaps = m3QuadMax(m3QuadBoxGaps(a->in[0], b->in[0]), m3QuadBoxGaps(a->in[1], b->in[1]));
    return m3AnyAxis(gaps > margin);
}

// The two functions below write a touch's normal, points and separation, and the point at their
// middle to `witness`, all in the frame of side 0. They return false if there is no point.

// Clips the facing face of the other box against a face of the box on side `side`.
bool m3BoxPair_TouchFace(const m3BoxPair* pair, const m3PlacedBox* const boxes[2], int32_t side,
                         int32_t axis, m3Touch* touch, m3Quad* witness);

// Crosses an edge of side 0 with one of side 1. The unit normal is at right angles to both.
bool m3BoxPair_TouchEdges(const m3BoxPair* pair, const m3PlacedBox* const boxes[2], int32_t axis0,
                          int32_t axis1, m3Quad normal, m3Touch* touch, m3Quad* witness);

// Adds the contact along the least deep normal that both shapes' exposed faces permit, if any.
void m3BoxPair_Collide(const m3BoxPair* pair, const m3PlacedBox* const boxes[2], m3PatchSet* set);

// A point's id is the sum of a key for each plane of the cell lattice that it lies on. So it names
// a corner, or a crossing of two edges, whichever boxes it was found in.
static inline uint32_t m3PlaneKey(int32_t side, int32_t axis, int32_t coordinate) {
    static const uint32_t factors[2][3] = {{0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u},
                                           {0x27d4eb2fu, 0x165667b1u, 0xd3a2646du}};
    return (uint32_t)(coordinate + 1) * factors[side][axis];
}
