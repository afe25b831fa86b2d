// Points and boxes held in quads: x, y and z in the first three lanes, and a spare fourth.
#pragma once

#include "geometry/quad.h"

typedef m3QuadMask m3IntQuad;

static inline m3Quad m3QuadOf(m3Vec3 v) {
    return (m3Quad){v.x, v.y, v.z, 0.0f};
}
static inline m3Vec3 m3VecOf(m3Quad q) {
    return (m3Vec3){q[0], q[1], q[2]};
}
static inline m3Quad m3QuadFromInts(m3IntQuad q) {
    return __builtin_convertvector(q, m3Quad);
}
static inline m3IntQuad m3TruncateQuad(m3Quad q) {
    return __builtin_convertvector(q, m3IntQuad);
}
static inline m3IntQuad m3SelectInts(m3IntQuad mask, m3IntQuad a, m3IntQuad b) {
    return (mask & a) | (~mask & b);
}

// Whether a mask holds for any of x, y and z.
static inline bool m3AnyAxis(m3IntQuad mask) {
    return (m3QuadBits(mask) & 7) != 0;
}

// A NaN comes out as `low`.
static inline m3Quad m3QuadClamp(m3Quad q, m3Quad low, m3Quad high) {
    return m3QuadMin(m3QuadMax(q, low), high);
}

// (y, z, x) and (z, x, y), of which cross products are made.
static inline m3Quad m3QuadYzx(m3Quad q) {
    return (m3Quad){q[1], q[2], q[0], q[3]};
}
static inline m3Quad m3QuadZxy(m3Quad q) {
    return (m3Quad){q[2], q[0], q[1], q[3]};
}

// A matrix, by columns, times a point.
static inline m3Quad m3QuadCombine(const m3Quad columns[3], m3Quad q) {
    return columns[0] * q[0] + columns[1] * q[1] + columns[2] * q[2];
}

typedef struct m3QuadBox {
    _Alignas(16) m3Quad lower, upper;
} m3QuadBox;

#define M3_NO_QUAD_BOX ((m3QuadBox){m3QuadSplat(FLT_MAX), m3QuadSplat(-FLT_MAX)})

static inline m3QuadBox m3QuadBoxOf(m3Aabb box) {
    return (m3QuadBox){m3QuadOf(box.lower), m3QuadOf(box.upper)};
}
static inline m3QuadBox m3GrowQuadBox(m3QuadBox box, float margin) {
    return (m3QuadBox){box.lower - margin, box.upper + margin};
}
static inline m3QuadBox m3JoinQuadBoxes(m3QuadBox a, m3QuadBox b) {
    return (m3QuadBox){m3QuadMin(a.lower, b.lower), m3QuadMax(a.upper, b.upper)};
}
static inline m3Quad m3QuadBoxCenter(m3QuadBox box) {
    return 0.5f * (box.lower + box.upper);
}
static inline m3Quad m3QuadBoxHalf(m3QuadBox box) {
    return 0.5f * (box.upper - box.lower);
}

// The gap along each axis, which is negative where the two overlap.
static inline m3Quad m3QuadBoxGaps(m3QuadBox a, m3QuadBox b) {
    return m3QuadMax(b.lower - a.upper, a.lower - b.upper);
}

// One frame as seen from another.
typedef struct m3QuadFrame {
    _Alignas(16) m3Quad axes[3];
    m3Quad spans[3]; // the axes' absolute values
    m3Quad origin;
} m3QuadFrame;

static inline m3QuadFrame m3MakeQuadFrame(m3Mat3 rotation, m3Vec3 origin) {
    m3Quad x = m3QuadOf(rotation.cx), y = m3QuadOf(rotation.cy), z = m3QuadOf(rotation.cz);
    return (m3QuadFrame){{x, y, z}, {m3QuadAbs(x), m3QuadAbs(y), m3QuadAbs(z)}, m3QuadOf(origin)};
}
static inline m3QuadFrame m3QuadFrameOf(m3Transform transform) {
    return m3MakeQuadFrame(m3MatrixFromQuat(transform.rotation), transform.position);
}
static inline m3Quad m3PlacePoint(const m3QuadFrame* frame, m3Quad point) {
    return frame->origin + m3QuadCombine(frame->axes, point);
}

// The box around a box that has been placed by a frame.
static inline m3QuadBox m3PlaceBox(const m3QuadFrame* frame, m3QuadBox box) {
    m3Quad center = m3PlacePoint(frame, m3QuadBoxCenter(box));
    m3Quad half = m3QuadCombine(frame->spans, m3QuadBoxHalf(box));
    return (m3QuadBox){center - half, center + half};
}

// The box around the part of a box that is under a plane. It is inside out if there is none.
static inline m3QuadBox m3ClipToHalfSpace(m3QuadBox box, m3Plane plane) {
    m3Quad normal = m3QuadOf(plane.normal);
    m3Quad lowest = m3QuadSelect(normal > 0.0f, box.lower, box.upper);
    float depth = plane.offset - m3Dot(plane.normal, m3VecOf(lowest));
    m3IntQuad up = normal > 1e-6f, down = normal < -1e-6f;
    m3Quad limit = lowest + depth / m3QuadSelect(up | down, normal, m3QuadSplat(1.0f));
    return (m3QuadBox){m3QuadSelect(down, m3QuadMax(box.lower, limit), box.lower),
                       m3QuadSelect(up, m3QuadMin(box.upper, limit), box.upper)};
}
