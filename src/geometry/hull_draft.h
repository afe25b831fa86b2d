// The stages between a cloud of points and a hull.
//
// The points are rounded to a grid on which every above-or-below test is exact in 64-bit integers,
// so no input can tangle the surface. Each axis is stretched to fill the grid, which changes no
// such test, and makes a thin plate as easy as a cube. Tolerances are in grid units.
#pragma once

#include "geometry/double3.h"
#include "geometry/hull.h"

enum {
    M3_GRID_SPAN = 1 << 19, // a triple product of differences stays under 2^60
    M3_DRAFT_TRIANGLES = 2 * M3_HULL_MAX_POINTS - 4,
};

typedef struct m3GridPoint {
    int64_t x, y, z;
} m3GridPoint;

typedef struct m3DraftTriangle {
    m3GridPoint normal; // outward, and as long as twice the area
    double inverseLength;
    int16_t neighbors[3]; // across the edge that starts at each corner
    uint8_t corners[3];
    bool isLive;
} m3DraftTriangle;

typedef struct m3HullDraft {
    int32_t pointCount;
    m3GridPoint points[M3_HULL_MAX_POINTS];
    bool isWanted[M3_HULL_MAX_POINTS]; // may still become a vertex

    int32_t triangleCount; // dead ones included
    m3DraftTriangle triangles[M3_DRAFT_TRIANGLES];

    // Polygons of point indices, laid out as a hull's faces are.
    int32_t faceCount;
    uint16_t faceStarts[M3_DRAFT_TRIANGLES + 1];
    uint8_t corners[3 * M3_DRAFT_TRIANGLES];
} m3HullDraft;

static inline m3GridPoint m3GridSub(m3GridPoint a, m3GridPoint b) {
    return (m3GridPoint){a.x - b.x, a.y - b.y, a.z - b.z};
}
static inline int64_t m3GridDot(m3GridPoint a, m3GridPoint b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline m3Double3 m3GridToDouble(m3GridPoint a) {
    return (m3Double3){(double)a.x, (double)a.y, (double)a.z};
}

// The normal of the triangle of three points, as long as twice its area.
static inline m3GridPoint m3HullDraft_Normal(const m3HullDraft* draft, int32_t a, int32_t b,
                                             int32_t c) {
    m3GridPoint u = m3GridSub(draft->points[b], draft->points[a]);
    m3GridPoint v = m3GridSub(draft->points[c], draft->points[a]);
    return (m3GridPoint){u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

// How far a point is above a triangle. The sign is exact.
static inline double m3HullDraft_Height(const m3HullDraft* draft, const m3DraftTriangle* triangle,
                                        int32_t point) {
    m3GridPoint offset = m3GridSub(draft->points[point], draft->points[triangle->corners[0]]);
    return (double)m3GridDot(triangle->normal, offset) * triangle->inverseLength;
}

// Finds a large tetrahedron of wanted points, its last corner below the first three, and returns
// its height: zero if they are flat.
double m3HullDraft_FindTetrahedron(const m3HullDraft* draft, int32_t corners[4]);

// Wraps the wanted points in triangles, taking the farthest out first, until it has taken `limit`
// or none is more than `tolerance` out. False if they are flat.
bool m3HullDraft_Wrap(m3HullDraft* draft, double tolerance, int32_t limit);

// Makes the faces from points that are not flat: convex, three or more on each vertex, and with at
// most M3_HULL_MAX_VERTICES vertices.
void m3HullDraft_MakeFaces(m3HullDraft* draft, double tolerance);
