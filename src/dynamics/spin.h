// What a step does to a body's spin, apart from torques.
#pragma once

#include "dynamics/body.h"

// The velocities that carry a kinematic body to its target in `dt`.
void m3VelocitiesToTarget(const m3Body* body, float dt, m3Vec3* linear, m3Vec3* angular);

// A dynamic body's angular velocity after it has tumbled freely for `dt`.
m3Vec3 m3Precess(const m3Body* body, float dt);
