// A world: one state, and what the host has attached to it.
//
// Everything that a snapshot holds or a restore replaces is in the m3State. A snapshot is read into
// a second state and swaps the pointer, so nothing outside a state may point into it, and only
// m3InstallState points a state at its world.
#pragma once

#include <stdatomic.h>

#include "core/float_mode.h"
#include "systems/systems.h"
#include "world/checkpoint.h"
#include "world/generated/index.h"
#include "world/sections.h"

typedef struct m3State {
    m3Memory memory;
    m3Album* album;      // from its first checkpoint on
    bool areMarksBehind; // an op has run since what is moving was marked

    // A checkpoint holds the struct from here on, and the memory's other regions.
    uint64_t stepCount; // stored, and not hashed
    m3Dynamics dynamics;
    m3Destruction destruction;
    m3Systems systems;
} m3State;

// Queries may run on several threads at once, and any of them may be refused.
typedef struct m3Refusals {
    atomic_uint_least64_t misuseCount;
    atomic_bool isLocked; // guards `last`
    m3Error last;
} m3Refusals;

typedef struct m3Recording {
    m3Stream stream;
    m3FlushFn* flush;
    int32_t keyframeInterval;
    int64_t stepCount;
} m3Recording;

struct m3World {
    m3State* state;
    m3WorldDef def; // for the capacities, with their zeros worked out, and the allocator
    m3TaskSystem tasks;
    m3Simd simd;

    m3Counters totals; // the totals but for misuse, added to by whoever meets the event
    m3Profile profile;
    m3Refusals refusals;
    atomic_bool isChanging; // an op is under way

    m3PreSolveFn* preSolve;
    void* preSolveContext;
    m3WorldStepWithVetoesArguments answeredStep; // the last plain step, with what was vetoed in it

    // Each stream has a `write` while it runs.
    m3Stream journal;
    m3Buffer journalBuffer;
    m3Recording recording;

    m3Checkpoints checkpoints;
    atomic_bool isHashing; // a query is using the hashes that the state keeps
};

static inline m3Dynamics* m3DynamicsOf(const m3World* world) {
    return &world->state->dynamics;
}

static inline m3Body* m3BodyAt(const m3World* world, int32_t slot) {
    return &world->state->dynamics.bodies[slot];
}

static inline m3Shape* m3ShapeAt(const m3World* world, int32_t slot) {
    return &world->state->dynamics.shapes[slot];
}

static inline bool m3IsStep(const m3Op* op) {
    return op == &m3World_StepEntry || op == &m3World_StepWithVetoesEntry;
}

// Refusals, which become the world's last error and return `result`. The first is one that a
// correct program can meet. The second counts a misuse, and its text follows the field's name.
M3_PRINTF(3, 4) m3Result m3Refuse(const m3World* world, m3Result result, const char* format, ...);
M3_PRINTF(4, 5)
m3Result m3Misuse(const m3World* world, m3Result result, const char* field, const char* format,
                  ...);

// The same for an error that is already filled in.
m3Result m3Report(const m3World* world, const m3Error* error);

// The door. Admitting zeroes the results and checks the arguments; running an op admits, applies
// and records it.
m3Result m3Admit(const m3World* world, const m3Schema* schema, const void* arguments);
m3Result m3RunOp(m3World* world, const m3Op* op, const void* arguments);

// Gives an op that has succeeded to the journal and the recording.
void m3RecordOp(m3World* world, const m3Op* op, const void* arguments);

// For when they have missed one: neither will end as a whole file.
void m3BreakStreams(m3World* world);

// For a hand-written call that changes the world or its streams: it refuses a null world, and one
// that is already changing. After a success, the change must be ended.
m3Result m3BeginChange(m3World* world, m3FloatMode* hostMode);
void m3EndChange(m3World* world, m3FloatMode hostMode);

// The misuse of a null pointer, counted if there is a world.
m3Result m3RefuseNull(const m3World* world, const char* field);

const m3Slots* m3SlotsOf(const m3World* world, m3IdKind kind);

// Checks a def, and works out the capacities that it leaves at zero.
m3Result m3ResolveWorldDef(const m3WorldDef* def, m3WorldDef* resolved, m3Error* error);

// An empty state with a resolved def's capacities and settings, or null with the cause.
m3State* m3CreateState(const m3WorldDef* def, m3Error* error);
void m3DestroyState(m3State* state);

// For those who are about to read the marks.
void m3CatchUpMarks(m3State* state);

// Empties the lists of events of a state that has been rolled back.
void m3ForgetEvents(m3State* state);

// Gives a world a state, and retires the one that it had, if any.
void m3InstallState(m3World* world, m3State* state);

// A world around a state, which it takes over even if it fails. A null state has already failed.
m3Result m3WrapState(const m3WorldDef* def, m3State* state, m3World** world, m3Error* error);

// The first and last things that a call does which makes a world: clear the results and resolve the
// def; then hand the error, if any, to the def's `error`, and return its result.
m3Result m3BeginWorld(const m3WorldDef* def, m3World** world, m3WorldDef* resolved, m3Error* error);
m3Result m3TellDef(const m3WorldDef* def, const m3Error* error);

// Whether a field of the world def sizes a pool.
bool m3IsCapacity(const m3Field* field);
