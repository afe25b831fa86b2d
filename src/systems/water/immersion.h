// How much of a body is in a box of water.
#pragma once

#include "systems/water/spread.h"
#include "systems/water/water.h"

// Moves a slot up to the first water at or after it that a moving body displaces, and measures that
// about the body's centre of mass, in the world's axes. False if there is none.
bool m3NextImmersion(const m3Waters* waters, const m3Dynamics* dynamics, const m3Body* body,
                     int32_t* slot, m3Immersion* immersion);
