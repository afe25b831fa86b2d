// Checkpoints and the kept hash, against snapshots and the hash of the whole state.
//
// These guard every system. State that is reserved as scratch shows as a snapshot that differs
// after a rollback, or as a twin that goes another way; a write without a mark is named by its
// array.
#include "walk.h"
#include "world/snapshot.h"

enum {
    MOST_REGIONS = 512,
    KEPT = 6
};

// What each marked region held when its marks were last emptied.
typedef struct Shadow {
    const m3State* state;
    Bytes regions[MOST_REGIONS];
} Shadow;

static void cast(Shadow* shadow, const m3World* world) {
    shadow->state = world->state;
    Bytes* copy = shadow->regions;
    for (const m3Region* at = world->state->memory.regions; at; at = at->next, ++copy) {
        assert_true(copy < shadow->regions + MOST_REGIONS);
        copy->size = 0;
        appendBytes(at->items, at->marks ? m3Region_Size(at) : 0, copy);
    }
}

static void freeShadow(Shadow* shadow) {
    for (int32_t i = 0; i < MOST_REGIONS; ++i) {
        free(shadow->regions[i].data);
    }
}

static void assertWritesAreMarked(const Shadow* shadow, m3World* world, const char* after) {
    if (world->state != shadow->state || !world->state->album) {
        return; // it was read from a snapshot, and has not been watched
    }
    m3GatherMarks(world->state);
    const Bytes* copy = shadow->regions;
    for (const m3Region* at = world->state->memory.regions; at; at = at->next, ++copy) {
        size_t size = m3Region_Size(at) < copy->size ? m3Region_Size(at) : copy->size;
        for (size_t offset = 0; offset < size; offset += at->itemSize) {
            int32_t item = (int32_t)(offset / at->itemSize);
            if (!m3Bitset_Has(&at->marks->unsaved.items, item) &&
                memcmp(copy->data + offset, (const char*)at->items + offset, at->itemSize) != 0) {
                fail_msg("%s wrote to %s[%d] and did not mark it", after, at->name, item);
            }
        }
    }
}

static void assertHashIsWhole(const m3World* world, const char* after) {
    if (m3World_Hash(world) != m3HashWholeState(world->state)) {
        fail_msg("after %s, the hash has missed a change", after);
    }
}

static m3Checkpoint checkpointOf(m3World* world) {
    m3Checkpoint checkpoint;
    assert_ok(m3World_TakeCheckpoint(world, &checkpoint));
    return checkpoint;
}

// Some moments of a world, each kept in both ways.
typedef struct Past {
    m3World* world;
    Random random;
    Shadow shadow;
    m3Checkpoint checkpoints[KEPT];
    Bytes snapshots[KEPT];
} Past;

static void keepMoment(Past* past, int32_t index) {
    m3Checkpoint old = past->checkpoints[index];
    past->checkpoints[index] = checkpointOf(past->world);
    if (old.serial) {
        assert_ok(m3World_ReleaseCheckpoint(past->world, old));
    }
    free(past->snapshots[index].data);
    past->snapshots[index] = snapshotOf(past->world);
    cast(&past->shadow, past->world);
}

static void beginPast(Past* past, m3World* world, uint64_t seed) {
    *past = (Past){.world = world, .random = {seed}};
    for (int32_t i = 0; i < KEPT; ++i) {
        keepMoment(past, i);
    }
}

static void endPast(Past* past) {
    for (int32_t i = 0; i < KEPT; ++i) {
        free(past->snapshots[i].data);
    }
    freeShadow(&past->shadow);
}

static void goTo(Past* past, int32_t index, const char* after) {
    assert_ok(m3World_RollBack(past->world, past->checkpoints[index], NULL));
    Bytes now = snapshotOf(past->world);
    if (!areSame(now, past->snapshots[index])) {
        fail_msg("after %s, a rollback left some state behind: is it in M3_RESERVE_STATE?", after);
    }
    free(now.data);
    cast(&past->shadow, past->world);
}

// Checks the last change, then goes to another moment and comes back. A checkpoint or a hash is
// left out now and then, so that marks pile up.
static void review(Past* past, const char* after) {
    assertWritesAreMarked(&past->shadow, past->world, after);
    if (randomInt(&past->random, 0, 7) > 0) {
        assertHashIsWhole(past->world, after);
    }
    if (randomInt(&past->random, 0, 7) > 0) {
        int32_t now =
            randomInt(&past->random, 0, 9) > 0 ? 0 : randomInt(&past->random, 1, KEPT - 1);
        keepMoment(past, now);
        goTo(past, randomInt(&past->random, 0, KEPT - 1), after);
        if (randomInt(&past->random, 0, 1)) {
            assertHashIsWhole(past->world, "a rollback");
        }
        goTo(past, now, after);
    }
}

// The twin never rolls back; it goes to the same moments by snapshots.
static void walkAndRollBack(uint64_t seed) {
    Ledger ledger = {0};
    m3WorldDef def = smallWorldDef();
    def.manifoldCapacity = seed % 3 == 2 ? 2 : 0;
    m3World* twin = makeWorld(def);
    def.allocator = allocatorOf(&ledger);
    m3World* world = makeWorld(def);
    int32_t vetoCount = 0;
    for (int32_t i = 0; i < 2; ++i) {
        assert_ok(m3World_SetPreSolveCallback(i ? world : twin, vetoSome, &vetoCount));
        buildScene(i ? world : twin, 10);
        addChain(i ? world : twin, 4);
        stepWorld(i ? world : twin, seed % 2 ? 150 : 0);
    }
    Past past;
    beginPast(&past, world, seed);
    Walk walk = {.random = {seed}, .badIn = 100, .world = world};
    for (int32_t call = 0; call < 400; ++call) {
        const void* arguments = nextCall(&walk);
        const char* name = walk.op->arguments.name;
        m3Result expected = m3RunOp(twin, walk.op, arguments);
        assert_result(expected, m3RunOp(world, walk.op, arguments));
        if (m3HashWholeState(twin->state) != m3HashWholeState(world->state)) {
            fail_msg("seed %d, call %d: %s went another way after a rollback", (int)seed, call,
                     name);
        }
        if (oneIn(&walk, 60)) {
            int32_t moment = randomInt(&walk.random, 0, KEPT - 1);
            goTo(&past, moment, name);
            assert_ok(
                m3World_Restore(twin, past.snapshots[moment].data, past.snapshots[moment].size));
        }
        review(&past, name);
    }
    endWalk(&walk);
    endPast(&past);
    m3DestroyWorld(twin);
    m3DestroyWorld(world);
    assert_int_equal(0, ledger.blocks);
    assert_int_equal(0, ledger.bytes);
}

TEST(noOpChangesWhatACheckpointOrTheHashMisses) {
    for (uint64_t seed = 0; seed < seedCount(12); ++seed) {
        walkAndRollBack(seed);
    }
}

// Large enough for trees of pages, and long enough for the pile to sleep and be woken.
TEST(noStepDoesEither) {
    m3WorldDef def = m3DefaultWorldDef();
    m3World *world = makeWorld(def), *twin = makeWorld(def);
    Scene scene = buildScene(world, 60);
    buildScene(twin, 60);
    addChain(world, 6);
    addChain(twin, 6);
    Past past;
    beginPast(&past, world, 1);
    int32_t fewestAwake = INT32_MAX;
    for (int32_t step = 0; step < 300; ++step) {
        for (int32_t i = 0; i < 2; ++i) {
            m3World* each = i ? world : twin;
            m3BodyId ball = step == 240 ? makeBody(each, m3_dynamicBody, (m3Pos3){0.0, 2.0, 1.0})
                                        : (m3BodyId){0};
            if (ball.index1) {
                addPiece(each, ball, 4);
            }
            playScene(each, &scene);
        }
        review(&past, "a step");
        assert_true(m3World_Hash(world) == m3World_Hash(twin));
        fewestAwake = m3MinInt(fewestAwake, m3World_GetCounters(world).awakeBodyCount);
    }
    assert_true(fewestAwake < 50);
    endPast(&past);
    m3DestroyWorld(world);
    m3DestroyWorld(twin);
}

// The bytes that a checkpoint adds after one cell of a sleeping level has gone.
static size_t costOfOneEdit(int32_t volumeCount) {
    m3WorldDef def = m3DefaultWorldDef();
    def.bodyCapacity = def.shapeCapacity = def.volumeCapacity = def.brickCapacity = 2048;
    m3World* world = makeWorld(def);
    m3Grid* grid = makeBlock(5, 5, 5);
    m3ShapeId shape = {0};
    for (int32_t i = 0; i < volumeCount; ++i) {
        shape = addVolume(world, makeBody(world, m3_staticBody, (m3Pos3){i, 0.0, 0.0}), grid);
    }
    stepWorld(world, 1);
    checkpointOf(world);
    size_t before = m3World_GetCheckpointBytes(world);
    assert_true(before > (size_t)volumeCount * sizeof(m3Body));
    int64_t cleared;
    assert_ok(
        m3VoxelShape_ClearBox(world, shape, (int32_t[]){4, 4, 4}, (int32_t[]){4, 4, 4}, &cleared));
    stepWorld(world, 1);
    checkpointOf(world);
    size_t added = m3World_GetCheckpointBytes(world) - before;
    m3DestroyGrid(grid);
    m3DestroyWorld(world);
    return added;
}

TEST(aCheckpointSharesWhatHasNotChanged) {
    assert_true(2 * costOfOneEdit(1000) < 3 * costOfOneEdit(100));
}

TEST(aRollbackAllocatesNothingAndARefusedCheckpointChangesNothing) {
    Ledger ledger = {0};
    m3WorldDef def = smallWorldDef();
    def.allocator = allocatorOf(&ledger);
    m3World* world = makeWorld(def);
    Scene scene = buildScene(world, 20);
    m3Checkpoint checkpoints[30];
    uint64_t hashes[30];
    int32_t refusals = 0;
    for (int32_t i = 0; i < 30; ++i) {
        playScene(world, &scene);
        hashes[i] = m3World_Hash(world);
        for (int64_t granted = 0;; ++granted, ++refusals) {
            ledger.refuseAt = ledger.requests + 1 + granted;
            m3Result result = m3World_TakeCheckpoint(world, &checkpoints[i]);
            if (result == m3_success) {
                break;
            }
            assert_result(m3_errorCapacity, result);
            assert_int_equal(0, checkpoints[i].serial);
        }
        ledger.refuseAt = 0;
    }
    assert_true(refusals > 30);
    int64_t requests = ledger.requests;
    for (int32_t i = 0; i < 30; ++i) {
        assert_ok(m3World_RollBack(world, checkpoints[i * 7 % 30], NULL));
        assert_true(hashes[i * 7 % 30] == m3HashWholeState(world->state));
    }
    assert_int_equal(requests, ledger.requests);
    m3DestroyWorld(world);
    assert_int_equal(0, ledger.blocks);
}

// Each op is tried with its first allocation refused, then its second, until it has all it needs.
TEST(anOpThatIsRefusedMemoryChangesNothing) {
    int32_t refusals = 0;
    for (uint64_t seed = 0; seed < seedCount(3); ++seed) {
        Ledger ledger = {0};
        m3WorldDef def = smallWorldDef();
        def.allocator = allocatorOf(&ledger);
        m3World* world = makeWorld(def);
        buildScene(world, 5);
        checkpointOf(world);
        Walk walk = {.random = {seed}, .world = world};
        for (int32_t call = 0; call < 400; ++call) {
            const void* arguments = nextCall(&walk);
            Bytes before = snapshotOf(world);
            const int64_t blocks = ledger.blocks;
            const int64_t stride = walk.op == &m3World_RestoreEntry ? 17 : 1; // see door_test.c
            for (int64_t nth = 1;; nth += stride, ++refusals) {
                ledger.refuseAt = ledger.requests + nth;
                m3Result result = m3RunOp(world, walk.op, arguments);
                if (ledger.requests < ledger.refuseAt) {
                    break;
                }
                assert_result(m3_errorCapacity, result);
                assert_int_equal(blocks, ledger.blocks);
                assertSnapshotIs(before, world);
            }
            ledger.refuseAt = 0;
            free(before.data);
        }
        endWalk(&walk);
        m3DestroyWorld(world);
        assert_int_equal(0, ledger.blocks);
    }
    assert_true(refusals > 20);
}

TEST(aReleasedCheckpointIsAMisuse) {
    m3World* world = makeWorld(smallWorldDef());
    m3Checkpoint gone = checkpointOf(world);
    assert_ok(m3World_ReleaseCheckpoint(world, gone));
    checkpointOf(world);
    assert_result(m3_errorStale, m3World_RollBack(world, gone, NULL));
    assert_result(m3_errorStale, m3World_ReleaseCheckpoint(world, gone));
    assert_result(m3_errorStale, m3World_RollBack(world, (m3Checkpoint){0}, NULL));
    assert_result(m3_errorInvalid, m3World_TakeCheckpoint(world, NULL));
    assert_int_equal(4, misusesOf(world));
    assert_result(m3_errorInvalid, m3World_RollBack(NULL, gone, NULL));
    m3DestroyWorld(world);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noOpChangesWhatACheckpointOrTheHashMisses),
        cmocka_unit_test(noStepDoesEither),
        cmocka_unit_test(aCheckpointSharesWhatHasNotChanged),
        cmocka_unit_test(aRollbackAllocatesNothingAndARefusedCheckpointChangesNothing),
        cmocka_unit_test(anOpThatIsRefusedMemoryChangesNothing),
        cmocka_unit_test(aReleasedCheckpointIsAMisuse),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
