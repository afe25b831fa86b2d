// A hull against one triangle, by separating axes.
#include "collision/clip.h"
#include "collision/mesh/facet.h"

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

// The part of the hull's lowest face that is over the triangle.
static void clipToTriangle(const m3Facet* facet, const m3Hull* hull, float margin, m3Patch* patch) {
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
    patch->normal = facet->plane.normal;
    m3Patch_TakeCorners(patch, polygons[side & 1], count, facet->plane, margin);
}

// The part of the triangle that is under a face of the hull.
static void clipToFace(const m3Facet* facet, const m3Hull* hull, int32_t face, float margin,
                       m3Patch* patch) {
    m3ClipCorner polygons[2][M3_CLIP_CORNERS];
    for (int32_t k = 0; k < 3; ++k) {
        polygons[0][k] = m3IncidentCorner(facet->corners[k], triangleCorners[k]);
    }
    patch->normal = hull->planes[face].normal;
    const m3HullCorner* sides = &hull->corners[hull->faceStarts[face]];
    int32_t sideCount = hull->faceStarts[face + 1] - hull->faceStarts[face], side = 0, count = 3;
    for (; side < sideCount && count > 0; ++side) {
        m3Vec3 from = hull->vertices[sides[side].vertex];
        m3Vec3 to = hull->vertices[sides[(side + 1) % sideCount].vertex];
        m3Vec3 outward = m3Cross(m3Sub(to, from), patch->normal);
        count = m3ClipPolygon(polygons[side & 1], count, (m3Plane){outward, m3Dot(outward, from)},
                              sides, side, polygons[~side & 1]);
    }
    m3Patch_TakeCorners(patch, polygons[side & 1], count, hull->planes[face], margin);
    patch->normal = m3Neg(patch->normal);
    for (int32_t i = 0; i < patch->pointCount; ++i) {
        patch->points[i].id = patch->points[i].id << 16 | patch->points[i].id >> 16;
    }
}

static void crossEdges(const m3Facet* facet, const m3Hull* hull, const m3Axis* axis, float margin,
                       m3Patch* patch) {
    m3HullEdge edge = hull->edges[axis->onB];
    m3Segment bridge = m3Segment_Bridge(
        (m3Segment){hull->vertices[edge.tail], hull->vertices[edge.head]},
        (m3Segment){facet->corners[axis->onA], facet->corners[(axis->onA + 1) % 3]});

    // Edges that miss each other are farther apart than their axis says.
    float miss = m3Length(m3Cross(m3Sub(bridge.end, bridge.start), axis->normal));
    float separation = axis->separation + m3Max(miss - M3_AXIS_BIAS, 0.0f);
    uint32_t id = (M3_EDGE_FEATURE | (uint32_t)axis->onB) << 16 | M3_EDGE_FEATURE;
    patch->normal = axis->normal;
    patch->points[0] = (m3PatchPoint){m3MulAdd(bridge.start, -0.5f * separation, axis->normal),
                                      separation, id | (uint32_t)axis->onA};
    patch->pointCount = separation <= margin;
}

// A patch is judged by its deepest points. Along a level ridge, any of them will do.
static bool isPermitted(const m3Facet* facet, const m3Patch* patch, bool isGrazing) {
    float least = m3Patch_Separation(patch);
    for (int32_t i = 0; i < patch->pointCount; ++i) {
        const m3PatchPoint* point = &patch->points[i];
        if (point->separation <= least + 0.1f * M3_AXIS_BIAS &&
            m3Facet_Permits(facet, point->id & 0xffffu, patch->normal, isGrazing)) {
            return true;
        }
    }
    return false;
}

void m3Facet_TouchHull(m3Facet* facet, const m3Hull* hull, float margin, m3Patch* patch) {
    patch->pointCount = 0;
    float height = heightOver(hull, facet->plane);
    if (height > margin) {
        return;
    }
    m3Facet_Outline(facet);
    if (m3Facet_Faces(facet, hull->mass.center)) {
        clipToTriangle(facet, hull, margin, patch);
        if (height > -M3_LINEAR_SLOP && m3Patch_Confirms(patch, height)) {
            return;
        }
    }

    m3Axis axis = m3Facet_FindAxis(facet, hull, margin);
    if (axis.separation > margin) {
        patch->pointCount = 0;
        return;
    }
    m3Patch other = {0};
    if (axis.kind == m3_faceOfB) {
        clipToFace(facet, hull, axis.onB, margin, &other);
    } else if (axis.kind == m3_edgePair) {
        crossEdges(facet, hull, &axis, margin, &other);
    }
    if (isPermitted(facet, &other, height > -m3GrazeDepth(hull->innerRadius))) {
        *patch = other;
    } else if (!m3Facet_Believes(facet, patch, hull->mass.center, axis.separation)) {
        patch->pointCount = 0;
    }
}
