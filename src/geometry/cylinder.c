#include "geometry/cylinder.h"

#include "core/trig.h"

#define TWO_PI 6.283185307179586

// A quarter turn must give an exact zero.
static float scaled(float radius, double share) {
    return fabs(share) < 1e-12 ? 0.0f : (float)((double)radius * share);
}

void m3CylinderPoints(float radius, float halfHeight, int32_t segments, m3Vec3* points) {
    for (int32_t i = 0; i < segments; ++i) {
        m3SinCos turn = m3SinCosOf(TWO_PI * (2 * i > segments ? i - segments : i) / segments);
        float x = scaled(radius, turn.cosine), z = scaled(radius, turn.sine);
        points[i] = (m3Vec3){x, -halfHeight, z};
        points[segments + i] = (m3Vec3){x, halfHeight, z};
    }
}
