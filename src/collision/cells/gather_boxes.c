// Cells against cells or against a box: finds the pairs of boxes that are close enough to test.
#include "collision/cells/box_pair.h"
#include "collision/cells/cover.h"
#include "collision/cells/gather.h"

// Side 1's boxes are taken a batch at a time, and side 0 is searched around each batch.
typedef struct Batch {
    int32_t count;
    m3QuadBox bounds[2];
    uint64_t facing[2]; // each side's listed boxes that are worth a look, in every batch
    m3PlacedBox boxes[M3_LISTED_BOXES];
} Batch;

// Boxes from bricks come in batches this small, so that each batch stays in one place.
enum {
    BRICK_BATCH = 8
};

static m3QuadBox extentOf(const m3Collider* collider) {
    if (collider->type == m3_cellCollider) {
        return m3Cells_Extent(collider->cells);
    }
    return (m3QuadBox){-m3QuadOf(collider->halfExtents), m3QuadOf(collider->halfExtents)};
}

// Edges this close to parallel have no cross product worth testing: a face normal does as well.
static m3Quad inverseSines(const m3QuadFrame* rows, int32_t i) {
    m3Quad first = rows->axes[(i + 1) % 3], second = rows->axes[(i + 2) % 3];
    m3Quad squares = first * first + second * second;
    m3Quad held = m3QuadMax(squares, m3QuadSplat(1e-4f));
    m3Quad sines = {sqrtf(held[0]), sqrtf(held[1]), sqrtf(held[2]), sqrtf(held[3])};
    return m3QuadSelect(squares > 1e-4f, 1.0f / sines, m3QuadSplat(0.0f));
}

static float finestDetail(const m3Collider* collider) {
    return collider->type == m3_cellCollider ? collider->cells->cellSize
                                             : m3MinComponent(collider->halfExtents);
}

static inline m3PlacedBox place(const m3BoxPair* pair, int32_t side, m3QuadBox extent,
                                m3LatticeBox cells, m3SpareFeatures spare) {
    m3PlacedBox box;
    box.cells = cells;
    box.spare = spare;
    box.in[side] = extent;
    box.in[1 - side] = m3PlaceBox(&pair->frames[side], extent);
    return box;
}

static inline void collideWithBatch(const m3BoxPair* pair, const m3PlacedBox* box,
                                    const Batch* batch, m3PatchSet* set) {
    if (m3AnyAxis(m3QuadBoxGaps(box->in[1], batch->bounds[1]) > pair->margin)) {
        return;
    }
    uint64_t near = 0;
    for (int32_t i = 0; i < batch->count; ++i) {
        near |= (uint64_t)!m3FacesSeparate(box, &batch->boxes[i], pair->margin) << i;
    }
    for (; near != 0; near &= near - 1) {
        const m3PlacedBox* boxes[2] = {box, &batch->boxes[m3LowestBit(near)]};
        m3BoxPair_Collide(pair, boxes, set);
    }
}

static void collideBatch(m3BoxPair* pair, const m3PlacedBox* whole, Batch* batch, m3PatchSet* set) {
    batch->bounds[0] = batch->bounds[1] = M3_NO_QUAD_BOX;
    for (int32_t i = 0; i < batch->count; ++i) {
        batch->bounds[0] = m3JoinQuadBoxes(batch->bounds[0], batch->boxes[i].in[0]);
        batch->bounds[1] = m3JoinQuadBoxes(batch->bounds[1], batch->boxes[i].in[1]);
    }
    if (pair->views[0] == NULL) {
        collideWithBatch(pair, whole, batch, set);
        return;
    }
    m3BoxCursor at;
    m3BoxCursor_Start(&at, pair->views[0], m3GrowQuadBox(batch->bounds[0], pair->margin));
    at.listed &= batch->facing[0];
    while (m3BoxCursor_Next(&at)) {
        m3PlacedBox box = place(pair, 0, at.extent, at.cells, at.spare);
        collideWithBatch(pair, &box, batch, set);
    }
}

// Two lumps meet in a thin slice across the line between their centres, which most of their boxes
// do not reach. False if there is no such slice.
static bool findFacingBoxes(const m3BoxPair* pair, const m3PlacedBox wholes[2],
                            uint64_t facing[2]) {
    const m3CellView* const* views = pair->views;
    facing[0] = facing[1] = ~UINT64_C(0);
    if (views[0] == NULL || views[1] == NULL || views[0]->boxCount < 2 || views[1]->boxCount < 2) {
        return true;
    }
    m3Quad across = m3QuadBoxCenter(wholes[1].in[0]) - m3QuadBoxCenter(wholes[0].in[0]);
    m3Heights heights[2];
    m3Cells_MeasureHeights(views[0], across, &heights[0]);
    m3Cells_MeasureHeights(views[1], -m3QuadCombine(pair->frames[0].axes, across), &heights[1]);
    float span = m3Dot(m3VecOf(across), m3VecOf(pair->frames[1].origin)) -
                 pair->margin * m3Length(m3VecOf(across));
    if (heights[0].top + heights[1].top < span) {
        return false;
    }
    facing[0] = m3Cells_BoxesAbove(views[0], &heights[0], span - heights[1].top);
    facing[1] = m3Cells_BoxesAbove(views[1], &heights[1], span - heights[0].top);
    return true;
}

void m3GatherBoxes(const m3Collider* const sides[2], m3Transform oneInZero, float margin,
                   m3PatchSet* set) {
    m3BoxPair pair;
    m3Mat3 rotation = m3MatrixFromQuat(oneInZero.rotation);
    pair.frames[1] = m3MakeQuadFrame(rotation, oneInZero.position);
    pair.frames[0] = m3MakeQuadFrame(m3Transpose(rotation),
                                     m3Neg(m3MulTransposedMV(rotation, oneInZero.position)));
    const m3LatticeBox oneCell = {{0, 0, 0, 0}, {1, 1, 1, 0}};
    const m3SpareFeatures none = {0};
    m3PlacedBox wholes[2] = {place(&pair, 0, extentOf(sides[0]), oneCell, none),
                             place(&pair, 1, extentOf(sides[1]), oneCell, none)};
    if (m3FacesSeparate(&wholes[0], &wholes[1], margin)) {
        return;
    }
    for (int32_t side = 0; side < 2; ++side) {
        pair.views[side] = sides[side]->type == m3_cellCollider ? sides[side]->cells : NULL;
    }
    pair.margin = margin;
    Batch batch;
    if (!findFacingBoxes(&pair, wholes, batch.facing)) {
        return;
    }
    for (int32_t i = 0; i < 3; ++i) {
        pair.edgeScales[i] = inverseSines(&pair.frames[0], i);
    }
    float finest = m3Min(finestDetail(sides[0]), finestDetail(sides[1]));
    pair.skin = m3Min(0.1f * M3_LINEAR_SLOP, 0.05f * finest);

    if (pair.views[1] == NULL) {
        batch.count = 1;
        batch.boxes[0] = wholes[1];
        collideBatch(&pair, &wholes[0], &batch, set);
        return;
    }
    int32_t capacity = pair.views[1]->boxCount > 0 ? M3_LISTED_BOXES : BRICK_BATCH;
    m3BoxCursor at;
    m3BoxCursor_Start(&at, pair.views[1], m3GrowQuadBox(wholes[0].in[1], margin));
    at.listed &= batch.facing[1];
    for (bool more = true; more;) {
        batch.count = 0;
        while (batch.count < capacity && (more = m3BoxCursor_Next(&at))) {
            m3PlacedBox* box = &batch.boxes[batch.count];
            *box = place(&pair, 1, at.extent, at.cells, at.spare);
            batch.count += !m3AnyAxis(m3QuadBoxGaps(box->in[0], wholes[0].in[0]) > margin);
        }
        if (batch.count > 0) {
            collideBatch(&pair, &wholes[0], &batch, set);
        }
    }
}
