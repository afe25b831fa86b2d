// Manifolds between boxes.
//
// The six face axes are measured together, and the best is clipped at once. If the overlap is
// slight and the patch confirms its axis, the nine edge axes are never looked at. The hint is the
// side that had the reference face, which keeps it until the other is clearly better.
#include "collision/clip.h"

// A box's three axes in the first lanes. The spare lane is zero.
typedef struct Boxes {
    m3Quad halfA, halfB;
    m3Quad rows[3], columns[3]; // of B's rotation in A's frame
    m3Quad position;
} Boxes;

static const m3Quad spareLane = {0.0f, 0.0f, 0.0f, -FLT_MAX};

static m3Quad toQuad(m3Vec3 v) {
    return (m3Quad){v.x, v.y, v.z, 0.0f};
}

// Lane j takes the value of axis j + 1.
static m3Quad nextAxes(m3Quad q) {
    return __builtin_shufflevector(q, q, 1, 2, 0, 3);
}

static m3Quad combine(const m3Quad vectors[3], m3Quad weights) {
    return vectors[0] * weights[0] + vectors[1] * weights[1] + vectors[2] * weights[2];
}

static m3Quad faceSeparations(m3Quad half, m3Quad otherPosition, const m3Quad otherAxes[3],
                              m3Quad otherHalf) {
    m3Quad spans[3] = {m3QuadAbs(otherAxes[0]), m3QuadAbs(otherAxes[1]), m3QuadAbs(otherAxes[2])};
    return (m3QuadAbs(otherPosition) - half) - combine(spans, otherHalf) + spareLane;
}

// Whether one of a box's face axes is across the normal and has next to no overlap. Such boxes
// meet only along an edge, as the next floor tile meets one that slides towards it, or as diagonal
// neighbours do in a wall. No normal is right for that, and none is needed.
static bool onlyGrazes(m3Quad separations, m3Quad normal, float graze) {
    return m3QuadBits((separations > -graze) & (m3QuadAbs(normal) < 0.1f)) != 0;
}

// In the reference box's frame.
static void clipFace(m3Vec3 half, int32_t axis, m3Vec3 otherHalf, const m3Frame* other,
                     float margin, m3Patch* patch) {
    bool isUpper = m3Component(other->position, axis) >= 0.0f;
    patch->normal = m3AlongAxis(axis, isUpper ? 1.0f : -1.0f);
    m3Quad facing = toQuad(m3MulTransposedMV(other->rotation, patch->normal));
    int32_t otherAxis = m3QuadTopLane(m3QuadAbs(facing));
    int32_t incidentFace = 2 * otherAxis + (facing[otherAxis] < 0.0f);

    m3Quad x = toQuad(other->rotation.cx) * otherHalf.x;
    m3Quad y = toQuad(other->rotation.cy) * otherHalf.y;
    m3Quad z = toQuad(other->rotation.cz) * otherHalf.z;
    const m3Quad arms[3][2] = {{-x, x}, {-y, y}, {-z, z}};
    m3ClipCorner polygons[2][M3_CLIP_CORNERS];
    m3Quad lower = m3QuadSplat(FLT_MAX), upper = -lower;
    for (int32_t i = 0; i < 4; i++) {
        m3HullCorner corner = m3_boxCorners[4 * incidentFace + i];
        m3Quad point = toQuad(other->position) +
                       (arms[0][corner.vertex & 1] + arms[1][corner.vertex >> 1 & 1] +
                        arms[2][corner.vertex >> 2]);
        lower = m3QuadMin(lower, point);
        upper = m3QuadMax(upper, point);
        polygons[0][i] = m3IncidentCorner((m3Vec3){point[0], point[1], point[2]}, corner);
    }

    // Each side of a face is the wall of the face next to it.
    static const uint8_t wallsOf[6][4] = {{2, 5, 3, 4}, {4, 3, 5, 2}, {4, 1, 5, 0},
                                          {0, 5, 1, 4}, {0, 3, 1, 2}, {2, 1, 3, 0}};
    m3Quad limit = toQuad(half) + M3_CLIP_SKIRT;
    const uint32_t crossed[2] = {m3QuadBits(lower < -limit), m3QuadBits(upper > limit)};
    int32_t face = 2 * axis + isUpper, count = 4, current = 0;
    for (int32_t side = 0; side < 4 && count > 0; side++) {
        int32_t wallAxis = wallsOf[face][side] / 2, isUpperWall = wallsOf[face][side] & 1;
        if (crossed[isUpperWall] >> wallAxis & 1u) {
            m3Plane wall = {m3AlongAxis(wallAxis, isUpperWall ? 1.0f : -1.0f), limit[wallAxis]};
            count = m3ClipPolygon(polygons[current], count, wall, m3_boxCorners + 4 * (size_t)face,
                                  side, polygons[current ^ 1]);
            current ^= 1;
        }
    }
    m3Patch_TakeCorners(patch, polygons[current], count,
                        (m3Plane){patch->normal, m3Component(half, axis)}, margin);
}

// Of a box's four edges along an axis, the one that is farthest along a direction.
static int32_t leadingEdge(int32_t axis, m3Quad direction) {
    return 4 * axis + (direction[axis == 0] > 0.0f) + 2 * (direction[axis == 2 ? 1 : 2] > 0.0f);
}

// The best cross product of an axis of A and an axis of B.
static m3Axis findEdgeAxis(const Boxes* boxes) {
    m3Axis best = {.separation = -FLT_MAX};
    int32_t axisA = 0, axisB = 0;
    for (int32_t i = 0; i < 3; i++) {
        // Lane j is the direction with the components -v and u on A's other two axes.
        int32_t first = (i + 1) % 3, second = (i + 2) % 3;
        m3Quad u = boxes->rows[first], v = boxes->rows[second];
        m3Quad turns = m3QuadAbs(u * nextAxes(v) - v * nextAxes(u));
        m3Quad reachA = m3QuadAbs(v) * boxes->halfA[first] + m3QuadAbs(u) * boxes->halfA[second];
        m3Quad reachB = turns * nextAxes(boxes->halfB) + nextAxes(nextAxes(turns * boxes->halfB));
        m3Quad apart = m3QuadAbs(u * boxes->position[second] - v * boxes->position[first]);

        // Parallel axes have no cross product, and the faces speak for them.
        m3Quad squared = u * u + v * v, least = m3QuadSplat(1e-10f);
        m3Quad separations = (apart - reachA - reachB) / m3QuadSqrt(m3QuadMax(squared, least));
        separations += (m3Quad)((squared < least) & (m3QuadMask)m3QuadSplat(-0.5f * FLT_MAX));
        int32_t j = m3QuadTopLane(separations);
        if (separations[j] > best.separation) {
            best.separation = separations[j];
            axisA = i;
            axisB = j;
        }
    }
    m3Quad along = boxes->columns[axisB];
    m3Vec3 normal =
        m3Normalize(m3Cross(m3AlongAxis(axisA, 1.0f), (m3Vec3){along[0], along[1], along[2]}));
    m3Quad toward = toQuad(normal) * boxes->position;
    best.normal = toward[0] + toward[1] + toward[2] < 0.0f ? m3Neg(normal) : normal;
    best.kind = m3_edgePair;
    best.onA = leadingEdge(axisA, toQuad(best.normal));
    best.onB = leadingEdge(axisB, -combine(boxes->rows, toQuad(best.normal)));
    return best;
}

static bool missesOverlap(const m3Patch* patch, float separation) {
    return separation < 0.0f && m3Patch_Separation(patch) > separation + 2.0f * M3_AXIS_BIAS;
}

// A face that won only by the bias, or an edge that tied with its twin, may miss the overlap. That
// is rare, and is left to the general search.
static void collideAsHulls(m3Vec3 halfA, m3Vec3 halfB, const m3Frame* bInA, const m3Axis* edges,
                           float bestFace, float margin, m3Patch* patch) {
    m3BoxHull a, b;
    m3HullPair pair = {m3MakeBoxHull(&a, halfA), m3MakeBoxHull(&b, halfB), *bInA};
    if (edges->separation > bestFace) {
        m3HullPair_Clip(&pair, edges, margin, patch);
    }
    if (missesOverlap(patch, m3Max(bestFace, edges->separation))) {
        m3PairHint none = 0;
        patch->pointCount = 0;
        m3CollideHulls(&pair, margin, &none, patch);
    }
}

void m3CollideBoxes(m3Vec3 halfA, m3Vec3 halfB, const m3Frame* bInA, float margin, m3PairHint* hint,
                    m3Patch* patch) {
    m3Mat3 r = bInA->rotation, t = m3Transpose(r);
    Boxes boxes = {toQuad(halfA),
                   toQuad(halfB),
                   {toQuad(t.cx), toQuad(t.cy), toQuad(t.cz)},
                   {toQuad(r.cx), toQuad(r.cy), toQuad(r.cz)},
                   toQuad(bInA->position)};
    m3Quad facesA = faceSeparations(boxes.halfA, boxes.position, boxes.columns, boxes.halfB);
    m3Quad facesB =
        faceSeparations(boxes.halfB, combine(boxes.rows, boxes.position), boxes.rows, boxes.halfA);
    int32_t axisA = m3QuadTopLane(facesA), axisB = m3QuadTopLane(facesB);
    float bestFace = m3Max(facesA[axisA], facesB[axisB]);
    if (bestFace > margin) {
        return;
    }

    float graze = m3GrazeDepth(m3Min(m3MinComponent(halfA), m3MinComponent(halfB)));
    bool usesB =
        facesB[axisB] > facesA[axisA] + (*hint == m3_faceOfB ? -M3_AXIS_BIAS : M3_AXIS_BIAS);
    *hint = usesB ? m3_faceOfB : m3_faceOfA;
    if (onlyGrazes(usesB ? facesB : facesA, toQuad(m3AlongAxis(usesB ? axisB : axisA, 1.0f)),
                   graze)) {
        return;
    }
    if (usesB) {
        m3Frame aInB = m3InvertFrame(bInA);
        clipFace(halfB, axisB, halfA, &aInB, margin, patch);
        m3Patch_Flip(patch, bInA);
    } else {
        clipFace(halfA, axisA, halfB, bInA, margin, patch);
    }
    if (bestFace > -graze && m3Patch_Confirms(patch, bestFace)) {
        return;
    }

    m3Axis edges = findEdgeAxis(&boxes);
    if (edges.separation > margin) {
        patch->pointCount = 0;
    } else if (edges.separation > bestFace + M3_AXIS_BIAS || missesOverlap(patch, bestFace)) {
        collideAsHulls(halfA, halfB, bInA, &edges, bestFace, margin, patch);
    }
}
