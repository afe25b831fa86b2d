// What the creates of joints and their setters share.
#pragma once

#include "world/world.h"

// Each of these writes settings into a joint, and checks nothing.
void m3SetAxisRange(m3Joint* joint, m3JointAxis axis, m3AxisRange range);
void m3SetLimited(m3Joint* joint, int32_t axis, bool isLimited);
void m3SetMotorTarget(m3Joint* joint, m3Vec3 position, m3Quat rotation);

// Takes a pulley's length from where its bodies are. It must have no loose end.
void m3MeasurePulley(const m3Dynamics* dynamics, m3Joint* joint);

// Whether all their stored fields are the same, bit for bit.
bool m3HaveSameSettings(const m3Joint* first, const m3Joint* second);
