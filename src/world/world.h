// A world: one state, and what the host has attached to it.
//
// Everything that a snapshot holds or a restore replaces is in the m3State. A restore builds a
// second state and swaps the pointer, so nothing outside a state may point into it.
#pragma once

#include <stdatomic.h>

#include "core/float_mode.h"
#include "dynamics/dynamics.h"
#include "world/generated/index.h"

typedef struct m3State {
    m3Memory memory;
    uint64_t stepCount; // stored, and not hashed
    m3Dynamics dynamics;
} m3State;

// Queries may run on several threads at once, and any of them may be refused.
typedef struct m3Refusals {
    atomic_uint_least64_t misuseCount;
    atomic_flag isLocked; // guards `last`
    m3Error last;
} m3Refusals;

// A tape or a replay file, while it is being written.
typedef struct m3Stream {
    m3WriteFn* write; // null when there is none
    void* context;
    uint64_t checksum;
    size_t size;
    bool failed;
} m3Stream;

struct m3World {
    m3State* state;
    m3WorldDef def; // for the capacities, with their zeros worked out, and the allocator
    m3TaskSystem tasks;
    m3Simd simd;

    m3Counters totals; // the totals but for misuse, added to by whoever meets the event
    m3Profile profile;
    m3Refusals refusals;
    atomic_bool isChanging; // an op is under way

    m3Stream journal, recording;
    m3Buffer journalBuffer;
    int32_t keyframeInterval;
    int64_t recordedSteps;
};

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

const m3Slots* m3SlotsOf(const m3World* world, m3IdKind kind);

// An empty state with the def's capacities and settings, or null if the allocator refuses.
m3State* m3CreateState(const m3WorldDef* def);
void m3DestroyState(m3State* state);
