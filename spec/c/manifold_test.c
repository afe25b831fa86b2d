// Convex manifolds against a search of every axis, and in the poses that trouble them.
#include "collision/manifold.h"
#include "convex_shapes.h"

#define MARGIN 0.02f

static const m3Vec3 up = {0.0f, 1.0f, 0.0f};

static m3Quat turnAbout(m3Vec3 axis, float angle) {
    m3Vec3 v = m3Scale(sinf(0.5f * angle), axis);
    return (m3Quat){v.x, v.y, v.z, cosf(0.5f * angle)};
}

static m3Patch collide(const m3Collider* a, const m3Collider* b, m3Transform bInA,
                       m3PairHint* hint) {
    m3Patch patches[M3_MAX_PATCHES];
    m3PairHint fresh = 0;
    return m3Collide(a, b, bInA, MARGIN, hint ? hint : &fresh, patches) ? patches[0] : (m3Patch){0};
}

static void checkPatch(const m3Collider* a, const m3Collider* b, m3Transform bInA,
                       m3PairHint* hint) {
    m3Patch patch = collide(a, b, bInA, hint);
    float truth = signedDistance(a, b, bInA);
    bool isExact = m3IsRound(a) || m3IsRound(b) || a->type == m3_planeCollider;
    if (patch.pointCount == 0) {
        // Polyhedra may leave out a corner that is not yet over a face, and a box a graze.
        bool hasBox = a->type == m3_boxCollider;
        assert_true(truth > (hasBox ? -0.5f * M3_LINEAR_SLOP : isExact ? MARGIN : 0.0f) - 1e-5f);
        return;
    }
    assert_near(1.0, m3Length(patch.normal), 1e-5);
    float least = m3Patch_Separation(&patch);
    assert_true(truth < 0.0f || least > truth - 1e-4f);
    if (truth < 0.0f) {
        // A shallow overlap of polyhedra may settle for an axis that is only best among its
        // neighbours.
        float slack = !isExact && truth > -MARGIN ? 0.01f : 0.0011f;
        assert_near(truth, least, slack);
        if (a->type != m3_planeCollider) {
            Core coreA = placeCore(a, M3_IDENTITY_TRANSFORM), coreB = placeCore(b, bInA);
            assert_near(truth, gapAlong(&coreA, &coreB, patch.normal), slack);
        }
    }

    // A capsule's ends borrow the patch's normal, which may be a little off their own.
    float astray = 0.004f + 0.05f * m3Max(m3CoreRadius(a), m3CoreRadius(b));
    for (int32_t i = 0; i < patch.pointCount; i++) {
        m3PatchPoint point = patch.points[i];
        m3Vec3 half = m3Scale(0.5f * point.separation, patch.normal);
        assert_true(point.separation <= MARGIN);
        assert_near(0.0, distanceTo(a, m3Sub(point.position, half)), astray);
        assert_near(0.0, distanceTo(b, m3InvTransformPoint(bInA, m3Add(point.position, half))),
                    astray);
        for (int32_t k = 0; k < i; k++) {
            assert_int_not_equal(point.id, patch.points[k].id);
        }
    }
}

// Moves B out along a direction, to where the two are `gap` apart.
static m3Transform placeAtGap(const m3Collider* a, const m3Collider* b, m3Quat rotation,
                              m3Vec3 away, float gap) {
    m3Transform bInA = {m3Scale(4.0f, away), rotation};
    if (a->type == m3_planeCollider) {
        bInA.position = m3MulAdd(bInA.position, gap - signedDistance(a, b, bInA), a->plane.normal);
        return bInA;
    }
    m3Distance apart = m3CoreDistance(a, b, bInA);
    float radii = m3CoreRadius(a) + m3CoreRadius(b);
    for (int32_t i = 0; i < 6 && apart.distance > radii + 0.002f; i++) {
        bInA.position = m3MulAdd(bInA.position, radii + 0.001f - apart.distance, away);
        apart = m3CoreDistance(a, b, bInA);
    }
    bInA.position = m3MulAdd(bInA.position, gap + radii - apart.distance, apart.normal);
    return bInA;
}

TEST(everyPairMatchesASearchOfAllAxes) {
    Random random = {1};
    for (int32_t trial = 0; trial < 4000; trial++) {
        m3Collider a = randomCollider(&random, (m3ColliderType)(trial % 5));
        m3Collider b = randomCollider(&random, (m3ColliderType)(trial / 5 % 4));
        m3Quat rotation = randomRotation(&random);
        if (randomInt(&random, 0, 2) == 0) {
            float angle = powf(10.0f, randomFloat(&random, -8.0f, -1.0f));
            rotation = turnAbout(randomDirection(&random), angle);
        }
        m3Vec3 away = randomDirection(&random);
        m3Transform bInA = placeAtGap(&a, &b, rotation, away, randomFloat(&random, -0.03f, 0.03f));
        m3PairHint hint = (m3PairHint)randomBits(&random);
        for (int32_t step = 0; step < 3; step++) {
            checkPatch(&a, &b, bInA, &hint);
            bInA.position = m3Add(bInA.position, randomVec3(&random, -0.01f, 0.01f));
            bInA.rotation = m3MulQuat(turnAbout(randomDirection(&random), 0.01f), bInA.rotation);
        }
        checkPatch(&a, &b, (m3Transform){randomVec3(&random, -0.3f, 0.3f), rotation}, &hint);
        freeCollider(&a);
        freeCollider(&b);
    }
}

TEST(shapesInTheSamePlaceFindAWayOut) {
    m3Collider shapes[] = {sphereCollider(0.5f), capsuleCollider(1.0f, 0.5f),
                           boxCollider(0.5f, 0.5f, 0.5f), boxShapedHull(m3Splat(0.5f))};
    for (int32_t i = 0; i < 16; i++) {
        m3Patch patch = collide(&shapes[i % 4], &shapes[i / 4], M3_IDENTITY_TRANSFORM, NULL);
        assert_near(1.0, m3Length(patch.normal), 1e-6);
        assert_near(-1.0, m3Patch_Separation(&patch), 1e-6);
    }
    freeCollider(&shapes[3]);
}

static float areaOf(const m3Patch* patch) {
    const m3PatchPoint* p = patch->points;
    return 0.5f * m3Length(m3Cross(m3Sub(p[2].position, p[0].position),
                                   m3Sub(p[3].position, p[1].position)));
}

static uint64_t idsOf(const m3Patch* patch) {
    uint64_t sum = 0;
    for (int32_t i = 0; i < patch->pointCount; i++) {
        sum += m3Scramble(patch->points[i].id);
    }
    return sum;
}

TEST(stackedCubesKeepFourSpreadPointsAndTheirIdsUnderJitter) {
    Random random = {2};
    m3Collider cubes[] = {boxCollider(0.5f, 0.5f, 0.5f), boxShapedHull(m3Splat(0.5f))};
    const struct {
        float shift, twist, area;
    } poses[] = {{0.0f, 0.0f, 1.0f}, {0.5f, 0.0f, 0.5f}, {0.0f, M3_PI / 4, 0.585f}};
    for (int32_t i = 0; i < 12; i++) {
        m3PairHint hint = 0;
        uint64_t ids = 0;
        for (int32_t step = 0; step < 200; step++) {
            m3Vec3 position = m3Add((m3Vec3){poses[i / 4].shift, 0.999f, 0.0f},
                                    randomVec3(&random, -1e-4f, 1e-4f));
            m3Quat rotation = m3MulQuat(turnAbout(randomDirection(&random), 1e-4f),
                                        turnAbout(up, poses[i / 4].twist));
            m3Patch patch = collide(&cubes[i & 1], &cubes[i >> 1 & 1],
                                    (m3Transform){position, rotation}, &hint);
            assert_int_equal(patch.pointCount, 4);
            assert_near_vec(up, patch.normal, 2e-4);
            assert_near(poses[i / 4].area, areaOf(&patch), 0.01);
            ids = step == 0 ? idsOf(&patch) : ids;
            assert_int_equal(idsOf(&patch), ids);
        }
    }
    freeCollider(&cubes[1]);
}

TEST(cubesThatMeetOnlyAlongAnEdgeHaveNoContact) {
    Random random = {3};
    m3Collider cube = boxCollider(0.5f, 0.5f, 0.5f);
    for (int32_t i = 0; i < 500; i++) {
        m3Quat rotation = turnAbout(randomDirection(&random), 5e-4f);
        m3Vec3 position = m3Add((m3Vec3){1.0f, 1.0f, 0.0f}, randomVec3(&random, -1e-3f, 1e-3f));
        assert_int_equal(collide(&cube, &cube, (m3Transform){position, rotation}, NULL).pointCount,
                         0);

        // Sliding a millimetre deep onto the next box of a floor, it may only be held up.
        position = (m3Vec3){randomFloat(&random, 0.97f, 1.03f), 0.999f, 0.2f};
        m3Patch patch = collide(&cube, &cube, (m3Transform){position, rotation}, NULL);
        assert_true(patch.pointCount > 0 ? patch.normal.y > 0.999f : position.x > 0.99f);
    }
}

TEST(aTileLiesTrueOnAVastGroundInEitherOrder) {
    Random random = {4};
    m3Collider grounds[] = {boxCollider(1e4f, 1.0f, 1e4f),
                            boxShapedHull((m3Vec3){1e4f, 1.0f, 1e4f})};
    m3Collider pieces[] = {boxCollider(0.15f, 0.005f, 0.15f),
                           boxShapedHull((m3Vec3){0.15f, 0.005f, 0.15f}),
                           capsuleCollider(0.15f, 0.005f)};
    for (int32_t i = 0; i < 600; i++) {
        m3Quat tilt = turnAbout(randomDirection(&random), i % 5 ? 1e-4f : 0.0f);
        m3Transform at = {{3.0f, 1.0049f, -7.0f}, m3MulQuat(tilt, turnAbout(up, (float)i))};
        m3Patch patch = collide(&grounds[i % 2], &pieces[i % 3], at, NULL);
        m3Patch swapped = collide(&pieces[i % 3], &grounds[i % 2], m3InvertTransform(at), NULL);
        assert_int_equal(patch.pointCount, i % 3 == 2 ? 2 : 4);
        assert_int_equal(swapped.pointCount, patch.pointCount);
        assert_near_vec(up, patch.normal, 2e-4);
        assert_near_vec(m3Neg(up), swapped.normal, 2e-4);
        assert_near(-1e-4, m3Patch_Separation(&patch), 5e-5);
        assert_near(-1e-4, m3Patch_Separation(&swapped), 5e-5);
    }
    freeCollider(&grounds[1]);
    freeCollider(&pieces[1]);
}

TEST(aCapsuleAlongAnEdgeOrACapsuleIsHeldAtBothEnds) {
    m3Collider capsule = capsuleCollider(1.0f, 0.25f), box = boxCollider(0.5f, 0.5f, 0.5f);
    float corner = 0.5f + 0.25f * sqrtf(0.5f);
    m3Patch patches[] = {
        collide(&box, &capsule, (m3Transform){{0.0f, corner, corner}, M3_IDENTITY_QUAT}, NULL),
        collide(&capsule, &capsule, (m3Transform){{1.0f, 0.5f, 0.0f}, M3_IDENTITY_QUAT}, NULL)};
    for (int32_t i = 0; i < 2; i++) {
        assert_int_equal(patches[i].pointCount, 2);
        assert_near(1.0, patches[i].points[1].position.x - patches[i].points[0].position.x, 1e-5);
        assert_near(0.0, m3Patch_Separation(&patches[i]), 1e-5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everyPairMatchesASearchOfAllAxes),
        cmocka_unit_test(shapesInTheSamePlaceFindAWayOut),
        cmocka_unit_test(stackedCubesKeepFourSpreadPointsAndTheirIdsUnderJitter),
        cmocka_unit_test(cubesThatMeetOnlyAlongAnEdgeHaveNoContact),
        cmocka_unit_test(aTileLiesTrueOnAVastGroundInEitherOrder),
        cmocka_unit_test(aCapsuleAlongAnEdgeOrACapsuleIsHeldAtBothEnds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
