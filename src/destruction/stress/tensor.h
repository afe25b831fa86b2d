// The algebra of statics, in double: symmetric tensors, and forces and motions of six numbers.
#pragma once

#include "geometry/double3.h"

typedef struct m3Tensor {
    double xx, yy, zz, xy, xz, yz;
} m3Tensor;

// A force and its moment about the origin; or how far the point at the origin moves, and the turn.
// Taken about one origin, forces add, and the parts of a rigid whole have equal motions.
typedef struct m3Spatial {
    m3Double3 linear, angular;
} m3Spatial;

static inline double m3AlongD(m3Double3 a, int32_t axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline m3Tensor m3UniformTensor(double s) {
    return (m3Tensor){.xx = s, .yy = s, .zz = s};
}

// a + s * b
static inline m3Tensor m3MulAddTensor(m3Tensor a, double s, m3Tensor b) {
    return (m3Tensor){a.xx + s * b.xx, a.yy + s * b.yy, a.zz + s * b.zz,
                      a.xy + s * b.xy, a.xz + s * b.xz, a.yz + s * b.yz};
}

static inline m3Double3 m3ApplyTensor(const m3Tensor* t, m3Double3 v) {
    return (m3Double3){t->xx * v.x + t->xy * v.y + t->xz * v.z,
                       t->xy * v.x + t->yy * v.y + t->yz * v.z,
                       t->xz * v.x + t->yz * v.y + t->zz * v.z};
}

// |r|^2 - r r^T: the inertia of a unit mass at r. For a unit r, it projects onto the plane across.
static inline m3Tensor m3PolarTensor(m3Double3 r) {
    double xx = r.x * r.x, yy = r.y * r.y, zz = r.z * r.z;
    return (m3Tensor){yy + zz, xx + zz, xx + yy, -r.x * r.y, -r.x * r.z, -r.y * r.z};
}

// The x for which t x = v, or zero if t is singular.
static inline m3Double3 m3SolveTensor(const m3Tensor* t, m3Double3 v) {
    m3Tensor cofactors = {t->yy * t->zz - t->yz * t->yz, t->xx * t->zz - t->xz * t->xz,
                          t->xx * t->yy - t->xy * t->xy, t->xz * t->yz - t->xy * t->zz,
                          t->xy * t->yz - t->xz * t->yy, t->xy * t->xz - t->xx * t->yz};
    double determinant = t->xx * cofactors.xx + t->xy * cofactors.xy + t->xz * cofactors.xz;
    return m3ScaleD(determinant > 0.0 ? 1.0 / determinant : 0.0, m3ApplyTensor(&cofactors, v));
}

static inline m3Spatial m3ScaleSpatial(double s, m3Spatial a) {
    return (m3Spatial){m3ScaleD(s, a.linear), m3ScaleD(s, a.angular)};
}

// a + s * b
static inline m3Spatial m3MulAddSpatial(m3Spatial a, double s, m3Spatial b) {
    return (m3Spatial){m3MulAddD(a.linear, s, b.linear), m3MulAddD(a.angular, s, b.angular)};
}

static inline void m3AddSpatial(m3Spatial* sum, m3Spatial b) {
    *sum = (m3Spatial){m3AddD(sum->linear, b.linear), m3AddD(sum->angular, b.angular)};
}

// The work that a force does on a motion.
static inline double m3DotSpatial(m3Spatial a, m3Spatial b) {
    return m3DotD(a.linear, b.linear) + m3DotD(a.angular, b.angular);
}

static inline m3Spatial m3ForceAt(m3Double3 point, m3Double3 force, m3Double3 couple) {
    return (m3Spatial){force, m3AddD(couple, m3CrossD(point, force))};
}

static inline m3Double3 m3MomentAbout(m3Spatial force, m3Double3 point) {
    return m3SubD(force.angular, m3CrossD(point, force.linear));
}

static inline m3Double3 m3MotionAt(m3Spatial motion, m3Double3 point) {
    return m3AddD(motion.linear, m3CrossD(motion.angular, point));
}
