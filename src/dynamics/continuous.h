// Continuous collision: a fast body is taken back along its step to the first thing that it met.
#pragma once

#include "dynamics/body.h"

// For a dynamic body that has been moved to the end of the step. It writes only to that body; a
// bullet also reads the bodies that are not bullets, which must have their final poses.
void m3SweepBody(const m3Dynamics* dynamics, int32_t slot, float dt);
