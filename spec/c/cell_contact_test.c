// Contacts and impacts with cells, against treating each cell as a box of its own.
#include "cell_solid.h"

#include "collision/convex.h"

#define MARGIN 0.02f
#define DEPTH 0.004f

static m3Vec3 middleOf(m3Aabb box) {
    return m3Lerp(box.lower, box.upper, 0.5f);
}

static m3Transform moved(m3Vec3 position) {
    return (m3Transform){position, M3_IDENTITY_QUAT};
}

static m3Collider boxCollider(m3Vec3 halfExtents) {
    return (m3Collider){.type = m3_boxCollider, .halfExtents = halfExtents};
}

// The widest gap along the fifteen axes that can separate two boxes.
static float gapBetweenBoxes(m3Vec3 halfA, m3Vec3 halfB, m3Transform bInA) {
    m3Vec3 axes[15];
    for (int32_t i = 0; i < 3; ++i) {
        axes[i] = m3AlongAxis(i, 1.0f);
        axes[3 + i] = m3Rotate(bInA.rotation, axes[i]);
    }
    for (int32_t i = 0; i < 9; ++i) {
        axes[6 + i] = m3Normalize(m3Cross(axes[i / 3], axes[3 + i % 3]));
    }
    float widest = -FLT_MAX;
    for (int32_t i = 0; i < 15; ++i) {
        float reach = m3Dot(halfA, m3AbsEach(axes[i])) +
                      m3Dot(halfB, m3AbsEach(m3InvRotate(bInA.rotation, axes[i])));
        widest = m3Max(widest, m3Abs(m3Dot(bInA.position, axes[i])) - reach);
    }
    return widest;
}

// The least separation of any one cell from a convex shape, or MARGIN.
static float gapToConvex(const Solid* solid, const m3Collider* convex, m3Transform place) {
    m3Aabb bounds = m3GrowAabb(m3Collider_Bounds(convex, place), MARGIN);
    m3Vec3 lower = m3Scale(1.0f / solid->view.cellSize, bounds.lower);
    m3Vec3 upper = m3Scale(1.0f / solid->view.cellSize, bounds.upper);
    m3CellBox near = m3CellBox_Intersect(
        rangeOf(solid),
        (m3CellBox){{m3FloorToInt(lower.x), m3FloorToInt(lower.y), m3FloorToInt(lower.z)},
                    {m3FloorToInt(upper.x), m3FloorToInt(upper.y), m3FloorToInt(upper.z)}});
    m3Collider cube = boxCollider(m3Splat(0.5f * solid->view.cellSize));
    float least = MARGIN;
    if (m3CellBox_IsEmpty(near)) {
        return least;
    }
    FOR_CELLS(cell, near) {
        m3Transform inCube = {m3Sub(place.position, middleOf(cubeOf(solid, cell))), place.rotation};
        m3PairHint hint = 0;
        m3Patch patch;
        if (!valueAt(solid, cell)) {
            continue;
        }
        if (convex->type == m3_boxCollider) {
            least = m3Min(least, gapBetweenBoxes(cube.halfExtents, convex->halfExtents, inCube));
        } else if (m3CollideConvex(&cube, convex, inCube, MARGIN, &hint, &patch)) {
            for (int32_t i = 0; i < patch.pointCount; ++i) {
                least = m3Min(least, patch.points[i].separation);
            }
        }
    }
    return least;
}

// What meets the cells: a convex collider, or the collider of `solid`.
typedef struct Other {
    m3Collider collider;
    const Solid* solid;
} Other;

static float gapTo(const Solid* solid, const Other* other, m3Transform place) {
    if (other->solid == NULL) {
        return gapToConvex(solid, &other->collider, place);
    }
    m3Collider cube = boxCollider(m3Splat(0.5f * other->solid->view.cellSize));
    float least = MARGIN;
    FOR_CELLS(cell, rangeOf(other->solid)) {
        if (valueAt(other->solid, cell)) {
            m3Transform cubePlace =
                m3MulTransforms(place, moved(middleOf(cubeOf(other->solid, cell))));
            least = m3Min(least, gapToConvex(solid, &cube, cubePlace));
        }
    }
    return least;
}

static float distanceToOther(const Other* other, m3Vec3 point) {
    m3Vec3 closest;
    assert_true(m3Collider_ClosestPoint(&other->collider, point, &closest));
    return m3Length(m3Sub(closest, point));
}

// Moves the other shape in from afar until it is about DEPTH deep.
static bool bringTogether(const Solid* solid, const Other* other, Random* random,
                          m3Transform* place) {
    m3Vec3 target = middleOf(m3CellBox_Extent(rangeOf(solid), solid->view.cellSize));
    m3Vec3 away = m3Normalize(randomVec3(random, -1.0f, 1.0f));
    place->rotation = randomRotation(random);
    float distance = m3Length(target) + m3Collider_Reach(&other->collider, M3_ZERO_VEC3) + MARGIN;
    while (distance > 0.0f) {
        place->position = m3MulAdd(target, distance, away);
        float gap = gapTo(solid, other, *place);
        if (gap < -0.5f * DEPTH) {
            return true;
        }
        distance -= gap + DEPTH;
    }
    return false;
}

static float deepestOf(const m3Patch* patch) {
    float least = FLT_MAX;
    for (int32_t i = 0; i < patch->pointCount; ++i) {
        least = m3Min(least, patch->points[i].separation);
    }
    return least;
}

static void checkContact(const Solid* solid, const Other* other, Random* random) {
    m3Transform place;
    if (!bringTogether(solid, other, random, &place)) {
        return;
    }
    m3Patch patches[M3_MAX_PATCHES], reversed[M3_MAX_PATCHES];
    int32_t count = m3Cells_Collide(&solid->collider, &other->collider, place, MARGIN, patches);
    assert_true(count > 0);
    float gap = gapTo(solid, other, place);
    assert_near(gap, deepestOf(&patches[0]), 0.5f * DEPTH);
    // A capsule's two points share one normal, so each may lie a little to one side.
    float lean =
        other->collider.type == m3_capsuleCollider ? 0.2f * m3CoreRadius(&other->collider) : 0;
    for (const m3Patch* patch = patches; patch < patches + count; ++patch) {
        assert_near(1.0, m3Length(patch->normal), 1e-4);
        assert_in_range(patch->pointCount, 1, M3_PATCH_POINTS);
        assert_in_range(patch->materialA, 1, 2);
        for (const m3PatchPoint* at = patch->points; at < patch->points + patch->pointCount; ++at) {
            m3Vec3 onSolid = m3MulAdd(at->position, -0.5f * at->separation, patch->normal);
            m3Vec3 onOther = m3MulAdd(at->position, 0.5f * at->separation, patch->normal);
            assert_near(0.0, distanceTo(solid, onSolid), M3_LINEAR_SLOP + lean);
            assert_near(0.0, distanceToOther(other, m3InvTransformPoint(place, onOther)),
                        M3_LINEAR_SLOP);
            assert_true(at->separation <= MARGIN + 1e-4f && at->separation > gap - 0.5f * DEPTH);
        }
    }

    m3Transform back = m3InvertTransform(place);
    assert_true(m3Cells_Collide(&other->collider, &solid->collider, back, MARGIN, reversed) > 0);
    assert_near(deepestOf(&patches[0]), deepestOf(&reversed[0]), 0.25f * DEPTH);
    assert_in_range(reversed[0].materialB, 1, 2);
}

static Solid* randomSolid(Random* random, int32_t trial) {
    return trial % 4 == 0 ? makeRagged(random, 12, 0.1f, 150) : makeRagged(random, 6, 0.1f, 12);
}

TEST(convexShapesTouchCellsAsTheyWouldEachCube) {
    Random random = {1};
    for (int32_t trial = 0; trial < 300; ++trial) {
        Solid* solid = randomSolid(&random, trial);
        m3Vec3 points[10];
        for (int32_t i = 0; i < 10; ++i) {
            points[i] = randomVec3(&random, -0.25f, 0.25f);
        }
        m3Allocator allocator = {0};
        m3Hull* hull = NULL;
        const char* reason = NULL;
        assert_int_equal(m3_success, m3BuildHull(&allocator, points, 10, &hull, &reason));
        float radius = randomFloat(&random, 0.02f, 0.3f);
        const m3Collider colliders[] = {
            {.type = m3_sphereCollider, .sphere = {points[0], radius}},
            {.type = m3_capsuleCollider, .capsule = {points[0], points[1], 0.5f * radius}},
            boxCollider(randomVec3(&random, 0.02f, 0.5f)),
            {.type = m3_hullCollider, .hull = hull}};
        for (int32_t i = 0; i < 4; ++i) {
            checkContact(solid, &(Other){colliders[i], NULL}, &random);
        }
        m3FreeHull(&allocator, hull);
        freeSolid(solid);
    }
}

TEST(cellsTouchCellsOfAnySizeAsEachPairOfCubesWould) {
    Random random = {2};
    for (int32_t trial = 0; trial < 200; ++trial) {
        Solid* solid = randomSolid(&random, trial);
        Solid* piece = trial % 40 == 0
                           ? makeRagged(&random, 11, 0.1f, 150)
                           : makeRagged(&random, 5, randomFloat(&random, 0.04f, 0.2f), 8);
        checkContact(solid, &(Other){piece->collider, piece}, &random);
        freeSolid(piece);
        freeSolid(solid);
    }
}

// Lowers the other shape, nearly level, until it is about DEPTH deep.
static m3Transform layDown(const Solid* ground, const Other* other, Random* random) {
    const float most = 0.04f;
    m3Quat tilt = {randomFloat(random, -most, most), 0, randomFloat(random, -most, most), 1};
    m3Quat heading = {0, randomFloat(random, -1, 1), 0, 1};
    m3Transform place = {{randomFloat(random, 0.8f, 1.6f), 0.45f, randomFloat(random, 0.8f, 1.6f)},
                         m3NormalizeQuat(m3MulQuat(tilt, heading))};
    float gap = MARGIN;
    while (gap > -0.9f * DEPTH) {
        place.position.y -= gap + DEPTH;
        gap = gapTo(ground, other, place);
    }
    return place;
}

TEST(whatLiesNearlyFlatAcrossAStepTouchesItsEdge) {
    Random random = {7};
    m3Vec3 points[16];
    for (int32_t i = 0; i < 16; ++i) {
        float angle = 0.39f * (float)(i & ~1);
        points[i] = (m3Vec3){0.4f * cosf(angle), i % 2 ? 0.05f : -0.05f, 0.4f * sinf(angle)};
    }
    m3Allocator allocator = {0};
    m3Hull* hull = NULL;
    const char* reason = NULL;
    assert_int_equal(m3_success, m3BuildHull(&allocator, points, 16, &hull, &reason));
    Solid* shard = makeBlock((m3Cell){5, 1, 5}, 0.1f);
    paint(shard, (m3CellBox){{2, 0, 3}, {4, 0, 4}}, 0);
    paint(shard, (m3CellBox){{4, 0, 1}, {4, 0, 4}}, 0);
    const Other others[] = {
        {{.type = m3_capsuleCollider, .capsule = {{-0.4f, 0, 0}, {0.4f, 0, 0}, 0.08f}}, NULL},
        {{.type = m3_hullCollider, .hull = hull}, NULL},
        {boxCollider((m3Vec3){0.4f, 0.05f, 0.2f}), NULL},
        {shard->collider, shard}};
    for (int32_t trial = 0; trial < 400; ++trial) {
        Solid* ground = makeBlock((m3Cell){24, 3, 24}, 0.1f);
        for (int32_t i = 0; i < (trial % 2 ? 12 : 60); ++i) {
            m3Cell corner = randomCell(&random, (m3Cell){24, 1, 24});
            m3Cell sides = randomCell(&random, trial % 2 ? (m3Cell){14, 1, 14} : (m3Cell){5, 1, 5});
            corner.y = 2;
            paint(ground, (m3CellBox){corner, m3AddCells(corner, sides)}, 0);
        }
        for (const Other* other = others; other < others + 4; ++other) {
            m3Transform place = layDown(ground, other, &random);
            m3Patch patches[M3_MAX_PATCHES];
            assert_true(
                m3Cells_Collide(&ground->collider, &other->collider, place, MARGIN, patches) > 0);
            assert_near(gapTo(ground, other, place), deepestOf(&patches[0]), 0.5f * DEPTH);
        }
        freeSolid(ground);
    }
    freeSolid(shard);
    m3FreeHull(&allocator, hull);
}

TEST(aPlaneTouchesTheLowestCorner) {
    Random random = {3};
    for (int32_t trial = 0; trial < 200; ++trial) {
        Solid* solid = randomSolid(&random, trial);
        m3Transform place = {M3_ZERO_VEC3, randomRotation(&random)};
        float lowest = FLT_MAX;
        FOR_CELLS(cell, rangeOf(solid)) {
            if (valueAt(solid, cell)) {
                lowest = m3Min(lowest, m3TransformAabb(place, cubeOf(solid, cell)).lower.y);
            }
        }
        m3Collider plane = {.type = m3_planeCollider, .plane = {{0, 1, 0}, lowest + DEPTH}};
        m3Patch patches[M3_MAX_PATCHES];
        assert_int_equal(1, m3Cells_Collide(&plane, &solid->collider, place, MARGIN, patches));
        assert_near(-DEPTH, deepestOf(&patches[0]), 0.1f * M3_LINEAR_SLOP);
        place.position.y = DEPTH + 1.01f * MARGIN;
        assert_int_equal(0, m3Cells_Collide(&plane, &solid->collider, place, MARGIN, patches));
        freeSolid(solid);
    }
}

// A level top at y = 1 over an underside so ragged that it has no list.
static Solid* makeFloor(Random* random) {
    Solid* floor = makeBlock((m3Cell){48, 10, 24}, 0.1f);
    for (int32_t i = 0; i < 300; ++i) {
        m3Cell top = randomCell(random, (m3Cell){48, 9, 24});
        paint(floor, (m3CellBox){{top.x, 0, top.z}, top}, 0);
    }
    assert_int_equal(0, floor->view.boxCount);
    return floor;
}

TEST(whatSlidesOverSeamsFeelsOneLevelPatch) {
    Random random = {4};
    Solid* floor = makeFloor(&random);
    Solid* block = makeBlock((m3Cell){4, 4, 4}, 0.1f);
    const struct {
        m3Collider collider;
        float height;
        int32_t points;
    } sliders[] = {
        {{.type = m3_sphereCollider, .sphere = {{0, 0, 0}, 0.1f}}, 0.1f, 1},
        {{.type = m3_capsuleCollider, .capsule = {{-0.3f, 0, 0}, {0.3f, 0, 0}, 0.1f}}, 0.1f, 2},
        {boxCollider(m3Splat(0.2f)), 0.2f, 4},
        {block->collider, 0.0f, 4}};
    for (int32_t trial = 0; trial < 8000; ++trial) {
        const m3Collider* slider = &sliders[trial % 4].collider;
        m3Quat heading =
            m3NormalizeQuat((m3Quat){0, trial & 4 ? randomFloat(&random, 0, 1) : 0, 0, 1});
        m3Vec3 position = {0.7f + 0.0004f * (float)trial, 0.999f + sliders[trial % 4].height,
                           randomFloat(&random, 0.7f, 1.7f)};
        m3Patch patches[M3_MAX_PATCHES];
        assert_int_equal(1, m3Cells_Collide(&floor->collider, slider,
                                            (m3Transform){position, heading}, 0.1f, patches));
        assert_near_vec(((m3Vec3){0, 1, 0}), patches[0].normal, 0.0015);
        assert_near(-0.001, deepestOf(&patches[0]), 1e-5);
        assert_int_equal(sliders[trial % 4].points, patches[0].pointCount);

        m3Sweep sweep = {M3_ZERO_VEC3, position, m3Add(position, (m3Vec3){0.5f, 0, 0.1f}), heading,
                         heading};
        assert_near(1.0, m3Cells_TimeOfImpact(&floor->collider, slider, &sweep), 0.0);
    }
    freeSolid(block);
    freeSolid(floor);
}

TEST(aSlidingBlockKeepsTheIdsOfItsCorners) {
    Random random = {5};
    Solid* floor = makeFloor(&random);
    Solid* block = makeBlock((m3Cell){5, 2, 5}, 0.1f);
    uint32_t sums[2] = {0};
    for (int32_t step = 0; step < 300; ++step) {
        m3Transform place = moved((m3Vec3){0.505f + 0.01f * (float)step, 0.999f, 0.55f});
        m3Patch patches[M3_MAX_PATCHES];
        assert_int_equal(
            1, m3Cells_Collide(&floor->collider, &block->collider, place, MARGIN, patches));
        sums[step > 0] = 0;
        for (int32_t i = 0; i < patches[0].pointCount; ++i) {
            sums[step > 0] += patches[0].points[i].id;
        }
        assert_int_equal(sums[0], sums[step > 0]);
    }
    freeSolid(block);
    freeSolid(floor);
}

TEST(crossedPlanksAndFlushBlocksGetFourPoints) {
    Solid* alongX = makeBlock((m3Cell){20, 1, 2}, 0.1f);
    Solid* alongZ = makeBlock((m3Cell){2, 1, 20}, 0.1f);
    const m3Collider* uppers[2] = {&alongZ->collider, &alongX->collider};
    const m3Vec3 places[2] = {{0.9f, 0.099f, -0.9f}, {0.0f, 0.099f, 0.0f}};
    for (int32_t i = 0; i < 2; ++i) {
        m3Patch patches[M3_MAX_PATCHES];
        assert_int_equal(
            1, m3Cells_Collide(&alongX->collider, uppers[i], moved(places[i]), MARGIN, patches));
        assert_near_vec(((m3Vec3){0, 1, 0}), patches[0].normal, 0.0);
        assert_int_equal(4, patches[0].pointCount);
    }
    freeSolid(alongX);
    freeSolid(alongZ);
}

TEST(aPegInItsExactHoleMeetsOnlyTheSides) {
    Solid* plate = makeBlock((m3Cell){12, 12, 12}, 0.1f);
    paint(plate, (m3CellBox){{6, 0, 6}, {8, 11, 8}}, 0);
    Solid* peg = makeBlock((m3Cell){3, 5, 3}, 0.1f);
    for (int32_t step = 0; step < 400; ++step) {
        m3Transform place = moved((m3Vec3){0.6f, 1.3f - 0.005f * (float)step, 0.6f});
        m3Patch patches[M3_MAX_PATCHES];
        int32_t count = m3Cells_Collide(&plate->collider, &peg->collider, place, MARGIN, patches);
        assert_true(count == 4 || place.position.y > 1.19f || place.position.y < -0.49f);
        for (int32_t i = 0; i < count; ++i) {
            assert_near(0.0, patches[i].normal.y, 0.0);
            assert_near(0.0, deepestOf(&patches[i]), 1e-6);
        }
    }
    freeSolid(peg);
    freeSolid(plate);
}

TEST(aBuriedBallIsLedToTheNearestOpenFace) {
    Solid* chunk = makeBlock((m3Cell){16, 16, 16}, 0.5f);
    m3Collider ball = {.type = m3_sphereCollider, .sphere = {{0, 0, 0}, 0.2f}};
    for (int32_t face = 0; face < 6; ++face) {
        m3Vec3 outwards = m3AlongAxis(face >> 1, face & 1 ? 1.0f : -1.0f);
        m3Transform place = moved(m3MulAdd(m3Splat(4.0f), 3.4f, outwards));
        m3Patch patches[M3_MAX_PATCHES];
        assert_int_equal(1, m3Cells_Collide(&chunk->collider, &ball, place, MARGIN, patches));
        assert_near_vec(outwards, patches[0].normal, 0.0);
        assert_near(-0.8, deepestOf(&patches[0]), 1e-5);

        Solid* neighbour = makeBlock((m3Cell){16, 16, 16}, 0.5f);
        chunk->view.welds[face] = &neighbour->view;
        assert_int_equal(1, m3Cells_Collide(&chunk->collider, &ball, place, MARGIN, patches));
        assert_near(0.0, m3Dot(outwards, patches[0].normal), 0.0);
        assert_near(-1.0, deepestOf(&patches[0]), 0.0);
        chunk->view.welds[face] = NULL;
        freeSolid(neighbour);
    }
    freeSolid(chunk);
}

TEST(aSweepStopsAtTheFirstCellsInItsWay) {
    Random random = {6};
    for (int32_t trial = 0; trial < 200; ++trial) {
        Solid* solid = randomSolid(&random, trial);
        Solid* sheet = makeBlock((m3Cell){3, 1, 3}, 0.05f);
        Other ball = {{.type = m3_sphereCollider, .sphere = {{0, 0, 0}, 0.08f}}, NULL};
        Other other = trial & 1 ? ball : (Other){sheet->collider, sheet};
        m3Vec3 away = m3Scale(2.0f, m3Normalize(randomVec3(&random, -1.0f, 1.0f)));
        m3Quat rotation = randomRotation(&random);
        m3Sweep sweep = {M3_ZERO_VEC3, m3Add(solid->view.core, away), m3Sub(solid->view.core, away),
                         rotation, m3LerpQuat(rotation, randomRotation(&random), 0.2f)};
        float fraction = m3Cells_TimeOfImpact(&solid->collider, &other.collider, &sweep);
        assert_true(fraction < 0.5f);
        assert_true(gapTo(solid, &other, m3SweepAt(&sweep, fraction)) <= 1.5f * M3_LINEAR_SLOP);
        for (int32_t i = 1; i <= 100; ++i) {
            float before = 0.01f * (float)i * fraction;
            assert_true(gapTo(solid, &other, m3SweepAt(&sweep, before)) > -0.05f);
        }
        freeSolid(sheet);
        freeSolid(solid);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convexShapesTouchCellsAsTheyWouldEachCube),
        cmocka_unit_test(cellsTouchCellsOfAnySizeAsEachPairOfCubesWould),
        cmocka_unit_test(whatLiesNearlyFlatAcrossAStepTouchesItsEdge),
        cmocka_unit_test(aPlaneTouchesTheLowestCorner),
        cmocka_unit_test(whatSlidesOverSeamsFeelsOneLevelPatch),
        cmocka_unit_test(aSlidingBlockKeepsTheIdsOfItsCorners),
        cmocka_unit_test(crossedPlanksAndFlushBlocksGetFourPoints),
        cmocka_unit_test(aPegInItsExactHoleMeetsOnlyTheSides),
        cmocka_unit_test(aBuriedBallIsLedToTheNearestOpenFace),
        cmocka_unit_test(aSweepStopsAtTheFirstCellsInItsWay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
