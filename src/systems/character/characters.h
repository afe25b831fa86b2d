// The characters of one world.
//
// A character is a capsule on a kinematic body, so queries, sensors and the solver see it as they
// see any shape. Its place, size, up and filter are that body's and that shape's, and it lasts as
// long as the shape. What is here is the rest: its limits, and its hold on the ground.
#pragma once

#include "destruction/destruction.h"
#include "systems/ground.h"

// All stored.
typedef struct m3Character {
    m3ShapeId shape;
    float standHalfHeight, crouchHalfHeight;
    float mass, pushForce;
    float stepHeight, snapDistance;
    float slopeCosine;
    float lastDt; // a move stands for one step of this length
    bool isCrouched;
    bool isNew;      // it has not moved since it was placed, and may snap down from the air
    bool hasRidden;  // a step has passed since then, so that groundVelocity is its own
    bool wasPushing; // in its last move

    // Zero in the air.
    m3ShapeId ground;
    m3Pos3 groundPoint;
    m3Vec3 groundNormal;
    m3Vec3 groundVelocity; // at which it is carried
    float load;            // on a dynamic ground, in N

    m3Vec3 airVelocity; // what m3Character_Walk adds to the host's
    m3Vec3 stride;      // how far the host has moved it since the last step, up to its radius
} m3Character;

// What the end of a step needs from its beginning.
typedef struct m3Ride {
    bool isRiding;
    m3Pos3 start;
    m3BodyId platform;
    m3Pose platformPose;
    m3ProbeHit ground;
    m3Vec3 foot; // in the platform's frame
    m3Vec3 belt;
} m3Ride;

typedef struct m3Characters {
    m3Dynamics* dynamics;
    m3Slots slots;
    m3Character* characters;
    m3Ride* rides; // scratch
} m3Characters;

void m3Characters_Reserve(m3Characters* characters, m3Memory* memory, m3Dynamics* dynamics,
                          int32_t capacity);

// The next, from a slot on, that the host has moved since the last step, or null.
const m3Character* m3Characters_NextStriding(const m3Characters* characters, int32_t* slot);

// Weighs them on their ground, and lets them go along with it.
void m3Characters_BeginStep(m3Characters* characters, float dt);

void m3Characters_LeaveFootprints(const m3Characters* characters, m3Stress* stress);

// Has them step aside for a body that would hit them within `dt`.
void m3Characters_YieldTo(m3Characters* characters, int32_t body, float dt);

// Carries them as their ground has moved, and out of what has moved into them.
void m3Characters_EndStep(m3Characters* characters, float dt);

// Forgets those whose shapes are gone, and looks again at the ground of those within the bounds.
void m3Characters_Settle(m3Characters* characters, const m3Bounds* bounds);

static inline m3Shape* m3CapsuleOf(const m3Dynamics* dynamics, const m3Character* character) {
    return dynamics->shapes + character->shape.index1 - 1;
}

static inline m3Body* m3BodyOfCharacter(const m3Dynamics* dynamics, const m3Character* character) {
    return dynamics->bodies + m3CapsuleOf(dynamics, character)->body;
}

// The host may disable its body, make it dynamic or give it a target. It then takes no part.
static inline bool m3CanWalk(const m3Dynamics* dynamics, const m3Character* character) {
    const m3Body* body = m3BodyOfCharacter(dynamics, character);
    return body->type == m3_kinematicBody && body->isEnabled && !body->hasTarget;
}

static inline m3Geometry m3UprightCapsule(float radius, float halfHeight) {
    return (m3Geometry){{0.0f, -halfHeight, 0.0f}, {0.0f, halfHeight, 0.0f}, radius, 0};
}
