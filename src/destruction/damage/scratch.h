// What impact damage keeps from before the solver until the bodies have moved.
#pragma once

#include "destruction/damage/blow.h"
#include "destruction/damage/damage.h"

// For one step. Further contacts hold, and further chips are not thrown.
enum {
    M3_MOST_YIELDS = 64,
    M3_MOST_BURSTS = 128
};

typedef struct m3Velocities {
    m3Vec3 linear, angular;
} m3Velocities;

typedef struct m3Yield {
    m3Blow blow; // its energy is the way's cost
    m3Way way;
    float impulse;
    m3Vec3 arms[2];      // from the centres of mass to the point
    m3Double3 points[2]; // the same point in the cells of each side that can break
} m3Yield;

typedef struct m3Burst {
    int32_t shape;
    m3Crack crack;
    m3Vec3 normal;
    float forward; // how much the chips go along it, and not just outwards
    float speed, energy;
} m3Burst;

struct m3Damage {
    m3Velocities* before; // by slot, for the awake dynamic bodies: what they met the solver with
    bool isUnderWay;
    int32_t yieldCount, burstCount;
    m3Yield yields[M3_MOST_YIELDS];
    m3Burst bursts[M3_MOST_BURSTS];
};

// Lists in scratch.keyed, in the order of their pairs, the contacts that may be blows.
int32_t m3ListSuspects(const m3Destruction* destruction, bool byJolts);

// All that a contact pushed in the last step, in N s.
float m3LoadOfContact(const m3Dynamics* dynamics, int32_t slot);

// Lifts the cap. Points that met late have pushed less than their share, and the rest is pushed
// now.
void m3FinishYield(const m3Destruction* destruction, const m3Yield* yield);
