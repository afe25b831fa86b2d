// Rays and overlaps. The trees offer shapes in no fixed order, so every tie goes to the lower slot.
#include "collision/cells/view.h"
#include "geometry/double3.h"
#include "world/filter.h"
#include "world/ranking.h"
#include "world/world.h"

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
    MeetFn* meet;
    bool wantsAll;
    float maxFraction; // nothing past it can change the answer
    m3Ranking found;
};

// The part of a ray from one fraction to another, in a shape's frame.
typedef struct Piece {
    m3Collider collider;
    m3Quat rotation;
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
        m3Bounds near = m3GrowBounds(m3ShapeBounds(ray->dynamics, shape), 1.0f);
        clipToSlab(piece, ray->origin.x, ray->translation.x, near.lower.x, near.upper.x);
        clipToSlab(piece, ray->origin.y, ray->translation.y, near.lower.y, near.upper.y);
        clipToSlab(piece, ray->origin.z, ray->translation.z, near.lower.z, near.upper.z);
        if (piece->from >= piece->to) {
            return false;
        }
    }
    m3Pos3 start = pointAt(ray, piece->from);
    m3Vec3 way = m3Narrow(m3ScaleD(piece->to - piece->from, m3Widen(ray->translation)));
    m3Pose frame;
    m3Pose bodyPose = m3PoseOf(&ray->dynamics->bodies[shape->body]);
    piece->collider = m3ColliderNear(shape, bodyPose, start, &frame);
    piece->rotation = frame.rotation;
    piece->origin = m3LocalPoint(frame, start);
    piece->translation = m3InvRotate(frame.rotation, way);
    return true;
}

static double wholeFraction(const Piece* piece, double fraction) {
    return piece->from + fraction * (piece->to - piece->from);
}

// A little more than a fraction, so that rounding loses no hit that ties with it.
static float justPast(double fraction) {
    return (float)m3MinDouble(1.0, 1.0001 * fraction + 1e-30);
}

static void addHit(Ray* ray, int32_t slot) {
    const m3Shape* shape = &ray->dynamics->shapes[slot];
    Piece piece;
    m3LocalHit local;
    if (!cutPiece(ray, shape, &piece) || piece.from > (double)ray->maxFraction) {
        return;
    }
    float most = justPast(((double)ray->maxFraction - piece.from) / (piece.to - piece.from));
    if (!m3Collider_CastRay(&piece.collider, piece.origin, piece.translation, most, &local)) {
        return;
    }
    double fraction = wholeFraction(&piece, (double)local.fraction);
    m3RayHit hit = {
        .shape = m3ShapeIdOf(ray->dynamics, slot),
        .body = m3BodyIdOf(ray->dynamics, shape->body),
        .point = pointAt(ray, fraction),
        .normal = m3Rotate(piece.rotation, local.normal),
        .fraction = (float)fraction,
        .distance = (float)(fraction * ray->length),
        .hasCell = piece.collider.type == m3_cellCollider,
        .cell = {local.cell[0], local.cell[1], local.cell[2]},
    };
    if (hit.hasCell) {
        const m3CellView* cells = piece.collider.cells;
        m3Cell cell = {local.cell[0], local.cell[1], local.cell[2]};
        hit.material = (int32_t)(m3CellSet_Value(cells->set, cells->pool, cell) & M3_PAYLOAD_MASK);
    }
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
    ray.length = sqrt(m3DotD(m3Widen(ray.translation), m3Widen(ray.translation)));
    ray.maxFraction = 1.0f;
    if (ray.length == 0.0) {
        return 0;
    }
    for (int32_t i = 0; i < broadPhase->planeCount; ++i) {
        visitWithRay(broadPhase->planes[i], &ray);
    }
    m3Tree_CastRay(&broadPhase->staticTree, ray.origin, ray.translation, visitWithRay, &ray);
    m3Tree_CastRay(&broadPhase->movingTree, ray.origin, ray.translation, visitWithRay, &ray);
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

typedef struct Overlap {
    const m3Dynamics* dynamics;
    const m3QueryFilter* filter;
    m3Bounds bounds;
    m3Ranking found;
} Overlap;

static bool meetsBounds(const Overlap* overlap, const m3Shape* shape) {
    if (shape->type == m3_planeShape) {
        return m3PlaneOverlaps(overlap->dynamics, shape, &overlap->bounds);
    }
    if (shape->collider.type == m3_cellCollider && shape->collider.cells->coreRadius == 0.0f) {
        return false; // it has no cells left
    }
    m3Bounds bounds = m3ShapeBounds(overlap->dynamics, shape);
    return m3BoundsOverlap(&bounds, &overlap->bounds);
}

static bool addOverlap(int32_t shape, void* context) {
    Overlap* overlap = context;
    if (m3FilterAdmits(overlap->dynamics, overlap->filter, shape) &&
        meetsBounds(overlap, &overlap->dynamics->shapes[shape])) {
        m3ShapeId id = m3ShapeIdOf(overlap->dynamics, shape);
        m3Ranking_Add(&overlap->found, &id);
    }
    return true;
}

static bool hasLowerSlot(const void* a, const void* b) {
    return ((const m3ShapeId*)a)->index1 < ((const m3ShapeId*)b)->index1;
}

int32_t m3World_OverlapAabbQuery(const m3World* world, m3Pos3 lower, m3Pos3 upper,
                                 const m3QueryFilter* filter, m3ShapeId* shapes, int32_t capacity) {
    if (upper.x < lower.x || upper.y < lower.y || upper.z < lower.z) {
        m3Misuse(world, m3_errorInvalid, "upper", "is below lower");
        return 0;
    }
    m3Ranking found = {shapes, sizeof *shapes, capacity, hasLowerSlot, 0};
    Overlap overlap = {m3DynamicsOf(world), filter, {lower, upper}, found};
    m3VisitShapes(overlap.dynamics, &overlap.bounds, m3_allShapes, addOverlap, &overlap);
    return m3Ranking_Finish(&overlap.found);
}
