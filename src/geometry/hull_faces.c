// Merges a draft's triangles into faces.
//
// A point left on fewer than three faces is no corner, so it is dropped and the rest are wrapped
// again. If merging makes a face that is not convex, all is done over at a finer tolerance. At zero
// only exactly coplanar triangles merge, which cannot fail.
#include "core/sort.h"
#include "geometry/hull_draft.h"

enum {
    NO_FACE = -1
};

typedef struct Merger {
    m3HullDraft* draft;
    double tolerance;
    int16_t faceOfTriangle[M3_DRAFT_TRIANGLES];
    int16_t faceOfPoint[M3_HULL_MAX_POINTS]; // the latest that took it in
} Merger;

// A face must stay near its seed's plane, and stay a disc: its outline may not touch itself.
static bool canJoin(const Merger* merger, int32_t index, const m3DraftTriangle* seed,
                    int32_t face) {
    const m3DraftTriangle* triangle = &merger->draft->triangles[index];
    int32_t sharedEdges = 0, sharedPoints = 0;
    for (int32_t k = 0; k < 3; k++) {
        if (fabs(m3HullDraft_Height(merger->draft, seed, triangle->corners[k])) >
            merger->tolerance) {
            return false;
        }
        sharedEdges += merger->faceOfTriangle[triangle->neighbors[k]] == face;
        sharedPoints += merger->faceOfPoint[triangle->corners[k]] == face;
    }
    return sharedEdges == 2 || (sharedEdges == 1 && sharedPoints == 2);
}

static void join(Merger* merger, int32_t index, int32_t face) {
    merger->faceOfTriangle[index] = (int16_t)face;
    for (int32_t k = 0; k < 3; k++) {
        merger->faceOfPoint[merger->draft->triangles[index].corners[k]] = (int16_t)face;
    }
}

static void addOutline(Merger* merger, const int16_t* members, int32_t count) {
    m3HullDraft* draft = merger->draft;
    int32_t face = draft->faceCount++;
    uint8_t next[M3_HULL_MAX_POINTS] = {0};
    int32_t first = M3_HULL_MAX_POINTS - 1;
    for (int32_t i = 0; i < count; i++) {
        const m3DraftTriangle* triangle = &draft->triangles[members[i]];
        for (int32_t k = 0; k < 3; k++) {
            if (merger->faceOfTriangle[triangle->neighbors[k]] != face) {
                next[triangle->corners[k]] = triangle->corners[(k + 1) % 3];
                first = m3MinInt(first, triangle->corners[k]);
            }
        }
    }
    uint16_t end = draft->faceStarts[face];
    uint8_t point = (uint8_t)first;
    do {
        draft->corners[end++] = point;
        point = next[point];
    } while (point != first);
    draft->faceStarts[face + 1] = end;
}

static void growFace(Merger* merger, int32_t seed) {
    const m3DraftTriangle* triangles = merger->draft->triangles;
    int32_t face = merger->draft->faceCount;
    int16_t members[M3_DRAFT_TRIANGLES];
    int32_t count = 0;
    members[count++] = (int16_t)seed;
    join(merger, seed, face);
    for (int32_t i = 0; i < count; i++) {
        for (int32_t k = 0; k < 3; k++) {
            int16_t neighbor = triangles[members[i]].neighbors[k];
            if (merger->faceOfTriangle[neighbor] == NO_FACE &&
                canJoin(merger, neighbor, &triangles[seed], face)) {
                members[count++] = neighbor;
                join(merger, neighbor, face);
            }
        }
    }
    addOutline(merger, members, count);
}

// The largest triangles go first, since their planes are the surest.
static void mergeTriangles(m3HullDraft* draft, double tolerance) {
    Merger merger = {.draft = draft, .tolerance = tolerance};
    m3Keyed order[M3_DRAFT_TRIANGLES];
    int32_t count = 0;
    for (int32_t i = 0; i < draft->triangleCount; i++) {
        merger.faceOfTriangle[i] = NO_FACE;
        if (draft->triangles[i].isLive) {
            order[count++] = (m3Keyed){~(uint64_t)(1.0 / draft->triangles[i].inverseLength), i};
        }
    }
    for (int32_t i = 0; i < draft->pointCount; i++) {
        merger.faceOfPoint[i] = NO_FACE;
    }
    m3SortKeyed(order, count);

    draft->faceCount = 0;
    draft->faceStarts[0] = 0;
    for (int32_t i = 0; i < count; i++) {
        if (merger.faceOfTriangle[order[i].value] == NO_FACE) {
            growFace(&merger, order[i].value);
        }
    }
}

// Wants only the corners from here on, and counts them. False if some face has another point.
static bool keepCorners(m3HullDraft* draft, int32_t* cornerCount) {
    int32_t faceCounts[M3_HULL_MAX_POINTS] = {0};
    for (int32_t i = 0; i < draft->faceStarts[draft->faceCount]; i++) {
        faceCounts[draft->corners[i]]++;
    }
    bool onlyCorners = true;
    *cornerCount = 0;
    for (int32_t i = 0; i < draft->pointCount; i++) {
        draft->isWanted[i] = faceCounts[i] >= 3;
        *cornerCount += draft->isWanted[i];
        onlyCorners = onlyCorners && (faceCounts[i] == 0 || draft->isWanted[i]);
    }
    return onlyCorners;
}

static bool isConvex(const m3HullDraft* draft, int32_t face) {
    const uint8_t* corners = draft->corners + draft->faceStarts[face];
    int32_t count = draft->faceStarts[face + 1] - draft->faceStarts[face];
    m3Double3 normal = {0.0, 0.0, 0.0};
    for (int32_t i = 2; i < count; i++) {
        m3GridPoint part = m3HullDraft_Normal(draft, corners[0], corners[i - 1], corners[i]);
        normal = m3AddD(normal, m3GridToDouble(part));
    }
    for (int32_t i = 0; i < count; i++) {
        m3GridPoint turn = m3HullDraft_Normal(draft, corners[i], corners[(i + 1) % count],
                                              corners[(i + 2) % count]);
        if (m3DotD(m3GridToDouble(turn), normal) <= 0.0) {
            return false;
        }
    }
    return true;
}

static bool tryFaces(m3HullDraft* draft, double tolerance) {
    for (int32_t i = 0; i < draft->pointCount; i++) {
        draft->isWanted[i] = true;
    }

    // The limit waits until only corners are left, so that nothing else can use it up.
    int32_t limit = M3_HULL_MAX_POINTS;
    for (;;) {
        if (!m3HullDraft_Wrap(draft, tolerance, limit)) {
            return false;
        }
        mergeTriangles(draft, tolerance);
        int32_t cornerCount;
        if (keepCorners(draft, &cornerCount)) {
            if (cornerCount <= M3_HULL_MAX_VERTICES) {
                break;
            }
            limit = M3_HULL_MAX_VERTICES;
        }
    }
    for (int32_t face = 0; face < draft->faceCount; face++) {
        if (!isConvex(draft, face)) {
            return false;
        }
    }
    return true;
}

void m3HullDraft_MakeFaces(m3HullDraft* draft, double tolerance) {
    while (!tryFaces(draft, tolerance) && tolerance > 0.0) {
        tolerance = tolerance > 1.0 ? 0.25 * tolerance : 0.0;
    }
}
