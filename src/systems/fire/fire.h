// Fire. See docs/fire.md.
//
// A volume's cells are divided into cubic patches, of about 40 cm and never across bricks. A flame
// is a pin on one cell, and its fuel is the flammable cells of that patch that are linked to that
// cell. The pin is on the side furthest from where the patch caught, and the fuel burns back
// towards it, so what is left stays in one piece, and a flame follows its cells through any split.
#pragma once

#include "destruction/blast.h"
#include "systems/fire/smoke.h"
#include "systems/water/water.h"

// Flames spread and eat cells once in this many seconds.
#define M3_FIRE_TICK 0.25f

// Stored, with the pin of the same index.
typedef struct m3Burn {
    float progress; // from 0 to 1
    float rate;     // of that, in 1/s
    uint32_t seed;
} m3Burn;

typedef struct m3Fire {
    m3Destruction* destruction;
    m3Smoke* smoke;
    const m3Waters* waters;
    m3Burn* burns; // oldest first
    int32_t count, capacity;
    float clock; // stored: the time since the last tick, or zero while nothing burns
    m3Dice dice; // stored

    // Scratch: the patches that burn, as an open hash table of flames.
    int32_t* table;
    int32_t tableSize;
} m3Fire;

void m3Fire_Reserve(m3Fire* fire, m3Memory* memory, m3Smoke* smoke, const m3Waters* waters,
                    int32_t capacity);

static inline m3Pin* m3Fire_Pins(const m3Fire* fire) {
    return fire->destruction->pins.banks[m3_firePins].pins;
}

// Appends a flame, for which there is room.
void m3Fire_Add(m3Fire* fire, const m3Pin* pin, m3Burn burn);

// Both return the number of flames that they started or ended.
int32_t m3Fire_Ignite(m3Fire* fire, m3Pos3 center, float radius, m3Admission admission);
int32_t m3Fire_Extinguish(m3Fire* fire, m3Pos3 center, float radius);

// Forgets the flames whose cells are gone for good.
void m3Fire_Settle(m3Fire* fire);

void m3Fire_Step(m3Fire* fire, float dt);

// Not for a flame that waits in a fragment.
m3Flame m3Fire_Describe(const m3Fire* fire, int32_t index);
