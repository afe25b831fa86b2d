// A hull against one triangle, by separating axes.
#include "collision/clip.h"
#include "collision/mesh/facet.h"

// The cosine between a face and the axis of one of its edges above which the face may lie on a
// ridge.
#define NEARLY_FLAT 0.9f

static const m3HullCorner triangleCorners[3] = {{0, 0}, {1, 1}, {2, 2}};

// How far the hull's lowest vertex is above a plane.
static float heightOver(const m3Hull* hull, m3Plane plane) {
    return m3PlaneDistance(plane, hull->vertices[m3Hull_Support(hull, m3Neg(plane.normal))]);
}

static m3Plane reversed(m3Plane plane) {
    return (m3Plane){m3Neg(plane.normal), -plane.offset};
}

// How far the triangle's lowest corner is above a plane.
static float clearanceOf(const m3Facet* facet, m3Plane plane) {
    return m3Min(
        m3Min(m3PlaneDistance(plane, facet->corners[0]), m3PlaneDistance(plane, facet->corners[1])),
        m3PlaneDistance(plane, facet->corners[2]));
}

// Seen along an edge of the triangle, the hull's outline is made of the edges that have one face
// turned each way. The blend of those faces' normals that is square to both edges is their axis.
static void tryEdges(const m3Facet* facet, int32_t side, const m3Hull* hull, m3Axis* best) {
    m3Vec3 along = m3Cross(facet->plane.normal, facet->walls[side].normal);
    for (int32_t i = 0; i < hull->edgeCount; ++i) {
        m3HullEdge edge = hull->edges[i];
        m3Vec3 left = hull->planes[edge.left].normal, right = hull->planes[edge.right].normal;
        float leftward = m3Dot(left, along), rightward = m3Dot(right, along);
        if (leftward * rightward >= 0.0f) {
            continue;
        }
        m3Vec3 outward = m3MulAdd(m3Scale(m3Abs(rightward), left), m3Abs(leftward), right);
        if (m3Dot(outward, facet->walls[side].normal) >= 0.0f) {
            continue;
        }
        outward = m3Normalize(outward);
        m3Plane plane = {outward, m3Dot(outward, hull->vertices[edge.tail])};
        float separation = clearanceOf(facet, plane);
        if (separation > best->separation && !m3IsZero(outward)) {
            *best = (m3Axis){m3Neg(outward), separation, m3_edgePair, side, i};
        }
    }
}

static void preferIfClearlyBetter(m3Axis* best, m3Axis other) {
    if (other.separation > best->separation + M3_AXIS_BIAS) {
        *best = other;
    }
}

m3Axis m3Facet_FindAxis(const m3Facet* facet, const m3Hull* hull, float margin) {
    m3Plane back = reversed(facet->plane);
    m3Axis best = {facet->plane.normal, heightOver(hull, facet->plane), .kind = m3_faceOfA};
    preferIfClearlyBetter(&best, (m3Axis){back.normal, heightOver(hull, back), .kind = m3_noAxis});

    m3Axis face = {.separation = -FLT_MAX};
    for (int32_t i = 0; i < hull->faceCount; ++i) {
        float separation = clearanceOf(facet, hull->planes[i]);
        if (separation > face.separation) {
            face = (m3Axis){m3Neg(hull->planes[i].normal), separation, m3_faceOfB, 0, i};
        }
    }
    preferIfClearlyBetter(&best, face);

    m3Axis edges = {.separation = -FLT_MAX};
    for (int32_t side = 0; side < 3 && best.separation <= margin; ++side) {
        tryEdges(facet, side, hull, &edges);
    }
    preferIfClearlyBetter(&best, edges);
    return best;
}

// Takes the corners that are within `margin` of a face, along the touch's normal. All are kept if
// there is room, since one that adds little here may be a corner of the whole patch.
static void takeCorners(m3Touch* touch, const m3ClipCorner* polygon, int32_t count, m3Plane face,
                        float margin) {
    m3Touch_Clear(touch);
    if (count > M3_TOUCH_POINTS) {
        m3Patch few = {.normal = touch->normal};
        m3Patch_TakeCorners(&few, polygon, count, face, margin);
        for (int32_t i = 0; i < few.pointCount; ++i) {
            m3Touch_Add(touch, few.points[i]);
        }
        return;
    }
    float stretch = 1.0f / m3Dot(face.normal, touch->normal);
    for (int32_t i = 0; i < count; ++i) {
        float separation = stretch * m3PlaneDistance(face, polygon[i].position);
        m3Vec3 position = m3MulAdd(polygon[i].position, -0.5f * separation, touch->normal);
        if (separation <= margin) {
            m3Touch_Add(touch, (m3PatchPoint){position, separation, polygon[i].id});
        }
    }
}

// The part of the hull's lowest face that is over the triangle.
static void clipToTriangle(const m3Facet* facet, const m3Hull* hull, float margin, m3Touch* touch) {
    m3Vec3 down = m3Neg(facet->plane.normal);
    int32_t face = m3Hull_FaceAt(hull, m3Hull_Support(hull, down), down);
    m3ClipCorner polygons[2][M3_CLIP_CORNERS];
    int32_t count = 0, side = 0;
    for (int32_t i = hull->faceStarts[face]; i < hull->faceStarts[face + 1]; ++i) {
        polygons[0][count++] =
            m3IncidentCorner(hull->vertices[hull->corners[i].vertex], hull->corners[i]);
    }
    for (; side < 3 && count > 0; ++side) {
        count = m3ClipPolygon(polygons[side & 1], count, facet->walls[side], triangleCorners, side,
                              polygons[~side & 1]);
    }
    touch->normal = facet->plane.normal;
    takeCorners(touch, polygons[side & 1], count, facet->plane, margin);
}

// The part of the triangle that is under a face of the hull, as seen along a normal.
static void clipToFace(const m3Facet* facet, const m3Hull* hull, int32_t face, m3Vec3 normal,
                       float margin, m3Touch* touch) {
    m3ClipCorner polygons[2][M3_CLIP_CORNERS];
    for (int32_t k = 0; k < 3; ++k) {
        polygons[0][k] = m3IncidentCorner(facet->corners[k], triangleCorners[k]);
    }
    touch->normal = m3Neg(normal);
    const m3HullCorner* sides = &hull->corners[hull->faceStarts[face]];
    int32_t sideCount = hull->faceStarts[face + 1] - hull->faceStarts[face], side = 0, count = 3;
    for (; side < sideCount && count > 0; ++side) {
        m3Vec3 from = hull->vertices[sides[side].vertex];
        m3Vec3 to = hull->vertices[sides[(side + 1) % sideCount].vertex];
        m3Vec3 outward = m3Cross(m3Sub(to, from), touch->normal);
        count = m3ClipPolygon(polygons[side & 1], count, (m3Plane){outward, m3Dot(outward, from)},
                              sides, side, polygons[~side & 1]);
    }
    takeCorners(touch, polygons[side & 1], count, hull->planes[face], margin);
    touch->normal = normal;
    for (int32_t i = 0; i < touch->pointCount; ++i) {
        touch->points[i].id = touch->points[i].id << 16 | touch->points[i].id >> 16;
    }
}

// A face that is about to settle on a ridge has the ridge's far end ready, or it would rock on one
// point and sink.
static void crossEdges(const m3Facet* facet, const m3Hull* hull, const m3Axis* axis, float margin,
                       m3Touch* touch) {
    m3HullEdge edge = hull->edges[axis->onB];
    float left = -m3Dot(hull->planes[edge.left].normal, axis->normal);
    float right = -m3Dot(hull->planes[edge.right].normal, axis->normal);
    if (m3Max(left, right) > NEARLY_FLAT) {
        clipToFace(facet, hull, left > right ? edge.left : edge.right, axis->normal, margin, touch);
        if (m3Touch_Confirms(touch, axis->separation)) {
            return;
        }
        m3Touch_Clear(touch);
    }
    m3Segment bridge = m3Segment_Bridge(
        (m3Segment){hull->vertices[edge.tail], hull->vertices[edge.head]},
        (m3Segment){facet->corners[axis->onA], facet->corners[(axis->onA + 1) % 3]});

    // Edges that miss each other are farther apart than their axis says.
    float miss = m3Length(m3Cross(m3Sub(bridge.end, bridge.start), axis->normal));
    float separation = axis->separation + m3Max(miss - M3_AXIS_BIAS, 0.0f);
    uint32_t id = (M3_EDGE_FEATURE | (uint32_t)axis->onB) << 16 | M3_EDGE_FEATURE;
    touch->normal = axis->normal;
    if (separation <= margin) {
        m3Touch_Add(touch, (m3PatchPoint){m3MulAdd(bridge.start, -0.5f * separation, axis->normal),
                                          separation, id | (uint32_t)axis->onA});
    }
}

// A touch is judged by its deepest points. Along a level ridge, any of them will do.
static bool isPermitted(const m3Facet* facet, const m3Touch* touch, bool isGrazing) {
    for (int32_t i = 0; i < touch->pointCount; ++i) {
        const m3PatchPoint* point = &touch->points[i];
        if (point->separation <= touch->separation + 0.1f * M3_AXIS_BIAS &&
            m3Facet_Permits(facet, point->id & 0xffffu, touch->normal, isGrazing)) {
            return true;
        }
    }
    return false;
}

void m3Facet_TouchHull(m3Facet* facet, const m3Hull* hull, float margin, m3Touch* touch) {
    m3Touch_Clear(touch);
    float height = heightOver(hull, facet->plane);
    if (height > margin) {
        return;
    }
    m3Facet_Outline(facet, height > 0.0f);
    if (m3Facet_Faces(facet, hull->mass.center)) {
        clipToTriangle(facet, hull, margin, touch);
        if (height > -M3_LINEAR_SLOP && m3Touch_Confirms(touch, height)) {
            return;
        }
    }

    m3Axis axis = m3Facet_FindAxis(facet, hull, margin);
    if (axis.separation > margin) {
        m3Touch_Clear(touch);
        return;
    }
    m3Touch other;
    m3Touch_Clear(&other);
    if (axis.kind == m3_faceOfB) {
        clipToFace(facet, hull, axis.onB, axis.normal, margin, &other);
    } else if (axis.kind == m3_edgePair) {
        crossEdges(facet, hull, &axis, margin, &other);
    }
    if (isPermitted(facet, &other, height > -m3GrazeDepth(hull->innerRadius))) {
        *touch = other;
    } else if (!m3Facet_Believes(facet, touch, hull->mass.center, axis.separation)) {
        m3Touch_Clear(touch);
    }
}
