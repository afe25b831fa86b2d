// The edits that a step makes by itself, once its bodies have moved: by stress, impacts and fire.
//
// They follow from the state, so they are not recorded. Their fragments and carve events last until
// the next step begins, like those of the host's edits.
//
//     m3BeginEdit(destruction, m3_fireCause);
//     m3BreakCells(destruction, shape, place, &cells); // in a fixed order
//     m3CommitBreaks(destruction);
#pragma once

#include "destruction/edit.h"

// Empties those of `cells` that are still solid in a brick of a volume, and returns their number.
// With a chipSize above zero they become fragments, of the largest size asked for that shape.
int32_t m3ChipCells(m3Destruction* destruction, int32_t shape, m3Cell place, const m3Brick* cells,
                    float chipSize);

// The same with the edit's chipSize.
static inline int32_t m3BreakCells(m3Destruction* destruction, int32_t shape, m3Cell place,
                                   const m3Brick* cells) {
    return m3ChipCells(destruction, shape, place, cells, destruction->edit->chipSize);
}

// Reports a carve for each shape, and brings down what the breaks left loose. It may remove dynamic
// bodies that have nothing left. Without room in the brick pool nothing changes, the edit counts in
// voxelEditsRefused, and it returns false.
bool m3CommitBreaks(m3Destruction* destruction);
