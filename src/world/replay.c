// Reading replay files: their summary, seeking, verifying and comparing.
//
// Opening checks every checksum and the order of the sections, and the other calls skip the
// checksums. They still trust no byte, since the file's memory is the host's.
#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#include "world/calls.h"
#include "world/recording.h"
#include "world/snapshot.h"

// As a step to seek: past the calls that follow the last step too.
#define THE_END INT64_MAX

static uint64_t readHash(m3Sections* sections) {
    uint64_t hash;
    M3_READ(&sections->payload, hash);
    m3ExpectEnd(&sections->payload);
    return hash;
}

static float stepLength(m3Reader call) {
    float dt = 0.0f;
    m3ReadCount(&call, INT32_MAX); // the code
    m3ReadCount(&call, INT32_MAX); // the number of arguments, of which this is the first
    M3_READ(&call, dt);
    if (!(dt > 0.0f && dt <= FLT_MAX)) {
        m3Reader_Fail(&call, m3_errorFormat, "a step has no length");
    }
    return dt;
}

static void summarize(m3Sections* sections, m3Replay* replay) {
    m3ExpectSection(sections, M3_HASH_TAG);
    m3ExpectSection(sections, M3_KEYFRAME_TAG);
    replay->keyframeCount = 1;
    for (bool followsHash = false; m3NextSection(sections);) {
        if (followsHash && m3SectionIs(sections, M3_KEYFRAME_TAG)) {
            replay->keyframeCount += 1;
        } else if (m3SectionIs(sections, M3_CALL_TAG)) {
            replay->opCount += 1;
            if (m3IsStep(m3PeekCall(sections->payload))) {
                replay->duration += stepLength(sections->payload);
                replay->stepCount += m3ExpectSection(sections, M3_HASH_TAG);
            }
        } else {
            m3Reader_Fail(&sections->reader, m3_errorFormat, "a section is out of place");
        }
        followsHash = m3SectionIs(sections, M3_HASH_TAG);
    }
    replay->finalHash = readHash(sections);
}

m3Result m3OpenReplay(const void* data, size_t size, m3Replay* replay, m3Error* error) {
    m3Error spare;
    error = error ? error : &spare;
    if (!replay) {
        return m3FailArgument(error, m3_errorInvalid, "replay", "is null");
    }
    *replay = (m3Replay){0};
    if (!data && size > 0) {
        return m3FailArgument(error, m3_errorInvalid, "data", "is null");
    }
    m3FloatMode hostMode = m3EnterFloatMode();
    m3Sections sections;
    m3Replay summary = {.data = data, .size = size};
    if (m3OpenSections(&sections, m3_replayFile, data, size, error)) {
        summary.formatVersion = sections.formatVersion;
        summary.simulationRevision = sections.simulationRevision;
        summarize(&sections, &summary);
        if (error->result != m3_success) {
            m3Error_During(error, "after step %" PRId64, summary.stepCount);
        }
    }
    if (error->result == m3_success) {
        *replay = summary;
    }
    m3LeaveFloatMode(hostMode);
    return error->result;
}

// A place in a file: just after the hash of a step, or after a keyframe that follows it.
typedef struct Cursor {
    m3Sections sections;
    int64_t step;
    uint64_t hash;
} Cursor;

static bool openCursor(Cursor* cursor, const m3Replay* replay, m3Error* error) {
    *cursor = (Cursor){.step = -1};
    bool opened =
        m3OpenSections(&cursor->sections, m3_replayFile, replay->data, replay->size, error);
    cursor->sections.isChecked = true;
    return opened;
}

// Moves on by one section, and counts it if it is a step's hash.
static bool advance(Cursor* cursor) {
    if (!m3NextSection(&cursor->sections)) {
        return false;
    }
    if (m3SectionIs(&cursor->sections, M3_HASH_TAG)) {
        cursor->step += 1;
        cursor->hash = readHash(&cursor->sections);
    }
    return true;
}

static bool advanceToHash(Cursor* cursor) {
    int64_t step = cursor->step;
    while (cursor->step == step && advance(cursor)) {
    }
    return cursor->step > step;
}

// Leaves the cursor on the last keyframe that is at or before a step.
static bool findKeyframe(Cursor* cursor, int64_t step) {
    bool found = false;
    for (Cursor ahead = *cursor; advance(&ahead) && ahead.step <= step;) {
        if (m3SectionIs(&ahead.sections, M3_KEYFRAME_TAG)) {
            *cursor = ahead;
            found = true;
        }
    }
    if (!found) {
        m3Reader_Fail(&cursor->sections.reader, m3_errorFormat, "the file has no keyframe");
    }
    return !m3Reader_Failed(&cursor->sections.reader);
}

// Another revision's hashes say nothing about this one's results.
static void checkHash(Cursor* cursor, m3State* state, uint64_t recorded) {
    if (cursor->sections.simulationRevision == M3_SIMULATION_REVISION) {
        uint64_t hash = m3HashState(state);
        if (hash != recorded) {
            m3Reader_Fail(&cursor->sections.reader, m3_errorMismatch,
                          "the hash is %016" PRIx64 ", and the file has %016" PRIx64, hash,
                          recorded);
        }
    }
}

static void checkKeyframe(Cursor* cursor, const m3World* world) {
    const m3Reader* bytes = &cursor->sections.payload;
    m3State* state = m3LoadState(world, bytes->at, m3Reader_Left(bytes), bytes->error);
    if (state) {
        checkHash(cursor, state, cursor->hash);
        m3DestroyState(state);
    }
}

// Makes a world from the keyframe under the cursor, and plays on to a step.
static m3World* play(Cursor* cursor, int64_t step, const m3WorldDef* def) {
    m3Sections* sections = &cursor->sections;
    m3Error* error = sections->reader.error;
    m3World* world = NULL;
    if (m3LoadWorld(def, sections->payload.at, m3Reader_Left(&sections->payload), &world, error) ==
        m3_success) {
        checkHash(cursor, world->state, cursor->hash);
    }
    while (world && cursor->step < step && advance(cursor)) {
        if (m3SectionIs(sections, M3_HASH_TAG)) {
            checkHash(cursor, world->state, cursor->hash);
        } else if (m3SectionIs(sections, M3_KEYFRAME_TAG)) {
            checkKeyframe(cursor, world);
        } else if (!m3ReplayCall(world, &sections->payload)) {
            cursor->step += 1; // the one that the call leads to
        }
    }
    if (world && error->result == m3_success && step == THE_END) {
        checkHash(cursor, world->state, readHash(sections));
    }
    if (error->result != m3_success) {
        m3Error_During(error, "step %" PRId64, cursor->step);
        m3DestroyWorld(world);
        return NULL;
    }
    return world;
}

static m3World* seek(const m3Replay* replay, int64_t step, const m3WorldDef* def, m3Error* error) {
    Cursor cursor;
    bool found = openCursor(&cursor, replay, error) && findKeyframe(&cursor, step);
    return found ? play(&cursor, step, def) : NULL;
}

static bool isOpen(const m3Replay* replay, const char* name, m3Error* error) {
    if (!replay || !replay->data) {
        m3FailArgument(error, m3_errorInvalid, name, "has not been opened");
        return false;
    }
    return true;
}

m3Result m3Replay_Seek(const m3Replay* replay, int64_t step, const m3WorldDef* def,
                       m3World** world) {
    m3FloatMode hostMode = m3EnterFloatMode();
    m3WorldDef resolved;
    m3Error error;
    if (m3BeginWorld(def, world, &resolved, &error) == m3_success &&
        isOpen(replay, "replay", &error)) {
        if (step < 0 || step > replay->stepCount) {
            char cause[96];
            snprintf(cause, sizeof cause, "is %" PRId64 ", but must be from 0 to %" PRId64, step,
                     replay->stepCount);
            m3FailArgument(&error, m3_errorInvalid, "step", cause);
        } else {
            *world = seek(replay, step, &resolved, &error);
        }
    }
    m3LeaveFloatMode(hostMode);
    return m3TellDef(def, &error);
}

// Returns the step that it reached.
static int64_t verify(const m3Replay* replay, const m3WorldDef* def, m3Error* error) {
    if (replay->simulationRevision != M3_SIMULATION_REVISION) {
        m3Fail(error, m3_errorVersion,
               "the file was recorded by simulation revision %u and this is revision %d, so the "
               "bits may differ; it can still be played from its keyframes",
               replay->simulationRevision, M3_SIMULATION_REVISION);
        return 0;
    }
    Cursor cursor;
    if (!openCursor(&cursor, replay, error) || !findKeyframe(&cursor, 0)) {
        return 0;
    }
    m3DestroyWorld(play(&cursor, THE_END, def));
    return cursor.step;
}

m3Result m3Replay_Verify(const m3Replay* replay, const m3WorldDef* def, int64_t* step) {
    m3FloatMode hostMode = m3EnterFloatMode();
    m3WorldDef resolved;
    m3Error error = {.result = m3_success};
    int64_t reached = 0;
    if (m3ResolveWorldDef(def, &resolved, &error) == m3_success &&
        isOpen(replay, "replay", &error)) {
        reached = verify(replay, &resolved, &error);
    }
    if (step) {
        *step = reached;
    }
    m3LeaveFloatMode(hostMode);
    return m3TellDef(def, &error);
}

static void compareAt(const m3Replay* a, const m3Replay* b, int64_t step, const m3WorldDef* def,
                      m3BodyDifference* difference, m3Error* error) {
    m3World* worldA = seek(a, step, def, error);
    m3World* worldB = worldA ? seek(b, step, def, error) : NULL;
    if (worldB && m3World_CompareQuery(worldA, worldB, difference, 1) == 0) {
        *difference = (m3BodyDifference){.field = "hash"};
    }
    m3DestroyWorld(worldA);
    m3DestroyWorld(worldB);
}

static void diff(const m3Replay* a, const m3Replay* b, const m3WorldDef* def,
                 m3ReplayDifference* difference, m3Error* error) {
    Cursor inA, inB;
    if (!openCursor(&inA, a, error) || !openCursor(&inB, b, error)) {
        return;
    }
    while (advanceToHash(&inA) && advanceToHash(&inB)) {
        if (inA.hash != inB.hash) {
            *difference = (m3ReplayDifference){.differs = true, .step = inA.step};
            compareAt(a, b, inA.step, def, &difference->body, error);
            return;
        }
    }
    if (a->stepCount != b->stepCount) {
        int64_t shared = a->stepCount < b->stepCount ? a->stepCount : b->stepCount;
        *difference = (m3ReplayDifference){
            .differs = true,
            .step = shared + 1,
            .body = {.field = "steps",
                     .width = 1,
                     .a = {(double)a->stepCount},
                     .b = {(double)b->stepCount}},
        };
    } else if (a->finalHash != b->finalHash) {
        *difference = (m3ReplayDifference){.differs = true, .step = a->stepCount};
        compareAt(a, b, THE_END, def, &difference->body, error);
    }
}

m3Result m3Replay_Diff(const m3Replay* replay, const m3Replay* other, const m3WorldDef* def,
                       m3ReplayDifference* difference) {
    m3FloatMode hostMode = m3EnterFloatMode();
    m3WorldDef resolved;
    m3Error error = {.result = m3_success};
    if (!difference) {
        m3FailArgument(&error, m3_errorInvalid, "difference", "is null");
    } else {
        *difference = (m3ReplayDifference){0};
        if (m3ResolveWorldDef(def, &resolved, &error) == m3_success &&
            isOpen(replay, "replay", &error) && isOpen(other, "other", &error)) {
            diff(replay, other, &resolved, difference, &error);
        }
    }
    m3LeaveFloatMode(hostMode);
    return m3TellDef(def, &error);
}
