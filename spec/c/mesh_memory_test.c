// What meshes ask of the allocator, and what happens when it refuses.
#include "meshes.h"

typedef struct Fixture {
    Ledger ledger;
    m3World* world;
    m3BodyId ground;
    m3ShapeId ramp;
    Bytes terrain; // a snapshot
} Fixture;

static void begin(Fixture* fixture) {
    *fixture = (Fixture){0};
    m3World* other = makeWorld(smallWorldDef());
    addTerrain(other, makeBody(other, m3_staticBody, (m3Pos3){0}));
    fixture->terrain = snapshotOf(other);
    m3DestroyWorld(other);

    m3WorldDef def = smallWorldDef();
    def.allocator = allocatorOf(&fixture->ledger);
    fixture->world = makeWorld(def);
    fixture->ground = makeBody(fixture->world, m3_staticBody, (m3Pos3){0});
}

static void end(Fixture* fixture) {
    m3MemoryUsage usage = m3World_GetMemoryUsage(fixture->world);
    assert_int_equal(fixture->ledger.bytes, usage.persistentBytes + usage.scratchCapacity);
    assert_int_equal(0, misusesOf(fixture->world));
    m3DestroyWorld(fixture->world);
    assert_int_equal(0, fixture->ledger.blocks);
    free(fixture->terrain.data);
}

static m3Result makeCall(Fixture* fixture, int32_t call) {
    m3ShapeId mound;
    switch (call) {
    case 0:
        return addRamp(fixture->world, fixture->ground, &fixture->ramp);
    case 1:
        return paintRamp(fixture->world, fixture->ramp);
    case 2:
        return m3World_Restore(fixture->world, fixture->terrain.data, fixture->terrain.size);
    default:
        return addMound(fixture->world, fixture->ground, &mound);
    }
}

TEST(aRefusedAllocationChangesNothing) {
    for (int32_t last = 2; last <= 3; ++last) {
        Fixture fixture;
        begin(&fixture);
        const int32_t calls[] = {0, 1, 1, last};
        for (int32_t i = 0; i < 4; ++i) {
            Bytes before = snapshotOf(fixture.world);
            size_t bytes = fixture.ledger.bytes;
            int32_t nth = 1;
            for (;; ++nth) {
                fixture.ledger.refuseAt = fixture.ledger.requests + nth;
                m3Result result = makeCall(&fixture, calls[i]);
                if (result == m3_success) {
                    break;
                }
                assert_result(m3_errorCapacity, result);
                assert_int_equal(bytes, fixture.ledger.bytes);
                assertSnapshotIs(before, fixture.world);
            }
            assert_true(nth > 1 && fixture.ledger.requests < fixture.ledger.refuseAt);
            free(before.data);
        }
        end(&fixture);
    }
}

TEST(theLastUserOfAMeshGivesItsMemoryBack) {
    Fixture fixture;
    begin(&fixture);
    size_t bare = fixture.ledger.bytes;
    m3ShapeId second;
    assert_ok(addRamp(fixture.world, fixture.ground, &fixture.ramp));
    size_t withMesh = fixture.ledger.bytes;
    assert_ok(addRamp(fixture.world, fixture.ground, &second));
    assert_int_equal(withMesh, fixture.ledger.bytes);
    assert_ok(paintRamp(fixture.world, fixture.ramp));
    assert_ok(m3DestroyShape(fixture.world, fixture.ramp));
    assert_int_equal(withMesh, fixture.ledger.bytes);
    assert_ok(m3DestroyBody(fixture.world, fixture.ground));
    assert_int_equal(bare, fixture.ledger.bytes);
    end(&fixture);
}

static int64_t requestsToRestore(Fixture* fixture, Bytes snapshot) {
    int64_t before = fixture->ledger.requests;
    assert_ok(m3World_Restore(fixture->world, snapshot.data, snapshot.size));
    return fixture->ledger.requests - before;
}

TEST(aRollbackBuildsNoMeshThatTheWorldHas) {
    Fixture fixture;
    begin(&fixture);
    Bytes bare = snapshotOf(fixture.world);
    int64_t forState = requestsToRestore(&fixture, bare), forPaint = 1;
    assert_true(requestsToRestore(&fixture, fixture.terrain) > forState + forPaint);
    assert_int_equal(forState + forPaint, requestsToRestore(&fixture, fixture.terrain));
    free(bare.data);
    end(&fixture);
}

TEST(aStepOnTerrainAllocatesNothing) {
    Fixture fixture;
    begin(&fixture);
    buildScene(fixture.world, 20);
    addTerrain(fixture.world, fixture.ground);
    int64_t requests = fixture.ledger.requests;
    stepWorld(fixture.world, 40);
    assert_int_equal(requests, fixture.ledger.requests);
    end(&fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aRefusedAllocationChangesNothing),
        cmocka_unit_test(theLastUserOfAMeshGivesItsMemoryBack),
        cmocka_unit_test(aRollbackBuildsNoMeshThatTheWorldHas),
        cmocka_unit_test(aStepOnTerrainAllocatesNothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
