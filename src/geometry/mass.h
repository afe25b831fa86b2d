// How a solid's mass is spread.
#pragma once

#include "core/math.h"

typedef struct m3MassData {
    float mass;         // kg
    m3Vec3 center;      // in the solid's own frame
    m3Mat3 unitInertia; // about the centre, over the mass (m^2), so it stays in float range
} m3MassData;
