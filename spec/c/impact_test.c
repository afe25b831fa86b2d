// Time of impact between convex colliders: nothing passes through, and nothing that slides stops.
#include "convex_shapes.h"

static m3Sweep straight(m3Vec3 from, m3Vec3 to) {
    return (m3Sweep){M3_ZERO_VEC3, from, to, M3_IDENTITY_QUAT, M3_IDENTITY_QUAT};
}

// Each 0.1 m thick.
static void makeShots(m3Collider shots[4]) {
    shots[0] = sphereCollider(0.05f);
    shots[1] = capsuleCollider(0.1f, 0.05f);
    shots[2] = boxCollider(0.05f, 0.05f, 0.05f);
    shots[3] = boxShapedHull(m3Splat(0.05f));
}

TEST(aSweepStopsAtATouchBeforeItGoesDeep) {
    Random random = {1};
    int32_t impacts = 0;
    for (int32_t trial = 0; trial < 1500; trial++) {
        m3Collider a = randomCollider(&random, (m3ColliderType)(trial % 5));
        m3Collider b = randomCollider(&random, (m3ColliderType)(trial / 5 % 4));
        m3Vec3 from =
            m3Scale(3.5f, a.type == m3_planeCollider ? a.plane.normal : randomDirection(&random));
        m3Sweep sweep =
            straight(from, m3Sub(randomVec3(&random, -1.5f, 1.5f), m3Scale(0.5f, from)));
        sweep.localPivot = randomVec3(&random, -0.2f, 0.2f);
        sweep.rotation1 = randomRotation(&random);
        sweep.rotation2 =
            m3LerpQuat(sweep.rotation1, randomRotation(&random), trial % 3 ? 0.3f : 0.0f);

        float fraction = m3TimeOfImpact(&a, &b, &sweep);
        if (fraction < 1.0f) {
            impacts++;
            assert_near(0.0, signedDistance(&a, &b, m3SweepAt(&sweep, fraction)), M3_LINEAR_SLOP);
        }
        for (int32_t i = 0; i <= 30; i++) {
            assert_true(signedDistance(&a, &b, m3SweepAt(&sweep, fraction * (float)i / 30.0f)) >
                        -0.012f);
        }
        freeCollider(&a);
        freeCollider(&b);
    }
    assert_in_range(impacts, 500, 1400);
}

TEST(aShotDrivenIntoAThinWallStepAfterStepNeverPasses) {
    m3Collider shots[4], wall = boxCollider(2.0f, 0.01f, 2.0f);
    makeShots(shots);
    for (int32_t i = 0; i < 16; i++) {
        static const float starts[4] = {3.0f, 0.061f, 0.06f, 0.055f};
        m3Vec3 position = {0.3f, starts[i / 4], 0.0f};
        for (int32_t step = 0; step < 50; step++) {
            m3Sweep sweep = straight(position, m3Add(position, (m3Vec3){0.5f, -5.0f, 0.0f}));
            position = m3SweepAt(&sweep, m3TimeOfImpact(&wall, &shots[i % 4], &sweep)).position;
            assert_near(0.04, position.y, 0.025);
        }
    }
    freeCollider(&shots[3]);
}

TEST(slidingAlongAFloorAndOntoTheNextIsNoImpact) {
    Random random = {2};
    m3Collider shots[4];
    makeShots(shots);
    m3Collider floors[] = {boxCollider(1.0f, 1.0f, 1.0f),
                           boxShapedHull(m3Splat(1.0f)),
                           boxCollider(1e4f, 1.0f, 1e4f),
                           {.type = m3_planeCollider, .plane = {{0.0f, 1.0f, 0.0f}, 1.0f}}};
    for (int32_t i = 0; i < 3200; i++) {
        m3Vec3 from = randomVec3(&random, -3.0f, 3.0f), to = randomVec3(&random, -3.0f, 3.0f);
        from.y = randomFloat(&random, 1.046f, 1.054f);
        to.y = randomFloat(&random, 1.046f, 1.054f);
        m3Sweep sweep = straight(from, to);
        sweep.rotation2 = (m3Quat){0.0f, 0.28f, 0.0f, 0.96f};
        assert_near(1.0, m3TimeOfImpact(&floors[i % 4], &shots[i / 4 % 4], &sweep), 0.0);
    }
    freeCollider(&shots[3]);
    freeCollider(&floors[1]);
}

TEST(aPlankThatRestsOnOneEndCannotSlapThroughTheFloor) {
    m3Collider floor = boxCollider(5.0f, 0.01f, 5.0f), plank = boxCollider(1.0f, 0.01f, 0.1f);
    m3Quat raised = {0.0f, 0.0f, sinf(0.1f), cosf(0.1f)};
    m3Vec3 hinge = {0.0f, 0.01f, 0.0f};
    m3Sweep sweep = {{-1.0f, -0.01f, 0.0f}, hinge, hinge, raised, m3Conjugate(raised)};
    assert_near(0.5, m3TimeOfImpact(&floor, &plank, &sweep), 0.01);
}

TEST(aPlankWithOneEndSunkSwingsOnUntilItsOtherEndIsIn) {
    m3Collider floor = boxCollider(5.0f, 1.0f, 5.0f), plank = boxCollider(1.0f, 0.01f, 0.1f);
    m3Quat raised = {0.0f, 0.0f, sinf(0.1f), cosf(0.1f)};
    m3Vec3 hinge = {0.0f, 0.994f, 0.0f};
    m3Sweep sweep = {{-1.0f, -0.01f, 0.0f}, hinge, hinge, raised, m3Conjugate(raised)};
    assert_near(0.5, m3TimeOfImpact(&floor, &plank, &sweep), 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aSweepStopsAtATouchBeforeItGoesDeep),
        cmocka_unit_test(aShotDrivenIntoAThinWallStepAfterStepNeverPasses),
        cmocka_unit_test(slidingAlongAFloorAndOntoTheNextIsNoImpact),
        cmocka_unit_test(aPlankThatRestsOnOneEndCannotSlapThroughTheFloor),
        cmocka_unit_test(aPlankWithOneEndSunkSwingsOnUntilItsOtherEndIsIn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
