// Covers, rays, spans and measures of cells, against looking at every cell.
#include "cell_solid.h"

#include "collision/cells/cover.h"

enum {
    EDITS = 3000
};

// Runs a check after each of many random edits, on sets with and without a list of boxes.
static void afterEachEdit(int32_t edits, void (*check)(const Solid*, Random*)) {
    Random random = {7};
    int32_t listed = 0;
    for (int32_t done = 0; done < edits; done += 100) {
        m3Cell size = m3AddCells(randomCell(&random, (m3Cell){36, 12, 12}), (m3Cell){4, 4, 4});
        Solid* solid = makeSolid(size, randomFloat(&random, 0.05f, 0.5f));
        for (int32_t i = 0; i < 100; ++i) {
            paintAtRandom(solid, &random, 6, (uint8_t)randomInt(&random, 0, 2));
            check(solid, &random);
            listed += solid->view.boxCount > 0;
        }
        freeSolid(solid);
    }
    assert_in_range(listed, edits / 10, edits - edits / 10);
}

static m3Vec3 pointNear(const Solid* solid, Random* random) {
    m3Aabb extent = m3CellBox_Extent(rangeOf(solid), solid->view.cellSize);
    return m3MulEach(extent.upper, randomVec3(random, -0.3f, 1.3f));
}

static void checkCover(const Solid* solid, Random* random) {
    m3Vec3 a = pointNear(solid, random), b = pointNear(solid, random);
    m3QuadBox window = m3QuadBoxOf((m3Aabb){m3MinEach(a, b), m3MaxEach(a, b)});
    uint8_t covered[40 * 16 * 16] = {0};
    m3BoxCursor at;
    for (m3BoxCursor_Start(&at, &solid->view, window); m3BoxCursor_Next(&at);) {
        m3CellBox box = {m3CellOfQuad(at.cells.lower), m3CellOfQuad(at.cells.upper - 1)};
        FOR_CELLS(cell, box) {
            assert_true(valueAt(solid, cell));
            covered[slotOf(solid, cell) - solid->values] = 1;
        }
    }
    FOR_CELLS(cell, rangeOf(solid)) {
        if (valueAt(solid, cell) &&
            !m3AnyAxis(m3QuadBoxGaps(window, m3QuadBoxOf(cubeOf(solid, cell))) > -1e-5f)) {
            assert_true(covered[slotOf(solid, cell) - solid->values]);
        }
    }
}

TEST(boxesCoverTheSolidInAWindowAndNothingElse) {
    afterEachEdit(1000, checkCover);
}

typedef struct Crossing {
    double enter, exit;
    int32_t face;
} Crossing;

static Crossing crossCell(const Solid* solid, m3Cell cell, m3Vec3 origin, m3Vec3 translation) {
    int32_t lower[3];
    m3CellToArray(cell, lower);
    Crossing crossing = {-DBL_MAX, DBL_MAX, 0};
    for (int32_t axis = 0; axis < 3; ++axis) {
        double size = solid->view.cellSize, along = m3Component(translation, axis);
        double first = (lower[axis] * size - m3Component(origin, axis)) / along;
        double second = first + size / along;
        if (fmin(first, second) > crossing.enter) {
            crossing.enter = fmin(first, second);
            crossing.face = 2 * axis + (along < 0.0);
        }
        crossing.exit = fmin(crossing.exit, fmax(first, second));
    }
    return crossing;
}

typedef struct Spans {
    double lengths[3], end;
    uint8_t lastMaterial;
} Spans;

static bool addSpan(const m3LocalSpan* span, void* context) {
    Spans* spans = context;
    assert_true(span->enter > spans->end ||
                (span->enter == spans->end && span->material != spans->lastMaterial));
    assert_true(span->enter < span->exit && span->exit <= 1.0);
    spans->lengths[span->material] += span->exit - span->enter;
    spans->end = span->exit;
    spans->lastMaterial = span->material;
    return true;
}

static void checkRay(const Solid* solid, Random* random) {
    m3Vec3 origin = pointNear(solid, random);
    m3Vec3 translation = m3Sub(pointNear(solid, random), origin);
    Crossing first = {.enter = 2.0};
    m3Cell firstCell = {0, 0, 0};
    double lengths[3] = {0};
    FOR_CELLS(cell, rangeOf(solid)) {
        if (!valueAt(solid, cell)) {
            continue;
        }
        Crossing crossing = crossCell(solid, cell, origin, translation);
        double length = fmin(crossing.exit, 1.0) - fmax(crossing.enter, 0.0);
        lengths[valueAt(solid, cell)] += fmax(length, 0.0);
        if (length > 0.0 && crossing.enter >= 0.0 && crossing.enter < first.enter &&
            !valueAt(solid, m3CellBeyond(cell, crossing.face))) {
            first = crossing;
            firstCell = cell;
        }
    }

    m3LocalHit hit;
    assert_int_equal(first.enter <= 1.0,
                     m3Cells_CastRay(&solid->view, origin, translation, 1, &hit));
    if (first.enter <= 1.0) {
        assert_near(first.enter, hit.fraction, 1e-6);
        assert_near_vec(m3AlongAxis(first.face >> 1, first.face & 1 ? 1.0f : -1.0f), hit.normal, 0);
        assert_true(m3SameCell(firstCell, m3CellFromArray(hit.cell)));
        assert_false(
            m3Cells_CastRay(&solid->view, origin, translation, 0.99f * hit.fraction, &hit));
    }
    Spans spans = {0};
    m3Cells_Trace(&solid->view, origin, translation, addSpan, &spans);
    assert_near(lengths[1], spans.lengths[1], 1e-9);
    assert_near(lengths[2], spans.lengths[2], 1e-9);
}

TEST(raysAndSpansAgreeWithEveryCell) {
    afterEachEdit(EDITS, checkRay);
}

static void checkMeasures(const Solid* solid, Random* random) {
    m3Vec3 point = m3Scale(randomInt(random, 0, 3) ? 1.0f : 20.0f, pointNear(solid, random));
    m3Vec3 closest;
    assert_int_equal(solid->set.cellCount > 0, m3Cells_ClosestPoint(&solid->view, point, &closest));
    if (solid->set.cellCount == 0) {
        return;
    }
    assert_near(distanceTo(solid, point), m3Length(m3Sub(closest, point)), 1e-4);
    assert_near(0.0, distanceTo(solid, closest), 1e-5);
    assert_near(0.0, distanceTo(solid, solid->view.core), 0.0);

    m3Transform transform = {point, randomRotation(random)};
    m3Aabb bounds = m3GrowAabb(m3Cells_Bounds(&solid->view, transform), 1e-3f);
    float reach = m3Cells_Reach(&solid->view, point);
    uint8_t shadows[3][40][40] = {0};
    float cells[3] = {0};
    FOR_CELLS(cell, rangeOf(solid)) {
        if (valueAt(solid, cell)) {
            m3Aabb cube = cubeOf(solid, cell), placed = m3TransformAabb(transform, cube);
            assert_true(m3MinComponent(m3Sub(placed.lower, bounds.lower)) >= 0.0f);
            assert_true(m3MinComponent(m3Sub(bounds.upper, placed.upper)) >= 0.0f);
            assert_true(m3Length(m3Sub(cube.upper, point)) <= reach + 1e-3f);
            cells[0] += shadows[0][cell.y][cell.z]++ == 0;
            cells[1] += shadows[1][cell.x][cell.z]++ == 0;
            cells[2] += shadows[2][cell.x][cell.y]++ == 0;
        }
    }
    for (int32_t axis = 0; axis < 3; ++axis) {
        assert_near(cells[axis] * solid->view.cellSize * solid->view.cellSize,
                    m3Cells_ShadowArea(&solid->view, m3AlongAxis(axis, -1.0f)), 1e-4);
    }
}

TEST(measuresAgreeWithEveryCell) {
    afterEachEdit(600, checkMeasures);
}

TEST(aRayFromInsideHitsNoWeldedFace) {
    Solid* left = makeBlock((m3Cell){16, 16, 16}, 0.25f);
    Solid* right = makeBlock((m3Cell){16, 16, 16}, 0.25f);
    m3Vec3 origin = {-1.0f, 1.1f, 1.1f}, translation = {4.0f, 0.0f, 0.0f};
    m3LocalHit hit;
    assert_true(m3Cells_CastRay(&right->view, origin, translation, 1.0f, &hit));
    right->view.welds[0] = &left->view;
    assert_false(m3Cells_CastRay(&right->view, origin, translation, 1.0f, &hit));
    paint(left, (m3CellBox){{15, 4, 4}, {15, 4, 4}}, 0);
    assert_true(m3Cells_CastRay(&right->view, origin, translation, 1.0f, &hit));
    assert_near(0.25, hit.fraction, 0.0);
    freeSolid(left);
    freeSolid(right);
}

TEST(raysOnFacesAlongSeamsAndFromAfar) {
    Solid* block = makeBlock((m3Cell){4, 4, 4}, 0.5f);
    const m3CellView* view = &block->view;
    m3LocalHit hit;
    for (int32_t face = 0; face < 6; ++face) {
        m3Vec3 outwards = m3AlongAxis(face >> 1, face & 1 ? 1.0f : -1.0f);
        m3Vec3 onFace = m3Add(m3Splat(1.0f), outwards);
        assert_true(m3Cells_CastRay(view, onFace, m3Neg(outwards), 1.0f, &hit));
        assert_near(0.0, hit.fraction, 0.0);
        assert_false(m3Cells_CastRay(view, onFace, outwards, 1.0f, &hit));
        assert_true(
            m3Cells_CastRay(view, m3Add(onFace, outwards), m3Scale(-1e18f, outwards), 1, &hit));
        assert_near(1.0, hit.fraction * 1e18f, 1e-6);
        assert_near_vec(outwards, hit.normal, 0.0);
    }
    assert_true(m3Cells_CastRay(view, m3Splat(-1.0f), m3Splat(2.0f), 1.0f, &hit));
    assert_near(0.5, hit.fraction, 0.0);
    assert_false(m3Cells_CastRay(view, m3Splat(1.0f), M3_ZERO_VEC3, 1.0f, &hit));
    freeSolid(block);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxesCoverTheSolidInAWindowAndNothingElse),
        cmocka_unit_test(raysAndSpansAgreeWithEveryCell),
        cmocka_unit_test(measuresAgreeWithEveryCell),
        cmocka_unit_test(aRayFromInsideHitsNoWeldedFace),
        cmocka_unit_test(raysOnFacesAlongSeamsAndFromAfar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
