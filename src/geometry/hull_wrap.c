// Quickhull with exact tests: the surface is a closed convex mesh of triangles after every point.
#include "geometry/hull_draft.h"

enum {
    INSIDE = -1
};

// For each point, the triangle that it is highest above.
typedef struct Outside {
    int32_t triangles[M3_HULL_MAX_POINTS];
    double heights[M3_HULL_MAX_POINTS];
} Outside;

// An edge between a triangle that sees the new point and one that does not.
typedef struct RimEdge {
    int32_t tail, head, beyond;
} RimEdge;

static double lengthSquared(m3GridPoint a) {
    return m3DotD(m3GridToDouble(a), m3GridToDouble(a));
}

// How well a point would serve as the next corner, given those before it.
static double cornerScore(const m3HullDraft* draft, const int32_t* corners, int32_t found,
                          int32_t point) {
    if (found == 0) {
        return 1.0 + lengthSquared(draft->points[point]);
    }
    m3GridPoint offset = m3GridSub(draft->points[point], draft->points[corners[0]]);
    if (found == 1) {
        return lengthSquared(offset);
    }
    if (found == 2) {
        return lengthSquared(m3HullDraft_Normal(draft, corners[0], corners[1], point));
    }
    m3GridPoint normal = m3HullDraft_Normal(draft, corners[0], corners[1], corners[2]);
    return fabs((double)m3GridDot(normal, offset));
}

double m3HullDraft_FindTetrahedron(const m3HullDraft* draft, int32_t corners[4]) {
    for (int32_t found = 0; found < 4; found++) {
        double best = 0.0;
        for (int32_t i = 0; i < draft->pointCount; i++) {
            double score = draft->isWanted[i] ? cornerScore(draft, corners, found, i) : 0.0;
            if (score > best) {
                best = score;
                corners[found] = i;
            }
        }
        if (best == 0.0) {
            return 0.0;
        }
    }
    m3GridPoint normal = m3HullDraft_Normal(draft, corners[0], corners[1], corners[2]);
    int64_t volume =
        m3GridDot(normal, m3GridSub(draft->points[corners[3]], draft->points[corners[0]]));
    if (volume > 0) {
        int32_t first = corners[0];
        corners[0] = corners[1];
        corners[1] = first;
    }
    return fabs((double)volume) / sqrt(lengthSquared(normal));
}

static m3DraftTriangle makeTriangle(const m3HullDraft* draft, int32_t a, int32_t b, int32_t c) {
    m3GridPoint normal = m3HullDraft_Normal(draft, a, b, c);
    return (m3DraftTriangle){.normal = normal,
                             .inverseLength = 1.0 / sqrt(lengthSquared(normal)),
                             .corners = {(uint8_t)a, (uint8_t)b, (uint8_t)c},
                             .isLive = true};
}

static void startWithTetrahedron(m3HullDraft* draft, const int32_t corners[4]) {
    static const int32_t faces[4][3] = {{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}};
    static const int16_t neighbors[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    draft->triangleCount = 4;
    for (int32_t i = 0; i < 4; i++) {
        const int32_t* face = faces[i];
        draft->triangles[i] =
            makeTriangle(draft, corners[face[0]], corners[face[1]], corners[face[2]]);
        for (int32_t k = 0; k < 3; k++) {
            draft->triangles[i].neighbors[k] = neighbors[i][k];
        }
    }
}

static void weigh(const m3HullDraft* draft, Outside* outside, int32_t point, int32_t triangle) {
    double height = m3HullDraft_Height(draft, &draft->triangles[triangle], point);
    if (height > outside->heights[point]) {
        outside->heights[point] = height;
        outside->triangles[point] = triangle;
    }
}

static void weighAgainstAll(const m3HullDraft* draft, Outside* outside, int32_t point) {
    outside->heights[point] = 0.0;
    outside->triangles[point] = INSIDE;
    for (int32_t i = 0; i < draft->triangleCount && draft->isWanted[point]; i++) {
        if (draft->triangles[i].isLive) {
            weigh(draft, outside, point, i);
        }
    }
}

// Takes away the triangles that see a point, and returns the edges of the hole.
static int32_t openHole(m3HullDraft* draft, int32_t point, bool* isCut, RimEdge* rim) {
    for (int32_t i = 0; i < draft->triangleCount; i++) {
        m3DraftTriangle* triangle = &draft->triangles[i];
        isCut[i] = triangle->isLive && m3HullDraft_Height(draft, triangle, point) > 0.0;
        triangle->isLive = triangle->isLive && !isCut[i];
    }
    int32_t count = 0;
    for (int32_t i = 0; i < draft->triangleCount; i++) {
        const m3DraftTriangle* triangle = &draft->triangles[i];
        for (int32_t k = 0; k < 3 && isCut[i]; k++) {
            if (draft->triangles[triangle->neighbors[k]].isLive) {
                rim[count++] = (RimEdge){triangle->corners[k], triangle->corners[(k + 1) % 3],
                                         triangle->neighbors[k]};
            }
        }
    }
    return count;
}

// Joins each edge of the rim to the point, and lists the new triangles in `cone`.
static void closeHole(m3HullDraft* draft, int32_t point, const RimEdge* rim, int32_t count,
                      int16_t* cone) {
    int16_t startingAt[M3_HULL_MAX_POINTS];
    int16_t slot = 0;
    for (int32_t i = 0; i < count; i++) {
        while (slot < draft->triangleCount && draft->triangles[slot].isLive) {
            slot++;
        }
        draft->triangleCount = m3MaxInt(draft->triangleCount, slot + 1);
        draft->triangles[slot] = makeTriangle(draft, rim[i].tail, rim[i].head, point);
        draft->triangles[slot].neighbors[0] = (int16_t)rim[i].beyond;
        m3DraftTriangle* beyond = &draft->triangles[rim[i].beyond];
        for (int32_t k = 0; k < 3; k++) {
            if (beyond->corners[k] == rim[i].head) {
                beyond->neighbors[k] = slot;
            }
        }
        cone[i] = startingAt[rim[i].tail] = slot;
    }
    for (int32_t i = 0; i < count; i++) {
        int16_t next = startingAt[rim[i].head];
        draft->triangles[cone[i]].neighbors[1] = next;
        draft->triangles[next].neighbors[2] = cone[i];
    }
}

static void addPoint(m3HullDraft* draft, Outside* outside, int32_t point) {
    bool isCut[M3_DRAFT_TRIANGLES] = {false};
    RimEdge rim[M3_HULL_MAX_POINTS];
    int16_t cone[M3_HULL_MAX_POINTS];
    int32_t count = openHole(draft, point, isCut, rim);
    closeHole(draft, point, rim, count, cone);

    for (int32_t i = 0; i < draft->pointCount; i++) {
        if (outside->triangles[i] == INSIDE) {
            continue;
        }
        if (isCut[outside->triangles[i]]) {
            weighAgainstAll(draft, outside, i);
        } else {
            for (int32_t k = 0; k < count; k++) {
                weigh(draft, outside, i, cone[k]);
            }
        }
    }
}

bool m3HullDraft_Wrap(m3HullDraft* draft, double tolerance, int32_t limit) {
    int32_t corners[4] = {0};
    if (m3HullDraft_FindTetrahedron(draft, corners) == 0.0) {
        return false;
    }
    startWithTetrahedron(draft, corners);

    Outside outside = {0};
    for (int32_t i = 0; i < draft->pointCount; i++) {
        weighAgainstAll(draft, &outside, i);
    }
    for (int32_t taken = 4; taken < limit; taken++) {
        int32_t farthest = INSIDE;
        double height = tolerance;
        for (int32_t i = 0; i < draft->pointCount; i++) {
            if (outside.heights[i] > height) {
                height = outside.heights[i];
                farthest = i;
            }
        }
        if (farthest == INSIDE) {
            break;
        }
        addPoint(draft, &outside, farthest);
    }
    return true;
}
