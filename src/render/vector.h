// The little vector maths that the renderer does outside its shaders. The engine's is not public.
#pragma once

#include <math.h>
#include <mortar/base.h>

#define M3_NO_TURN ((m3Quat){0.0f, 0.0f, 0.0f, 1.0f})

static inline m3Vec3 splat(float s) {
    return (m3Vec3){s, s, s};
}
// a + s b
static inline m3Vec3 along(m3Vec3 a, float s, m3Vec3 b) {
    return (m3Vec3){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}
static inline m3Vec3 plus(m3Vec3 a, m3Vec3 b) {
    return along(a, 1.0f, b);
}
static inline m3Vec3 minus(m3Vec3 a, m3Vec3 b) {
    return along(a, -1.0f, b);
}
static inline m3Vec3 times(float s, m3Vec3 a) {
    return (m3Vec3){s * a.x, s * a.y, s * a.z};
}
static inline m3Vec3 lowest(m3Vec3 a, m3Vec3 b) {
    return (m3Vec3){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}
static inline m3Vec3 highest(m3Vec3 a, m3Vec3 b) {
    return (m3Vec3){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}
static inline m3Vec3 absolute(m3Vec3 a) {
    return (m3Vec3){fabsf(a.x), fabsf(a.y), fabsf(a.z)};
}
static inline float component(m3Vec3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}
static inline float dot(m3Vec3 a, m3Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline m3Vec3 cross(m3Vec3 a, m3Vec3 b) {
    return (m3Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline float length(m3Vec3 a) {
    return sqrtf(dot(a, a));
}
// Up, for a vector of no length.
static inline m3Vec3 unit(m3Vec3 a) {
    float size = length(a);
    return size > 1e-18f ? times(1.0f / size, a) : (m3Vec3){0.0f, 1.0f, 0.0f};
}
static inline m3Vec3 rotate(m3Quat q, m3Vec3 v) {
    m3Vec3 axis = {q.x, q.y, q.z};
    return along(v, 2.0f, cross(axis, along(cross(axis, v), q.w, v)));
}
static inline m3Vec3 unrotate(m3Quat q, m3Vec3 v) {
    return rotate((m3Quat){-q.x, -q.y, -q.z, q.w}, v);
}
// The shortest turn from +y to a unit direction.
static inline m3Quat turnFromUp(m3Vec3 to) {
    if (to.y < -0.999999f) {
        return (m3Quat){1.0f, 0.0f, 0.0f, 0.0f};
    }
    m3Vec3 turn = unit((m3Vec3){to.z, 1.0f + to.y, -to.x});
    return (m3Quat){turn.x, 0.0f, turn.z, turn.y};
}
static inline m3Vec3 between(m3Pos3 from, m3Pos3 to) {
    return (m3Vec3){(float)(to.x - from.x), (float)(to.y - from.y), (float)(to.z - from.z)};
}
static inline m3Pos3 moved(m3Pos3 p, m3Vec3 v) {
    return (m3Pos3){p.x + v.x, p.y + v.y, p.z + v.z};
}
static inline m3Pos3 inWorld(m3Pose pose, m3Vec3 local) {
    return moved(pose.position, rotate(pose.rotation, local));
}
// The half extents, along the world's axes, of a turned box.
static inline m3Vec3 turnedExtents(m3Quat q, m3Vec3 half) {
    m3Vec3 sum = absolute(rotate(q, (m3Vec3){half.x, 0.0f, 0.0f}));
    sum = plus(sum, absolute(rotate(q, (m3Vec3){0.0f, half.y, 0.0f})));
    return plus(sum, absolute(rotate(q, (m3Vec3){0.0f, 0.0f, half.z})));
}
static inline int32_t smaller(int32_t a, int32_t b) {
    return a < b ? a : b;
}
static inline int32_t larger(int32_t a, int32_t b) {
    return a > b ? a : b;
}
// From 0xRRGGBB on a screen to the share of light that is reflected.
static inline m3Vec3 linearColor(uint32_t color) {
    return (m3Vec3){powf((float)(color >> 16 & 0xff) / 255.0f, 2.2f),
                    powf((float)(color >> 8 & 0xff) / 255.0f, 2.2f),
                    powf((float)(color & 0xff) / 255.0f, 2.2f)};
}
static inline m3Vec3 fromCells(const int32_t cell[3]) {
    return (m3Vec3){(float)cell[0], (float)cell[1], (float)cell[2]};
}
// Of a counter-clockwise triangle.
static inline m3Vec3 normalOf(m3Vec3 a, m3Vec3 b, m3Vec3 c) {
    return unit(cross(minus(b, a), minus(c, a)));
}
