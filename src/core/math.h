// Vectors, rotations and boxes.
//
// Only + - * / and sqrt appear here, which IEEE 754 rounds alike on every machine, and min and max
// are a compare and a select. Floats hold offsets and directions; only world positions are doubles.
#pragma once

#include <float.h>
#include <math.h>

#include <mortar/base.h>

#define M3_PI 3.14159265358979f

// The distance, in metres, below which collision does not tell positions apart.
#define M3_LINEAR_SLOP 0.005f

#define M3_ZERO_VEC3 ((m3Vec3){0.0f, 0.0f, 0.0f})
#define M3_IDENTITY_QUAT ((m3Quat){0.0f, 0.0f, 0.0f, 1.0f})
#define M3_IDENTITY_TRANSFORM ((m3Transform){{0.0f, 0.0f, 0.0f}, {0.0f, 0.0f, 0.0f, 1.0f}})

// One frame as seen from another that is close by.
typedef struct m3Transform {
    m3Vec3 position;
    m3Quat rotation;
} m3Transform;

// A box along the axes of some local frame.
typedef struct m3Aabb {
    m3Vec3 lower, upper;
} m3Aabb;

// Scalars

static inline float m3Min(float a, float b) {
    return a < b ? a : b;
}
static inline float m3Max(float a, float b) {
    return a > b ? a : b;
}
static inline float m3Abs(float a) {
    return fabsf(a);
}
static inline float m3Clamp(float a, float low, float high) {
    return m3Min(m3Max(a, low), high);
}
static inline double m3MinDouble(double a, double b) {
    return a < b ? a : b;
}
static inline double m3MaxDouble(double a, double b) {
    return a > b ? a : b;
}
static inline int32_t m3MinInt(int32_t a, int32_t b) {
    return a < b ? a : b;
}
static inline int32_t m3MaxInt(int32_t a, int32_t b) {
    return a > b ? a : b;
}
static inline int32_t m3ClampInt(int32_t a, int32_t low, int32_t high) {
    return m3MinInt(m3MaxInt(a, low), high);
}

// Held within a billion of zero, so that the conversion is defined for any input.
static inline int32_t m3FloorToInt(float a) {
    float held = m3Clamp(a, -1e9f, 1e9f);
    int32_t truncated = (int32_t)held;
    return truncated - ((float)truncated > held);
}

// Vectors

static inline m3Vec3 m3Splat(float s) {
    return (m3Vec3){s, s, s};
}
static inline m3Vec3 m3Add(m3Vec3 a, m3Vec3 b) {
    return (m3Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}
static inline m3Vec3 m3Sub(m3Vec3 a, m3Vec3 b) {
    return (m3Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline m3Vec3 m3Neg(m3Vec3 a) {
    return (m3Vec3){-a.x, -a.y, -a.z};
}
static inline m3Vec3 m3Scale(float s, m3Vec3 a) {
    return (m3Vec3){s * a.x, s * a.y, s * a.z};
}

// a + s * b
static inline m3Vec3 m3MulAdd(m3Vec3 a, float s, m3Vec3 b) {
    return m3Add(a, m3Scale(s, b));
}
static inline m3Vec3 m3MulEach(m3Vec3 a, m3Vec3 b) {
    return (m3Vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}
static inline m3Vec3 m3MinEach(m3Vec3 a, m3Vec3 b) {
    return (m3Vec3){m3Min(a.x, b.x), m3Min(a.y, b.y), m3Min(a.z, b.z)};
}
static inline m3Vec3 m3MaxEach(m3Vec3 a, m3Vec3 b) {
    return (m3Vec3){m3Max(a.x, b.x), m3Max(a.y, b.y), m3Max(a.z, b.z)};
}
static inline m3Vec3 m3AbsEach(m3Vec3 a) {
    return (m3Vec3){m3Abs(a.x), m3Abs(a.y), m3Abs(a.z)};
}
static inline float m3MinComponent(m3Vec3 a) {
    return m3Min(a.x, m3Min(a.y, a.z));
}
static inline float m3MaxComponent(m3Vec3 a) {
    return m3Max(a.x, m3Max(a.y, a.z));
}
static inline float m3Component(m3Vec3 a, int32_t axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}
static inline m3Vec3 m3AlongAxis(int32_t axis, float s) {
    return (m3Vec3){axis == 0 ? s : 0.0f, axis == 1 ? s : 0.0f, axis == 2 ? s : 0.0f};
}
static inline bool m3IsZero(m3Vec3 a) {
    return a.x == 0.0f && a.y == 0.0f && a.z == 0.0f;
}
static inline float m3Dot(m3Vec3 a, m3Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline m3Vec3 m3Cross(m3Vec3 a, m3Vec3 b) {
    return (m3Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline float m3LengthSquared(m3Vec3 a) {
    return m3Dot(a, a);
}
static inline float m3Length(m3Vec3 a) {
    return sqrtf(m3Dot(a, a));
}
static inline m3Vec3 m3Lerp(m3Vec3 a, m3Vec3 b, float t) {
    return m3MulAdd(a, t, m3Sub(b, a));
}

// Zero for a vector too short to have a direction.
static inline m3Vec3 m3Normalize(m3Vec3 a) {
    float squared = m3LengthSquared(a);
    return squared > FLT_MIN ? m3Scale(1.0f / sqrtf(squared), a) : M3_ZERO_VEC3;
}

// Shortened to `limit` if it is longer.
static inline m3Vec3 m3ClampLength(m3Vec3 a, float limit) {
    float squared = m3LengthSquared(a);
    if (!(squared > limit * limit)) {
        return a;
    }
    m3Vec3 held = m3Scale(limit / sqrtf(squared), a); // rounding may leave an axis a little over
    return m3MinEach(m3MaxEach(held, m3Splat(-limit)), m3Splat(limit));
}

// The same for a vector that may be outside float range.
static inline m3Vec3 m3HoldLength(const double a[3], float limit) {
    double length = sqrt(a[0] * a[0] + a[1] * a[1] + a[2] * a[2]);
    double scale = length > limit ? limit / length : 1.0;
    return (m3Vec3){(float)(scale * a[0]), (float)(scale * a[1]), (float)(scale * a[2])};
}

// A unit vector at right angles to the unit vector n.
static inline m3Vec3 m3Perpendicular(m3Vec3 n) {
    return m3Normalize(m3Abs(n.x) > 0.6f ? (m3Vec3){n.y, -n.x, 0.0f} : (m3Vec3){0.0f, n.z, -n.y});
}

// Rotations

static inline m3Quat m3Conjugate(m3Quat q) {
    return (m3Quat){-q.x, -q.y, -q.z, q.w};
}

// b first, then a.
static inline m3Quat m3MulQuat(m3Quat a, m3Quat b) {
    return (m3Quat){(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
                    (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                    (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
                    a.w * b.w - (a.x * b.x + a.y * b.y + a.z * b.z)};
}

// b as seen from a.
static inline m3Quat m3InvMulQuat(m3Quat a, m3Quat b) {
    return m3MulQuat(m3Conjugate(a), b);
}
static inline float m3DotQuat(m3Quat a, m3Quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

static inline m3Quat m3NormalizeQuat(m3Quat q) {
    float squared = m3DotQuat(q, q);
    if (!(squared > FLT_MIN)) {
        return M3_IDENTITY_QUAT;
    }
    float s = 1.0f / sqrtf(squared);
    return (m3Quat){s * q.x, s * q.y, s * q.z, s * q.w};
}

// From a to b the short way round, at a nearly even rate.
static inline m3Quat m3LerpQuat(m3Quat a, m3Quat b, float t) {
    float s = 1.0f - t;
    float u = m3DotQuat(a, b) < 0.0f ? -t : t;
    return m3NormalizeQuat(
        (m3Quat){s * a.x + u * b.x, s * a.y + u * b.y, s * a.z + u * b.z, s * a.w + u * b.w});
}

static inline m3Vec3 m3Rotate(m3Quat q, m3Vec3 v) {
    m3Vec3 axis = {q.x, q.y, q.z};
    return m3MulAdd(v, 2.0f, m3Cross(axis, m3MulAdd(m3Cross(axis, v), q.w, v)));
}

static inline m3Vec3 m3InvRotate(m3Quat q, m3Vec3 v) {
    return m3Rotate(m3Conjugate(q), v);
}

// Matrices

static inline m3Mat3 m3Diagonal(m3Vec3 d) {
    return (m3Mat3){{d.x, 0.0f, 0.0f}, {0.0f, d.y, 0.0f}, {0.0f, 0.0f, d.z}};
}

static inline m3Mat3 m3MatrixFromQuat(m3Quat q) {
    float xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    float xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    float wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (m3Mat3){{1.0f - 2.0f * (yy + zz), 2.0f * (xy + wz), 2.0f * (xz - wy)},
                    {2.0f * (xy - wz), 1.0f - 2.0f * (xx + zz), 2.0f * (yz + wx)},
                    {2.0f * (xz + wy), 2.0f * (yz - wx), 1.0f - 2.0f * (xx + yy)}};
}

static inline m3Vec3 m3MulMV(m3Mat3 m, m3Vec3 v) {
    return m3MulAdd(m3MulAdd(m3Scale(v.x, m.cx), v.y, m.cy), v.z, m.cz);
}
static inline m3Vec3 m3MulTransposedMV(m3Mat3 m, m3Vec3 v) {
    return (m3Vec3){m3Dot(m.cx, v), m3Dot(m.cy, v), m3Dot(m.cz, v)};
}
static inline m3Mat3 m3MulMM(m3Mat3 a, m3Mat3 b) {
    return (m3Mat3){m3MulMV(a, b.cx), m3MulMV(a, b.cy), m3MulMV(a, b.cz)};
}
static inline m3Mat3 m3AddMM(m3Mat3 a, m3Mat3 b) {
    return (m3Mat3){m3Add(a.cx, b.cx), m3Add(a.cy, b.cy), m3Add(a.cz, b.cz)};
}
static inline m3Mat3 m3ScaleM(float s, m3Mat3 m) {
    return (m3Mat3){m3Scale(s, m.cx), m3Scale(s, m.cy), m3Scale(s, m.cz)};
}
static inline m3Mat3 m3AbsM(m3Mat3 m) {
    return (m3Mat3){m3AbsEach(m.cx), m3AbsEach(m.cy), m3AbsEach(m.cz)};
}
static inline m3Mat3 m3Transpose(m3Mat3 m) {
    return (m3Mat3){{m.cx.x, m.cy.x, m.cz.x}, {m.cx.y, m.cy.y, m.cz.y}, {m.cx.z, m.cy.z, m.cz.z}};
}

// R T R^T: the tensor T of a body that has been turned by q.
static inline m3Mat3 m3RotateTensor(m3Quat q, m3Mat3 tensor) {
    m3Mat3 r = m3MatrixFromQuat(q);
    return m3MulMM(m3MulMM(r, tensor), m3Transpose(r));
}

// Transforms and poses

static inline m3Vec3 m3TransformPoint(m3Transform t, m3Vec3 p) {
    return m3Add(t.position, m3Rotate(t.rotation, p));
}
static inline m3Vec3 m3InvTransformPoint(m3Transform t, m3Vec3 p) {
    return m3InvRotate(t.rotation, m3Sub(p, t.position));
}
static inline m3Transform m3MulTransforms(m3Transform a, m3Transform b) {
    return (m3Transform){m3TransformPoint(a, b.position), m3MulQuat(a.rotation, b.rotation)};
}
static inline m3Transform m3InvertTransform(m3Transform t) {
    return (m3Transform){m3InvRotate(t.rotation, m3Neg(t.position)), m3Conjugate(t.rotation)};
}

// b as seen from a.
static inline m3Transform m3InvMulTransforms(m3Transform a, m3Transform b) {
    return (m3Transform){m3InvTransformPoint(a, b.position), m3InvMulQuat(a.rotation, b.rotation)};
}
static inline m3Pos3 m3Offset(m3Pos3 p, m3Vec3 v) {
    return (m3Pos3){p.x + (double)v.x, p.y + (double)v.y, p.z + (double)v.z};
}

// a - b, rounded only after the subtraction.
static inline m3Vec3 m3SubPos(m3Pos3 a, m3Pos3 b) {
    return (m3Vec3){(float)(a.x - b.x), (float)(a.y - b.y), (float)(a.z - b.z)};
}

// How far `point` is from `origin` along a unit direction.
static inline double m3HeightAlong(m3Vec3 direction, m3Pos3 origin, m3Pos3 point) {
    return direction.x * (point.x - origin.x) + direction.y * (point.y - origin.y) +
           direction.z * (point.z - origin.z);
}

static inline m3Pos3 m3WorldPoint(m3Pose pose, m3Vec3 local) {
    return m3Offset(pose.position, m3Rotate(pose.rotation, local));
}
static inline m3Vec3 m3LocalPoint(m3Pose pose, m3Pos3 world) {
    return m3InvRotate(pose.rotation, m3SubPos(world, pose.position));
}
static inline m3Pose m3MulPose(m3Pose pose, m3Transform local) {
    return (m3Pose){m3WorldPoint(pose, local.position), m3MulQuat(pose.rotation, local.rotation)};
}

// b as seen from a.
static inline m3Transform m3RelativePose(m3Pose a, m3Pose b) {
    return (m3Transform){m3LocalPoint(a, b.position), m3InvMulQuat(a.rotation, b.rotation)};
}

// Boxes. Two that only touch count as overlapping.

static inline m3Aabb m3GrowAabb(m3Aabb box, float margin) {
    return (m3Aabb){m3Sub(box.lower, m3Splat(margin)), m3Add(box.upper, m3Splat(margin))};
}
static inline m3Aabb m3JoinAabbs(m3Aabb a, m3Aabb b) {
    return (m3Aabb){m3MinEach(a.lower, b.lower), m3MaxEach(a.upper, b.upper)};
}

static inline m3Aabb m3TransformAabb(m3Transform t, m3Aabb box) {
    m3Mat3 r = m3MatrixFromQuat(t.rotation);
    m3Vec3 center = m3Add(t.position, m3MulMV(r, m3Scale(0.5f, m3Add(box.lower, box.upper))));
    m3Vec3 half = m3MulMV(m3AbsM(r), m3Scale(0.5f, m3Sub(box.upper, box.lower)));
    return (m3Aabb){m3Sub(center, half), m3Add(center, half)};
}

static inline m3Bounds m3BoundsAt(m3Pos3 origin, m3Aabb box) {
    return (m3Bounds){m3Offset(origin, box.lower), m3Offset(origin, box.upper)};
}
static inline m3Bounds m3GrowBounds(m3Bounds b, float margin) {
    return (m3Bounds){m3Offset(b.lower, m3Splat(-margin)), m3Offset(b.upper, m3Splat(margin))};
}

static inline m3Bounds m3JoinBounds(m3Bounds a, m3Bounds b) {
    return (m3Bounds){{m3MinDouble(a.lower.x, b.lower.x), m3MinDouble(a.lower.y, b.lower.y),
                       m3MinDouble(a.lower.z, b.lower.z)},
                      {m3MaxDouble(a.upper.x, b.upper.x), m3MaxDouble(a.upper.y, b.upper.y),
                       m3MaxDouble(a.upper.z, b.upper.z)}};
}

static inline bool m3BoundsOverlap(const m3Bounds* a, const m3Bounds* b) {
    return a->lower.x <= b->upper.x && b->lower.x <= a->upper.x && a->lower.y <= b->upper.y &&
           b->lower.y <= a->upper.y && a->lower.z <= b->upper.z && b->lower.z <= a->upper.z;
}

static inline bool m3BoundsContain(const m3Bounds* outer, const m3Bounds* inner) {
    return outer->lower.x <= inner->lower.x && inner->upper.x <= outer->upper.x &&
           outer->lower.y <= inner->lower.y && inner->upper.y <= outer->upper.y &&
           outer->lower.z <= inner->lower.z && inner->upper.z <= outer->upper.z;
}
