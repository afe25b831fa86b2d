// The limits that depend on the world's state, and so cannot be in a schema. Passing one is no
// misuse.
#pragma once

#include "world/world.h"

static inline bool m3IsWithinReach(m3Pos3 from, m3Pos3 target) {
    double x = target.x - from.x, y = target.y - from.y, z = target.z - from.z;
    return x * x + y * y + z * z <= M3_TARGET_DISTANCE_LIMIT * M3_TARGET_DISTANCE_LIMIT;
}

static inline m3Result m3CheckBodyMass(const m3World* world, double mass) {
    if (mass > (double)M3_MASS_LIMIT) {
        return m3Refuse(world, m3_errorLimit, "the body would weigh %g kg, past the limit of %g",
                        mass, (double)M3_MASS_LIMIT);
    }
    return m3_success;
}
