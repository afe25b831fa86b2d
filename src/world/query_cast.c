// Rays and shape casts. The trees offer shapes in no fixed order, so every tie goes to the lower
// slot.
#include "collision/cast.h"
#include "geometry/double3.h"
#include "world/filter.h"
#include "world/hit.h"
#include "world/ranking.h"

// A shape meets a ray in floats, which are good to 0.1 mm over this many metres. A longer ray is
// first cut, in doubles, to the part that is near the shape.
#define LONG_RAY 1024.0

typedef struct Ray Ray;
typedef void MeetFn(Ray* ray, int32_t shape);

struct Ray {
    const m3Dynamics* dynamics;
    const m3QueryFilter* filter;
    m3Pos3 origin;
    m3Vec3 translation;
    double length;

    // For a shape cast: what is at the origin, and how far it reaches along the world's axes.
    const m3Caster* caster;
    m3Quat rotation;
    m3Vec3 extent;

    MeetFn* meet;
    bool wantsAll;
    float maxFraction; // nothing past it can change the answer
    m3Ranking found;
};

// The part of a ray from one fraction to another, in a shape's frame.
typedef struct Piece {
    m3Collider collider;
    m3Pose frame;
    m3Vec3 origin, translation;
    double from, to;
} Piece;

static m3Pos3 pointAt(const Ray* ray, double fraction) {
    m3Double3 way = m3ScaleD(fraction, m3Widen(ray->translation));
    return (m3Pos3){ray->origin.x + way.x, ray->origin.y + way.y, ray->origin.z + way.z};
}

static void clipToSlab(Piece* piece, double origin, float translation, double low, double high) {
    if (translation != 0.0f) {
        double a = (low - origin) / (double)translation, b = (high - origin) / (double)translation;
        piece->from = m3MaxDouble(piece->from, m3MinDouble(a, b));
        piece->to = m3MinDouble(piece->to, m3MaxDouble(a, b));
    }
}

static bool cutPiece(const Ray* ray, const m3Shape* shape, Piece* piece) {
    *piece = (Piece){.from = 0.0, .to = 1.0};
    if (ray->length > LONG_RAY && shape->type != m3_planeShape) {
        float margin = 1.0f + m3MaxComponent(ray->extent);
        m3Bounds near = m3GrowBounds(m3ShapeBounds(ray->dynamics, shape), margin);
        clipToSlab(piece, ray->origin.x, ray->translation.x, near.lower.x, near.upper.x);
        clipToSlab(piece, ray->origin.y, ray->translation.y, near.lower.y, near.upper.y);
        clipToSlab(piece, ray->origin.z, ray->translation.z, near.lower.z, near.upper.z);
        if (piece->from >= piece->to) {
            return false;
        }
    }
    m3Pos3 start = pointAt(ray, piece->from);
    m3Vec3 way = m3Narrow(m3ScaleD(piece->to - piece->from, m3Widen(ray->translation)));
    m3Pose bodyPose = m3PoseOf(&ray->dynamics->bodies[shape->body]);
    piece->collider = m3ColliderNear(shape, bodyPose, start, &piece->frame);
    piece->origin = m3LocalPoint(piece->frame, start);
    piece->translation = m3InvRotate(piece->frame.rotation, way);
    return true;
}

static double wholeFraction(const Piece* piece, double fraction) {
    return piece->from + fraction * (piece->to - piece->from);
}

// A little more than a fraction, so that rounding loses no hit that ties with it.
static float justPast(double fraction) {
    return (float)m3MinDouble(1.0, 1.0001 * fraction + 1e-30);
}

static bool hitWithRay(const Ray* ray, const Piece* piece, float* fraction, m3RayHit* hit) {
    m3LocalHit local;
    if (!m3Collider_CastRay(&piece->collider, piece->origin, piece->translation, *fraction,
                            &local)) {
        return false;
    }
    *fraction = local.fraction;
    hit->point = pointAt(ray, wholeFraction(piece, (double)local.fraction));
    hit->normal = m3Rotate(piece->frame.rotation, local.normal);
    m3SetHitCell(hit, &piece->collider, local.cell);
    return true;
}

static bool hitWithCaster(const Ray* ray, const Piece* piece, float* fraction, m3RayHit* hit) {
    m3Cast cast = {.caster = ray->caster,
                   .start = {piece->origin, m3InvMulQuat(piece->frame.rotation, ray->rotation)},
                   .translation = piece->translation,
                   .fraction = *fraction};
    if (!m3Collider_Cast(&piece->collider, &cast)) {
        return false;
    }
    *fraction = cast.fraction;
    hit->point = m3WorldPoint(piece->frame, cast.point);
    hit->normal = m3Rotate(piece->frame.rotation, cast.normal);
    m3SetHitCellAt(hit, &piece->collider, cast.point);
    return true;
}

static void addHit(Ray* ray, int32_t shape) {
    Piece piece;
    if (!cutPiece(ray, &ray->dynamics->shapes[shape], &piece) ||
        piece.from > (double)ray->maxFraction) {
        return;
    }
    m3RayHit hit = m3HitOn(ray->dynamics, shape);
    float local = justPast(((double)ray->maxFraction - piece.from) / (piece.to - piece.from));
    if (!(ray->caster ? hitWithCaster : hitWithRay)(ray, &piece, &local, &hit)) {
        return;
    }
    double fraction = wholeFraction(&piece, (double)local);
    hit.fraction = (float)fraction;
    hit.distance = (float)(fraction * ray->length);
    m3Ranking_Add(&ray->found, &hit);
    if (!ray->wantsAll) {
        ray->maxFraction = m3Min(ray->maxFraction, justPast(fraction));
    }
}

static float visitWithRay(int32_t shape, void* context) {
    Ray* ray = context;
    if (m3FilterAdmits(ray->dynamics, ray->filter, shape)) {
        ray->meet(ray, shape);
    }
    return ray->maxFraction;
}

static int32_t cast(const m3World* world, Ray ray) {
    const m3BroadPhase* broadPhase = &m3DynamicsOf(world)->broadPhase;
    ray.dynamics = m3DynamicsOf(world);
    ray.length = m3LengthD(m3Widen(ray.translation));
    ray.maxFraction = 1.0f;
    if (ray.length == 0.0) {
        return 0;
    }
    for (int32_t i = 0; i < broadPhase->planeCount; ++i) {
        visitWithRay(broadPhase->planes[i], &ray);
    }
    m3Tree_CastBox(&broadPhase->staticTree, ray.origin, ray.extent, ray.translation, visitWithRay,
                   &ray);
    m3Tree_CastBox(&broadPhase->movingTree, ray.origin, ray.extent, ray.translation, visitWithRay,
                   &ray);
    return m3Ranking_Finish(&ray.found);
}

static bool isNearerHit(const void* first, const void* second) {
    const m3RayHit *a = first, *b = second;
    return a->fraction != b->fraction ? a->fraction < b->fraction
                                      : a->shape.index1 < b->shape.index1;
}

bool m3World_CastRayQuery(const m3World* world, m3Pos3 origin, m3Vec3 translation,
                          const m3QueryFilter* filter, m3RayHit* hit) {
    Ray ray = {.filter = filter, .origin = origin, .translation = translation, .meet = addHit};
    ray.found = (m3Ranking){hit, sizeof *hit, 1, isNearerHit, 0};
    return cast(world, ray) > 0;
}

int32_t m3World_CastRayAllQuery(const m3World* world, m3Pos3 origin, m3Vec3 translation,
                                const m3QueryFilter* filter, m3RayHit* hits, int32_t capacity) {
    Ray ray = {.filter = filter, .origin = origin, .translation = translation, .meet = addHit};
    ray.wantsAll = true;
    ray.found = (m3Ranking){hits, sizeof *hits, capacity, isNearerHit, 0};
    return cast(world, ray);
}

static bool castShape(const m3World* world, const m3Caster* caster, m3Pose start,
                      m3Vec3 translation, const m3QueryFilter* filter, m3RayHit* hit) {
    Ray ray = {.filter = filter, .origin = start.position, .translation = translation};
    ray.meet = addHit;
    ray.caster = caster;
    ray.rotation = m3NormalizeQuat(start.rotation);
    m3Aabb box = m3Caster_Bounds(caster, ray.rotation);
    ray.extent = m3Add(m3MaxEach(m3Neg(box.lower), box.upper), m3Splat(M3_LINEAR_SLOP));
    ray.found = (m3Ranking){hit, sizeof *hit, 1, isNearerHit, 0};
    return cast(world, ray) > 0;
}

bool m3World_CastSphereQuery(const m3World* world, m3Pos3 center, float radius, m3Vec3 translation,
                             const m3QueryFilter* filter, m3RayHit* hit) {
    m3Caster caster;
    m3Caster_Set(&caster, (m3Collider){.type = m3_sphereCollider, .sphere.radius = radius});
    return castShape(world, &caster, (m3Pose){center, M3_IDENTITY_QUAT}, translation, filter, hit);
}

bool m3World_CastCapsuleQuery(const m3World* world, m3Pos3 center1, m3Pos3 center2, float radius,
                              m3Vec3 translation, const m3QueryFilter* filter, m3RayHit* hit) {
    m3Capsule capsule = {M3_ZERO_VEC3, m3SubPos(center2, center1), radius};
    if (m3MaxComponent(m3AbsEach(capsule.center2)) > 2.0f * M3_OFFSET_LIMIT) {
        m3Misuse(world, m3_errorLimit, "center2", "is more than %g m from center1",
                 2.0 * (double)M3_OFFSET_LIMIT);
        return false;
    }
    m3Caster caster;
    m3Caster_Set(&caster, (m3Collider){.type = m3_capsuleCollider, .capsule = capsule});
    return castShape(world, &caster, (m3Pose){center1, M3_IDENTITY_QUAT}, translation, filter, hit);
}

bool m3World_CastBoxQuery(const m3World* world, m3Pos3 center, m3Quat rotation, m3Vec3 halfExtents,
                          m3Vec3 translation, const m3QueryFilter* filter, m3RayHit* hit) {
    m3Caster caster;
    m3Caster_Set(&caster, (m3Collider){.type = m3_boxCollider, .halfExtents = halfExtents});
    return castShape(world, &caster, (m3Pose){center, rotation}, translation, filter, hit);
}

bool m3World_CastHullQuery(const m3World* world, m3Pos3 position, m3Quat rotation,
                           const m3Vec3* points, int32_t pointCount, m3Vec3 translation,
                           const m3QueryFilter* filter, m3RayHit* hit) {
    m3Caster caster;
    m3Caster_SetPoints(&caster, points, pointCount);
    return castShape(world, &caster, (m3Pose){position, rotation}, translation, filter, hit);
}

typedef struct Tracing {
    Ray* ray;
    int32_t shape;
    Piece piece;
} Tracing;

static bool addSpan(const m3LocalSpan* local, void* context) {
    Tracing* tracing = context;
    Ray* ray = tracing->ray;
    m3TraceSpan span = {
        .shape = m3ShapeIdOf(ray->dynamics, tracing->shape),
        .enter = (float)(wholeFraction(&tracing->piece, local->enter) * ray->length),
        .exit = (float)(wholeFraction(&tracing->piece, local->exit) * ray->length),
        .hasCell = ray->dynamics->shapes[tracing->shape].type == m3_volumeShape,
        .material = local->material,
    };
    m3Ranking_Add(&ray->found, &span);
    return true;
}

static void addSpans(Ray* ray, int32_t shape) {
    Tracing tracing = {.ray = ray, .shape = shape};
    Piece* piece = &tracing.piece;
    if (cutPiece(ray, &ray->dynamics->shapes[shape], piece)) {
        m3Collider_Trace(&piece->collider, piece->origin, piece->translation, addSpan, &tracing);
    }
}

static bool isNearerSpan(const void* first, const void* second) {
    const m3TraceSpan *a = first, *b = second;
    if (a->enter != b->enter) {
        return a->enter < b->enter;
    }
    if (a->shape.index1 != b->shape.index1) {
        return a->shape.index1 < b->shape.index1;
    }
    return a->exit != b->exit ? a->exit < b->exit : a->material < b->material;
}

int32_t m3World_TraceQuery(const m3World* world, m3Pos3 origin, m3Vec3 translation,
                           const m3QueryFilter* filter, m3TraceSpan* spans, int32_t capacity) {
    Ray ray = {.filter = filter, .origin = origin, .translation = translation, .meet = addSpans};
    ray.found = (m3Ranking){spans, sizeof *spans, capacity, isNearerSpan, 0};
    return cast(world, ray);
}
