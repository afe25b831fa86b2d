// The rule of volumes: what a cut leaves without support comes loose.
//
// A search starts from every side of a cut at once, over the parts of bricks and across touching
// shapes, and each side looks downwards first. A side ends when it meets support or runs out of
// cells. When one side is left, and what was cut is known to have been held, it must be the one
// that is still held, and is never walked. On a dynamic body the heaviest side stands for the
// support.
//
// What comes loose does not depend on the order of the search.
#pragma once

#include "destruction/search.h"

// Finishes the search under way, and searches around the cuts of every draft.
void m3LoosenVolumes(m3Destruction* destruction);

// After an edit: proves the volumes for which that has become cheaper than doing without.
void m3ReviewProofs(m3Destruction* destruction, bool wasKept);
