// How fire gets from one patch to the next.
#pragma once

#include "systems/fire/fuel.h"

// One tick's chances for the patches that touch some fuel. `isFierce` makes them all likely.
void m3SpreadByTouch(m3Fire* fire, const m3Spot* fuel, bool isFierce);

// Moves a flame that has ended to a patch that its last fuel touches, if one does not burn yet.
// Without that, a fire that has no room to spread would die out.
void m3PassOn(m3Fire* fire, int32_t index, const m3Spot* fuel);

// A tongue of flame from a point, mostly upwards and downwind. It may light what it meets, in any
// shape, and leaves smoke where it comes out into the air.
void m3Lick(m3Fire* fire, int32_t shape, m3Pos3 origin);
