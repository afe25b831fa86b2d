// Smoke and dust: particles that ride the air and slide round shapes. Nothing else reads them.
//
// A particle looks ahead with a ray, picks a velocity that is clear for a fifth of a second, and
// keeps it for that long. So only a few cast rays in any one step.
#pragma once

#include "destruction/destruction.h"
#include "systems/fire/dice.h"

// All stored.
typedef struct m3Mote {
    m3Pos3 position;
    m3Vec3 velocity;
    float clearTime; // for which that velocity meets nothing
    float radius;    // at birth
    float age, lifetime;
    uint32_t color, seed;
    int32_t kind; // an m3SmokeType
} m3Mote;

typedef struct m3Smoke {
    m3Destruction* destruction;
    m3Mote* motes; // oldest first
    int32_t count, capacity;
    m3Dice dice;
} m3Smoke;

void m3Smoke_Reserve(m3Smoke* smoke, m3Memory* memory, m3Destruction* destruction,
                     int32_t capacity);

// Those that have no room count in smokeDropped.
void m3Smoke_Emit(m3Smoke* smoke, const m3SmokeDef* def);

// Turns each of the destruction's spoils into a cloud to suit its size and its colour.
void m3Smoke_RaiseDust(m3Smoke* smoke);

void m3Smoke_Step(m3Smoke* smoke, float dt);

m3SmokeParticle m3Mote_Describe(const m3Mote* mote);

// Against gravity; zero without it.
static inline m3Vec3 m3UpOf(const m3Dynamics* dynamics) {
    return m3Neg(m3Normalize(dynamics->settings.gravity));
}

// Sees every shape that collides with anything.
#define M3_AIR_PROBE(dynamics) ((m3Probe){(dynamics), UINT64_MAX, UINT64_MAX, M3_NONE})
