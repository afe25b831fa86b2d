// Where a joint stands, between steps. It must have no loose end.
#pragma once

#include "dynamics/joints/joint.h"

// One side's anchor and frame, in the world.
m3Pose m3JointFrame(const m3Dynamics* dynamics, const m3Joint* joint, int32_t side);

typedef struct m3JointAngles {
    float twist, swing;
    float steering; // the part of the swing that is about y
} m3JointAngles;

m3JointAngles m3JointAnglesOf(const m3Dynamics* dynamics, const m3Joint* joint);

// Of B's anchor from A's, in A's frame.
m3Vec3 m3JointOffset(const m3Dynamics* dynamics, const m3Joint* joint);

// From a side's ground anchor to its anchor.
float m3PulleyLength(const m3Dynamics* dynamics, const m3Joint* joint, int32_t side);
