#include "dynamics/manifold.h"

// The cosine of the angle within which two normals may be those of the same touch.
#define SAME_NORMAL 0.9f

static m3Surface surfaceOf(const m3Shape* shape, uint8_t material) {
    return shape->cellSurfaces ? shape->cellSurfaces[material] : shape->surface;
}

// Friction acts at one place: the mean of the points, in which those that are still well apart,
// and so carry no load, count for little or nothing. Returns it, and the weights that made it.
static m3Vec3 findAnchor(const m3Patch* patch, float weights[M3_PATCH_POINTS]) {
    float least = FLT_MAX, total = 0.0f;
    for (int32_t i = 0; i < patch->pointCount; ++i) {
        least = m3Min(least, patch->points[i].separation);
    }
    least = m3Max(least, 0.0f);
    for (int32_t i = 0; i < patch->pointCount; ++i) {
        float gap = (patch->points[i].separation - least) / M3_LINEAR_SLOP;
        weights[i] = m3Clamp(1.5f - 0.5f * gap, 0.0f, 1.0f);
        total += weights[i];
    }
    m3Vec3 origin = patch->points[0].position, mean = M3_ZERO_VEC3;
    for (int32_t i = 0; i < patch->pointCount; ++i) {
        weights[i] /= total;
        mean = m3MulAdd(mean, weights[i], m3Sub(patch->points[i].position, origin));
    }
    return m3Add(origin, mean);
}

m3Manifold m3MakeManifold(const m3Patch* patch, const m3PatchFrame* frame, const m3Shape* a,
                          const m3Shape* b) {
    float weights[M3_PATCH_POINTS];
    m3Vec3 anchor = findAnchor(patch, weights);
    m3Vec3 tangent = m3Perpendicular(patch->normal), bitangent = m3Cross(patch->normal, tangent);
    m3Surface surfaceA = surfaceOf(a, patch->materialA), surfaceB = surfaceOf(b, patch->materialB);

    m3Manifold manifold = {.normalA = m3Rotate(frame->toAxesOfA, patch->normal),
                           .friction = sqrtf(surfaceA.friction * surfaceB.friction),
                           .tangentA = m3Rotate(frame->toAxesOfA, tangent),
                           .restitution = m3Max(surfaceA.restitution, surfaceB.restitution),
                           .anchorB = m3Rotate(frame->toAxesOfB, m3Sub(anchor, frame->centerB)),
                           .normalB = m3Rotate(frame->toAxesOfB, patch->normal),
                           .impulseCap = M3_CONTACT_IMPULSE_LIMIT};
    for (int32_t i = 0; i < patch->pointCount; ++i) {
        m3Vec3 offset = m3Sub(patch->points[i].position, anchor);
        float arm1 = m3Dot(offset, bitangent), arm2 = -m3Dot(offset, tangent);
        manifold.arms1[i] = arm1;
        manifold.arms2[i] = arm2;
        manifold.separations[i] = patch->points[i].separation;
        manifold.ids[i] = patch->points[i].id;
        manifold.twistRadius += weights[i] * sqrtf(arm1 * arm1 + arm2 * arm2);
    }
    return manifold;
}

// A point keeps the impulse of its id. The load of the points that are gone is shared among the
// new ones that touch, so that sliding from one feature to the next drops no weight.
static void inheritPoints(m3Manifold* fresh, int32_t count, const m3Manifold* old,
                          int32_t oldCount) {
    uint32_t claimed = 0, newcomers = 0;
    for (int32_t i = 0; i < count; ++i) {
        int32_t j = 0;
        while (j < oldCount && (old->ids[j] != fresh->ids[i] || (claimed >> j & 1))) {
            ++j;
        }
        if (j < oldCount) {
            fresh->normalImpulses[i] = old->normalImpulses[j];
            claimed |= 1u << j;
        } else if (fresh->separations[i] < 0.25f * M3_LINEAR_SLOP) {
            newcomers |= 1u << i;
        }
    }
    float orphaned = 0.0f;
    for (int32_t j = 0; j < oldCount; ++j) {
        orphaned += claimed >> j & 1 ? 0.0f : old->normalImpulses[j];
    }
    for (int32_t i = 0; i < count; ++i) {
        if (newcomers >> i & 1) {
            fresh->normalImpulses[i] = orphaned / (float)__builtin_popcount(newcomers);
        }
    }
}

static void inheritFriction(m3Manifold* fresh, const m3Manifold* old) {
    m3Vec3 impulse = m3MulAdd(m3Scale(old->frictionImpulses[0], old->tangentA),
                              old->frictionImpulses[1], m3Cross(old->normalA, old->tangentA));
    fresh->frictionImpulses[0] = m3Dot(impulse, fresh->tangentA);
    fresh->frictionImpulses[1] = m3Dot(impulse, m3Cross(fresh->normalA, fresh->tangentA));
    fresh->frictionImpulses[2] = old->frictionImpulses[2];
}

void m3InheritImpulses(m3ManifoldSet* fresh, const m3ManifoldSet* old) {
    uint32_t claimed = 0;
    for (int32_t i = 0; i < fresh->count; ++i) {
        m3Manifold* manifold = &fresh->manifolds[i];
        int32_t best = -1;
        float bestAlignment = SAME_NORMAL;
        for (int32_t j = 0; j < old->count; ++j) {
            float alignment = m3Dot(manifold->normalA, old->manifolds[j].normalA);
            if (alignment > bestAlignment && !(claimed >> j & 1)) {
                best = j;
                bestAlignment = alignment;
            }
        }
        if (best >= 0) {
            claimed |= 1u << best;
            inheritPoints(manifold, fresh->pointCounts[i], &old->manifolds[best],
                          old->pointCounts[best]);
            inheritFriction(manifold, &old->manifolds[best]);
        }
    }
}
