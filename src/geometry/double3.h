// Vectors of doubles, for the few sums whose terms cancel too far for floats.
#pragma once

#include "core/math.h"

typedef struct m3Double3 {
    double x, y, z;
} m3Double3;

static inline m3Double3 m3Widen(m3Vec3 a) {
    return (m3Double3){(double)a.x, (double)a.y, (double)a.z};
}
static inline m3Vec3 m3Narrow(m3Double3 a) {
    return (m3Vec3){(float)a.x, (float)a.y, (float)a.z};
}
static inline m3Double3 m3AddD(m3Double3 a, m3Double3 b) {
    return (m3Double3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline m3Double3 m3SubD(m3Double3 a, m3Double3 b) {
    return (m3Double3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline m3Double3 m3ScaleD(double s, m3Double3 a) {
    return (m3Double3){s * a.x, s * a.y, s * a.z};
}

// a + s * b
static inline m3Double3 m3MulAddD(m3Double3 a, double s, m3Double3 b) {
    return m3AddD(a, m3ScaleD(s, b));
}
static inline double m3DotD(m3Double3 a, m3Double3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline m3Double3 m3CrossD(m3Double3 a, m3Double3 b) {
    return (m3Double3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline double m3LengthD(m3Double3 a) {
    return sqrt(m3DotD(a, a));
}
static inline m3Double3 m3AbsEachD(m3Double3 a) {
    return (m3Double3){fabs(a.x), fabs(a.y), fabs(a.z)};
}
static inline m3Double3 m3Between(m3Pos3 from, m3Pos3 to) {
    return (m3Double3){to.x - from.x, to.y - from.y, to.z - from.z};
}

// Zero for a vector too short to have a direction.
static inline m3Double3 m3NormalizeD(m3Double3 a) {
    double squared = m3DotD(a, a);
    return m3ScaleD(squared > DBL_MIN ? 1.0 / sqrt(squared) : 0.0, a);
}
