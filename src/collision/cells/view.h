// A set of cells as collision sees it.
//
// The owner fills in the first fields and calls m3CellView_Refresh, and calls it again after the
// cells change. The rest is then a function of the cells alone, so it is never stored or hashed.
// Cell (x, y, z) is the cube from (x, y, z) * cellSize to (x + 1, y + 1, z + 1) * cellSize.
#pragma once

#include "collision/collider.h"
#include "geometry/quad.h"
#include "voxel/set.h"

enum {
    M3_WELD_CELLS = 16, // a welded neighbour's origin is this many cells away
    M3_LISTED_BOXES = 48
};

// The faces, edges and corners of a box that need make no contact, as sums of m3FeatureBit.
typedef struct m3SpareFeatures {
    uint32_t covered; // all along, by another box
    uint32_t shared;  // part of an earlier box too
} m3SpareFeatures;

// Four boxes, or as many as are left and then the first again. Their corners are counted from the
// view's `lower`, with ten bits for each axis, of which the highest is clear.
typedef struct m3ListedBoxes {
    m3QuadMask lower, upper;
} m3ListedBoxes;

typedef struct m3BoxList {
    _Alignas(64) m3ListedBoxes boxes[M3_LISTED_BOXES / 4];
    m3SpareFeatures spare[M3_LISTED_BOXES];
} m3BoxList;

struct m3CellView {
    const m3BrickPool* pool;
    const m3CellSet* set;
    m3BoxList* list; // room for it
    float cellSize;
    bool hasPalette; // a cell's value is a palette index, which patches report

    // The neighbours towards -x, +x, -y, +y, -z and +z, or null. A face that one of their cells
    // covers is not exposed. They are read live: a change to them needs no refresh.
    const m3CellView* welds[6];

    int32_t lower[3], upper[3]; // the corners of the solid's bounds; all zero if there is none
    int32_t soleMaterial; // what every cell reports; -1 if they differ, or if there is no list
    m3Vec3 core;          // a point deep in the solid
    float coreRadius;     // a ball of this radius around it is solid; zero if there is none

    // Boxes that cover the solid, when so few will do. Otherwise there are none, and each brick is
    // covered when it is met.
    int32_t boxCount;
};

// Its cost is bounded whatever the size of the set.
void m3CellView_Refresh(m3CellView* view);

// As much as a contact reads of a typical piece of rubble.
static inline void m3CellView_PrefetchList(const m3CellView* view) {
    m3Prefetch(view->list->boxes, 5 * sizeof view->list->boxes[0]);
    m3Prefetch(view->list->spare, 16 * sizeof view->list->spare[0]);
}
