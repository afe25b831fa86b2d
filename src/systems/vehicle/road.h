// What lies under the wheels.
#pragma once

#include "systems/vehicle/vehicles.h"

// Casts the wheels' rays, and sets their lengths and their ground.
void m3FeelRoad(const m3Dynamics* dynamics, m3Vehicle* vehicle);

// Litter is too light to yield to a wheel in its solve, which takes it for firm and still.
static inline bool m3IsLitterTo(const m3Body* chassis, const m3Body* body) {
    return body->type == m3_dynamicBody && body->mass < 0.1f * chassis->mass;
}

static inline void m3LeaveRoad(m3Wheel* wheel) {
    wheel->ground = (m3ShapeId){0};
    wheel->point = (m3Pos3){0};
    wheel->normal = M3_ZERO_VEC3;
    wheel->grip = wheel->slip = wheel->support = wheel->traction = wheel->cornering = 0.0f;
}
