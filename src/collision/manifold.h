// What the manifolds of convex pairs share.
//
// A point's id names the feature of A in its low half and that of B in its high half, so it does
// not change when the two swap the part of reference.
#pragma once

#include "collision/convex.h"
#include "geometry/segment.h"

// Metres. An axis must be this much better than another to take its place.
#define M3_AXIS_BIAS (0.1f * M3_LINEAR_SLOP)

enum {
    M3_VERTEX_FEATURE = 0x100,
    M3_EDGE_FEATURE = 0x200,
};

// A transform in the form that is quickest to apply many times.
typedef struct m3Frame {
    m3Mat3 rotation;
    m3Vec3 position;
} m3Frame;

static inline m3Frame m3MakeFrame(m3Transform transform) {
    return (m3Frame){m3MatrixFromQuat(transform.rotation), transform.position};
}
static inline m3Frame m3InvertFrame(const m3Frame* frame) {
    return (m3Frame){m3Transpose(frame->rotation),
                     m3Neg(m3MulTransposedMV(frame->rotation, frame->position))};
}
static inline m3Vec3 m3FramePoint(const m3Frame* frame, m3Vec3 point) {
    return m3Add(frame->position, m3MulMV(frame->rotation, point));
}

static inline float m3Patch_Separation(const m3Patch* patch) {
    float least = FLT_MAX;
    for (int32_t i = 0; i < patch->pointCount; i++) {
        least = m3Min(least, patch->points[i].separation);
    }
    return least;
}

// Turns a patch of B against A into one of A against B.
static inline void m3Patch_Flip(m3Patch* patch, const m3Frame* bInA) {
    patch->normal = m3Neg(m3MulMV(bInA->rotation, patch->normal));
    for (int32_t i = 0; i < patch->pointCount; i++) {
        m3PatchPoint* point = &patch->points[i];
        point->position = m3FramePoint(bInA, point->position);
        point->id = point->id << 16 | point->id >> 16;
    }
}

// An overlap thinner than this, in metres, is no more than what resting on a surface gives.
static inline float m3GrazeDepth(float innerRadius) {
    return m3Min(0.5f * M3_LINEAR_SLOP, 0.25f * innerRadius);
}

typedef enum m3AxisKind {
    m3_noAxis,
    m3_faceOfA,
    m3_faceOfB,
    m3_edgePair,
} m3AxisKind;

// A direction along which two polyhedra are apart, or overlap by some depth.
typedef struct m3Axis {
    m3Vec3 normal; // from A to B
    float separation;
    m3AxisKind kind;
    int32_t onA, onB; // two edges; or a face, and the vertex that goes deepest towards it
} m3Axis;

// Whether a patch has a point as near as its axis says that the two come, so that no small turn of
// the axis would part them more. If they are apart, that proves the axis best. If they overlap, it
// is at worst that depth from the best, which will do while the depth is shallow.
static inline bool m3Patch_Confirms(const m3Patch* patch, float separation) {
    return m3Patch_Separation(patch) <= separation + 0.5f * M3_AXIS_BIAS;
}

typedef struct m3HullPair {
    const m3Hull* a;
    const m3Hull* b;
    m3Frame bInA;
} m3HullPair;

// A face of A, a face of B or a pair of edges, measured. Indices out of range give m3_noAxis.
m3Axis m3HullPair_Measure(const m3HullPair* pair, m3AxisKind kind, int32_t onA, int32_t onB);

// The axis of greatest separation, or one that is past `margin`.
m3Axis m3HullPair_FindAxis(const m3HullPair* pair, float margin);

// The points within `margin` where the faces that meet along an axis overlap. There may be none.
void m3HullPair_Clip(const m3HullPair* pair, const m3Axis* axis, float margin, m3Patch* patch);

// Each of these leaves the patch without points if the pair is not within `margin`.

void m3CollideHulls(const m3HullPair* pair, float margin, m3PairHint* hint, m3Patch* patch);
void m3CollideBoxes(m3Vec3 halfA, m3Vec3 halfB, const m3Frame* bInA, float margin, m3PairHint* hint,
                    m3Patch* patch);

// B is a sphere or a capsule, already in A's frame.
void m3CollideRound(const m3Collider* a, m3Capsule b, float margin, m3Patch* patch);
