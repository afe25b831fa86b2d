#include "geometry/cylinder.h"

#define TWO_PI 6.283185307179586

// By their series, since libm's differ between machines. For up to a half turn, 28 terms leave less
// than a double's rounding.
static void findCosineAndSine(double angle, double result[2]) {
    double term = 1.0;
    result[0] = result[1] = 0.0;
    for (int32_t n = 0; n < 28; ++n) {
        result[n & 1] += n & 2 ? -term : term;
        term *= angle / (double)(n + 1);
    }
}

// A quarter turn must give an exact zero.
static float scaled(float radius, double share) {
    return fabs(share) < 1e-12 ? 0.0f : (float)((double)radius * share);
}

void m3CylinderPoints(float radius, float halfHeight, int32_t segments, m3Vec3* points) {
    for (int32_t i = 0; i < segments; ++i) {
        double turn[2];
        findCosineAndSine(TWO_PI * (2 * i > segments ? i - segments : i) / segments, turn);
        float x = scaled(radius, turn[0]), z = scaled(radius, turn[1]);
        points[i] = (m3Vec3){x, -halfHeight, z};
        points[segments + i] = (m3Vec3){x, halfHeight, z};
    }
}
