// Results, misuse, ids and memory, as a C host meets them.
#include <math.h>

#include "world/world.h"
#include "worlds.h"

// The call is refused with that result, names the field, and counts exactly one misuse.
#define assert_misuse(world, result, name, call)                                                   \
    do {                                                                                           \
        uint64_t misusesBefore = misusesOf(world), hashBefore = m3World_Hash(world);               \
        assert_result(result, call);                                                               \
        assert_string_equal(name, m3World_GetLastError(world)->field);                             \
        assert_int_equal(misusesBefore + 1, misusesOf(world));                                     \
        assert_int_equal(hashBefore, m3World_Hash(world));                                         \
    } while (0)

TEST(eachResultHasItsOwnName) {
    assert_string_equal("m3_success", m3GetResultName(m3_success));
    assert_string_equal("m3_errorStale", m3GetResultName(m3_errorStale));
    for (int32_t a = 1; a >= m3_errorMismatch; --a) {
        for (int32_t b = a - 1; b >= m3_errorMismatch; --b) {
            assert_string_not_equal(m3GetResultName((m3Result)a), m3GetResultName((m3Result)b));
        }
    }
}

TEST(aDefMustComeFromItsDefaultFunction) {
    m3World* world = makeWorld(m3DefaultWorldDef());
    m3BodyDef def = {.rotation = {0.0f, 0.0f, 0.0f, 1.0f}};
    m3BodyId body = {7, 7};
    assert_misuse(world, m3_errorInvalid, "def", m3CreateBody(world, &def, &body));
    assert_mentions(lastMessage(world), "m3DefaultBodyDef");
    assert_int_equal(0, body.index1);

    m3WorldDef worldDef;
    memset(&worldDef, 0xa5, sizeof worldDef);
    m3World* other = world;
    assert_result(m3_errorInvalid, m3CreateWorld(&worldDef, &other));
    assert_null(other);
    m3DestroyWorld(world);
}

TEST(aNanIsInvalidAndAnInfinityIsPastEveryLimit) {
    m3World* world = makeWorld(m3DefaultWorldDef());
    m3BodyDef def = m3DefaultBodyDef();
    m3BodyId body;
    def.position.y = NAN;
    assert_misuse(world, m3_errorInvalid, "def.position.y", m3CreateBody(world, &def, &body));
    assert_string_equal("def.position.y is NaN", lastMessage(world));
    def.position.y = nextafter(M3_POSITION_LIMIT, INFINITY);
    assert_misuse(world, m3_errorLimit, "def.position.y", m3CreateBody(world, &def, &body));
    def.position.y = M3_POSITION_LIMIT;
    def.linearDamping = -INFINITY;
    assert_misuse(world, m3_errorLimit, "def.linearDamping", m3CreateBody(world, &def, &body));
    def.linearDamping = -1.0f;
    assert_misuse(world, m3_errorInvalid, "def.linearDamping", m3CreateBody(world, &def, &body));
    def.linearDamping = 0.0f;
    def.type = (m3BodyType)3;
    assert_misuse(world, m3_errorInvalid, "def.type", m3CreateBody(world, &def, &body));
    def.type = m3_dynamicBody;
    assert_ok(m3CreateBody(world, &def, &body));

    // 1e20f is above 1e20, so this passes only if the limit is compared in float.
    assert_ok(m3Body_ApplyForce(world, body, (m3Vec3){1e20f, -1e20f, 0.0f}));
    m3Vec3 past = {0.0f, 0.0f, nextafterf(1e20f, INFINITY)};
    assert_misuse(world, m3_errorLimit, "force.z", m3Body_ApplyForce(world, body, past));

    m3Vec3 points[4] = {{0, 0, 0}, {1, 0, 0}, {0, NAN, 0}, {0, 0, 1}};
    m3ShapeDef shapeDef = m3DefaultShapeDef();
    m3ShapeId shape;
    assert_misuse(world, m3_errorInvalid, "points[2].y",
                  m3CreateHullShape(world, body, &shapeDef, points, 4, &shape));
    assert_misuse(world, m3_errorInvalid, "pointCount",
                  m3CreateHullShape(world, body, &shapeDef, points, INT32_MAX, &shape));
    m3DestroyWorld(world);
}

TEST(aStepTakesExactlyItsDomain) {
    m3World* world = makeWorld(m3DefaultWorldDef());
    assert_ok(m3World_Step(world, 1e-4f, 1));
    assert_ok(m3World_Step(world, 10.0f, 256));
    assert_misuse(world, m3_errorInvalid, "dt", m3World_Step(world, nextafterf(1e-4f, 0.0f), 4));
    assert_misuse(world, m3_errorInvalid, "dt", m3World_Step(world, nextafterf(10.0f, 11.0f), 4));
    assert_misuse(world, m3_errorInvalid, "substeps", m3World_Step(world, 0.01f, 0));
    assert_misuse(world, m3_errorInvalid, "substeps", m3World_Step(world, 0.01f, 257));
    assert_int_equal(2, m3World_GetStepCount(world));
    m3DestroyWorld(world);
}

TEST(aNameIsUtf8OfAtMost31Bytes) {
    m3World* world = makeWorld(m3DefaultWorldDef());
    m3BodyId body = makeBody(world, m3_staticBody, (m3Pos3){0});
    const char* longest = "123456789012345678901234567\xf0\x9f\xa7\xb1";
    assert_ok(m3Body_SetName(world, body, longest));
    const char* bad[] = {"1234567890123456789012345678\xf0\x9f\xa7\xb1",
                         "\x80",
                         "\xc3",
                         "\xc0\xaf",
                         "\xed\xa0\x80",
                         "\xf4\x90\x80\x80",
                         "\xf8\x88\x80\x80\x80"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; ++i) {
        assert_misuse(world, m3_errorInvalid, "name", m3Body_SetName(world, body, bad[i]));
    }
    assert_string_equal(longest, m3Body_GetName(world, body));
    m3DestroyWorld(world);
}

TEST(nullPointersAreRefused) {
    m3WorldDef worldDef = m3DefaultWorldDef();
    m3World* world;
    assert_result(m3_errorInvalid, m3CreateWorld(NULL, &world));
    assert_result(m3_errorInvalid, m3CreateWorld(&worldDef, NULL));
    assert_result(m3_errorInvalid, m3World_Step(NULL, 0.01f, 4));
    assert_result(m3_errorInvalid, m3World_StopJournal(NULL, NULL));
    assert_int_equal(0, m3World_Hash(NULL));
    assert_true(m3World_GetLastError(NULL)->isMisuse);
    m3DestroyWorld(NULL);

    world = makeWorld(worldDef);
    m3BodyDef def = m3DefaultBodyDef();
    m3BodyId body;
    size_t size;
    assert_misuse(world, m3_errorInvalid, "def", m3CreateBody(world, NULL, &body));
    assert_misuse(world, m3_errorInvalid, "id", m3CreateBody(world, &def, NULL));
    assert_misuse(world, m3_errorInvalid, "buffer", m3World_Snapshot(world, NULL, 9, &size));
    assert_misuse(world, m3_errorInvalid, "data", m3World_Restore(world, NULL, 9));
    assert_misuse(world, m3_errorInvalid, "buffer", m3World_StartJournal(world, NULL, 9));
    assert_misuse(world, m3_errorInvalid, "data", m3World_ReplayJournal(world, NULL, 9));
    assert_misuse(world, m3_errorInvalid, "def", m3World_StartRecording(world, NULL));
    assert_int_equal(0, m3World_GetBodies(world, NULL, 0));
    assert_int_equal(7, misusesOf(world));
    m3DestroyWorld(world);
}

TEST(aStaleIdCountsOneMisuseAndReadsAsZeros) {
    m3World* world = makeWorld(m3DefaultWorldDef());
    m3BodyId old = makeBody(world, m3_dynamicBody, (m3Pos3){1.0, 2.0, 3.0});
    assert_ok(m3DestroyBody(world, old));
    m3BodyId tenant = makeBody(world, m3_dynamicBody, (m3Pos3){4.0, 5.0, 6.0});
    assert_int_equal(old.index1, tenant.index1);
    assert_int_equal(old.generation + 1, tenant.generation);

    assert_false(m3Body_IsValid(world, old));
    assert_int_equal(0, misusesOf(world));
    assert_near(0.0, m3Body_GetPosition(world, old).y, 0.0);
    assert_near(1.0, m3Body_GetRotation(world, old).w, 0.0);
    assert_string_equal("", m3Body_GetName(world, old));
    assert_int_equal(3, misusesOf(world));
    m3BodyId wrong[] = {old, {0, 0}, {-1, 0}, {INT32_MIN, 0}, {INT32_MAX, 0}, {2, 0}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; ++i) {
        assert_misuse(world, m3_errorStale, "body", m3DestroyBody(world, wrong[i]));
    }
    m3DestroyWorld(world);
}

TEST(aSlotRetiresAfterItsLastGenerationAndASnapshotRemembers) {
    m3WorldDef def = m3DefaultWorldDef();
    def.bodyCapacity = 1;
    m3World* world = makeWorld(def);
    assert_ok(m3DestroyBody(world, makeBody(world, m3_staticBody, (m3Pos3){0})));
    world->state->dynamics.bodySlots.generations[0] = UINT32_MAX;
    Bytes lastLife = snapshotOf(world);

    m3BodyId last = makeBody(world, m3_staticBody, (m3Pos3){0});
    assert_int_equal(UINT32_MAX, last.generation);
    assert_ok(m3DestroyBody(world, last));
    Bytes retired = snapshotOf(world);
    assert_ok(m3World_Restore(world, lastLife.data, lastLife.size));
    assert_int_equal(UINT32_MAX, makeBody(world, m3_staticBody, (m3Pos3){0}).generation);

    assert_ok(m3World_Restore(world, retired.data, retired.size));
    m3BodyDef bodyDef = m3DefaultBodyDef();
    assert_result(m3_errorCapacity, m3CreateBody(world, &bodyDef, &last));
    assert_int_equal(0, last.index1);
    assert_int_equal(0, misusesOf(world));
    free(lastLife.data);
    free(retired.data);
    m3DestroyWorld(world);
}

TEST(aWorldThatIsNotMadeSaysWhy) {
    m3Error error;
    m3World* world;
    m3WorldDef def = m3DefaultWorldDef();
    def.error = &error;
    def.workerCount = M3_MAX_WORKERS + 1;
    assert_result(m3_errorInvalid, m3CreateWorld(&def, &world));
    assert_string_equal("def.workerCount", error.field);
    def.workerCount = 1;
    def.enqueueTask = m3ThreadPool_EnqueueTask;
    assert_result(m3_errorInvalid, m3CreateWorld(&def, &world));
    assert_mentions(error.message, "finishTask");
    def.enqueueTask = NULL;

    int32_t tooMany[] = {M3_MAX_CAPACITY, INT32_MAX};
    for (int32_t i = 0; i < 2; ++i) {
        def.pairCapacity = tooMany[i];
        assert_result(m3_errorCapacity, m3CreateWorld(&def, &world));
        assert_false(error.isMisuse);
        assert_null(world);
    }
}

typedef struct Meddler {
    m3World* world;
    int32_t refusals, calls;
} Meddler;

static void* meddle(m3TaskFn* task, void* taskContext, void* context) {
    Meddler* meddler = context;
    char buffer[8];
    size_t size;
    meddler->calls += 1;
    meddler->refusals += m3World_SetGravity(meddler->world, M3_ZERO_VEC3) == m3_errorState;
    meddler->refusals += m3World_Step(meddler->world, 0.01f, 1) == m3_errorState;
    meddler->refusals += m3World_Snapshot(meddler->world, buffer, 8, &size) == m3_errorState;
    m3DestroyWorld(meddler->world);
    task(taskContext);
    return NULL;
}

static void finishNothing(void* handle, void* context) {
    (void)handle, (void)context;
}

TEST(aWriteDuringAStepIsAMisuse) {
    Meddler meddler = {0};
    m3WorldDef def = m3DefaultWorldDef();
    def.workerCount = 2;
    def.enqueueTask = meddle;
    def.finishTask = finishNothing;
    def.userTaskContext = &meddler;
    meddler.world = makeWorld(def);
    buildScene(meddler.world, 400);
    stepWorld(meddler.world, 2);
    assert_true(meddler.calls > 0);
    assert_int_equal(3 * meddler.calls, meddler.refusals);
    assert_int_equal(4 * meddler.calls, misusesOf(meddler.world));
    assert_near(-10.0, m3World_GetGravity(meddler.world).y, 0.0);
    m3DestroyWorld(meddler.world);
}

TEST(stepsEditsBlastsAndRecordingNeverAllocate) {
    Ledger ledger = {0};
    m3WorldDef def = smallWorldDef();
    def.allocator = allocatorOf(&ledger);
    m3World* world = makeWorld(def);
    Scene scene = buildScene(world, 40);
    m3MemoryUsage usage = m3World_GetMemoryUsage(world);
    assert_int_equal(ledger.bytes, usage.persistentBytes + usage.scratchCapacity);

    int64_t requests = ledger.requests;
    Bytes file = {0};
    m3RecordingDef recording = m3DefaultRecordingDef();
    recording.write = appendBytes;
    recording.context = &file;
    recording.keyframeInterval = 20;
    assert_ok(m3World_StartRecording(world, &recording));
    for (int32_t step = 0; step < 60; ++step) {
        playScene(world, &scene);
    }
    assert_ok(m3World_StopRecording(world));
    assert_int_equal(requests, ledger.requests);

    m3DestroyWorld(world);
    assert_int_equal(0, ledger.blocks);
    assert_int_equal(0, ledger.bytes);
    free(file.data);
}

typedef struct Stored {
    Bytes start, end, tape, file;
} Stored;

static Stored recordScene(void) {
    Stored stored = {0};
    m3World* world = makeWorld(smallWorldDef());
    stored.start = snapshotOf(world);
    m3RecordingDef recording = m3DefaultRecordingDef();
    recording.write = appendBytes;
    recording.context = &stored.file;
    assert_ok(m3World_StartJournalStream(world, appendBytes, &stored.tape));
    assert_ok(m3World_StartRecording(world, &recording));
    buildScene(world, 5);
    stepWorld(world, 2);
    assert_ok(m3World_StopJournal(world, NULL));
    assert_ok(m3World_StopRecording(world));
    stored.end = snapshotOf(world);
    m3DestroyWorld(world);
    return stored;
}

typedef m3Result Attempt(m3World* world, const m3WorldDef* def, const Stored* stored);

static m3Result tryCreate(m3World* world, const m3WorldDef* def, const Stored* stored) {
    m3Result result = m3CreateWorldFromSnapshot(def, stored->end.data, stored->end.size, &world);
    assert_true((world != NULL) == (result == m3_success));
    m3DestroyWorld(world);
    return result;
}

static m3Result tryRestore(m3World* world, const m3WorldDef* def, const Stored* stored) {
    (void)def;
    return m3World_Restore(world, stored->end.data, stored->end.size);
}

static m3Result tryReplay(m3World* world, const m3WorldDef* def, const Stored* stored) {
    (void)def;
    return m3World_ReplayJournal(world, stored->tape.data, stored->tape.size);
}

static m3Result tryVerify(m3World* world, const m3WorldDef* def, const Stored* stored) {
    (void)world;
    m3Replay replay;
    assert_ok(m3OpenReplay(stored->file.data, stored->file.size, &replay, NULL));
    return m3Replay_Verify(&replay, def, NULL);
}

TEST(eachAllocationMayFailAndLeavesNothingHalfMade) {
    Stored stored = recordScene();
    Attempt* attempts[] = {tryCreate, tryRestore, tryReplay, tryVerify};
    for (size_t i = 0; i < sizeof attempts / sizeof *attempts; ++i) {
        Ledger ledger = {0};
        m3WorldDef def = smallWorldDef();
        def.allocator = allocatorOf(&ledger);
        m3World* world = makeWorld(def);
        int64_t blocks = ledger.blocks;
        for (int64_t nth = 1;; ++nth) {
            ledger.refuseAt = ledger.requests + nth;
            m3Result result = attempts[i](world, &def, &stored);
            if (ledger.requests < ledger.refuseAt) {
                assert_ok(result);
                assert_true(nth > 10);
                break;
            }
            assert_result(m3_errorCapacity, result);
            assert_int_equal(blocks, ledger.blocks);
            assertSnapshotIs(stored.start, world);
        }
        assert_int_equal(0, misusesOf(world));
        m3DestroyWorld(world);
        assert_int_equal(0, ledger.bytes);
    }
    free(stored.start.data);
    free(stored.end.data);
    free(stored.tape.data);
    free(stored.file.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(eachResultHasItsOwnName),
        cmocka_unit_test(aDefMustComeFromItsDefaultFunction),
        cmocka_unit_test(aNanIsInvalidAndAnInfinityIsPastEveryLimit),
        cmocka_unit_test(aStepTakesExactlyItsDomain),
        cmocka_unit_test(aNameIsUtf8OfAtMost31Bytes),
        cmocka_unit_test(nullPointersAreRefused),
        cmocka_unit_test(aStaleIdCountsOneMisuseAndReadsAsZeros),
        cmocka_unit_test(aSlotRetiresAfterItsLastGenerationAndASnapshotRemembers),
        cmocka_unit_test(aWorldThatIsNotMadeSaysWhy),
        cmocka_unit_test(aWriteDuringAStepIsAMisuse),
        cmocka_unit_test(stepsEditsBlastsAndRecordingNeverAllocate),
        cmocka_unit_test(eachAllocationMayFailAndLeavesNothingHalfMade),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
