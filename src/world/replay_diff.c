// Finding where two replay files part.
#include <stdio.h>

#include "world/replay.h"
#include "world/snapshot.h"

static void compareAt(const m3Replay* a, const m3Replay* b, int64_t step, const m3WorldDef* def,
                      m3BodyDifference* difference, m3Error* error) {
    if (a->simulationRevision != M3_SIMULATION_REVISION) {
        *difference = (m3BodyDifference){.field = "hash"}; // this release cannot show more
        return;
    }
    m3World* worldA = m3SeekReplay(a, step, def, error);
    m3World* worldB = worldA ? m3SeekReplay(b, step, def, error) : NULL;
    if (worldB && m3World_CompareQuery(worldA, worldB, difference, 1) == 0) {
        *difference = (m3BodyDifference){0};
        snprintf(difference->field, sizeof difference->field, "%s",
                 m3FirstDifferingPart(worldA->state, worldB->state));
    }
    m3DestroyWorld(worldA);
    m3DestroyWorld(worldB);
}

static void diff(const m3Replay* a, const m3Replay* b, const m3WorldDef* def,
                 m3ReplayDifference* difference, m3Error* error) {
    if (a->simulationRevision != b->simulationRevision) {
        m3Fail(error, m3_errorVersion,
               "the files were recorded by simulation revisions %u and %u, whose hashes cannot be "
               "compared",
               a->simulationRevision, b->simulationRevision);
        return;
    }
    m3Cursor inA, inB;
    if (!m3OpenCursor(&inA, a, error) || !m3OpenCursor(&inB, b, error)) {
        return;
    }
    while (m3Cursor_NextStep(&inA) && m3Cursor_NextStep(&inB)) {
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
        compareAt(a, b, M3_REPLAY_END, def, &difference->body, error);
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
            m3IsReplayOpen(replay, "replay", &error) && m3IsReplayOpen(other, "other", &error)) {
            diff(replay, other, &resolved, difference, &error);
        }
    }
    m3LeaveFloatMode(hostMode);
    return m3TellDef(def, &error);
}
