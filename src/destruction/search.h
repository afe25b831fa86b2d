// The steps of a search through linked cells: where it starts, and what lies next to a part.
//
// Links are found as they are needed and never stored, so they follow from the cells and the poses
// alone.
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

// Visits at least those of a search's shapes that meet the bounds, in no fixed order.
void m3VisitLinkable(const m3Destruction* destruction, int32_t body, const m3Bounds* bounds,
                     m3VisitFn* visit, void* context);

void m3BeginSearch(m3Destruction* destruction, int32_t body);

// Before a shape goes or moves: starts a side at whatever touches it, except on `leavingBody`.
void m3SeedAround(m3Destruction* destruction, int32_t shape, int32_t leavingBody);

// Starts a side at each part that touched a cell which the draft has lost.
void m3SeedCut(m3Destruction* destruction, m3Draft* draft);

// Starts a side at every part of a volume.
void m3SeedWhole(m3Destruction* destruction, int32_t shape);

// Joins a spot's neighbours in other bricks and shapes to a side, or with M3_NONE starts a side at
// each. Says whether the spot is support itself, or touches it directly.
bool m3LookAround(m3Destruction* destruction, const m3Spot* spot, int32_t side);

// Any other shape holds what touches it. So does a disabled volume, if all it has is touch.
bool m3CanComeLoose(const m3Destruction* destruction, int32_t shape);

// Whether the search is on a dynamic body, where nothing is support.
bool m3GoesByMass(const m3Destruction* destruction);
