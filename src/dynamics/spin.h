// What a step does to a body's spin, apart from torques.
#pragma once

#include "dynamics/body.h"

// The velocities that carry a kinematic body to its target in `dt`.
void m3VelocitiesToTarget(const m3Body* body, float dt, m3Vec3* linear, m3Vec3* angular);

// A dynamic body's angular velocity after it has tumbled freely for `dt`.
m3Vec3 m3Precess(const m3Body* body, float dt);

// For a spin that was worked out while the body was turned to `from`: one that has no more energy
// as the body is turned now.
m3Vec3 m3CarrySpin(const m3Body* body, m3Quat from);
