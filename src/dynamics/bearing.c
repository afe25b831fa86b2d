#include "dynamics/bearing.h"

#include "core/slots.h"

// The cosine of the most that the normal may have turned.
#define SAME_NORMAL 0.995f

// In metres. A point that has slid further may have left the other shape.
#define MOST_SLIDE (0.2f * M3_LINEAR_SLOP)

// The point of an old manifold that bore most of those that the patch lacks, or M3_NONE.
static int32_t findLost(const m3Patch* patch, const m3ManifoldSet* old, int32_t index) {
    int32_t lost = M3_NONE;
    float most = 0.0f;
    for (int32_t i = 0; i < old->pointCounts[index]; ++i) {
        bool isKept = false;
        for (int32_t k = 0; k < patch->pointCount; ++k) {
            isKept |= patch->points[k].id == old->manifolds[index].ids[i];
        }
        if (!isKept && old->forces[index].normal[i] > most) {
            most = old->forces[index].normal[i];
            lost = i;
        }
    }
    return lost;
}

// It takes the place of the point that is farthest from touching. One that would be the deepest is
// no longer there, or the patch would have it.
static void admit(m3Patch* patch, m3PatchPoint point) {
    int32_t highest = 0;
    float least = FLT_MAX;
    for (int32_t i = 0; i < patch->pointCount; ++i) {
        const m3PatchPoint* own = &patch->points[i];
        if (m3Length(m3Sub(own->position, point.position)) < M3_LINEAR_SLOP) {
            return;
        }
        highest = own->separation > patch->points[highest].separation ? i : highest;
        least = m3Min(least, own->separation);
    }
    if (point.separation > least - MOST_SLIDE &&
        patch->points[highest].separation > m3Max(point.separation, 0.0f)) {
        patch->points[highest] = point;
    }
}

void m3KeepBearing(m3Patch* patch, const m3PatchFrame* frame, const m3ManifoldSet* old,
                   const m3Pose* then, const m3Pose* now) {
    for (int32_t i = 0; patch->pointCount == M3_PATCH_POINTS && i < old->count; ++i) {
        const m3Manifold* was = &old->manifolds[i];
        int32_t lost = findLost(patch, old, i);
        if (lost == M3_NONE ||
            m3Dot(was->normalA, m3Rotate(frame->toAxesOfA, patch->normal)) < SAME_NORMAL) {
            continue;
        }
        m3Vec3 fromAnchor = m3ArmOf(was, lost, was->tangentA, m3Cross(was->normalA, was->tangentA));
        m3Vec3 onB = m3Add(was->anchorB, m3InvRotate(then->rotation, fromAnchor));
        m3Vec3 move = m3Add(m3SubPos(now->position, then->position),
                            m3Sub(m3Rotate(now->rotation, onB), m3Rotate(then->rotation, onB)));
        if (m3Length(m3Cross(move, was->normalA)) < MOST_SLIDE) {
            admit(patch, (m3PatchPoint){m3Add(frame->centerB, m3InvRotate(frame->toAxesOfB, onB)),
                                        was->separations[lost] + m3Dot(move, was->normalA),
                                        was->ids[lost]});
        }
    }
}
