// Chooses the normal between two boxes by the separating axis test.
//
// A box is only part of its shape, so the shortest way out of it may lead into more solid. Such a
// normal would make a bump at every seam. The next shortest is tried instead, of those that do not
// lean towards the covered face.
#include "collision/cells/box_pair.h"

// A normal within 2.9 degrees of a face's is taken as that face's. Faces that are nearly flat on
// each other then keep one normal and a full patch, whichever edges happen to cross.
#define FLAT_SINE 0.05f
#define FLAT_COSINE 0.99876f

// Boxes that are pressed together also touch well away from their deepest point, and such a point
// must not come and go with a slight turn. So the deeper they are, the more of a lean is ignored.
static float ignoredLean(float gap) {
    return m3Clamp(FLAT_SINE - gap / (20.0f * M3_LINEAR_SLOP), FLAT_SINE, 5.0f * FLAT_SINE);
}

// Faces within 18 degrees of each other may be flat on each other by the end of a step.
#define LANDING_COSINE 0.95f

// An axis is 4 * row + lane. Rows 0 and 1 are the face normals of sides 0 and 1. Row 2 + i, lane j
// is axis i of side 0 crossed with axis j of side 1.
enum {
    FACE_ROWS = 2,
    ROWS = 5
};

typedef struct Axes {
    m3Quad gaps[ROWS];     // -FLT_MAX for one that is not, or no longer, in the running
    m3Quad edgeOffsets[3]; // of side 1's centre along each cross product
} Axes;

static inline void measureEdges(const m3BoxPair* pair, m3Quad offset, m3Quad half0, m3Quad half1,
                                int32_t i, Axes* axes) {
    int32_t j = (i + 1) % 3, k = (i + 2) % 3;
    const m3QuadFrame* rows = &pair->frames[0];
    m3Quad along = offset[k] * rows->axes[j] - offset[j] * rows->axes[k];
    m3Quad reach0 = half0[j] * rows->spans[k] + half0[k] * rows->spans[j];
    m3Quad reach1 =
        m3QuadYzx(half1) * m3QuadZxy(rows->spans[i]) + m3QuadZxy(half1) * m3QuadYzx(rows->spans[i]);
    m3Quad gaps = (m3QuadAbs(along) - (reach0 + reach1)) * pair->edgeScales[i];
    axes->edgeOffsets[i] = along;
    axes->gaps[FACE_ROWS + i] =
        m3QuadSelect(pair->edgeScales[i] > 0.0f, gaps, m3QuadSplat(-FLT_MAX));
}

static void measureAxes(const m3BoxPair* pair, const m3PlacedBox* const boxes[2], Axes* axes) {
    const m3IntQuad isAxis = {-1, -1, -1, 0};
    for (int32_t side = 0; side < 2; ++side) {
        m3Quad gaps = m3QuadBoxGaps(boxes[0]->in[side], boxes[1]->in[side]);
        axes->gaps[side] = m3QuadSelect(isAxis, gaps, m3QuadSplat(-FLT_MAX));
    }
    m3Quad offset = m3QuadBoxCenter(boxes[1]->in[0]) - m3QuadBoxCenter(boxes[0]->in[0]);
    m3Quad half0 = m3QuadBoxHalf(boxes[0]->in[0]), half1 = m3QuadBoxHalf(boxes[1]->in[1]);
    measureEdges(pair, offset, half0, half1, 0, axes);
    measureEdges(pair, offset, half0, half1, 1, axes);
    measureEdges(pair, offset, half0, half1, 2, axes);
}

static float widestGap(const Axes* axes) {
    const m3Quad* gaps = axes->gaps;
    m3Quad edges = m3QuadMax(m3QuadMax(gaps[2], gaps[3]), gaps[4]);
    return m3QuadTop(m3QuadMax(m3QuadMax(gaps[0], gaps[1]), edges))[0];
}

// A bit for each axis with a gap of at least `least`.
static uint32_t axesFrom(const Axes* axes, float least) {
    const m3Quad* gaps = axes->gaps;
    return m3QuadBits(gaps[0] >= least) | m3QuadBits(gaps[1] >= least) << 4 |
           m3QuadBits(gaps[2] >= least) << 8 | m3QuadBits(gaps[3] >= least) << 12 |
           m3QuadBits(gaps[4] >= least) << 16;
}

// From side 0 to side 1, in the frame of side 0.
static m3Quad normalOf(const m3BoxPair* pair, const m3PlacedBox* const boxes[2], const Axes* axes,
                       int32_t axis) {
    static const m3Quad units[3] = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    int32_t row = axis >> 2, lane = axis & 3;
    m3Quad other = pair->frames[1].axes[lane];
    if (row < FACE_ROWS) {
        m3Quad offset = m3QuadBoxCenter(boxes[1]->in[row]) - m3QuadBoxCenter(boxes[0]->in[row]);
        return (offset[lane] > 0.0f ? 1.0f : -1.0f) * (row == 0 ? units[lane] : other);
    }
    int32_t i = row - FACE_ROWS;
    m3Quad cross = m3QuadYzx(units[i]) * m3QuadZxy(other) - m3QuadZxy(units[i]) * m3QuadYzx(other);
    float scale = pair->edgeScales[i][lane];
    return cross * (axes->edgeOffsets[i][lane] > 0.0f ? scale : -scale);
}

// A bit for each face normal that makes a cosine of more than `least` with the normal.
static uint32_t facesNear(const m3Quad outwards[2], float least) {
    return m3QuadBits(m3QuadAbs(outwards[0]) > least) | m3QuadBits(m3QuadAbs(outwards[1]) > least)
                                                            << 4;
}

typedef enum Outcome {
    touched, // here, or at the same features of earlier boxes
    missed,  // the features that face each other along the axis do not line up
    covered, // they do, but one of them is inside its shape
} Outcome;

// A normal on trial, as each side sees it in its own frame.
typedef struct Trial {
    m3Quad outwards[2];
    float ignored;      // the greatest component of it that is no lean
    uint32_t leans[2];  // the faces that it leans towards: bits 0 to 2 upper, 4 to 6 lower
    uint32_t barred[2]; // the faces that this trial and earlier ones have found covered
} Trial;

static void aim(Trial* trial, int32_t side, m3Quad outwards) {
    trial->outwards[side] = outwards;
    trial->leans[side] =
        m3QuadBits(outwards > trial->ignored) | m3QuadBits(outwards < -trial->ignored) << 4;
}

// Also gives the cell that it looked at.
static bool isCoveredAt(const m3BoxPair* pair, const m3PlacedBox* box, int32_t side, m3Quad point,
                        Trial* trial, m3IntQuad* cell) {
    *cell = box->cells.lower;
    if (pair->views[side] == NULL) {
        return false;
    }
    uint32_t axes = m3Cells_CoveredAxes(pair->views[side], &box->cells, point,
                                        trial->outwards[side], trial->ignored, cell);
    trial->barred[side] |= trial->leans[side] & (axes | axes << 4);
    return axes != 0;
}

static bool findPoints(const m3BoxPair* pair, const m3PlacedBox* const boxes[2], int32_t axis,
                       const Trial* trial, m3Touch* touch, m3Quad* witness) {
    uint32_t flat = facesNear(trial->outwards, FLAT_COSINE);
    if (flat != 0 || axis < 4 * FACE_ROWS) {
        int32_t face = flat != 0 ? __builtin_ctz(flat) : axis;
        return m3BoxPair_TouchFace(pair, boxes, face >> 2, face & 3, touch, witness);
    }
    uint32_t pressed = facesNear(trial->outwards, 1.0f - 0.5f * trial->ignored * trial->ignored);
    if (pressed != 0) {
        int32_t face = __builtin_ctz(pressed);
        bool touches = m3BoxPair_TouchFace(pair, boxes, face >> 2, face & 3, touch, witness);
        touch->normal = m3VecOf(trial->outwards[0]);
        return touches;
    }
    return m3BoxPair_TouchEdges(pair, boxes, (axis >> 2) - FACE_ROWS, axis & 3, trial->outwards[0],
                                touch, witness);
}

static Outcome tryAxis(const m3BoxPair* pair, const m3PlacedBox* const boxes[2], int32_t axis,
                       bool overlap, Trial* trial, m3PatchSet* set) {
    if ((trial->leans[0] & trial->barred[0]) | (trial->leans[1] & trial->barred[1])) {
        return covered;
    }
    m3Touch touch;
    uint32_t features[2] = {m3FeatureBit(trial->leans[0]), m3FeatureBit(trial->leans[1])};
    for (int32_t side = 0; side < 2; ++side) {
        if (boxes[side]->spare.covered & features[side]) {
            if (overlap) {
                isCoveredAt(pair, boxes[side], side, m3QuadSplat(0.0f), trial, touch.cells);
            }
            return covered;
        }
    }
    if ((boxes[0]->spare.shared & features[0]) | (boxes[1]->spare.shared & features[1])) {
        return touched;
    }

    m3Quad witness[2];
    if (!findPoints(pair, boxes, axis, trial, &touch, &witness[0])) {
        return missed;
    }

    witness[1] = m3PlacePoint(&pair->frames[0], witness[0]);
    for (int32_t side = 0; side < 2; ++side) {
        if (isCoveredAt(pair, boxes[side], side, witness[side], trial, &touch.cells[side])) {
            return covered;
        }
    }
    m3PatchSet_Add(set, &touch);
    return touched;
}

void m3BoxPair_Collide(const m3BoxPair* pair, const m3PlacedBox* const boxes[2], m3PatchSet* set) {
    Axes axes;
    measureAxes(pair, boxes, &axes);
    float gap = widestGap(&axes);
    if (!(gap <= pair->margin)) {
        return;
    }

    float least = m3DeepestFallback(gap) - pair->skin;
    // The lowest of the axes that tie, so a face before an edge.
    uint32_t next = axesFrom(&axes, gap - 0.1f * pair->skin);
    Trial trial;
    trial.ignored = ignoredLean(gap);
    trial.barred[0] = trial.barred[1] = 0;
    while (next != 0) {
        int32_t axis = __builtin_ctz(next);
        aim(&trial, 0, normalOf(pair, boxes, &axes, axis));
        aim(&trial, 1, -m3QuadCombine(pair->frames[0].axes, trial.outwards[0]));
        Outcome outcome = tryAxis(pair, boxes, axis, gap <= 0.0f, &trial, set);
        if (outcome == touched || (outcome == missed && gap > -pair->skin)) {
            return;
        }
        axes.gaps[axis >> 2][axis & 3] = -FLT_MAX;
        if (gap <= 0.0f) {
            next = axesFrom(&axes, m3Max(widestGap(&axes) - 0.1f * pair->skin, least));
        } else {
            // Boxes that are apart are mostly left to the solid that covers them, which is nearer.
            // But the far end of a face that is coming down flat needs its own points.
            next = axis < 4 * FACE_ROWS ? facesNear(trial.outwards, LANDING_COSINE) &
                                              axesFrom(&axes, -M3_LINEAR_SLOP)
                                        : 0;
        }
    }
}
