// Manifolds of a sphere or a capsule against any convex collider.
//
// The nearest points of the cores give the normal. A capsule that lies along a face or an edge then
// gets a point at each end of the stretch that is over it, so that it does not rock.
#include "collision/manifold.h"

enum {
    NEAREST_ID = 2 // the ends of B's core are 0 and 1
};

// Metres. The direction between cores that are nearer than this is mostly rounding.
#define LEAST_GAP (0.01f * M3_LINEAR_SLOP)

// The cosine within which a point may share the patch's normal instead of having its own.
#define ALIGNED 0.999f

typedef struct Round {
    m3Segment core;
    float radiusA, radiusB;
    float margin;
    m3Patch* patch;
} Round;

// A stretch of B's core, which is empty when `from` is past `to`.
typedef struct Stretch {
    float from, to;
} Stretch;

// `gap` is between the cores, along the normal.
static void addPoint(const Round* round, m3Vec3 onCore, float gap, uint32_t id) {
    m3Patch* patch = round->patch;
    float separation = gap - round->radiusA - round->radiusB;
    if (separation <= round->margin) {
        m3Vec3 position = m3MulAdd(onCore, -round->radiusB - 0.5f * separation, patch->normal);
        patch->points[patch->pointCount++] = (m3PatchPoint){position, separation, id << 16};
    }
}

static void addNearestIfDeeper(const Round* round, m3Vec3 onCore, float gap) {
    float separation = gap - round->radiusA - round->radiusB;
    if (separation < m3Patch_Separation(round->patch) - 0.2f * M3_AXIS_BIAS) {
        addPoint(round, onCore, gap, NEAREST_ID);
    }
}

static bool isPoint(m3Segment segment) {
    return m3IsZero(m3Sub(segment.end, segment.start));
}

// Keeps what is behind a wall through `anchor`.
static Stretch trim(Stretch stretch, m3Segment core, m3Vec3 anchor, m3Vec3 outward) {
    float start = m3Dot(m3Sub(core.start, anchor), outward);
    float end = m3Dot(m3Sub(core.end, anchor), outward);
    if (start > 0.0f) {
        stretch.from = m3Max(stretch.from, end > 0.0f ? 2.0f : start / (start - end));
    } else if (end > 0.0f) {
        stretch.to = m3Min(stretch.to, start / (start - end));
    }
    return stretch;
}

static void addEndsAlongEdge(const Round* round, m3Segment edge) {
    m3Vec3 along = m3Sub(edge.end, edge.start);
    Stretch stretch = trim((Stretch){0.0f, 1.0f}, round->core, edge.end, along);
    stretch = trim(stretch, round->core, edge.start, m3Neg(along));
    for (uint32_t i = 0; i < 2 && stretch.from < stretch.to; i++) {
        m3Vec3 point = m3Segment_At(round->core, i == 0 ? stretch.from : stretch.to);
        m3Vec3 offset = m3Sub(point, m3Segment_Nearest(edge, point));
        float gap = m3Length(offset);
        if (m3Dot(offset, round->patch->normal) >= ALIGNED * gap) {
            addPoint(round, point, gap, i);
        }
    }
}

static Stretch stretchOverFace(m3Segment core, const m3Hull* hull, int32_t face) {
    Stretch stretch = {0.0f, 1.0f};
    m3Vec3 from = hull->vertices[hull->corners[hull->faceStarts[face + 1] - 1].vertex];
    for (int32_t i = hull->faceStarts[face]; i < hull->faceStarts[face + 1]; i++) {
        m3Vec3 to = hull->vertices[hull->corners[i].vertex];
        stretch = trim(stretch, core, from, m3Cross(m3Sub(to, from), hull->planes[face].normal));
        from = to;
    }
    return stretch;
}

static void addEndsOverFace(const Round* round, const m3Hull* hull, int32_t face) {
    Stretch stretch = stretchOverFace(round->core, hull, face);
    for (uint32_t i = 0; i < 2 && stretch.from < stretch.to; i++) {
        m3Vec3 point = m3Segment_At(round->core, i == 0 ? stretch.from : stretch.to);
        addPoint(round, point, m3PlaneDistance(hull->planes[face], point), i);
    }
}

static void collidePlane(const Round* round, m3Plane plane) {
    round->patch->normal = plane.normal;
    addPoint(round, round->core.start, m3PlaneDistance(plane, round->core.start),
             isPoint(round->core) ? NEAREST_ID : 0);
    if (!isPoint(round->core)) {
        addPoint(round, round->core.end, m3PlaneDistance(plane, round->core.end), 1);
    }
}

// For cores that touch: a way out that is across both.
static m3Vec3 acrossBoth(m3Segment a, m3Segment b) {
    m3Vec3 alongA = m3Normalize(m3Sub(a.end, a.start)), alongB = m3Normalize(m3Sub(b.end, b.start));
    m3Vec3 across = m3Cross(alongA, alongB);
    if (m3LengthSquared(across) > 1e-8f) {
        return m3Normalize(across);
    }
    m3Vec3 along = m3IsZero(alongA) ? alongB : alongA;
    return m3IsZero(along) ? m3AlongAxis(1, 1.0f) : m3Perpendicular(along);
}

static void collideCores(const Round* round, m3Segment coreA) {
    m3Segment bridge = m3Segment_Bridge(coreA, round->core);
    m3Vec3 offset = m3Sub(bridge.end, bridge.start);
    float gap = m3Length(offset);
    if (gap - round->radiusA - round->radiusB > round->margin) {
        return;
    }
    round->patch->normal =
        gap > LEAST_GAP ? m3Scale(1.0f / gap, offset) : acrossBoth(coreA, round->core);
    if (!isPoint(coreA) && !isPoint(round->core)) {
        addEndsAlongEdge(round, coreA);
    }
    addNearestIfDeeper(round, bridge.end, gap);
}

static void collideBoxSphere(const Round* round, m3Vec3 half) {
    m3Vec3 center = round->core.start;
    m3Vec3 offset = m3Sub(center, m3MinEach(m3MaxEach(center, m3Neg(half)), half));
    float gap = m3Length(offset);
    if (gap > LEAST_GAP) {
        round->patch->normal = m3Scale(1.0f / gap, offset);
    } else {
        m3Vec3 heights = m3Sub(m3AbsEach(center), half);
        gap = m3MaxComponent(heights);
        int32_t axis = gap == heights.y ? 1 : gap == heights.x ? 0 : 2;
        round->patch->normal = m3AlongAxis(axis, m3Component(center, axis) < 0.0f ? -1.0f : 1.0f);
    }
    addPoint(round, center, gap, NEAREST_ID);
}

static m3Segment edgeOf(const m3Hull* hull, int32_t edge) {
    return (m3Segment){hull->vertices[hull->edges[edge].tail],
                       hull->vertices[hull->edges[edge].head]};
}

// The shortest way out for a core that is inside a hull, with a negative distance. It is along a
// face's normal, or across the core and an edge that is on the hull's outline as the core sees it.
static m3Distance findWayOut(const m3Hull* hull, m3Segment core) {
    m3Distance best = {.distance = -FLT_MAX};
    for (int32_t i = 0; i < hull->faceCount; i++) {
        float start = m3PlaneDistance(hull->planes[i], core.start);
        float end = m3PlaneDistance(hull->planes[i], core.end);
        if (m3Min(start, end) > best.distance) {
            best.distance = m3Min(start, end);
            best.normal = hull->planes[i].normal;
            best.pointB = start < end ? core.start : core.end;
        }
    }
    m3Vec3 along = m3Sub(core.end, core.start);
    for (int32_t i = 0; i < hull->edgeCount; i++) {
        m3Vec3 left = hull->planes[hull->edges[i].left].normal;
        m3Vec3 right = hull->planes[hull->edges[i].right].normal;
        float onLeft = m3Dot(left, along), onRight = m3Dot(right, along);
        if (onLeft * onRight < 0.0f) {
            m3Vec3 normal = m3Normalize(m3Lerp(left, right, onLeft / (onLeft - onRight)));
            m3Segment edge = edgeOf(hull, i);
            float distance = m3Dot(normal, m3Sub(core.start, edge.start));
            if (distance > best.distance && !m3IsZero(normal)) {
                best.distance = distance;
                best.normal = normal;
                best.pointB = m3Segment_Bridge(edge, core).end;
            }
        }
    }
    return best;
}

// The edge of a face that is farthest along a direction.
static m3Segment leadingEdge(const m3Hull* hull, int32_t face, m3Vec3 direction) {
    m3Segment best = {M3_ZERO_VEC3, M3_ZERO_VEC3};
    float farthest = -FLT_MAX;
    for (int32_t i = hull->faceStarts[face]; i < hull->faceStarts[face + 1]; i++) {
        m3Segment edge = edgeOf(hull, hull->corners[i].edge);
        float reach = m3Dot(m3Add(edge.start, edge.end), direction);
        if (reach > farthest) {
            farthest = reach;
            best = edge;
        }
    }
    return best;
}

static void collideHull(const Round* round, const m3Collider* a, const m3Hull* hull) {
    float reach = round->radiusB + round->margin;
    int32_t facing = m3Hull_FaceToward(hull, m3Segment_At(round->core, 0.5f));
    float height = m3Min(m3PlaneDistance(hull->planes[facing], round->core.start),
                         m3PlaneDistance(hull->planes[facing], round->core.end));
    if (height > reach) {
        return;
    }

    // To a core that is wholly over one face, the hull is that face's plane.
    Stretch over = stretchOverFace(round->core, hull, facing);
    if (height > 0.0f && over.from == 0.0f && over.to == 1.0f) {
        collidePlane(round, hull->planes[facing]);
        return;
    }
    m3Collider core = {.type = m3_capsuleCollider,
                       .capsule = {round->core.start, round->core.end, 0.0f}};
    m3Distance nearest = m3CoreDistance(a, &core, M3_IDENTITY_TRANSFORM);
    if (nearest.distance > reach) {
        return;
    }
    if (nearest.distance <= LEAST_GAP) {
        nearest = findWayOut(hull, round->core);
    }
    round->patch->normal = nearest.normal;
    if (!isPoint(round->core)) {
        int32_t face = m3Hull_FaceAt(hull, m3Hull_Support(hull, nearest.normal), nearest.normal);
        if (m3Dot(hull->planes[face].normal, nearest.normal) > ALIGNED) {
            addEndsOverFace(round, hull, face);
        }
        if (round->patch->pointCount == 0) {
            addEndsAlongEdge(round, leadingEdge(hull, face, nearest.normal));
        }
    }
    addNearestIfDeeper(round, nearest.pointB, nearest.distance);
}

void m3CollideRound(const m3Collider* a, m3Capsule b, float margin, m3Patch* patch) {
    Round round = {{b.center1, b.center2}, m3CoreRadius(a), b.radius, margin, patch};
    if (a->type == m3_planeCollider) {
        collidePlane(&round, a->plane);
    } else if (a->type == m3_sphereCollider) {
        collideCores(&round, (m3Segment){a->sphere.center, a->sphere.center});
    } else if (a->type == m3_capsuleCollider) {
        collideCores(&round, (m3Segment){a->capsule.center1, a->capsule.center2});
    } else if (a->type == m3_boxCollider && isPoint(round.core)) {
        collideBoxSphere(&round, a->halfExtents);
    } else {
        m3BoxHull box;
        collideHull(&round, a, m3AsHull(a, &box));
    }
}
