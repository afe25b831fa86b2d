// Measures, distances and rays of convex colliders, against sampling and closed forms.
#include "convex_shapes.h"

static m3ColliderType solidType(int32_t i) {
    return (m3ColliderType)(i % m3_planeCollider);
}

TEST(massAndShadowMatchAGridOfSamples) {
    Random random = {1};
    for (int32_t trial = 0; trial < 12; trial++) {
        m3Collider shape = randomCollider(&random, solidType(trial));
        m3MassData mass = m3Collider_Mass(&shape);
        m3Transform turn = {M3_ZERO_VEC3, randomRotation(&random)};
        m3Aabb box = m3Collider_Bounds(&shape, turn);
        m3Vec3 size = m3Sub(box.upper, box.lower);
        m3Vec3 along = m3InvRotate(turn.rotation, m3AlongAxis(2, 1.0f));

        // Each ray along the turned z axis cuts out a thin rod.
        const int32_t n = 200;
        double section = (double)(size.x * size.y) / (n * n), area = 0.0, volume = 0.0,
               moment = 0.0;
        m3Vec3 offCenter = M3_ZERO_VEC3;
        for (int32_t i = 0; i < n * n; i++) {
            int32_t row = i / n;
            m3Vec3 share = {((float)(i % n) + 0.5f) / (float)n, ((float)row + 0.5f) / (float)n,
                            0.0f};
            m3Vec3 origin = m3InvTransformPoint(turn, m3Add(box.lower, m3MulEach(share, size)));
            m3Chord chord;
            if (m3FindChord(&shape, origin, along, &chord)) {
                double rod = section * (chord.exit - chord.enter);
                m3Vec3 arm = m3Sub(m3MulAdd(origin, (float)(chord.enter + chord.exit) / 2, along),
                                   mass.center);
                area += section;
                volume += rod;
                moment += rod * (double)m3LengthSquared(m3Cross(arm, along));
                offCenter = m3MulAdd(offCenter, (float)rod / mass.mass, arm);
            }
        }
        assert_near(area, m3Collider_ShadowArea(&shape, along), 0.005 * area);
        assert_near(volume, mass.mass, 0.002 * volume);
        assert_near(moment / volume, m3Dot(along, m3MulMV(mass.unitInertia, along)),
                    0.003 * moment / volume);
        assert_near_vec(M3_ZERO_VEC3, offCenter, 1e-3);
        freeCollider(&shape);
    }
}

TEST(boundsAndRadiiAreTight) {
    Random random = {2};
    for (int32_t trial = 0; trial < 400; trial++) {
        m3Collider shape = randomCollider(&random, solidType(trial));
        m3Vec3 position = randomVec3(&random, -3.0f, 3.0f);
        m3Transform at = {position, randomRotation(&random)};
        Core core = placeCore(&shape, at);
        m3Aabb box = m3Collider_Bounds(&shape, at);
        for (int32_t axis = 0; axis < 3; axis++) {
            assert_near(reachAlong(&core, m3AlongAxis(axis, 1.0f)), m3Component(box.upper, axis),
                        1e-5);
            assert_near(-reachAlong(&core, m3AlongAxis(axis, -1.0f)), m3Component(box.lower, axis),
                        1e-5);
        }
        float reach = 0.0f;
        for (int32_t i = 0; i < core.pointCount; i++) {
            reach = m3Max(reach, m3Length(core.points[i]) + core.radius);
        }
        assert_near(reach, m3Collider_Reach(&shape, m3InvTransformPoint(at, M3_ZERO_VEC3)), 1e-5);
        m3Vec3 inner = m3MulAdd(m3Collider_Mass(&shape).center, m3Collider_InnerRadius(&shape),
                                randomDirection(&random));
        assert_near(0.0, distanceTo(&shape, inner), 1e-5);
        freeCollider(&shape);
    }
}

// Two points of the cores, with a gap of their distance along the line between them, are nearest.
TEST(distancesComeWithTheirProof) {
    Random random = {3};
    for (int32_t trial = 0; trial < 4000; trial++) {
        m3Collider a = randomCollider(&random, solidType(trial));
        m3Collider b = randomCollider(&random, solidType(trial / 4));
        m3Vec3 position = randomVec3(&random, -1.0f, 1.0f);
        m3Transform bInA = {position, trial % 5 ? randomRotation(&random) : M3_IDENTITY_QUAT};
        Core coreA = placeCore(&a, M3_IDENTITY_TRANSFORM), coreB = placeCore(&b, bInA);
        coreA.radius = coreB.radius = 0.0f;
        m3Distance found = m3CoreDistance(&a, &b, bInA);
        if (found.distance > 0.0f) {
            assert_near(found.distance, gapAlong(&coreA, &coreB, found.normal), 1e-5);
            assert_near_vec(found.pointB, m3MulAdd(found.pointA, found.distance, found.normal),
                            1e-5);
            assert_near(0.0, distanceTo(&a, found.pointA), 1e-5);
            assert_near(0.0, distanceTo(&b, m3InvTransformPoint(bInA, found.pointB)), 1e-5);
        } else {
            assert_true(bestAxisGap(&coreA, &coreB) < 1e-5f);
        }
        freeCollider(&a);
        freeCollider(&b);
    }
}

static bool keepSpan(const m3LocalSpan* span, void* context) {
    *(m3LocalSpan*)context = *span;
    return true;
}

TEST(raysAndSpansAgreeWithClosestPoints) {
    Random random = {4};
    int32_t hits = 0;
    for (int32_t trial = 0; trial < 3000; trial++) {
        m3Collider shape = randomCollider(&random, (m3ColliderType)(trial % m3_cellCollider));
        m3Vec3 origin = randomVec3(&random, -1.2f, 1.2f);
        m3Vec3 translation = m3Sub(randomVec3(&random, -0.8f, 0.8f), m3Scale(1.5f, origin));
        m3LocalSpan span = {2.0, 2.0, 0};
        m3Collider_Trace(&shape, origin, translation, keepSpan, &span);
        for (int32_t i = 0; i <= 40; i++) {
            double t = i / 40.0;
            if (fabs(t - span.enter) > 1e-3 && fabs(t - span.exit) > 1e-3) {
                bool isInside = distanceTo(&shape, m3MulAdd(origin, (float)t, translation)) == 0.0f;
                assert_int_equal(isInside, span.enter < t && t < span.exit);
            }
        }
        m3LocalHit hit;
        bool isHit = m3Collider_CastRay(&shape, origin, translation, 1.0f, &hit);
        assert_int_equal(isHit, span.enter > 0.0 && span.enter < 1.0);
        if (isHit) {
            hits++;
            m3Vec3 point = m3MulAdd(origin, hit.fraction, translation);
            assert_near(span.enter, hit.fraction, 1e-6);
            assert_near(0.1, distanceTo(&shape, m3MulAdd(point, 0.1f, hit.normal)), 1e-4);
            assert_true(m3Collider_CastRay(&shape, origin, translation, hit.fraction, &hit));
            assert_false(
                m3Collider_CastRay(&shape, origin, translation, 0.999f * hit.fraction, &hit));
        }
        freeCollider(&shape);
    }
    assert_true(hits > 500);
}

TEST(theLongestRaysHitAndMissByACentimetre) {
    m3Collider shapes[] = {sphereCollider(1.0f), capsuleCollider(2.0f, 1.0f), boxCollider(1, 1, 1),
                           boxShapedHull(m3Splat(1.0f))};
    for (int32_t i = 0; i < 4; i++) {
        m3LocalHit hit;
        m3Vec3 down = {0.0f, -1e18f, 0.0f};
        assert_true(m3Collider_CastRay(&shapes[i], (m3Vec3){0.0f, 3.0f, 0.0f}, down, 1.0f, &hit));
        assert_near(2e-18, hit.fraction, 1e-24);
        assert_false(
            m3Collider_CastRay(&shapes[i], (m3Vec3){0.0f, 5e17f, 1.01f}, down, 1.0f, &hit));
        assert_true(m3Collider_CastRay(&shapes[i], (m3Vec3){0.0f, 5e17f, 0.6f}, down, 1.0f, &hit));
        assert_near(0.5, hit.fraction, 1e-6);
        m3Vec3 normal = i < 2 ? (m3Vec3){0.0f, 0.8f, 0.6f} : (m3Vec3){0.0f, 1.0f, 0.0f};
        assert_near_vec(normal, hit.normal, 1e-6);
        assert_false(
            m3Collider_CastRay(&shapes[i], (m3Vec3){0.0f, 3.0f, 0.0f}, M3_ZERO_VEC3, 1.0f, &hit));
        freeCollider(&shapes[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(massAndShadowMatchAGridOfSamples),
        cmocka_unit_test(boundsAndRadiiAreTight),
        cmocka_unit_test(distancesComeWithTheirProof),
        cmocka_unit_test(raysAndSpansAgreeWithClosestPoints),
        cmocka_unit_test(theLongestRaysHitAndMissByACentimetre),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
