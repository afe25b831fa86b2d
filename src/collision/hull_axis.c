// The axis of greatest separation between two hulls, found without trying most candidates.
//
// Along any axis, the separation is at most the height of any one point of B over A. So each vertex
// that is found deepest towards one face serves as a probe that bounds all the faces, and only the
// face with the highest bound is measured next. An edge's axes lie between its two faces' normals,
// so an edge can only win if every probe is high enough over one of those faces. A few edges of
// each hull pass that test, and only they are paired.
#include "collision/manifold.h"

enum {
    FACE_QUADS = M3_HULL_MAX_FACES / 4,
    EDGE_QUADS = (M3_HULL_MAX_EDGES + 3) / 4,
    KEPT_PROBES = 4,
};

// The heights of the other hull's probes over each face of one hull.
typedef struct Probes {
    int32_t count;
    m3Quad heights[KEPT_PROBES][FACE_QUADS];
} Probes;

// Edges of A, side by side.
typedef struct EdgeQuad {
    m3QuadVec3 left, right, along;
} EdgeQuad;

static const m3Axis noAxis = {.separation = -FLT_MAX};

// A face of a hull against the other's deepest vertex, which `probe` gives in the hull's frame.
static inline m3Axis measureFace(const m3Hull* hull, int32_t face, const m3Hull* other,
                                 const m3Frame* otherFrame, m3Vec3* probe) {
    m3Plane plane = hull->planes[face];
    int32_t vertex =
        m3Hull_Support(other, m3MulTransposedMV(otherFrame->rotation, m3Neg(plane.normal)));
    *probe = m3FramePoint(otherFrame, other->vertices[vertex]);
    return (m3Axis){plane.normal, m3PlaneDistance(plane, *probe), m3_faceOfA, face, vertex};
}

static m3Axis asFaceOfB(m3Axis axis, const m3Frame* bInA) {
    return (m3Axis){m3Neg(m3MulMV(bInA->rotation, axis.normal)), axis.separation, m3_faceOfB,
                    axis.onB, axis.onA};
}

static inline m3Vec3 alongEdge(const m3Hull* hull, m3HullEdge edge) {
    return m3Sub(hull->vertices[edge.head], hull->vertices[edge.tail]);
}

// It is measured on the whole hulls, so it is a true separation even if the edges are not
// outermost.
static m3Axis measureEdges(const m3HullPair* pair, m3Vec3 normal, int32_t onA, int32_t onB) {
    m3Vec3 inB = m3MulTransposedMV(pair->bInA.rotation, m3Neg(normal));
    m3Vec3 a = pair->a->vertices[m3Hull_Support(pair->a, normal)];
    m3Vec3 b = pair->b->vertices[m3Hull_Support(pair->b, inB)];
    float separation = m3Dot(normal, m3Sub(pair->bInA.position, a)) - m3Dot(inB, b);
    return (m3Axis){normal, separation, m3_edgePair, onA, onB};
}

m3Axis m3HullPair_Measure(const m3HullPair* pair, m3AxisKind kind, int32_t onA, int32_t onB) {
    const m3Hull *a = pair->a, *b = pair->b;
    m3Vec3 probe;
    if (kind == m3_faceOfA && onA < a->faceCount) {
        return measureFace(a, onA, b, &pair->bInA, &probe);
    }
    if (kind == m3_faceOfB && onB < b->faceCount) {
        m3Frame aInB = m3InvertFrame(&pair->bInA);
        return asFaceOfB(measureFace(b, onB, a, &aInB, &probe), &pair->bInA);
    }
    if (kind == m3_edgePair && onA < a->edgeCount && onB < b->edgeCount) {
        m3HullEdge edge = a->edges[onA];
        m3Vec3 alongB = m3MulMV(pair->bInA.rotation, alongEdge(b, b->edges[onB]));
        m3Vec3 normal = m3Normalize(m3Cross(alongEdge(a, edge), alongB));
        float side =
            m3Dot(normal, m3Add(a->planes[edge.left].normal, a->planes[edge.right].normal));
        if (side != 0.0f) {
            return measureEdges(pair, side < 0.0f ? m3Neg(normal) : normal, onA, onB);
        }
    }
    return noAxis;
}

// The hull's best face if that beats `floor`, else some face.
static m3Axis findFace(const m3Hull* hull, const m3Hull* other, const m3Frame* otherFrame,
                       float floor, float margin, Probes* probes) {
    int32_t quadCount = m3QuadCount(hull->faceCount);
    m3Quad bounds[FACE_QUADS];
    for (int32_t i = 0; i < quadCount; i++) {
        bounds[i] = m3QuadSplat(FLT_MAX);
    }
    m3Axis best = noAxis;
    probes->count = 0;
    int32_t face = m3Hull_FaceToward(hull, m3FramePoint(otherFrame, other->mass.center));
    for (int32_t tried = 0; tried < hull->faceCount; tried++) {
        m3Vec3 probe;
        m3Axis axis = measureFace(hull, face, other, otherFrame, &probe);
        if (axis.separation > best.separation) {
            best = axis;
        }
        if (best.separation > margin) {
            break;
        }
        m3Quad* heights = probes->heights[tried % KEPT_PROBES];
        probes->count = m3MinInt(tried + 1, KEPT_PROBES);
        m3QuadPeak peak = m3QuadPeak_Empty();
        for (int32_t i = 0; i < quadCount; i++) {
            heights[i] = m3QuadPlaneDistance(&hull->planeQuads[i], probe);
            bounds[i] = m3QuadMin(bounds[i], heights[i]);
            m3QuadPeak_Feed(&peak, bounds[i]);
        }
        if (m3QuadTop(peak.value)[0] <= m3Max(best.separation, floor)) {
            break;
        }
        face = m3QuadPeak_Index(&peak);
    }
    return best;
}

// Lists the edges that may have an axis better than `floor`. An edge's unit axis is a sum of its
// faces' normals with weights that add up to 1 or more, which lowers only a negative height.
static int32_t listEdges(const m3Hull* hull, const Probes* probes, float floor, uint8_t* edges) {
    m3Quad least = m3QuadSplat(m3Min(floor, 0.0f));
    union {
        m3QuadMask quads[FACE_QUADS];
        int32_t ofFace[4 * FACE_QUADS];
    } below; // a bit for each probe that is too low over the face
    for (int32_t i = 0; i < m3QuadCount(hull->faceCount); i++) {
        m3QuadMask bits = {0, 0, 0, 0};
        for (int32_t k = 0; k < probes->count; k++) {
            bits = bits + bits - (probes->heights[k][i] < least);
        }
        below.quads[i] = bits;
    }
    int32_t count = 0;
    for (int32_t i = 0; i < hull->edgeCount; i++) {
        edges[count] = (uint8_t)i;
        count += (below.ofFace[hull->edges[i].left] & below.ofFace[hull->edges[i].right]) == 0;
    }
    return count;
}

// Spare lanes are zero, which crosses nothing.
static void gatherEdges(const m3Hull* hull, const uint8_t* edges, int32_t count, EdgeQuad* quads) {
    quads[(count - 1) / 4] = (EdgeQuad){0};
    for (int32_t i = 0; i < count; i++) {
        m3HullEdge edge = hull->edges[edges[i]];
        m3QuadSetLane(&quads[i / 4].left, i % 4, hull->planes[edge.left].normal);
        m3QuadSetLane(&quads[i / 4].right, i % 4, hull->planes[edge.right].normal);
        m3QuadSetLane(&quads[i / 4].along, i % 4, alongEdge(hull, edge));
    }
}

// Two edges make a face of the hulls' difference where their arcs of normals cross: each edge has
// the other's two faces on either side of it, and they face each other.
static void pairEdge(const m3HullPair* pair, const EdgeQuad* quads, const uint8_t* edgesA,
                     int32_t countA, int32_t onB, m3Axis* best) {
    const m3Hull *a = pair->a, *b = pair->b;
    m3HullEdge edgeB = b->edges[onB];
    m3Vec3 left = m3MulMV(pair->bInA.rotation, b->planes[edgeB.left].normal);
    m3Vec3 right = m3MulMV(pair->bInA.rotation, b->planes[edgeB.right].normal);
    m3Vec3 along = m3MulMV(pair->bInA.rotation, alongEdge(b, edgeB));
    for (int32_t i = 0; i < m3QuadCount(countA); i++) {
        m3Quad leftA = m3QuadDot(&quads[i].left, along), rightA = m3QuadDot(&quads[i].right, along);
        m3Quad leftB = m3QuadDot(&quads[i].along, left), rightB = m3QuadDot(&quads[i].along, right);
        m3Quad worst = m3QuadMax(m3QuadMax(leftA * rightA, leftB * rightB), rightA * leftB);
        for (uint32_t lanes = m3QuadBits(worst < 0.0f); lanes; lanes &= lanes - 1) {
            int32_t lane = __builtin_ctz(lanes), onA = edgesA[4 * i + lane];
            m3HullEdge edgeA = a->edges[onA];
            m3Vec3 normal =
                m3Normalize(m3Lerp(a->planes[edgeA.left].normal, a->planes[edgeA.right].normal,
                                   leftA[lane] / (leftA[lane] - rightA[lane])));
            m3Vec3 offset =
                m3Sub(m3FramePoint(&pair->bInA, b->vertices[edgeB.tail]), a->vertices[edgeA.tail]);
            if (m3Dot(normal, offset) > best->separation && !m3IsZero(normal)) {
                m3Axis axis = measureEdges(pair, normal, onA, onB);
                *best = axis.separation > best->separation ? axis : *best;
            }
        }
    }
}

m3Axis m3HullPair_FindAxis(const m3HullPair* pair, float margin) {
    Probes probesA, probesB;
    m3Axis best = findFace(pair->a, pair->b, &pair->bInA, -FLT_MAX, margin, &probesA);
    if (best.separation > margin) {
        return best;
    }
    m3Frame aInB = m3InvertFrame(&pair->bInA);
    m3Axis faceB = findFace(pair->b, pair->a, &aInB, best.separation, margin, &probesB);
    if (faceB.separation > best.separation) {
        best = asFaceOfB(faceB, &pair->bInA);
    }
    if (best.separation > margin) {
        return best;
    }

    uint8_t edgesA[M3_HULL_MAX_EDGES] = {0}, edgesB[M3_HULL_MAX_EDGES] = {0};
    int32_t countA = listEdges(pair->a, &probesA, best.separation, edgesA);
    int32_t countB = countA > 0 ? listEdges(pair->b, &probesB, best.separation, edgesB) : 0;
    if (countB > 0) {
        EdgeQuad quads[EDGE_QUADS];
        gatherEdges(pair->a, edgesA, countA, quads);
        for (int32_t i = 0; i < countB; i++) {
            pairEdge(pair, quads, edgesA, countA, edgesB[i], &best);
        }
    }
    return best;
}
