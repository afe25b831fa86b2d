// Which cells of one shape touch another shape.
//
// Of two shapes with cells, the one with the smaller cells, or else the lower slot, does the
// probing: its cell touches the cells that hold its centre, or a point an eighth of a cell beyond
// the middle of one of its faces. Both directions use those same probes, so they always agree, and
// on a common lattice this is the same as sharing a face. A cell touches any other solid that comes
// as near to its centre as those probes do.
#pragma once

#include "destruction/edit.h"

// In cells: past this gap, nothing touches a cell.
#define M3_TOUCH_MARGIN 0.25f

// Some cells of one brick of a shape.
typedef struct m3Spot {
    m3Brick cells;
    m3Cell place;
    int32_t shape;
} m3Spot;

typedef void m3SpotFn(const m3Spot* spot, void* context);

// Visits the cells of `other`, as the edit has them, that touch a spot. A cell may come twice.
void m3VisitTouchingCells(const m3Destruction* destruction, const m3Spot* spot, int32_t other,
                          m3SpotFn* visit, void* context);

// The cells of a spot that touch a shape without cells: all of them, or just the first.
m3Brick m3CellsTouchingSolid(const m3Destruction* destruction, const m3Spot* spot, int32_t other,
                             bool wantsAll);
