// Extra inertia for bodies whose joints are so loaded that they would shake themselves apart.
#pragma once

#include "dynamics/body.h"

// The body as a step with substeps of `h` should turn it: itself, or for the most loaded, `room`
// filled with a copy that is harder to turn.
const m3Body* m3SteadyBody(const m3Dynamics* dynamics, const m3Body* body, float h, m3Body* room);
