#include "dynamics/manifold.h"

#include <string.h>

#include "dynamics/colours.h"
#include "dynamics/dynamics.h"

// The cosine of the angle within which two normals may be those of the same touch.
#define SAME_NORMAL 0.9f

// A palette has no rolling resistance and no conveyor, so a volume keeps its own.
static m3Surface surfaceOf(const m3Shape* shape, uint8_t material) {
    m3Surface surface = shape->cellSurfaces ? shape->cellSurfaces[material] : shape->surface;
    if (shape->type == m3_volumeShape) {
        surface.rollingResistance = shape->surface.rollingResistance;
        surface.velocity = shape->surface.velocity;
    }
    return surface;
}

// The radius of what rolls: the larger round shape, or else B, which is the smaller body.
static float rollingSizeOf(const m3Shape* a, const m3Shape* b) {
    float radius =
        m3Max(m3IsRoundShape(a) ? a->innerRadius : 0.0f, m3IsRoundShape(b) ? b->innerRadius : 0.0f);
    return radius > 0.0f ? radius : b->innerRadius;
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

    m3Vec3 slip = m3Sub(surfaceA.velocity, m3Rotate(frame->fromShapeB, surfaceB.velocity));
    float rolling = m3Max(surfaceA.rollingResistance, surfaceB.rollingResistance);

    m3Manifold manifold = {.normalA = m3Rotate(frame->toAxesOfA, patch->normal),
                           .friction = sqrtf(surfaceA.friction * surfaceB.friction),
                           .tangentA = m3Rotate(frame->toAxesOfA, tangent),
                           .restitution = m3Max(surfaceA.restitution, surfaceB.restitution),
                           .anchorB = m3Rotate(frame->toAxesOfB, m3Sub(anchor, frame->centerB)),
                           .normalB = m3Rotate(frame->toAxesOfB, patch->normal),
                           .impulseCap = M3_CONTACT_IMPULSE_LIMIT,
                           .slips = {m3Dot(slip, tangent), m3Dot(slip, bitangent)},
                           .rollingRadius = rolling * rollingSizeOf(a, b)};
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

// Takes a vector in the old manifold's plane to the fresh one's tangents.
static void turnToTangents(const m3Manifold* fresh, float to[2], const m3Manifold* old,
                           const float from[2]) {
    m3Vec3 vector =
        m3MulAdd(m3Scale(from[0], old->tangentA), from[1], m3Cross(old->normalA, old->tangentA));
    to[0] = m3Dot(vector, fresh->tangentA);
    to[1] = m3Dot(vector, m3Cross(fresh->normalA, fresh->tangentA));
}

static void inheritFriction(m3Manifold* fresh, const m3Manifold* old) {
    turnToTangents(fresh, fresh->frictionImpulses, old, old->frictionImpulses);
    fresh->frictionImpulses[2] = old->frictionImpulses[2];
    if (fresh->rollingRadius > 0.0f) {
        turnToTangents(fresh, fresh->rollingImpulses, old, old->rollingImpulses);
    }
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

void m3ForgetImpulses(m3Manifold* manifold) {
    memset(manifold->normalImpulses, 0, sizeof manifold->normalImpulses);
    memset(manifold->frictionImpulses, 0, sizeof manifold->frictionImpulses);
    memset(manifold->rollingImpulses, 0, sizeof manifold->rollingImpulses);
    manifold->load = 0.0f;
}

m3WorldManifold m3PlaceManifold(const m3Dynamics* dynamics, int32_t slot, int32_t index) {
    const m3Contact* contact = &dynamics->contacts[slot];
    const m3Manifold* manifold = &dynamics->manifolds[m3ManifoldSlot(contact, slot, index)];
    const m3Body *a = &dynamics->bodies[contact->bodyA], *b = &dynamics->bodies[contact->bodyB];

    // A kinematic body may have started or stopped since, so A's axes are found from B's.
    m3Quat axes = m3MulQuat(b->rotation, m3Conjugate(contact->reference.rotation));
    if (a->type != m3_kinematicBody) {
        axes = a->type == m3_staticBody ? M3_IDENTITY_QUAT : a->rotation;
    }
    m3WorldManifold placed = {.normal = m3Rotate(axes, manifold->normalA),
                              .anchor =
                                  m3Offset(b->center, m3Rotate(b->rotation, manifold->anchorB)),
                              .pointCount = m3BucketPoints(contact->buckets[index]),
                              .impulse = manifold->load};
    m3Vec3 tangent = m3Rotate(axes, manifold->tangentA),
           bitangent = m3Cross(placed.normal, tangent);
    for (int32_t i = 0; i < placed.pointCount; ++i) {
        placed.points[i] = m3Offset(placed.anchor, m3MulAdd(m3Scale(manifold->arms1[i], bitangent),
                                                            -manifold->arms2[i], tangent));
        placed.separations[i] = manifold->separations[i];
    }
    return placed;
}
