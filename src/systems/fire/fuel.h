// The cells that a flame feeds on, and how a patch catches.
//
// Cells are read as the edit has them, so that what has just burnt cannot catch again.
#pragma once

#include "destruction/touch.h"
#include "systems/fire/fire.h"

// A patch's side, in cells: 1, 2, 4 or 8.
int32_t m3PatchSide(const m3Destruction* destruction, int32_t shape);

// Those of a brick of a volume.
m3Brick m3FlammableCells(const m3Destruction* destruction, int32_t shape, m3Cell place);

// Zero for an empty cell, and for any shape but a volume.
float m3FlammabilityAt(const m3Destruction* destruction, int32_t shape, m3Cell cell);

// The flammable cells of a cell's patch that are linked to it. There may be none.
m3Spot m3FuelAround(const m3Destruction* destruction, int32_t shape, m3Cell cell);

// The same for a flame, which has none unless its pin is on a cell.
m3Spot m3FuelOf(const m3Fire* fire, int32_t index);

// Those of the fuel that are within so many steps of a cell, face to face.
m3Brick m3FuelWithin(const m3Spot* fuel, m3Cell cell, int32_t steps);

// Fills the table of burning patches, which the calls below need.
void m3Fire_Index(m3Fire* fire);
bool m3Fire_IsBurning(const m3Fire* fire, int32_t shape, m3Cell cell);

// Lights the patch of a flammable cell, unless it burns or is under water. Without room, it counts
// in firesDropped.
void m3Fire_Catch(m3Fire* fire, int32_t shape, m3Cell cell);

// Lights a patch that does not burn with a flame that has ended.
void m3Fire_Move(m3Fire* fire, int32_t index, int32_t shape, m3Cell cell);
