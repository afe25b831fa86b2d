// Seeded walks over every op. MORTAR_WALKS=N runs N seeds of each in place of the usual few.
#include <stdio.h>

#include "walk.h"

enum {
    CALLS = 400
};

#define assert_walk(condition, walk, seed, call)                                                   \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg("seed %d, call %d, %s: not %s (last error: %s)", (int)(seed), call,           \
                     (walk).op->arguments.name, #condition, lastMessage((walk).world));            \
        }                                                                                          \
    } while (0)

static void replayTape(Bytes start, Bytes tape, const m3World* original) {
    m3WorldDef def = m3DefaultWorldDef();
    m3World* world;
    Bytes again = {0};
    assert_ok(m3CreateWorldFromSnapshot(&def, start.data, start.size, &world));
    assert_ok(m3World_StartJournalStream(world, appendBytes, &again));
    if (m3World_ReplayJournal(world, tape.data, tape.size) != m3_success) {
        fail_msg("%s", lastMessage(world));
    }
    assert_ok(m3World_StopJournal(world, NULL));
    assert_true(areSame(tape, again));

    Bytes end = snapshotOf(original);
    assertSnapshotIs(end, world);
    free(end.data);
    free(again.data);
    m3DestroyWorld(world);
}

static void verifyFile(Bytes file) {
    m3Error error;
    m3Replay replay;
    m3WorldDef def = m3DefaultWorldDef();
    def.error = &error;
    if (m3OpenReplay(file.data, file.size, &replay, &error) != m3_success ||
        m3Replay_Verify(&replay, &def, NULL) != m3_success) {
        fail_msg("%s", error.message);
    }
    for (int64_t step = 0; step <= replay.stepCount; step += 7) {
        m3World* world;
        if (m3Replay_Seek(&replay, step, &def, &world) != m3_success) {
            fail_msg("%s", error.message);
        }
        m3DestroyWorld(world);
    }
}

// Some ops need luck, so the walks go on for a while if one has not yet succeeded.
TEST(everyOpIsRecordedAndReplaysToTheSameBytes) {
    bool succeeded[M3_OP_CODE_END] = {false};
    int32_t vetoCount = 0;
    for (uint64_t seed = 0; seed < seedCount(8) || (seed < 256 && firstMissing(succeeded));
         ++seed) {
        m3World* world = makeWorld(smallWorldDef());
        buildScene(world, 5);
        assert_ok(m3World_SetPreSolveCallback(world, vetoSome, &vetoCount));
        Bytes start = snapshotOf(world), tape = {0}, file = {0};
        m3RecordingDef recording = m3DefaultRecordingDef();
        recording.write = appendBytes;
        recording.context = &file;
        recording.keyframeInterval = 5;
        assert_ok(m3World_StartJournalStream(world, appendBytes, &tape));
        assert_ok(m3World_StartRecording(world, &recording));

        Walk walk = {.random = {seed}, .badIn = 100, .world = world};
        for (int32_t call = 0; call < CALLS; ++call) {
            const void* arguments = nextCall(&walk);
            size_t taped = tape.size;
            bool isApplied = m3RunOp(world, walk.op, arguments) == m3_success;
            assert_walk(isApplied == (tape.size > taped), walk, seed, call);
            succeeded[walk.op->code] |= isApplied;
        }
        assert_ok(m3World_StopJournal(world, NULL));
        assert_ok(m3World_StopRecording(world));
        replayTape(start, tape, world);
        verifyFile(file);

        endWalk(&walk);
        free(start.data);
        free(tape.data);
        free(file.data);
        m3DestroyWorld(world);
    }
    assert_true(vetoCount > 0);
    const m3Op* missing = firstMissing(succeeded);
    if (missing) {
        fail_msg("%s never succeeded: teach walk.h its arguments", missing->arguments.name);
    }
}

// Making a hull, a mesh, its paint or a palette may allocate, and so does a restore.
static bool mayAllocate(const m3Op* op) {
    return op == &m3CreateHullShapeEntry || op == &m3CreateCylinderShapeEntry ||
           op == &m3CreateMeshShapeEntry || op == &m3CreateHeightFieldShapeEntry ||
           op == &m3MeshShape_SetMaterialsEntry || op == &m3CreateVolumeShapeEntry ||
           op == &m3World_RestoreEntry || op == &m3Shape_SetDensityEntry ||
           op == &m3Shape_SetFrictionEntry || op == &m3Shape_SetRestitutionEntry;
}

static void castAbout(Walk* walk) {
    m3Vec3 from = randomVec3(&walk->random, -3.0f, 3.0f);
    m3Vec3 along = m3Scale(oneIn(walk, 4) ? 1e17f : 2.0f, m3Neg(from));
    m3Pos3 origin = {from.x, from.y, from.z};
    m3QueryFilter filter = m3DefaultQueryFilter();
    m3RayHit hit;
    m3TraceSpan spans[2];
    m3ShapeId shapes[2];
    if (m3World_CastRay(walk->world, origin, along, &filter, &hit)) {
        assert_true(hit.fraction >= 0.0f && hit.fraction <= 1.0f);
    }
    m3Vec3 size = m3Splat(oneIn(walk, 8) ? M3_OFFSET_LIMIT : oneIn(walk, 8) ? 1e-30f : 0.2f);
    m3Quat rotation = randomRotation(&walk->random);
    if (m3World_CastBox(walk->world, origin, rotation, size, along, &filter, &hit)) {
        assert_true(hit.fraction >= 0.0f && hit.fraction <= 1.0f && isfinite(hit.point.x));
    }
    m3World_GetClosestPoint(walk->world, origin, M3_CAST_LIMIT, &filter, &hit);
    m3World_Trace(walk->world, origin, along, &filter, spans, 2);
    m3World_OverlapAabb(walk->world, origin, (m3Pos3){3.0, 3.0, 3.0}, &filter, shapes, 2);
}

// Before each call a twin is restored from the world's snapshot, which a NaN or a value past a
// limit would not survive. It must then take the call in just the same way.
static void walkWithTwin(uint64_t seed, int32_t extremeIn) {
    Ledger ledger = {0};
    m3WorldDef def = smallWorldDef();
    def.bodyCapacity = 16;
    def.shapeCapacity = 24;
    def.pairCapacity = seed % 2 ? 12 : 0;
    m3World* twin = makeWorld(def);
    def.allocator = allocatorOf(&ledger);
    m3World* world = makeWorld(def);
    buildScene(world, 5);
    int32_t vetoCount = 0;
    assert_ok(m3World_SetPreSolveCallback(world, vetoSome, &vetoCount));
    assert_ok(m3World_SetPreSolveCallback(twin, vetoSome, &vetoCount));

    Walk walk = {.random = {seed}, .extremeIn = extremeIn, .badIn = 60, .world = world};
    Bytes before = snapshotOf(world);
    for (int32_t call = 0; call < CALLS; ++call) {
        if (m3World_Restore(twin, before.data, before.size) != m3_success) {
            fail_msg("seed %d, before call %d: %s", (int)seed, call, lastMessage(twin));
        }
        const void* arguments = nextCall(&walk);
        int64_t requests = ledger.requests;
        uint64_t misuses = misusesOf(world), serial = m3World_GetLastError(world)->serial;
        m3Result result = m3RunOp(world, walk.op, arguments);
        assert_walk(ledger.requests == requests || mayAllocate(walk.op), walk, seed, call);

        const m3Error* error = m3World_GetLastError(world);
        bool isRefused = result != m3_success;
        assert_walk(error->serial == serial + isRefused, walk, seed, call);
        assert_walk(misusesOf(world) == misuses + (isRefused && error->isMisuse), walk, seed, call);
        assert_walk(!isRefused || (error->result == result && error->message[0]), walk, seed, call);

        castAbout(&walk);
        Bytes after = snapshotOf(world);
        assert_walk(!isRefused || areSame(before, after), walk, seed, call);
        if (!isRefused) {
            assert_walk(m3RunOp(twin, walk.op, arguments) == m3_success, walk, seed, call);
            assert_walk(m3World_Hash(twin) == m3World_Hash(world), walk, seed, call);
            Bytes twins = snapshotOf(twin);
            assert_walk(areSame(twins, after), walk, seed, call);
            free(twins.data);
        }
        free(before.data);
        before = after;
    }
    free(before.data);
    endWalk(&walk);
    m3DestroyWorld(twin);
    m3DestroyWorld(world);
    assert_int_equal(0, ledger.blocks);
    assert_int_equal(0, ledger.bytes);
}

TEST(badCallsChangeNothingAndARestoredTwinKeepsUp) {
    for (uint64_t seed = 0; seed < seedCount(4); ++seed) {
        walkWithTwin(seed, 0);
    }
}

TEST(valuesAtTheLimitsNeverMakeAStateThatCannotBeRestored) {
    for (uint64_t seed = 0; seed < seedCount(6); ++seed) {
        walkWithTwin(seed, 12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everyOpIsRecordedAndReplaysToTheSameBytes),
        cmocka_unit_test(badCallsChangeNothingAndARestoredTwinKeepsUp),
        cmocka_unit_test(valuesAtTheLimitsNeverMakeAStateThatCannotBeRestored),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
