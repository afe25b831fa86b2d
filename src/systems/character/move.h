// How a character gets from one place to the next. Each of these is for one that can walk.
#pragma once

#include "systems/character/walker.h"

// With what a move pushes the bodies in its way.
typedef struct m3Effort {
    m3Counters* counters;
    float impulse; // what is left to give
    m3Vec3 velocity;
    bool hasPushed;
} m3Effort;

// Slides, climbs and snaps. With no effort it pushes nothing.
void m3Walker_Move(m3Walker* walker, m3Vec3 displacement, m3Effort* effort);

// The host's move, which stands for `dt` seconds.
void m3MoveCharacter(m3Dynamics* dynamics, m3Counters* counters, m3Character* character,
                     m3Vec3 displacement, float dt);
void m3WalkCharacter(m3Dynamics* dynamics, m3Counters* counters, m3Character* character,
                     m3Vec3 velocity, float jumpSpeed, float dt);

// Puts it exactly there, at rest on whatever it touches.
void m3PlaceCharacter(m3Dynamics* dynamics, m3Character* character, m3Pos3 position);

// False, with nothing changed, if it has no room to stand.
bool m3CrouchCharacter(m3Dynamics* dynamics, m3Character* character, bool isCrouched);
