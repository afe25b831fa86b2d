// What is at or near a place: overlaps, points and nearest points. The trees offer shapes in no
// fixed order, so every tie goes to the lower slot.
#include "collision/cells/occupancy.h"
#include "world/filter.h"
#include "world/hit.h"
#include "world/ranking.h"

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
    if (shape->collider.type == m3_cellCollider && m3Cells_IsEmpty(shape->collider.cells)) {
        return false;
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

typedef struct Search {
    const m3Dynamics* dynamics;
    const m3QueryFilter* filter;
    m3Pos3 center;
    float radius;
    m3Ranking found;
} Search;

// False if the shape is not seen, or has no point within the radius.
static bool findNearest(const Search* search, int32_t slot, m3RayHit* hit) {
    if (!m3FilterAdmits(search->dynamics, search->filter, slot)) {
        return false;
    }
    const m3Shape* shape = &search->dynamics->shapes[slot];
    m3Pose frame;
    m3Pose bodyPose = m3PoseOf(&search->dynamics->bodies[shape->body]);
    m3Collider collider = m3ColliderNear(shape, bodyPose, search->center, &frame);
    m3Vec3 point = m3LocalPoint(frame, search->center), nearest;
    if (!m3Collider_ClosestPoint(&collider, point, &nearest)) {
        return false;
    }
    m3Vec3 away = m3Sub(point, nearest);
    *hit = m3HitOn(search->dynamics, slot);
    hit->distance = m3Length(away);
    hit->point = hit->distance > 0.0f ? m3WorldPoint(frame, nearest) : search->center;
    hit->normal = hit->distance > 0.0f ? m3Rotate(frame.rotation, m3Normalize(away)) : M3_ZERO_VEC3;
    m3SetHitCellAt(hit, &collider, nearest);
    return hit->distance <= search->radius;
}

static int32_t searchWith(Search* search, m3VisitFn* visit) {
    m3Bounds bounds = m3GrowBounds((m3Bounds){search->center, search->center}, search->radius);
    m3VisitShapes(search->dynamics, &bounds, m3_allShapes, visit, search);
    return m3Ranking_Finish(&search->found);
}

static bool addShapeIfNear(int32_t shape, void* context) {
    Search* search = context;
    m3RayHit hit;
    if (findNearest(search, shape, &hit)) {
        m3Ranking_Add(&search->found, &hit.shape);
    }
    return true;
}

int32_t m3World_OverlapSphereQuery(const m3World* world, m3Pos3 center, float radius,
                                   const m3QueryFilter* filter, m3ShapeId* shapes,
                                   int32_t capacity) {
    m3Ranking found = {shapes, sizeof *shapes, capacity, hasLowerSlot, 0};
    return searchWith(&(Search){m3DynamicsOf(world), filter, center, radius, found},
                      addShapeIfNear);
}

bool m3World_TestPointQuery(const m3World* world, m3Pos3 point, const m3QueryFilter* filter,
                            m3ShapeId* shape) {
    return m3World_OverlapSphereQuery(world, point, 0.0f, filter, shape, 1) > 0;
}

static bool addHitIfNear(int32_t shape, void* context) {
    Search* search = context;
    m3RayHit hit;
    if (findNearest(search, shape, &hit)) {
        m3Ranking_Add(&search->found, &hit);
    }
    return true;
}

static bool isNearer(const void* first, const void* second) {
    const m3RayHit *a = first, *b = second;
    return a->distance != b->distance ? a->distance < b->distance
                                      : a->shape.index1 < b->shape.index1;
}

// The search widens until it finds something, so a generous distance costs nothing in a crowd.
bool m3World_GetClosestPointQuery(const m3World* world, m3Pos3 point, float maxDistance,
                                  const m3QueryFilter* filter, m3RayHit* hit) {
    Search search = {m3DynamicsOf(world), filter, point, 0.25f, {hit, sizeof *hit, 1, isNearer, 0}};
    do {
        search.radius = m3Min(4.0f * search.radius, maxDistance);
        if (searchWith(&search, addHitIfNear) > 0) {
            hit->fraction = hit->distance > 0.0f ? hit->distance / maxDistance : 0.0f;
            return true;
        }
    } while (search.radius < maxDistance);
    return false;
}
