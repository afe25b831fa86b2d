// The limits that depend on the world's state, and so cannot be in a schema. Passing one is no
// misuse.
#pragma once

#include "dynamics/joints/lever.h"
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

static inline m3Result m3CheckLevers(const m3World* world, m3LeverExcess excess) {
    if (excess.ratio > excess.limit) {
        return m3Refuse(world, m3_errorLimit,
                        "%s lever ratio would be %.3g, past the limit of %g: the arm is too long "
                        "for the body's moment of inertia",
                        excess.limit == M3_JOINT_LEVER_LIMIT ? "a joint's" : "a colliding shape's",
                        excess.ratio, excess.limit);
    }
    return m3_success;
}

// Before a shape's slot is given these stored fields; see m3LeverExcessWith.
static inline m3Result m3CheckLeversWith(m3World* world, int32_t slot, const m3Shape* stored) {
    return m3CheckLevers(world, m3LeverExcessWith(m3DynamicsOf(world), slot, stored));
}
