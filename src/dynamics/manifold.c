#include "dynamics/manifold.h"

#include <string.h>

#include "dynamics/colours.h"
#include "dynamics/dynamics.h"

// The cosine of the angle within which two normals may be those of the same touch.
#define SAME_NORMAL 0.9f

// A palette has no rolling resistance and no conveyor, so a volume keeps its own.
m3Surface m3SurfaceOf(const m3Shape* shape, uint8_t material) {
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

// A real corner is a little blunt. With true points, a piece that is wedged between two of them
// would swing about their line for ever, and keep its pile awake.
static float bluntnessOf(const m3Shape* a, const m3Shape* b) {
    bool isRound = m3IsRoundShape(a) || m3IsRoundShape(b);
    return isRound ? 0.0f : m3Min(0.4f * M3_LINEAR_SLOP, 0.05f * b->innerRadius);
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

void m3AddManifold(m3ManifoldSet* set, const m3Patch* patch, const m3PatchFrame* frame,
                   const m3Shape* a, const m3Shape* b) {
    float weights[M3_PATCH_POINTS];
    m3Vec3 anchor = findAnchor(patch, weights);
    m3Vec3 tangent = m3Perpendicular(patch->normal), bitangent = m3Cross(patch->normal, tangent);
    m3Surface surfaceA = m3SurfaceOf(a, patch->materialA),
              surfaceB = m3SurfaceOf(b, patch->materialB);

    m3Vec3 slip = m3Sub(surfaceA.velocity, m3Rotate(frame->fromShapeB, surfaceB.velocity));
    float rolling = m3Max(surfaceA.rollingResistance, surfaceB.rollingResistance);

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
    manifold.twistRadius = m3Max(manifold.twistRadius, bluntnessOf(a, b));
    set->manifolds[set->count] = manifold;
    set->forces[set->count] = (m3Forces){.slips = {m3Dot(slip, tangent), m3Dot(slip, bitangent)},
                                         .rollingRadius = rolling * rollingSizeOf(a, b)};
    set->pointCounts[set->count++] = patch->pointCount;
}

// Which points of each fresh manifold have a force from the old ones, and how much of it came
// from each.
typedef struct Legacy {
    uint32_t matched[M3_MAX_PATCHES];
    uint32_t claimed[M3_MAX_PATCHES];            // the same of each old manifold
    uint32_t heirs[M3_MAX_PATCHES];              // of each old one: the fresh ones with its normal
    float loads[M3_MAX_PATCHES][M3_MAX_PATCHES]; // by old, then fresh
} Legacy;

// A point keeps the force of its id, even if its patch has split or joined another.
static void matchPoints(m3ManifoldSet* fresh, int32_t i, const m3ManifoldSet* old, int32_t j,
                        Legacy* legacy) {
    for (int32_t p = 0; p < fresh->pointCounts[i]; ++p) {
        for (int32_t q = 0; q < old->pointCounts[j]; ++q) {
            if (old->manifolds[j].ids[q] == fresh->manifolds[i].ids[p] &&
                !((legacy->matched[i] >> p | legacy->claimed[j] >> q) & 1)) {
                fresh->forces[i].normal[p] = old->forces[j].normal[q];
                legacy->loads[j][i] += old->forces[j].normal[q];
                legacy->matched[i] |= 1u << p;
                legacy->claimed[j] |= 1u << q;
            }
        }
    }
}

// The load of the points that are gone is shared among the new ones that touch, so that sliding
// from one feature to the next drops no weight.
static void shareOrphans(m3ManifoldSet* fresh, const m3ManifoldSet* old, int32_t j,
                         Legacy* legacy) {
    float orphaned = 0.0f;
    for (int32_t q = 0; q < old->pointCounts[j]; ++q) {
        orphaned += legacy->claimed[j] >> q & 1 ? 0.0f : old->forces[j].normal[q];
    }
    uint32_t newcomers = 0; // bit 4 i + p is point p of fresh manifold i
    for (int32_t i = 0; i < fresh->count && orphaned > 0.0f; ++i) {
        for (int32_t p = 0; p < fresh->pointCounts[i] && (legacy->heirs[j] >> i & 1); ++p) {
            bool touches = fresh->manifolds[i].separations[p] < 0.25f * M3_LINEAR_SLOP;
            newcomers |= (uint32_t)(touches && !(legacy->matched[i] >> p & 1)) << (4 * i + p);
        }
    }
    for (uint32_t left = newcomers; left != 0; left &= left - 1) {
        int32_t bit = __builtin_ctz(left);
        float share = orphaned / (float)__builtin_popcount(newcomers);
        fresh->forces[bit >> 2].normal[bit & 3] += share;
        legacy->loads[j][bit >> 2] += share;
    }
}

// Adds a share of a vector in the old manifold's plane to one along the fresh one's tangents.
static void addTurned(const m3Manifold* fresh, float to[2], const m3Manifold* old,
                      const float from[2], float share) {
    m3Vec3 vector =
        m3MulAdd(m3Scale(from[0], old->tangentA), from[1], m3Cross(old->normalA, old->tangentA));
    to[0] += share * m3Dot(vector, fresh->tangentA);
    to[1] += share * m3Dot(vector, m3Cross(fresh->normalA, fresh->tangentA));
}

// Friction goes where the load went.
static void inheritFriction(m3ManifoldSet* fresh, const m3Manifold* old, const m3Forces* was,
                            const float* loads) {
    float total = 0.0f;
    for (int32_t i = 0; i < fresh->count; ++i) {
        total += loads[i];
    }
    for (int32_t i = 0; i < fresh->count; ++i) {
        m3Forces* heir = &fresh->forces[i];
        if (loads[i] > 0.0f) {
            float share = loads[i] / total;
            addTurned(&fresh->manifolds[i], heir->friction, old, was->friction, share);
            heir->friction[2] += share * was->friction[2];
            if (heir->rollingRadius > 0.0f) {
                addTurned(&fresh->manifolds[i], heir->rolling, old, was->rolling, share);
            }
        }
    }
}

void m3InheritForces(m3ManifoldSet* fresh, const m3ManifoldSet* old) {
    if (old->count == 0 || fresh->count == 0) {
        return;
    }
    Legacy legacy = {0};
    for (int32_t i = 0; i < fresh->count; ++i) {
        for (int32_t j = 0; j < old->count; ++j) {
            if (m3Dot(fresh->manifolds[i].normalA, old->manifolds[j].normalA) > SAME_NORMAL) {
                legacy.heirs[j] |= 1u << i;
                matchPoints(fresh, i, old, j, &legacy);
            }
        }
    }
    for (int32_t j = 0; j < old->count; ++j) {
        shareOrphans(fresh, old, j, &legacy);
        inheritFriction(fresh, &old->manifolds[j], &old->forces[j], legacy.loads[j]);
    }
}

void m3ForgetForces(m3Forces* forces) {
    memset(forces->normal, 0, sizeof forces->normal);
    memset(forces->friction, 0, sizeof forces->friction);
    memset(forces->rolling, 0, sizeof forces->rolling);
    forces->load = 0.0f;
}

m3WorldManifold m3PlaceManifold(const m3Dynamics* dynamics, int32_t slot, int32_t index) {
    const m3Contact* contact = &dynamics->contacts[slot];
    const m3Manifold* manifold = m3ManifoldOf(dynamics, slot, index);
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
                              .impulse = m3ForcesOf(dynamics, slot, index)->load};
    m3Vec3 tangent = m3Rotate(axes, manifold->tangentA),
           bitangent = m3Cross(placed.normal, tangent);
    placed.tangent = tangent;
    for (int32_t i = 0; i < placed.pointCount; ++i) {
        placed.points[i] = m3Offset(placed.anchor, m3ArmOf(manifold, i, tangent, bitangent));
        placed.separations[i] = manifold->separations[i];
    }
    return placed;
}
