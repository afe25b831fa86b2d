// Playing replay files: seeking, going on, and verifying.
#include "world/replay.h"

#include <inttypes.h>
#include <stdio.h>

#include "world/calls.h"
#include "world/snapshot.h"

// Leaves the cursor on the last keyframe that is at or before a step.
static bool findKeyframe(m3Cursor* cursor, const m3Replay* replay, int64_t step, m3Error* error) {
    return m3OpenCursorAt(cursor, replay, step < replay->stepCount ? step : replay->stepCount,
                          error) &&
           m3OpenCursorAt(cursor, replay, cursor->keyframeStep, error);
}

static bool isOurs(const m3Cursor* cursor) {
    return cursor->sections.simulationRevision == M3_SIMULATION_REVISION;
}

// Another revision's hashes say nothing about this one's results.
static void checkHash(m3Cursor* cursor, m3State* state, uint64_t recorded) {
    if (isOurs(cursor)) {
        uint64_t hash = m3HashState(state);
        if (hash != recorded) {
            m3Reader_Fail(&cursor->sections.reader, m3_errorMismatch,
                          "the hash is %016" PRIx64 ", and the file has %016" PRIx64, hash,
                          recorded);
        }
    }
}

static void checkKeyframe(m3Cursor* cursor, const m3World* world) {
    const m3Reader* bytes = &cursor->sections.payload;
    m3State* state = m3LoadState(world, bytes->at, m3Reader_Left(bytes), bytes->error);
    if (state) {
        checkHash(cursor, state, cursor->hash);
        m3DestroyState(state);
    }
}

// Where another revision's bodies went another way, a call may find nothing to act on, or a piece
// of another size under the same id. It is passed over, and the next keyframe puts things right.
static bool playCall(m3Cursor* cursor, m3World* world) {
    m3Reader* payload = &cursor->sections.payload;
    bool mayMiss = !isOurs(cursor) && !m3IsStep(m3PeekCall(*payload));
    if (!m3ReplayCall(world, payload) && mayMiss && payload->error->result != m3_errorVersion) {
        *payload->error = (m3Error){.result = m3_success};
    }
    return !m3Reader_Failed(payload);
}

// Plays on to a step in a world that should be as the file is under the cursor.
static bool playOn(m3Cursor* cursor, int64_t step, m3World* world, bool checksKeyframes) {
    m3Sections* sections = &cursor->sections;
    checkHash(cursor, world->state, cursor->hash);
    while (cursor->step < step && m3Cursor_Advance(cursor)) {
        if (m3SectionIs(sections, M3_HASH_TAG)) {
            checkHash(cursor, world->state, cursor->hash);
        } else if (checksKeyframes && m3SectionIs(sections, M3_KEYFRAME_TAG)) {
            checkKeyframe(cursor, world);
        } else if (m3SectionIs(sections, M3_CALL_TAG) && !playCall(cursor, world)) {
            cursor->step += 1; // the one that the call leads to
        }
    }
    if (step == M3_REPLAY_END && !cursor->isCut) {
        checkHash(cursor, world->state, m3ReadHash(sections));
    }
    return !m3Reader_Failed(&sections->reader);
}

// Makes a world from the keyframe under the cursor, and plays on to a step.
static m3World* play(m3Cursor* cursor, int64_t step, const m3WorldDef* def) {
    const m3Reader* keyframe = &cursor->sections.payload;
    m3Error* error = keyframe->error;
    m3World* world = NULL;
    if (m3LoadWorld(def, keyframe->at, m3Reader_Left(keyframe), &world, error) != m3_success ||
        !playOn(cursor, step, world, true)) {
        m3Error_During(error, "step %" PRId64, cursor->step);
        m3DestroyWorld(world);
        return NULL;
    }
    return world;
}

m3World* m3SeekReplay(const m3Replay* replay, int64_t step, const m3WorldDef* def, m3Error* error) {
    m3Cursor cursor;
    return findKeyframe(&cursor, replay, step, error) ? play(&cursor, step, def) : NULL;
}

static bool hasStep(const m3Replay* replay, int64_t step, const char* name, m3Error* error) {
    if (step < 0 || step > replay->stepCount) {
        char cause[96];
        snprintf(cause, sizeof cause, "is %" PRId64 ", but must be from 0 to %" PRId64, step,
                 replay->stepCount);
        m3FailArgument(error, m3_errorInvalid, name, cause);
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
        m3IsReplayOpen(replay, "replay", &error) && hasStep(replay, step, "step", &error)) {
        *world = m3SeekReplay(replay, step, &resolved, &error);
    }
    m3LeaveFloatMode(hostMode);
    return m3TellDef(def, &error);
}

static m3Result advance(const m3Replay* replay, m3World* world, int64_t from, int64_t to) {
    m3Error error;
    m3Cursor cursor;
    if (!m3IsReplayOpen(replay, "replay", &error) || !hasStep(replay, from, "from", &error) ||
        !hasStep(replay, to, "to", &error) || !findKeyframe(&cursor, replay, to, &error)) {
        return m3Report(world, &error);
    }
    // A keyframe one step ahead saves nothing, unless the world has drifted from the file.
    bool isNear = from <= to && (cursor.step <= from || (isOurs(&cursor) && to == from + 1));
    if (!isNear) {
        const m3Reader* keyframe = &cursor.sections.payload;
        m3Result result = m3World_Restore(world, keyframe->at, m3Reader_Left(keyframe));
        if (result != m3_success) {
            return result;
        }
    } else if (!m3OpenCursorAt(&cursor, replay, from, &error)) {
        return m3Report(world, &error);
    }
    if (!playOn(&cursor, to, world, false)) {
        m3Error_During(&error, "step %" PRId64, cursor.step);
        return m3Report(world, &error);
    }
    return m3_success;
}

// Each call that is played takes the world for itself, so this only asks whether it is free.
m3Result m3Replay_Advance(const m3Replay* replay, m3World* world, int64_t from, int64_t to) {
    m3FloatMode hostMode;
    m3Result result = m3BeginChange(world, &hostMode);
    if (result == m3_success) {
        m3EndChange(world, hostMode);
        hostMode = m3EnterFloatMode();
        result = advance(replay, world, from, to);
        m3LeaveFloatMode(hostMode);
    }
    return result;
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
    m3Cursor cursor;
    if (!findKeyframe(&cursor, replay, 0, error)) {
        return 0;
    }
    m3DestroyWorld(play(&cursor, M3_REPLAY_END, def));
    return cursor.step;
}

m3Result m3Replay_Verify(const m3Replay* replay, const m3WorldDef* def, int64_t* step) {
    m3FloatMode hostMode = m3EnterFloatMode();
    m3WorldDef resolved;
    m3Error error = {.result = m3_success};
    int64_t reached = 0;
    if (m3ResolveWorldDef(def, &resolved, &error) == m3_success &&
        m3IsReplayOpen(replay, "replay", &error)) {
        reached = verify(replay, &resolved, &error);
    }
    if (step) {
        *step = reached;
    }
    m3LeaveFloatMode(hostMode);
    return m3TellDef(def, &error);
}
