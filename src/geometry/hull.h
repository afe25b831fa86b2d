// Convex polyhedra.
//
// A hull is one immutable block and a pure function of the points it was built from. It keeps
// those points, so that a snapshot can store them and build it again. Its vertices are some of the
// points, unchanged. Its faces are convex polygons, and no vertex is above any face's plane.
#pragma once

#include "geometry/mass.h"
#include "geometry/quad.h"

enum {
    M3_HULL_MIN_POINTS = 4,
    M3_HULL_MAX_POINTS = 256,
    M3_HULL_MAX_VERTICES = 64,
    M3_HULL_MAX_FACES = 2 * M3_HULL_MAX_VERTICES - 4,
    M3_HULL_MAX_EDGES = 3 * M3_HULL_MAX_VERTICES - 6,
};

// Counter-clockwise around the left face, it runs from tail to head.
typedef struct m3HullEdge {
    uint8_t tail, head, left, right;
} m3HullEdge;

// A face's vertex, and the edge from there to its next one.
typedef struct m3HullCorner {
    uint8_t vertex, edge;
} m3HullCorner;

typedef struct m3QuadPlane {
    m3QuadVec3 normal;
    m3Quad offset;
} m3QuadPlane;

typedef struct m3Hull {
    int32_t vertexCount, faceCount, edgeCount;
    const m3Vec3* vertices;
    const m3Plane* planes;
    const m3HullEdge* edges;

    // The same in fours, padded with the last one.
    const m3QuadVec3* vertexQuads;
    const m3QuadPlane* planeQuads;

    // Face f has the corners from faceStarts[f] up to faceStarts[f + 1], counter-clockwise.
    const uint16_t* faceStarts;
    const m3HullCorner* corners;

    // Vertex v is on the faces from fanStarts[v] up to fanStarts[v + 1].
    const uint16_t* fanStarts;
    const uint8_t* fans;

    m3MassData mass;                // at a density of 1
    float innerRadius, outerRadius; // about mass.center
    m3Aabb bounds;

    const m3Vec3* points;
    int32_t pointCount;
    uint64_t hash;   // of the points
    size_t size;     // of the block
    int32_t holders; // counted by the world that it belongs to
} m3Hull;

// Past 64 vertices, the points that add least are left out. A refusal sets `reason` to a phrase
// that names the cause: m3_errorInvalid for too few points or ones that are flat or not finite,
// m3_errorLimit for too many, m3_errorCapacity when the allocator refuses.
m3Result m3BuildHull(const m3Allocator* allocator, const m3Vec3* points, int32_t count,
                     m3Hull** hull, const char** reason);
void m3FreeHull(const m3Allocator* allocator, m3Hull* hull);

// The hash of the hull that these points would give.
uint64_t m3HashHullPoints(const m3Vec3* points, int32_t count);

// Whether it was built from these very points, bit for bit.
bool m3Hull_HasPoints(const m3Hull* hull, const m3Vec3* points, int32_t count);

// A box seen as a hull, with only what collision reads: no inertia and no points. It points into
// itself, so it cannot be copied. Bit k of a vertex's index is set on the upper side of axis k, and
// faces 2k and 2k + 1 are that axis's lower and upper side.
typedef struct m3BoxHull {
    m3Hull hull;
    m3Vec3 vertices[8];
    m3Plane planes[6];
    m3QuadVec3 vertexQuads[2];
    m3QuadPlane planeQuads[2];
} m3BoxHull;

const m3Hull* m3MakeBoxHull(m3BoxHull* box, m3Vec3 halfExtents);

// Four for each face.
extern const m3HullCorner m3_boxCorners[24];

static inline float m3PlaneDistance(m3Plane plane, m3Vec3 point) {
    return m3Dot(plane.normal, point) - plane.offset;
}
static inline m3Quad m3QuadPlaneDistance(const m3QuadPlane* planes, m3Vec3 point) {
    return m3QuadDot(&planes->normal, point) - planes->offset;
}

// The distance from a point to the farthest vertex.
float m3Hull_Reach(const m3Hull* hull, m3Vec3 from);

// The vertex that is farthest along a direction.
static inline int32_t m3Hull_Support(const m3Hull* hull, m3Vec3 direction) {
    m3QuadPeak peak = m3QuadPeak_Start(m3QuadDot(hull->vertexQuads, direction));
    for (int32_t i = 1; i < m3QuadCount(hull->vertexCount); i++) {
        m3QuadPeak_Feed(&peak, m3QuadDot(hull->vertexQuads + i, direction));
    }
    return m3QuadPeak_Index(&peak);
}

// The face whose plane a point is farthest above, or least below.
static inline int32_t m3Hull_FaceToward(const m3Hull* hull, m3Vec3 point) {
    m3QuadPeak peak = m3QuadPeak_Start(m3QuadPlaneDistance(hull->planeQuads, point));
    for (int32_t i = 1; i < m3QuadCount(hull->faceCount); i++) {
        m3QuadPeak_Feed(&peak, m3QuadPlaneDistance(hull->planeQuads + i, point));
    }
    return m3QuadPeak_Index(&peak);
}

// Of the faces on a vertex, the one whose normal is nearest to a direction.
static inline int32_t m3Hull_FaceAt(const m3Hull* hull, int32_t vertex, m3Vec3 direction) {
    int32_t best = hull->fans[hull->fanStarts[vertex]];
    float bestAlignment = -FLT_MAX;
    for (int32_t i = hull->fanStarts[vertex]; i < hull->fanStarts[vertex + 1]; i++) {
        int32_t face = hull->fans[i];
        float alignment = m3Dot(hull->planes[face].normal, direction);
        best = alignment > bestAlignment ? face : best;
        bestAlignment = m3Max(alignment, bestAlignment);
    }
    return best;
}
