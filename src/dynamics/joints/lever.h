// Lever ratios: how much more readily a body turns than moves when it is pushed at an arm. The
// solver works in floats, which can tell the two apart only up to a point.
//
// No ratio depends on a pose. A body with a volume has none, nor has a joint on such a body, since
// nothing may refuse the loss of its cells.
#pragma once

#include "dynamics/dynamics.h"

// Zero for a type that keeps no ratio, and for a joint with a loose end.
double m3JointLeverRatio(const m3Dynamics* dynamics, const m3Joint* joint);

// The first ratio that a body is past the limit of. Both are zero if it is past none.
typedef struct m3LeverExcess {
    double ratio, limit;
} m3LeverExcess;

// Of its contacts alone.
m3LeverExcess m3ContactLeverExcess(const m3Dynamics* dynamics, int32_t body);

// Of its contacts and joints, were it of this type. These two leave everything as they found it.
m3LeverExcess m3LeverExcessAs(m3Dynamics* dynamics, int32_t body, m3BodyType type);

// Likewise if a shape's slot held these stored fields, which are not those of a volume. The slot
// may be the next free one, and `stored` null to take the shape away.
m3LeverExcess m3LeverExcessWith(m3Dynamics* dynamics, int32_t slot, const m3Shape* stored);
