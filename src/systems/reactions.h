// What contacts and joints did, in the last step, to the bodies that water or soft bodies act on.
//
// Both are stiff, so they look ahead to where a body is going. Left to guess, they would take a
// crate on the ground to be falling and a laden raft to be empty, and rest would come out wrong.
// So each step measures how far a body ended from its free path, and the next expects the same.
#pragma once

#include "dynamics/dynamics.h"

// Velocities or accelerations of a body, in the world's axes.
typedef struct m3Twist {
    m3Vec3 linear, angular;
} m3Twist;

// The most that a stored acceleration may be, in m/s^2 or rad/s^2.
#define M3_REACTION_LIMIT 1e12f

// Stored. Both are accelerations.
typedef struct m3Reaction {
    uint32_t generation; // of the body
    m3Twist hold;        // from contacts and joints
    m3Twist pull;        // from what acts after water: feet, wheels and soft bodies
} m3Reaction;

typedef struct m3Reactions {
    m3Dynamics* dynamics;
    m3Reaction* reactions; // by body slot, and set only for those that are known
    m3Bitset known;
    int32_t end; // no slot from here on has ever been known

    // For the length of a step.
    m3Bitset watched;
    struct m3FreePath* paths;
} m3Reactions;

void m3Reactions_Reserve(m3Reactions* reactions, m3Memory* memory, m3Dynamics* dynamics);

// Makes room for a slot's reaction, and counts it as known.
m3Reaction* m3Reactions_Add(m3Reactions* reactions, int32_t slot);

// What to expect of an awake dynamic body in this step, which will then be measured. Only the first
// call in a step is told of the pull.
m3Reaction m3Reactions_Watch(m3Reactions* reactions, int32_t slot);

// Adds accelerations to this step's pull on a watched body.
void m3Reactions_Pull(m3Reactions* reactions, int32_t slot, m3Twist pull);

// Whatever forces the watched bodies gain between these two count as pull.
void m3Reactions_OpenPulls(m3Reactions* reactions);
void m3Reactions_ClosePulls(m3Reactions* reactions);

// Once every force is in, and again straight after the bodies have moved.
void m3Reactions_BeginStep(m3Reactions* reactions, float dt);
void m3Reactions_EndStep(m3Reactions* reactions, float dt);

// What gravity and its present forces would do to a dynamic body by themselves.
m3Twist m3FreeAcceleration(const m3Dynamics* dynamics, const m3Body* body);

// Adds to an awake body's force and torque without starting its time at rest again.
void m3AddLoad(m3Body* body, const double force[3], const double torque[3]);
