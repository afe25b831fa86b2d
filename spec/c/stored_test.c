// Snapshots, tapes and replay files: whole, cut, damaged, and from other releases.
// MORTAR_MUTATIONS=N tries N mutations of each kind of file in place of the usual few.
#include <math.h>

#include "meshes.h"
#include "reseal.h"
#include "world/calls.h"
#include "world/recording.h"
#include "world/table.h"

enum {
    STEPS = 30,
    KEYFRAME_INTERVAL = 12,
    VERSION_AT = 8,
    REVISION_AT = 12,
};

// One short run, in each stored form. The end has contacts, and a fragment not yet adopted.
static struct {
    Bytes start, end, tape, file;
    uint64_t hashes[STEPS + 1], finalHash;
} run;

static void startRecording(m3World* world, Bytes* file) {
    m3RecordingDef def = m3DefaultRecordingDef();
    def.write = appendBytes;
    def.context = file;
    def.keyframeInterval = KEYFRAME_INTERVAL;
    assert_ok(m3World_StartRecording(world, &def));
}

// A short rope from the pillar, and shallow water that the scene's bodies dip into.
static void addRopeAndWater(m3World* world, m3BodyId holder) {
    m3SoftBodyDef def = m3DefaultSoftBodyDef();
    m3RopeDef line = m3DefaultRopeDef();
    m3WaterDef pool = m3DefaultWaterDef();
    m3SoftBodyId rope;
    m3WaterId water;
    line.from = (m3Pos3){-0.95, 0.15, 0.05};
    line.to = (m3Pos3){-3.0, 1.0, 0.0};
    line.segments = 3;
    pool.upper.y = 0.1;
    pool.density = 0.5f;
    assert_ok(m3CreateRope(world, &def, &line, &rope));
    assert_ok(m3SoftBody_Attach(world, rope, 0, holder));
    assert_ok(m3CreateWater(world, &pool, &water));
}

static int recordRun(void** state) {
    (void)state;
    m3World* world = makeWorld(smallWorldDef());
    run.start = snapshotOf(world);
    run.hashes[0] = m3World_Hash(world);
    assert_ok(m3World_StartJournalStream(world, appendBytes, &run.tape));
    startRecording(world, &run.file);
    Scene scene = buildScene(world, 5);
    addChain(world, 5);
    addTerrain(world, scene.ground);
    addRopeAndWater(world, scene.ground);
    for (int32_t step = 1; step <= STEPS; ++step) {
        playScene(world, &scene);
        run.hashes[step] = m3World_Hash(world);
    }
    m3PinId pin;
    int64_t cleared;
    assert_ok(m3CreatePin(world, scene.pillar, (m3Pos3){-0.95, 0.45, 0.05}, &pin));
    assert_ok(m3VoxelShape_ClearBox(world, scene.pillar, (int32_t[]){0, 2, 0}, (int32_t[]){2, 2, 2},
                                    &cleared));
    assert_ok(m3World_StopJournal(world, NULL));
    assert_ok(m3World_StopRecording(world));
    run.end = snapshotOf(world);
    run.finalHash = m3World_Hash(world);
    m3DestroyWorld(world);
    return 0;
}

static int freeRun(void** state) {
    (void)state;
    free(run.start.data);
    free(run.end.data);
    free(run.tape.data);
    free(run.file.data);
    return 0;
}

// The nth place, from 0, at which some bytes occur.
static uint8_t* find(Bytes bytes, const void* wanted, size_t size, int32_t nth) {
    for (size_t at = 0; at + size <= bytes.size; ++at) {
        if (memcmp(bytes.data + at, wanted, size) == 0 && nth-- == 0) {
            return bytes.data + at;
        }
    }
    abort();
}

static m3Replay openReplay(Bytes file) {
    m3Replay replay;
    assert_ok(m3OpenReplay(file.data, file.size, &replay, NULL));
    return replay;
}

TEST(aRestoreBringsBackTheStateAndClearsTheEvents) {
    m3World* world = makeWorld(smallWorldDef());
    buildScene(world, 20);
    stepWorld(world, 3);
    assert_true(m3World_GetMoveEvents(world).count > 0);
    assert_ok(m3World_Restore(world, run.end.data, run.end.size));
    assert_int_equal(0, m3World_GetMoveEvents(world).count);
    assert_int_equal(0, m3World_GetContactEvents(world).count);
    assert_int_equal(STEPS, m3World_GetStepCount(world));
    assert_int_equal(run.finalHash, m3World_Hash(world));
    assertSnapshotIs(run.end, world);
    m3DestroyWorld(world);
}

TEST(aSnapshotThatDoesNotFitIsRefusedWhole) {
    m3WorldDef def = smallWorldDef();
    def.bodyCapacity = 3;
    m3World* world = makeWorld(def);
    assert_result(m3_errorCapacity, m3World_Restore(world, run.end.data, run.end.size));
    assert_mentions(lastMessage(world), "bodyCapacity");

    size_t size = m3World_GetSnapshotSize(world), written = 1;
    uint8_t* buffer = calloc(size - 1, 1);
    assert_result(m3_errorCapacity, m3World_Snapshot(world, buffer, size - 1, &written));
    assert_int_equal(0, written);
    assert_int_equal(0, buffer[0]);
    assert_int_equal(0, misusesOf(world));
    free(buffer);
    m3DestroyWorld(world);

    assert_ok(m3CreateWorldFromSnapshot(&def, run.end.data, run.end.size, &world));
    assertSnapshotIs(run.end, world);
    m3DestroyWorld(world);
}

TEST(noCutOrFlippedFilePassesForWhole) {
    m3World* world = makeWorld(smallWorldDef());
    const Bytes files[] = {run.end, run.tape, run.file};
    for (int32_t kind = 0; kind < 3; ++kind) {
        size_t size = files[kind].size;
        for (size_t at = 0; at < size; at += at < 64 || size - at < 64 ? 1 : 37) {
            for (int32_t isCut = 0; isCut < 2; ++isCut) {
                Bytes bad = copyOf(files[kind].data, isCut ? at : size);
                if (!isCut) {
                    bad.data[at] ^= (uint8_t)(1 << at % 8);
                }
                m3Replay replay;
                m3Result result = kind == 0   ? m3World_Restore(world, bad.data, bad.size)
                                  : kind == 1 ? m3World_ReplayJournal(world, bad.data, bad.size)
                                              : m3OpenReplay(bad.data, bad.size, &replay, NULL);
                bool opensInPart = kind == 2 && isCut && result == m3_success;
                assert_true(opensInPart ? replay.isCut : result == m3_errorFormat);
                free(bad.data);
            }
        }
    }
    assertSnapshotIs(run.start, world);
    assert_int_equal(0, misusesOf(world));
    m3DestroyWorld(world);
}

TEST(theWrongKindOfFileIsNamed) {
    m3World* world = makeWorld(smallWorldDef());
    assert_result(m3_errorFormat, m3World_Restore(world, run.file.data, run.file.size));
    assert_mentions(lastMessage(world), "is a replay file, not a snapshot");
    m3Replay replay;
    m3Error error;
    assert_result(m3_errorFormat, m3OpenReplay(run.file.data, 100, &replay, &error));
    assert_string_equal("after step 0: the data is cut short", error.message);
    m3DestroyWorld(world);
}

static Bytes mutated(Bytes original, Random* random) {
    static const float floats[] = {NAN, INFINITY, -1.0f, 0.0f, 1e30f, 3e38f, 1e-40f, 1e4f};
    Bytes bytes = copyOf(original.data, original.size);
    for (int32_t changes = randomInt(random, 1, 3); changes > 0; --changes) {
        uint8_t* at = bytes.data + randomInt(random, M3_HEADER_SIZE, (int32_t)bytes.size - 5);
        int32_t way = randomInt(random, 0, 3);
        if (way == 0) {
            memcpy(at, &floats[randomInt(random, 0, 7)], sizeof(float));
        } else if (way == 1) {
            *at ^= (uint8_t)(1 << randomInt(random, 0, 7));
        } else {
            *at = (uint8_t)(way == 2 ? randomInt(random, 0, 255) : *at + randomInt(random, -1, 1));
        }
    }
    reseal(bytes.data, bytes.size);
    return bytes;
}

static int32_t mutationCount(int32_t usual) {
    const char* text = getenv("MORTAR_MUTATIONS");
    return text ? (int32_t)strtol(text, NULL, 10) : usual;
}

// What is accepted must be a world like any other: it steps, takes a blast, and can be stored.
static void exercise(m3World* world, int32_t mutation) {
    m3ExplosionDef blast = m3DefaultExplosionDef();
    blast.position = (m3Pos3){-0.8, 0.2, 0.2};
    blast.voxelCarve = 0.3f;
    stepWorld(world, 1);
    m3World_Explode(world, &blast);
    stepWorld(world, 1);
    Bytes bytes = snapshotOf(world);
    if (m3World_Restore(world, bytes.data, bytes.size) != m3_success) {
        fail_msg("mutation %d: %s", mutation, lastMessage(world));
    }
    free(bytes.data);
}

static void mutateAndLoad(Bytes original, int32_t count,
                          m3Result (*load)(m3World*, const void*, size_t)) {
    m3World* world = makeWorld(smallWorldDef());
    int32_t accepted = 0;
    for (int32_t mutation = 0; mutation < count; ++mutation) {
        Bytes bytes = mutated(original, &(Random){m3Scramble((uint64_t)mutation)});
        if (load(world, bytes.data, bytes.size) == m3_success) {
            accepted += 1;
            exercise(world, mutation);
            assert_ok(m3World_Restore(world, run.start.data, run.start.size));
        }
        assertSnapshotIs(run.start, world);
        free(bytes.data);
    }
    assert_in_range(accepted, 1, count - 1);
    assert_int_equal(0, misusesOf(world));
    m3DestroyWorld(world);
}

TEST(aSnapshotWithRightChecksumsIsStillValidated) {
    mutateAndLoad(run.end, mutationCount(1500), m3World_Restore);
}

TEST(aTapeWithRightChecksumsIsStillValidated) {
    mutateAndLoad(run.tape, mutationCount(1500) / 5, m3World_ReplayJournal);
}

TEST(aReplayFileWithRightChecksumsIsStillValidated) {
    m3Error error;
    m3WorldDef def = m3DefaultWorldDef();
    def.error = &error;
    int32_t refused = 0;
    for (int32_t mutation = 0; mutation < mutationCount(1500) / 10; ++mutation) {
        Bytes bytes = mutated(run.file, &(Random){m3Scramble((uint64_t)mutation)});
        m3Replay replay;
        m3World* world = NULL;
        if (m3OpenReplay(bytes.data, bytes.size, &replay, &error) != m3_success ||
            m3Replay_Seek(&replay, replay.stepCount, &def, &world) != m3_success ||
            m3Replay_Verify(&replay, &def, NULL) != m3_success) {
            refused += 1;
            assert_false(error.isMisuse);
        }
        m3DestroyWorld(world);
        free(bytes.data);
    }
    assert_true(refused > 0);
}

TEST(restoreAndReplayRefuseWhatTheCallWould) {
    m3World* world = makeWorld(smallWorldDef());
    Bytes stored[2] = {0};
    const double mark = 1234.5;
    assert_ok(m3World_StartJournalStream(world, appendBytes, &stored[0]));
    makeBody(world, m3_staticBody, (m3Pos3){0});
    makeBody(world, m3_staticBody, (m3Pos3){0.0, mark, 0.0});
    assert_ok(m3World_StopJournal(world, NULL));
    stored[1] = snapshotOf(world);
    assert_ok(m3World_Restore(world, run.start.data, run.start.size));

    for (int32_t kind = 0; kind < 2; ++kind) {
        uint8_t* place = find(stored[kind], &mark, sizeof mark, 0);
        const double values[] = {2e15, NAN};
        for (int32_t i = 0; i < 2; ++i) {
            memcpy(place, &values[i], sizeof mark);
            reseal(stored[kind].data, stored[kind].size);
            assert_result(i == 0 ? m3_errorLimit : m3_errorFormat,
                          (kind == 0 ? m3World_ReplayJournal : m3World_Restore)(
                              world, stored[kind].data, stored[kind].size));
            assert_mentions(lastMessage(world), "position.y");
            assertSnapshotIs(run.start, world);
        }
        free(stored[kind].data);
    }
    assert_int_equal(0, misusesOf(world));
    m3DestroyWorld(world);
}

TEST(aNewerFormatIsAVersionError) {
    m3World* world = makeWorld(smallWorldDef());
    Bytes newer = copyOf(run.end.data, run.end.size);
    newer.data[VERSION_AT] += 1;
    reseal(newer.data, newer.size);
    assert_result(m3_errorVersion, m3World_Restore(world, newer.data, newer.size));
    assert_int_equal(0, misusesOf(world));
    free(newer.data);
    m3DestroyWorld(world);
}

TEST(anotherRevisionsSnapshotKeepsItsObjectsAndDropsItsCache) {
    m3World* world = makeWorld(smallWorldDef());
    assert_ok(m3World_Restore(world, run.end.data, run.end.size));
    assert_true(m3World_GetCounters(world).contactCount > 0);

    Bytes other = copyOf(run.end.data, run.end.size);
    other.data[REVISION_AT] += 1;
    memset(find(other, "reference.position", 18, 0), 0xff, 64);
    reseal(other.data, other.size);
    assert_ok(m3World_Restore(world, other.data, other.size));
    assert_int_equal(run.finalHash, m3World_Hash(world));
    assert_int_equal(0, m3World_GetCounters(world).contactCount);
    stepWorld(world, 1);
    assert_true(m3World_GetCounters(world).contactCount > 0);
    free(other.data);
    m3DestroyWorld(world);
}

TEST(anotherRevisionsReplaySaysSoAndStillSeeks) {
    Bytes other = copyOf(run.file.data, run.file.size);
    other.data[REVISION_AT] += 1;
    *find(other, &run.hashes[13], sizeof(uint64_t), 0) ^= 1;
    reseal(other.data, other.size);
    m3Replay replay = openReplay(other);
    assert_int_equal(M3_SIMULATION_REVISION + 1, replay.simulationRevision);

    m3Error error;
    m3WorldDef def = m3DefaultWorldDef();
    def.error = &error;
    assert_result(m3_errorVersion, m3Replay_Verify(&replay, &def, NULL));
    assert_mentions(error.message, "simulation revision");
    m3World* world;
    assert_ok(m3Replay_Seek(&replay, 14, &def, &world));
    assert_int_equal(14, m3World_GetStepCount(world));
    m3DestroyWorld(world);
    free(other.data);
}

TEST(anotherRevisionsCallThatNoLongerFitsIsPassedOver) {
    m3World* world = makeWorld(smallWorldDef());
    Scene scene = buildScene(world, 5);
    Bytes file = {0};
    startRecording(world, &file);
    const int32_t lower[] = {0, 1, 0}, upper[] = {1, 2, 1};
    int64_t cleared;
    assert_ok(m3VoxelShape_ClearBox(world, scene.pillar, lower, upper, &cleared));
    stepWorld(world, 1);
    assert_ok(m3World_StopRecording(world));
    m3DestroyWorld(world);

    const size_t endSize = 200; // these hold the call, and nothing of the keyframe like it
    *find((Bytes){file.data + file.size - endSize, endSize, 0}, upper, sizeof upper, 0) = 200;
    m3WorldDef def = m3DefaultWorldDef();
    for (int32_t isOurs = 1; isOurs >= 0; --isOurs) {
        reseal(file.data, file.size);
        m3Replay replay = openReplay(file);
        assert_result(isOurs ? m3_errorFormat : m3_success,
                      m3Replay_Seek(&replay, 1, &def, &world));
        m3DestroyWorld(world);
        file.data[REVISION_AT] += 1;
    }
    free(file.data);
}

typedef struct Earlier {
    float height;
    int32_t age;
} Earlier;

typedef struct Later {
    int32_t age;
    double added;
    float height;
} Later;

TEST(aTableOpensAfterFieldsAreAddedAndMoved) {
    static const m3Field earlierFields[] = {M3_STORED(Earlier, height, M3_ANY),
                                            M3_STORED(Earlier, age, M3_ANY)};
    static const m3Field laterFields[] = {M3_STORED(Later, age, M3_ANY),
                                          M3_STORED(Later, added, M3_ANY),
                                          M3_STORED(Later, height, M3_ANY)};
    m3Schema earlier = M3_TABLE("thing", Earlier, earlierFields);
    m3Schema later = M3_TABLE("thing", Later, laterFields);
    later.defaults = &(Later){.added = 2.5};

    Bytes bytes = {0};
    m3Writer writer;
    m3Table table;
    m3Writer_Begin(&writer, m3_storing, appendBytes, &bytes);
    m3WriteTable(&writer, &earlier, &table);
    m3WriteRow(&writer, &table, &(Earlier){1.5f, 7});
    m3Writer_Flush(&writer);

    m3Reader reader = {.at = bytes.data, .end = bytes.data + bytes.size, .error = &(m3Error){0}};
    Later read = {0};
    assert_true(m3ReadTable(&reader, &later, &table) && m3ReadRow(&reader, &table, &read));
    assert_int_equal(7, read.age);
    assert_near(1.5, read.height, 0.0);
    assert_near(2.5, read.added, 0.0);
    free(bytes.data);
}

// As a release would have written it whose body def had only a type and a position.
static void writeEarlyCreate(m3Writer* writer, const void* context) {
    (void)context;
    const uint8_t head[] = {40, 2, 2, 2}; // the code, two arguments, one def, of two fields
    int32_t type = m3_dynamicBody;
    m3Pos3 position = {1.0, 2.0, 3.0};
    m3BodyId id = {1, 0};
    M3_WRITE(writer, head);
    M3_WRITE(writer, type);
    M3_WRITE(writer, position);
    M3_WRITE(writer, id);
}

TEST(anEarlierTapeGivesNewerFieldsTheirDefaults) {
    Bytes tape = {0};
    m3Stream stream = m3BeginStream(m3_tapeFile, appendBytes, &tape);
    m3WriteSection(&stream, M3_CALL_TAG, writeEarlyCreate, NULL);
    m3WriteSection(&stream, M3_END_TAG, NULL, NULL);

    m3World *replayed = makeWorld(smallWorldDef()), *made = makeWorld(smallWorldDef());
    assert_ok(m3World_ReplayJournal(replayed, tape.data, tape.size));
    makeBody(made, m3_dynamicBody, (m3Pos3){1.0, 2.0, 3.0});
    assert_int_equal(m3World_Hash(made), m3World_Hash(replayed));
    m3DestroyWorld(replayed);
    m3DestroyWorld(made);
    free(tape.data);
}

TEST(aTapeThatMakesOtherIdsIsRefusedWhole) {
    m3World* world = makeWorld(smallWorldDef());
    m3BodyId kept = makeBody(world, m3_staticBody, (m3Pos3){0});
    assert_ok(m3DestroyBody(world, makeBody(world, m3_staticBody, (m3Pos3){0})));
    assert_ok(m3DestroyBody(world, kept));
    Bytes before = snapshotOf(world), heard = {0};
    assert_ok(m3World_StartJournalStream(world, appendBytes, &heard));
    assert_result(m3_errorMismatch, m3World_ReplayJournal(world, run.tape.data, run.tape.size));
    assert_mentions(lastMessage(world), "call 1: m3CreateBody");
    assert_int_equal(M3_HEADER_SIZE, heard.size);
    assertSnapshotIs(before, world);
    free(before.data);
    free(heard.data);
    m3DestroyWorld(world);
}

TEST(anOverflowedTapeNeverPassesForWhole) {
    m3World* world = makeWorld(smallWorldDef());
    uint8_t buffer[128];
    size_t whole, size;
    assert_ok(m3World_StartJournal(world, buffer, sizeof buffer));
    stepWorld(world, 1);
    assert_ok(m3World_StopJournal(world, &whole));
    assert_ok(m3World_ReplayJournal(world, buffer, whole));

    // The same beginning again, over the old tape and its end.
    assert_ok(m3World_StartJournal(world, buffer, sizeof buffer));
    stepWorld(world, 1);
    makeBody(world, m3_staticBody, (m3Pos3){0});
    stepWorld(world, 1);
    assert_result(m3_errorCapacity, m3World_StopJournal(world, &size));
    assert_int_equal(0, size);
    for (size = 0; size <= sizeof buffer; ++size) {
        assert_result(m3_errorFormat, m3World_ReplayJournal(world, buffer, size));
    }

    assert_ok(m3World_StartJournal(world, buffer, whole - 1));
    stepWorld(world, 1);
    assert_result(m3_errorCapacity, m3World_StopJournal(world, &size));
    assert_int_equal(0, misusesOf(world));
    m3DestroyWorld(world);
}

TEST(aJournalOrRecordingCallInTheWrongStateIsAMisuse) {
    m3World* world = makeWorld(smallWorldDef());
    uint8_t buffer[64];
    assert_result(m3_errorState, m3World_StopJournal(world, NULL));
    assert_result(m3_errorState, m3World_StopRecording(world));
    assert_ok(m3World_StartJournal(world, buffer, sizeof buffer));
    assert_result(m3_errorState, m3World_StartJournal(world, buffer, sizeof buffer));
    assert_int_equal(3, misusesOf(world));
    m3DestroyWorld(world);
}

TEST(aReplayThatIsCutAnywhereOpensToItsLastWholeStep) {
    m3WorldDef def = m3DefaultWorldDef();
    for (int64_t step = 1; step <= STEPS; ++step) {
        const uint8_t* hash = find(run.file, &run.hashes[step], sizeof(uint64_t), 0);
        size_t stepEnd = (size_t)(hash - run.file.data) + 2 * sizeof(uint64_t);
        for (size_t size = stepEnd - 1; size <= stepEnd + 30; size += size > stepEnd ? 29 : 1) {
            Bytes cut = copyOf(run.file.data, size);
            m3Replay replay = openReplay(cut);
            assert_true(replay.isCut);
            assert_int_equal(size < stepEnd ? step - 1 : step, replay.stepCount);
            assert_true(replay.finalHash == run.hashes[replay.stepCount]);
            if (step % 10 == 0) {
                assert_ok(m3Replay_Verify(&replay, &def, NULL));
            }
            free(cut.data);
        }
    }
}

TEST(aReplaySeeksToEveryStep) {
    m3Replay replay = openReplay(run.file);
    assert_int_equal(STEPS, replay.stepCount);
    assert_int_equal(1 + STEPS / KEYFRAME_INTERVAL, replay.keyframeCount);
    assert_int_equal(run.finalHash, replay.finalHash);
    assert_near(STEPS / 60.0, replay.duration, 1e-6);

    m3WorldDef def = m3DefaultWorldDef();
    m3World* world;
    for (int32_t step = 0; step <= STEPS; ++step) {
        assert_ok(m3Replay_Seek(&replay, step, &def, &world));
        assert_int_equal(run.hashes[step], m3World_Hash(world));
        m3DestroyWorld(world);
    }
    assert_result(m3_errorInvalid, m3Replay_Seek(&replay, STEPS + 1, &def, &world));
    assert_result(m3_errorInvalid, m3Replay_Seek(&replay, -1, &def, &world));
}

TEST(verifyNamesTheStepThatLeftTheRecording) {
    m3WorldDef def = m3DefaultWorldDef();
    m3Replay replay = openReplay(run.file);
    int64_t step;
    assert_ok(m3Replay_Verify(&replay, &def, &step));
    assert_int_equal(STEPS, step);

    // Step 17 becomes a little longer; then, in another copy, the last hash is wrong.
    const float dt = 1.0f / 60.0f;
    for (int32_t i = 0; i < 2; ++i) {
        Bytes bad = copyOf(run.file.data, run.file.size);
        uint8_t* afterStep16 = find(bad, &run.hashes[16], sizeof(uint64_t), 0);
        Bytes rest = {afterStep16, (size_t)(bad.data + bad.size - afterStep16), 0};
        *(i == 0 ? find(rest, &dt, sizeof dt, 0) : find(rest, &run.finalHash, 8, 0)) ^= 0x40;
        reseal(bad.data, bad.size);
        replay = openReplay(bad);
        assert_result(m3_errorMismatch, m3Replay_Verify(&replay, &def, &step));
        assert_int_equal(i == 0 ? 17 : STEPS, step);
        free(bad.data);
    }
}

static bool writeUntilFull(const void* data, size_t size, void* context) {
    Bytes* file = context;
    return file->size < 8000 && appendBytes(data, size, file);
}

TEST(aRecordingCanBeSealedAsItGoesAndKnowsWhenAWriteFailed) {
    m3World* world = makeWorld(smallWorldDef());
    Bytes file = {0};
    m3RecordingDef def = m3DefaultRecordingDef();
    def.write = writeUntilFull;
    def.context = &file;
    assert_ok(m3World_StartRecording(world, &def));
    stepWorld(world, 5);
    Bytes sealed = copyOf(file.data, file.size);
    assert_ok(m3World_SealRecording(world, appendBytes, &sealed));
    assert_int_equal(5, openReplay(sealed).stepCount);

    stepWorld(world, 500);
    assert_result(m3_errorCapacity, m3World_StopRecording(world));
    assert_true(openReplay(file).isCut);
    free(file.data);
    free(sealed.data);
    m3DestroyWorld(world);
}

TEST(compareListsTheBodiesThatDifferMostFirst) {
    m3World *a = makeWorld(smallWorldDef()), *b = makeWorld(smallWorldDef());
    const double gaps[] = {0.5, 0.0, 3.0, 1.0};
    for (int32_t i = 0; i < 4; ++i) {
        makeBody(a, m3_dynamicBody, (m3Pos3){0.0, 0.0, 0.0});
        makeBody(b, m3_dynamicBody, (m3Pos3){0.0, gaps[i], 0.0});
    }
    m3BodyDifference found[2];
    assert_int_equal(0, m3World_Compare(a, a, found, 2));
    assert_int_equal(3, m3World_Compare(a, b, NULL, 0));
    assert_int_equal(3, m3World_Compare(a, b, found, 2));
    assert_int_equal(3, found[0].body.index1);
    assert_int_equal(4, found[1].body.index1);
    assert_string_equal("position", found[0].field);
    assert_near(3.0, found[0].b[1], 0.0);

    makeBody(b, m3_staticBody, (m3Pos3){0});
    assert_int_equal(4, m3World_Compare(a, b, found, 2));
    assert_string_equal("exists", found[0].field);
    m3DestroyWorld(a);
    m3DestroyWorld(b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aRestoreBringsBackTheStateAndClearsTheEvents),
        cmocka_unit_test(aSnapshotThatDoesNotFitIsRefusedWhole),
        cmocka_unit_test(noCutOrFlippedFilePassesForWhole),
        cmocka_unit_test(theWrongKindOfFileIsNamed),
        cmocka_unit_test(aSnapshotWithRightChecksumsIsStillValidated),
        cmocka_unit_test(aTapeWithRightChecksumsIsStillValidated),
        cmocka_unit_test(aReplayFileWithRightChecksumsIsStillValidated),
        cmocka_unit_test(restoreAndReplayRefuseWhatTheCallWould),
        cmocka_unit_test(aNewerFormatIsAVersionError),
        cmocka_unit_test(anotherRevisionsSnapshotKeepsItsObjectsAndDropsItsCache),
        cmocka_unit_test(anotherRevisionsReplaySaysSoAndStillSeeks),
        cmocka_unit_test(anotherRevisionsCallThatNoLongerFitsIsPassedOver),
        cmocka_unit_test(aTableOpensAfterFieldsAreAddedAndMoved),
        cmocka_unit_test(anEarlierTapeGivesNewerFieldsTheirDefaults),
        cmocka_unit_test(aTapeThatMakesOtherIdsIsRefusedWhole),
        cmocka_unit_test(anOverflowedTapeNeverPassesForWhole),
        cmocka_unit_test(aJournalOrRecordingCallInTheWrongStateIsAMisuse),
        cmocka_unit_test(aReplayThatIsCutAnywhereOpensToItsLastWholeStep),
        cmocka_unit_test(aReplaySeeksToEveryStep),
        cmocka_unit_test(verifyNamesTheStepThatLeftTheRecording),
        cmocka_unit_test(aRecordingCanBeSealedAsItGoesAndKnowsWhenAWriteFailed),
        cmocka_unit_test(compareListsTheBodiesThatDifferMostFirst),
    };
    return cmocka_run_group_tests(tests, recordRun, freeRun);
}
