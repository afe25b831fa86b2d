// Builds a hull's block from its points: checks them, drafts the faces, and measures the result.
#include <string.h>

#include "core/hash.h"
#include "core/memory.h"
#include "geometry/hull_draft.h"

// Grid units. Rounding moves a point by half of one, and a plane through three by several.
#define MERGE_TOLERANCE 24.0

// Metres. Below this a hull's mass and normals would be mostly rounding.
#define LEAST_EXTENT 1e-5f

// The arrays of a hull under construction.
typedef struct Arrays {
    m3QuadVec3* vertexQuads;
    m3QuadPlane* planeQuads;
    m3Vec3* vertices;
    m3Plane* planes;
    m3Vec3* points;
    uint16_t* faceStarts;
    uint16_t* fanStarts;
    m3HullEdge* edges;
    m3HullCorner* corners;
    uint8_t* fans;
} Arrays;

static m3Aabb boundsOf(const m3Vec3* points, int32_t count) {
    m3Aabb bounds = {points[0], points[0]};
    for (int32_t i = 1; i < count; i++) {
        bounds = m3JoinAabbs(bounds, (m3Aabb){points[i], points[i]});
    }
    return bounds;
}

static int64_t toGrid(float value, float lower, float upper) {
    double share = ((double)value - (double)lower) / ((double)upper - (double)lower);
    return (int64_t)(share * M3_GRID_SPAN + 0.5) - M3_GRID_SPAN / 2;
}

// In grid units, how far a float's rounding may already have moved a point along an axis.
static double roundingOf(float lower, float upper) {
    double magnitude = (double)m3Max(m3Abs(lower), m3Abs(upper));
    return (double)FLT_EPSILON * magnitude / ((double)upper - (double)lower) * M3_GRID_SPAN;
}

// False if the points are flat, as far as floats can tell.
static bool draftFaces(m3HullDraft* draft, const m3Vec3* points, int32_t count) {
    m3Aabb box = boundsOf(points, count);
    m3Vec3 extent = m3Sub(box.upper, box.lower);
    if (m3MinComponent(extent) < m3Max(LEAST_EXTENT, 2.0f * FLT_EPSILON * m3MaxComponent(extent))) {
        return false;
    }
    draft->pointCount = count;
    for (int32_t i = 0; i < count; i++) {
        draft->isWanted[i] = true;
        draft->points[i] = (m3GridPoint){toGrid(points[i].x, box.lower.x, box.upper.x),
                                         toGrid(points[i].y, box.lower.y, box.upper.y),
                                         toGrid(points[i].z, box.lower.z, box.upper.z)};
    }
    double tolerance = MERGE_TOLERANCE + roundingOf(box.lower.x, box.upper.x) +
                       roundingOf(box.lower.y, box.upper.y) + roundingOf(box.lower.z, box.upper.z);
    int32_t corners[4] = {0};
    double height = m3HullDraft_FindTetrahedron(draft, corners);
    if (height <= tolerance) {
        return false;
    }
    m3HullDraft_MakeFaces(draft, m3MinDouble(tolerance, height / 16.0));
    return true;
}

static void* take(char* block, size_t* size, int32_t count, size_t itemSize) {
    void* start = block ? block + *size : NULL;
    *size += (size_t)count * itemSize;
    return start;
}

// Returns the block's size, which is all that it does without a block. The widest items go first.
static size_t layOut(const m3Hull* counts, char* block, Arrays* arrays) {
    size_t size = (sizeof(m3Hull) + sizeof(m3Quad) - 1) / sizeof(m3Quad) * sizeof(m3Quad);
#define TAKE(array, count) (arrays->array = take(block, &size, count, sizeof *arrays->array))
    TAKE(vertexQuads, m3QuadCount(counts->vertexCount));
    TAKE(planeQuads, m3QuadCount(counts->faceCount));
    TAKE(vertices, counts->vertexCount);
    TAKE(planes, counts->faceCount);
    TAKE(points, counts->pointCount);
    TAKE(faceStarts, counts->faceCount + 1);
    TAKE(fanStarts, counts->vertexCount + 1);
    TAKE(edges, counts->edgeCount);
    TAKE(corners, 2 * counts->edgeCount);
    TAKE(fans, 2 * counts->edgeCount);
#undef TAKE
    return size;
}

static void fillCorners(const Arrays* arrays, const m3HullDraft* draft) {
    uint8_t vertexOf[M3_HULL_MAX_POINTS] = {0};
    uint8_t count = 0;
    for (int32_t i = 0; i < draft->pointCount; i++) {
        if (draft->isWanted[i]) {
            arrays->vertices[count] = arrays->points[i];
            vertexOf[i] = count++;
        }
    }
    memcpy(arrays->faceStarts, draft->faceStarts,
           (size_t)(draft->faceCount + 1) * sizeof(uint16_t));
    for (int32_t i = 0; i < draft->faceStarts[draft->faceCount]; i++) {
        arrays->corners[i].vertex = vertexOf[draft->corners[i]];
    }
}

static void fillEdges(const Arrays* arrays, int32_t faceCount) {
    // One more than the index of the edge from a vertex to another.
    uint8_t edgeFrom[M3_HULL_MAX_VERTICES][M3_HULL_MAX_VERTICES] = {{0}};
    uint8_t count = 0;
    for (int32_t face = 0; face < faceCount; face++) {
        int32_t first = arrays->faceStarts[face], end = arrays->faceStarts[face + 1];
        for (int32_t i = first; i < end; i++) {
            uint8_t tail = arrays->corners[i].vertex;
            uint8_t head = arrays->corners[i + 1 < end ? i + 1 : first].vertex;
            if (edgeFrom[head][tail]) {
                arrays->corners[i].edge = (uint8_t)(edgeFrom[head][tail] - 1);
                arrays->edges[arrays->corners[i].edge].right = (uint8_t)face;
            } else {
                arrays->corners[i].edge = count;
                arrays->edges[count++] = (m3HullEdge){tail, head, (uint8_t)face, 0};
                edgeFrom[tail][head] = count;
            }
        }
    }
}

static void fillFans(const Arrays* arrays, int32_t vertexCount, int32_t faceCount) {
    memset(arrays->fanStarts, 0, (size_t)(vertexCount + 1) * sizeof(uint16_t));
    for (int32_t i = 0; i < arrays->faceStarts[faceCount]; i++) {
        arrays->fanStarts[arrays->corners[i].vertex]++;
    }
    for (int32_t i = 0; i < vertexCount; i++) {
        arrays->fanStarts[i + 1] += arrays->fanStarts[i];
    }
    // Each entry is now its fan's end, and filling from the back brings it to the start.
    for (int32_t face = faceCount - 1; face >= 0; face--) {
        for (int32_t i = arrays->faceStarts[face]; i < arrays->faceStarts[face + 1]; i++) {
            arrays->fans[--arrays->fanStarts[arrays->corners[i].vertex]] = (uint8_t)face;
        }
    }
}

static m3Vec3 faceNormal(const m3HullDraft* draft, const m3Vec3* points, m3Aabb box, int32_t face) {
    const uint8_t* corners = draft->corners + draft->faceStarts[face];
    m3Double3 origin = m3Widen(points[corners[0]]);
    m3Double3 exact = {0.0, 0.0, 0.0}, rounded = {0.0, 0.0, 0.0};
    for (int32_t i = 2; i < draft->faceStarts[face + 1] - draft->faceStarts[face]; i++) {
        exact = m3AddD(exact, m3CrossD(m3SubD(m3Widen(points[corners[i - 1]]), origin),
                                       m3SubD(m3Widen(points[corners[i]]), origin)));
        m3GridPoint part = m3HullDraft_Normal(draft, corners[0], corners[i - 1], corners[i]);
        rounded = m3AddD(rounded, m3GridToDouble(part));
    }
    m3Double3 extent = m3SubD(m3Widen(box.upper), m3Widen(box.lower));
    exact = m3NormalizeD(exact);
    rounded =
        m3NormalizeD((m3Double3){rounded.x / extent.x, rounded.y / extent.y, rounded.z / extent.z});

    // A sliver may lean any way before rounding. Only on the grid is it sure to fit its neighbours.
    return m3Narrow(m3DotD(exact, rounded) > 1.0 - 1e-6 ? exact : rounded);
}

static void fillPlanes(const Arrays* arrays, const m3Hull* hull, const m3HullDraft* draft) {
    for (int32_t i = 0; i < 4 * m3QuadCount(hull->vertexCount); i++) {
        m3Vec3 vertex = hull->vertices[m3MinInt(i, hull->vertexCount - 1)];
        m3QuadSetLane(&arrays->vertexQuads[i / 4], i % 4, vertex);
    }
    m3Aabb box = boundsOf(hull->points, hull->pointCount);
    for (int32_t i = 0; i < hull->faceCount; i++) {
        m3Vec3 normal = faceNormal(draft, hull->points, box, i);
        float offset = m3Dot(normal, hull->vertices[m3Hull_Support(hull, normal)]);
        arrays->planes[i] = (m3Plane){normal, offset};
    }
    for (int32_t i = 0; i < 4 * m3QuadCount(hull->faceCount); i++) {
        m3Plane plane = hull->planes[m3MinInt(i, hull->faceCount - 1)];
        m3QuadSetLane(&arrays->planeQuads[i / 4].normal, i % 4, plane.normal);
        arrays->planeQuads[i / 4].offset[i % 4] = plane.offset;
    }
}

// Adds weight * v v^T to a matrix.
static void addSquare(m3Double3 columns[3], double weight, m3Double3 v) {
    columns[0] = m3MulAddD(columns[0], weight * v.x, v);
    columns[1] = m3MulAddD(columns[1], weight * v.y, v);
    columns[2] = m3MulAddD(columns[2], weight * v.z, v);
}

// A sum over tetrahedra (0, a, b, c) from the first vertex. With s = a + b + c, one of volume V has
// the first moment V s / 4 and the second moment V (a a^T + b b^T + c c^T + s s^T) / 20.
static m3MassData measureMass(const m3Hull* hull) {
    m3Double3 origin = m3Widen(hull->vertices[0]);
    double volume = 0.0;
    m3Double3 first = {0.0, 0.0, 0.0};
    m3Double3 second[3] = {{0.0, 0.0, 0.0}};
    for (int32_t face = 0; face < hull->faceCount; face++) {
        const m3HullCorner* corners = hull->corners + hull->faceStarts[face];
        m3Double3 a = m3SubD(m3Widen(hull->vertices[corners[0].vertex]), origin);
        for (int32_t i = 2; i < hull->faceStarts[face + 1] - hull->faceStarts[face]; i++) {
            m3Double3 b = m3SubD(m3Widen(hull->vertices[corners[i - 1].vertex]), origin);
            m3Double3 c = m3SubD(m3Widen(hull->vertices[corners[i].vertex]), origin);
            m3Double3 sum = m3AddD(a, m3AddD(b, c));
            double part = m3DotD(a, m3CrossD(b, c)) / 6.0;
            volume += part;
            first = m3MulAddD(first, part / 4.0, sum);
            addSquare(second, part / 20.0, a);
            addSquare(second, part / 20.0, b);
            addSquare(second, part / 20.0, c);
            addSquare(second, part / 20.0, sum);
        }
    }
    m3Double3 center = m3ScaleD(1.0 / volume, first);
    addSquare(second, -volume, center);
    m3Vec3 x = m3Narrow(m3ScaleD(1.0 / volume, second[0]));
    m3Vec3 y = m3Narrow(m3ScaleD(1.0 / volume, second[1]));
    m3Vec3 z = m3Narrow(m3ScaleD(1.0 / volume, second[2]));
    m3Mat3 inertia = {{y.y + z.z, -x.y, -x.z}, {-x.y, x.x + z.z, -y.z}, {-x.z, -y.z, x.x + y.y}};
    return (m3MassData){(float)volume, m3Narrow(m3AddD(origin, center)), inertia};
}

static m3Hull* finish(const m3Allocator* allocator, const m3HullDraft* draft,
                      const m3Vec3* points) {
    m3Hull counts = {.faceCount = draft->faceCount,
                     .edgeCount = draft->faceStarts[draft->faceCount] / 2,
                     .pointCount = draft->pointCount};
    for (int32_t i = 0; i < draft->pointCount; i++) {
        counts.vertexCount += draft->isWanted[i];
    }
    Arrays arrays;
    counts.size = layOut(&counts, NULL, &arrays);
    m3Hull* hull = m3Allocate(allocator, counts.size);
    if (!hull) {
        return NULL;
    }
    layOut(&counts, (char*)hull, &arrays);
    *hull = counts;
    hull->vertices = arrays.vertices;
    hull->planes = arrays.planes;
    hull->edges = arrays.edges;
    hull->vertexQuads = arrays.vertexQuads;
    hull->planeQuads = arrays.planeQuads;
    hull->faceStarts = arrays.faceStarts;
    hull->corners = arrays.corners;
    hull->fanStarts = arrays.fanStarts;
    hull->fans = arrays.fans;
    hull->points = arrays.points;

    memcpy(arrays.points, points, (size_t)hull->pointCount * sizeof(m3Vec3));
    fillCorners(&arrays, draft);
    fillEdges(&arrays, hull->faceCount);
    fillFans(&arrays, hull->vertexCount, hull->faceCount);
    fillPlanes(&arrays, hull, draft);

    hull->mass = measureMass(hull);
    m3Plane nearest = hull->planes[m3Hull_FaceToward(hull, hull->mass.center)];
    hull->innerRadius = m3Max(-m3PlaneDistance(nearest, hull->mass.center), 0.0f);
    hull->outerRadius = m3Hull_Reach(hull, hull->mass.center);
    hull->bounds = boundsOf(hull->vertices, hull->vertexCount);
    hull->hash = m3HashHullPoints(points, hull->pointCount);
    return hull;
}

m3Result m3BuildHull(const m3Allocator* allocator, const m3Vec3* points, int32_t count,
                     m3Hull** hull, const char** reason) {
    *hull = NULL;
    if (count < M3_HULL_MIN_POINTS) {
        *reason = "a hull needs at least 4 points";
        return m3_errorInvalid;
    }
    if (count > M3_HULL_MAX_POINTS) {
        *reason = "a hull takes at most 256 points";
        return m3_errorLimit;
    }
    for (int32_t i = 0; i < count; i++) {
        if (!isfinite(points[i].x) || !isfinite(points[i].y) || !isfinite(points[i].z)) {
            *reason = "a hull's points must be finite";
            return m3_errorInvalid;
        }
    }
    m3HullDraft draft;
    if (!draftFaces(&draft, points, count)) {
        *reason =
            "the points are flat: they lie in one plane, or too nearly so to enclose a volume";
        return m3_errorInvalid;
    }
    *hull = finish(allocator, &draft, points);
    if (!*hull) {
        *reason = "the allocator refused the memory for a hull";
        return m3_errorCapacity;
    }
    return m3_success;
}

void m3FreeHull(const m3Allocator* allocator, m3Hull* hull) {
    if (hull) {
        m3Release(allocator, hull, hull->size);
    }
}

float m3Hull_Reach(const m3Hull* hull, m3Vec3 from) {
    float squared = 0.0f;
    for (int32_t i = 0; i < hull->vertexCount; i++) {
        squared = m3Max(squared, m3LengthSquared(m3Sub(hull->vertices[i], from)));
    }
    return sqrtf(squared);
}

uint64_t m3HashHullPoints(const m3Vec3* points, int32_t count) {
    return m3HashBytes(M3_HASH_SEED, points, (size_t)count * sizeof(m3Vec3));
}

bool m3Hull_HasPoints(const m3Hull* hull, const m3Vec3* points, int32_t count) {
    return hull->pointCount == count && memcmp((const void*)hull->points, (const void*)points,
                                               (size_t)count * sizeof(m3Vec3)) == 0;
}
