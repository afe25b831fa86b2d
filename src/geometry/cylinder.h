// A cylinder as the points of a hull.
#pragma once

#include "core/math.h"

// Writes two points for each segment: the corners of a prism about the y axis, one pair of them
// towards +x.
void m3CylinderPoints(float radius, float halfHeight, int32_t segments, m3Vec3* points);
