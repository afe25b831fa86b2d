// The same hash after every step, whatever runs the steps.
#include <fenv.h>
#include <pthread.h>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

#include "worlds.h"

enum {
    STEPS = 60,
    PIECES = 200,
};

typedef struct Run {
    uint64_t hashes[STEPS];
    uint64_t events; // a hash of their order
    uint64_t pairsDropped;
} Run;

static m3WorldDef heapDef(int32_t pairCapacity) {
    m3WorldDef def = m3DefaultWorldDef();
    def.bodyCapacity = def.shapeCapacity = def.voxelCapacity = 256;
    def.pairCapacity = pairCapacity;
    return def;
}

static uint64_t hashEvents(uint64_t hash, const m3World* world) {
    m3ContactEvents contacts = m3World_GetContactEvents(world);
    m3MoveEvents moves = m3World_GetMoveEvents(world);
    hash = m3HashBytes(hash, contacts.events, (size_t)contacts.count * sizeof *contacts.events);
    for (int32_t i = 0; i < moves.count; ++i) {
        hash = m3HashWord(hash, (uint64_t)moves.events[i].body.index1);
    }
    return hash;
}

typedef void BeforeStepFn(m3World* world, int32_t step);

static Run runHeap(m3WorldDef def, BeforeStepFn* beforeStep) {
    Run run = {0};
    m3World* world = makeWorld(def);
    Scene scene = buildScene(world, PIECES);
    addChain(world, 30);
    for (int32_t step = 0; step < STEPS; ++step) {
        if (beforeStep) {
            beforeStep(world, step);
        }
        playScene(world, &scene);
        run.hashes[step] = m3World_Hash(world);
        run.events = hashEvents(run.events, world);
    }
    run.pairsDropped = m3World_GetCounters(world).pairsDropped;
    m3DestroyWorld(world);
    return run;
}

// On one thread and the scalar back end: with room for every pair, and with far too little.
static const int32_t pairCapacities[] = {4096, 300};
static Run expected[2];

static int runReferences(void** state) {
    (void)state;
    for (int32_t i = 0; i < 2; ++i) {
        m3WorldDef def = heapDef(pairCapacities[i]);
        def.simd = m3_simdScalar;
        expected[i] = runHeap(def, NULL);
    }
    return 0;
}

static void assertSameRuns(m3WorldDef def, BeforeStepFn* beforeStep) {
    for (int32_t i = 0; i < 2; ++i) {
        def.pairCapacity = pairCapacities[i];
        Run run = runHeap(def, beforeStep);
        for (int32_t step = 0; step < STEPS; ++step) {
            if (run.hashes[step] != expected[i].hashes[step]) {
                fail_msg("with %d pairs, the hash differs after step %d", def.pairCapacity,
                         step + 1);
            }
        }
        assert_int_equal(expected[i].events, run.events);
        assert_int_equal(expected[i].pairsDropped, run.pairsDropped);
    }
}

TEST(theSceneMovesAndTheSmallTableOverflows) {
    for (int32_t step = 1; step < STEPS; ++step) {
        assert_int_not_equal(expected[0].hashes[step - 1], expected[0].hashes[step]);
    }
    assert_int_equal(0, expected[0].pairsDropped);
    assert_true(expected[1].pairsDropped > 0);
}

TEST(everyBackEndThatRunsHereAgrees) {
    for (m3Simd simd = m3_simdSse2; simd <= m3_simdNeon; ++simd) {
        m3WorldDef def = heapDef(0);
        def.simd = simd;
        m3World* world;
        m3Result result = m3CreateWorld(&def, &world);
        if (result == m3_success) {
            assert_int_equal(simd, m3World_GetSimd(world));
            m3DestroyWorld(world);
            assertSameRuns(def, NULL);
        } else {
            assert_result(m3_errorState, result);
        }
    }
}

static m3WorldDef pooledDef(m3ThreadPool** pool, int32_t workerCount) {
    assert_ok(m3CreateThreadPool(workerCount, pool));
    m3WorldDef def = heapDef(0);
    def.workerCount = workerCount;
    def.enqueueTask = m3ThreadPool_EnqueueTask;
    def.finishTask = m3ThreadPool_FinishTask;
    def.userTaskContext = *pool;
    return def;
}

TEST(everyWorkerCountAgrees) {
    const int32_t counts[] = {2, 3, 8};
    for (int32_t i = 0; i < 3; ++i) {
        m3ThreadPool* pool;
        assertSameRuns(pooledDef(&pool, counts[i]), NULL);
        m3DestroyThreadPool(pool);
    }
}

typedef struct Deferred {
    m3TaskFn* task;
    void* context;
} Deferred;

static void* defer(m3TaskFn* task, void* taskContext, void* context) {
    (void)context;
    Deferred* deferred = malloc(sizeof *deferred);
    *deferred = (Deferred){task, taskContext};
    return deferred;
}

static void runDeferred(void* handle, void* context) {
    (void)context;
    Deferred* deferred = handle;
    deferred->task(deferred->context);
    free(deferred);
}

TEST(aHostThatRunsTasksOneAfterAnotherAgrees) {
    m3WorldDef def = heapDef(0);
    def.workerCount = 4;
    def.enqueueTask = defer;
    def.finishTask = runDeferred;
    assertSameRuns(def, NULL);
}

static void restoreInPlace(m3World* world, int32_t step) {
    (void)step;
    Bytes bytes = snapshotOf(world);
    assert_ok(m3World_Restore(world, bytes.data, bytes.size));
    assertSnapshotIs(bytes, world);
    free(bytes.data);
}

TEST(aRestoreBeforeEveryStepChangesNothing) {
    assertSameRuns(heapDef(0), restoreInPlace);
}

static void rebuildOften(m3World* world, int32_t step) {
    if (step % 7 == 0) {
        assert_ok(m3World_RebuildBroadphase(world));
    }
}

TEST(theShapeOfTheTreeChangesNothing) {
    assertSameRuns(heapDef(0), rebuildOften);
}

// The scene's own arithmetic is done before the first step, so only the engine's meets these modes.
static void changeFloatMode(m3World* world, int32_t step) {
    (void)world;
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    assert_int_equal(step == 0 ? FE_TONEAREST : modes[(step - 1) % 3], fegetround());
    fesetround(modes[step % 3]);
#if defined(__SSE2__)
    _mm_setcsr(_mm_getcsr() | 0x8040); // flush to zero, and read subnormals as zero
#endif
}

TEST(theHostsFloatModeChangesNothingAndIsKept) {
    fenv_t usual;
    fegetenv(&usual);
    m3ThreadPool* pool;
    m3WorldDef def = pooledDef(&pool, 2);
    def.pairCapacity = pairCapacities[0];
    Run run = runHeap(def, changeFloatMode);
    fesetenv(&usual);
    assert_memory_equal(expected[0].hashes, run.hashes, sizeof run.hashes);
    m3DestroyThreadPool(pool);
}

static void* runOnThread(void* run) {
    *(Run*)run = runHeap(heapDef(pairCapacities[0]), NULL);
    return NULL;
}

TEST(twoWorldsStepOnTwoThreadsAtOnce) {
    pthread_t threads[2];
    Run runs[2];
    for (int32_t i = 0; i < 2; ++i) {
        assert_int_equal(0, pthread_create(&threads[i], NULL, runOnThread, &runs[i]));
    }
    for (int32_t i = 0; i < 2; ++i) {
        assert_int_equal(0, pthread_join(threads[i], NULL));
        assert_memory_equal(expected[0].hashes, runs[i].hashes, sizeof runs[i].hashes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(theSceneMovesAndTheSmallTableOverflows),
        cmocka_unit_test(everyBackEndThatRunsHereAgrees),
        cmocka_unit_test(everyWorkerCountAgrees),
        cmocka_unit_test(twoWorldsStepOnTwoThreadsAtOnce),
        cmocka_unit_test(aHostThatRunsTasksOneAfterAnotherAgrees),
        cmocka_unit_test(aRestoreBeforeEveryStepChangesNothing),
        cmocka_unit_test(theShapeOfTheTreeChangesNothing),
        cmocka_unit_test(theHostsFloatModeChangesNothingAndIsKept),
    };
    return cmocka_run_group_tests(tests, runReferences, NULL);
}
