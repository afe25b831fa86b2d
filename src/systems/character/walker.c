#include "systems/character/walker.h"

#include "collision/cells/occupancy.h"
#include "collision/manifold.h"

enum {
    MAX_RECOVERIES = 8,
    MAX_DESCENTS = 5
};

// Casts let a shape sink by their own skin, which is no overlap to recover from.
#define OVERLAP_TOLERANCE (1.5f * M3_CAST_SKIN)

static float skinOf(float radius) {
    return m3Min(M3_CHARACTER_SKIN, radius / 40.0f);
}

m3Walker m3StartWalker(m3Dynamics* dynamics, m3Character* character) {
    const m3Shape* shape = m3CapsuleOf(dynamics, character);
    m3Pose pose = m3PoseOf(dynamics->bodies + shape->body);
    const m3Geometry* geometry = &shape->geometry;
    m3Vec3 second = shape->type == m3_capsuleShape ? geometry->second : geometry->first;
    return (m3Walker){
        .dynamics = dynamics,
        .character = character,
        .probe = {dynamics, shape->categoryBits, shape->maskBits, shape->body},
        .carrier = M3_NONE,
        .capsule = {geometry->first, second, geometry->size + skinOf(geometry->size)},
        .pose = pose,
        .up = m3Normalize(m3Rotate(pose.rotation, (m3Vec3){0.0f, 1.0f, 0.0f})),
        .ground = {.shape = m3FindShape(dynamics, character->ground),
                   .point = character->groundPoint,
                   .normal = character->groundNormal},
    };
}

static void keepGround(const m3Walker* walker) {
    m3Character* character = walker->character;
    if (m3Walker_IsGrounded(walker)) {
        character->ground = m3ShapeIdOf(walker->dynamics, walker->ground.shape);
        character->groundPoint = walker->ground.point;
        character->groundNormal = walker->ground.normal;
        return;
    }
    if (character->ground.index1 != 0) {
        character->airVelocity = character->groundVelocity;
    }
    character->ground = (m3ShapeId){0};
    character->groundPoint = (m3Pos3){0};
    character->groundNormal = character->groundVelocity = M3_ZERO_VEC3;
    character->load = 0.0f;
}

void m3Walker_Finish(const m3Walker* walker) {
    m3Dynamics* dynamics = walker->dynamics;
    const m3Body* body = dynamics->bodies + walker->probe.ignoredBody;
    m3Pos3 at = walker->pose.position;
    m3Quat q = walker->pose.rotation, was = body->rotation;

    // One that stands still must let what is around it sleep.
    bool hasTurned = q.x != was.x || q.y != was.y || q.z != was.z || q.w != was.w;
    if (hasTurned || !m3IsZero(m3SubPos(at, body->position))) {
        m3TeleportBody(dynamics, walker->probe.ignoredBody, (m3Pose){m3HoldPosition(at), q});
        if (m3Walker_IsGrounded(walker)) {
            m3WakeBody(dynamics, dynamics->shapes[walker->ground.shape].body);
        }
    }
    keepGround(walker);
}

typedef struct Sweep {
    const m3Walker* walker;
    m3Vec3 translation;
    m3Caster caster;
} Sweep;

// A cast that starts inside a shape says nothing of the way out. So a capsule that does is thinned
// to fit: it may slide along that shape and leave it, but go no deeper.
static bool meet(const m3Shape* shape, void* context, m3ProbeHit* hit) {
    Sweep* sweep = context;
    const m3Walker* walker = sweep->walker;
    m3Collider collider = {m3_capsuleCollider, .capsule = walker->capsule};
    m3Caster_Set(&sweep->caster, collider);
    if (shape->body == walker->carrier || !m3CastAtShape(walker->dynamics, shape, &sweep->caster,
                                                         walker->pose, sweep->translation, hit)) {
        return false;
    }
    m3Vec3 normal;
    float depth;
    if (hit->fraction > 0.0f || !m3Walker_Touch(walker, hit->shape, 0.0f, &normal, &depth) ||
        depth < 0.5f * M3_CAST_SKIN) {
        return true;
    }
    if (depth >= M3_BURIED_SHARE * walker->capsule.radius) {
        return false;
    }
    collider.capsule.radius -= depth;
    m3Caster_Set(&sweep->caster, collider);
    return m3CastAtShape(walker->dynamics, shape, &sweep->caster, walker->pose, sweep->translation,
                         hit);
}

static m3Aabb boxOf(const m3Walker* walker) {
    m3Collider collider = {m3_capsuleCollider, .capsule = walker->capsule};
    return m3Collider_Bounds(&collider, (m3Transform){.rotation = walker->pose.rotation});
}

bool m3Walker_Advance(m3Walker* walker, m3Vec3 translation, m3ProbeHit* hit) {
    Sweep sweep;
    sweep.walker = walker;
    sweep.translation = translation;
    bool hits = m3Probe_Sweep(&walker->probe, walker->pose.position, boxOf(walker), translation,
                              meet, &sweep, hit);
    walker->pose.position = m3Offset(walker->pose.position, m3Scale(hit->fraction, translation));
    return hits;
}

// Contacts with cells look only a cell or two deep, and so cannot tell this.
static bool isBuriedInCells(const m3Collider* other, const m3Capsule* capsule, m3Transform place) {
    m3Escape escape;
    return other->type == m3_cellCollider &&
           (m3Cells_FindEscape(other->cells, place.position, &escape) ||
            m3Cells_FindEscape(other->cells, m3TransformPoint(place, capsule->center1), &escape));
}

bool m3Walker_Touch(const m3Walker* walker, int32_t shape, float margin, m3Vec3* normal,
                    float* depth) {
    const m3Shape* touched = walker->dynamics->shapes + shape;
    m3Pose frame, bodyPose = m3PoseOf(walker->dynamics->bodies + touched->body);
    m3Collider other = m3ColliderNear(touched, bodyPose, walker->pose.position, &frame);
    m3Collider own = {m3_capsuleCollider, .capsule = walker->capsule};
    m3PairHint hint = 0;
    m3Patch patches[M3_MAX_PATCHES];
    m3Transform place = m3RelativePose(frame, walker->pose);
    bool touches = m3Collide(&other, &own, place, margin, &hint, patches) > 0;
    *normal = touches ? m3Rotate(frame.rotation, patches[0].normal) : walker->up;
    *depth = touches ? -m3Patch_Separation(patches) : 0.0f;
    if (isBuriedInCells(&other, &walker->capsule, place)) {
        *depth = m3Max(*depth, walker->capsule.radius);
        return true;
    }
    return touches;
}

typedef struct Overlap {
    const m3Walker* walker;
    int32_t shape;
    m3Vec3 normal;
    float depth;
} Overlap;

// The solver pushes dynamic bodies out of the character, and not the reverse: that is why rubble
// cannot launch it. Only a floor lifts it: a heavy one, or any by the little that restores the
// skin.
static bool isLiftedBy(const m3Walker* walker, const m3Body* body, const Overlap* overlap) {
    return m3Walker_CanStandOn(walker, overlap->normal) &&
           (body->mass >= walker->character->mass || overlap->depth < 2.0f * M3_CHARACTER_SKIN);
}

static bool keepDeepest(int32_t slot, void* context) {
    Overlap *deepest = context, overlap = {deepest->walker, .shape = slot};
    const m3Walker* walker = deepest->walker;
    const m3Shape* shape = walker->dynamics->shapes + slot;
    const m3Body* body = walker->dynamics->bodies + shape->body;
    if (m3Probe_Sees(&walker->probe, shape) &&
        m3Walker_Touch(walker, slot, 0.0f, &overlap.normal, &overlap.depth) &&
        (body->type != m3_dynamicBody || isLiftedBy(walker, body, &overlap)) &&
        (overlap.depth > deepest->depth ||
         (overlap.depth == deepest->depth && slot < deepest->shape))) {
        *deepest = overlap;
    }
    return true;
}

static Overlap findOverlap(const m3Walker* walker) {
    m3Bounds bounds = m3BoundsAt(walker->pose.position, boxOf(walker));
    Overlap deepest = {walker, .shape = M3_NONE, .depth = OVERLAP_TOLERANCE};
    m3VisitShapes(walker->dynamics, &bounds, m3_allShapes, keepDeepest, &deepest);
    return deepest;
}

// Casts do not see what it is buried in, so it can rise through that by twice its height, though
// not through a roof.
static bool climbOut(m3Walker* walker) {
    m3Walker trial = *walker;
    m3ProbeHit hit;
    float height = 4.0f * (m3Length(walker->capsule.center1) + walker->capsule.radius);
    m3Walker_Advance(&trial, m3Scale(height, walker->up), &hit);
    if (findOverlap(&trial).shape != M3_NONE) {
        return false;
    }
    m3Walker_Advance(&trial, m3Scale(-hit.fraction * height, walker->up), &hit);
    *walker = trial;
    return true;
}

bool m3Walker_Recover(m3Walker* walker) {
    Overlap overlap = findOverlap(walker);
    for (int32_t i = 0; i < MAX_RECOVERIES && overlap.shape != M3_NONE; ++i) {
        m3ProbeHit hit;
        m3Vec3 way = m3Scale(m3Min(overlap.depth, M3_OFFSET_LIMIT), overlap.normal);
        if (m3Walker_Advance(walker, way, &hit)) {
            m3Walker_Advance(walker, m3Across(m3Scale(1.0f - hit.fraction, way), hit.normal), &hit);
        }
        overlap = findOverlap(walker);
    }
    if (overlap.shape == M3_NONE || overlap.depth < M3_BURIED_SHARE * walker->capsule.radius) {
        return true;
    }
    // One that a moving wall has crushed stays where it is.
    const m3Dynamics* dynamics = walker->dynamics;
    return dynamics->bodies[dynamics->shapes[overlap.shape].body].type != m3_kinematicBody &&
           climbOut(walker);
}

static bool findFloor(const m3Walker* walker, m3Pos3 from, float above, float below,
                      m3ProbeHit* floor) {
    m3Pose start = {m3Offset(from, m3Scale(above, walker->up)), M3_IDENTITY_QUAT};
    return m3Probe_Cast(&walker->probe, NULL, start, m3Scale(-above - below, walker->up), floor) &&
           m3Walker_CanStandOn(walker, floor->normal);
}

// A round foot meets an edge with a steep normal, just as it meets a cliff. Rays on both sides of
// the point tell the two apart.
bool m3Walker_IsStep(const m3Walker* walker, m3ProbeHit* hit, float rise) {
    float nudge = walker->capsule.radius / 40.0f;
    m3Vec3 outward = m3Normalize(m3Across(hit->normal, walker->up));
    m3Pos3 inside = m3Offset(hit->point, m3Scale(-nudge, outward));
    m3Pos3 outside = m3Offset(hit->point, m3Scale(nudge, outward));
    m3Pos3 underAxis =
        m3Offset(hit->point, m3Across(m3SubPos(walker->pose.position, hit->point), walker->up));
    m3ProbeHit tread, floor;
    float reach = rise + M3_TOUCH_DISTANCE;
    bool isStep = rise > 0.0f && findFloor(walker, inside, 3.0f * nudge, 3.0f * nudge, &tread) &&
                  (findFloor(walker, outside, 3.0f * nudge, reach, &floor) ||
                   findFloor(walker, underAxis, 0.0f, reach, &floor));
    if (isStep) {
        hit->normal = tread.normal;
    }
    return isStep;
}

// The way down after a hit: along its slope, or along the crease that it makes with the one before.
// Zero if that is too flat to slide down, as in a gutter.
static m3Vec3 wayDown(const m3Walker* walker, m3Vec3 normal, m3Vec3 earlier) {
    m3Vec3 way = m3Normalize(m3Across(m3Neg(walker->up), normal));
    if (m3Dot(way, earlier) > -1e-3f) {
        return way;
    }
    way = m3Normalize(m3Cross(normal, earlier));
    float sine = m3Dot(way, walker->up), cosine = walker->character->slopeCosine;
    return sine * sine > m3Max(1.0f - cosine * cosine, 1e-4f) ? (sine > 0.0f ? m3Neg(way) : way)
                                                              : M3_ZERO_VEC3;
}

void m3Walker_Descend(m3Walker* walker, float distance, float rise) {
    m3Vec3 way = m3Neg(walker->up), earlier = M3_ZERO_VEC3;
    m3ProbeHit hit;
    walker->ground.shape = M3_NONE;
    for (int32_t i = 0; i < MAX_DESCENTS; ++i) {
        if (!m3Walker_Advance(walker, m3Scale(distance, way), &hit)) {
            return;
        }
        if (m3Walker_CanStandOn(walker, hit.normal) || m3Walker_IsStep(walker, &hit, rise)) {
            walker->ground = hit;
            return;
        }
        way = wayDown(walker, hit.normal, earlier);
        bool isJammed = i == MAX_DESCENTS - 1 && hit.fraction * distance < M3_CAST_SKIN;
        if (m3IsZero(way) || isJammed) { // in a gutter, or in a funnel
            walker->ground = hit;
            walker->ground.normal = walker->up;
            return;
        }
        distance *= 1.0f - hit.fraction;
        earlier = hit.normal;
    }
}

// A floor comes before an edge, or it would ride the crate that it pushes.
void m3Walker_FeelGround(m3Walker* walker, float rise) {
    m3Walker trial = *walker;
    m3Walker_Descend(&trial, M3_TOUCH_DISTANCE, 0.0f);
    if (!m3Walker_IsGrounded(&trial) && m3Walker_IsGrounded(walker)) {
        trial = *walker;
        m3Walker_Descend(&trial, M3_TOUCH_DISTANCE, rise);
    }
    walker->ground = trial.ground;
}
