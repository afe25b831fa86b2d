// Forces pass from a pair's old manifolds to its fresh ones, and from those to the solver.
#include "check.h"

#define M3_LANE_COUNT 1
#include "dynamics/manifold.h"
#include "dynamics/solver/row.h"

// Two touching points, under a normal that leans from y towards z.
static m3Manifold twoPoints(float lean, uint32_t id1, uint32_t id2) {
    return (m3Manifold){.normalA = m3Normalize((m3Vec3){0.0f, 1.0f, lean}),
                        .tangentA = {1.0f, 0.0f, 0.0f},
                        .ids = {id1, id2}};
}

static m3ManifoldSet loaded(void) {
    m3ManifoldSet old = {.count = 1, .pointCounts = {2}, .manifolds = {twoPoints(0.0f, 1, 2)}};
    old.forces[0].normal[0] = 30.0f;
    old.forces[0].normal[1] = 10.0f;
    old.forces[0].friction[0] = 8.0f;
    return old;
}

TEST(aPatchThatSplitsKeepsItsLoadAndItsFriction) {
    m3ManifoldSet old = loaded();
    m3ManifoldSet fresh = {.count = 2,
                           .pointCounts = {2, 2},
                           .manifolds = {twoPoints(0.04f, 7, 1), twoPoints(-0.04f, 2, 8)}};
    m3InheritForces(&fresh, &old);
    assert_near(30.0, fresh.forces[0].normal[1], 0.0);
    assert_near(10.0, fresh.forces[1].normal[0], 0.0);
    assert_near(0.0, fresh.forces[0].normal[0], 0.0);
    assert_near(6.0, fresh.forces[0].friction[0], 1e-5);
    assert_near(2.0, fresh.forces[1].friction[0], 1e-5);
}

TEST(aLostPointsLoadGoesToNewPointsWithItsNormal) {
    m3ManifoldSet old = loaded();
    m3ManifoldSet fresh = {.count = 2,
                           .pointCounts = {2, 2},
                           .manifolds = {twoPoints(5.0f, 1, 9), twoPoints(0.0f, 2, 8)}};
    m3InheritForces(&fresh, &old);
    assert_near(0.0, fresh.forces[0].normal[0], 0.0);
    assert_near(0.0, fresh.forces[0].normal[1], 0.0);
    assert_near(30.0, fresh.forces[1].normal[1], 0.0);
    assert_near(8.0, fresh.forces[1].friction[0], 1e-5);
}

TEST(aWarmStartIsHeldOnlyWhenItCouldOverflow) {
    const Row row = {.b = {.arm = {0.0f, 100.0f, 0.0f},
                           .inverseMass = {1e6f, 1e6f, 1e6f},
                           .inverseInertia = {.xx = 1e9f, .yy = 1e9f, .zz = 1e9f}}};
    assert_near(1.0, warmShare(&row.a, &row.b, 1.0f), 0.0);

    Pair pair = {0};
    float held = 1e29f * warmShare(&row.a, &row.b, 1e29f);
    applyImpulse(&row, &pair, (m3LaneVec3){held, 0.0f, 0.0f}, zeroVec3());
    assert_near(-5.5e12, pair.b.angular.z, 4.5e12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aPatchThatSplitsKeepsItsLoadAndItsFriction),
        cmocka_unit_test(aLostPointsLoadGoesToNewPointsWithItsNormal),
        cmocka_unit_test(aWarmStartIsHeldOnlyWhenItCouldOverflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
