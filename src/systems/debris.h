// The debris budget: which bodies came from fragments, and when they go. See docs/debris.md.
//
// Bodies are enrolled only while the budget sets a limit, so a world without one pays nothing.
#pragma once

#include "destruction/destruction.h"

// All stored.
typedef struct m3Scrap {
    double birth;        // by the debris clock
    int32_t cellCount;   // of its fragment, for a body without cells of its own
    uint32_t generation; // of its body, which may have gone since
} m3Scrap;

typedef struct m3Debris {
    m3Destruction* destruction;
    m3DebrisBudget budget; // stored
    double clock;          // stored: the sum of the steps taken with debris under a limit
    m3Bitset enrolled;
    m3Scrap* scraps; // by body slot
    int32_t scrapEnd;
    m3Keyed* ranking; // scratch
} m3Debris;

void m3Debris_Reserve(m3Debris* debris, m3Memory* memory, m3Destruction* destruction,
                      const m3DebrisBudget* budget);

bool m3Debris_Has(const m3Debris* debris, int32_t body);
void m3Debris_Put(m3Debris* debris, int32_t body, m3Scrap scrap);

// For a body that was made for a fragment of so many cells.
void m3Debris_Enrol(m3Debris* debris, int32_t body, int64_t cellCount);

// For any body, by the host's word.
void m3Debris_Set(m3Debris* debris, int32_t body, bool isDebris);

// Removes the bodies that the budget does not allow, and wakes what rested on them.
void m3Debris_Trim(m3Debris* debris);

void m3Debris_Step(m3Debris* debris, float dt);
