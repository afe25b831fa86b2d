// What a world takes of memory, and that having less of it changes no result.
#include "dynamics/solver/solver.h"
#include "world/world.h"
#include "worlds.h"

enum {
    HEAPED = 180, // every two of them touch, which is nearly all of the default world's pairs
};

// Boxes made in one spot, some of which bounce and roll, so that rows carry every optional part.
static m3World* makeHeap(int32_t bodyCapacity, m3Simd simd, m3BodyId* bodies) {
    m3WorldDef def = m3DefaultWorldDef();
    def.bodyCapacity = bodyCapacity;
    def.simd = simd;
    m3World* world = makeWorld(def);
    for (int32_t i = 0; i < HEAPED; ++i) {
        bodies[i] = makeBody(world, m3_dynamicBody, (m3Pos3){0.001 * i, 0.002 * (i % 7), 0.0});
        m3Vec3 velocity = {(float)(i % 5), (float)(i % 3), 0.0f};
        assert_ok(m3Body_SetLinearVelocity(world, bodies[i], velocity));
        assert_ok(m3Body_SetAngularVelocity(world, bodies[i], velocity));
        m3ShapeDef shape = m3DefaultShapeDef();
        shape.restitution = i % 4 == 0 ? 0.5f : 0.0f;
        shape.rollingResistance = i % 5 == 0 ? 0.1f : 0.0f;
        m3ShapeId id;
        assert_ok(m3CreateBoxShape(world, bodies[i], &shape, (m3Vec3){0.5f, 0.5f, 0.5f}, &id));
    }
    return world;
}

static int32_t foldedLanes(const m3World* world, int32_t laneCount) {
    const m3Solver* solver = world->state->dynamics.solver;
    return solver->bucketStarts[M3_BUCKET_COUNT] - laneCount * solver->wholeRowCount;
}

TEST(foldedRowsGiveTheBitsOfWholeOnes) {
    m3BodyId bodies[HEAPED];
    m3World* roomy = makeHeap(4096, m3_simdScalar, bodies);
    m3World* tight[] = {makeHeap(1024, m3_simdScalar, bodies), makeHeap(1024, m3_simdAuto, bodies)};
    for (int32_t step = 0; step < 3; ++step) {
        assert_ok(m3World_Step(roomy, 1.0f / 60.0f, 4));
        assert_int_equal(0, foldedLanes(roomy, 1));
        for (int32_t i = 0; i < 2; ++i) {
            assert_ok(m3World_Step(tight[i], 1.0f / 60.0f, 4));
            assert_true(m3World_Hash(roomy) == m3World_Hash(tight[i]));
        }
        assert_true(foldedLanes(tight[0], 1) > 1000);
    }
    m3DestroyWorld(roomy);
    m3DestroyWorld(tight[0]);
    m3DestroyWorld(tight[1]);
}

TEST(theDefaultWorldTakesUnder18MiB) {
    Ledger ledger = {0};
    m3WorldDef def = m3DefaultWorldDef();
    def.allocator = allocatorOf(&ledger);
    m3World* world = makeWorld(def);
    m3MemoryUsage usage = m3World_GetMemoryUsage(world);
    assert_int_equal(ledger.bytes, usage.persistentBytes + usage.scratchCapacity);
    assert_in_range(ledger.bytes, 1, 18 << 20);
    m3DestroyWorld(world);
}

// Of all the forms, a jelly has the most elements for its particles.
TEST(theDefaultWorldHoldsAJellyOf512Particles) {
    m3World* world = makeWorld(m3DefaultWorldDef());
    m3SoftBodyDef def = m3DefaultSoftBodyDef();
    m3JellyDef jelly = m3DefaultJellyDef();
    jelly.resolution = 8;
    m3SoftBodyId id;
    assert_ok(m3CreateJelly(world, &def, &jelly, &id));
    assert_int_equal(512, m3SoftBody_GetParticleCount(world, id));
    m3DestroyWorld(world);
}

TEST(borrowersShareTheLoanUntilItRunsOut) {
    m3Memory memory = {0};
    char* loan = m3Reserve(&memory, 200, 1);
    m3Lend(&memory, loan, 200);
    size_t reserved = memory.bytes;
    assert_ptr_equal(loan, m3Borrow(&memory, 65, 1));
    assert_ptr_equal(loan + 128, m3Borrow(&memory, 8, 8));
    assert_int_equal(reserved, memory.bytes);
    assert_non_null(m3Borrow(&memory, 1, 1));
    assert_true(memory.bytes > reserved);
    m3ReleaseAll(&memory);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(foldedRowsGiveTheBitsOfWholeOnes),
        cmocka_unit_test(theDefaultWorldTakesUnder18MiB),
        cmocka_unit_test(theDefaultWorldHoldsAJellyOf512Particles),
        cmocka_unit_test(borrowersShareTheLoanUntilItRunsOut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
