// Gathers the contacts of many boxes into a few patches: one for each normal, of four points.
#pragma once

#include "collision/cells/quad_box.h"
#include "collision/cells/view.h"

enum {
    M3_TOUCH_POINTS = 12, // the ends of four clipped edges, and four corners
    M3_GATHERED_POINTS = 2 * M3_PATCH_POINTS + M3_TOUCH_POINTS,
    M3_GATHERED_PATCHES = 12
};

// Points that share a normal. Sides 0 and 1 are a pair's shapes in the order in which they are
// tested, and everything is in the frame of side 0.
typedef struct m3Touch {
    m3Vec3 normal;      // from side 0 to side 1
    float separation;   // the least of its points'
    m3IntQuad cells[2]; // on each side that has cells, one that takes part
    int32_t pointCount;
    m3PatchPoint points[M3_GATHERED_POINTS];
} m3Touch;

typedef struct m3PatchSet {
    int32_t count;
    m3Touch patches[M3_GATHERED_PATCHES];
} m3PatchSet;

// The touch has from 1 to M3_TOUCH_POINTS points. A full set keeps its deepest patches.
void m3PatchSet_Add(m3PatchSet* set, const m3Touch* touch);

// Writes the deepest patches, deepest first. A side's view is null when it has no cells.
int32_t m3PatchSet_Finish(m3PatchSet* set, const m3CellView* view0, const m3CellView* view1,
                          m3Patch patches[M3_MAX_PATCHES]);
