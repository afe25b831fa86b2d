// The rule of volumes: what a cut leaves without support comes loose.
//
// A search starts from every side of a cut at once, over the parts of bricks and across touching
// shapes, and each side looks downwards first. A side ends when it meets support or runs out of
// cells. When one side is left, and what was cut is known to have been held, it must be the one
// that is still held, and is never walked. On a dynamic body the heaviest side stands for the
// support.
//
// Links are found as they are needed and never stored. What comes loose follows from the cells and
// the poses alone, whatever the order of the search.
#pragma once

#include "destruction/parts.h"

typedef struct m3Search {
    m3Parts table;
    int32_t* open; // the sides that have not ended
    int32_t body;  // whose shapes alone are searched, or M3_NONE for all enabled static shapes

    bool wasHeld;    // a cut cell was in a proven volume
    bool lostAnchor; // a cut cell was support itself, or touched it directly
} m3Search;

// The search that a body's volumes belong to, as m3Search.body.
int32_t m3SearchOf(const m3Destruction* destruction, int32_t body);

void m3BeginSearch(m3Destruction* destruction, int32_t body);

// Before a shape goes or moves: starts a side at whatever touches it, except on `leavingBody`.
void m3SeedAround(m3Destruction* destruction, int32_t shape, int32_t leavingBody);

// Finishes the search under way, and searches around the cuts of every draft.
void m3LoosenVolumes(m3Destruction* destruction);

// After an edit: proves the volumes for which that has become cheaper than doing without.
void m3ReviewProofs(m3Destruction* destruction, bool wasKept);
